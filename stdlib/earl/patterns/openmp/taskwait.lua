-- A taskwait ends when the children of the current task are complete. The records do not name a task's
-- parent, so this follows which task each thread runs; in time order, as a task may change threads.

local calls = require "earl.calls"
local earl = require "earl"

---A task, explicit or implicit, with the completion of its last child since the previous taskwait.
---@alias earl.RunningTask { is_implicit: boolean?, last: earl.Event? }

---@param stack earl.RunningTask[]
local function back_to_implicit(stack)
  while #stack > 1 and not stack[#stack].is_implicit do
    stack[#stack] = nil
  end
end

---What each kind of event does to the stack of tasks on its thread.
---@type table<string, fun(stack: earl.RunningTask[], event: earl.Event, task: earl.RunningTask?)>
local steps = {
  team_begin = function(stack)
    stack[#stack + 1] = { is_implicit = true }
  end,
  team_end = function(stack)
    back_to_implicit(stack)
    if #stack > 1 then stack[#stack] = nil end
  end,
  task_create = function(stack, event)
    local parent, completion = stack[#stack], event.completion
    if completion and (not parent.last or completion.ticks > parent.last.ticks) then
      parent.last = completion
    end
  end,
  task_switch = function(stack, _, task)
    if not task then return back_to_implicit(stack) end
    if stack[#stack - 1] == task then
      stack[#stack] = nil
    elseif stack[#stack] ~= task then
      stack[#stack + 1] = task
    end
  end,
  task_complete = function(stack, _, task)
    if stack[#stack] == task then stack[#stack] = nil end
  end,
}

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
    description = "A thread has nothing to do until another completes a child of its task.",
    advice = "Create the long tasks first, split them, or use depend clauses in place of taskwait.",
    on = "event",
    where = function(_, trace)
      return #trace:visits({ ["region.operation"] = "^taskwait$" }) > 0
        and {
          any = {
            { kind = { "task", "thread_team_begin", "thread_team_end" } },
            { kind = "enter", ["region.operation"] = "^taskwait$" },
          },
        }
    end,
    state = "ordered",
    fields = { "self", "kind", "location.number", "creation" },
    cause = { kind = "omptaskwait", family = "omp", group = "delay_omp" },
    detect = function(report, reference, kind, location, creation)
      local state, event = report.state, report:event(reference)
      state.stacks, state.tasks = state.stacks or {}, state.tasks or {}
      state.stacks[location] = state.stacks[location] or { { is_implicit = true } }
      local stack, task = state.stacks[location], creation and (state.tasks[creation] or {})
      if creation then state.tasks[creation] = not kind:find("complete") and task or nil end
      if kind ~= "enter" then return steps[kind:match("_(.*)")](stack, event, task) end

      local last = stack[#stack].last
      stack[#stack].last = nil
      if last and last.location ~= event.location then
        local visit = event.visit
        calls.report_gaps(report, visit.leave or event, calls.gaps(visit, last.ticks), last)
      end
    end,
  },
}
