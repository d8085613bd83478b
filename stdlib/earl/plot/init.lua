-- Plots, and the choice of the picture that suits a table.

local axis = require "earl.plot.axis"
local cell = require "earl.display.cell"
local core = require "earl.core"
local format = require "earl.display.format"
local grid = require "earl.display.grid"

---@class earl.Drawer
---@field text fun(chart: any, screen: earl.Screen): string[], string[] Returns lines, and remarks.
---@field svg fun(chart: any): string

---A picture. It is drawn anew, to fit, each time that it is shown.
---@class earl.Plot
---@field source? string Internal: the path of the trace that it is about.
---@field package choose fun(rows: number): earl.Drawer?, table The drawer and chart for a height.
local Plot = core.methods("plot")

local metatable = core.define("plot")

---@param self earl.Plot
---@param screen earl.Screen
---@return string
function metatable.__display(self, screen)
  local drawer, chart = self.choose(math.min(grid.capacity(screen), 64))
  local lines, remarks = {}, { "Nothing to plot." }
  if drawer then
    lines, remarks = drawer.text(chart, screen)
  end
  table.insert(lines, 1, screen:paint("strong", format.cut(chart.title, screen.columns)))
  if remarks[1] then lines[#lines + 1] = screen:prose(table.concat(remarks, " "), "faint") end
  return table.concat(lines, "\n")
end

---Returns the picture as SVG, which has room for more detail than a terminal.
---```lua
---print(#trace:messages():plot():svg())
---```
---@return string
function Plot:svg()
  local drawer, chart = self.choose(require("earl.plot.bars").SVG_CAPACITY)
  if drawer then return drawer.svg(chart) end
  return require("earl.plot.svg").new(chart.title):finish(40, { "Nothing to plot." })
end

---Writes the picture to an SVG file, whole or not at all.
---```lua
---local path = os.tmpname()
---trace:timeline():save(path)
---os.remove(path)
---```
---@param path string
function Plot:save(path)
  if type(path) ~= "string" then error("save needs the path of an SVG file", 2) end
  local extension = path:lower():match("%.(%a%w%w%w?)$")
  if extension and extension ~= "svg" then
    error("a plot is saved as SVG, not as " .. extension, 2)
  end
  require("earl.native.picture").save(path, self:svg(), self.source)
end

local plot = {}

---@param choose fun(rows: number): earl.Drawer?, table
---@return earl.Plot
function plot.new(choose)
  return setmetatable({ choose = choose }, metatable)
end

---Returns the column to plot, and those that tell the rows apart.
---@param rows table[]
---@param columns earl.Column[]
---@param wanted? string
---@return earl.Column value
---@return earl.Column[] keys
local function split(rows, columns, wanted)
  local value, keys, names = nil, {}, {}
  for i, column in ipairs(columns) do
    local is_figure = not column.group and (not rows[1] or type(rows[1][column.key]) == "number")
    keys[#keys + 1] = column.group and column or nil
    names[#names + 1] = is_figure and column.key or nil
    local is_first = not wanted and not value and i > 1
    if is_figure and (is_first or wanted and (column.key == wanted or column.title == wanted)) then
      value = column
    end
  end
  if not value then
    local which = wanted and ("'%s' is no column of figures"):format(wanted)
      or "no column has figures"
    error(
      ("%s to plot; there are: %s"):format(which, names[1] and table.concat(names, ", ") or "none"),
      0
    )
  end
  return value, keys[1] and keys or { columns[1] }
end

---@param rows table[]
---@param key string
---@return table[]
local function with_finite(rows, key)
  local kept = {}
  for _, row in ipairs(rows) do
    if type(row[key]) == "number" and math.abs(row[key]) < math.huge then kept[#kept + 1] = row end
  end
  return kept
end

---@param keys earl.Column[]
---@param is_histogram boolean
---@return fun(row: table): string
local function labeller(keys, is_histogram)
  return function(row)
    if is_histogram then return cell.of(row, keys[1]) .. " – " .. cell.of(row, keys[2]) end
    local parts = {}
    for i, key in ipairs(keys) do
      local text = cell.of(row, key)
      parts[i] = math.type(row[key.key]) == "integer" and not key.unit and key.key .. " " .. text
        or text
    end
    return table.concat(parts, ", ")
  end
end

---Whether rows stand in the order of an axis, and not in one that the user gave them.
---@param rows table[]
---@param along earl.Axis
---@return boolean
local function follow(rows, along)
  for i = 2, #rows do
    if (along.slot(rows[i - 1]) or 0) > (along.slot(rows[i]) or math.huge) then return false end
  end
  return along.ordered
end

---Plots rows as a heat map if they have two keys, as a series along time or along a key that has
---more values than there is room for bars, and else as bars.
---@param source table[]
---@param columns earl.Column[]
---@param options earl.PlotOptions
---@param is_histogram boolean
---@return earl.Plot
function plot.of_rows(source, columns, options, is_histogram)
  local value, keys = split(source, columns, options.value)
  local rows, names = with_finite(source, value.key), {}
  for i, key in ipairs(keys) do
    names[i] = key.title or key.key
  end
  if is_histogram then names = { (names[1]:gsub(" from$", "")) } end
  local title = (value.title or value.key) .. " by " .. table.concat(names, " and ")
  local chart = {
    title = format.clean(options.title or title),
    rows = rows,
    value = value.key,
    unit = value.unit or (math.type((rows[1] or {})[value.key]) == "integer" and "count" or nil),
    label = labeller(keys, is_histogram),
    keep_end = rows[1] and #keys == 1 and core.class(rows[1][keys[1].key]) == "callpath",
  }
  if rows[1] and not is_histogram and #keys <= 2 then
    chart.x, chart.y = axis.new(rows, keys[#keys], value.key), axis.new(rows, keys[1], value.key)
    if chart.y.from or not chart.x.ordered then
      chart.x, chart.y = chart.y, chart.x
    end
  end
  return plot.new(function(capacity)
    if not rows[1] then return nil, chart end
    if chart.x and #keys == 2 then return require "earl.plot.heat", chart end
    local is_series = chart.x and (keys[1].width or #rows > capacity) and follow(rows, chart.x)
    return require(is_series and "earl.plot.series" or "earl.plot.bars"), chart
  end)
end

---Plots the figures of a record that have the same unit as its last.
---@param record table
---@param columns earl.Column[]
---@param title? string
---@return earl.Plot
function plot.of_record(record, columns, title)
  local rows, unit = {}, columns[#columns].unit
  for _, column in ipairs(columns) do
    local row = { name = column.title or column.key, value = record[column.key] }
    rows[#rows + 1] = column.unit == unit and type(row.value) == "number" and row or nil
  end
  local laid = { { key = "name", group = true }, { key = "value", unit = unit } }
  return plot.of_rows(rows, laid, { title = title or "Figures" }, false)
end

return plot
