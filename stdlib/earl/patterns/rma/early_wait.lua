local classes = require "earl.classes"
local collective = require "earl.collective"
local earl = require "earl"
local rma = require "earl.rma"

return {
  earl.pattern {
    name = "mpi_rma_early_wait",
    title = "Early Wait",
    parent = "mpi_rma_sync_active",
    description = "A target waits in MPI_Win_wait for the last origin to call MPI_Win_complete.",
    advice = "Do other work before MPI_Win_wait, or close the access epochs sooner.",
    on = "rma_group_sync",
    where = { ["callpath.operation"] = classes.mpi("Win_wait") },
    fields = { "self", "enter.ticks", "visit.stop_ticks", "partners", "partners.enter.ticks" },
    cause = rma.cause,
    detect = function(report, wait, entered, left, completes, completing)
      local last = collective.last(completing)
      if last then report:wait(wait, entered, math.min(completing[last], left), completes[last]) end
    end,
  },
  earl.pattern {
    name = "mpi_rma_late_complete",
    title = "Late Complete",
    parent = "mpi_rma_early_wait",
    description = "The target still waits after the last transfer to or from it.",
    advice = "Call MPI_Win_complete right after the last transfer.",
    on = "mpi_rma_early_wait",
    fields = { "event", "event.partners", "process", "from_ticks", "to_ticks" },
    detect = function(report, wait, completes, target, from, to)
      for _, complete in ipairs(completes) do
        from = math.max(
          from,
          rma.last_transfers_of(report.trace, report:event(complete))[target] or from
        )
      end
      report:span(wait, from, to)
    end,
  },
}
