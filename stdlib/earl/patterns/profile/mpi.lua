-- The time in MPI, by class of call.

local classes = require "earl.classes"
local earl = require "earl"

return classes.time {
  name = "mpi",
  title = "MPI",
  parent = "execution",
  description = "Time in MPI calls.",
  earl.metric {
    name = "mpi_management",
    title = "MPI Management",
    description = "Time in calls that set MPI and its handles up.",
    classes.time {
      name = "mpi_init_exit",
      title = "MPI Start-up and Shutdown",
      description = "Time in MPI_Init and MPI_Finalize.",
    },
    classes.time {
      name = "mpi_mgmt_comm",
      title = "MPI Communicator Management",
      description = "Time in calls on communicators and topologies.",
    },
    classes.time {
      name = "mpi_mgmt_file",
      title = "MPI File Management",
      description = "Time in file calls that neither read nor write.",
    },
    classes.time {
      name = "mpi_mgmt_win",
      title = "MPI Window Management",
      description = "Time in window calls that do not synchronise.",
    },
  },
  earl.metric {
    name = "mpi_synchronization",
    title = "MPI Synchronisation",
    description = "Time in calls that only synchronise.",
    classes.time {
      name = "mpi_sync_collective",
      title = "MPI Barriers",
      description = "Time in barriers.",
    },
    earl.metric {
      name = "mpi_rma_synchronization",
      title = "MPI One-sided Synchronisation",
      description = "Time in calls that open and close epochs.",
      classes.time {
        name = "mpi_rma_sync_active",
        title = "MPI Active Target Synchronisation",
        description = "Time in fences, and in post, start, complete and wait.",
      },
      classes.time {
        name = "mpi_rma_sync_passive",
        title = "MPI Passive Target Synchronisation",
        description = "Time in locks, unlocks and flushes of windows.",
      },
    },
  },
  earl.metric {
    name = "mpi_communication",
    title = "MPI Communication",
    description = "Time in calls that move data between processes.",
    classes.time {
      name = "mpi_point2point",
      title = "MPI Point-to-point",
      description = "Time in sends, receives and probes, and in completing requests.",
    },
    classes.time {
      name = "mpi_collective",
      title = "MPI Collective",
      description = "Time in collective operations that move data.",
    },
    classes.time {
      name = "mpi_rma_communication",
      title = "MPI One-sided Communication",
      description = "Time in puts, gets and atomic operations.",
    },
  },
  earl.metric {
    name = "mpi_io",
    title = "MPI File I/O",
    description = "Time in calls that read or write files.",
    classes.time {
      name = "mpi_io_individual",
      title = "MPI Individual File I/O",
      description = "Time in reads and writes that a process makes alone.",
    },
    classes.time {
      name = "mpi_io_collective",
      title = "MPI Collective File I/O",
      description = "Time in reads and writes that processes make together.",
    },
  },
}
