-- Waits whose causes no record states.

local H = require "harness"
local test = require "earl.test"

local function gain(result, change)
  return result.trace:whatif(change).gain
end

---Three ranks work until 10, 50 and 20, and leave a call without records at 52.
local function meeting(call)
  return function(run)
    for rank, arrival in pairs({ [0] = 10, 50, 20 }) do
      run:rank(rank):call("work", 0, arrival):call(call, arrival, 52)
    end
  end
end

local cases = {}
local silent =
  { "mpi_comm_wait", "mpi_file_wait", "mpi_window_wait", "mpi_fence_wait", "mpi_neighbour_wait" }
for _, pair in ipairs({
  { "MPI_Barrier()", "mpi_barrier_wait" },
  { "mpi_allreduce_", "mpi_wait_nxn" },
  { "MPI_Bcast", "mpi_latebroadcast" },
  { "MPI_Comm_dup", "mpi_comm_wait" },
  { "MPI_File_open", "mpi_file_wait" },
  { "MPI_File_write_all", "mpi_io_wait" },
  { "MPI_Win_create", "mpi_window_wait" },
  { "MPI_Win_fence", "mpi_fence_wait" },
  { "MPI_Neighbor_alltoall", "mpi_neighbour_wait" },
}) do
  local call, metric = table.unpack(pair)
  local metrics = { delay = { ["1 work"] = 70 } }
  for _, other in ipairs(silent) do
    metrics[other] = 0
  end
  metrics[metric] = { ["0 " .. call] = 40, ["2 " .. call] = 30 }
  cases[#cases + 1] = {
    call .. " without records waits for the last",
    trace = { ranks = 3 },
    build = meeting(call),
    metrics = metrics,
    check = function(result)
      H.equal(#result:waits({ is_inferred = true }), 2)
      H.equal(gain(result, { region = "work", process = 1, scale = 0.2 }), 30)
      H.contains(tostring(result:waits()[1]:explain()), "inferred")
      H.equal(result.trace:analyze({ causes = "scalasca" }):value("delay"), 0)
    end,
  }
end

local function polling(busy)
  return function(run)
    run:rank(0):call("produce", 0, 80):send(80, 81, { to = 1 })
    local poller = run:rank(1):call("loop", 0, 90):recv(0, 1, { from = 0, request = 1 })
    for time = 10, 70, 10 do
      poller:wait(time, time + 2, { tested = { 1 } })
      if busy then poller:call("overlapped", time + 2, time + 9) end
    end
    poller:wait(82, 83, { 1, call = "MPI_Test" })
  end
end

local function team(run, stop)
  local master, worker = run:rank(0), run:rank(0, 1)
  run:parallel({ master, worker }, 0, stop)
  return master, worker
end

local function dependent_tasks(barrier, metric, other)
  return {
    "a thread in " .. barrier .. " idles behind the task that the next depends on",
    build = function(run)
      local master, worker = team(run, 100)
      master:create_task("panel", 0, 1):create_task("left", 1, 2):create_task("right", 2, 3)
      master
        :call(barrier, 3, 100)
        :task("panel", 3, 63, { call = "panel" })
        :task("left", 63, 83, { call = "left" })
      worker:call(barrier, 3, 100):task("right", 64, 99)
    end,
    metrics = { [metric] = 60 + 16, [other] = 0 },
    check = function(result)
      H.equal(gain(result, { region = "panel", scale = 0.5 }), 30)
      H.equal(gain(result, { region = "left", scale = 0.5 }), 0)
      H.equal(result:why()[1].callpath.name, "panel")
    end,
  }
end

for _, case in ipairs({
  dependent_tasks("!$omp barrier", "omp_ebarrier_task_wait", "omp_ibarrier_task_wait"),
  dependent_tasks("!$omp implicit barrier", "omp_ibarrier_task_wait", "omp_ebarrier_task_wait"),
  {
    "a loop of tests waits in its polls and in its pauses",
    trace = { ranks = 2 },
    build = polling(false),
    metrics = {
      mpi_polling = 14,
      mpi_polling_wait = { ["1 loop/MPI_Test"] = 14 },
      mpi_polling_pause = { ["1 loop"] = 56 },
    },
    check = function(result)
      H.equal(result:account().host.waiting, 70)
      H.equal(gain(result, { region = "produce", scale = 0.5 }), 40)
      H.equal(result:why()[1].callpath.name, "produce")
    end,
  },
  {
    "a loop of tests that overlaps real work does not wait",
    trace = { ranks = 2 },
    build = polling(true),
    metrics = { mpi_polling = 14, mpi_polling_wait = 0, mpi_polling_pause = 0, delay = 0 },
    check = function(result)
      H.equal(gain(result, { region = "produce", scale = 0.5 }), 0)
    end,
  },
  {
    "a wait without records completes a non-blocking collective without any",
    trace = { ranks = 2 },
    build = function(run)
      run:rank(0):call("MPI_Iallreduce", 10, 11):call("overlap", 11, 20):call("MPI_Wait", 20, 62)
      run:rank(1):call("late", 0, 50):call("MPI_Iallreduce", 50, 51)
      run:rank(1):call("overlap", 51, 60):call("MPI_Wait", 60, 62)
    end,
    metrics = { mpi_icollective_wait = { ["0 MPI_Wait"] = 30 } },
    check = function(result)
      H.equal(gain(result, { region = "late", scale = 0.5 }), 25)
      H.equal(result.trace:whatif().note, nil)
    end,
  },
  {
    "calls that cannot have met are withheld, and named",
    trace = { ranks = 2 },
    build = function(run)
      run:rank(0):call("MPI_Allreduce", 0, 10)
      run:rank(1):call("work", 0, 40):call("MPI_Allreduce", 40, 45)
    end,
    metrics = { mpi_wait_nxn = 0 },
    check = function(result)
      H.contains(
        result:write({ width = 300 }),
        "MPI_Allreduce (15.0 s). Their waiting is unmeasured"
      )
      H.contains(result:write(), "waiting unknown")
      H.contains(result:write({ format = "json" }), '"mpi_wait_nxn"')
      H.contains(result.trace:whatif().note, "MPI_Allreduce")
    end,
  },
  {
    "a signal after the mutex is released is what a condition waits for",
    build = function(run)
      local consumer, producer = run:rank(0), run:rank(0, 1)
      producer
        :lock("pthread_mutex_lock", 1, 2, { order = 1 })
        :unlock("pthread_mutex_unlock", 3, 4, { order = 1 })
      producer:call("produce", 4, 50):call("pthread_cond_signal", 50, 51)
      consumer:lock("pthread_cond_wait", 5, 52, { order = 2 }):call("consume", 52, 60)
    end,
    metrics = { pthread_lock_contention_conditional = 45 },
    check = function(result)
      H.equal(gain(result, { region = "produce", scale = 0.5 }), 23)
    end,
  },
  {
    "threads that idle while their process is in MPI are a finding of their own",
    trace = { ranks = 2 },
    build = function(run)
      for rank = 0, 1 do
        run:parallel({ run:rank(rank), run:rank(rank, 1) }, 0, 10)
        run:rank(rank):collective("MPI_Barrier", 10, 30)
      end
    end,
    metrics = {},
    findings = { idle_during_mpi = 40, serial_code = 0, barrier_cost = 0, device_call_cost = 0 },
  },
  {
    "a barrier costs the time after the last thread has arrived",
    build = function(run)
      local master, worker = team(run, 20)
      master:call("!$omp barrier", 2, 20)
      worker:call("!$omp barrier", 10, 20)
    end,
    metrics = { omp_ebarrier_wait = 8 },
    findings = { barrier_cost = 20 },
  },
  {
    "calls to a device cost time apart from waiting for it",
    build = function(run)
      run
        :rank(0)
        :call("cudaMalloc", 0, 30)
        :call("cudaLaunchKernel", 30, 31)
        :call("cudaDeviceSynchronize", 31, 60)
      run:stream(0):call("kernel", 31, 60)
    end,
    metrics = { gpu_sync_wait = 29 },
    findings = { device_call_cost = 31, gpu_sync_wait = 0, idle_during_mpi = 0 },
    check = function(result)
      test.expect(result, "gpu_calls", 60)
    end,
  },
}) do
  cases[#cases + 1] = case
end

return cases
