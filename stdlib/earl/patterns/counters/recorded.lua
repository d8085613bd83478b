local counters = require "earl.counters"
local earl = require "earl"

---@param metric earl.CounterMetric
---@return earl.Pattern
local function declare(metric)
  local counter = metric.counter
  local unit = counter.unit ~= "" and counter.unit ~= "#" and counter.unit or "count"
  if (counter.exponent or 0) ~= 0 then
    unit = ("%d^%d %s"):format(counter.base == "binary" and 2 or 10, counter.exponent, unit)
  end
  local pattern = { name = metric.name, title = counter.name, description = counter.description }
  if counter.mode == "accumulated_start" then
    local increase = ("exclusive[%s]"):format(counter.name)
    pattern.unit, pattern.on = unit == "seconds" and "s" or unit, "visit"
    pattern.where, pattern.tally = { [increase] = { above = 0 } }, { value = increase }
  else
    local level = ("enter.counter[%s]"):format(counter.name)
    pattern.unit, pattern.on = unit .. " x s", "visit"
    pattern.where, pattern.fields = { [level] = { above = 0 } }, { "enter", level, "exclusive" }
    pattern.detect = function(report, enter, value, seconds)
      report:add(enter, value * seconds)
    end
  end
  return earl.pattern(pattern)
end

return earl.template {
  name = "counters",
  title = "Counters",
  description = "A metric `counter_NAME` for each counter that a thread or stream records. One that counts up gives its increase in each call path; any other, its value at the Enter times the seconds spent.",
  expand = function(_, trace)
    local patterns = {}
    for i, metric in ipairs(counters.of(trace)) do
      patterns[i] = declare(metric)
    end
    return patterns
  end,
}
