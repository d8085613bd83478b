-- The time in OpenMP and in POSIX threads, by class of call.

local classes = require "earl.classes"
local earl = require "earl"

return {
  earl.metric {
    name = "omp_time",
    title = "OpenMP",
    parent = "execution",
    description = "Time in the OpenMP runtime.",
    earl.metric {
      name = "omp_management",
      title = "OpenMP Thread Management",
      description = "Time spent starting and ending teams.",
      of = { "omp_fork", "omp_join" },
    },
    earl.metric {
      name = "omp_synchronization",
      title = "OpenMP Synchronisation",
      description = "Time in constructs that synchronise threads.",
      earl.metric {
        name = "omp_barrier",
        title = "OpenMP Barriers",
        description = "Time in barriers.",
        classes.time {
          name = "omp_ebarrier",
          title = "OpenMP Explicit Barriers",
          description = "Time in barriers that the program asks for.",
        },
        classes.time {
          name = "omp_ibarrier",
          title = "OpenMP Implicit Barriers",
          description = "Time in the barriers that end a construct.",
        },
      },
      classes.time {
        name = "omp_critical",
        title = "OpenMP Critical Sections",
        description = "Time spent entering critical and atomic sections.",
      },
      classes.time {
        name = "omp_lock_api",
        title = "OpenMP Locks",
        description = "Time in lock calls.",
      },
      classes.time {
        name = "omp_ordered",
        title = "OpenMP Ordered Sections",
        description = "Time spent entering ordered sections.",
      },
    },
  },
  earl.metric {
    name = "pthread_time",
    title = "POSIX Threads",
    parent = "execution",
    description = "Time in calls of POSIX threads.",
    classes.time {
      name = "pthread_management",
      title = "Pthread Management",
      description = "Time spent creating, joining and ending threads.",
    },
    earl.metric {
      name = "pthread_synchronization",
      title = "Pthread Synchronisation",
      description = "Time in calls that synchronise threads.",
      classes.time {
        name = "pthread_lock_api",
        title = "Pthread Mutexes",
        description = "Time in calls on mutexes.",
      },
      classes.time {
        name = "pthread_conditional",
        title = "Pthread Conditions",
        description = "Time in calls on condition variables.",
      },
    },
  },
}
