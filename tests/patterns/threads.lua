local H = require "harness"

local PARALLEL = "!$omp parallel"

local function pair(run)
  return run:rank(0), run:rank(0, 1)
end

return {
  {
    "a team pays for its fork and join, waits in barriers, and idles outside",
    build = function(run)
      local master, worker = pair(run)
      master:call("main", 0, 100)
      run:parallel({ master, worker }, 10, 90, { enter = { 11, 14 }, leave = { 88, 87 } })
      master:call("!$omp barrier", 20, 31):call("!$omp implicit barrier", 80, 87)
      worker:call("!$omp barrier", 30, 31):call("!$omp implicit barrier", 74, 87)
    end,
    metrics = {
      omp_fork = { ["0 main/" .. PARALLEL] = 1, ["0.1 main/" .. PARALLEL] = 4 },
      omp_join = 5,
      omp_management = 10,
      omp_ebarrier_wait = { ["0 main/!$omp parallel/!$omp barrier"] = 10 },
      omp_ibarrier_wait = { ["0.1 main/!$omp parallel/!$omp implicit barrier"] = 6 },
      omp_ebarrier = 12,
      omp_ibarrier = 20,
      omp_barrier = 32,
      omp_synchronization = 32,
      omp_time = 42,
      omp_idle_threads = { ["0.1 main"] = 20 },
      time = 200,
      omp_nested_teams = 0,
      omp_small_teams = 0,
      omp_tasks = 0,
    },
    findings = { serial_code = 20, team_overhead = 10, small_teams = 0 },
  },
  {
    "a team in step loses nothing",
    build = function(run)
      local master, worker = pair(run)
      run:parallel({ master, worker }, 0, 50)
      for i, thread in ipairs({ master, worker }) do
        thread
          :lock("!$omp critical", 4 * i, 4 * i + 1, { order = i })
          :unlock("!$omp critical", 4 * i + 2, 4 * i + 3, { order = i })
        thread
          :lock("omp_set_lock", 10 + 4 * i, 11 + 4 * i, { lock = 1, order = i })
          :unlock("omp_unset_lock", 12 + 4 * i, 13 + 4 * i, { lock = 1, order = i })
        thread
          :call("!$omp ordered", 25, 28)
          :call("!$omp barrier", 30, 32)
          :call("!$omp implicit barrier", 48, 50)
      end
    end,
    metrics = {
      omp_fork = 0,
      omp_join = 0,
      omp_ebarrier_wait = 0,
      omp_ibarrier_wait = 0,
      omp_idle_threads = 0,
      omp_lock_contention_critical = 0,
      omp_lock_contention_api = 0,
      omp_critical = 4,
      omp_lock_api = 4,
      omp_ordered = 6,
    },
    findings = { serial_code = 0, team_overhead = 0 },
  },
  {
    "threads that idle during MPI calls are no sign of serial code",
    trace = { ranks = 1 },
    build = function(run)
      local master, worker = pair(run)
      master:call("MPI_Init_thread", 0, 40):call("setup", 40, 60)
      run:parallel({ master, worker }, 60, 100)
    end,
    metrics = { omp_idle_threads = 60 },
    findings = { serial_code = 20 },
    check = function(result)
      H.equal(result:findings()[1].callpath.name, "setup")
    end,
  },
  {
    "a thread waits for the release of a critical section or a lock",
    build = function(run)
      local master, worker = pair(run)
      run:parallel({ master, worker }, 0, 50)
      master
        :lock("!$omp critical", 1, 2, { order = 1 })
        :unlock("!$omp critical", 10, 11, { order = 1 })
      worker
        :lock("!$omp critical", 3, 12, { order = 2 })
        :unlock("!$omp critical", 13, 14, { order = 2 })
      worker
        :lock("omp_set_lock", 20, 21, { lock = 1, order = 1 })
        :unlock("omp_unset_lock", 30, 31, { lock = 1, order = 1 })
      master:lock("omp_set_lock", 26, 32, { lock = 1, order = 2 })
    end,
    metrics = {
      omp_lock_contention_critical = { ["0.1 !$omp parallel/!$omp critical"] = 7 },
      omp_lock_contention_api = { ["0 !$omp parallel/omp_set_lock"] = 4 },
    },
  },
  {
    "created threads are waited for at mutexes, conditions and joins",
    build = function(run)
      local first, second = pair(run)
      first:create_thread(0, 1, second, 2, 60)
      second
        :lock("pthread_mutex_lock", 3, 4, { order = 1 })
        :unlock("pthread_mutex_unlock", 10, 11, { order = 1 })
      first
        :lock("pthread_mutex_lock", 5, 11, { order = 2 })
        :unlock("pthread_cond_wait", 12, 33, { order = 2 })
        :record("thread_acquire_lock", 33, { model = "pthread", lock_id = 0, order = 4 })
      second
        :lock("pthread_mutex_lock", 20, 21, { order = 3 })
        :unlock("pthread_mutex_unlock", 30, 31, { order = 3 })
      first:join_thread(48, 62, second)
    end,
    metrics = {
      pthread_lock_contention_mutex_lock = { ["0 pthread_mutex_lock"] = 5 },
      pthread_lock_contention_conditional = { ["0 pthread_cond_wait"] = 18 },
      pthread_join_wait = { ["0 pthread_join"] = 12 },
      pthread_management = 15,
      pthread_lock_api = 10,
      pthread_conditional = 21,
      pthread_synchronization = 31,
      pthread_time = 46,
    },
  },
  {
    "a free mutex and a finished thread hold nobody up",
    build = function(run)
      local first, second = pair(run)
      first:create_thread(0, 1, second, 2, 9)
      second
        :lock("pthread_mutex_lock", 3, 4, { order = 1 })
        :unlock("pthread_mutex_unlock", 5, 6, { order = 1 })
      first
        :lock("pthread_mutex_lock", 7, 8, { order = 2 })
        :unlock("pthread_mutex_unlock", 8, 9, { order = 2 })
        :lock("pthread_cond_timedwait", 10, 15, { order = 3 })
        :join_thread(20, 21, second)
    end,
    metrics = {
      pthread_lock_contention_mutex_lock = 0,
      pthread_lock_contention_conditional = 0,
      pthread_join_wait = 0,
    },
  },
  {
    "tasks that run inside a barrier are no part of its wait",
    build = function(run)
      local master, worker = pair(run)
      run:parallel({ master, worker }, 0, 50)
      master:create_task("a", 1, 2):create_task("b", 2, 3):call("!$omp implicit barrier", 30, 50)
      worker:call("!$omp implicit barrier", 2, 50):task("a", 5, 15):task("b", 20, 40)
    end,
    metrics = {
      omp_ibarrier_wait = 3 + 5,
      omp_barrier_tasks = 30,
      omp_tasks = 2,
      omp_stolen_tasks = 2,
      omp_tiny_tasks = 0,
      omp_tiny_task_creation = 0,
      omp_task_migrations = 0,
      delay_ompbarrier_aggregate = 8,
    },
    findings = { tiny_tasks = 0 },
  },
  {
    "a taskwait waits, between the tasks that it runs, for its own child on another thread",
    build = function(run)
      local master, worker = pair(run)
      run:parallel({ master, worker }, 0, 60)
      master
        :create_task("far", 1, 2)
        :create_task("near", 2, 3)
        :call("!$omp taskwait", 5, 42)
        :task("near", 7, 20)
      worker:task("far", 4, 30):create_task("grandchild", 10, 11):task("grandchild", 31, 40)
    end,
    metrics = {
      omp_taskwait_wait = 10,
      omp_taskwait = 24,
      omp_stolen_tasks = 1,
      omp_barrier_tasks = 0,
    },
  },
  {
    "a taskwait that runs its children itself does not wait, and tiny tasks do not pay",
    build = function(run)
      local master, worker = pair(run)
      run:parallel({ master, worker }, 0, 40)
      master
        :create_task("tiny", 0, 3)
        :create_task("large", 3, 6)
        :call("!$omp taskwait", 7, 30)
        :task("tiny", 8, 13)
        :task("large", 14, 20)
    end,
    metrics = {
      omp_taskwait_wait = 0,
      omp_stolen_tasks = 0,
      omp_tiny_tasks = 1,
      omp_tiny_task_creation = 3,
    },
    findings = { tiny_tasks = 3 },
  },
  {
    "a task keeps its children when it moves to another thread",
    build = function(run)
      local master, worker = pair(run)
      run:parallel({ master, worker }, 0, 60)
      master
        :create_task("untied", 0, 1)
        :task("untied", 2, 10, { suspend = true })
        :create_task("child", 3, 4)
        :task("child", 11, 30)
      worker:task("untied", 12, 40):call("!$omp taskwait", 14, 31)
    end,
    metrics = { omp_task_migrations = { ["0.1 " .. PARALLEL] = 1 }, omp_taskwait_wait = 16 },
  },
  {
    "a smaller team leaves threads out, and a nested one waits in its own barrier",
    build = function(run)
      local threads = { run:rank(0), run:rank(0, 1), run:rank(0, 2) }
      run:parallel(threads, 0, 10)
      run:parallel({ threads[1] }, 10, 25)
      run:parallel({ threads[1], threads[2] }, 30, 50)
      run:parallel({ threads[2], run:rank(0, 3) }, 32, 48)
      threads[2]:call("!$omp implicit barrier", 40, 48)
      run:rank(0, 3):call("!$omp implicit barrier", 46, 48)
    end,
    metrics = {
      omp_small_teams = 2 * 15 + 20,
      omp_nested_teams = 1,
      omp_ibarrier_wait = { ["0.1 !$omp parallel/!$omp parallel/!$omp implicit barrier"] = 6 },
    },
    findings = { small_teams = 50 },
  },
}
