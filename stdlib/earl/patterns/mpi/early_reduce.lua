local collective = require "earl.collective"
local earl = require "earl"

return earl.pattern {
  name = "mpi_earlyreduce",
  title = "Early Reduce",
  parent = "mpi_collective",
  description = "The root waits in a reduction or gather for the last process that sends to it.",
  advice = "Balance the work before the operation, or give the root other work with MPI_Ireduce.",
  on = "collective_call",
  where = collective.operations("reduce", "gather", "gatherv"),
  fields = { "members.is_root", table.unpack(collective.fields) },
  cause = collective.cause("n21"),
  detect = function(report, is_root, events, began, ended, left, sent)
    local root, last = collective.root(is_root), collective.last(began, sent)
    if not (root and last) or began[root] >= began[last] then return end
    local first_end = math.min(ended[root], ended[last])
    collective.report_waits(report, last, { [root] = true }, first_end, events, began, ended, left)
  end,
}
