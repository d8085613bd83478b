-- What the files of the standard library share: the public table, the methods of each class, and
-- ways to look at the event model. It is no part of the public interface.

local fields = require "earl.native.fields"
local native = require "earl.native.core"
local selections = require "earl.native.select"

---@class earl.core
local core = {
  files = native.files,
  methods = native.methods,
  types = native.types,
  fields = native.fields,
  field = native.field,
  get = native.get,
  id = native.id,
  owner = native.owner,
  object = native.object,
  cache = native.cache,
  fail = native.fail,
  misuse = native.misuse,
  hint = native.hint,
  display = native.display,
}

---@class earl
---@field version string The version of the library, such as "0.2.0".
core.earl = { version = native.version }

---@class earl.Trace
core.Trace = native.methods("trace")
---@class earl.Result
core.Result = native.methods("result")
---@class earl.Selection
core.Selection = native.methods("selection")
---@class earl.Groups
core.Groups = native.methods("groups")
---@class earl.Table
core.Table = native.methods("table")
---@class earl.Stats
core.Stats = native.methods("stats")

---Returns the paths of the embedded files that start with `prefix`, in order.
---@param prefix string
---@return string[]
function core.paths(prefix)
  local paths = {}
  for path in pairs(core.files) do
    if path:sub(1, #prefix) == prefix then paths[#paths + 1] = path end
  end
  table.sort(paths)
  return paths
end

---@type table<table, string>
local class_names = {}

---Makes the metatable of a class whose values are plain tables.
---@param name string Its name for `core.methods`.
---@return table
function core.define(name)
  local title = "earl." .. name:gsub("^.", string.upper)
  local metatable = { __name = title, __index = core.methods(name), __tostring = core.display }
  class_names[metatable] = name
  return metatable
end

---Returns the class of one of earl's values, such as "trace", "table" or "event"; else nil.
---@param value any
---@return string?
function core.class(value)
  return native.class(value) or class_names[getmetatable(value)]
end

local table_metatable = core.define("table")

---@param _ earl.Table
---@param key any
---@return any
function table_metatable.__index(_, key)
  if core.Table[key] or type(key) ~= "string" then return core.Table[key] end
  require("earl.guesses").refuse_method("table", key)
end

---Makes an array of rows into an earl.Table, whose main column is the first that is no key.
---@param rows table[]
---@param columns earl.Column[]
---@param kind? string
---@param trace? earl.Trace What it is about, so that it is never written over that trace's files.
---@return earl.Table
function core.table(rows, columns, kind, trace)
  local made = rows --[[@as earl.Table]]
  made.columns, made.kind, made.source = columns, kind, trace and trace.path or made.source
  for i = #columns, 1, -1 do
    if not columns[i].group then made.value = columns[i].key end
  end
  return setmetatable(made, table_metatable)
end

---Raises, with a suggestion, unless `name` is among `names`.
---@param name any
---@param names string[]
---@param what string As in "the table has no column 'x'".
---@param noun string
function core.check_name(name, names, what, noun)
  local known = {}
  for _, each in ipairs(names) do
    known[each] = true
  end
  if not known[name] then native.unknown(what, noun, name, known) end
end

---Returns a table of options, or an empty one for nil. Raises if it has a key beyond `names`.
---@param options any
---@param names string[]
---@param has_items? boolean Whether it may be an array as well.
---@return table
function core.options(options, names, has_items)
  if options == nil then return {} end
  if type(options) ~= "table" then core.fail("options are a table, not a " .. type(options)) end
  for key in pairs(options) do
    if not (has_items and math.type(key) == "integer") then
      core.check_name(key, names, "this call", "option")
    end
  end
  return options
end

---Returns the options of `csv` or `json` as a table. A string is a path, if it cannot be a field.
---@param options any
---@param format "csv"|"json"
---@return { [integer]: string, path: string? }
function core.row_options(options, format)
  if type(options) ~= "string" then return core.options(options, { "path" }, true) end
  if not options:lower():find("%." .. format .. "$") then
    core.fail(("give a path that ends in .%s, or a table of fields and a `path`"):format(format))
  end
  return { path = options }
end

---Returns how many objects or rows are asked for; 10 for nil.
---@param count any
---@return integer
function core.check_count(count)
  if count == nil then return 10 end
  local whole = type(count) == "number" and math.tointeger(math.min(count, math.maxinteger))
  return whole and whole >= 0 and whole or core.fail("a count must be an integer from 0 up")
end

---Returns the names of some computed fields, each after those that it mentions.
---@param computed any Expressions by name.
---@return string[]
function core.in_dependency_order(computed)
  local names, ordered, state = {}, {}, {}
  for name, text in pairs(type(computed) == "table" and computed or { computed or false }) do
    if type(name) ~= "string" or type(text) ~= "string" then
      core.fail('name each expression, as in { rate = "bytes / duration" }')
    end
    names[#names + 1] = name
  end
  table.sort(names)
  ---@param name string
  local function add(name)
    if state[name] == "open" then core.fail(("'%s' is computed from itself"):format(name)) end
    if state[name] then return end
    state[name] = "open"
    local code = computed[name]:gsub("%b''", ""):gsub('%b""', ""):gsub("%b[]", "")
    for word in code:gmatch("%f[%w_.]([%w_]+)%f[^%w_]") do
      local is_call = code:find("%f[%w_]" .. word .. "%s*%(")
      if computed[word] and word ~= name and not is_call then add(word) end
    end
    state[name], ordered[#ordered + 1] = "done", name
  end
  for _, name in ipairs(names) do
    add(name)
  end
  return ordered
end

---Returns whether a sort is to start with the largest.
---@param order any
---@return boolean
function core.is_descending(order)
  core.check_name(order or "ascending", { "ascending", "descending" }, "a sort", "order")
  return order == "descending"
end

---Selects those objects of a stream that pass a filter.
---@param owner earl.Trace|earl.Result
---@param stream string
---@param filter? earl.Filter
---@return earl.Selection
function core.selection(owner, stream, filter)
  return core.Selection.where(selections.stream(owner, stream), filter)
end

---Selects those objects in an array of handles or ids that pass a filter, in the array's order.
---@param owner earl.Trace|earl.Result
---@param type_name string
---@param objects (userdata|integer)[]
---@param filter? earl.Filter
---@return earl.Selection
function core.list(owner, type_name, objects, filter)
  return core.Selection.where(selections.list(owner, type_name, objects), filter)
end

---Returns the filter for an expression, which must be true or false.
---@param selection earl.Selection
---@param expression string
---@return earl.Filter
function core.condition(selection, expression)
  local ok, facts = pcall(fields.describe, selection, expression)
  if ok and facts.cell == "boolean" or not ok and expression:find("[<>=(%s]") then
    return { [expression] = true }
  end
  return core.fail(
    ('\'%s\' is no condition; a filter is a table, as in { region = "^MPI_" }, or an expression, as in "duration > 0.1"'):format(
      expression
    )
  )
end

---Gives a selection the field `iteration` of the main loop, if a field names that and it has none.
---@param selection earl.Selection
---@param field any
---@return earl.Selection
function core.with_iteration(selection, field)
  if type(field) ~= "string" or not field:find("iteration", 1, true) then return selection end
  local code = field:gsub("%b''", ""):gsub('%b""', ""):gsub("%b[]", "")
  if not code:find("%f[%w_]iteration%f[^%w_]") then return selection end
  local is_needless = selection.type == "row" or pcall(fields.describe, selection, "iteration")
  return is_needless and selection or selection:iterations()
end

---Adds the names of a type's members to an array, and returns it in order.
---@param names string[]
---@param type_name string
---@return string[]
local function with_fields(names, type_name)
  for _, each in ipairs(core.types()) do
    for _, field in ipairs(each.name == type_name and core.fields(type_name) or {}) do
      names[#names + 1] = field.name
    end
  end
  table.sort(names)
  return names
end

local properties = { result = { "trace" }, selection = { "trace", "type" } }

---Returns the names of the members and methods of one of earl's values, in order.
---@param value any
---@return string[]
function core.members(value)
  local class, names = core.class(value), {}
  if not class then return names end
  for _, name in ipairs(properties[class] or {}) do
    names[#names + 1] = name
  end
  for _, holder in ipairs({ core.methods(class), type(value) == "table" and value or nil }) do
    for name in pairs(holder) do
      names[#names + 1] = type(name) == "string" and name or nil
    end
  end
  return with_fields(names, class)
end

---Returns the keys that a filter on objects of a type may have, in order.
---@param type_name string
---@return string[]
function core.filter_keys(type_name)
  return with_fields({ "any", "except", "from", "to", "within" }, type_name)
end

return core
