-- gloo runs a collective operation on a thread of its own. The wait is measured there, but its cause
-- lies in the threads that issue the operation, so root causes follow the issuer's wait instead.

local backends = require "earl.backends"
local earl = require "earl"

---@param kind string
---@return earl.CauseRule
local function cause(kind)
  return { kind = kind, family = "gloo" }
end

return {
  earl.metric {
    name = "gloo_pause",
    title = "Paused for gloo",
    parent = "execution",
    description = "A thread stands still until gloo's thread has finished an operation for it.",
    of = "execution",
    where = { operation = "^gloo_wait$" },
  },
  earl.metric {
    name = "gloo",
    title = "gloo",
    parent = "comp",
    description = "Time in gloo's collective operations and messages.",
    of = "comp",
    where = { runtime = "gloo", except = { operation = "^gloo_wait$" } },
  },
  earl.metric {
    name = "gloo_wait",
    title = "Wait in gloo",
    parent = "gloo",
    description = "A rank waits for another to join a collective operation, or to send.",
    earl.pattern {
      name = "gloo_collective_wait",
      title = "gloo Waits for Last Rank",
      description = "A collective operation waits for the last rank, or in a broadcast for the root.",
      advice = "This is no network time. Speed up what the late rank does before it, which the root causes name, or even out the batches.",
      on = "collective_call",
      where = { ["leader.stop.callpath.runtime"] = "gloo" },
      fields = backends.collective_fields,
      cause = false,
      detect = backends.wait_in_collective,
    },
    earl.pattern {
      name = "gloo_pipeline_bubble",
      title = "Pipeline Bubble",
      description = "A receive waits for another stage to send.",
      advice = backends.BUBBLE_ADVICE,
      on = "message",
      where = { ["recv.callpath.runtime"] = "gloo" },
      cause = cause("gloo_pipeline_bubble"),
      detect = backends.wait_for_sender,
    },
  },
  earl.pattern {
    name = "gloo_send_wait",
    title = "Send Waits for Receiver",
    parent = "gloo",
    description = "A send lasts until the other stage posts its receive.",
    advice = "Send with isend, post the receive earlier with irecv, or move layers off the receiving stage.",
    on = "message",
    where = { ["recv.callpath.runtime"] = "gloo" },
    cause = cause("gloo_send_wait"),
    detect = backends.wait_for_receiver,
  },
  earl.pattern {
    name = "gloo_issuer_wait",
    title = "Wait for Last Rank in gloo",
    hidden = true,
    description = "Tells root causes that a thread which waits for gloo waits for the late rank's issuer.",
    advice = "Speed up what the late rank does before it.",
    on = "visit",
    where = { ["callpath.operation"] = "^gloo_wait$", ["leave.awaited.prev.participant"] = true },
    cause = cause("gloo_collective_wait"),
    detect = function(pause, report)
      local own = pause.leave.awaited.prev.participant
      local late = own.collective.awaited[own.rank + 1]
      if late.process == pause.process then return end
      local issue = late.start.visit.launch or late.start
      report:wait(
        pause.leave,
        pause.start_ticks,
        math.min(late.start.ticks, pause.stop_ticks),
        issue
      )
    end,
  },
}
