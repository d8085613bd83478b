local collective = require "earl.collective"
local earl = require "earl"

local exchanges = collective.operations(
  "allreduce",
  "allgather",
  "allgatherv",
  "alltoall",
  "reduce_scatter",
  "reduce_scatter_block"
)

return {
  earl.pattern {
    name = "mpi_wait_nxn",
    title = "Wait at N x N",
    parent = "mpi_collective",
    description = "A process waits in an exchange among all, such as MPI_Allreduce, for the last.",
    advice = "Balance the work before the operation, call it less often, or use its non-blocking form.",
    on = "collective_call",
    where = exchanges,
    fields = collective.fields,
    cause = collective.cause("n2n"),
    detect = collective.waiting(collective.exchange),
  },
  earl.pattern {
    name = "mpi_nxn_completion",
    title = "N x N Completion",
    parent = "mpi_collective",
    description = "A process is still in an exchange among all after the first has left it.",
    advice = "Look for uneven volumes, oversubscribed cores or a slow network.",
    on = "collective_call",
    where = exchanges,
    fields = collective.fields,
    detect = collective.completing(collective.exchange),
  },
}
