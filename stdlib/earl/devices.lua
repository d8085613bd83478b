-- What the patterns on devices share. A transfer may lie in no region of its stream, and an idle
-- device is in none, so they charge those to the call path that the host is in meanwhile.

local earl = require "earl"

local M = {}

---@param trace earl.Trace
---@return boolean
local function has_streams(trace)
  return #trace:select(trace.locations, { type = "accelerator_stream" }) > 0
end

---@param trace earl.Trace
---@return boolean
function M.exist(trace)
  return trace:memo(has_streams, has_streams)
end

---Returns the `of` of a metric that only a trace with devices has.
---@param name string
---@return fun(parameters: table, trace: earl.Trace): string|false
function M.if_any(name)
  return function(_, trace)
    return M.exist(trace) and name
  end
end

---Reports the parts of a stretch that lie in some periods.
---@param report earl.Report
---@param event earl.Reference
---@param periods integer[] Their starts and stops, in turn.
---@param from integer
---@param to integer
function M.report_within(report, event, periods, from, to)
  local low, high = 1, #periods // 2 + 1
  while low < high do
    local middle = (low + high) // 2
    if periods[2 * middle] <= from then
      low = middle + 1
    else
      high = middle
    end
  end
  for i = 2 * low, #periods, 2 do
    local start, stop = periods[i - 1], periods[i]
    if start >= to then break end
    report:span(event, start > from and start or from, stop < to and stop or to)
  end
end

---Returns the filter for the objects whose `field` passes another.
---@param field string
---@param filter table
---@return table
function M.about(field, filter)
  local made = {}
  for key, condition in pairs(filter) do
    if key == "any" or key == "except" or type(key) == "number" then
      made[key] = M.about(field, condition)
    else
      made[field .. "." .. key] = condition
    end
  end
  return made
end

---Returns the filter for the events of the threads that feed devices: each process's first, and with `delegates`
---those that autograd runs the backward pass on while the first waits.
---@param trace earl.Trace
---@param delegates? boolean
---@return table filter
local function feeders(trace, delegates)
  local numbers = {}
  for _, location in ipairs(delegates and trace.locations or {}) do
    local visit = location.thread > 0 and location.type == "cpu_thread" and location.first
    local launch = visit and visit.visit and visit.visit.launch
    if launch and launch.callpath.operation == "autograd_wait" then
      numbers[#numbers + 1] = location.number
    end
  end
  local first = { thread = 0, ["location.type"] = "cpu_thread" }
  return #numbers == 0 and first or { any = { first, { ["location.number"] = numbers } } }
end

---Completes a pattern so that it charges the host with the time in which its devices are in a state.
---@param pattern table
---@param state "idle"|"copy"
---@param callpaths? table Only those count, on all threads that feed devices.
---@param narrow? fun(periods: integer[], parameters: table, resolution: number): integer[] Picks among the periods.
---@return earl.Pattern
function M.on_host(pattern, state, callpaths, narrow)
  local member = ("device_%s_ticks"):format(state)
  pattern.on, pattern.state = "event", "location"
  pattern.where = function(_, trace)
    if not M.exist(trace) then return false end
    local where = feeders(trace, callpaths ~= nil)
    where[member], where.current = { above = 0 }, true
    where.except = callpaths and { except = M.about("current.callpath", callpaths) }
    return where
  end
  pattern.fields = { "current", "ticks", "next.ticks", member }
  pattern.detect = function(report, event, from, to, ticks)
    if not narrow and ticks == to - from then return report:span(event, from, to) end
    local known = report.state
    if not known.periods then
      local periods = assert(report:event(event)).location[("device_%s_periods"):format(state)]
      known.periods = narrow and narrow(periods, report.parameters, report.resolution) or periods
    end
    M.report_within(report, event, known.periods, from, to)
  end
  return earl.pattern(pattern)
end

---Returns whether a call path or one of its callers is an operation.
---@param operation string
---@return fun(path: earl.Callpath?): boolean
function M.under(operation)
  return function(path)
    while path and path.operation ~= operation do
      path = path.parent
    end
    return path ~= nil
  end
end

return M
