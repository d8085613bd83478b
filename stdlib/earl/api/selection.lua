-- Selections: making, narrowing and listing them.

local core = require "earl.core"
local fields_of = require "earl.native.fields"
local guesses = require "earl.guesses"
local native = require "earl.native.select"

---@class earl
local earl = core.earl
---@class earl.Trace
local Trace = core.Trace
---@class earl.Result
local Result = core.Result

---A set of objects of one type, in time order unless it was sorted. It is lazy, and never changes.
---`#selection` counts the objects, and `selection[i]` is the i-th.
---@class earl.Selection
---@field type string The type of its objects, such as "visit".
---@field trace earl.Trace
---@field [integer] any
local Selection = core.Selection

---Conditions that must all hold. Any other key is a field, such as `region` or `["send.process"]`,
---with a pattern, a number, a boolean, a handle, an array of those, or bounds: `min`, `max`,
---`above`, `below`, `eq` and `ne`. `{ eq = name }` matches a name exactly.
---@class earl.Filter
---@field from? number The start of a window, in seconds.
---@field to? number Its end.
---@field within? string|{ eq: string }|earl.Region|earl.Visit|earl.Selection The objects lie in regions of such a name or in these visits, or in their callees.
---@field any? earl.Filter[] One of these must hold.
---@field except? earl.Filter This must not hold.
---@field [string] any

---Selects events.
---```lua
---print(trace:events({ kind = "mpi_isend" }):count())
---```
---@param filter? earl.Filter
---@return earl.Selection
function Trace:events(filter)
  return core.selection(self, "event", filter)
end

---Selects visits: the stretches from an Enter to its Leave.
---```lua
---print(trace:visits({ region = "^MPI_", process = 0 }):top(3))
---```
---@param filter? earl.Filter
---@return earl.Selection
function Trace:visits(filter)
  return core.selection(self, "visit", filter)
end

---Selects messages: the sends that have a receive.
---```lua
---print(trace:messages({ bytes = { min = 1024 } }):by("sender"):sum("bytes"))
---```
---@param filter? earl.Filter
---@return earl.Selection
function Trace:messages(filter)
  return core.selection(self, "message", filter)
end

---Selects MPI's collective operations, each once for all its members.
---```lua
---print(trace:collectives({ operation = "allreduce" }):by("last.process"):count())
---```
---@param filter? earl.Filter
---@return earl.Selection
function Trace:collectives(filter)
  return core.selection(self, "collective", filter)
end

---Selects the waits that the standard patterns find. The first call runs the analysis.
---```lua
---print(trace:waits({ pattern = "mpi_latesender" }):top(3))
---```
---@param filter? earl.Filter
---@return earl.Selection
function Trace:waits(filter)
  return self:result():waits(filter)
end

---Raises if a metric has time but no waits of its own, where an empty selection would mislead.
---@param result earl.Result
---@param name string
local function check_has_waits(result, name)
  for _, metric in ipairs(result:metrics()) do
    if metric.name == name and metric.value > 0 and not metric.has_waits then
      core.fail(("'%s' has no waits of its own; read it with result:value()"):format(name))
    end
  end
end

---Selects the waits of this analysis.
---```lua
---print(trace:result():waits():by("pattern"):sum("duration"))
---```
---@param filter? earl.Filter
---@return earl.Selection
function Result:waits(filter)
  local waits = core.selection(self, "wait", filter)
  if filter and type(filter.pattern) == "string" then check_has_waits(self, filter.pattern) end
  return waits
end

---Selects any stream, or the handles in an array.
---Beyond those with methods of their own, the streams are "team", "team_member", "participant",
---"barrier", "init", "finalize", "rma_collective", and each kind or family of events.
---```lua
---print(trace:select("team"):stats("duration"))
---print(trace:select(trace.callpaths):top(3, "exclusive"))
---```
---@param source string|userdata[] An array keeps its order, and an empty one selects no events, whatever the filter.
---@param filter? earl.Filter
---@return earl.Selection
function Trace:select(source, filter)
  if source == "wait" then return self:waits(filter) end
  if type(source) ~= "table" then return core.selection(self, source, filter) end
  local first = source[1]
  if first == nil then return core.list(self, "event", source) end -- No type to filter by.
  local owner = core.owner(first) -- Waits need their result.
  local is_analysed = core.class(owner) == "result" and owner.trace == self
  return core.list(is_analysed and owner or self, assert(core.class(first)), source, filter)
