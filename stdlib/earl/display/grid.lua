-- Lays out cells of text as aligned columns that fit a screen.

local format = require "earl.display.format"

local grid = {}

---@class earl.GridColumn
---@field title? string Without any, the grid has no heading.
---@field right? boolean Holds figures, which are aligned right and never cut.
---@field keep_end? boolean Is cut at its start, as suits a call path.
---@field style? string For `Screen:paint`.

local GAP, NARROWEST = 2, 24

---Returns the number of rows that a table may have on a screen.
---@param screen earl.Screen
---@return number
function grid.capacity(screen)
  return screen.rows - 4
end

---@param widths integer[]
---@return integer
local function span(widths)
  local total = -GAP
  for _, width in ipairs(widths) do
    total = total + width + GAP
  end
  return total
end

---Returns the widths of the columns that fit. Wide texts give way first, then the last columns.
---@param columns earl.GridColumn[]
---@param natural integer[]
---@param room number
---@return integer[]
local function fit(columns, natural, room)
  ---@param count integer
  ---@param cap integer
  ---@return integer[]
  local function capped(count, cap)
    local widths = {}
    for i = 1, count do
      widths[i] = columns[i].right and natural[i] or math.min(natural[i], cap)
    end
    return widths
  end
  if span(natural) <= room then return natural end
  local count, cap = #columns, math.floor(math.min(NARROWEST, room / 3))
  while count > 1 and span(capped(count, cap)) > room do
    count = count - 1
  end
  while cap < room and span(capped(count, cap + 1)) <= room do
    cap = cap + 1
  end
  return capped(count, cap)
end

---@param columns earl.GridColumn[]
---@param widths integer[]
---@param cells string[]
---@param screen earl.Screen
---@param style? string
---@return string
local function line(columns, widths, cells, screen, style)
  local parts, last = {}, #widths
  while last > 1 and cells[last] == "" do
    last = last - 1
  end
  for i = 1, last do
    local column = columns[i]
    local text = format.cut(cells[i], widths[i], column.keep_end)
    if column.right or i < last then text = format.pad(text, widths[i], column.right) end
    parts[i] = (style or column.style) and screen:paint(style or column.style or "", text) or text
  end
  return table.concat(parts, (" "):rep(GAP))
end

---Says what is left out, such as "… 12 more rows".
---@param count integer
---@param noun string
---@return string
function grid.more(count, noun)
  return "… " .. format.several(count, "more " .. noun)
end

---The same for a table that is only cut because the screen is short.
---@param count integer
---@param noun string
---@return string
function grid.overflow(count, noun)
  return grid.more(count, noun) .. "; print() shows all"
end

---Returns the lines of a grid of clean texts, and names the columns that do not fit.
---@param columns earl.GridColumn[]
---@param rows string[][]
---@param screen earl.Screen
---@return string[]
function grid.lines(columns, rows, screen)
  if screen.take_grid then return screen.take_grid(columns, rows) end
  local titles, natural, lines = {}, {}, {}
  for i, column in ipairs(columns) do
    titles[i] = column.title or ""
    natural[i] = format.width(titles[i])
    for _, row in ipairs(rows) do
      natural[i] = math.max(natural[i], format.width(row[i]))
    end
  end
  local widths = fit(columns, natural, screen.columns)
  if columns[1].title then lines[1] = line(columns, widths, titles, screen, "strong") end
  for _, row in ipairs(rows) do
    lines[#lines + 1] = line(columns, widths, row, screen)
  end
  if #widths < #columns then
    local names = table.concat(titles, ", ", #widths + 1)
    lines[#lines + 1] = screen:note(grid.more(#columns - #widths, "column") .. ": " .. names)
  end
  return lines
end

return grid
