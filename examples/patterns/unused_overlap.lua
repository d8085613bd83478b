-- A halo exchange posts its receives so that it can compute while the messages travel. This finds the
-- exchanges that go straight on to MPI_Waitall, as a sequence: A, then B, with no C between.
--   earl analyze examples/stencil --pattern examples/patterns/unused_overlap.lua

local earl = require "earl"

return {
  earl.compound {
    name = "hasty_exchange",
    description = "A receive is posted and waited for, and only MPI is called in between.",
    root = "mpi_irecv_request",
    parts = {
      {
        name = "wait",
        after = "root",
        where = { kind = "enter", region = "^MPI_Wait" },
        without = { kind = "enter", ["region.is_mpi"] = false },
      },
    },
  },
  earl.pattern {
    name = "unused_overlap",
    title = "Unused Overlap",
    description = "Time in waits that follow the posting of their receives with no work between.",
    advice = "Update the interior of the domain before waiting for the halo.",
    on = "hasty_exchange",
    keep = { per = "call", largest = "first" },
    detect = function(exchange, report)
      local call = exchange.wait.visit
      report:span(call, call.start_ticks, call.stop_ticks)
    end,
  },
}
