-- Returns the type stub of the Python package, written from the doc comments of the Lua module.
local index = require "earl.help.index"
local keywords = require "earl.python.keywords"

local PLAIN = { string = "str", integer = "int", number = "float", boolean = "bool" }
PLAIN.seconds = "float"

---@param words string
---@return table<string, boolean>
local function set_of(words)
  local set = {}
  for word in words:gmatch("%S+") do
    set[word] = true
  end
  return set
end

local WRITTEN = set_of("Groups Plot Result Selection Table Trace")
local RESERVED = set_of [[and as assert async await break class continue def del elif else except
  finally for from global if import in is lambda nonlocal not or pass raise return try while with
  yield]]

---@param name string
---@return string
local function python_name(name)
  return RESERVED[name] and name .. "_" or name
end

---@param class? earl.help.Class
---@return string?
local function class_name(class)
  return class and class.name:match("^earl%.(%u%w*)$")
end

---Translates a type that is one name, or an array of those. Anything else is left open.
---@param lua_type string
---@return string
local function python_type(lua_type)
  local item = lua_type:match("^([%w_.]+)%[%]%??$")
  if item then return ("Sequence[%s]"):format(python_type(item)) end
  local name = lua_type:gsub("%?$", "")
  local class = index.classes[name] or index.by_short_name[name]
  return PLAIN[name] or name ~= "table" and class_name(class) or "Any"
end

---@param entry earl.help.Function
---@param is_method boolean
---@return string
local function parameters(entry, is_method)
  local list, options = { is_method and "self" or nil }, keywords.options_position(entry)
  local is_optional = false
  for i, param in ipairs(entry.params) do
    local is_path = param.name == "path" and param.type == "string"
    local taken = is_path and "str | PathLike[str]"
      or (i == options or index.options_of(param)[1]) and "Any"
      or python_type(param.type)
    if param.name == "..." then
      list[#list + 1] = "*arguments: " .. taken
    elseif param.name ~= "self" then
      is_optional = is_optional or param.optional or i == options and i == #entry.params
      local default = is_optional and " | None = None" or ""
      list[#list + 1] = ("%s: %s%s"):format(python_name(param.name), taken, default)
    end
  end
  list[#list + 1] = options and "**keywords: Any" or nil
  return table.concat(list, ", ")
end

---@param entry earl.help.Function
---@return string
local function returned(entry)
  local types = {}
  for i, slot in ipairs(entry.returns) do
    types[i] = python_type(slot.type)
  end
  return #types > 1 and ("tuple[%s]"):format(table.concat(types, ", ")) or types[1] or "None"
end

local lines = {
  "from collections.abc import Sequence",
  "from os import PathLike",
  "from typing import Any, type_check_only",
  "from . import _objects",
  "from ._bridge import Record as Record",
  "from ._native import Error as Error",
  "from ._objects import Array as Array, Function as Function, Object as Object",
  "__version__: str",
  "def lua(code: str, *arguments: object) -> Any: ...",
}

---@param indent string
---@param text string
local function add_doc(indent, text)
  lines[#lines + 1] = ('%s"""%s"""'):format(indent, (text:gsub('["\\]', "\\%0")))
end

---@param class earl.help.Class
---@param indent string
local function add_members(class, indent)
  for _, field in ipairs(class.fields) do
    if field.name:find("^[%a_][%w_]*$") and not index.find(class.functions, field.name) then
      lines[#lines + 1] = ("%s%s: %s"):format(
        indent,
        python_name(field.name),
        python_type(field.type)
      )
      add_doc(indent, field.text)
    end
  end
  for _, entry in ipairs(class.functions) do
    local name, list = python_name(entry.name), parameters(entry, indent ~= "")
    lines[#lines + 1] = ("%sdef %s(%s) -> %s:"):format(indent, name, list, returned(entry))
    add_doc(indent .. "    ", entry.text)
  end
end

for _, class in ipairs(index.sorted) do
  local name = class_name(class)
  if name then
    local base = WRITTEN[name] and "_objects." .. name
      or class_name(index.classes[class.parent])
      or class.is_model and "Object"
      or "Array"
    lines[#lines + 1] = not (WRITTEN[name] or class.is_model) and "@type_check_only" or nil
    lines[#lines + 1] = ("class %s(%s):"):format(name, base)
    add_doc("    ", class.text)
    add_members(class, "    ")
  end
end
add_members(index.classes.earl, "")
return table.concat(lines, "\n")
