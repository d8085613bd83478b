-- What producers do that is no reason to refuse a trace: each quirk is read, and counted.
local A = require "archives"
local H = require "harness"
local earl = require "earl"
local test = require "earl.test"
local writer = require "earl.native.writer"

-- Opens a folder with each reader.
local function with_both_readers(folder, check)
  for _, reader in ipairs({ "earl", "libotf2" }) do
    local trace <close> = earl.open(folder, { reader = reader })
    check(trace)
  end
end

local function written(run)
  local folder = H.temp()
  run:write(folder)
  return folder
end

-- An archive that `fill` writes record by record, with a clock of one tick a second.
local function raw(fill)
  local folder = H.temp()
  writer.write(folder, 1, fill)
  return earl.open(folder)
end

local function column(trace, name)
  local values = {}
  for i = 1, #trace do
    values[i] = trace[i][name]
  end
  return values
end

local function of_kind(trace, kind)
  local events = {}
  for i = 1, #trace do
    if trace[i].kind == kind then events[#events + 1] = trace[i] end
  end
  return table.unpack(events)
end

-- Files.

H.test("the anchor has any name, and files of no location are ignored", function()
  local folder = A.copy("eztrace-mixed")
  H.write(folder .. "/eztrace_log/77.evt", "not even OTF2")
  H.equal(#earl.open(folder), 1600)
end)

H.test("local definitions may all be missing; if only some are, that is said", function()
  local folder = A.copy("blocking")
  os.remove(folder .. "/traces/2.def")
  with_both_readers(folder, function(trace)
    H.equal(A.defects(trace).missing_local_definitions, 1)
  end)
  H.contains(select(2, H.earl("analyze", folder, "--format", "csv")), "2.def")
  local _, err, status = H.earl("info", A.of_events(A.enter(1), A.leave(2)), "--reader", "libotf2")
  H.equal({ err, status }, { "", 0 })
  H.equal(
    A.defects(earl.open((A.of_events(A.enter(1), A.leave(2))))).missing_local_definitions,
    nil
  )
end)

H.test("id maps and clock offsets apply, also beyond the first and last offset", function()
  local folder = A.of_events(A.enter(10, 7), A.leave(30, 7), A.enter(50, 0), A.leave(70, 0))
  local function offset(time, ticks)
    return A.record(6, string.pack("<I8", time), A.compact(ticks), string.pack("<d", 0))
  end
  local map = A.record(5, "\3", A.compact(1), "\1", A.compact(7), A.compact(0))
  local newer_map = A.record(5, "\99", A.compact(1), "\0", A.compact(5))
  local records = map .. newer_map .. offset(20, 2) .. offset(40, 4) .. offset(60, 10)
  H.write(folder .. "/traces/0.def", A.header(1, 0) .. records .. A.END)
  with_both_readers(folder, function(trace)
    H.equal(column(trace, "ticks"), { 11, 33, 57, 83 })
    H.equal({ trace[1].region.name, trace[3].region.name }, { "main", "main" })
  end)
  H.write(folder .. "/traces/0.def", A.header(1, 0) .. offset(20, 2) .. A.END)
  with_both_readers(folder, function(trace)
    H.equal(column(trace, "ticks"), { 10, 30, 50, 70 }, "with a single offset")
  end)
end)

H.test("more locations than a process may open files", function()
  local folder = written(test.trace({ ranks = 300 }))
  for _, reader in ipairs({ "earl", "libotf2" }) do
    local command = H.command("eval", "#trace.locations", folder, "--reader", reader, "-j", 4)
    H.equal(tonumber((H.shell("ulimit -n 32; " .. command))), 300)
  end
end)

-- Definitions.

H.test("a declared number of events is only a hint, and the declared time range too", function()
  with_both_readers(
    A.of_events(A.enter(90), A.enter(95), A.leave(110), A.leave(130)),
    function(trace)
      H.equal(A.defects(trace), { wrong_event_counts = 1, events_outside_declared_time = 2 })
      H.equal({ #trace, trace[4].time }, { 4, 40 })
    end
  )
end)

H.test("ids are sparse and unordered, and references are undefined or dangle", function()
  local trace = raw(function(out)
    out.define("region", 4000000000, { name = "far" })
    for _, id in ipairs({ 1 << 62, 5 }) do
      out.define(
        "location",
        id,
        { type = "cpu_thread", declared_events = 3, group = id == 5 and 9 or nil }
      )
      out.start_location(id)
      out.event("enter", 1, { recorded_region = 4000000000 })
      out.event("mpi_send", 2, { peer_rank = 0, communicator = 77 })
      out.event("leave", 3, { recorded_region = 4000000000 })
    end
  end)
  H.equal({ trace[1].location.id, trace[2].location.id }, { 5, 1 << 62 })
  H.equal({ trace[1].location.process, trace[2].location.process }, { 0, 1 })
  H.equal({ trace[1].region.name, trace[3].communicator, trace[3].recv }, { "far" })
  H.equal(A.defects(trace).dangling_references, 3)
end)

H.test("a group id is used twice, and a paradigm has an empty second list of locations", function()
  local run = test.trace({ ranks = 2 })
  run:define("group", { type = "comm_locations", paradigm = "mpi" })
  run:rank(0):send(0, 1, { to = 1 })
  run:rank(1):recv(0, 1, { from = 0 })
  H.equal(of_kind(run:open(), "mpi_send").recv.location.process, 1)
  local trace <close> = earl.open(H.fixture("eztrace-mixed"))
  H.equal(A.defects(trace).duplicate_definitions, 1)
  H.equal(trace:messages():count(), 60)
end)

H.test("without a clock, ticks are taken as nanoseconds", function()
  local run = test.trace({ resolution = 0 })
  run:rank(0):call("main", 0, 500)
  local trace = run:open()
  H.equal(A.defects(trace), { missing_clock = 1 })
  H.near(trace[2].time, 500e-9)
end)

H.test("a role that is newer than earl is counted, and its region works", function()
  local run = test.trace()
  run:rank(0):call(run:region("new", { role = 99 }), 0, 5)
  H.equal(A.defects(run:open()), { unknown_values = 1 })
  test.expect(run:analyze(), "time", { ["0 new"] = 5 })
end)

H.test("regions of one name stay distinct, and are reported as one", function()
  local run = test.trace()
  run:rank(0):call(run:region("f", { line = 1 }), 0, 2):call(run:region("f", { line = 2 }), 2, 5)
  local trace = run:open()
  H.equal({ trace[1].region.line, trace[3].region.line }, { 1, 2 })
  test.expect(trace:analyze(), "time", { ["0 f"] = 5 })
end)

H.test("MPI calls are known by name, whatever their paradigm and role", function()
  local run = test.trace({ ranks = 2 })
  run:region("MPI_Recv", { paradigm = "user", role = "barrier" })
  run:rank(0):send(30, 35, { to = 1 })
  run:rank(1):recv(10, 40, { from = 0 })
  local result = run:analyze()
  test.expect(result, "mpi_latesender", 20)
  test.expect(result, "mpi_point2point", 35)
end)

H.test("names may be long, hold separators, and be other than ASCII or UTF-8", function()
  local names = { 'a,"b"/$ c' .. ("x"):rep(5000), "größe_計算", "caf\233" }
  local run = test.trace()
  for i, name in ipairs(names) do
    run:rank(0):call(name, i, i + 1)
  end
  local folder = written(run)
  local trace <close> = earl.open(folder)
  H.equal({ trace[1].region.name, trace[3].region.name, trace[5].region.name }, names)
  local csv = H.output("analyze", folder, "--format", "csv")
  H.contains(csv, 'time,"a,""b""/$ c' .. ("x"):rep(5000) .. '",0,0,1')
  H.contains(csv, "time,größe_計算,0,0,1")
  for _, format in ipairs({ "text", "csv", "json", "html" }) do
    assert(utf8.len(H.output("analyze", folder, "--format", format)), format .. " is not UTF-8")
  end
end)

-- Time.

H.test("timestamps beyond 2^53 keep every tick", function()
  local run, origin = test.trace(), (1 << 61) + 1
  run:rank(0):call("main", origin, origin + 3)
  H.equal(column(run:open(), "ticks"), { origin, origin + 3 })
  test.expect(run:analyze(), "time", 3)
end)

H.test("events of one moment are ordered by location, and then as recorded", function()
  local run = test.trace({ ranks = 2 })
  run:rank(1):call("b", 5, 5)
  run:rank(0):call("a", 5, 5)
  local trace = run:open()
  H.equal(column(trace, "process"), { 0, 0, 1, 1 })
  H.equal(column(trace, "kind"), { "enter", "leave", "enter", "leave" })
end)

H.test("time that runs backwards stands still instead", function()
  local folder = A.of_events(A.enter(50), A.enter(20), A.leave(30), A.leave(60))
  with_both_readers(folder, function(trace)
    H.equal(column(trace, "ticks"), { 50, 50, 50, 60 })
    H.equal(A.defects(trace).time_reversals, 2)
    test.expect(trace:analyze(), "time", { ["0 main"] = 10 })
  end)
  H.contains(H.output("analyze", folder), "time runs backwards")
end)

H.test("a receive before its send is matched, and waits no longer than its call", function()
  local run = test.trace({ ranks = 2 })
  run:rank(0):send(50, 55, { to = 1 })
  run:rank(1):recv(10, 20, { from = 0 })
  H.equal(A.defects(run:open()), { clock_violations = 1 })
  test.expect(run:analyze(), "mpi_latesender", 10)
end)

-- Regions.

H.test("a Leave closes the innermost region, whichever it names", function()
  local run = test.trace()
  run:rank(0):enter("a", 0):enter("b", 1):leave(3, "a"):leave(7, "never entered")
  H.equal(A.defects(run:open()), { mismatched_leaves = 2 })
  test.expect(run:analyze(), "time", { ["0 a"] = 5, ["0 a/b"] = 2 })
end)

H.test("a Leave on an empty stack closes nothing", function()
  local run = test.trace()
  run:rank(0):leave(2, "a"):call("b", 3, 5):leave(9, "b")
  local trace = run:open()
  H.equal(A.defects(trace), { stray_leaves = 2 })
  H.equal({ #trace, trace[1].enter }, { 4 })
  test.expect(trace:analyze(), "time", { ["0 b"] = 2 })
end)

H.test("open regions end at the last event, and a gap in measurement is left out", function()
  local run = test.trace()
  run:rank(0):enter("main", 0):record("measurement_on_off", 2, { mode = "off" })
  run:rank(0):record("measurement_on_off", 8, { mode = "on" })
  with_both_readers(written(run), function(trace)
    H.equal(A.defects(trace), { open_regions = 1, measurement_gaps = 1 })
    H.equal({ #trace, trace[1].leave }, { 3 })
    test.expect(trace:analyze(), "time", { ["0 main"] = 2 })
  end)
end)

H.test("a message outside any region is matched, and has no waits", function()
  local run = test.trace({ ranks = 2 })
  run:rank(0):record("mpi_send", 5, { peer_rank = 1, communicator = run.world })
  run:rank(1):record("mpi_recv", 9, { peer_rank = 0, communicator = run.world })
  local trace = run:open()
  H.equal({ trace[1].recv, trace[1].region }, { trace[2] })
  H.equal(A.defects(trace), { messages_outside_regions = 2 })
  test.expect(trace:analyze(), "mpi_latesender", 0)
end)

H.test("calling contexts nest like regions, and samples have their region", function()
  local run = test.trace()
  local main, solve =
    { context = run:context({ "main" }) }, { context = run:context({ "main", "solve" }) }
  local p = run:rank(0):record("calling_context_enter", 0, main)
  p:record("calling_context_enter", 2, solve):sample(3, { "main", "solve", "kernel" })
  p:record("calling_context_leave", 5, solve):record("calling_context_leave", 9, main)
  with_both_readers(written(run), function(trace)
    H.equal({ trace[2].leave, trace[2].caller }, { trace[4], trace[1] })
    H.equal({ trace[3].kind, trace[3].region.name }, { "calling_context_sample", "kernel" })
    test.expect(trace:analyze(), "execution", { ["0 main"] = 6, ["0 main/solve"] = 3 })
  end)
end)

H.test("a task that moves between threads is timed where it runs", function()
  local run = test.trace()
  local master, worker = run:rank(0), run:rank(0, 1)
  run:parallel({ master, worker }, 0, 20)
  master:create_task("a", 1, 2):task("a", 3, 6, { suspend = true })
  worker:task("a", 8, 15)
  local trace = run:open()
  H.equal(A.defects(trace), {})
  local times, path = test.values(trace:analyze(), "execution"), " !$omp parallel/!$omp task"
  H.equal({ times["0" .. path], times["0.1" .. path] }, { 3, 7 })
end)

H.test("a task that completes without a switch back resumes the one before it", function()
  local run = test.trace()
  local p = run:rank(0)
  local task = { communicator = run:parallel({ p }, 0, 20), creator_rank = 0, generation = 1 }
  p:call("!$omp taskwait", 1, 10):record("thread_task_switch", 2, task):call("!$omp task", 2, 6)
  p:finish(6):record("thread_task_complete", 6, task):call("after", 7, 9)
  local times, path = test.values(run:analyze(), "execution"), "0 !$omp parallel/!$omp taskwait"
  H.equal({ times[path], times[path .. "/!$omp task"], times[path .. "/after"] }, { 3, 4, 2 })
end)

H.test("threads need no fork or team, and teams nest and vary in size", function()
  local run = test.trace()
  local a, b, c = run:rank(0), run:rank(0, 1), run:rank(0, 2)
  run:parallel({ a, b }, 0, 20)
  run:parallel({ b, c }, 5, 10)
  run:parallel({ a, b, c }, 30, 40)
  run:rank(0, 3):call("alone", 0, 7)
  local trace = run:open()
  local first, inner, last = of_kind(trace, "thread_fork")
  H.equal({ first.team.size, inner.team.size, last.team.size, A.defects(trace) }, { 2, 2, 3, {} })
  local times = test.values(trace:analyze(), "execution")
  H.equal({ times["0.2 !$omp parallel/!$omp parallel"], times["0.3 alone"] }, { 5, 7 })
end)

H.test("the old Omp records keep their kinds and fields", function()
  local run = test.trace()
  local p = run:rank(0):call("main", 0, 9):record("omp_fork", 1, { threads = 4 })
  p:record("omp_acquire_lock", 2, { lock_id = 3, order = 1 })
  p:record("omp_release_lock", 3, { lock_id = 3, order = 1 })
  for _, kind in ipairs({ "omp_task_create", "omp_task_switch", "omp_task_complete" }) do
    p:record(kind, 4, { task_id = 1 << 40 })
  end
  p:record("omp_join", 5)
  with_both_readers(written(run), function(trace)
    H.equal({ trace[2].threads, trace[4].lock_id, trace[7].task_id }, { 4, 3, 1 << 40 })
    H.equal({ trace[2].kind, trace[8].kind }, { "omp_fork", "omp_join" })
    test.expect(trace:analyze(), "execution", 9)
  end)
end)

-- Messages.

H.test("a late sender is found across an intercommunicator", function()
  local run = test.trace({ ranks = 4 })
  local comm = run:intercomm({ 0, 1 }, { 3, 2 })
  run:rank(1):send(30, 35, { to = 0, comm = comm })
  run:rank(3):recv(10, 40, { from = 1, comm = comm })
  test.expect(run:analyze(), "mpi_latesender", { ["3 MPI_Recv"] = 20 })
end)

H.test("a cancelled send takes no receive", function()
  local run = test.trace({ ranks = 2 })
  run:rank(0):send(0, 1, { to = 1, request = 1 }):wait(2, 3, { cancelled = { 1 } })
  run:rank(0):send(30, 35, { to = 1 })
  run:rank(1):recv(10, 40, { from = 0 })
  local trace = run:open()
  H.equal({ of_kind(trace, "mpi_isend").recv, A.defects(trace) }, { nil, {} })
  test.expect(trace:analyze(), "mpi_latesender", 20)
end)

H.test("two threads that share a channel are matched in order of time", function()
  local run = test.trace({ ranks = 2 })
  run:rank(0, 1):send(1, 2, { to = 1, bytes = 1 }):send(5, 6, { to = 1, bytes = 3 })
  run:rank(0, 0):send(3, 4, { to = 1, bytes = 2 })
  run:rank(1, 0):recv(10, 11, { from = 0 }):recv(14, 15, { from = 0 })
  run:rank(1, 1):recv(12, 13, { from = 0 })
  local a, b, c = of_kind(run:open(), "mpi_recv")
  H.equal({ a.send.bytes, b.send.bytes, c.send.bytes }, { 1, 2, 3 })
end)

H.test("receives pair in posting order, whatever their ids, lengths and tests", function()
  local run, address = test.trace({ ranks = 2 }), 0x7FFF12345678
  run:rank(0):send(0, 1, { to = 1, bytes = 1 }):send(1, 2, { to = 1, bytes = 2 })
  run:rank(0):send(2, 3, { to = 1, bytes = 3 }):send(3, 4, { to = 1, tag = 9 })
  local p = run:rank(1):recv(0, 1, { from = 0, request = address, bytes = 999 })
  p:recv(1, 2, { from = 0, request = 2 }):wait(2, 3, { tested = { address } })
  p:wait(5, 6, { 2, address }):recv(6, 7, { from = 0, request = 2 }):wait(7, 8, { 2 })
  p:recv(8, 9, { from = 0, request = 3 })
  local trace = run:open()
  local a, b, c = of_kind(trace, "mpi_irecv")
  H.equal({ a.message.bytes, b.message.bytes, c.message.bytes }, { 2, 1, 3 })
  H.equal(of_kind(trace, "mpi_request_test").posting, b.posting)
  H.equal(A.defects(trace), { unmatched_sends = 1, unfinished_requests = 1 })
end)

H.test("non-blocking collectives pair in the order in which they start", function()
  local run = test.trace({ ranks = 2 })
  for rank, order in pairs({ [0] = { 1, 2 }, [1] = { 2, 1 } }) do
    run:rank(rank):collective("MPI_Ibarrier", 0, 1, { request = 1 })
    run:rank(rank):collective("MPI_Iallreduce", 1, 2, { request = 2 }):wait(3, 4, order)
  end
  local trace = run:open()
  local a, b, c, d = of_kind(trace, "non_blocking_collective_complete")
  H.equal({ a.collective, b.collective }, { d.collective, c.collective })
  H.equal(
    { a.collective.operation, a.collective.is_blocking, A.defects(trace) },
    { "barrier", false, {} }
  )
end)

H.test("collectives on a self communicator stand alone, and others need not overlap", function()
  local run = test.trace({ ranks = 2 })
  for rank = 0, 1 do
    run:rank(rank):collective("MPI_Barrier", rank, 2, { comm = run.self })
    run
      :rank(rank)
      :collective("MPI_Allreduce", 3 + 5 * rank, 4 + 5 * rank, { sent = 0, received = 0 })
  end
  local trace = run:open()
  local a, b, c, d = of_kind(trace, "mpi_collective_end")
  assert(a.collective ~= b.collective and c.collective == d.collective)
  test.expect(trace:analyze(), "mpi_barrier_wait", 0)
  test.expect(trace:analyze(), "mpi_wait_nxn", 0)
end)

-- Other events.

H.test("a buffer flush has its end, and does not move the time", function()
  local run = test.trace()
  run:rank(0):call("main", 0, 9):record("buffer_flush", 2, { stop_ticks = 6 })
  with_both_readers(written(run), function(trace)
    H.equal({ trace[2].kind, trace[2].ticks, trace[2].stop_ticks }, { "buffer_flush", 2, 6 })
    test.expect(trace:analyze(), "time", 9)
  end)
end)

H.test("records and fields newer than earl are passed over, and the records kept", function()
  local newer = A.time(2) .. A.record(200, "\1\2\3")
  local long = "\201\255" .. string.pack("<s8", ("\12"):rep(300))
  local longer_fork = A.record(53, "\3", A.compact(4), "a later field")
  with_both_readers(A.of_events(A.enter(1), newer, long, longer_fork, A.leave(3)), function(trace)
    H.equal(column(trace, "kind"), { "enter", "unknown", "unknown", "thread_fork", "leave" })
    H.equal({ trace[2].ticks, trace[2].region.name, trace[4].threads }, { 2, "main", 4 })
    H.equal(A.defects(trace).unknown_records, 2)
  end)
end)

H.test("locations may be empty or hold only counters, and a stream is no thread", function()
  local run = test.trace({ ranks = 3 })
  run:rank(1):counters(1, { power = 2.5 }):counters(2, { power = 3.5 })
  run:rank(2):call("main", 0, 4)
  run:stream(2):transfer(1, 3)
  local trace = run:open()
  H.equal({ trace.locations[1].first, trace.locations[4].type }, { nil, "accelerator_stream" })
  local result = trace:analyze()
  test.expect(result, "execution", { ["2 main"] = 4 })
  test.expect(result, "mpi", 0)
end)

H.test("a metric instance has its class's counters, and each value keeps its type", function()
  local run = test.trace()
  local class =
    run:define("metric", { run:counter("cycles"), run:counter("watts", { type = "double" }) })
  local instance = run:define("metric", { class = class, recorder = 0, scope_type = "location" })
  run:rank(0):record("metric", 1, { metric = instance, (1 << 60) + 1, 2.5 })
  with_both_readers(written(run), function(trace)
    H.equal(trace[1]:values(), { cycles = (1 << 60) + 1, watts = 2.5 })
  end)
end)

H.test("an unsigned attribute keeps all 64 bits", function()
  local run, UINT64, bits = test.trace(), "\4", math.mininteger + 5
  run:rank(0):call("main", 0, 1, { address = 0 })
  local folder = written(run)
  local attribute = A.record(6, A.compact(1), A.compact(0), UINT64, A.compact(bits))
  H.write(folder .. "/traces/0.evt", A.header(1, 1) .. A.time(0) .. attribute .. "\12\0" .. A.END)
  with_both_readers(folder, function(trace)
    H.equal(trace[1]:attributes(), { address = bits })
  end)
end)
