-- OpenMP's teams and tasks, created threads and locks, for earl.test.
---@diagnostic disable: invisible -- The files of earl.test share its private fields.

local core = require "earl.core"

---@class earl.test.Builder
local Builder = require "earl.test.builder"
---@class earl.test.Location
local Location = require "earl.test.location"

---@class earl.test.Team
---@field enter? integer|integer[] When the threads enter the region, all or each; by default at the fork.
---@field leave? integer|integer[] When they leave it; by default at the join.
---@field call? string The region, in place of "!$omp parallel".

---@param times? integer|integer[]
---@param index integer
---@return integer?
local function time_of(times, index)
  if type(times) == "table" then return times[index] end
  return times
end

---Adds a parallel region, which the first of `threads` forks and joins.
---What the threads do between those times lies inside it.
---```lua
---local run = require("earl.test").trace()
---local master, worker = run:rank(0, 0), run:rank(0, 1)
---run:parallel({ master, worker }, 0, 50, { enter = { 1, 3 } })
---master:call("!$omp barrier", 10, 30)
---worker:call("!$omp barrier", 25, 30)
---```
---@param threads earl.test.Location[]
---@param fork integer
---@param join integer
---@param options? earl.test.Team
---@return integer team The id of its communicator.
function Builder:parallel(threads, fork, join, options)
  options = core.options(options, { "enter", "leave", "call" })
  local team = self:comm_of("openmp", threads)
  threads[1]:finish(fork):record("thread_fork", fork, { model = "openmp", threads = #threads })
  threads[1]:defer("thread_join", join, { model = "openmp" })
  for i, thread in ipairs(threads) do
    local enter, leave = time_of(options.enter, i) or fork, time_of(options.leave, i) or join
    thread:finish(enter):record("thread_team_begin", enter, { communicator = team })
    local implicit = { communicator = team, creator_rank = i - 1, generation = 0 }
    local span = thread:defer("thread_team_end", leave, { communicator = team })
    span.team, span.task = implicit, implicit
    thread:call(options.call or "!$omp parallel", enter, leave)
  end
  return team
end

---The fields that name the implicit task of a location's team, or the task that it runs.
---@param location earl.test.Location
---@param which "team"|"task"
---@return table
local function innermost(location, which)
  for i = #location.spans, 1, -1 do
    if location.spans[i][which] then return location.spans[i][which] end
  end
  error("tasks belong inside a parallel region", 3)
end

---Adds a call that creates an OpenMP task, for any thread of the team to run by its name.
---```lua
---local run = require("earl.test").trace()
---run:parallel({ run:rank(0) }, 0, 20)
---run:rank(0):create_task("a", 1, 2)
---```
---@param name string
---@param start integer
---@param stop integer
---@return earl.test.Location
function Location:create_task(name, start, stop)
  self:call("!$omp create task", start, stop)
  local team = innermost(self, "team")
  local created = self.builder:once("tasks of " .. self.id, function()
    return {}
  end)
  created[#created + 1] = name
  local task =
    { communicator = team.communicator, creator_rank = team.creator_rank, generation = #created }
  self.builder.known["task " .. name] = task
  return self:record("thread_task_create", start, task)
end

---Adds a stretch in which this thread runs a task, and then switches back.
---```lua
---local run = require("earl.test").trace()
---run:parallel({ run:rank(0) }, 0, 20)
---run:rank(0):create_task("a", 1, 2):call("!$omp taskwait", 3, 10):task("a", 4, 9)
---```
---@param name string
---@param start integer
---@param stop integer
---@param options? { call: string?, suspend: boolean? } With `suspend`, it goes on later, perhaps elsewhere.
---@return earl.test.Location
function Location:task(name, start, stop, options)
  options = core.options(options, { "call", "suspend" })
  local task = assert(self.builder.known["task " .. name], "no such task was created")
  self:finish(start):record("thread_task_switch", start, task)
  self:defer("thread_task_switch", stop, innermost(self, "task")).task = task
  if not options.suspend then self:defer("thread_task_complete", stop, task) end
  return self:call(options.call or "!$omp task", start, stop)
end

---@class earl.test.Lock
---@field order integer Counts the acquisitions of the lock; a release has that of its acquisition.
---@field lock? integer By default 0.

---@param call string
---@param options earl.test.Lock
---@return table
local function lock_fields(call, options)
  core.options(options, { "lock", "order" })
  local model = call:find("^pthread_") and "pthread" or "openmp"
  return { model = model, lock_id = options.lock or 0, order = options.order }
end

---Adds a call that acquires a lock as it ends.
---```lua
---require("earl.test").trace():rank(0):lock("pthread_mutex_lock", 0, 5, { order = 1 })
---```
---@param call string
---@param start integer
---@param stop integer
---@param options earl.test.Lock
---@return earl.test.Location
function Location:lock(call, start, stop, options)
  return self
    :call(call, start, stop)
    :record("thread_acquire_lock", stop, lock_fields(call, options))
end

---Adds a call that releases a lock as it starts.
---```lua
---require("earl.test").trace():rank(0):unlock("omp_unset_lock", 8, 9, { order = 1 })
---```
---@param call string
---@param start integer
---@param stop integer
---@param options earl.test.Lock
---@return earl.test.Location
function Location:unlock(call, start, stop, options)
  return self
    :call(call, start, stop)
    :record("thread_release_lock", start, lock_fields(call, options))
end

---The fields that tie together the four records of a created thread.
---@param thread earl.test.Location
---@return table
local function contingent(thread)
  local builder = thread.builder
  local comm = builder:comm_of("pthread", { builder:rank(thread.rank), thread })
  return { communicator = comm, sequence = thread.id >> 32 }
end

---Adds a call of pthread_create, and the thread's life from `begins` to `ends`.
---```lua
---local run = require("earl.test").trace()
---run:rank(0):create_thread(1, 2, run:rank(0, 1), 3, 20)
---run:rank(0, 1):call("work", 3, 20)
---```
---@param start integer
---@param stop integer
---@param thread earl.test.Location
---@param begins integer
---@param ends integer
---@return earl.test.Location
function Location:create_thread(start, stop, thread, begins, ends)
  local fields = contingent(thread)
  thread:finish(begins):record("thread_begin", begins, fields):defer("thread_end", ends, fields)
  return self:call("pthread_create", start, stop):record("thread_create", start, fields)
end

---Adds a call of pthread_join.
---```lua
---local run = require("earl.test").trace()
---run:rank(0):create_thread(1, 2, run:rank(0, 1), 3, 20):join_thread(5, 21, run:rank(0, 1))
---```
---@param start integer
---@param stop integer
---@param thread earl.test.Location
---@return earl.test.Location
function Location:join_thread(start, stop, thread)
  return self:call("pthread_join", start, stop):record("thread_wait", stop, contingent(thread))
end
