-- Reading the result of an analysis.

local core = require "earl.core"
local native = require "earl.native.core"

---What an analysis found: a tree of metrics, each with a value per call path and location.
---@class earl.Result
---@field trace earl.Trace The trace that was analysed.
local Result = core.Result

---Returns a metric's value, in its unit, at a call path and a location, or summed over all.
---A value leaves out the call path's callees, and includes the metric's children.
---```lua
---print(trace:result():value("mpi_latesender", nil, trace.locations[1]))
---```
---@param metric string
---@param callpath? earl.Callpath
---@param location? earl.Location
---@return number
function Result:value(metric, callpath, location)
  return native.value(self, metric, callpath, location)
end

---Lays out an array of values, one for each object of a type.
---@param result earl.Result
---@param metric string
---@param type_name string
---@param values number[]
---@return earl.Table
local function spread(result, metric, type_name, values)
  local rows, column = {}, { key = "value" }
  for i, value in ipairs(values) do
    rows[i] = { [type_name] = core.object(result, type_name, i - 1), value = value }
  end
  for _, each in ipairs(native.metrics(result)) do
    if each.name == metric then
      column.title, column.unit = each.title, each.unit
    end
  end
  return core.table(rows, { { key = type_name, group = true }, column }, "groups", result.trace)
end

---Returns a metric's value on each location, at a call path or summed over all.
---```lua
---print(trace:result():by_location("mpi_latesender"):top(3))
---```
---@param metric string
---@param callpath? earl.Callpath
---@return earl.Table rows With `location` and `value`.
function Result:by_location(metric, callpath)
  return spread(self, metric, "location", native.by_location(self, metric, callpath))
end

---Returns a metric's value at each call path, on a location or summed over all.
---```lua
---print(trace:result():by_callpath("mpi_latesender"):top(3))
---```
---@param metric string
---@param location? earl.Location
---@return earl.Table rows With `callpath` and `value`.
function Result:by_callpath(metric, location)
  return spread(self, metric, "callpath", native.by_callpath(self, metric, location))
end

---Returns the tree of metrics, each before its children.
---```lua
---print(trace:result():metrics():where(function(metric) return metric.has_waits end))
---```
---@return earl.Table rows With `name`, `title`, `value`, `main_value` (its part in the main phase), `unit`, `description`, `advice`, `parent` (a name), `depth` and `has_waits`.
function Result:metrics()
  local columns = {
    { key = "name", group = true },
    { key = "value" },
    { key = "unit" },
    { key = "parent", hidden = true },
    { key = "title", hidden = true },
  }
  return core.table(native.metrics(self), columns, "tree", self.trace)
end

---Returns the performance properties that hold, the most severe first.
---```lua
---for _, finding in ipairs(trace:result():findings()) do print(finding.text) end
---```
---@return earl.Table rows With `property`, `text`, `severity` (a share of all time), `confidence`, and perhaps `metric` and `callpath`.
function Result:findings()
  local columns = {
    { key = "property", group = true },
    { key = "severity", unit = "ratio" },
    { key = "confidence", unit = "ratio" },
    { key = "text" },
  }
  return core.table(native.findings(self), columns, nil, self.trace)
end

---Returns the figures about the whole run, such as its parallel efficiency.
---```lua
---for _, figure in ipairs(trace:result():figures()) do print(figure.title, figure.value) end
---```
---@return earl.Table rows With `name`, `title`, `value` and `unit`.
function Result:figures()
  local columns = { { key = "name", group = true }, { key = "value" }, { key = "unit" } }
  return core.table(native.figures(self), columns, nil, self.trace)
end

---Frees the result now, rather than when it or its trace is collected or closed.
---```lua
---trace:analyze({ only = { "mpi_latesender" } }):close()
---```
function Result:close()
  return native.close(self)
end

---Returns the window that was analysed, in seconds since the first event.
---```lua
---print(trace:result():window())
---```
---@return number from
---@return number to
function Result:window()
  local _, from, to = require("earl.native.cause").scope(self)
  return from, to
end
