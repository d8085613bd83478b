-- Upright columns along time, ranks or steps. A column that stands for several shows their mean,
-- and above it their largest, so that one outlier among thousands stays in sight.

local Svg = require "earl.plot.svg"
local axis = require "earl.plot.axis"
local format = require "earl.display.format"

---@class earl.Series
---@field title string
---@field rows table[]
---@field x earl.Axis
---@field value string The key of the heights.
---@field unit? string

local series = {}

local EIGHTHS = { "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" }

---@param chart earl.Series
---@param room number
---@return { mean: number, most: number }[] columns
---@return integer share The slots in each.
---@return number top
---@return string[] remarks
local function measure(chart, room)
  local places, share = axis.squeeze(chart.x, room)
  local columns, peak = {}, chart.rows[1]
  for i = 1, places do
    columns[i] = { mean = 0, most = 0, slots = math.min(share, chart.x.count - (i - 1) * share) }
  end
  for _, row in ipairs(chart.rows) do
    local slot, value = chart.x.slot(row), math.abs(row[chart.value])
    local column = slot and columns[slot // share + 1]
    if column then
      column.mean, column.most = column.mean + value / column.slots, math.max(column.most, value)
      if value > math.abs(peak[chart.value]) then peak = row end
    end
  end
  local where, figure = chart.x.label(chart.x.slot(peak) or 0), peak[chart.value]
  local remarks = {
    ("Largest: %s, at %s %s."):format(format.number(figure, chart.unit), chart.x.title, where),
    share > 1
        and ("Each column stands for %s: solid up to their mean, pale up to their largest."):format(
          format.count(share)
        )
      or nil,
  }
  return columns, share, math.abs(figure), remarks
end

---Returns the character at one level of a column, counted from 0 at its foot.
---@param column { mean: number, most: number }
---@param level integer
---@param scale number Levels for each unit of value.
---@return string
local function glyph(column, level, scale)
  local solid = math.ceil((column.mean * scale - level) * 8 - 1e-9)
  local has_peak = column.most > column.mean and column.most * scale - level >= 0.5
  if has_peak and solid < 4 then return "░" end
  return solid > 0 and EIGHTHS[math.min(solid, 8)] or " "
end

---@param chart earl.Series
---@param screen earl.Screen
---@return string[] lines
---@return string[] remarks
function series.text(chart, screen)
  local indent, height = 11, math.floor(math.min(12, screen.rows - 8)) // 2 * 2
  local room = math.max(1, screen:width() - indent - 1)
  local columns, share, top, remarks = measure(chart, room)
  local stretch, lines = math.min(room // #columns, 6), {}
  for level = height - 1, 0, -1 do
    local marks = {}
    for i, column in ipairs(columns) do
      marks[i] = glyph(column, level, top > 0 and height / top or 0):rep(stretch)
    end
    local is_marked = level + 1 == height or level + 1 == height // 2
    local figure = is_marked and format.number(top * (level + 1) / height, chart.unit) or ""
    lines[#lines + 1] = format.pad(format.cut(figure, indent - 2), indent - 2, true)
      .. screen:paint("faint", is_marked and " ┤" or " │")
      .. screen:paint("38;5;32", (table.concat(marks):gsub(" +$", "")))
  end
  local length = #columns * stretch
  lines[#lines + 1] =
    axis.ruler(axis.ticks(chart.x, #columns * share, length), length, indent, screen)
  return lines, remarks
end

---@param chart earl.Series
---@return string
function series.svg(chart)
  local left, foot, height, width = 90, 320, 268, Svg.WIDTH - 130
  local columns, share, top, remarks = measure(chart, width // 2)
  local svg, each = Svg.new(chart.title), width // #columns
  width = each * #columns
  local unit = chart.unit == "bytes" and top >= 1024 and 1024 ^ (math.log(top, 1024) // 1) or 1
  local step = top > 0 and unit * axis.step(top / unit, 5) or 1
  local scale = top > 0 and height / top or 0
  for multiple = 0, math.floor(top / step + 1e-9) do
    local y = foot - multiple * step * scale
    svg:box(left, y, width, 1, Svg.RULE)
    svg:label(left, y, format.number(multiple * step, chart.unit))
  end
  for i, column in ipairs(columns) do
    local x, thickness = left + (i - 1) * each, each > 5 and each - 1 or each
    local tip = chart.x.label((i - 1) * share) .. ": " .. format.number(column.most, chart.unit)
    if share > 1 then
      svg:box(x, foot - column.most * scale, thickness, column.most * scale, "#a6cee3", tip)
    end
    svg:box(x, foot - column.mean * scale, thickness, column.mean * scale, Svg.FILL, tip)
  end
  svg:ruler(left, foot, width, axis.ticks(chart.x, #columns * share, width / Svg.CHARACTER / 1.5))
  svg:text(left + width / 2, foot + 34, chart.x.title, "middle", Svg.FAINT)
  return svg:finish(foot + 44, remarks)
end

return series
