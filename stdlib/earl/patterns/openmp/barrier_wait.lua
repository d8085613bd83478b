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
      report:wait_inside(leave, from, to, leaves[last])
      to = from
    end
    report:group(leave, from, to, leaves[last])
  end
end

local fields =
  { "members.stop", "members.start.ticks", "members.stop.ticks", "members.stop.visit.exclusive" }
local cause = { kind = "ompbarrier", family = "omp", group = "delay_omp", scalasca = true }

---Once all have arrived, a thread with nothing to do waits for tasks.
---@param pattern table
---@param operation string
---@return earl.Pattern
local function behind_tasks(pattern, operation)
  pattern.description = "A thread idles in a barrier until a task ends, or until one can start."
  pattern.advice =
    "Shorten or split the tasks that others depend on, or create more that can run beside them."
  pattern.on, pattern.where = "awaiting", { ["region.operation"] = operation }
  pattern.fields = { "enter.collective.last.start.ticks", table.unpack(calls.awaiting) }
  pattern.cause = { kind = "omptask", family = "omp", group = "delay_omp" }
  pattern.detect = function(report, all_arrived, event, ready, ...)
    calls.until_awaited(report, event, math.max(ready, all_arrived or ready), ...)
  end
  return earl.pattern(pattern)
end

return {
  behind_tasks({
    name = "omp_ebarrier_task_wait",
    title = "Wait for Tasks at Explicit Barrier",
    parent = "omp_ebarrier",
  }, "^barrier$"),
  behind_tasks({
    name = "omp_ibarrier_task_wait",
    title = "Wait for Tasks at Implicit Barrier",
    parent = "omp_ibarrier",
  }, "^implicit_barrier$"),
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
