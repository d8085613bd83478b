local collective = require "earl.collective"
local earl = require "earl"

return {
  earl.pattern {
    name = "mpi_init_completion",
    title = "Init Completion",
    parent = "mpi_init_exit",
    description = "A process is still in MPI_Init after the first has left it.",
    advice = "This is the start-up of MPI and of the measurement; it matters only in short runs.",
    on = "init",
    fields = collective.fields,
    detect = collective.completing(collective.everybody),
  },
  earl.pattern {
    name = "mpi_init_meeting",
    hidden = true,
    description = "Tells root causes that all processes start together from MPI_Init.",
    on = "init",
    fields = collective.fields,
    cause = collective.cause(false),
    detect = collective.waiting(collective.everybody, false),
  },
  earl.pattern {
    name = "mpi_finalize_wait",
    title = "Wait at Finalize",
    parent = "mpi_init_exit",
    description = "A process waits in MPI_Finalize for the last to arrive.",
    advice = "Balance the work at the end of the run, such as the final output.",
    on = "finalize",
    fields = collective.fields,
    cause = collective.cause(false),
    detect = collective.waiting(collective.everybody),
  },
}
