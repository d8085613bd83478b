---@meta

local replay = {}

---@alias earl.native.Change { action: "scale"|"teams"|"balance"|"iteration", callpaths: table?, locations: table?, scale: number?, callees: boolean? }

---@param owner earl.Trace|earl.Result A result adds the edges of its users' patterns.
---@param changes earl.native.Change[]
---@param instant_network boolean
---@param wants_view boolean
---@return any runtime Or the view.
---@return number main_runtime
function replay.whatif(owner, changes, instant_network, wants_view) end

---@param trace earl.Trace
---@return earl.Trace view
---@return integer moved
---@return number largest
---@return number mean
function replay.fix_clocks(trace) end

---Returns the sentence on calls without records, if they take a notable time.
---@param trace earl.Trace
---@return string?
function replay.unseen(trace) end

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
