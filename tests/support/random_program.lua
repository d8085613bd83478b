-- Random MPI programs, a simulator that runs them, and the plainest model of their delay costs.
local test = require "earl.test"

local M = {}
local LATENCY, REDUCTION = 3, 2

local function random_members(ranks)
  local members = {}
  for rank = 0, ranks - 1 do
    if math.random(3) > 1 then members[#members + 1] = rank end
  end
  return #members > 1 and members or { 0, ranks - 1 }
end

-- A list of operations, in an order in which they can run. Most messages go between neighbours, so
-- that the others end long intervals.
function M.generate(seed, ranks, length)
  math.randomseed(seed)
  local program = { ranks = ranks }
  for i = 1, length do
    local rank, choice = math.random(0, ranks - 1), math.random(100)
    if choice <= 55 then
      program[i] = { rank = rank, work = "f" .. math.random(3), ticks = 2 * math.random(20) }
    elseif choice <= 99 - seed % 2 * 8 then
      local distance = choice <= 75 and 1 or math.random(ranks - 1)
      program[i] = { rank = rank, to = (rank + distance) % ranks }
    else
      program[i] = { members = random_members(ranks) }
    end
  end
  return program
end

local Simulation = {}
Simulation.__index = Simulation

-- Notes a call, and returns the location to record it on with its two times.
function Simulation:spend(rank, name, stop)
  local start, skew = self.now[rank], self.skew(rank)
  self.now[rank] = stop
  table.insert(self.calls[rank], { name = name, start = start, stop = stop })
  return self.run:rank(rank), start + skew, stop + skew
end

function Simulation:sync_point(rank, point)
  point.rank, point.cut, point.wait = rank, self.now[rank], point.wait or 0
  table.insert(self.points[rank], point)
  point.index, point.inherited = #self.points[rank], {}
  if point.wait > 0 then table.insert(self.waits, point) end
  return point
end

function Simulation:message(from, to)
  local sent, posted = self.now[from], self.now[to]
  if sent > posted then
    local cause =
      self:sync_point(from, { peers = { [to] = true }, name = "MPI_Send", resume = sent })
    local point = { peers = { [from] = true }, name = "MPI_Recv", resume = sent, cause = cause }
    point.kind, point.wait = "latesender", sent - posted
    self:sync_point(to, point)
  end
  local sender, start, stop = self:spend(from, "MPI_Send", sent)
  sender:send(start, stop, { to = to })
  local receiver, enter, leave = self:spend(to, "MPI_Recv", math.max(posted, sent + LATENCY))
  receiver:recv(enter, leave, { from = from })
end

function Simulation:reduction(members)
  local last, peers = members[1], {}
  for _, rank in ipairs(members) do
    last, peers[rank] = self.now[rank] > self.now[last] and rank or last, true
  end
  local comm, stop = self.run:comm(members), self.now[last] + REDUCTION
  local cause = self:sync_point(last, { peers = peers, name = "MPI_Allreduce", resume = stop })
  for _, rank in ipairs(members) do
    if rank ~= last then
      local point = { peers = peers, name = "MPI_Allreduce", resume = stop, cause = cause }
      point.kind, point.wait = "n2n", cause.cut - self.now[rank]
      self:sync_point(rank, point)
    end
    local location, enter, leave = self:spend(rank, "MPI_Allreduce", stop)
    location:collective("MPI_Allreduce", enter, leave, { comm = comm })
  end
end

-- Runs a program. `options.scale(operation)` changes its work, and `options.skew(rank)` its clocks.
function M.simulate(program, options)
  options = options or {}
  local self = setmetatable({ now = {}, calls = {}, points = {}, waits = {} }, Simulation)
  self.run = test.trace({ ranks = program.ranks })
  self.skew = options.skew or function()
    return 0
  end
  for rank = 0, program.ranks - 1 do
    self.now[rank], self.calls[rank], self.points[rank] = 0, {}, {}
  end
  for _, step in ipairs(program) do
    if step.work then
      local ticks = math.tointeger(step.ticks * (options.scale and options.scale(step) or 1))
      local location, start, stop = self:spend(step.rank, step.work, self.now[step.rank] + ticks)
      location:call(step.work, start, stop)
    elseif step.to then
      self:message(step.rank, step.to)
    else
      self:reduction(step.members)
    end
  end
  self.runtime = math.max(table.unpack(self.now, 0, program.ranks - 1))
  return self
end

-- The work before a sync point since its location last met `peer`, and the waits in between.
function Simulation:interval(point, peer)
  local points, work, inside, start = self.points[point.rank], {}, {}, nil
  for i = point.index - 1, 1, -1 do
    start = points[i].peers[peer] and points[i] or nil
    if start then break end
    inside[#inside + 1] = points[i]
    work[points[i].name] = (work[points[i].name] or 0) - points[i].wait
  end
  if start then work[start.name] = (work[start.name] or 0) - (start.resume - start.cut) end
  for _, call in ipairs(self.calls[point.rank]) do
    if call.start >= (start and start.cut or 0) and call.stop <= point.cut then
      work[call.name] = (work[call.name] or 0) + call.stop - call.start
    end
  end
  return work, inside
end

local function add(sums, key, amount)
  sums[key] = (sums[key] or 0) + amount
end

-- Returns the values of each metric, with keys as earl.test has them.
function Simulation:delay_costs()
  local costs = {}
  for _, kind in ipairs({ "latesender", "n2n" }) do
    costs["delay_" .. kind], costs["delay_" .. kind .. "_longterm"] = {}, {}
  end
  for i = #self.waits, 1, -1 do
    local wait, delays, total = self.waits[i], {}, 0
    local own = self:interval(wait, wait.cause.rank)
    local work, inside = self:interval(wait.cause, wait.rank)
    for name, ticks in pairs(work) do
      delays[wait.cause.rank .. " " .. name] = math.max(0, ticks - math.max(0, own[name] or 0))
      total = total + delays[wait.cause.rank .. " " .. name]
    end
    for _, point in ipairs(inside) do
      total = total + point.wait
    end
    local share = math.min(wait.wait / total, wait.kind == "latesender" and 1 or math.huge)
    for key, ticks in pairs(total > 0 and delays or {}) do
      add(costs["delay_" .. wait.kind], key, share * ticks)
      for kind, cost in pairs(wait.inherited) do
        add(costs["delay_" .. kind .. "_longterm"], key, cost * ticks / total)
      end
    end
    for _, point in ipairs(total > 0 and inside or {}) do
      add(point.inherited, wait.kind, share * point.wait)
      for kind, cost in pairs(wait.inherited) do
        add(point.inherited, kind, cost * point.wait / total)
      end
    end
  end
  return costs
end

return M
