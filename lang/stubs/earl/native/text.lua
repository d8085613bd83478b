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

return text
