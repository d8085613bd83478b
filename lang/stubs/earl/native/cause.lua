---@meta

local cause = {}

---Returns the costliest origins of a phase; none if the result has no causes.
---@param result earl.Result
---@param phase "main"|"startup"|"shutdown"
---@param most integer
---@return earl.Origin[]
function cause.origins(result, phase, most) end

---Predicts the gains of the first origins of the main phase. Raises if the result has no causes.
---@param result earl.Result
---@param count integer
function cause.predict(result, count) end

---@param result earl.Result
---@return earl.Fix[]
function cause.fixes(result) end

---@param result earl.Result
---@param wait earl.Wait
---@return earl.Explanation
function cause.explain(result, wait) end

---@param result earl.Result
---@return earl.Selection
function cause.critical_path(result) end

---@param result earl.Result
---@param callpaths? table A filter.
---@return earl.Iterations
function cause.iterations(result, callpaths) end

---Returns what a result covers.
---@param result earl.Result
---@return boolean has_causes
---@return number from
---@return number to
function cause.scope(result) end

return cause
