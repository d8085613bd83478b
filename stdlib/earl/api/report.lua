-- Reports, exports and comparisons.

local core = require "earl.core"
local native = require "earl.native.report"

---@class earl
local earl = core.earl
---@class earl.Trace
local Trace = core.Trace
---@class earl.Result
local Result = core.Result

---Writes the report as "text", "csv", "json", "html" or "cubex"; without a path, returns it.
---The path's extension implies the format. `width` and `color` apply to text.
---```lua
---print(trace:result():write({ width = 80 }))
---```
---@param options? string|{ path?: string, format?: string, width?: integer, color?: boolean } A path, or options.
---@return string?
function Result:write(options)
  if type(options) == "string" then options = { path = options } end
  local given = core.options(options, { "path", "format", "width", "color" })
  return native.write(self, given.path, given.format, given.width, given.color)
end

---@param trace earl.Trace
---@param process any A number, a list of them, or a range.
---@return any
local function listed_processes(trace, process)
  if type(process) == "number" then return { process } end
  if type(process) ~= "table" or process[1] then return process end
  core.options(process, { "min", "max" })
  local listed, filter = {}, { number = process }
  for each in core.list(trace, "process", trace.processes, filter):each() do
    listed[#listed + 1] = each.number
  end
  return listed
end

---Writes the events as "csv", the default, or as "chrome" for Perfetto; without a path, returns the
---text. With a `result`, the latter has its waits and its critical path too.
---```lua
---print(trace:export({ format = "csv", to = 0.001, process = 0 }))
---```
---@param options? string|{ path?: string, format?: string, from?: number, to?: number, process?: integer|integer[]|{ min?: integer, max?: integer }, result?: earl.Result } A path, or options.
---@return string?
function Trace:export(options)
  if type(options) == "string" then options = { path = options } end
  local given = core.options(options, { "path", "format", "from", "to", "process", "result" })
  local from, to = given.from or -math.huge, given.to or math.huge
  local processes = listed_processes(self, given.process)
  return native.export(self, given.path, given.format, from, to, processes, given.result)
end

---@param run any
---@return earl.Result|string run
---@return earl.Trace? opened
local function comparable(run)
  if core.class(run) == "trace" then return run:result() end
  if core.class(run) == "result" then return run end
  if type(run) ~= "string" then
    error("a run is a trace, a result or a path, not a " .. type(run), 3)
  end
  if native.is_saved(run) then return run end
  local opened = earl.open(run)
  return opened:result(), opened
end

---Returns what changed between two runs: figures first, then times, the largest change first.
---Runs that differ in both processes and locations are compared by their means per location, and the
---table's `per_location` is then true.
---```lua
---local half = trace.duration / 2
---local changes = earl.diff(trace:analyze({ to = half }), trace:analyze({ from = half }))
---print(changes:where(function(row) return row.metric == "mpi_latesender" end))
---```
---@param before earl.Trace|earl.Result|string A string is the path of a trace or of a saved result.
---@param after earl.Trace|earl.Result|string
---@return earl.Table rows With `metric`, `title`, `unit`, `before`, `after`, `change`, and `callpath` (text) unless the row is about the whole run.
function earl.diff(before, after)
  local old, _ <close> = comparable(before)
  local new, _ <close> = comparable(after)
  local rows, per_location = native.diff(old, new)
  local columns = {
    { key = "metric", group = true },
    { key = "callpath", group = true },
    { key = "change" },
    { key = "before" },
    { key = "after" },
    { key = "unit" },
  }
  local trace = type(new) ~= "string" and new.trace or type(old) ~= "string" and old.trace or nil
  return rawset(core.table(rows, columns, nil, trace), "per_location", per_location) --[[@as earl.Table]]
end
