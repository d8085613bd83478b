-- PyTorch's ranks together: matching, clocks, root causes and predictions.
local H = require "harness"
local P = require "pytorch"
local earl = require "earl"

local function open(run)
  return earl.open(run:write(H.temp()))
end

local function defect(trace, name)
  for _, found in ipairs(trace.defects) do
    if found.name == name then return found.count end
  end
  return 0
end

local function waiting(trace)
  return trace:result():value("gpu_collective_wait")
end

-- All-reduces in microseconds. Each rank records a window of them, on a clock with its own offset.
-- Returns the run, and the number and the waiting of the instances that all have.
local function random_run(ranks, offsets)
  local run, windows, t, common, waited = P.run({ unit = 1 }), {}, 10000, 0, 0
  for number = 0, ranks - 1 do
    windows[number] = { math.random(1, 4), math.random(36, 40) }
    run:rank(number).offset = offsets and number > 0 and math.random(-5000, 5000) or 0
  end
  for i = 1, 40 do
    local starts, last, all = {}, 0, true
    for number = 0, ranks - 1 do
      starts[number] = t + math.random(2000)
      last, all =
        math.max(last, starts[number]), all and i >= windows[number][1] and i <= windows[number][2]
    end
    for number = 0, ranks - 1 do
      if i >= windows[number][1] and i <= windows[number][2] then
        run:rank(number):kernel(P.ALL_REDUCE, starts[number], starts[number], last + 300)
      end
      waited = waited + (all and last - starts[number] or 0)
    end
    t, common = last + 300, common + (all and 1 or 0)
  end
  return run, common, waited * 1e-6
end