end

---Returns the names of the kinds of event, and those of their families.
---```lua
---local kinds, families = earl.kinds()
---print(#kinds, table.concat(families, " "))
---```
---@return string[] kinds
---@return string[] families
function earl.kinds()
  return require("earl.native.core").kinds()
end

---@param filter table
---@param key string
---@param wanted type
---@return any
local function take(filter, key, wanted)
  local value = rawget(filter, key)
  if value == nil or type(value) == wanted then return value end
  core.fail(("filter '%s' must be a %s, not a %s"):format(key, wanted, type(value)))
end

---@param trace earl.Trace
---@param text string
local function warn_of_idle(trace, text)
  local is_name = #core.list(trace, "region", trace.regions, { name = { eq = text } }) > 0
  local advice = is_name and "; it is read as a regular expression, so write { eq = name }" or ""
  guesses.warn(("no region matches '%s'%s"):format(text, advice))
end

---@param selection earl.Selection
---@param within any
---@return earl.Selection
local function keep_within(selection, within)
  local class, trace = core.class(within), selection.trace
  if class == "visit" then return native.inside(selection, trace:select({ within })) end
  if class == "selection" then return native.inside(selection, within) end
  local name = class == "region" and within.name
    or type(within) == "table" and core.options(within, { "eq" }).eq
  local pattern = type(name) == "string" and "^\\Q" .. name:gsub("\\E", "\\E\\\\E\\Q") .. "\\E\\z"
    or within
  if type(pattern) ~= "string" then
    core.fail(
      ("filter 'within' must be a string, a region or visits, not a %s"):format(
        class or type(within)
      )
    )
  end
  local kept = native.within(selection, pattern)
  if
    guesses.is_typed and #core.list(trace, "callpath", trace.callpaths, { name = pattern }) == 0
  then
    warn_of_idle(trace, name or pattern)
  end
  return kept
end

