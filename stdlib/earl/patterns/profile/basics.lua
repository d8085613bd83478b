-- The roots of the metric tree. earl itself computes `execution` and `visits`.

local earl = require "earl"

return {
  earl.metric {
    name = "time",
    title = "Time",
    description = "All time that the run reserved, on all locations together.",
    of = { "execution", "omp_idle_threads", "buffer_flush" },
    earl.metric {
      name = "execution",
      title = "Execution",
      description = "Time during which a call path is the innermost.",
      earl.metric {
        name = "comp",
        title = "Computation",
        description = "Execution outside MPI, OpenMP and POSIX threads.",
        of = "execution",
        where = { except = { activity = { "idle", "measurement" } } },
        minus = { "mpi", "omp_time", "pthread_time", "gloo_pause" },
      },
      earl.metric {
        name = "idle_regions",
        title = "Marked as Idle",
        description = "Time in the regions by which a producer says that a location has nothing to do.",
        of = "execution",
        where = { activity = "idle" },
      },
      earl.metric {
        name = "measurement_regions",
        title = "Measurement",
        description = "Time in the regions of the measurement itself.",
        of = "execution",
        where = { activity = "measurement" },
      },
    },
  },
  earl.pattern {
    name = "buffer_flush",
    title = "Buffer Flushes",
    parent = "time",
    description = "Time in which the measurement writes its buffers out. It is no part of execution.",
    advice = "Record with larger buffers (SCOREP_TOTAL_MEMORY), or filter small functions out.",
    on = "buffer_flush",
    where = { next = true },
    fields = { "self", "ticks", "stop_ticks" },
    detect = function(report, flush, started, stopped)
      report:add(flush, math.max(0, stopped - started) / report.resolution)
    end,
  },
  earl.metric {
    name = "visits",
    title = "Visits",
    unit = "count",
    description = "How often a call path is entered.",
  },
}
