-- earl.test writes what its methods say, and reports a test's mistakes.
local H = require "harness"
local earl = require "earl"
local test = require "earl.test"

-- The events of a location, as "TICKS KIND" with the region after an Enter.
local function events_of(trace, number)
  local lines, event = {}, trace.locations[number + 1].first
  while event do
    local region = event.kind == "enter" and " " .. event.region.name or ""
    lines[#lines + 1] = event.ticks .. " " .. event.kind .. region
    event = event.next
  end
  return table.concat(lines, ", ")
end

local function first(trace, kind)
  for i = 1, #trace do
    if trace[i].kind == kind then return trace[i] end
  end
  error("no " .. kind)
end

H.test("calls nest by their times, and share boundaries", function()
  local run = test.trace()
  run:rank(0):call("main", 0, 9):call("a", 0, 4):call("b", 4, 9):call("after", 9, 9)
  H.equal(
    events_of(run:open(), 0),
    "0 enter main, 0 enter a, 4 leave, 4 enter b, 9 leave, 9 leave, 9 enter after, 9 leave"
  )
end)

H.test("messages match on sub-, inter- and self communicators", function()
  local run = test.trace({ ranks = 4 })
  local odd, inter = run:comm({ 3, 1 }), run:intercomm({ 0, 1 }, { 2, 3 })
  run:rank(1):send(0, 1, { to = 0, comm = odd, bytes = 1 })
  run:rank(3):recv(0, 2, { from = 1, comm = odd })
  run:rank(0):send(3, 4, { to = 0, comm = inter, bytes = 2, request = 1 }):wait(5, 6, { 1 })
  run:rank(2):recv(3, 4, { from = 0, comm = inter, request = 1 }):wait(5, 7, { 1 })
  run:rank(2):send(8, 9, { to = 0, comm = run.self, bytes = 3 })
  run:rank(2):recv(9, 10, { from = 0, comm = run.self })
  local trace, found = run:open(), {}
  for i = 1, #trace do
    local message = trace[i].message
    if message then found[message.bytes] = { message.sender, message.receiver } end
  end
  H.equal(found, { { 1, 3 }, { 0, 2 }, { 2, 2 } })
end)

H.test("a region's name implies its paradigm and role, unless they are given", function()
  local run = test.trace()
  run:region("MPI_Recv", { paradigm = "user", role = "function", file = "a.c", line = 3 })
  local expected = {
    MPI_Recv = "user function",
    MPI_Isend = "mpi point2point",
    MPI_Wait = "mpi function",
    MPI_Iallreduce = "mpi coll_all2all",
    MPI_Reduce = "mpi coll_all2one",
    MPI_File_write_all = "mpi file_io",
    ["!$omp implicit barrier"] = "openmp implicit_barrier",
    pthread_join = "pthread thread_wait",
    cudaMemcpy = "cuda wrapper",
    solve = "user function",
  }
  for name in pairs(expected) do
    run:rank(0):call(name, 0, 0)
  end
  local found = {}
  for _, region in ipairs(run:open().regions) do
    found[region.name] = region.paradigm .. " " .. region.role
  end
  H.equal(found, expected)
end)

H.test("a team's records surround its region, and a task's surround the task", function()
  local run = test.trace()
  local master, worker = run:rank(0), run:rank(0, 1)
  run:parallel({ master, worker }, 0, 20, { enter = { 1, 2 }, leave = 19 })
  master:create_task("a", 3, 4)
  worker:task("a", 5, 9)
  local trace = run:open()
  H.equal(
    events_of(trace, 1),
    "2 thread_team_begin, 2 enter !$omp parallel, 5 thread_task_switch, 5 enter !$omp task, "
      .. "9 leave, 9 thread_task_complete, 9 thread_task_switch, 19 leave, 19 thread_team_end"
  )
  H.equal(first(trace, "thread_fork").team.size, 2)
  H.equal(first(trace, "thread_join").ticks, 20)
end)

H.test("every other paradigm gives records without defects", function()
  local run = test.trace({ ranks = 2, nodes = { 0, 1 } })
  for rank = 0, 1 do
    run:rank(rank):rma("MPI_Win_fence", 0, 1):collective("MPI_Ibarrier", 1, 2, { request = 1 })
    run:rank(rank):wait(2, 3, { 1 }):collective("MPI_Bcast", 3, 4, { root = 1 })
  end
  local p, thread = run:rank(0), run:rank(0, 1)
  p:rma("MPI_Win_lock", 4, 5, { target = 1 }):rma("MPI_Put", 5, 6, { target = 1, bytes = 64 })
  p:rma("MPI_Win_unlock", 6, 7, { target = 1 }):rma("MPI_Win_post", 7, 8, { group = { 1 } })
  p:io("open", 8, 9):io("write", 9, 10, { bytes = 5 }):io("MPI_File_read_all", 10, 11)
  p:create_thread(11, 12, thread, 12, 20):join_thread(12, 21, thread)
  thread:lock("pthread_mutex_lock", 13, 14, { order = 1 })
  thread:unlock("pthread_mutex_unlock", 15, 16, { order = 1 })
  p:counters(21, { cycles = 5, power = 0.5 }):sample(22, { "main", "solve" })
  run:stream(1):call("saxpy", 0, 2):transfer(3, 4, { bytes = 9 })
  local trace <close> = run:open()
  H.equal(#trace.defects, 0)
  H.equal(first(trace, "rma_put").bytes, 64)
  H.equal(first(trace, "io_operation_begin").mode, "write")
  H.equal(first(trace, "calling_context_sample").region.name, "solve")
  H.equal(first(trace, "thread_acquire_lock").model, "pthread")
  assert(trace.locations[1].node ~= trace.locations[3].node)
end)

H.test("a raw record keeps its fields and attributes", function()
  local run = test.trace()
  local size = run:define("parameter", { name = "size", type = "int64" })
  local attributes = { count = 3, ratio = 0.25, note = "text", debt = -2 }
  run:rank(0):record("parameter_int", 1, { parameter = size, value = -7, attributes = attributes })
  local event = run:open()[1]
  H.equal({ event.parameter.name, event.value }, { "size", -7 })
  H.equal(event:attributes(), attributes)
end)

H.test("mistakes in a test are named", function()
  local function opening(kind, fields)
    local run = test.trace({ ranks = 1 })
    run:rank(0):record(kind, 0, fields)
    return run.open, run
  end
  H.raises("no event 'mpi_sent'; did you mean 'mpi_send'?", opening("mpi_sent"))
  H.raises("no field 'byte'; did you mean 'bytes'?", opening("mpi_send", { byte = 1 }))
  H.raises("no value 'opemp'; did you mean 'openmp'?", opening("thread_join", { model = "opemp" }))
  H.raises("tag cannot hold -1", opening("mpi_send", { tag = -1 }))
  H.raises("tag is a number, not 'x'", opening("mpi_send", { tag = "x" }))
  H.raises("tag is an integer or a name, not 0.5", opening("mpi_send", { tag = 0.5 }))
  H.raises("mpi_send has no list", opening("mpi_send", { 1 }))
  local p = test.trace({ ranks = 1 }):rank(0):call("a", 5, 6)
  H.raises("write events in order of time", p.call, p, "b", 1, 2)
  H.raises("did you mean 'bytes'?", p.send, p, 7, 8, { to = 0, byte = 1 })
  H.raises("there is no rank 1", p.builder.rank, p.builder, 1)
end)

H.test("an archive is never overwritten", function()
  local run, folder = test.trace(), H.temp()
  run:rank(0):call("main", 0, 1)
  run:write(folder)
  H.raises("cannot write an archive in '" .. folder, run.write, test.trace(), folder)
  H.equal(#earl.open(folder), 2)
end)

H.test("expect passes on the right figures, and lists the wrong ones", function()
  local run = test.trace({ ranks = 2 })
  run:rank(0):send(30, 35, { to = 1 })
  run:rank(1):call("main", 0, 50):recv(10, 40, { from = 0 })
  local result = run:analyze()
  test.expect(result, "mpi_latesender", 20)
  test.expect(result, "mpi_latesender", { ["1 main/MPI_Recv"] = 20 })
  H.raises("the total is 20, expected 21", test.expect, result, "mpi_latesender", 21)
  local wrong = "0 main is 0, expected 1; 1 main/MPI_Recv is 20, expected 0"
  H.raises(wrong, test.expect, result, "mpi_latesender", { ["0 main"] = 1 })
end)
