---@meta

local picture = {}

---As `earl_bin` in <earl/timeline.h>.
---@class earl.native.Bin
---@field activity "none"|"compute"|"mpi"|"threads"|"io"|"device"
---@field callpath? integer
---@field busy number
---@field waiting number

---Returns the bins of a timeline, row by row.
---@param owner earl.Trace|earl.Result A result adds the waiting.
---@param from number
---@param to number
---@param locations integer[]
---@param rows integer
---@param columns integer
---@return earl.native.Bin[]
function picture.bins(owner, from, to, locations, rows, columns) end

---Writes a file, whole or not at all.
---@param path string
---@param text string
---@param anchor? string The path of a trace, whose files are refused.
function picture.save(path, text, anchor) end

return picture
