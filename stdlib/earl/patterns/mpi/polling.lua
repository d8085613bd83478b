-- Polling is the time in tests and immediate probes, less that of the calls that succeed.

local calls = require "earl.calls"
local classes = require "earl.classes"
local earl = require "earl"

return {
  earl.metric {
    name = "mpi_polling",
    title = "Polling",
    parent = "mpi_point2point",
    description = "Time in calls of MPI_Test or MPI_Iprobe that find nothing.",
    advice = "Do more work between the tests, or use MPI_Wait when there is none to do.",
    of = { "mpi_point2point", "mpi_successful_tests", "mpi_successful_probes" },
    where = classes.mpi_calls("Test(any|all|some)?|Im?probe"),
    compute = function(_, _, time, tests, probes)
      for i = 1, #time do
        time[i] = math.max(0, time[i] - tests[i] - probes[i])
      end
      return time
    end,
  },
  earl.pattern {
    name = "mpi_successful_tests",
    hidden = true,
    description = "Time in tests that complete a request.",
    on = "request",
    where = {
      ["callpath.operation"] = classes.mpi("Test(any|all|some)?"),
      except = { kind = "mpi_request_test" },
    },
    fields = { "enter", "enter.ticks", "visit.stop_ticks" },
    keep = { per = "call", largest = "first" },
    detect = calls.whole_span,
  },
  earl.pattern {
    name = "mpi_successful_probes",
    hidden = true,
    description = "Time in the last immediate probe before a receive.",
    on = "visit",
    where = { ["callpath.operation"] = classes.mpi("Im?probe"), probed = true },
    fields = { "enter", "start_ticks", "stop_ticks" },
    detect = calls.whole_span,
  },
  earl.property {
    name = "polling",
    title = "Polling",
    metric = "mpi_polling",
    description = "Processes keep testing for messages that have not arrived.",
    parameters = { threshold = 0.01 },
  },
}
