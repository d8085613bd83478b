-- Random programs with every kind of edge, and a simulator that records them as one producer would.
local test = require "earl.test"

local M = {}

-- Work comes in units that dwarf all latencies, so that two paths are hardly ever equally long.
local UNIT, LATENCY, RANKS = 1000000, 3, 3
M.RANKS = RANKS

local function work(used)
  local units
  repeat
    units = math.random(5000)
  until not used[units]
  used[units] = true
  return { name = "f" .. math.random(3), ticks = 2 * UNIT * units }
end

local kinds =
  { "work", "work", "work", "message", "request", "poll", "MPI_Barrier", "MPI_Allreduce" }
table.move(
  { "MPI_Bcast", "MPI_Iallreduce", "team", "task", "kernel", "window" },
  1,
  6,
  #kinds + 1,
  kinds
)

-- A list of operations, in an order in which they can run. With `splits`, some reductions are on
-- only two ranks.
function M.generate(seed, length, splits)
  math.randomseed(seed)
  local program, used = {}, {}
  for i = 1, length do
    local rank = math.random(0, RANKS - 1)
    local kind = i <= #kinds and kinds[i] or kinds[math.random(#kinds)]
    program[i] = { kind = kind, rank = rank, other = (rank + math.random(RANKS - 1)) % RANKS }
    program[i].is_split = splits and kind == "MPI_Allreduce" and math.random(3) == 1
    for j = 1, 4 do
      program[i][j] = work(used)
    end
  end
  return program
end

local function unchanged(name)
  return name
end

-- How each producer spells an MPI call, and which collectives it records.
M.producers = {
  ["Score-P 7"] = { spell = unchanged, blocking = true },
  ["Score-P 9"] = {
    spell = unchanged,
    blocking = true,
    immediate = true,
    sync = "DEVICE SYNCHRONIZE",
  },
  TAU = {
    spell = function(name)
      return name .. "()"
    end,
    plain = true,
  },
  Fortran = {
    spell = function(name)
      return name:lower() .. "_"
    end,
    plain = true,
    blocking = true,
  },
}

local Run = {}
Run.__index = Run

function Run:name(call)
  local name = self.producer.spell(call)
  if self.producer.plain and not self.named[name] then
    self.named[name] = self.trace:region(name, { paradigm = "user", role = "function" })
  end
  return name
end

-- Moves a rank's clock to `stop`, and returns its first thread with the two times.
function Run:spend(rank, stop)
  local start = self.now[rank]
  self.now[rank] = stop
  return self.trace:rank(rank), start, stop
end

function Run:ticks(piece, rank, name)
  local ticks = piece.ticks * self.scale(name or piece.name, rank)
  return math.floor(ticks + 0.5)
end

function Run:compute(rank, piece)
  local thread, start, stop = self:spend(rank, self.now[rank] + self:ticks(piece, rank))
  thread:call(piece.name, start, stop)
end

function Run:work(step)
  self:compute(step.rank, step[1])
end

-- Returns when the message arrives.
function Run:send(step)
  self:compute(step.rank, step[1])
  local thread, sent = self:spend(step.rank, self.now[step.rank])
  thread:send(sent, sent, { to = step.other, call = self:name("MPI_Send") })
  return math.max(sent + LATENCY, self.now[step.other])
end

function Run:message(step)
  local thread, start, stop = self:spend(step.other, self:send(step))
  thread:recv(start, stop, { from = step.rank, call = self:name("MPI_Recv") })
end

function Run:post(step)
  local thread, now = self:spend(step.other, self.now[step.other])
  thread:recv(now, now, { from = step.rank, request = 1, call = self:name("MPI_Irecv") })
  self:compute(step.other, step[2])
end

function Run:request(step)
  self:post(step)
  local thread, start, stop = self:spend(step.other, self:send(step))
  thread:wait(start, stop, { 1, call = self:name("MPI_Wait") })
end

function Run:poll(step)
  self:post(step)
  local thread, start, stop = self:spend(step.other, self:send(step))
  local pause = (stop - start) // 4
  thread:call("poll", start, stop + 1)
  self.now[step.other] = stop + 1
  for i = 0, stop > start and 2 or -1 do
    thread:wait(
      start + i * pause,
      start + i * pause + pause // 2,
      { tested = { 1 }, call = self:name("MPI_Test") }
    )
  end
  thread:wait(stop, stop, { 1, call = self:name("MPI_Test") })
end

function Run:collective(step)
  local members = step.is_split
      and { math.min(step.rank, step.other), math.max(step.rank, step.other) }
    or { 0, 1, 2 }
  local needed, options = 0, { operation = step.kind:sub(5):lower() }
  for i, rank in ipairs(members) do
    self:compute(rank, step[i])
    if step.kind ~= "MPI_Bcast" or rank == step.rank then
      needed = math.max(needed, self.now[rank])
    end
  end
  options.comm, options.root =
    step.is_split and self.trace:comm(members) or nil, step.kind == "MPI_Bcast" and step.rank or nil
  for _, rank in ipairs(members) do
    local thread, start, stop = self:spend(rank, math.max(needed, self.now[rank]) + LATENCY)
    if self.producer.blocking then
      thread:collective(self:name(step.kind), start, stop, options)
    else
      thread:call(self:name(step.kind), start, stop)
    end
  end
