local classes = require "earl.classes"
local rma = require "earl.rma"

---@param calls string
---@return table
local function inside(calls)
  return { ["leader.stop.callpath.operation"] = classes.mpi(calls) }
end

return {
  rma.wait_for_all {
    name = "mpi_rma_wait_at_create",
    title = "Wait at Create",
    parent = "mpi_mgmt_win",
    description = "A process waits for the last to create a window.",
    advice = "Create windows once and keep them, or attach memory to a dynamic window.",
    where = inside("Win_(create|allocate)(_dynamic|_shared)?"),
  },
  rma.wait_for_all {
    name = "mpi_rma_wait_at_free",
    title = "Wait at Free",
    parent = "mpi_mgmt_win",
    description = "A process waits for the last to free a window.",
    advice = "Keep windows for longer, or free them where the processes meet anyway.",
    where = inside("Win_free"),
  },
  rma.wait_for_all {
    name = "mpi_rma_wait_at_fence",
    title = "Wait at Fence",
    parent = "mpi_rma_sync_active",
    description = "A process waits in MPI_Win_fence for the last to arrive.",
    advice = "Balance the work before the fence, or synchronise only neighbours, with post and start.",
    where = inside("Win_fence"),
  },
  rma.wait_for_transfers {
    name = "mpi_rma_early_fence",
    title = "Early Fence",
    parent = "mpi_rma_wait_at_fence",
    description = "A process waits in a fence while others still transfer to or from it.",
    advice = "Make the transfers early in the epoch, and compute after them.",
    where = inside("Win_fence"),
  },
}
