local collective = require "earl.collective"
local earl = require "earl"

return {
  earl.pattern {
    name = "mpi_barrier_wait",
    title = "Wait at Barrier",
    parent = "mpi_sync_collective",
    description = "A process waits in a barrier for the last to arrive.",
    advice = "Balance the work before the barrier, or remove the barrier if nothing needs it.",
    on = "collective_call",
    where = collective.operations("barrier"),
    fields = collective.fields,
    cause = collective.cause("barrier"),
    detect = collective.waiting(collective.everybody),
  },
  earl.pattern {
    name = "mpi_barrier_completion",
    title = "Barrier Completion",
    parent = "mpi_sync_collective",
    description = "A process is still in a barrier after the first has left it.",
    advice = "Look for oversubscribed cores, system noise or a slow network.",
    on = "collective_call",
    where = collective.operations("barrier"),
    fields = collective.fields,
    detect = collective.completing(collective.everybody),
  },
}
