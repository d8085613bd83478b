-- Reports, exports and comparisons.

local core = require "earl.core"
local native = require "earl.native.report"

---@class earl
local earl = core.earl
---@class earl.Trace
local Trace = core.Trace
---@class earl.Result
local Result = core.Result

---Writes the report as "text", "csv", "json", "html", "cubex" or "filter"; without a path, returns it.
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
---As "otf2", the path is the folder of a new archive, from which `tiny` leaves out your regions whose
---visits are shorter on average. It returns how many `messages` and `collectives` the cut has parted.
---```lua
---print(trace:export({ format = "csv", to = 0.001, process = 0 }))
---```
---@param options? string|{ path?: string, format?: string, from?: number, to?: number, process?: integer|integer[]|{ min?: integer, max?: integer }, result?: earl.Result, tiny?: number } A path, or options.
---@return string|{ messages: integer, collectives: integer }|nil
function Trace:export(options)
  if type(options) == "string" then options = { path = options } end
  local given =
    core.options(options, { "path", "format", "from", "to", "process", "result", "tiny" })
  local from, to = given.from or -math.huge, given.to or math.huge
  local processes = listed_processes(self, given.process)
  if given.format == "otf2" or not given.format and tostring(given.path):find("%.otf2$") then
    if not given.path then core.fail("an archive is a folder: name it with `path`") end
    local messages, collectives = native.archive(self, given.path, from, to, processes, given.tiny)
    return { messages = messages, collectives = collectives }
  end
  if given.tiny then core.fail('`tiny` goes with format = "otf2"') end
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

---Compares runs of one program at several sizes with the one that has the fewest threads.
---```lua
---local runs, regions = earl.scaling({ trace, trace }, { weak = true })
---print(runs[2].speedup, runs[2].global_efficiency, regions:head(3))
---```
---@param runs (earl.Trace|earl.Result|string)[] A string is the path of a trace or of a saved result. Of a trace, the main phase counts.
---@param options? { weak?: boolean } Whether the work grows with the threads.
---@return earl.Table runs By rising `threads`, with `processes`, `runtime`, `speedup`, `global_efficiency`, `computation_scalability` and the other figures that are known.
---@return earl.Table regions The worst first, with `name`, `lost` (seconds in the largest run beyond perfect scaling), and the seconds in each run as `run_1` and so on.
function earl.scaling(runs, options)
  local is_weak = core.options(options, { "weak" }).weak or false
  if type(runs) ~= "table" or #runs == 0 then error("give an array of runs", 2) end
  local compared, made = {}, {}
  local _ <close> = setmetatable({}, {
    __close = function()
      for _, resource in ipairs(made) do
        resource:close()
      end
    end,
  })
  for i, run in ipairs(runs) do
    if type(run) == "string" and not native.is_saved(run) then
      run = earl.open(run --[[@as string]])
      made[#made + 1] = run
    end
    if core.class(run) == "trace" then
      run = (run --[[@as earl.Trace]]):analyze({ phase = "main" })
      table.insert(made, 1, run)
    end
    compared[i] = comparable(run)
  end
  local figures, regions, notes = native.scaling(is_weak, table.unpack(compared))
  local by_run, run_columns = {}, {}
  local region_columns = { { key = "name", group = true }, { key = "lost", unit = "seconds" } }
  for i = 1, #runs do
    by_run[i], region_columns[i + 2] = {}, { key = "run_" .. i, unit = "seconds" }
    for j, figure in ipairs(figures) do
      local is_size = figure.name == "processes" or figure.name == "threads"
      by_run[i][figure.name] = is_size and math.tointeger(figure[i]) or figure[i]
      run_columns[j] = {
        key = figure.name,
        unit = figure.unit ~= "factor" and figure.unit or nil,
        group = is_size,
      }
    end
    for _, region in ipairs(regions) do
      region["run_" .. i], region[i], region.unit = region[i], nil, nil
    end
  end
  local made_runs = core.table(by_run, run_columns)
  made_runs.note = notes[1] and table.concat(notes, "; ")
  return made_runs, core.table(regions, region_columns, "groups")
end
