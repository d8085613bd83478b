-- The counters that are read at the Enters and Leaves of a trace, and the names of their metrics.

local M = {}

---@class earl.CounterMetric
---@field counter earl.Counter
---@field records earl.Metric[] The definitions of the records that hold it.
---@field name string "counter_" and the counter's name, with "_" for what a name cannot hold.

---@param trace earl.Trace
---@return table<string|integer, earl.CounterMetric>
local function find(trace)
  local found, taken = {}, {}
  if #trace.counters == 0 then return found end
  local readings =
    trace:select("metric", { metric = true, except = { ["location.type"] = "metric" } })
  for _, row in ipairs(readings:by("metric"):count()) do
    for _, counter in ipairs((row.metric.class or row.metric).counters) do
      if counter.name and not found[counter.name] then
        local name = "counter_" .. counter.name:gsub("[^%w_]", "_")
        while taken[name] do
          name = name .. "_"
        end
        found[#found + 1] = { counter = counter, name = name, records = {} }
        found[counter.name], taken[name] = found[#found], true
      end
      if counter.name then table.insert(found[counter.name].records, row.metric) end
    end
  end
  return found
end

---Returns them in an array, and by the counter's own name. A location that holds only counters has no
---call paths to charge, so its counters are left out.
---@param trace earl.Trace
---@return table<string|integer, earl.CounterMetric>
function M.of(trace)
  return trace:memo(find, find)
end

return M
