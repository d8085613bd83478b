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
    completion = "members.stop",
    call = "members.stop.callpath.operation",
    free = "members.stop.visit.partner_ticks",
    left = "members.stop.visit.stop_ticks",
    awaited = "awaited.start",
    came = "awaited.start.ticks",
  },
  keep = { per = "call", largest = "first" },
  cause = { kind = "icollective", family = "mpi", group = "delay_collective" },
  detect = function(members, report)
    for i, completion in ipairs(members.completion) do
      local call, free, came = members.call[i], members.free[i], members.came[i]
      if call and free < came and call:find("^MPI_Wait") then
        report:wait(completion, free, math.min(came, members.left[i]), members.awaited[i])
      end
    end
  end,
}
