---@meta

local account = {}

---@alias earl.native.Side { lines: earl.Lines, count: integer, most_useful: number, most_busy: number, longest: number }

---@class earl.native.Account
---@field from number
---@field to number
---@field host earl.native.Side
---@field device earl.native.Side
---@field outside_mpi { count: integer, sum: number, most: number } Over each process's first thread.
---@field ideal? number The window's length on an ideal network, if the analysis has replayed it.
---@field in_mpi number
---@field in_openmp number
---@field in_device_calls number

---@param result earl.Result
---@param from? number|true Without a window, it is the result's own account; with true, that of its `within`, or nil.
---@param to? number
---@return earl.native.Account
function account.summary(result, from, to) end

---@param result earl.Result
---@param from? number|true
---@param to? number
---@return table[] rows The lines of each thread and device, with its `location`.
function account.rows(result, from, to) end

---@param result earl.Result
---@param metric string
---@param callpath integer Its number.
---@return number
function account.main_value(result, metric, callpath) end

return account