---Selects those that pass a filter, or for which an expression or a function is true.
---A filter or expression is applied in C, when the selection is used. A function is called at once,
---in order.
---```lua
---local late = trace:messages():where("send.time > posting.time")
---print(late:where({ receiver = 0 }):where(function(m) return m.tag % 2 == 0 end):count())
---```
---@param condition? earl.Filter|string|fun(object: any): any
---@return earl.Selection
function Selection:where(condition)
  if type(condition) == "function" then
    local ids = {}
    for object in native.each(self) do
      if condition(object) then ids[#ids + 1] = core.id(object) end
    end
    return native.keep(self, ids)
  end
  local source, filter = core.with_iteration(self, condition), condition --[[@as table?]]
  if type(condition) == "string" then filter = core.condition(source, condition) end
  if type(filter) == "table" and rawget(filter, "iteration") ~= nil then
    source = core.with_iteration(source, "iteration")
  end
  local kept = native.filter(source, filter)
  if not filter then return kept end
  local idle = guesses.is_typed and native.idle_name(kept)
  if idle then warn_of_idle(self.trace, idle) end
  local from, to = take(filter, "from", "number"), take(filter, "to", "number")
  if from or to then kept = native.window(kept, from or -math.huge, to or math.huge) end
  if rawget(filter, "within") == nil then return kept end
  return keep_within(kept, filter.within)
end

---Returns an iterator over the objects, in order.
---```lua
---for m in trace:messages({ sender = 0, to = 0.37 }):each() do print(m.send, m.recv, m.bytes) end
---```
---@return fun(): any
function Selection:each()
  return native.each(self)
end

---Returns the number of objects.
---```lua
---print(trace:visits({ within = "^relax$" }):count())
---```
---@return integer
function Selection:count()
  return #self
end

---Selects the first objects. That costs little, however large the selection is.
---```lua
---print(trace:events():head(5))
---```
---@param count? integer 10 by default.
---@return earl.Selection
function Selection:head(count)
  return native.sort(self, nil, false, core.check_count(count))
end

---Sorts by a field. Equals keep their order, and objects without a value come last.
---```lua
---print(trace:messages():sort("bytes", "descending"))
---```
---@param field string
---@param order? "ascending"|"descending"
---@return earl.Selection
function Selection:sort(field, order)
  if field == nil then core.fail("name the field to sort by") end
  return native.sort(self, field, core.is_descending(order))
end

---Selects the objects with the largest values of a field, the largest first.
---```lua
---local longest = trace:visits({ region = "^MPI_" }):top(1)[1]
---print(longest, trace:messages():top(3, "bytes"))
---```
---@param count? integer 10 by default.
---@param field? string "duration" by default.
---@return earl.Selection
function Selection:top(count, field)
  return native.sort(self, field or "duration", true, core.check_count(count))
end

local usual_fields = {
  event = { "time", "process", "thread", "kind", "region" },
  visit = { "time", "process", "thread", "region", "duration", "exclusive" },
  message = { "time", "sender", "receiver", "tag", "bytes", "duration" },
  collective = { "time", "operation", "communicator", "size", "bytes", "duration" },
  segment = { "time", "process", "thread", "callpath", "duration" },
  wait = { "time", "process", "thread", "pattern", "region", "duration" },
}

---The fields that an array names, or else those that best describe the selection's objects.
---@param selection earl.Selection
---@param fields? string[]
---@return string[]
local function choose_fields(selection, fields)
  if fields and fields[1] then return fields end
  local usual = usual_fields[selection.type]
  local added = { root = true, previous = true, following = true } -- These would repeat the rows.
  local plain = { table.unpack(usual or {}) }
  for _, field in ipairs(usual and {} or core.fields(selection.type)) do
    local is_shown = not field.list and (field.target or "region") == "region"
    if is_shown and not field.name:find("ticks$") then plain[#plain + 1] = field.name end
  end
  for _, name in ipairs(plain) do
    added[name] = true
  end
  for _, name in ipairs(fields_of.names(selection)) do
    plain[#plain + 1] = not added[name] and name or nil
  end
  return plain
end

---Returns a table with a row for each object, and a column for each field.
---```lua
---print(trace:messages():table({ "sender", "receiver", "recv.region", "bytes", limit = 5 }))
---```
---@param fields? { [integer]: string, limit: integer? } By default the usual fields, of all objects.
---@return earl.Table
function Selection:table(fields)
  local listed = core.options(fields, { "limit" }, true).limit
  local first = listed and native.sort(self, nil, false, core.check_count(listed)) or self
  return core.table(native.table(first, choose_fields(self, fields)))
end

---@class earl.RowOptions
---@field [integer] string The fields or columns to write.
---@field path? string The file to write, in place of returning the text.

---@param selection earl.Selection
---@param format "csv"|"json"
---@param options? earl.RowOptions|string
---@return string?
local function write(selection, format, options)
  local given = core.row_options(options, format)
  local fields, source = choose_fields(selection, given), selection.trace.path
  return require("earl.native.rows").write(selection, fields, format, given.path, source)
end

---Returns the objects as CSV, or writes them to a file, which takes little memory.
---```lua
---io.write(trace:messages():top(3):csv({ "time", "sender", "receiver", "bytes" }))
---```
---@param options? earl.RowOptions|string The fields and perhaps a `path`, or only a path.
---@return string?
function Selection:csv(options)
  return write(self, "csv", options)
end

---Returns the objects as a JSON array, or writes them to a file, which takes little memory.
---```lua
---io.write(trace:collectives():top(2):json())
---```
---@param options? earl.RowOptions|string The fields and perhaps a `path`, or only a path.
---@return string?
function Selection:json(options)
  return write(self, "json", options)
end
