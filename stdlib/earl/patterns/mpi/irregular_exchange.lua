-- The records hold only each member's total bytes, not its partners. So a member is taken to depend on
-- all, unless some member is through before the last arrives.

local collective = require "earl.collective"
local earl = require "earl"

return earl.pattern {
  name = "mpi_alltoallv_wait",
  title = "Wait at Alltoallv",
  parent = "mpi_collective",
  description = "A process waits in MPI_Alltoallv or MPI_Alltoallw for the last to arrive.",
  advice = "Balance the work before it, or use a neighbourhood collective if few pairs exchange data.",
  on = "collective_call",
  where = collective.operations("alltoallv", "alltoallw"),
  fields = collective.fields,
  cause = { kind = "alltoallv", family = "mpi", group = "delay_collective" },
  detect = collective.waiting(collective.exchange),
}
