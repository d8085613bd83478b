-- Values on their way between Lua and Python. Python sends Lua expressions, and gets JSON, in which
-- {"map": [KEY, VALUE, …]} is a table with keys and {"object": [ID, CLASS, BASE]} stays in Lua.

local core = require "earl.core"
local display = require "earl.display"

local wire = {}

---What Python holds, by id.
---@type table<integer, any>
local held = {}
local last_id = 0

---The ids of Python's functions that Lua no longer holds.
---@type integer[]
local dropped = {}

---Marks a table that is sent as a map, even if it is empty.
wire.map = {}

---@param value any
---@return table
local function metatable_of(value)
  return debug.getmetatable(value) or {}
end

---Returns the name of a value's class in Python, and that of the class which gives it behaviour.
---@param value any
---@return string?
---@return "Function"|"Table"|"Array"|"Object"
local function class_of(value)
  if type(value) == "function" then return nil, "Function" end
  local name = (metatable_of(value).__name or ""):match("^earl%.([%w_]+)$")
  if type(value) ~= "table" then return name, "Object" end
  local layout = display.layout_of(value)
  local is_rows = layout and not display.is_record(value, layout.columns)
  if is_rows and core.class(value) ~= "stats" then return name, "Table" end
  local has_items = rawlen(value) > 0 or not name and next(value) == nil
  return name, has_items and "Array" or "Object"
end

---@param character string
---@return string
local function escape(character)
  return ("\\u%04x"):format(character:byte())
end

---@param number number
---@return string
local function encode_float(number)
  if number ~= number then return "NaN" end
  if math.abs(number) == math.huge then return number > 0 and "Infinity" or "-Infinity" end
  return (("%.16e"):format(number):gsub(",", "."))
end

---@param value table
---@return boolean
local function is_array(value)
  local count = 0
  for key in next, value do
    if math.type(key) ~= "integer" or key < 1 then return false end
    count = count + 1
  end
  return count == rawlen(value)
end

local encode

---@param values any[]
---@param count integer
---@param open table<table, boolean>
---@return string
local function encode_array(values, count, open)
  local parts = {}
  for i = 1, count do
    parts[i] = encode(values[i], open)
  end
  return "[" .. table.concat(parts, ",") .. "]"
end

---@param value table
---@param open table<table, boolean>
---@return string
local function encode_table(value, open)
  if getmetatable(value) ~= wire.map and is_array(value) then
    return encode_array(value, #value, open)
  end
  local items = table.move(value, 1, rawlen(value), 1, {})
  for i = #items, 1, -1 do
    items[2 * i - 1], items[2 * i] = i, items[i]
  end
  for _, key in ipairs(require("earl.display.cell").keys(value)) do
    table.move({ key, value[key] }, 1, 2, #items + 1, items)
  end
  return '{"map":' .. encode_array(items, #items, open) .. "}"
end

---Whether a table is mere data. An array that can show itself is worth keeping in Lua.
---@param value table
---@return boolean
local function is_plain(value)
  local metatable = getmetatable(value) or wire.map
  local only_prints = next(metatable) == "__tostring" and not next(metatable, "__tostring")
  return metatable == wire.map or only_prints and not is_array(value)
end

---A plain table is copied, unless it holds itself.
---@param value any
---@param open table<table, boolean> The tables that are being copied.
---@return string
function encode(value, open)
  local kind = math.type(value) or type(value)
  if kind == "nil" then return "null" end
  if kind == "boolean" or kind == "integer" then return tostring(value) end
  if kind == "float" then return encode_float(value) end
  if kind == "string" then return '"' .. value:gsub('[\0-\31"\\]', escape) .. '"' end
  if kind == "table" and is_plain(value) and not open[value] then
    open[value] = true
    local text = encode_table(value, open)
    open[value] = nil
    return text
  end
  last_id = last_id + 1
  held[last_id] = value
  local name, base = class_of(value)
  return ('{"object":[%d,"%s","%s"]}'):format(last_id, name or base, base)
end

---Returns a message for Python: the ids of the functions that it may forget, and then the values.
---@param ... any
---@return string
function wire.encode(...)
  local values = table.pack(dropped, ...)
  dropped = {}
  return encode_array(values, values.n, {})
end

---Lets go of what Python no longer holds. Lua cannot tell how much memory a userdata stands for.
---@param ids integer[]
local function release(ids)
  local is_large = false
  for _, id in ipairs(ids) do
    local class = core.class(held[id])
    is_large = is_large or class == "trace" or class == "result"
    held[id] = nil
    if class == "selection" then collectgarbage("step", 64) end
  end
  if is_large then collectgarbage() end
end

local python_function = {
  __gc = function(self)
    dropped[#dropped + 1] = self.id
  end,
}

---Returns the values in a message from Python.
---@param message string
---@param ask fun(message: string): string Sends Python a message, and returns its answer.
---@return any ...
function wire.decode(message, ask)
  ---@param id integer
  ---@return function
  local function callback(id)
    local self = setmetatable({ id = id }, python_function)
    return function(...)
      return wire.decode(ask(wire.encode(self.id, ...)), ask)
    end
  end
  local names = { held = held, callback = callback, earl = core.earl }
  local values = table.pack(assert(load("return " .. message, "=Python", "t", names))())
  release(values[1])
  return table.unpack(values, 2, values.n)
end

return wire
