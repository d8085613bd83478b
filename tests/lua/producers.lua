-- What producers record in ways of their own, and what earl calls the things that they name.
local A = require "archives"
local H = require "harness"
local earl = require "earl"
local test = require "earl.test"
local writer = require "earl.native.writer"

local function written(run)
  local folder = H.temp()
  run:write(folder)
  return folder
end

-- Unwinding.

local function unwound(at, stack, start, stop)
  local context = { context = at.builder:context(stack) }
  at:finish(start):record("calling_context_enter", start, context)
  at:defer("calling_context_leave", stop, context)
  return at
end

H.test("the callers of an unwound call come from its calling context", function()
  local run = test.trace()
  local p = run:rank(0)
  unwound(p, { "main", "halo", "pack" }, 0, 3)
  unwound(p, { "main", "output" }, 10, 20)
  unwound(p, { "main", "output", "flush", "pack" }, 11, 15)
  test.expect(run:analyze(), "execution", {
    ["0 main/halo/pack"] = 3,
    ["0 main/output"] = 6,
    ["0 main/output/flush/pack"] = 4,
  })
  H.equal(A.defects(run:open()), {})
end)

H.test("a context that leaves out the open regions lies below them", function()
  local run = test.trace()
  unwound(run:rank(0):call("main", 0, 9), { "solve" }, 1, 8)
  unwound(run:rank(0), { "solve" }, 2, 4)
  local times = { ["0 main"] = 2, ["0 main/solve"] = 5, ["0 main/solve/solve"] = 2 }
  test.expect(run:analyze(), "execution", times)
end)

-- Requests.

local function two_threads(run, rank)
  local first, second = run:rank(rank), run:rank(rank, 1)
  second.pending = first.pending
  return first, second
end

H.test("receives that another thread completes match in the order of their postings", function()
  local run = test.trace({ ranks = 2 })
  local poster, completer = two_threads(run, 0)
  poster:recv(10, 11, { from = 1, request = 1 }):recv(12, 13, { from = 1, request = 2 })
  run:rank(1):send(100, 101, { to = 0, bytes = 111 }):send(500, 501, { to = 0, bytes = 222 })
  completer:wait(15, 16, { tested = { 2 } }):wait(20, 502, { 2 }):wait(503, 504, { 1 })
  local trace = run:open()
  H.equal(A.defects(trace), {})
  test.expect(trace:analyze(), "mpi_latesender", { ["0.1 MPI_Wait"] = 480 })
  local found = {}
  for message in trace:messages():each() do
    found[message.bytes] = { message.posting.ticks, message.recv.ticks }
    H.equal({ message.posting.completion, message.posting.message }, { message.recv, message })
    H.equal(message.recv.posting, message.posting)
  end
  H.equal(found, { [111] = { 10, 504 }, [222] = { 12, 502 } })
  local tested = trace:select("mpi_request_test")[1]
  H.equal({ tested.posting.ticks, tested.completion.ticks }, { 12, 502 })
end)

H.test("another thread completes or cancels a send, and what none ends stays a defect", function()
  local run = test.trace({ ranks = 2 })
  local sender, completer = two_threads(run, 0)
  for request = 1, 3 do
    sender:send(2 * request, 2 * request + 1, { to = 1, request = request, bytes = request })
  end
  completer:wait(10, 11, { cancelled = { 1 } }):wait(20, 60, { 2 })
  completer:call("MPI_Wait", 70, 71):record("mpi_isend_complete", 71, { request_id = 9 })
  run:rank(1):recv(50, 61, { from = 0 }):recv(62, 63, { from = 0 })
  local trace = run:open()
  H.equal(A.defects(trace), { unfinished_requests = 1, unknown_requests = 1 })
  local message = trace:messages()[1]
  H.equal({ message.bytes, message.completion.ticks }, { 2, 60 })
  H.equal(message.completion.message, message)
  test.expect(trace:analyze(), "mpi_latereceiver", { ["0.1 MPI_Wait"] = 30 })
end)

