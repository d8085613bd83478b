local collective = require "earl.collective"
local earl = require "earl"

return earl.pattern {
  name = "mpi_earlyscan",
  title = "Early Scan",
  parent = "mpi_collective",
  description = "A process waits in a prefix reduction for the last of the ranks below it.",
  advice = "Balance the work before the scan, above all on the low ranks.",
  on = "collective_call",
  where = collective.operations("scan", "exscan"),
  fields = collective.fields,
  cause = { kind = "scan", family = "mpi", group = "delay_collective" },
  detect = function(members, report)
    local events, began, ended, sent = members.event, members.began, members.ended, members.sent
    local last
    for i, event in ipairs(events) do
      if sent[i] ~= 0 and (not last or began[i] > began[last]) then last = i end
      if last then report:wait(event, began[i], math.min(began[last], ended[i]), events[last]) end
    end
  end,
}
