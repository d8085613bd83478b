-- A heat map of two keys. A cell that stands for several shows their largest.

local Svg = require "earl.plot.svg"
local axis = require "earl.plot.axis"
local format = require "earl.display.format"
local grid = require "earl.display.grid"

---@class earl.Heat
---@field title string
---@field rows table[]
---@field x earl.Axis
---@field y earl.Axis
---@field value string The key of the shades.
---@field unit? string

local heat = {}

local COLOR = "38;5;208"
local SHADES = {
  { glyph = "·", fill = "#c6dbef" },
  { glyph = "░", fill = "#86b8dc" },
  { glyph = "▒", fill = "#4292c6" },
  { glyph = "▓", fill = "#1763a8" },
  { glyph = "█", fill = "#08306b" },
}

---@class earl.HeatCells
---@field cells number[][] By row and column, from 1. Empty ones are missing.
---@field labels string[] Of the rows.
---@field columns integer
---@field share integer The slots in a column.
---@field top number
---@field remarks string[]

---@param along earl.Axis
---@param places integer
---@param share integer
---@param noun string
---@return string?
local function remark_on(along, places, share, noun)
  if share > 1 then
    return ("A %s stands for %s values of %s, by their largest."):format(
      noun,
      format.count(share),
      along.title
    )
  end
  return places < along.count and grid.more(along.count - places, noun) .. ", all smaller" or nil
end

---@param along earl.Axis
---@param height number
---@return string[]
local function labels_of(along, height)
  local labels, rows, share = {}, axis.squeeze(along, height)
  for i = 1, rows do
    labels[i] = along.label((i - 1) * share)
  end
  return labels
end

---@param chart earl.Heat
---@param width number
---@param height number
---@return earl.HeatCells
local function measure(chart, width, height)
  if chart.x.count == chart.y.count then width = math.min(width, math.max(height, width / 2)) end
  local columns, share = axis.squeeze(chart.x, width)
  local rows, row_share = axis.squeeze(chart.y, height)
  local map =
    { cells = {}, labels = labels_of(chart.y, height), columns = columns, share = share, top = 0 }
  for i = 1, rows do
    map.cells[i] = {}
  end
  local peak
  for _, row in ipairs(chart.rows) do
    local x, y, value = chart.x.slot(row), chart.y.slot(row), math.abs(row[chart.value])
    local cells = x and y and x // share < columns and map.cells[y // row_share + 1]
    if cells and value > 0 then
      cells[x // share + 1] = math.max(cells[x // share + 1] or 0, value)
      if value > map.top then
        map.top, peak = value, { x = x, y = y }
      end
    end
  end
  map.remarks = { ("Rows: %s. Columns: %s."):format(chart.y.title, chart.x.title) }
  if peak then
    local y, x =
      chart.y.title .. " " .. chart.y.label(peak.y), chart.x.title .. " " .. chart.x.label(peak.x)
    map.remarks[1] = ("%s Largest: %s, at %s, %s."):format(
      map.remarks[1],
      format.number(map.top, chart.unit),
      y,
      x
    )
  end
  map.remarks[#map.remarks + 1] = remark_on(chart.y, rows, row_share, "row")
  map.remarks[#map.remarks + 1] = remark_on(chart.x, columns, share, "column")
  return map
end

---@param value number Above 0.
---@param top number
---@return { glyph: string, fill: string }
local function shade(value, top)
  return SHADES[math.max(1, math.ceil(value / top * #SHADES - 1e-9))]
end

---@param chart earl.Heat
---@param top number
---@param level integer
---@return string
local function bound(chart, top, level)
  return "≤ " .. format.number(top * level / #SHADES, chart.unit)
end

---@param chart earl.Heat
---@param screen earl.Screen
---@return string[] lines
---@return string[] remarks
function heat.text(chart, screen)
  local height = math.min(screen.rows - 8, 64)
  local widest = format.widest(labels_of(chart.y, height))
  local indent = math.min(widest, screen:width() // 3) + 2
  local room = screen:width() - indent - 1
  local map = measure(chart, room, height)
  local stretch, lines, legend = math.min(room // map.columns, 4), {}, {}
  for y, label in ipairs(map.labels) do
    local marks = {}
    for x = 1, map.columns do
      local level = map.cells[y][x] and shade(map.cells[y][x], map.top)
      marks[x] = level and screen:paint(COLOR, level.glyph:rep(stretch)) or (" "):rep(stretch)
    end
    lines[y] = format.pad(format.cut(label, indent - 2), indent - 2, true)
      .. screen:paint("faint", " │")
      .. table.concat(marks):gsub(" +$", "")
  end
  local length = map.columns * stretch
  local ticks = axis.ticks(chart.x, map.columns * map.share, length)
  lines[#lines + 1] = axis.ruler(ticks, length, indent, screen)
  for i, level in ipairs(map.top > 0 and SHADES or {}) do
    legend[i] = { glyph = level.glyph, color = COLOR, name = bound(chart, map.top, i) }
  end
  lines[#lines + 1] = axis.legend(legend, screen)
  return lines, map.remarks
end

---@param chart earl.Heat
---@return string
function heat.svg(chart)
  local map = measure(chart, 256, chart.y.ordered and 128 or 40)
  local svg, left, top = Svg.new(chart.title), Svg.margin(map.labels), 44
  local high = math.min(40, 640 // #map.labels)
  local wide = math.min((Svg.WIDTH - left - 40) / map.columns, chart.x.from and math.huge or 40)
  if map.columns == #map.labels and not chart.x.from then wide = math.min(wide, high) end
  svg:box(left, top, wide * map.columns, high * #map.labels, "#f7f7f7")
  for y, label in ipairs(map.labels) do
    if (y - 1) % math.ceil(16 / high) == 0 then svg:label(left, top + (y - 0.5) * high, label) end
    for x = 1, map.columns do
      local value = map.cells[y][x]
      if value then
        local tip = ("%s, %s: %s"):format(
          label,
          chart.x.label((x - 1) * map.share),
          format.number(value, chart.unit)
        )
        svg:box(
          left + (x - 1) * wide,
          top + (y - 1) * high,
          wide,
          high,
          shade(value, map.top).fill,
          tip
        )
      end
    end
  end
  local foot, width, legend = top + high * #map.labels, wide * map.columns, {}
  svg:ruler(
    left,
    foot,
    width,
    axis.ticks(chart.x, map.columns * map.share, width / Svg.CHARACTER / 1.5)
  )
  for i, level in ipairs(map.top > 0 and SHADES or {}) do
    legend[i] = { fill = level.fill, name = bound(chart, map.top, i) }
  end
  return svg:finish(svg:legend(left, foot + 34, legend), map.remarks)
end

return heat
