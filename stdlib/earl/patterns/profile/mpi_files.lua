-- MPI's operations on files.

local classes = require "earl.classes"
local earl = require "earl"

local together = ".*_(all|ordered).*"
local alone = "(?!" .. together .. ").*"

return earl.metric {
  name = "mpi_file_ops",
  title = "MPI File Operations",
  unit = "count",
  description = "Calls on files.",
  earl.metric {
    name = "mpi_file_iops",
    title = "Individual File Operations",
    description = "Calls that a process makes alone.",
    of = "visits",
    where = classes.mpi_calls("File_(delete|get.*|seek.*|i?(read|write)" .. alone .. ")"),
    earl.metric {
      name = "mpi_file_irops",
      title = "Individual File Reads",
      description = "Reads that a process makes alone.",
      of = "visits",
      where = classes.mpi_calls("File_i?read" .. alone),
    },
    earl.metric {
      name = "mpi_file_iwops",
      title = "Individual File Writes",
      description = "Writes that a process makes alone.",
      of = "visits",
      where = classes.mpi_calls("File_i?write" .. alone),
    },
  },
  earl.metric {
    name = "mpi_file_cops",
    title = "Collective File Operations",
    description = "Calls that processes make together.",
    of = "visits",
    where = classes.mpi_calls("File_(?!delete|get|seek|i?(read|write)" .. alone .. ").*"),
    earl.metric {
      name = "mpi_file_crops",
      title = "Collective File Reads",
      description = "Reads that processes make together.",
      of = "visits",
      where = classes.mpi_calls("File_i?read" .. together),
    },
    earl.metric {
      name = "mpi_file_cwops",
      title = "Collective File Writes",
      description = "Writes that processes make together.",
      of = "visits",
      where = classes.mpi_calls("File_i?write" .. together),
    },
  },
}
