-- The `detect` functions that several patterns share.

local M = {}

---The `detect` of a pattern whose filter and three fields say everything.
---@param report earl.Report
---@param event earl.Reference
---@param from integer
---@param to integer
function M.whole_span(report, event, from, to)
  report:span(event, from, to)
end

---The fields of an "awaiting" event that `until_awaited` takes.
M.awaiting = { "self", "ready_ticks", "awaited", "awaited.ticks", "ticks" }

---Reports the pause before an event as a wait, up to the event that it awaits.
---@param report earl.Report
---@param event earl.Reference
---@param ready integer
---@param awaited earl.Reference
---@param came integer
---@param ticks integer
function M.until_awaited(report, event, ready, awaited, came, ticks)
  report:wait(event, ready, came < ticks and came or ticks, awaited)
end

return M
