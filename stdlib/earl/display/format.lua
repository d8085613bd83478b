-- Figures with their units, and text that is safe and fits.

local native = require "earl.native.text"

local format = { clean = native.printable, width = native.width }

---@param number number
---@return boolean
local function is_finite(number)
  return math.abs(number) < math.huge
end

---Spells a whole number with commas between its thousands, and any other with four digits.
---@param number number
---@return string
function format.count(number)
  return native.quantity(number, "count")
end

---Spells a duration in the unit that suits it, such as "12.3 ms".
---@param seconds number
---@return string
function format.seconds(seconds)
  return native.quantity(seconds, "seconds")
end

---Spells a moment, with as many decimals as tell apart moments that lie `step` seconds apart.
---@param seconds number
---@param step? number By default, a microsecond.
---@return string
function format.time(seconds, step)
  if not is_finite(seconds) then return format.seconds(seconds) end
  local decimals = step and step > 0 and math.ceil(-math.log(step, 10) - 1e-9) or 6
  return ("%." .. math.max(0, math.min(decimals, 12)) .. "f s"):format(seconds)
end

---Spells a size in the binary unit that suits it, such as "1.50 MiB".
---@param bytes number
---@return string
function format.bytes(bytes)
  return native.quantity(bytes, "bytes")
end

---Spells a ratio as a percentage.
---@param ratio number
---@return string
function format.percent(ratio)
  return native.quantity(ratio, "ratio")
end

---Spells a number in a unit. An integer without one is taken for an identifier, and left as it is.
---@param number number
---@param unit? string
---@param step? number The distance to a neighbour, from which it must differ.
---@return string
function format.number(number, unit, step)
  if step and step > 0 and step < math.abs(number) / 50 and is_finite(number) then
    if unit == "seconds" then return format.time(number, step / 10) end
    local digits = math.min(17, 2 + math.ceil(math.log(math.abs(number) / step, 10)))
    local text = step >= 1 and format.count(number) or ("%." .. digits .. "g"):format(number)
    return unit == "bytes" and text .. " B" or text
  end
  if unit and unit ~= "" then return native.quantity(number, format.clean(unit)) end
  return math.type(number) == "integer" and tostring(number) or format.count(number)
end

---Spells a number of things, such as "1 event" or "1,200 processes".
---@param count integer
---@param noun string
---@return string
function format.several(count, noun)
  if count ~= 1 then noun = noun:gsub("([^aeiou])y$", "%1ie"):gsub("s$", "se") .. "s" end
  return format.count(count) .. " " .. noun
end

---Returns as many of a clean text's characters as fit, from its start or, `backwards`, its end.
---@param text string
---@param columns number
---@param backwards boolean
---@return string
local function take(text, columns, backwards)
  local edge = backwards and #text + 1 or 1
  while true do
    local further = utf8.offset(text, backwards and -1 or 2, edge) or edge
    local character = text:sub(math.min(edge, further), math.max(edge, further) - 1)
    columns = columns - format.width(character)
    if columns < 0 or character == "" then
      return backwards and text:sub(edge) or text:sub(1, edge - 1)
    end
    edge = further
  end
end

---Cuts a clean text to a width, with "…" in place of its end, or of its start if `keep_end`.
---@param text string
---@param columns number
---@param keep_end? boolean
---@return string
function format.cut(text, columns, keep_end)
  if format.width(text) <= columns then return text end
  if columns < 1 then return "" end
  return keep_end and "…" .. take(text, columns - 1, true)
    or take(text, columns - 1, false) .. "…"
end

---Fills a clean text with spaces up to a width, on its left if it is to be `right`-aligned.
---@param text string
---@param columns integer
---@param right? boolean
---@return string
function format.pad(text, columns, right)
  local gap = (" "):rep(columns - format.width(text))
  return right and gap .. text or text .. gap
end

---Returns the width of the widest of some clean texts.
---@param texts string[]
---@return integer
function format.widest(texts)
  local width = 0
  for _, text in ipairs(texts) do
    width = math.max(width, format.width(text))
  end
  return width
end

---Breaks a clean paragraph into lines at its spaces.
---@param text string
---@param columns number
---@return string[]
function format.wrap(text, columns)
  local lines = {}
  for word in text:gmatch("[^ ]+") do
    local joined = lines[#lines] and lines[#lines] .. " " .. word
    if joined and format.width(joined) <= columns then
      lines[#lines] = joined
    else
      lines[#lines + 1] = word
    end
  end
  return lines
end

return format
