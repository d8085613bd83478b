-- Time that is lost without anybody waiting. Each holds from a share of all time, its threshold.

local earl = require "earl"
local format = require "earl.format"

return {
  earl.property {
    name = "serial_code",
    title = "Serial Code",
    metric = "omp_idle_threads",
    description = "Threads sit idle while their process computes outside parallel regions.",
    where = { except = { ["region.is_mpi"] = true } },
    parameters = { threshold = 0.05 },
  },
  earl.property {
    name = "idle_during_mpi",
    title = "Idle during MPI",
    metric = "omp_idle_threads",
    description = "Threads sit idle while their process communicates or waits in MPI.",
    where = { ["region.is_mpi"] = true, except = { operation = "^MPI_(Init|Finalize)" } },
    parameters = { threshold = 0.05 },
  },
  earl.property {
    name = "team_overhead",
    title = "Team Overhead",
    metric = "omp_management",
    description = "Starting and ending teams takes a notable part of the run.",
    parameters = { threshold = 0.02 },
  },
  earl.property {
    name = "barrier_cost",
    title = "Cost of Barriers",
    metric = "omp_barrier",
    description = "Barriers take this long even once every thread has arrived; nowait removes one.",
    parameters = { threshold = 0.05 },
  },
  earl.property {
    name = "message_cost",
    title = "Cost of Messages",
    metric = "mpi_point2point",
    needs = { "comms_send", "bytes_sent" },
    description = "Moving messages takes a notable part of the run, apart from all waiting.",
    parameters = { threshold = 0.1 },
    explain = function(facts)
      local count = facts:value("comms_send")
      return ("Apart from waiting, it moves %s in %s."):format(
        format.bytes(facts:value("bytes_sent")),
        format.several(math.floor(count), "message")
      )
    end,
  },
  earl.property {
    name = "collective_cost",
    title = "Cost of Collectives",
    metric = "mpi_collective",
    description = "Collective operations take this long even once everybody has arrived.",
    parameters = { threshold = 0.1 },
  },
}
