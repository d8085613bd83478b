local rma = require "earl.rma"

local advice =
  "Hold the lock for less time, take it shared, or use atomic operations under MPI_Win_lock_all."

return {
  rma.lock_competition({
    name = "mpi_rma_sync_lock_competition",
    title = "Window Lock Competition",
    parent = "mpi_rma_sync_passive",
    description = "A lock or unlock waits for another process to release the target's window.",
    advice = advice,
  }, "ends", "mpi"),
  rma.lock_competition({
    name = "mpi_rma_comm_lock_competition",
    title = "Window Lock Competition in Transfer",
    parent = "mpi_rma_communication",
    description = "A put, get or atomic operation waits for another process to release the window.",
    advice = advice,
  }, "transfers", "mpi"),
}