end
Run.MPI_Barrier, Run.MPI_Allreduce, Run.MPI_Bcast = Run.collective, Run.collective, Run.collective

function Run:MPI_Iallreduce(step)
  local needed, start_call, wait_call = 0, self:name("MPI_Iallreduce"), self:name("MPI_Wait")
  for rank = 0, RANKS - 1 do
    self:compute(rank, step[rank + 1])
    local thread, now = self:spend(rank, self.now[rank])
    needed = math.max(needed, now)
    if self.producer.immediate then
      thread:collective(start_call, now, now, { operation = "allreduce", request = 2 })
    else
      thread:call(start_call, now, now)
    end
    self:compute(rank, step[(rank + 1) % RANKS + 2])
  end
  for rank = 0, RANKS - 1 do
    local thread, start, stop = self:spend(rank, math.max(needed, self.now[rank]) + LATENCY)
    thread:wait(start, stop, { self.producer.immediate and 2 or nil, call = wait_call })
  end
end

-- Opens a team of two that lasts until `stop`.
function Run:in_team(rank, stop)
  local master, start = self:spend(rank, stop)
  local worker = self.trace:rank(rank, 1)
  self.trace:parallel({ master, worker }, start, stop)
  return master, worker, start
end

-- Both threads work, take a lock in turn, and meet in a barrier.
function Run:team(step)
  local rank, start = step.rank, self.now[step.rank]
  local asks = { start + self:ticks(step[1], rank), start + self:ticks(step[2], rank) }
  local first_frees = asks[1] + self:ticks(step[3], rank)
  local second_gets = math.max(asks[2], first_frees)
  local second_frees = second_gets + self:ticks(step[4], rank)
  local threads = { self:in_team(rank, second_frees + LATENCY) }
  for i, times in ipairs({ { asks[1], first_frees }, { second_gets, second_frees } }) do
    self.turns = self.turns + 1
    local lock = { order = self.turns }
    threads[i]:call(step[i].name, start, asks[i]):lock("omp_set_lock", asks[i], times[1], lock)
    threads[i]
      :call(step[i + 2].name, times[1], times[2])
      :unlock("omp_unset_lock", times[2], times[2], lock)
    threads[i]:call("!$omp implicit barrier", times[2], second_frees + LATENCY)
  end
end

-- The worker runs a task from its barrier, while the master works and then waits for it.
function Run:task(step)
  local rank = step.rank
  local created = self.now[rank] + self:ticks(step[1], rank)
  local done, waits = created + self:ticks(step[2], rank), created + self:ticks(step[3], rank)
  local goes_on = math.max(done, waits)
  local arrives = goes_on + self:ticks(step[4], rank)
  local master, worker, start = self:in_team(rank, arrives + LATENCY)
  self.tasks = self.tasks + 1
  local task = tostring(self.tasks)
  master:call(step[1].name, start, created):create_task(task, created, created)
  master:call(step[3].name, created, waits):call("!$omp taskwait", waits, goes_on)
  master
    :call(step[4].name, goes_on, arrives)
    :call("!$omp implicit barrier", arrives, arrives + LATENCY)
  worker
    :call("!$omp implicit barrier", start, arrives + LATENCY)
    :task(task, created, done, { call = step[2].name })
end

-- Two kernels queue on a stream, while the host works between their launches and before it waits.
function Run:kernel(step)
  local rank, free = step.rank, 0
  for i = 1, 2 do
    local host, launched = self:spend(rank, self.now[rank] + 1)
    local start = math.max(launched + 1, free)
    free = start + self:ticks(step[i], rank, "kernel")
    host:call("cudaLaunchKernel", launched, launched + 1)
    self.trace:stream(rank):call("kernel", start, free)
    self:compute(rank, step[i + 2])
  end
  local host, start, stop = self:spend(rank, math.max(free, self.now[rank]) + LATENCY)
  host:call(self.producer.sync or "cudaDeviceSynchronize", start, stop)
end

-- Two ranks hold the lock of a window in turn.
function Run:window(step)
  for i, rank in ipairs({ step.rank, step.other }) do
    local thread, asked, granted =
      self:spend(rank, math.max(self.now[rank], self.unlocked) + LATENCY)
    thread:rma("MPI_Win_lock", asked, granted, { target = 0 })
    self:compute(rank, step[i])
    self.unlocked = self.now[rank]
    thread:rma("MPI_Win_unlock", self.unlocked, self.unlocked, { target = 0 })
  end
end

-- Runs a program, and returns its trace and its length in seconds. `scale(name, rank)` changes work.
function M.record(program, producer, scale)
  local self = setmetatable({ now = {}, named = {}, turns = 0, tasks = 0, unlocked = 0 }, Run)
  self.trace = test.trace({ ranks = RANKS, resolution = 1000000000 })
  self.producer = M.producers[producer or "Score-P 9"]
  self.scale = scale or function()
    return 1
  end
  if self.producer.sync then
    self.trace:region(self.producer.sync, { paradigm = "cuda", role = "implicit_barrier" })
  end
  for rank = 0, RANKS - 1 do
    self.now[rank] = 0
    self:compute(rank, { name = "setup", ticks = 2 * UNIT * (rank + 1) })
  end
  for _, step in ipairs(program) do
    self[step.kind](self, step)
  end
  return self.trace:open(), math.max(table.unpack(self.now, 0, RANKS - 1)) / 1e9
end

return M