H.test(
  "ranks that record different windows, on different clocks, match where they overlap",
  function()
    for seed = 1, 12 do
      math.randomseed(seed)
      local has_offsets = seed % 2 == 0
      local run, common, waited = random_run(math.random(2, 4), has_offsets)
      local trace <close> = open(run)
      H.equal(#trace:collectives(), common, "seed " .. seed)
      H.equal(defect(trace, "clock_offsets") > 0, has_offsets, "seed " .. seed)
      local fixed <close> = trace:fix_clocks()
      H.near(waiting(fixed), waited, "seed " .. seed)
      H.equal(defect(fixed, "clock_offsets"), 0)
    end
  end
)

H.test("operations that do not end together get a warning instead of figures", function()
  local run = P.run({ unit = 1000 })
  for i = 0, 5 do
    run:rank(0):kernel(P.ALL_REDUCE, 100 * i, 100 * i, 100 * i + 20)
    run:rank(1):kernel(P.ALL_REDUCE, 100 * i + 15, 100 * i + 15, 100 * i + 25 + 2 * i * i)
  end
  local folder = run:write(H.temp())
  local trace <close> = earl.open(folder)
  H.equal(
    { #trace:collectives(), waiting(trace), defect(trace, "unmatched_collectives") },
    { 0, 0, 12 }
  )
  H.contains(select(2, H.earl("analyze", folder, "--format", "csv")), "its waiting is unknown")
end)

H.test("named groups match apart, by Seq where there is one", function()
  local run = P.run({ groups = { { 0, 1 }, { 2, 1 } } })
  local function member(number, group, from, to, sequence)
    run:rank(number):kernel(
      P.ALL_REDUCE,
      from,
      from,
      to,
      20 + group,
      { ["Process Group Name"] = tostring(group), Seq = sequence }
    )
  end
  member(0, 1, 10, 40)
  member(1, 1, 30, 40)
  member(1, 2, 0, 1, 4)
  member(1, 2, 5, 45, 5)
  member(2, 2, 12, 60, 5)
  local trace <close> = open(run)
  H.equal(
    { #trace:collectives(), waiting(trace), defect(trace, "unmatched_collectives") },
    { 2, 27, 1 }
  )
end)

H.test("custom all-reduce kernels in graphs find their group among those of the header", function()
  local run = P.run({ unit = 1000, groups = { { 0, 1 }, { 2, 3 } } })
  for number = 0, 3 do
    local rank = run:rank(number):call("cudaGraphLaunch", 0, 1)
    for i = 1, 6 do
      local last = 100 * i + (number < 2 and 10 or 20 + i * i)
      rank:work("cross_device_reduce_1stage", last - number % 2 * 3, last + 1)
    end
  end
  local trace <close> = open(run)
  H.equal({ #trace:collectives({ size = 2 }), defect(trace, "unmatched_collectives") }, { 12, 0 })
  H.near(waiting(trace), 12 * 0.003)
end)

H.test("a kernel of the user's becomes a collective by a role", function()
  local run = P.run()
  run:rank(0):kernel("moe_dispatch", 0, 0, 30)
  run:rank(1):kernel("moe_dispatch", 20, 20, 30)
  local folder = run:write(H.temp())
  H.equal(waiting(earl.open(folder)), 0)
  H.equal(waiting(earl.open(folder, { roles = { { "^moe_dispatch$", "all_to_all" } } })), 20)
end)

H.test("messages without shapes are matched between two ranks, and named among more", function()
  for ranks, expected in pairs({ [2] = { 20, 0 }, [3] = { 0, 2 } }) do
    local run = P.run()
    run:rank(0):message("send", nil, 20, 21)
    run:rank(1):message("recv", nil, 0, 22)
    run:rank(ranks - 1):range("end", 30, 31)
    local trace <close> = open(run)
    H.equal({ trace:result():value("gloo_wait"), defect(trace, "unmatched_messages") }, expected)
  end
end)

local function top_origin(run)
  local origin = open(run):why()[1]
  return { origin.callpath.name, origin.location.process, origin.location.thread }, origin.cost
end

H.test("a kernel's wait is followed to the late rank's host", function()
  local origin, cost = top_origin(P.training(3, 4))
  H.equal(origin, { "enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__", 2, 0 })
  H.near(cost, 2 * 4 * 0.040)
end)

H.test("it is followed to a kernel if the late rank's device is slower", function()
  local run = P.run()
  for number = 0, 1 do
    local rank, done = run:rank(number):range("main", 0, 100), 30 + 40 * number
    rank
      :op("slower_but_harmless", 0, 1 + number)
      :kernel("same", 3, 3, 20)
      :kernel("gemm", 4, 20, done)
    rank:kernel(P.ALL_REDUCE, 5, done, 80)
  end
  H.equal({ top_origin(run) }, { { "gemm", 1, 1 }, 40 })
end)

H.test("a lag that outlasts several operations is charged to where it arose", function()
  local run = P.run()
  for number = 0, 1 do
    local rank, lag =
      run:rank(number):range("main", 0, 200):op("collect_garbage", 0, 1 + 10 * number), 10 * number
    for t = 20, 80, 20 do
      rank:op("layer", t - 19 + lag, t + lag):kernel(P.ALL_REDUCE, t + lag, t + lag, t + 12)
    end
  end
  H.equal({ top_origin(run) }, { { "collect_garbage", 1, 0 }, 40 })
end)

H.test("a prediction goes from the host through the device to the other ranks, and back", function()
  local trace <close> = open(P.training(3, 4))
  H.near(trace:whatif({ region = "DataLoader", process = 2, scale = 0.2 }).gain, 4 * 0.040)
  H.near(trace:whatif({ region = "DataLoader", process = 0, scale = 0.2 }).gain, 0)
  H.near(trace:whatif({ region = "^backward$", scale = 2 }).gain, -4 * 0.019)
end)

H.test("a watchdog that polls to the end does not hold up a prediction", function()
  local run = P.training(3, 4)
  local plain <close> = open(run)
  local rank = run:rank(0)
  rank.thread = P.AUTOGRAD + 1
  rank:call("cudaEventQuery", 1, 2):call("cudaEventQuery", 1000, 1001)
  local change = { region = "DataLoader", process = 2, scale = 0.2 }
  H.near(open(run):whatif(change).gain, plain:whatif(change).gain)
end)

H.test("a wait in gloo counts once in its iteration, and is drawn on the paused thread", function()
  local trace <close> = earl.open("examples/pytorch/slow")
  local result, sum = trace:result(), 0
  for _, step in ipairs(trace:iterations()) do
    sum = sum + step.waiting
  end
  H.near(sum, result:account().host.waiting)
  assert(tostring(trace:timeline({ process = 0, thread = 0 })):find(" 3%d%%"))
  H.near(result:value("gloo_pause"), trace:visits({ region = "waits for gloo" }):sum("duration"))
end)

H.test("the critical path runs through the late rank's host and device", function()
  local result = open(P.training(3, 4)):result()
  local function on_path(name)
    return result.trace:critical_path({ region = name, process = 2 }):sum("duration")
  end
  H.near(on_path("DataLoader"), 4 * 0.050)
  H.near(on_path("^backward$"), 4 * 0.019)
end)

H.test("a limit on waiting that cannot be seen is unmeasured", function()
  local run = P.run({ world_size = 8 })
  run:rank(0):range("main", 0, 100):kernel(P.ALL_REDUCE, 0, 10, 60)
  local out, _, status = H.earl("check", run:write(H.temp()), "--max", "gpu_collective_wait=1%")
  H.contains(out, "unmeasured")
  H.equal(status, 0)
end)

H.test("an explanation names the late rank's thread, for a kernel and for gloo", function()
  for pattern, trace in pairs({
    gpu_collective_wait = open(P.training(2, 3)),
    gloo_collective_wait = earl.open("examples/pytorch/slow"),
  }) do
    local origin = trace:waits({ pattern = pattern }):top(1)[1]:explain().origin
    H.equal(
      { origin.callpath.operation, origin.location.process, origin.location.thread },
      { "load_data", 1, 0 }
    )
  end
end)

H.test("the account has one thread for each rank, with autograd's work in it", function()
  local run = P.run()
  for number = 0, 1 do
    local rank = run
      :rank(number)
      :range("main", 0, 100)
      :gloo("all_reduce", 60 + 20 * number, 90)
      :op("forward", 0, 10)
    rank.thread = P.AUTOGRAD
    rank
      :op("autograd::engine::evaluate_function: A", 12, 30)
      :op("autograd::engine::evaluate_function: B", 31, 50)
  end
  local host = open(run):result():account().host
  H.equal(
    { host.total, host.runtime, host.waiting, host.communication, host.useful },
    { 200, 2 * 3, 20, 2 * 10, 200 - 6 - 40 }
  )
end)

H.test("the example's straggler is found, and its fix is predicted", function()
  local slow <close>, fixed =
    earl.open("examples/pytorch/slow"), earl.open("examples/pytorch/fixed")
  local origin = slow:why()[1]
  H.equal({ origin.callpath.operation, origin.location.process }, { "load_data", 1 })
  local predicted = slow:whatif({ region = "DataLoader", process = 1, scale = 0.1 }).runtime
  assert(math.abs(predicted - fixed.duration) < 0.15 * fixed.duration, predicted)
end)
