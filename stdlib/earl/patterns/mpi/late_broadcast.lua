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
  fields = { "members.is_root", table.unpack(collective.fields) },
  cause = collective.cause("12n"),
  detect = function(report, is_root, events, began, ended, left, _, received)
    local root, waits = collective.root(is_root), {}
    if not root then return end
    for i = 1, #events do
      waits[i] = received[i] ~= 0 and began[i] < began[root]
    end
    collective.report_waits(
      report,
      root,
      waits,
      collective.first_end(ended, waits),
      events,
      began,
      ended,
      left
    )
  end,
}
