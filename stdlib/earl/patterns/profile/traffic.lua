-- MPI's operations and bytes. A message has the length that its send gives.

local classes = require "earl.classes"
local earl = require "earl"

local some = { ne = 0 }
local cancelled = { ["completion.kind"] = "mpi_request_cancelled" }
local on_handles = {
  operation = {
    "create_handle",
    "destroy_handle",
    "allocate",
    "deallocate",
    "create_handle_and_allocate",
    "destroy_handle_and_deallocate",
  },
}

---Copies to and from a GPU are recorded as transfers too, on windows of their own paradigm.
---@param pattern table
---@param kind string
---@param atomic_field string
---@return earl.Pattern
local function one_sided(pattern, kind, atomic_field)
  pattern.on, pattern.fields = "transfer", { "self", "bytes", atomic_field }
  pattern.where = {
    kind = { kind, "rma_atomic" },
    ["window.communicator.group.paradigm"] = { "mpi", "shmem" },
  }
  pattern.detect = function(report, transfer, bytes, atomic_bytes)
    report:add(transfer, bytes or atomic_bytes or 0)
  end
  return earl.pattern(pattern)
end

return {
  earl.metric {
    name = "comms",
    title = "Communications",
    unit = "count",
    description = "MPI operations that move data.",
    earl.metric {
      name = "comms_p2p",
      title = "Point-to-point Communications",
      description = "Sends and receives of messages that are not empty.",
      earl.pattern {
        name = "comms_send",
        title = "Sends",
        description = "Messages sent.",
        on = "send",
        where = { bytes = some, except = cancelled },
        tally = {},
      },
      earl.pattern {
        name = "comms_recv",
        title = "Receives",
        description = "Messages received.",
        on = "message",
        where = { bytes = some },
        tally = { at = "recv" },
      },
    },
    earl.metric {
      name = "comms_coll",
      title = "Collective Communications",
      description = "Parts in collective operations that move data.",
      earl.pattern {
        name = "comms_cxch",
        title = "Collective Exchanges",
        description = "Parts that both send and receive.",
        on = "mpi_collective_end",
        where = { bytes_sent = some, bytes_received = some, except = on_handles },
        tally = {},
      },
      earl.pattern {
        name = "comms_csrc",
        title = "Collectives as Source",
        description = "Parts that only send.",
        on = "mpi_collective_end",
        where = { bytes_sent = some, bytes_received = 0, except = on_handles },
        tally = {},
      },
      earl.pattern {
        name = "comms_cdst",
        title = "Collectives as Destination",
        description = "Parts that only receive.",
        on = "mpi_collective_end",
        where = { bytes_sent = 0, bytes_received = some, except = on_handles },
        tally = {},
      },
    },
    earl.metric {
      name = "comms_rma",
      title = "One-sided Communications",
      description = "Puts, gets and atomic operations.",
      earl.metric {
        name = "comms_rma_puts",
        title = "Puts",
        description = "Calls that write remote memory.",
        of = "visits",
        where = classes.mpi_calls("R?put"),
      },
      earl.metric {
        name = "comms_rma_gets",
        title = "Gets",
        description = "Calls that read remote memory.",
        of = "visits",
        where = classes.mpi_calls("R?get"),
      },
      earl.metric {
        name = "comms_rma_atomics",
        title = "Atomic Operations",
        description = "Calls that update remote memory atomically.",
        of = "visits",
        where = classes.mpi_calls("R?(get_)?accumulate|Fetch_and_op|Compare_and_swap"),
      },
    },
  },
  earl.metric {
    name = "syncs",
    title = "Synchronisations",
    unit = "count",
    description = "MPI operations that move no data.",
    earl.metric {
      name = "syncs_p2p",
      title = "Point-to-point Synchronisations",
      description = "Sends and receives of empty messages.",
      earl.pattern {
        name = "syncs_send",
        title = "Empty Sends",
        description = "Empty messages sent.",
        on = "send",
        where = { bytes = 0, except = cancelled },
        tally = {},
      },
      earl.pattern {
        name = "syncs_recv",
        title = "Empty Receives",
        description = "Empty messages received.",
        on = "message",
        where = { bytes = 0 },
        tally = { at = "recv" },
      },
    },
    earl.pattern {
      name = "syncs_coll",
      title = "Collective Synchronisations",
      description = "Parts in barriers, and in collectives that move no byte.",
      on = "mpi_collective_end",
      where = { bytes_sent = 0, bytes_received = 0, except = on_handles },
      tally = {},
    },
    earl.metric {
      name = "syncs_rma",
      title = "One-sided Synchronisations",
      description = "Calls that open and close epochs.",
      earl.metric {
        name = "syncs_rma_active",
        title = "Active Target Synchronisations",
        description = "Fences, and calls of post, start, complete and wait.",
        of = "visits",
        where = classes.mpi_calls("Win_(fence|post|start|complete|wait|test)"),
      },
      earl.metric {
        name = "syncs_rma_passive",
        title = "Passive Target Synchronisations",
        description = "Locks, unlocks and flushes of windows.",
        of = "visits",
        where = classes.mpi_calls("Win_(lock.*|unlock.*|flush.*|sync)"),
      },
    },
  },
  earl.metric {
    name = "bytes",
    title = "Bytes Transferred",
    unit = "bytes",
    description = "Bytes that MPI moves, counted at both ends.",
    earl.metric {
      name = "bytes_p2p",
      title = "Point-to-point Bytes",
      description = "Bytes in messages.",
      earl.pattern {
        name = "bytes_sent",
        title = "Bytes Sent",
        description = "Bytes in the messages sent.",
        on = "send",
        where = { except = cancelled },
        tally = { value = "bytes" },
      },
      earl.pattern {
        name = "bytes_rcvd",
        title = "Bytes Received",
        description = "Bytes in the messages received.",
        on = "message",
        tally = { at = "recv", value = "bytes" },
      },
    },
    earl.metric {
      name = "bytes_coll",
      title = "Collective Bytes",
      description = "Bytes in collective operations.",
      earl.pattern {
        name = "bytes_cout",
        title = "Collective Bytes Sent",
        description = "Bytes sent in collective operations.",
        on = "mpi_collective_end",
        where = { except = on_handles },
        tally = { value = "bytes_sent" },
      },
      earl.pattern {
        name = "bytes_cin",
        title = "Collective Bytes Received",
        description = "Bytes received in collective operations.",
        on = "mpi_collective_end",
        where = { except = on_handles },
        tally = { value = "bytes_received" },
      },
    },
    earl.metric {
      name = "bytes_rma",
      title = "One-sided Bytes",
      description = "Bytes in the one-sided operations of MPI and SHMEM, counted at their origin.",
      one_sided({
        name = "bytes_put",
        title = "Bytes Put",
        description = "Bytes that puts and atomic operations send.",
      }, "rma_put", "bytes_sent"),
      one_sided({
        name = "bytes_get",
        title = "Bytes Got",
        description = "Bytes that gets and atomic operations fetch.",
      }, "rma_get", "bytes_received"),
    },
  },
}
