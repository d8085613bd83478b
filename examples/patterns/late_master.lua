-- In a master-worker program, tells apart who keeps whom waiting, by refining Late Sender's instances.
--   earl analyze examples/stencil --pattern examples/patterns/late_master.lua --set late_master.rank=3

local earl = require "earl"

return earl.pattern {
  name = "late_master",
  title = "Late Master",
  parent = "mpi_latesender",
  description = "A worker waits for a message from the master.",
  advice = "Hand out larger or earlier batches of work, or relieve the master of its own.",
  parameters = { rank = 0 },
  on = "mpi_latesender",
  where = function(parameters)
    return { ["cause.process"] = parameters.rank }
  end,
  detect = function(wait, report)
    report:wait(wait.event, wait.from_ticks, wait.to_ticks, wait.cause)
  end,
}
