local earl = require "earl"

return earl.pattern {
  name = "pthread_join_wait",
  title = "Wait at Join",
  parent = "pthread_management",
  description = "A thread waits in pthread_join for another to end.",
  advice = "Give the joining thread a share of the work, or balance the threads that it joins.",
  on = "thread_wait",
  where = { ["callpath.operation"] = "^pthread_join$", awaited = true },
  wait = {
    at = "self",
    from = "enter.ticks",
    to = "min(awaited.ticks, visit.stop_ticks)",
    cause = "awaited",
  },
  cause = { kind = "pthreadjoin", family = "pthread", group = "delay_pthread" },
}
