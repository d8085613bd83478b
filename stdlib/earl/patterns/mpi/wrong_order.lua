-- A message is `overtaken` by the first that a later call receives although it was sent earlier.

local calls = require "earl.calls"
local earl = require "earl"

local fields = { "event", "from_ticks", "to_ticks" }

local other_sender = { ["event.message.overtaken.sender"] = { ne = "event.message.sender" } }

return {
  earl.pattern {
    name = "mpi_latesender_wo",
    title = "Messages in Wrong Order",
    parent = "mpi_latesender",
    description = "A receive waits for a late sender while an earlier message is ready.",
    advice = "Receive messages in the order in which they arrive, as MPI_Waitany allows.",
    on = "mpi_latesender",
    where = { ["event.message.overtaken"] = true },
    fields = fields,
    detect = calls.whole_span,
  },
  earl.pattern {
    name = "mpi_lswo_different",
    title = "Wrong Order, Different Senders",
    parent = "mpi_latesender_wo",
    description = "The message that is ready comes from another process.",
    advice = "Post all receives first and complete them with MPI_Waitany, or use MPI_ANY_SOURCE.",
    on = "mpi_latesender_wo",
    where = other_sender,
    fields = fields,
    detect = calls.whole_span,
  },
  earl.pattern {
    name = "mpi_lswo_same",
    title = "Wrong Order, Same Sender",
    parent = "mpi_latesender_wo",
    description = "The message that is ready comes from the same process.",
    advice = "Receive in the order of sending, or use MPI_ANY_TAG.",
    on = "mpi_latesender_wo",
    where = { except = other_sender },
    fields = fields,
    detect = calls.whole_span,
  },
  earl.pattern {
    name = "mpi_clswo_count",
    title = "Wrong Order Instances",
    unit = "count",
    parent = "mpi_cls_count",
    description = "Late Sender instances in which an earlier message is ready.",
    on = "mpi_latesender_wo",
    where = { ["event.message.bytes"] = { ne = 0 } },
    tally = { at = "event" },
  },
}
