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

---Returns the name that a misspelt one was probably meant to be.
---@param typed string
---@param names string[]
---@return string?
function text.nearest(typed, names) end

---Returns the names of the families of events, and of their kinds.
---@return string[]
function text.kinds() end

return text
