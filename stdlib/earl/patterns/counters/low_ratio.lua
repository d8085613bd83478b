local counters = require "earl.counters"
local earl = require "earl"

---Returns the metric of the first of some counters that the trace has.
---@param names string Separated by commas.
---@param trace earl.Trace
---@return string|false
local function metric_of(names, trace)
  local recorded = counters.of(trace)
  for name in names:gmatch("[^,]+") do
    if recorded[name] then return recorded[name].name end
  end
  return false
end

return {
  earl.metric {
    name = "low_ipc",
    title = "Few Instructions per Cycle",
    parent = "comp",
    description = "Computation on call paths where one counter over another is below `limit`.",
    advice = "Look for cache misses, long chains of dependent operations, and divisions.",
    parameters = {
      numerator = "PAPI_TOT_INS,instructions",
      denominator = "PAPI_TOT_CYC,cycles",
      limit = 0.5,
    },
    of = function(parameters, trace)
      local over, under =
        metric_of(parameters.numerator, trace), metric_of(parameters.denominator, trace)
      return over and under and { "comp", over, under }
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
