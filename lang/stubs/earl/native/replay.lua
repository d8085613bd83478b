---@meta

local replay = {}

---@alias earl.native.Change { callpaths: table?, locations: table?, scale: number? } Without `scale`, it balances.

---@param trace earl.Trace
---@param changes earl.native.Change[]
---@param instant_network boolean
---@param wants_view boolean
---@return number runtime
---@return earl.Trace? view
function replay.whatif(trace, changes, instant_network, wants_view) end

---@param trace earl.Trace
---@return earl.Trace view
---@return integer moved
---@return number largest
---@return number mean
function replay.fix_clocks(trace) end

---Returns the window between MPI_Init and MPI_Finalize, and the length of the whole trace.
---@param trace earl.Trace
---@return number from
---@return number to
---@return number length
function replay.windows(trace) end

---@param trace earl.Trace
---@param from number
---@param to number
---@return number seconds
function replay.ideal_runtime(trace, from, to) end

return replay
