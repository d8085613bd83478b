local classes = require "earl.classes"
local collective = require "earl.collective"
local earl = require "earl"
local rma = require "earl.rma"

---@param pattern table
---@param calls "ends"|"transfers" The calls of the access epoch in which the origin blocks.
---@return earl.Pattern
local function late_post(pattern, calls)
  pattern.advice = "Call MPI_Win_post earlier on the target, or open the access epoch later."
  pattern.on, pattern.cause = "rma_group_sync", rma.cause
  pattern.where = { ["callpath.operation"] = classes.mpi("Win_start") }
  pattern.fields = { "self", "partners", "partners.enter.ticks" }
  pattern.detect = function(report, start, posts, entered)
    local last = collective.last(entered)
    if last then rma.wait_in[calls](report, report:event(start), entered[last], posts[last]) end
  end
  return earl.pattern(pattern)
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
