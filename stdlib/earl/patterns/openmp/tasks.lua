-- How many tasks there are, where they run, and whether they are worth their creation.

local earl = require "earl"
local format = require "earl.format"

local creates = { "thread_task_create", "omp_task_create" }
local barriers = { barrier = true, implicit_barrier = true }

---@param path earl.Callpath?
---@return boolean
local function is_in_barrier(path)
  while path and path.is_parallel do
    if barriers[path.operation] then return true end
    path = path.parent
  end
  return false
end

return {
  earl.pattern {
    name = "omp_tasks",
    title = "OpenMP Tasks",
    unit = "count",
    description = "Tasks created.",
    on = "task",
    where = { kind = creates },
    tally = {},
  },
  earl.pattern {
    name = "omp_stolen_tasks",
    title = "Stolen Tasks",
    unit = "count",
    parent = "omp_tasks",
    description = "Tasks that start on another thread than the one that creates them.",
    advice = "Stealing balances the load, but moves data between caches; the affinity clause limits it.",
    on = "task",
    where = { kind = creates, ["start.thread"] = { ne = "thread" } },
    tally = {},
  },
  earl.pattern {
    name = "omp_task_migrations",
    title = "Task Migrations",
    unit = "count",
    description = "A suspended task goes on on another thread.",
    advice = "Leave out the untied clause for tasks with much data in the cache.",
    on = "task",
    where = { ["previous_switch.thread"] = { ne = "thread" } },
    tally = {},
  },
  earl.pattern {
    name = "omp_tiny_tasks",
    title = "Tiny Tasks",
    unit = "count",
    description = "Tasks that are over sooner than `factor` times their creation takes.",
    advice = "Make tasks larger, with a cut-off, the final or if clause, or a larger grainsize.",
    parameters = { factor = 2 },
    on = "task",
    where = {
      kind = creates,
      start = true,
      completion = true,
      ["region.operation"] = "^task_create$",
    },
    fields = { "self", "visit.exclusive", "start.ticks", "completion.ticks" },
    detect = function(report, creation, cost, started, completed)
      if completed - started < report.parameters.factor * cost * report.resolution then
        report:add(creation, 1)
      end
    end,
  },
  earl.pattern {
    name = "omp_tiny_task_creation",
    title = "Creation of Tiny Tasks",
    parent = "comp",
    description = "Time spent creating tasks that are too small to pay it back.",
    advice = "Make tasks larger, with a cut-off, the final or if clause, or a larger grainsize.",
    on = "omp_tiny_tasks",
    tally = { at = "event", value = "event.visit.exclusive" },
  },
  earl.property {
    name = "tiny_tasks",
    title = "Tiny Tasks",
    metric = "omp_tiny_task_creation",
    needs = { "omp_tiny_tasks", "omp_tasks" },
    description = "Creating tasks that are too small takes a notable part of the run.",
    parameters = { threshold = 0.01 },
    explain = function(facts)
      local share = facts:value("omp_tiny_tasks") / facts:value("omp_tasks")
      return ("%s of the tasks are too small to pay for their creation."):format(
        format.percent(share)
      )
    end,
  },
  earl.metric {
    name = "omp_barrier_tasks",
    title = "Tasks in Barriers",
    parent = "comp",
    description = "Computation in tasks that a thread runs while it is in a barrier.",
    needs = "task",
    of = "comp",
    where = { is_parallel = true, activity = "work" },
    class = is_in_barrier,
  },
}
