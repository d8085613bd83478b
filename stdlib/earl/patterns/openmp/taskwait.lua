local calls = require "earl.calls"
local earl = require "earl"

return {
  earl.metric {
    name = "omp_taskwait",
    title = "OpenMP Taskwait",
    parent = "comp",
    description = "Time in taskwait, apart from the tasks that run there.",
    of = "comp",
    where = { ["region.operation"] = "^taskwait$" },
  },
  earl.pattern {
    name = "omp_taskwait_wait",
    title = "Wait at Taskwait",
    parent = "omp_taskwait",
    description = "A thread has nothing to do until another completes a child of its task, or a task that one depends on.",
    advice = "Create the long tasks first, split them, or use depend clauses in place of taskwait.",
    on = "awaiting",
    where = { ["region.operation"] = "^taskwait$" },
    fields = calls.awaiting,
    cause = { kind = "omptaskwait", family = "omp", group = "delay_omp" },
    detect = calls.until_awaited,
  },
}
