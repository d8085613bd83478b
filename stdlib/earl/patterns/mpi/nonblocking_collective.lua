-- A member waits, in the call that completes its request, until those that it needs have started
-- theirs. If that call also waits for messages, only the time after those counts here.

local earl = require "earl"

return earl.pattern {
  name = "mpi_icollective_wait",
  title = "Wait for Non-blocking Collective",
  parent = "mpi_point2point",
  description = "A process waits to complete a non-blocking collective that another has not started.",
  advice = "Start the operation earlier on the late process, or put more work before the wait.",
  on = "collective_call",
  where = { is_blocking = false, size = { min = 2 } },
  fields = {
    "members.stop",
    "members.stop.callpath.operation",
    "members.stop.visit.partner_ticks",
    "members.stop.visit.stop_ticks",
    "awaited.start",
    "awaited.start.ticks",
  },
  keep = { per = "call", largest = "first" },
  cause = { kind = "icollective", family = "mpi", group = "delay_collective" },
  detect = function(report, stops, calls, free, left, starts, started)
    for i, stop in ipairs(stops) do
      if calls[i] and free[i] < started[i] and calls[i]:find("^MPI_Wait") then
        report:wait(stop, free[i], math.min(started[i], left[i]), starts[i])
      end
    end
  end,
}
