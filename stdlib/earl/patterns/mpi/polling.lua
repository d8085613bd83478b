-- Polling is the time in tests and immediate probes, less that of the calls that succeed. A loop of
-- polls waits until the event that lets the last succeed. Its polls and its pauses alternate, and
-- each are reported as one stretch.

local calls = require "earl.calls"
local classes = require "earl.classes"
local earl = require "earl"

---Completes a pattern as the part of a loop's wait that lies between two levels of `polling_ticks`.
---@param pattern table
---@param first integer
---@param last integer
---@return earl.Pattern
local function in_loops(pattern, first, last)
  pattern.advice = "Make the partner ready sooner, or do other work between the polls."
  pattern.on = "poll_loop"
  pattern.fields = { "enter", "start_ticks", "polling_ticks", "awaited", "awaited.enter.ticks" }
  pattern.cause = { kind = "polling", family = "mpi", group = "delay_p2p" }
  pattern.detect = function(report, poll, entered, ticks, awaited, came)
    local to = math.min(entered, came or entered)
    for level = #ticks, first, -1 do
      if level <= last then report:wait_above(poll, level - 1, to - ticks[level], to, awaited) end
      to = to - ticks[level]
    end
  end
  return earl.pattern(pattern)
end

return {
  in_loops({
    name = "mpi_polling_wait",
    title = "Wait by Polling",
    parent = "mpi_polling",
    description = "A process keeps testing or probing until its partner is ready.",
  }, 1, 1),
  in_loops({
    name = "mpi_polling_pause",
    title = "Pause between Polls",
    parent = "comp",
    description = "A process marks time between tests or probes until its partner is ready.",
  }, 2, math.maxinteger),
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
