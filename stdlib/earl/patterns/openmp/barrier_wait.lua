local calls = require "earl.calls"
local collective = require "earl.collective"
local earl = require "earl"

---A thread that runs tasks inside the barrier waits only between them.
---@param report earl.Report
---@param leaves earl.Reference[]
---@param entered integer[]
---@param left integer[]
---@param inside number[] The seconds in which each barrier is the innermost region.
local function detect(report, leaves, entered, left, inside)
  local last = collective.last(entered)
  for i, leave in ipairs(leaves) do
    local from, to = entered[i], math.min(entered[last], left[i])
    if from < to and inside[i] and inside[i] * report.resolution < left[i] - from - 0.5 then
      local gaps = calls.gaps(assert(report:event(leave)).visit, to)
      from, to = table.unpack(table.remove(gaps) or { from, from })
      calls.report_gaps(report, leave, gaps, leaves[last])
    end
    report:group(leave, from, to, leaves[last])
  end
end

local fields =
  { "members.stop", "members.start.ticks", "members.stop.ticks", "members.stop.visit.exclusive" }
local cause = { kind = "ompbarrier", family = "omp", group = "delay_omp", scalasca = true }

return {
  earl.pattern {
    name = "omp_ebarrier_wait",
    title = "Wait at Explicit Barrier",
    parent = "omp_ebarrier",
    description = "A thread waits in a barrier for the last of its team.",
    advice = "Balance the work before the barrier, or remove the barrier.",
    on = "barrier",
    where = { ["leader.start.region.operation"] = "^barrier$" },
    fields = fields,
    cause = cause,
    detect = detect,
  },
  earl.pattern {
    name = "omp_ibarrier_wait",
    title = "Wait at Implicit Barrier",
    parent = "omp_ibarrier",
    description = "A thread waits at the end of a construct for the last of its team.",
    advice = "Balance the construct's work, as with schedule(dynamic), or add nowait.",
    on = "barrier",
    where = { ["leader.start.region.operation"] = "^implicit_barrier$" },
    fields = fields,
    cause = cause,
    detect = detect,
  },
}
