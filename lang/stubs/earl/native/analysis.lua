---@meta earl.native.analysis

local native = {}

---@param trace earl.Trace
---@param options earl.AnalyzeOptions With `only` and `patterns` as arrays.
---@return earl.Result
function native.run(trace, options) end

---Returns a folder's entries in any order; nothing for a file; nil and a message on failure.
---@param path string
---@return string[]?
---@return string?
function native.list(path) end

return native
