local earl = require "earl"

return earl.metric {
  name = "omp_idle_threads",
  title = "Idle Threads",
  parent = "time",
  description = "Time that a process's other threads sit idle while its first runs serial code.",
  advice = "Shorten or parallelise what the first thread does meanwhile, or use more processes with fewer threads each.",
  needs = "thread_fork",
  of = "execution",
  where = { is_parallel = false },
  compute = "to_workers",
}
