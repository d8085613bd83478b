local earl = require "earl"

return earl.pattern {
  name = "pthread_join_wait",
  title = "Wait at Join",
  parent = "pthread_management",
  description = "A thread waits in pthread_join for another to end.",
  advice = "Give the joining thread a share of the work, or balance the threads that it joins.",
  on = "thread_wait",
  where = { ["callpath.operation"] = "^pthread_join$", awaited = true },
  fields = { "self", "enter.ticks", "visit.stop_ticks", "awaited", "awaited.ticks" },
  cause = { kind = "pthreadjoin", family = "pthread", group = "delay_pthread" },
  detect = function(report, join, entered, left, thread_end, ended)
    report:wait(join, entered, math.min(ended, left), thread_end)
  end,
}
