-- SHMEM records the same events as MPI's one-sided calls, but its time is no part of `mpi`.

local earl = require "earl"
local rma = require "earl.rma"

---@param operations string|string[]
---@return table
local function among(operations)
  return { ["leader.stop.callpath.runtime"] = "shmem", operation = operations }
end

return earl.metric {
  name = "shmem",
  title = "SHMEM",
  parent = "comp",
  description = "Time in SHMEM calls.",
  of = "comp",
  where = { runtime = "shmem" },
  rma.wait_for_all {
    name = "shmem_wait_at_create",
    title = "SHMEM Wait at Allocation",
    description = "A process waits for the last to allocate symmetric memory.",
    advice = "Allocate symmetric memory once, outside the main loop.",
    where = among({ "create_handle", "allocate", "create_handle_and_allocate" }),
  },
  rma.wait_for_all {
    name = "shmem_wait_at_free",
    title = "SHMEM Wait at Free",
    description = "A process waits for the last to free symmetric memory.",
    advice = "Keep symmetric memory for longer.",
    where = among({ "destroy_handle", "deallocate", "destroy_handle_and_deallocate" }),
  },
  rma.wait_for_all {
    name = "shmem_wait_at_barrier",
    title = "SHMEM Wait at Barrier",
    description = "A process waits in a barrier for the last to arrive.",
    advice = "Balance the work before the barrier, or signal only the processes that need the data.",
    where = among("barrier"),
  },
  rma.wait_for_transfers {
    name = "shmem_early_barrier",
    title = "SHMEM Early Barrier",
    parent = "shmem_wait_at_barrier",
    description = "A process waits in a barrier while others still transfer to or from it.",
    advice = "Make the transfers first, and compute after them.",
    where = among("barrier"),
  },
  rma.wait_for_all {
    name = "shmem_wait_nxn",
    title = "SHMEM Wait at N x N",
    description = "A process waits for the last in a reduction, a collect or an all-to-all.",
    advice = "Balance the work before the operation, or call it less often.",
    where = among({ "allreduce", "allgather", "allgatherv", "alltoall", "reduce" }),
  },
  rma.lock_competition({
    name = "shmem_lock_competition",
    title = "SHMEM Lock Competition",
    description = "A process waits for another to clear a lock.",
    advice = "Hold the lock for less time, or use atomic operations.",
  }, "ends", "shmem"),
}
