-- The roots of the metric tree. earl itself computes `execution` and `visits`.

local earl = require "earl"

return {
  earl.metric {
    name = "time",
    title = "Time",
    description = "All time that the run reserved, on all locations together.",
    of = { "execution", "omp_idle_threads" },
    earl.metric {
      name = "execution",
      title = "Execution",
      description = "Time during which a call path is the innermost.",
      earl.metric {
        name = "comp",
        title = "Computation",
        description = "Execution outside MPI, OpenMP and POSIX threads.",
        of = "execution",
        minus = { "mpi", "omp_time", "pthread_time" },
      },
    },
  },
  earl.metric {
    name = "visits",
    title = "Visits",
    unit = "count",
    description = "How often a call path is entered.",
  },
}
