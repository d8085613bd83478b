local collective = require "earl.collective"
local earl = require "earl"

return earl.pattern {
  name = "mpi_latebroadcast",
  title = "Late Broadcast",
  parent = "mpi_collective",
  description = "A process waits in a broadcast or scatter because the root has not arrived.",
  advice = "Relieve the root of work before the operation, or choose a root that arrives early.",
  on = "collective_call",
  where = collective.operations("bcast", "scatter", "scatterv"),
  fields = collective.rooted_fields,
  cause = collective.cause("12n"),
  detect = function(members, report)
    local root, began, waits = collective.root(members), members.began, {}
    if not root then return end
    for i, received in ipairs(members.received) do
      waits[i] = received ~= 0 and began[i] < began[root]
    end
    collective.report_waits(
      members,
      report,
      root,
      waits,
      collective.first_end(members.ended, waits)
    )
  end,
}
