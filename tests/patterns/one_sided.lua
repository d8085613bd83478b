local function shmem_window(run)
  return run:window({ run:rank(0), run:rank(1) }, "shmem")
end

local origin, target = { group = { 1 } }, { group = { 0 } }

return {
  {
    "windows are created, fenced and freed together",
    trace = { ranks = 3 },
    build = function(run)
      run
        :rank(0)
        :rma("MPI_Win_create", 0, 6)
        :rma("MPI_Win_fence", 10, 11)
        :rma("MPI_Win_fence", 14, 31)
        :rma("MPI_Win_free", 40, 44)
      run
        :rank(1)
        :rma("MPI_Win_create", 5, 6)
        :rma("MPI_Win_fence", 10, 11)
        :rma("MPI_Win_fence", 12, 31)
        :rma("MPI_Win_free", 43, 44)
      run
        :rank(2)
        :rma("MPI_Win_create", 3, 6)
        :rma("MPI_Win_fence", 10, 11)
        :rma("MPI_Put", 15, 17, { target = 0, bytes = 100 })
        :rma("MPI_Get", 18, 20, { target = 0, bytes = 20 })
        :rma("MPI_Accumulate", 21, 22, { target = 2, bytes = 3 })
        :rma("MPI_Win_fence", 30, 31)
        :rma("MPI_Win_free", 41, 44)
    end,
    metrics = {
      mpi_rma_wait_at_create = { ["0 MPI_Win_create"] = 5, ["2 MPI_Win_create"] = 2 },
      mpi_rma_wait_at_fence = { ["0 MPI_Win_fence"] = 16, ["1 MPI_Win_fence"] = 18 },
      mpi_rma_early_fence = { ["0 MPI_Win_fence"] = 6 },
      mpi_rma_wait_at_free = 5,
      bytes_put = 103,
      bytes_get = 20,
      bytes_rma = 123,
      comms_rma_puts = 1,
      comms_rma_gets = 1,
      comms_rma_atomics = 1,
      comms_rma = 3,
      syncs_rma_active = 6,
      syncs_rma = 6,
      mpi_mgmt_win = 18,
      mpi_rma_sync_active = 40,
      mpi_rma_synchronization = 40,
      mpi_rma_communication = 5,
      shmem_wait_at_create = 0,
      shmem_wait_at_barrier = 0,
    },
  },
  {
    "a window operation that someone leaves before the last arrives holds nobody up",
    trace = { ranks = 3 },
    build = function(run)
      for i, call in ipairs({ "MPI_Win_create", "MPI_Win_fence", "MPI_Win_free" }) do
        local start = 20 * i
        run:rank(0):rma(call, start, start + 1)
        run:rank(1):rma(call, start, start + 9)
        run:rank(2):rma(call, start + 8, start + 9)
      end
    end,
    metrics = {
      mpi_rma_wait_at_create = 0,
      mpi_rma_wait_at_fence = 0,
      mpi_rma_early_fence = 0,
      mpi_rma_wait_at_free = 0,
      bytes_put = 0,
      bytes_get = 0,
    },
  },
  {
    "a late post blocks whichever call of the origin lasts until then",
    trace = { ranks = 2 },
    build = function(run)
      local put = { target = 1 }
      run
        :rank(0)
        :rma("MPI_Win_start", 0, 8, origin)
        :rma("MPI_Put", 9, 10, put)
        :rma("MPI_Win_complete", 10, 11, origin)
        :rma("MPI_Win_start", 20, 21, origin)
        :rma("MPI_Put", 22, 28, put)
        :rma("MPI_Win_complete", 29, 30, origin)
        :rma("MPI_Win_start", 40, 41, origin)
        :rma("MPI_Put", 41, 42, put)
        :rma("MPI_Win_complete", 43, 50, origin)
      for _, posted in ipairs({ 7, 27, 46 }) do
        run
          :rank(1)
          :rma("MPI_Win_post", posted, posted + 1, target)
          :rma("MPI_Win_wait", posted + 5, posted + 6, target)
      end
    end,
    metrics = {
      mpi_rma_sync_late_post = { ["0 MPI_Win_start"] = 7, ["0 MPI_Win_complete"] = 3 },
      mpi_rma_comm_late_post = { ["0 MPI_Put"] = 5 },
      mpi_rma_early_wait = 0,
      mpi_rma_late_complete = 0,
    },
  },
  {
    "a target waits for its last origin, in part after the last transfer to it",
    trace = { ranks = 3 },
    build = function(run)
      local origins, both = { group = { 0, 2 } }, { group = { 0, 1 } }
      run:rank(1):rma("MPI_Win_post", 0, 1, origins):rma("MPI_Win_wait", 4, 32, origins)
      run
        :rank(0)
        :rma("MPI_Win_post", 0, 1, { group = { 2 } })
        :rma("MPI_Win_start", 2, 3, origin)
        :rma("MPI_Put", 10, 18, { target = 1 })
        :rma("MPI_Win_complete", 19, 20, origin)
        :rma("MPI_Win_wait", 40, 41, { group = { 2 } })
      run
        :rank(2)
        :rma("MPI_Win_start", 2, 3, both)
        :rma("MPI_Put", 5, 6, { target = 1 })
        :rma("MPI_Put", 24, 26, { target = 0 })
        :rma("MPI_Win_complete", 30, 31, both)
    end,
    metrics = {
      mpi_rma_early_wait = { ["1 MPI_Win_wait"] = 26 },
      mpi_rma_late_complete = 12,
      mpi_rma_sync_late_post = 0,
      mpi_rma_comm_late_post = 0,
    },
  },
  {
    "a conflicting lock blocks the lock, a transfer or the unlock",
    trace = { ranks = 3 },
    build = function(run)
      local at = { target = 2 }
      for start = 0, 80, 40 do
        run
          :rank(0)
          :rma("MPI_Win_lock", start, start + 1, at)
          :rma("MPI_Win_unlock", start + 9, start + 10, at)
      end
      run
        :rank(1)
        :rma("MPI_Win_lock", 2, 11, at)
        :rma("MPI_Win_unlock", 12, 13, at)
        :rma("MPI_Win_lock", 42, 43, at)
        :rma("MPI_Get", 44, 51, at)
        :rma("MPI_Win_unlock", 52, 53, at)
        :rma("MPI_Win_lock", 82, 83, at)
        :rma("MPI_Put", 84, 85, at)
        :rma("MPI_Win_unlock", 87, 92, at)
    end,
    metrics = {
      mpi_rma_sync_lock_competition = { ["1 MPI_Win_lock"] = 8, ["1 MPI_Win_unlock"] = 3 },
      mpi_rma_comm_lock_competition = { ["1 MPI_Get"] = 6 },
      syncs_rma_passive = 12,
      mpi_rma_sync_passive = 6 + 18,
      shmem_lock_competition = 0,
    },
  },
  {
    "shared locks, and locks on different targets, do not compete",
    trace = { ranks = 3 },
    build = function(run)
      local shared = { target = 2, shared = true }
      run
        :rank(0)
        :rma("MPI_Win_lock", 0, 1, shared)
        :rma("MPI_Win_unlock", 9, 10, shared)
        :rma("MPI_Win_lock", 20, 21, { target = 0 })
        :rma("MPI_Win_unlock", 29, 30, { target = 0 })
      run
        :rank(1)
        :rma("MPI_Win_lock", 2, 11, shared)
        :rma("MPI_Win_unlock", 12, 13, shared)
        :rma("MPI_Win_lock", 22, 23, { target = 1 })
        :rma("MPI_Put", 24, 31, { target = 1 })
        :rma("MPI_Win_unlock", 32, 33, { target = 1 })
    end,
    metrics = { mpi_rma_sync_lock_competition = 0, mpi_rma_comm_lock_competition = 0 },
  },
  {
    "SHMEM has the same waits under names of its own",
    trace = { ranks = 2 },
    build = function(run)
      local window = shmem_window(run)
      local all, first = { window = window }, { window = window, target = 0, bytes = 64 }
      local function together(call, operation, starts, stop)
        for rank = 0, 1 do
          run
            :rank(rank)
            :call(call, starts[rank + 1], stop)
            :record("rma_collective_begin", starts[rank + 1])
            :record("rma_collective_end", stop, { operation = operation, window = window })
        end
      end
      together("shmem_malloc", "allocate", { 0, 2 }, 3)
      run:rank(0):rma("shmem_barrier_all", 4, 5, all):rma("shmem_barrier_all", 6, 21, all)
      run
        :rank(1)
        :rma("shmem_barrier_all", 4, 5, all)
        :rma("shmem_putmem", 8, 11, first)
        :rma("shmem_barrier_all", 20, 21, all)
      run:rank(0):rma("shmem_set_lock", 22, 23, first):rma("shmem_clear_lock", 29, 30, first)
      run:rank(1):rma("shmem_set_lock", 24, 31, first):rma("shmem_clear_lock", 32, 33, first)
      together("shmem_int_sum_to_all", "allreduce", { 40, 47 }, 48)
      together("shmem_free", "deallocate", { 53, 50 }, 54)
    end,
    metrics = {
      shmem_wait_at_create = 2,
      shmem_wait_at_barrier = { ["0 shmem_barrier_all"] = 14 },
      shmem_early_barrier = 5,
      shmem_lock_competition = { ["1 shmem_set_lock"] = 6 },
      shmem_wait_nxn = 7,
      shmem_wait_at_free = 3,
      shmem = 4 + 18 + 3 + 10 + 9 + 5,
      bytes_put = 64,
      mpi_rma_wait_at_fence = 0,
      mpi_rma_sync_lock_competition = 0,
    },
  },
  {
    "SHMEM's processes in step lose nothing",
    trace = { ranks = 2 },
    build = function(run)
      local all = { window = shmem_window(run) }
      run:rank(0):rma("shmem_barrier_all", 4, 9, all)
      run:rank(1):rma("shmem_barrier_all", 4, 9, all)
    end,
    metrics = {
      shmem_wait_at_barrier = 0,
      shmem_early_barrier = 0,
      shmem_wait_nxn = 0,
      shmem_wait_at_free = 0,
    },
  },
}
