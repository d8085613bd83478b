-- The audits of devices, of counters on their own locations, and of the measurement.
local H = require "harness"
require "earl"
local formats = require "formats"
local test = require "earl.test"

local function audit(run, ...)
  local path = type(run) == "string" and run or run:write(H.temp())
  return formats.json(H.output("analyze", path, "--format=json", ...)),
    (H.output("analyze", path, ...):gsub("%s+", " ")),
    path
end

-- Devices

H.test("the audit of a device follows from its events", function()
  local run = test.trace()
  local host, first, second = run:rank(0):call("main", 0, 100), run:stream(0), run:stream(0, 2)
  host:call("prepare", 0, 10)
  local site = run:define("parameter", { name = "callsite id", type = "uint64" })
  local function linked(location, name, start, stop)
    location:call(name, start, stop)
    location:record("parameter_unsigned_int", start + 1, { parameter = site, value = 1 })
  end
  linked(host, "cudaLaunchKernel", 10, 12)
  linked(host, "cudaLaunchKernel", 12, 14)
  host:call("cudaDeviceSynchronize", 14, 72):call("output", 72, 100)
  linked(first, "long", 15, 45)
  linked(first, "short", 45, 55)
  second:transfer(5, 9, { bytes = 800 }):transfer(50, 70, { bytes = 100, to_host = true })
  local result, text, path = audit(run)
  local gpu = result.gpu
  H.equal({ gpu.total, gpu.busy, gpu.computing, gpu.copying, gpu.idle }, { 100, 59, 40, 24, 41 })
  H.equal({ gpu.overlapped, gpu.exposed, gpu.idle_after_launch }, { 5, 19, 3 })
  local by_host = gpu.idle_by_host
  H.equal({ by_host.computing, by_host.device_calls, by_host.synchronising }, { 34, 4, 3 })
  H.equal({ gpu.idle_callpaths[1].name, gpu.idle_callpaths[1].seconds }, { "output", 28 })
  H.equal(
    gpu.launches,
    { count = 2, prompt = 1, queued = 1, unknown = 0, median_latency = 5, longest_latency = 5 }
  )
  local up, down = table.unpack(gpu.copies)
  H.equal({ up.direction, up.bytes, up.bandwidth }, { "to_device", 800, 200 })
  H.equal({ down.direction, down.seconds, down.bandwidth }, { "to_host", 20, 5 })
  H.equal({ gpu.kernels[1].name, gpu.kernels[1].seconds, gpu.kernels[1].count }, { "long", 30, 1 })
  H.contains(text, "Idle 41.0 s (41.0%), while the host computes (34.0 s), calls the device's")
  H.contains(text, "Kernels hide 20.8% of the 24.0 s of copies; 19.0 s are exposed")
  local within = audit(path, "--within=^prepare$").gpu
  H.equal({ within.total, within.busy, within.idle_by_host.computing }, { 10, 4, 6 })
  H.equal({ #within.kernels, #within.copies }, { 0, 1 })
end)

H.test("what a trace does not tell of launches and copies is unknown", function()
  local run = test.trace()
  run:rank(0):call("main", 0, 10)
  for _, name in ipairs({ "Memcpy HtoD (Pageable -> Device)", "Memcpy DtoD" }) do
    run:region(name, { role = "data_transfer", paradigm = "cuda" })
  end
  run:stream(0):call("kernel", 0, 2):call("Memcpy DtoD", 2, 3)
  run:stream(0):call("Memcpy HtoD (Pageable -> Device)", 3, 5, { bytes = 64 })
  local result, text = audit(run)
  H.equal(result.gpu.launches, { count = 1, prompt = 0, queued = 0, unknown = 1 })
  local up, across = table.unpack(result.gpu.copies)
  H.equal({ up.direction, up.pageable, up.bandwidth }, { "to_device", true, 32 })
  H.equal({ across.direction, across.bytes, across.bandwidth }, { "on_devices" })
  H.contains(text, "the latency is unknown")
  H.contains(text, "size not recorded")
end)

H.test("busy and idle time agree with a count of each tick, in any window", function()
  math.randomseed(7)
  for _ = 1, 12 do
    local run, doing, kernels, copies = test.trace(), {}, {}, {}
    local function fill(ticks, add)
      local start = math.random(0, 5)
      while start < 90 do
        local stop = start + math.random(1, 9)
        local what = add(start, stop)
        for tick = start, stop - 1 do
          ticks[tick] = what or true
        end
        start = stop + math.random(0, 12)
      end
    end
    run:rank(0):call("main", 0, 100)
    fill(doing, function(start, stop)
      run:rank(0):call("cudaDeviceSynchronize", start, stop)
    end)
    for stream = 1, 2 do
      fill(kernels, function(start, stop)
        run:stream(0, stream):call("kernel", start, stop)
      end)
    end
    fill(copies, function(start, stop)
      run:stream(0, 3):transfer(start, stop)
    end)
    local from, to, busy, overlapped, waiting = math.random(0, 40), math.random(60, 100), 0, 0, 0
    for tick = from, to - 1 do
      busy = busy + ((kernels[tick] or copies[tick]) and 1 or 0)
      overlapped = overlapped + (kernels[tick] and copies[tick] and 1 or 0)
      waiting = waiting + (doing[tick] and not kernels[tick] and not copies[tick] and 1 or 0)
    end
    local gpu = formats.json(run:analyze({ from = from, to = to }):write({ format = "json" })).gpu
    H.equal(
      { gpu.busy, gpu.overlapped, gpu.idle_by_host.synchronising, gpu.idle_by_host.computing },
      { busy, overlapped, waiting, to - from - busy - waiting }
    )
  end
end)

-- Counters

-- Rank 0 has `cool` until 40 and then `hot`, and a kernel from 40 to 80. Rank 1 has `cool` to 100.
local function metered(fields, readings, has_node_scope)
  local run = test.trace({ ranks = 2 })
  run:rank(0):call("cool", 0, 40):call("hot", 40, 100)
  run:rank(1):call("cool", 0, 100)
  run:stream(0):call("kernel", 40, 80)
  local meter = run:location(0, 2, "metric")
  local metric = run:define("metric", { run:counter("meter", fields), occurrence = "asynchronous" })
  if has_node_scope then
    metric = run:define(
      "metric",
      { class = metric, recorder = meter.id, scope_type = "system_tree_node", scope_id = 0 }
    )
  end
  for i, value in ipairs(readings) do
    meter:record("metric", 20 * (i - 1), { value, metric = metric })
  end
  local result, text = audit(run)
  return result.counters[1], text
end

local function amounts(shares)
  local by_name = {}
  for _, share in ipairs(shares) do
    by_name[share.name] = share.amount
  end
  return by_name
end

H.test("energy goes to the regions and kernels that ran meanwhile", function()
  local joules = { 1000, 1020, 1040, 1240, 1440, 1500 }
  local own, text = metered({ unit = "J" }, joules)
  H.equal({ own.amount, own.seconds, own.interval, own.level }, { 500, 100, 20, false })
  H.equal(amounts(own.regions), { hot = 460, cool = 40 })
  H.equal(own.kernels, { { name = "kernel", amount = 400, seconds = 40, mean = 10 } })
  H.equal(own.no_kernel.amount, 100)
  H.contains(text, "40.0 s 400 J at 10 W kernel")
  H.equal(amounts(metered({ unit = "J" }, joules, true).regions), { hot = 230, cool = 270 })
  H.near(metered({ unit = "J", exponent = -3 }, joules).amount, 0.5)
end)

H.test("each mode of a counter is read as it says, unless its values contradict that", function()
  for mode, expected in pairs({
    absolute_last = { 20 * 20, 20 * 13 },
    absolute_next = { 20 * 16, 20 * 10 },
    absolute_point = { 20 * 18, 20 * 11.5 },
    relative_last = { 20, 13 },
    accumulated_start = { 20 * 18, 20 * 11.5 }, -- It falls twice, so it is a level.
  }) do
    local meter = metered({ mode = mode }, { 0, 2, 1, 9, 4, 4 })
    H.equal({ meter.amount, meter.kernels[1].amount }, expected, mode)
  end
  local reset = metered({}, { 0, 20, 5, 25, 45, 65 })
  H.equal({ reset.amount, reset.seconds, reset.resets }, { 80, 80, 1 })
end)

-- The measurement

-- `main` calls each function 2000 times, for the nanoseconds given.
local function calling(functions)
  local run, now = test.trace({ resolution = 1000000000 }), 0
  local thread = run:rank(0):enter("main", 0)
  run:region("get(int)", { canonical_name = "_Z3geti" })
  for _ = 1, 2000 do
    for _, f in ipairs(functions) do
      thread:call(f[1], now, now + f[2])
      now = now + f[2]
    end
  end
  thread:leave(now)
  return audit(run)
end

H.test("tiny functions that make most of the calls get a filter", function()
  local result, text, path = calling({
    { "get(int)", 100 },
    { "operator* [#1]\n", 300 },
    { "INCLUDE", 200 },
    { "solve", 50000 },
    { "MPI_Comm_rank", 100 },
  })
  local tiny = result.measurement.tiny_functions
  H.equal({ tiny.calls, #tiny.functions }, { 6000, 3 })
  for _, pattern in ipairs({ "_Z3geti", "operator[*]?[[]?1]?", "[I]NCLUDE" }) do
    H.contains(tiny.filter, "\n  EXCLUDE MANGLED " .. pattern .. "\n")
  end
  H.contains(H.output("analyze", path, "--format=filter"), tiny.filter)
  H.contains(text, "A bad measurement 60.0% of all calls go to 3 tiny functions")
  H.contains(text, (tiny.filter:gsub("%s+", " ")))
  H.equal(calling({ { "get(int)", 100 }, { "a", 5000 }, { "b", 5000 } }).measurement, nil)
end)

-- Four ranks make calls of 4 µs in bursts, for a quarter of the time, and one long call between.
local function bursts(slot_of)
  local run = test.trace({ ranks = 4, resolution = 1000000 })
  for rank = 0, 3 do
    local thread = run:rank(rank):call("main", 0, 32000)
    for round = 0, 79 do
      local start = 400 * round + slot_of(rank)
      for now = start, start + 96, 4 do
        thread:call("step", now, now + 4)
      end
    end
  end
  return audit(run)
end

H.test("ranks that take turns on a core are noticed, and those with a core each are not", function()
  local result, text = bursts(function(rank)
    return 100 * rank
  end)
  local found = result.measurement.oversubscription
  H.equal({ found.threads, found.runnable, found.running }, { 4, 4, 1 })
  H.contains(text, "no more than 1 is seen running at once")
  math.randomseed(3)
  for _, spread in ipairs({ 0, 300 }) do
    local healthy = bursts(function()
      return math.random(0, spread)
    end)
    H.equal(healthy.measurement, nil, "spread " .. spread)
  end
end)

H.test("flushes that take much of the time make a measurement bad", function()
  local run = test.trace()
  run:rank(0):call("main", 0, 100):record("buffer_flush", 10, { stop_ticks = 40 })
  local result, text = audit(run)
  H.equal(result.measurement, { flushing = 30 })
  H.contains(text, "Flushing its buffers takes 30.0% of the threads' time")
end)

H.test("every member of the audits is documented", function()
  local doc = H.read("doc/audits.md")
  for _, file in ipairs({ "gpu_write", "meters_write", "measurement" }) do
    for name in H.read("src/report/" .. file .. ".c"):gmatch('%(json, "([%w_]+)"') do
      H.contains(doc, "`" .. name .. "`")
    end
  end
end)

H.test("a kernel gains where an asynchronous copy blocks behind it", function()
  local function run_of(copy_returns)
    local run = test.trace()
    run:rank(0):call("main", 0, 100):call("cudaLaunchKernel", 0, 2)
    run:rank(0):call("cudaMemcpyAsync", 3, copy_returns)
    run:stream(0):call("kernel", 2, 82):transfer(82, 88, { to_host = true })
    return run
  end
  H.equal(run_of(90):analyze():value("gpu_copy_wait"), 79)
  H.equal(audit(run_of(90)).gpu.kernels[1].gain_halved, 40)
  H.equal(audit(run_of(5)).gpu.kernels[1].gain_halved, 0)
end)
