---@meta

local report = {}

---Writes a result to a file, or returns the text if there is no path.
---@param result earl.Result
---@param path string?
---@param format string?
---@param width integer?
---@param color boolean?
---@return string?
function report.write(result, path, format, width, color) end

---Does the same with a trace's events.
---@param trace earl.Trace
---@param path string?
---@param format string?
---@param from number
---@param to number
---@param processes integer[]?
---@param result earl.Result?
---@return string?
function report.export(trace, path, format, from, to, processes, result) end

---Compares two results, each of which may be the path of a saved one.
---@param before earl.Result|string
---@param after earl.Result|string
---@return table[] changes
---@return boolean per_location
function report.diff(before, after) end

---Returns whether a path is meant as a saved result, and not as a trace.
---@param path string
---@return boolean
function report.is_saved(path) end

---@param is_weak boolean
---@param ... earl.Result|string A string is the path of a saved result.
---@return table[] figures Each with `name`, `unit`, and the known values by run.
---@return table[] regions The same, with `lost`.
---@return string[] notes
function report.scaling(is_weak, ...) end

---@param trace earl.Trace
---@param folder string
---@param from number
---@param to number
---@param processes? integer[]
---@param tiny? number
---@return integer messages Those that the cut parts.
---@return integer collectives
function report.archive(trace, folder, from, to, processes, tiny) end

return report
