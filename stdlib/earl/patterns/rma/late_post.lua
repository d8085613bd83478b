local rma = require "earl.rma"

---@param pattern table
---@param calls "ends"|"transfers" The calls of the access epoch in which the origin blocks.
---@return earl.Pattern
local function late_post(pattern, calls)
  pattern.advice = "Call MPI_Win_post earlier on the target, or open the access epoch later."
  return rma.blocked(
    pattern,
    calls,
    { ["awaited.callpath.operation"] = "^MPI_Win_post$" },
    "awaited.enter.ticks"
  )
end

return {
  late_post({
    name = "mpi_rma_sync_late_post",
    title = "Late Post",
    parent = "mpi_rma_sync_active",
    description = "MPI_Win_start or MPI_Win_complete waits for a target to expose its window.",
  }, "ends"),
  late_post({
    name = "mpi_rma_comm_late_post",
    title = "Late Post in Transfer",
    parent = "mpi_rma_communication",
    description = "A put, get or atomic operation waits for a target to expose its window.",
  }, "transfers"),
}
