-- The names that may stand inside a string, for completion and help.

local core = require "earl.core"
local format = require "earl.display.format"

local names = {}

---Returns the names of the standard patterns and metrics, and of those on the path.
---@return string[]
function names.metrics()
  local found = {}
  for _, entry in ipairs(require("earl.catalog").list({})) do
    local is_metric = entry.kind == "pattern" or entry.kind == "metric"
    found[#found + 1] = is_metric and entry.declared.name or nil
  end
  return found
end

---Spells a name so that, typed between quotes, it is a pattern that matches the name.
---@param name string
---@return string
local function as_pattern(name)
  local pattern = name:gsub("[\\^$|?*+()[%]{}]", "\\%0")
  return (pattern:gsub("[\\\"']", "\\%0"))
end

---@param trace any
---@return string[]
local function regions(trace)
  local found = {}
  if core.class(trace) ~= "trace" then return found end
  for _, region in ipairs(trace.regions) do
    local name = region.name
    -- Readline would write any other name to the terminal as it is.
    if name and format.clean(name) == name then found[#found + 1] = as_pattern(name) end
  end
  return found
end

---Returns the fields of a type, as far down a dotted chain as `typed` has gone.
---@param type_name? string
---@param typed string
---@return string[]
local function fields(type_name, typed)
  local chain, found = typed:match("^(.*)%."), {}
  if chain and type_name then
    local is_field, field = pcall(core.field, type_name, chain)
    type_name = is_field and field.target or nil
  end
  for i, field in ipairs(type_name and core.fields(type_name) or {}) do
    found[i] = chain and chain .. "." .. field.name or field.name
  end
  return found
end

---@param list string
---@return table<string, true>
local function set_of(list)
  local set = {}
  for word in list:gmatch("%S+") do
    set[word] = true
  end
  return set
end

local TAKE_REGIONS = set_of("region within callpath name region.name")
local TAKE_METRICS = set_of("pattern only metric parent on unless value by_location by_callpath")
local TAKE_KINDS = set_of("kind is")

---Returns what the string of a key, or else an argument of a function, may hold.
---@param key? string
---@param callee earl.shell.Known
---@param trace any
---@param typed string
---@return string[]
function names.for_string(key, callee, trace, typed)
  local place = key or callee.name
  if place == "help" then return require("earl.help").topics() end
  if TAKE_REGIONS[place] then return regions(trace) end
  if TAKE_METRICS[place] then return names.metrics() end
  if TAKE_KINDS[place] then
    local kinds, families = core.earl.kinds()
    return table.move(families, 1, #families, #kinds + 1, kinds)
  end
  if key then return {} end
  if core.class(callee.holder) ~= "table" then return fields(callee.item, typed) end
  local keys = {}
  for i, column in ipairs(callee.holder.columns) do
    keys[i] = column.key
  end
  return keys
end

return names