H.test("collectives that another thread completes keep the order of their starts", function()
  local run = test.trace({ ranks = 2 })
  local starter, completer = two_threads(run, 0)
  for _, at in ipairs({ starter, run:rank(1) }) do
    at:collective("MPI_Iallreduce", 1, 2, { request = 1 })
    at:collective("MPI_Ibarrier", 3, 4, { request = 2 })
  end
  completer:wait(5, 6, { 2 }):wait(7, 8, { 1 })
  run:rank(1):wait(5, 6, { 1 }):wait(7, 8, { 2 })
  H.equal(A.defects(run:open()), {})
end)

-- Counters and samples.

H.test("a reading that is not finite is a defect, and counts as missing", function()
  for _, bad in ipairs({ math.huge, -math.huge, 0 / 0 }) do
    for _, mode in ipairs({ "accumulated_start", "absolute_point", "relative_last" }) do
      local run = test.trace()
      run:counter("energy", { type = "double", mode = mode })
      local p = run:rank(0)
      p:counters(0, { energy = bad }):call("spoilt", 0, 1):counters(1, { energy = 0.0 }):finish(2)
      p:counters(2, { energy = 1.0 }):call("sound", 2, 3):counters(3, { energy = 2.0 })
      local trace = run:open()
      H.equal(A.defects(trace), { non_finite_readings = 1 })
      H.equal(trace[2]:counter("energy"), nil)
      H.equal(trace:analyze():value("counter_energy"), mode == "relative_last" and 2 or 1, mode)
    end
  end
end)

H.test("of counters with one name, the latest reading counts", function()
  local run = test.trace()
  local metrics = {}
  for i = 1, 2 do
    local fields = { name = "probe", mode = "accumulated_start", type = "int64", base = "decimal" }
    metrics[i] = run:define("metric", { run:define("counter", fields) })
  end
  local p = run:rank(0)
  p:record("metric", 1, { metric = metrics[1], 5 }):call("a", 1, 2)
  p:record("metric", 2, { metric = metrics[1], 6 }):finish(3)
  p:record("metric", 3, { metric = metrics[2], 70 }):call("b", 3, 4)
  p:record("metric", 4, { metric = metrics[2], 90 })
  local trace = run:open()
  H.equal({ trace[2]:counter("probe"), trace[#trace]:counter("probe") }, { 5, 90 })
  test.expect(trace:analyze(), "counter_probe", { ["0 a"] = 1, ["0 b"] = 20 })
end)

H.test("the report of a sampled thread says where the samples fall", function()
  local run = test.trace()
  unwound(run:rank(0), { "app" }, 0, 100)
  for time = 5, 95, 10 do
    run:rank(0):sample(time, { "app", time < 10 and "setup" or "hot_loop" }, 10)
  end
  H.contains(H.output("analyze", written(run)):gsub(" +", " "), "9 90.0% app/hot_loop")
end)

-- Definitions.

H.test("a declared time range far beyond the events is a defect", function()
  local short <close> = earl.open((A.of_events(A.enter(90), A.leave(100)))) -- It declares 100 s.
  H.equal({ A.defects(short), short.duration }, { { overlong_declared_time = 1 }, 10 })
  H.equal(A.defects(earl.open((A.of_events(A.enter(55), A.leave(100))))), {})
end)

local function without_mpi(names)
  local folder = H.temp()
  writer.write(folder, 1, function(out)
    out.define("region", 0, { name = "work" })
    for i, name in ipairs(names) do
      out.define("location_group", i, { name = name, type = "process" })
      out.define("location", i, { name = name, type = "cpu_thread", group = i })
      out.start_location(i)
      out.event("enter", 0, { recorded_region = 0 })
      out.event("leave", i, { recorded_region = 0 })
    end
  end)
  return folder
end

H.test(
  "without MPI, processes go by their own names if those differ, and never as ranks",
  function()
    for label, names in pairs({ ["cpu 9"] = { "cpu 4", "cpu 9" }, ["process 1"] = { "app", "app" } }) do
      local folder = without_mpi(names)
      local shown = H.output("eval", "trace:timeline()", folder)
        .. H.output("eval", "trace:visits():by('location'):count()", folder)
      local exported = H.output("export", folder, "--format", "chrome")
      H.contains(shown, label)
      H.contains(exported, label)
      local all = shown .. exported .. H.output("analyze", folder) .. H.output("info", folder)
      H.equal(all:lower():match("[^\n]*%f[%a_]rank[^\n]*"), nil)
    end
  end
)
