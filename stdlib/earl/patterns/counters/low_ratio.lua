local counters = require "earl.counters"
local earl = require "earl"

return {
  earl.metric {
    name = "low_ipc",
    title = "Few Instructions per Cycle",
    parent = "comp",
    description = "Computation on call paths where one counter over another is below `limit`.",
    advice = "Look for cache misses, long chains of dependent operations, and divisions.",
    parameters = { numerator = "PAPI_TOT_INS", denominator = "PAPI_TOT_CYC", limit = 0.5 },
    of = function(parameters, trace)
      local recorded = counters.of(trace)
      local over, under = recorded[parameters.numerator], recorded[parameters.denominator]
      return over ~= nil and under ~= nil and { "comp", over.name, under.name }
    end,
    compute = function(_, run, time, over, under)
      for i = 1, #time do
        time[i] = over[i] < run.parameters.limit * under[i] and time[i] or 0
      end
      return time
    end,
  },
  earl.property {
    name = "stalled_computation",
    title = "Stalled Computation",
    metric = "low_ipc",
    description = "The processor completes few instructions for each cycle.",
    parameters = { threshold = 0.05 },
    confidence = 0.5,
  },
}
