-- What must hold for the result of any analysis.

require "earl"
local native = require "earl.native.core"

local function check_values(result, metrics, location)
  local values, lost = {}, {}
  local function fail(metric, path, problem)
    error(("%s %s at %s on %s"):format(metric, problem, result.trace.callpaths[path], location), 0)
  end
  for _, metric in ipairs(metrics) do
    local own = native.by_callpath(result, metric.name, location)
    local parent = metric.unit == "seconds" and values[metric.parent]
    local is_loss = metric.has_waits
      or metric.name:find("_completion$")
      or metric.name == "mpi_polling"
    local siblings = parent and is_loss and (lost[metric.parent] or {})
    values[metric.name] = own
    if siblings then lost[metric.parent] = siblings end
    for path, value in ipairs(own) do
      if value < 0 then fail(metric.name, path, "is negative") end
      if siblings then siblings[path] = (siblings[path] or 0) + value end
      if parent and (siblings and siblings[path] or value) > parent[path] * (1 + 1e-9) + 1e-12 then
        fail(metric.name, path, "(with the waits beside it) exceeds " .. metric.parent)
      end
    end
  end
end

local function check_waits(result, location)
  local waits = {}
  for wait in result:waits({ location = location, is_refinement = false }):each() do
    local call, from, to = wait.event.visit, wait.from_ticks, wait.to_ticks
    if call and (from < (call.first_poll or call).start_ticks or to > call.stop_ticks) then
      error(("%s leaves its call"):format(wait), 0)
    end
    waits[#waits + 1] = { from = from, to = to, wait = wait }
  end
  table.sort(waits, function(a, b)
    return a.from < b.from
  end)
  for i = 2, #waits do
    if waits[i].from < waits[i - 1].to then
      error(("%s overlaps %s"):format(waits[i].wait, waits[i - 1].wait), 0)
    end
  end
end

-- No value is negative, no time exceeds its parent, no wait leaves its call, no moment is two waits.
return function(result)
  local metrics = result:metrics()
  for _, location in ipairs(result.trace.locations) do
    if location.type ~= "metric" and location.event_count > 0 then
      check_values(result, metrics, location)
      check_waits(result, location)
    end
  end
end
