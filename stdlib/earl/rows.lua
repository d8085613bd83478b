-- Hands tables to C, which queries them as selections of rows.

local core = require "earl.core"
local fields = require "earl.native.fields"
local native = require "earl.native.tables"

local M = {}

---Returns a table as the functions of earl.native.tables take one.
---@param rows earl.Table
---@return table[] rows
---@return string[] keys
---@return string[] units
function M.unpack(rows)
  if core.class(rows) ~= "table" then
    core.fail(("expected earl.Table, found %s"):format(core.class(rows) or type(rows)))
  end
  local keys, units = {}, {}
  for i, column in ipairs(rows.columns) do
    keys[i], units[i] = column.key, column.unit or ""
  end
  return rows, keys, units
end

---Selects the rows. A sum also answers to the name of its field.
---@param rows earl.Table
---@return earl.Selection
function M.select(rows)
  local selection = native.select(M.unpack(rows))
  for _, column in ipairs(rows.columns) do
    if column.title and not pcall(fields.describe, selection, column.title) then
      selection = fields.computed(selection, column.title, column.key)
    end
  end
  return selection
end

---Makes a table like `original` of other rows.
---@param original earl.Table
---@param rows table[]
---@param columns? earl.Column[]
---@return earl.Table
function M.like(original, rows, columns)
  local made = core.table(rows, columns or original.columns, original.kind)
  made.value, made.note, made.source = original.value, original.note, original.source
  return made
end

---Returns the rows that a selection of them holds.
---@param rows earl.Table
---@param selection earl.Selection
---@return earl.Table
function M.pick(rows, selection)
  local picked = {}
  for i, found in ipairs(selection:table({ "(row)" })) do
    picked[i] = rows[found["(row)"] + 1]
  end
  return M.like(rows, picked)
end

---Returns the key of the column that has this key or title. Raises if there is none.
---@param rows earl.Table
---@param key any
---@return string
function M.find_column(rows, key)
  local keys, titled = {}, nil
  for i, column in ipairs(rows.columns) do
    if column.key == key then return key end
    keys[i], titled = column.key, titled or column.title == key and column.key
  end
  if type(key) ~= "string" then core.fail("name a column: " .. table.concat(keys, ", ")) end
  if not (titled or rows[1] and rows[1][key] ~= nil) then
    core.check_name(key, keys, "the table", "column")
  end
  return titled or key
end

return M
