-- Shows arrays of rows as tables, and records as lists of names and values.

local cell = require "earl.display.cell"
local core = require "earl.core"
local format = require "earl.display.format"
local grid = require "earl.display.grid"

local rows = {}

local DEEPEST_INDENT = 24

---@class earl.Layout
---@field columns earl.Column[]
---@field title? string A line above.
---@field note? string A line below.
---@field more? string Says what is left out, if the rows are only the first of many.

---@param column earl.Column
---@return string
local function title_of(column)
  return format.clean(column.title or tostring(column.key))
end

---@param lines string[]
---@param layout earl.Layout
---@param screen earl.Screen
---@return string
local function framed(lines, layout, screen)
  if layout.title then
    table.insert(lines, 1, screen:prose(format.clean(layout.title), "accent"))
  end
  if layout.note then lines[#lines + 1] = screen:prose(format.clean(layout.note), "faint") end
  return table.concat(lines, "\n")
end

---Spells one column of the first `count` rows into `cells`, and describes it for the grid.
---@param list table[]
---@param count integer
---@param column earl.Column
---@param cells string[][]
---@return earl.GridColumn
local function spell(list, count, column, cells)
  local laid = { title = title_of(column) }
  for i = 1, count do
    local value = list[i][column.key]
    laid.right = laid.right or type(value) == "number"
    laid.keep_end = laid.keep_end or core.class(value) == "callpath"
    table.insert(cells[i], cell.of(list[i], column))
  end
  return laid
end

---Shows rows as a table, as far as they fit. Those with a `depth` make a tree of the first column.
---@param list table[]
---@param layout earl.Layout
---@param screen earl.Screen
---@return string
function rows.table(list, layout, screen)
  local count = math.floor(math.min(#list, grid.capacity(screen)))
  local columns, cells = {}, {}
  for i = 1, count do
    cells[i] = {}
  end
  local shows_units = false
  for _, column in ipairs(layout.columns) do
    shows_units = shows_units or cell.IN_UNIT_OF_ROW[column.key]
    if not (column.hidden or column.key == "unit" and shows_units) then
      columns[#columns + 1] = spell(list, count, column, cells)
    end
  end
  local is_tree = columns[1] and not columns[1].right and layout.columns[1].key ~= "depth"
  for i = 1, is_tree and count or 0 do
    local depth = math.tointeger(rawget(list[i], "depth")) or 0
    cells[i][1] = ("  "):rep(math.min(depth, DEEPEST_INDENT)) .. cells[i][1]
  end
  local lines = columns[1] and grid.lines(columns, cells, screen) or {}
  local more = #list == 0 and "(no rows)" or #list > count and grid.overflow(#list - count, "row")
  if layout.more or more then lines[#lines + 1] = screen:note(layout.more or more or "") end
  return framed(lines, layout, screen)
end

---Shows one row with a line for each column that it has a value for.
---@param record table
---@param layout earl.Layout
---@param screen earl.Screen
---@return string
function rows.record(record, layout, screen)
  local cells, columns = {}, { { style = "strong" }, {} }
  for _, column in ipairs(layout.columns) do
    if record[column.key] ~= nil and not column.hidden then
      cells[#cells + 1] = { title_of(column), cell.of(record, column) }
    end
  end
  return framed(#cells > 0 and grid.lines(columns, cells, screen) or {}, layout, screen)
end

return rows
