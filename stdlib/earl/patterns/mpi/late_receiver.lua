local classes = require "earl.classes"
local earl = require "earl"

return {
  earl.pattern {
    name = "mpi_latereceiver",
    title = "Late Receiver",
    parent = "mpi_point2point",
    description = "A send cannot complete because its receive has not been posted yet.",
    advice = "Post the receive earlier with MPI_Irecv, or send with MPI_Isend and complete it later.",
    advise = function(path)
      if not (path.operation or ""):find("^MPI_Wait") then return nil end
      return "The sends do not block already. Post the receives earlier, or put more work before the wait."
    end,
    on = "sent_message",
    where = {
      ["posting.enter.ticks"] = {
        above = "completion.enter.ticks",
        below = "completion.visit.stop_ticks",
      },
      ["completion.callpath.operation"] = classes.mpi("S?send|Wait(any|all|some)?"),
    },
    wait = {
      at = "completion",
      from = "completion.enter.ticks",
      to = "posting.enter.ticks",
      cause = "posting",
      resume = "max(completion.visit.stop_ticks, posting.visit.stop_ticks)",
      cause_resume = "min(completion.visit.stop_ticks, posting.visit.stop_ticks)",
    },
    keep = { per = "call", largest = "last" },
    unless = "mpi_latesender",
    cause = {
      kind = "latereceiver",
      family = "mpi",
      group = "delay_p2p",
      suffix = "lr",
      capped = true,
      scalasca = true,
    },
  },
  earl.pattern {
    name = "mpi_clr_count",
    title = "Late Receiver Instances",
    unit = "count",
    parent = "comms_send",
    description = "Calls that wait for the late receiver of a message that is not empty.",
    on = "mpi_latereceiver",
    where = { ["event.message.bytes"] = { ne = 0 } },
    tally = { at = "event" },
  },
}
