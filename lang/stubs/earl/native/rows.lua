---@meta earl.native.rows

local native = {}

---Writes a selection's fields, or the columns of an array of rows, to a file; or returns the text.
---@param source earl.Selection|table[]
---@param keys string[]
---@param format "csv"|"json"
---@param file? string
---@param anchor? string The path of a trace, whose files are then refused.
---@return string?
function native.write(source, keys, format, file, anchor) end

return native
