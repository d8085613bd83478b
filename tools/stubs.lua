-- Prints lang/stubs/earl/model.lua, which tells editors the members of every type of object.

local core = require "earl.core"

local lua_types = { seconds = "number" }

---@param type_name string
---@return string
local function class_of(type_name)
  return "earl." .. ("_" .. type_name):gsub("_(%l)", string.upper)
end

print("---@meta _")
print("-- The event model's members. `make stubs` writes this file from the tables in src/.")
for _, type in ipairs(core.types()) do
  print(("\n---%s\n---@class %s"):format(type.description, class_of(type.name)))
  for _, field in ipairs(core.fields(type.name)) do
    local holds = field.target and class_of(field.target) or lua_types[field.cell] or field.cell
    print(
      ("---@field %s %s%s %s"):format(
        field.name,
        holds,
        field.list and "[]" or "",
        field.description
      )
    )
  end
end
