-- A thread that asks for a lock waits until the previous holder releases it. The call decides which
-- metric gets the wait.

local earl = require "earl"

---@param pattern table What sets one kind of lock apart.
---@param call table A filter for the acquisitions of that kind.
---@return earl.Pattern
local function contention(pattern, call)
  call["previous_holder.ticks"] = { above = "enter.ticks" }
  pattern.on, pattern.where = "acquire", call
  pattern.wait = {
    at = "self",
    from = "enter.ticks",
    to = "min(previous_holder.ticks, visit.stop_ticks)",
    cause = "previous_holder",
  }
  return earl.pattern(pattern)
end

local openmp = { kind = "omplock", family = "omp", group = "delay_omp" }
local pthread = { kind = "pthreadlock", family = "pthread", group = "delay_pthread" }

return {
  contention({
    name = "omp_lock_contention_critical",
    title = "Critical Section Contention",
    parent = "omp_critical",
    description = "A thread waits for another to leave a critical section.",
    advice = "Shorten the section, give unrelated sections different names, or use a reduction.",
    cause = openmp,
  }, { ["callpath.operation"] = "^(critical|atomic)$" }),
  contention({
    name = "omp_lock_contention_api",
    title = "OpenMP Lock Contention",
    parent = "omp_lock_api",
    description = "A thread waits for another to release an OpenMP lock.",
    advice = "Hold the lock for less time, or split it into several.",
    cause = openmp,
  }, { ["callpath.operation"] = "^omp_set_.*lock$" }),
  contention({
    name = "pthread_lock_contention_mutex_lock",
    title = "Mutex Contention",
    parent = "pthread_lock_api",
    description = "A thread waits for another to unlock a mutex.",
    advice = "Hold the mutex for less time, or split it into several.",
    cause = pthread,
  }, { ["callpath.operation"] = "^pthread_mutex_(timed)?lock$" }),
  earl.pattern {
    name = "pthread_lock_contention_conditional",
    title = "Wait at Condition",
    parent = "pthread_conditional",
    description = "A thread waits on a condition variable until another signals and releases its mutex.",
    advice = "Produce what the thread waits for sooner, or use fewer consumers.",
    on = "acquire",
    where = { ["callpath.operation"] = "^pthread_cond_" },
    fields = { "self", "enter.ticks", "visit.stop_ticks", "awaited", "previous_holder" },
    cause = pthread,
    detect = function(report, acquire, entered, left, signal, release)
      local cause = report:event(signal or release or nil)
      if cause then report:wait(acquire, entered, math.min(cause.ticks, left), cause) end
    end,
  },
}
