-- Ways to report the time of a call: whole, or only the gaps between the work that it holds.

local M = {}

---The `detect` of a pattern whose filter and three fields say everything.
---@param report earl.Report
---@param event earl.Reference
---@param from integer
---@param to integer
function M.whole_span(report, event, from, to)
  report:span(event, from, to)
end

---Returns the stretches before `limit` in which a visit is the innermost region, as pairs of ticks.
---@param visit earl.Visit
---@param limit integer
---@return integer[][]
function M.gaps(visit, limit)
  limit = math.min(limit, visit.stop_ticks)
  local gaps, from, event = {}, visit.start_ticks, visit.enter.next
  while event and event.ticks < limit do
    local callee = event.visit
    if callee and callee ~= visit and callee.enter == event then
      gaps[#gaps + 1] = from < event.ticks and { from, event.ticks } or nil
      from, event = callee.stop_ticks, callee.leave
    end
    event = event and event.next
  end
  gaps[#gaps + 1] = from < limit and { from, limit } or nil
  return gaps
end

---Reports each gap as a wait.
---@param report earl.Report
---@param event earl.Event|earl.Visit|earl.Reference
---@param gaps integer[][]
---@param cause earl.Event|earl.Reference
function M.report_gaps(report, event, gaps, cause)
  for _, gap in ipairs(gaps) do
    report:wait(event, gap[1], gap[2], cause)
  end
end

return M
