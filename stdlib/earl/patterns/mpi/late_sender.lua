local classes = require "earl.classes"
local earl = require "earl"

return {
  earl.pattern {
    name = "mpi_latesender",
    title = "Late Sender",
    parent = "mpi_point2point",
    description = "A receive waits because its message has not been sent yet.",
    advice = "Send earlier, by balancing the work before the send; or post the receive with MPI_Irecv and do other work before waiting for it.",
    advise = function(path)
      if not (path.operation or ""):find("^MPI_Wait") then return nil end
      return "The receives are posted ahead already. Balance the work before the sends, or put more work before the wait."
    end,
    on = "message",
    where = {
      ["send.enter.ticks"] = { above = "recv.enter.ticks" },
      except = { ["recv.callpath.operation"] = classes.mpi("Test.*") },
    },
    with = { first_return = "min(send.visit.stop_ticks, recv.visit.stop_ticks)" },
    wait = {
      at = "recv",
      from = "recv.enter.ticks",
      to = "min(send.enter.ticks, recv.visit.stop_ticks)",
      cause = "send",
      resume = "first_return",
      cause_resume = "first_return",
    },
    keep = { per = "call", largest = "first" },
    cause = {
      kind = "latesender",
      family = "mpi",
      group = "delay_p2p",
      suffix = "ls",
      capped = true,
      scalasca = true,
    },
  },
  earl.pattern {
    name = "mpi_cls_count",
    title = "Late Sender Instances",
    unit = "count",
    parent = "comms_recv",
    description = "Calls that wait for the late sender of a message that is not empty.",
    on = "mpi_latesender",
    where = { ["event.message.bytes"] = { ne = 0 } },
    tally = { at = "event" },
  },
}
