-- Builds an SVG picture. It has its own background, so that it reads on any page.

local format = require "earl.display.format"

---@class earl.Svg
---@field private parts string[]
local Svg = { WIDTH = 900, INK = "#222222", FAINT = "#6b6b6b", RULE = "#dddddd", FILL = "#0072b2" }
Svg.__index = Svg

---A generous guess at the width of a character, since only the viewer knows its fonts.
Svg.CHARACTER = 7

local ENTITIES = { ["<"] = "&lt;", [">"] = "&gt;", ["&"] = "&amp;", ['"'] = "&quot;" }

---@param text string Clean.
---@return string
local function escape(text)
  return (text:gsub('[<>&"]', ENTITIES):gsub("\xEF\xBF[\xBE\xBF]", "\u{FFFD}"))
end

---@param number number
---@return string
local function pixels(number)
  return (("%.2f"):format(number):gsub("%.?0+$", ""))
end

---Starts a picture under a title, which takes its top 40 pixels.
---@param title string Clean, like all text given to it.
---@return earl.Svg
function Svg.new(title)
  local self = setmetatable({ parts = { ("<title>%s</title>"):format(escape(title)) } }, Svg)
  self:add(
    '<text x="16" y="26" font-size="15" font-weight="bold">%s</text>',
    escape(format.cut(title, 100))
  )
  return self
end

---@private
---@param template string
---@param ... string
function Svg:add(template, ...)
  self.parts[#self.parts + 1] = template:format(...)
end

---@param x number
---@param y number
---@param width number
---@param height number
---@param fill string
---@param tip? string Shown under the pointer.
function Svg:box(x, y, width, height, fill, tip)
  local ending = tip and ("><title>%s</title></rect>"):format(escape(tip)) or "/>"
  local place = ('x="%s" y="%s"'):format(pixels(x), pixels(y))
  self:add(
    '<rect %s width="%s" height="%s" fill="%s"%s',
    place,
    pixels(width),
    pixels(height),
    fill,
    ending
  )
end

---Writes text whose middle lies at the height `y`.
---@param x number
---@param y number
---@param text string
---@param anchor? "start"|"middle"|"end"
---@param fill? string
function Svg:text(x, y, text, anchor, fill)
  local place = ('x="%s" y="%s"'):format(pixels(x), pixels(y + 4))
  self:add(
    '<text %s text-anchor="%s" fill="%s">%s</text>',
    place,
    anchor or "start",
    fill or Svg.INK,
    escape(text)
  )
end

---Writes a label, cut to the room on the left of `x`.
---@param x number
---@param y number
---@param text string
---@param keep_end? boolean
function Svg:label(x, y, text, keep_end)
  self:text(x - 8, y, format.cut(text, (x - 16) // Svg.CHARACTER, keep_end), "end")
end

---Returns the room that labels need on the left of a chart.
---@param labels string[]
---@return number
function Svg.margin(labels)
  return 24 + Svg.CHARACTER * math.min(format.widest(labels), 42)
end

---Marks ticks along the lower edge of a chart.
---@param left number
---@param y number
---@param width number
---@param ticks earl.Tick[]
function Svg:ruler(left, y, width, ticks)
  self:box(left, y, width, 1, Svg.FAINT)
  for _, tick in ipairs(ticks) do
    self:box(left + tick.at * width - 0.5, y, 1, 5, Svg.FAINT)
    self:text(left + tick.at * width, y + 15, tick.label, "middle")
  end
end

---Draws swatches with their names from `y` down, and returns the height below them.
---@param left number
---@param y number
---@param entries { name: string, fill: string }[]
---@return number
function Svg:legend(left, y, entries)
  local x = left
  for _, entry in ipairs(entries) do
    local name = format.cut(entry.name, 40)
    local width = 34 + Svg.CHARACTER * format.width(name)
    if x > left and x + width > Svg.WIDTH then
      x, y = left, y + 20
    end
    self:box(x, y, 12, 12, entry.fill)
    self:text(x + 17, y + 6, name)
    x = x + width
  end
  return y + 16
end

---Returns the file's text, with remarks from `bottom` down.
---@param bottom number
---@param remarks string[]
---@return string
function Svg:finish(bottom, remarks)
  for _, remark in ipairs(remarks) do
    bottom = bottom + 18
    self:text(16, bottom - 4, format.cut(remark, 135), "start", Svg.FAINT)
  end
  local height = pixels(bottom + 14)
  local size = ('width="%d" height="%s"'):format(Svg.WIDTH, height)
  return table.concat({
    ('<svg xmlns="http://www.w3.org/2000/svg" %s viewBox="0 0 %d %s"'):format(
      size,
      Svg.WIDTH,
      height
    ),
    '  font-family="sans-serif" font-size="12" shape-rendering="crispEdges">',
    table.remove(self.parts, 1),
    ('<rect %s fill="#ffffff"/>'):format(size),
    table.concat(self.parts, "\n"),
    "</svg>\n",
  }, "\n")
end

return Svg
