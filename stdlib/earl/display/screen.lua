-- The place where text is shown: its size, and whether it has colour.

local format = require "earl.display.format"

---@class earl.Screen
---@field columns number The width; `math.huge` if there is no limit.
---@field rows number The height, likewise.
---@field color boolean
---@field terminal boolean Whether control characters would be obeyed.
---@field take_grid? fun(columns: earl.GridColumn[], rows: string[][]): string[] Lays grids out in another way.
local Screen = {}
Screen.__index = Screen

local STYLES = { strong = "1", faint = "2", accent = "36", warning = "33", code = "32" }

---Marks text up, if the screen has colour.
---@param style string "strong", "faint", "accent", "warning", "code", or an SGR code.
---@param text string
---@return string
function Screen:paint(style, text)
  if not self.color or text == "" then return text end
  return "\27[" .. (STYLES[style] or style) .. "m" .. text .. "\27[0m"
end

---Returns the width for what would fill any: prose, and pictures.
---@param most? integer
---@return integer
function Screen:width(most)
  return math.floor(math.min(self.columns < math.huge and self.columns or 100, most or math.huge))
end

---Returns clean prose as lines that fit, each with a style and after an indent.
---@param text string
---@param style? string
---@param indent? string
---@return string
function Screen:prose(text, style, indent)
  indent = indent or ""
  local lines = format.wrap(text, self:width(120) - #indent)
  for i, line in ipairs(lines) do
    line = format.cut(line, self.columns - #indent)
    lines[i] = indent .. (style and self:paint(style, line) or line)
  end
  return table.concat(lines, "\n")
end

---Returns a clean remark as one faint line that fits.
---@param text string
---@return string
function Screen:note(text)
  return self:paint("faint", format.cut(text, self.columns))
end

local screens = {}

---@param columns integer 0 for no limit.
---@param rows integer Likewise; a screen with rows is a terminal.
---@param color boolean
---@return earl.Screen
function screens.new(columns, rows, color)
  return setmetatable({
    columns = columns > 0 and math.max(columns, 20) or math.huge,
    rows = rows > 0 and math.max(rows, 12) or math.huge,
    color = color,
    terminal = rows > 0,
  }, Screen)
end

---@type fun(): integer, integer, boolean
local measure = function()
  return 0, 0, false
end

---Has `screens.current` ask a function for the columns, rows and colour.
---@param source fun(): integer, integer, boolean
function screens.follow(source)
  measure = source
end

---Returns the screen of the shell, or one without limits if there is no shell.
---@return earl.Screen
function screens.current()
  return screens.new(measure())
end

---Returns the screen for `tostring`, which has no colour and does not depend on a terminal.
---@return earl.Screen
function screens.plain()
  return screens.new(0, 0, false)
end

return screens
