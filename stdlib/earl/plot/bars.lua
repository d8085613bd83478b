-- Horizontal bars: one for each row, in the table's order. Histograms are drawn so too.

local Svg = require "earl.plot.svg"
local format = require "earl.display.format"
local grid = require "earl.display.grid"

---@class earl.Bars
---@field title string
---@field rows table[]
---@field label fun(row: table): string
---@field value string The key of the lengths.
---@field unit? string
---@field keep_end? boolean Whether labels are cut at their start.

local bars = { SVG_CAPACITY = 48 }

local EIGHTHS = { "▏", "▎", "▍", "▌", "▋", "▊", "▉" }

---Returns the rows that get a bar: all, or else the largest, since those are what one looks for.
---@param chart earl.Bars
---@param capacity number
---@return table[]
local function chosen(chart, capacity)
  if #chart.rows <= capacity then return chart.rows end
  local order, rows = {}, {}
  for i = 1, #chart.rows do
    order[i] = i
  end
  table.sort(order, function(a, b)
    local left, right = math.abs(chart.rows[a][chart.value]), math.abs(chart.rows[b][chart.value])
    return left > right or left == right and a < b
  end)
  for i = 1, capacity do
    rows[i] = chart.rows[order[i]]
  end
  return rows
end

---@param chart earl.Bars
---@param capacity number
---@return string[] labels
---@return string[] figures
---@return number[] lengths From 0 to 1.
---@return string[] remarks
local function measure(chart, capacity)
  local rows, labels, figures, lengths, longest = chosen(chart, capacity), {}, {}, {}, 0
  for _, row in ipairs(rows) do
    longest = math.max(longest, math.abs(row[chart.value]))
  end
  for i, row in ipairs(rows) do
    labels[i], figures[i] = chart.label(row), format.number(row[chart.value], chart.unit)
    lengths[i] = longest > 0 and math.abs(row[chart.value]) / longest or 0
  end
  local left = #chart.rows - #rows
  return labels, figures, lengths, { left > 0 and grid.more(left, "row") .. ", none larger" or nil }
end

---@param chart earl.Bars
---@param screen earl.Screen
---@return string[] lines
---@return string[] remarks
function bars.text(chart, screen)
  local labels, figures, lengths, remarks = measure(chart, math.min(grid.capacity(screen), 64))
  local width, figure_width = screen:width(160), format.widest(figures)
  local label_width = math.min(format.widest(labels), (width - figure_width) // 2)
  local room, lines = math.max(1, width - label_width - figure_width - 4), {}
  for i, label in ipairs(labels) do
    local eighths = math.ceil(lengths[i] * room * 8 - 1e-9)
    local bar = ("█"):rep(eighths // 8) .. (EIGHTHS[eighths % 8] or "")
    label = format.pad(format.cut(label, label_width, chart.keep_end), label_width)
    lines[i] = label .. "  " .. format.pad(figures[i], figure_width, true)
    if bar ~= "" then lines[i] = lines[i] .. " " .. screen:paint("38;5;32", bar) end
  end
  return lines, remarks
end

---@param chart earl.Bars
---@return string
function bars.svg(chart)
  local labels, figures, lengths, remarks = measure(chart, bars.SVG_CAPACITY)
  local svg, left, y = Svg.new(chart.title), Svg.margin(labels), 44
  local room = Svg.WIDTH - left - 30 - Svg.CHARACTER * format.widest(figures)
  for i, label in ipairs(labels) do
    local length = lengths[i] > 0 and math.max(1, lengths[i] * room) or 0
    svg:label(left, y + 8, label, chart.keep_end)
    svg:box(left, y, length, 16, Svg.FILL, label .. ": " .. figures[i])
    svg:text(left + length + 6, y + 8, figures[i])
    y = y + 22
  end
  return svg:finish(y, remarks)
end

return bars
