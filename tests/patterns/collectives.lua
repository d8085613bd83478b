-- Has each rank make a call; `times` holds a start, a stop and perhaps options for each.
local function all(run, call, times, options)
  for i, part in ipairs(times) do
    run:rank(i - 1):collective(call, part[1], part[2], part[3] or options)
  end
end

-- Has each rank start a non-blocking collective at its first time, and wait between the other two.
local function started(run, call, times, root)
  for i, part in ipairs(times) do
    local options =
      { request = 1, root = root, sent = part.sent, received = part.received, comm = times.comm }
    run
      :rank(i - 1)
      :collective(call, part[1], part[1] + 1, options)
      :wait(part[2], part[3], { 1, call = times.call })
  end
end

return {
  {
    "a barrier waits for the last, and completes from when the first is through",
    trace = { ranks = 3 },
    build = function(run)
      all(run, "MPI_Barrier", { { 0, 12 }, { 4, 15 }, { 10, 13 } })
    end,
    metrics = {
      mpi_barrier_wait = { ["0 MPI_Barrier"] = 10, ["1 MPI_Barrier"] = 6 },
      mpi_barrier_completion = { ["1 MPI_Barrier"] = 3, ["2 MPI_Barrier"] = 1 },
      mpi_sync_collective = 26,
      mpi_synchronization = 26,
      syncs_coll = 3,
      comms_cxch = 0,
      comms_csrc = 0,
      comms_cdst = 0,
      bytes_cout = 0,
      bytes_cin = 0,
    },
  },
  {
    "an exchange among all does the same",
    trace = { ranks = 2 },
    build = function(run)
      all(run, "MPI_Allreduce", { { 0, 20 }, { 7, 22 } }, { sent = 16, received = 24 })
    end,
    metrics = {
      mpi_wait_nxn = 7,
      mpi_nxn_completion = 2,
      mpi_collective = 35,
      mpi_alltoallv_wait = 0,
      comms_cxch = 2,
      comms_coll = 2,
      syncs_coll = 0,
      bytes_cout = 32,
      bytes_cin = 48,
      bytes_coll = 80,
    },
    findings = { mpi_wait_nxn = 7, collective_cost = 28 },
  },
  {
    "members that arrive and leave together lose nothing",
    trace = { ranks = 2 },
    build = function(run)
      for rank = 0, 1 do
        run:rank(rank):call("main", 0, 500):call("MPI_Init", 0, 5):call("MPI_Comm_dup", 5, 7)
      end
      for i, call in ipairs({ "Barrier", "Allreduce", "Bcast", "Reduce", "Scan", "Alltoallv" }) do
        all(run, "MPI_" .. call, { { 10 * i, 10 * i + 2 }, { 10 * i, 10 * i + 2 } }, { root = 0 })
      end
      for rank = 0, 1 do
        run:rank(rank):call("MPI_Finalize", 90, 91)
      end
    end,
    set = { "collective_cost.threshold=0.2" },
    metrics = {
      mpi_barrier_wait = 0,
      mpi_barrier_completion = 0,
      mpi_wait_nxn = 0,
      mpi_nxn_completion = 0,
      mpi_latebroadcast = 0,
      mpi_earlyreduce = 0,
      mpi_earlyscan = 0,
      mpi_alltoallv_wait = 0,
      mpi_init_completion = 0,
      mpi_finalize_wait = 0,
      mpi_init_exit = 12,
      mpi_mgmt_comm = 4,
      mpi_management = 16,
    },
    findings = { collective_cost = 0 },
  },
  {
    "an exchange that does not synchronise holds up only those who receive, for the last who sends",
    trace = { ranks = 3 },
    build = function(run)
      all(run, "MPI_Allgatherv", {
        { 0, 9, { sent = 0 } },
        { 6, 8, { received = 0 } },
        { 20, 21, { sent = 0, received = 0 } },
      })
    end,
    metrics = { mpi_wait_nxn = { ["0 MPI_Allgatherv"] = 6 } },
  },
  {
    "those who come before the root of a broadcast wait for it",
    trace = { ranks = 3 },
    build = function(run)
      local leaf = { root = 1, sent = 0 }
      all(
        run,
        "MPI_Bcast",
        { { 2, 11, leaf }, { 10, 11, { root = 1, received = 0 } }, { 15, 16, leaf } }
      )
    end,
    metrics = { mpi_latebroadcast = { ["0 MPI_Bcast"] = 8 }, comms_csrc = 1, comms_cdst = 2 },
  },
  {
    "the root of a reduction waits for the last who sends",
    trace = { ranks = 3 },
    build = function(run)
      all(run, "MPI_Reduce", { { 1, 2 }, { 3, 20 }, { 14, 15 } }, { root = 1 })
    end,
    metrics = { mpi_earlyreduce = { ["1 MPI_Reduce"] = 11 } },
  },
  {
    "a scan waits only for lower ranks",
    trace = { ranks = 3 },
    build = function(run)
      all(run, "MPI_Scan", { { 0, 1 }, { 9, 10 }, { 4, 11 } })
    end,
    metrics = { mpi_earlyscan = { ["2 MPI_Scan"] = 5 } },
  },
  {
    "start-up has a completion, and shutdown a wait",
    trace = { ranks = 2 },
    build = function(run)
      run:rank(0):call("MPI_Init", 0, 10):call("MPI_Finalize", 20, 31)
      run:rank(1):call("MPI_Init", 3, 14):call("MPI_Finalize", 29, 31)
    end,
    metrics = {
      mpi_init_completion = { ["1 MPI_Init"] = 4 },
      mpi_finalize_wait = { ["0 MPI_Finalize"] = 9 },
    },
  },
  {
    "Alltoallv and Alltoallw have a wait of their own",
    trace = { ranks = 2 },
    build = function(run)
      all(run, "MPI_Alltoallv", { { 0, 9 }, { 6, 9 } })
      all(run, "MPI_Alltoallw", { { 14, 16 }, { 10, 16 } })
    end,
    metrics = {
      mpi_alltoallv_wait = { ["0 MPI_Alltoallv"] = 6, ["1 MPI_Alltoallw"] = 4 },
      mpi_wait_nxn = 0,
    },
  },
  {
    "on an intercommunicator each group waits only for the other",
    trace = { ranks = 4 },
    build = function(run)
      local options = { comm = run:intercomm({ 0, 1 }, { 2, 3 }) }
      all(run, "MPI_Barrier", { { 0, 30 }, { 20, 32 }, { 4, 21 }, { 8, 21 } }, options)
      all(run, "MPI_Allreduce", { { 40, 60 }, { 41, 60 }, { 42, 60 }, { 50, 60 } }, options)
    end,
    metrics = {
      mpi_barrier_wait = { ["0 MPI_Barrier"] = 8, ["2 MPI_Barrier"] = 16, ["3 MPI_Barrier"] = 12 },
      mpi_barrier_completion = { ["1 MPI_Barrier"] = 2 },
      mpi_wait_nxn = { ["0 MPI_Allreduce"] = 10, ["1 MPI_Allreduce"] = 9 },
    },
  },
  {
    "on an intercommunicator the root's own group takes no part",
    trace = { ranks = 3 },
    build = function(run)
      local comm, is_root, beside_root = run:intercomm({ 0, 1 }, { 2 }), 0xFFFFFFFE, 0xFFFFFFFD
      all(run, "MPI_Bcast", {
        { 0, 12, { comm = comm, root = beside_root, sent = 0, received = 0 } },
        { 10, 12, { comm = comm, root = is_root, received = 0 } },
        { 3, 12, { comm = comm, root = 1, sent = 0 } },
      })
    end,
    metrics = { mpi_latebroadcast = { ["2 MPI_Bcast"] = 7 } },
  },
  {
    "a non-blocking collective is waited for in the call that completes it",
    trace = { ranks = 3 },
    build = function(run)
      started(run, "MPI_Iallreduce", { { 0, 5, 22 }, { 20, 21, 22 }, { 1, 25, 26 } })
      started(run, "MPI_Ibarrier", { { 39, 40, 41 }, { 30, 32, 41 }, { 30, 38, 41 } })
    end,
    metrics = {
      mpi_icollective_wait = { ["0 MPI_Wait"] = 15, ["1 MPI_Wait"] = 7, ["2 MPI_Wait"] = 1 },
      mpi_wait_nxn = 0,
      mpi_barrier_wait = 0,
    },
  },
  {
    "a rooted or prefix one is waited for only by those who need the late member",
    trace = { ranks = 3 },
    build = function(run)
      started(run, "MPI_Ibcast", { { 0, 1, 9 }, { 3, 4, 9, received = 0 }, { 7, 8, 9 } }, 1)
      started(run, "MPI_Ireduce", { { 10, 11, 19 }, { 10, 12, 19 }, { 16, 17, 19 } }, 1)
      started(run, "MPI_Iscan", { { 20, 21, 39 }, { 30, 31, 39 }, { 20, 22, 39 } })
    end,
    metrics = {
      mpi_icollective_wait = { ["0 MPI_Wait"] = 2, ["1 MPI_Wait"] = 4, ["2 MPI_Wait"] = 8 },
    },
  },
  {
    "one that overlaps with work, or is only tested, makes nobody wait",
    trace = { ranks = 2 },
    build = function(run)
      started(run, "MPI_Iallreduce", { { 0, 15, 16 }, { 10, 15, 16 } })
      started(run, "MPI_Iallreduce", { { 20, 21, 30 }, { 25, 26, 30 }, call = "MPI_Test" })
    end,
    metrics = { mpi_icollective_wait = 0 },
  },
  {
    "in a call that waits for a message too, only the rest counts",
    trace = { ranks = 2 },
    build = function(run)
      run
        :rank(0)
        :recv(0, 1, { from = 1, request = 1 })
        :collective("MPI_Ibarrier", 1, 2, { request = 2 })
        :wait(5, 30, { 2, 1 })
      run
        :rank(1)
        :send(12, 13, { to = 0 })
        :collective("MPI_Ibarrier", 20, 21, { request = 1 })
        :wait(22, 30, { 1 })
    end,
    metrics = { mpi_latesender = 7, mpi_icollective_wait = 8 },
  },
}
