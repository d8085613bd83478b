-- Shows tables that say nothing about how they are to be shown.

local cell = require "earl.display.cell"
local core = require "earl.core"
local format = require "earl.display.format"
local grid = require "earl.display.grid"
local rows = require "earl.display.rows"

local MOST_ON_ONE_LINE, MOST_COLUMNS, SAMPLE = 40, 16, 100

---Returns the columns of an array of records, or nil for any other table.
---@param list table
---@return earl.Column[]?
local function columns_of(list)
  local union = {}
  for i = 1, math.min(#list, SAMPLE) do
    local row = list[i]
    if type(row) ~= "table" or core.class(row) or rawlen(row) > 0 then return nil end
    for key in next, row do
      if not cell.is_name(key) then return nil end
      union[key] = true
    end
  end
  for i = SAMPLE + 1, #list do
    if type(list[i]) ~= "table" then return nil end
  end
  local columns = {}
  for i, key in ipairs(cell.keys(union)) do
    columns[i] = { key = key }
  end
  return #columns > 0 and #columns <= MOST_COLUMNS and columns or nil
end

---@param value table
---@param keys any[]
---@param screen earl.Screen
---@return string
local function item_by_item(value, keys, screen)
  local cells, length = {}, rawlen(value)
  for i = 1, math.min(length + #keys, grid.capacity(screen)) do
    local key = i <= length and i or keys[i - length]
    local name = cell.is_name(key) and key or "[" .. cell.literal(key, 0) .. "]"
    cells[i] = { name, cell.literal(rawget(value, key)) }
  end
  local lines = grid.lines({ { style = "strong" }, {} }, cells, screen)
  local left = length + #keys - #cells
  if left > 0 then lines[#lines + 1] = screen:note(grid.overflow(left, "item")) end
  return table.concat(lines, "\n")
end

---Shows a table on one line if it is short, as a grid if it lists records, or else item by item.
---@param value table
---@param screen earl.Screen
---@return string
return function(value, screen)
  local keys = cell.keys(value)
  local columns = #keys == 0 and not getmetatable(value) and columns_of(value)
  if columns then return rows.table(value, { columns = columns }, screen) end
  if rawlen(value) + #keys <= MOST_ON_ONE_LINE then
    local line = cell.braces(value, 2, MOST_ON_ONE_LINE)
    if format.width(line) <= screen:width() then return line end
  end
  return item_by_item(value, keys, screen)
end
