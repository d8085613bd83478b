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
  fields = collective.rooted_fields,
  cause = collective.cause("n21"),
  detect = function(members, report)
    local root, last = collective.root(members), collective.last(members.began, members.sent)
    if not (root and last) or members.began[root] >= members.began[last] then return end
    local first_end = math.min(members.ended[root], members.ended[last])
    collective.report_waits(members, report, last, { [root] = true }, first_end)
  end,
}
