-- Runs whose records are unusual or incomplete, but whose figures are plain.
local H = require "harness"
require "earl"
local test = require "earl.test"

H.test("calling contexts wait in Finalize and in barriers as regions do", function()
  local run = test.trace({ ranks = 2 })
  local function call(location, name, start, stop)
    local context = run:define("calling_context", { region = run:region_id(name) })
    location
      :finish(start)
      :record("calling_context_enter", start, { context = context, unwind_distance = 1 })
    location:record("calling_context_leave", stop, { context = context })
  end
  local master, worker = run:rank(0), run:rank(0, 1)
  run:parallel({ master, worker }, 10, 50)
  call(master, "!$omp barrier", 12, 40)
  call(worker, "!$omp barrier", 35, 40)
  call(master, "MPI_Finalize", 60, 100)
  call(run:rank(1), "MPI_Finalize", 90, 100)
  local result = run:analyze()
  test.expect(result, "mpi_finalize_wait", 30)
  test.expect(result, "omp_ebarrier_wait", 23)
end)

H.test("a non-blocking collective that never completes puts no blocking one out of step", function()
  local run = test.trace({ ranks = 2 })
  for rank = 0, 1 do
    local p =
      run:rank(rank):call("main", 0, 1000):collective("MPI_Iallreduce", 1, 2, { request = 1 })
    if rank == 1 then p:wait(3, 4, { 1 }) end
    for i = 1, 5 do
      p:collective("MPI_Allreduce", 100 * i + rank, 100 * i + 50)
    end
  end
  test.expect(run:analyze(), "mpi_wait_nxn", 5)
end)

H.test("a barrier that one thread misses puts no later team out of step", function()
  local run = test.trace()
  local master, worker = run:rank(0):call("main", 0, 3000), run:rank(0, 1)
  for i = 1, 20 do
    run:parallel({ master, worker }, 100 * i, 100 * i + 50)
    master:call("!$omp barrier", 100 * i + 10, 100 * i + 40)
    if i > 1 then worker:call("!$omp barrier", 100 * i + 11, 100 * i + 40) end
  end
  test.expect(run:analyze(), "omp_ebarrier_wait", 19)
end)

H.test("a thread that serves two overlapping teams counts each moment once", function()
  local run = test.trace()
  local worker = run:rank(0, 2)
  run:parallel({ run:rank(0), worker }, 0, 90, { leave = { 90, 10 } })
  run:parallel({ run:rank(0, 1), worker }, 10, 100, { enter = { 10, 20 } })
  local result = run:analyze()
  H.equal(result:value("execution", nil, result.trace.locations[3]), 100)
end)

H.test("ranks that share a location group are processes of their own", function()
  local run = test.trace({ ranks = 2 })
  run:rank(1).rank = 0
  run:rank(0):call("main", 0, 100):collective("MPI_Barrier", 10, 50)
  run:rank(1):call("main", 0, 100):collective("MPI_Barrier", 40, 50)
  test.expect(run:analyze(), "mpi_barrier_wait", { ["0 main/MPI_Barrier"] = 30 })
end)
