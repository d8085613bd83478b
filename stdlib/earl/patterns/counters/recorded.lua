local counters = require "earl.counters"
local earl = require "earl"

---@param counter earl.Counter
---@return string
local function unit_of(counter)
  local unit = ({ [""] = "count", ["#"] = "count", seconds = "s" })[counter.unit or ""]
    or counter.unit
  if (counter.exponent or 0) == 0 then return unit end
  return ("%d^%d %s"):format(counter.base == "binary" and 2 or 10, counter.exponent, unit)
end

---@param metric earl.CounterMetric
---@return earl.Pattern
local function declare(metric)
  local counter, mode = metric.counter, tostring(metric.counter.mode)
  local pattern = {
    name = metric.name,
    title = counter.name,
    description = counter.description,
    unit = unit_of(counter),
  }
  if mode == "accumulated_start" or mode == "accumulated_point" then
    local increase = ("exclusive[%s]"):format(counter.name)
    pattern.on, pattern.where = "visit", { [increase] = { above = 0 } }
    pattern.tally = { value = increase }
  elseif mode:find("^absolute") then
    local level = ("enter.counter[%s]"):format(counter.name)
    pattern.on, pattern.where = "visit", { [level] = { above = 0 } }
    pattern.unit, pattern.fields = pattern.unit .. " x s", { "enter", level, "exclusive" }
    pattern.detect = function(report, enter, value, seconds)
      report:add(enter, value * seconds)
    end
  else
    local step = ("counter[%s]"):format(counter.name)
    pattern.on, pattern.where = "metric", { metric = metric.records, [step] = { above = 0 } }
    pattern.tally = { value = step }
  end
  return earl.pattern(pattern)
end

return earl.template {
  name = "counters",
  title = "Counters",
  description = "A metric `counter_NAME` for each counter that a thread or stream records. It is the increase in each call path; or, for a level such as power, the value at the Enter times the seconds spent.",
  expand = function(_, trace)
    local patterns = {}
    for i, metric in ipairs(counters.of(trace)) do
      patterns[i] = declare(metric)
    end
    return patterns
  end,
}
