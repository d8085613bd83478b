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
    fields = {
      "recv",
      "recv.enter.ticks",
      "recv.visit.stop_ticks",
      "send",
      "send.enter.ticks",
      "send.visit.stop_ticks",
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
    detect = function(report, recv, recv_entered, recv_left, send, send_entered, send_left)
      local released = send_entered < recv_left and send_entered or recv_left
      local resume = send_left < recv_left and send_left or recv_left
      report:wait(recv, recv_entered, released, send, resume, resume)
    end,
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
