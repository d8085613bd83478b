---@meta

local text = {}

---Spells control characters and invalid UTF-8 as escapes.
---@param raw string
---@return string
function text.printable(raw) end

---Returns the number of terminal columns that the printable form takes.
---@param raw string
---@return integer
function text.width(raw) end

---Spells a figure for people, such as "12.3 ms".
---@param number number
---@param unit string "seconds", "bytes", "ratio", "count", or a word to put after the number.
---@return string
function text.quantity(number, unit) end

return text
