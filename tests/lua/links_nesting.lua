-- Visits, call paths, counters and teams, against what a simulation knows of them.
local Sim = require "simulation"
local pick = Sim.pick

local function copy(list)
  return table.move(list, 1, #list, 1, {})
end

-- Leaves may name any region, or come with none open, and regions may stay open.
local function nest_randomly(sim)
  local visits = {}
  for _ = 1, 300 do
    local thread, dice = pick(sim.threads), math.random(10)
    thread.stack = thread.stack or {}
    local stack, record = thread.stack, nil
    local inner = stack[#stack]
    if dice <= 4 then
      local name = pick({ "a", "b", "c/d" })
      record = sim:enter(thread, name)
      record.name, record.caller, record.inside = name, inner, 0
      record.path = (inner and inner.path .. "/" or "") .. name
      inner, stack[#stack + 1], visits[#visits + 1] = record, record, record
    elseif dice <= 8 then
      record = sim:leave(thread, dice < 8 and inner and inner.name or "b")
      if inner then table.remove(stack).leave = record end
    else
      record = sim:emit(thread, "mpi_request_test", { request_id = 1 })
    end
    record.visit, record.stack = inner, copy(stack)
  end
  return visits
end

local function note_nesting(record)
  local visit, is, records = record.visit, record.is, record.thread.records
  is.prev, is.next = records[record.index - 1], records[record.index + 1]
  if not visit then return end
  is.enter, is.leave, is.caller = visit, visit.leave, visit.caller
  is["region.name"], is["callpath.path"] = visit.name, visit.path
end

-- Returns the visits, the exclusive and the inclusive time of each call path.
local function note_times(visits)
  local profile = {}
  for i = #visits, 1, -1 do
    local visit = visits[i]
    local records = visit.thread.records
    local duration = (visit.leave or records[#records]).ticks - visit.ticks
    visit.is["visit.duration"], visit.is["visit.exclusive"] = duration, duration - visit.inside
    if visit.caller then visit.caller.inside = visit.caller.inside + duration end
    local sums = profile[visit.path] or { 0, 0, 0 }
    profile[visit.path] = { sums[1] + 1, sums[2] + duration - visit.inside, sums[3] + duration }
  end
  return profile
end

Sim.test("regions nest as a plain stack has it", { ranks = 3, ties = true }, function(sim)
  local visits = nest_randomly(sim)
  local profile = note_times(visits)
  for position, record in ipairs(Sim.sorted(sim.records)) do
    record.is.pos = position
    note_nesting(record)
  end
  local trace <close> = sim:check({ "enter", "leave", "caller", "prev", "next", "callpath.path" })
  for _, record in ipairs(sim.records) do
    sim:expect(record, "stack", record.event:stack(), record.stack)
    sim:expect(record, "position", trace[record.is.pos], record)
  end
  for _, visit in ipairs(visits) do
    local path = visit.event.callpath
    sim:expect(
      visit,
      "profile",
      { path.visits, path.exclusive, path.inclusive },
      profile[visit.path]
    )
  end
end)

-- A reading has the timestamp of its event, and is written before or after it.
local function counted(sim, thread, kind, name)
  thread.cycles = (thread.cycles or (1 << 60)) + math.random(100)
  sim.now = sim.now + 1
  local function read()
    local at = thread.at
    at:counters(sim.now, { cycles = thread.cycles, heat = thread.cycles % 1024 / 4 })
    local record = { kind = "metric", thread = thread, index = #at.events, is = {} }
    table.insert(thread.records, record)
  end
  if thread.number == 1 then
    local record = sim[kind](sim, thread, name)
    read()
    return record, thread.cycles
  end
  local ticks, record = sim.now, nil
  read()
  record = sim[kind](sim, thread, name)
  record.ticks, thread.at.events[record.index].ticks, sim.now = ticks, ticks, ticks
  return record, thread.cycles
end

Sim.test("a counter grows by what its readings say", { ranks = 3 }, function(sim)
  local function visit(thread, depth)
    local enter, from = counted(sim, thread, "enter", "work")
    local inside = 0
    for _ = 1, math.random(0, depth) do
      inside = inside + visit(thread, depth - 1)
    end
    local _, to = counted(sim, thread, "leave", "work")
    enter.cycles, enter.is["counter[heat]"] = from, from % 1024 / 4
    enter.is["visit.inclusive[cycles]"] = to - from
    enter.is["visit.exclusive[cycles]"] = to - from - inside
    return to - from
  end
  for _ = 1, 8 do
    visit(sim.threads[math.random(2)], 3)
  end
  local unread = sim:call(sim.threads[3], "work", "omp_join")
  local _ <close> = sim:check({})
  for _, enter in
    ipairs(Sim.only(sim.records, function(record)
      return record.cycles
    end))
  do
    local growth = enter.is["visit.inclusive[cycles]"]
    sim:expect(enter, "value", enter.event:counter("cycles"), enter.cycles)
    sim:expect(enter, "growth", enter.event.visit:counter("cycles"), growth)
  end
  sim:expect(unread, "value", unread.event:counter("cycles"), nil)
  sim:expect(unread, "growth", unread.event["visit.inclusive[cycles]"], nil)
  sim:expect(unread, "another counter", unread.event["counter[absent]"], nil)
end)

-- A thread's context is the team that it is in, and the Enters that it stands on, inherited ones too.
local function note_context(record, context, team)
  record.inherited, record.team = copy(context.stack), team or context.team
  return record
end

local function inside(sim, thread, context, name, body)
  local enter = sim:enter(thread, name)
  local inner = { team = context.team, stack = copy(context.stack) }
  inner.path = (context.path and context.path .. "/" or "") .. name
  table.insert(inner.stack, enter)
  note_context(enter, inner).is["callpath.path"] = inner.path
  body(inner)
  return enter, note_context(sim:leave(thread, name), context)
end

local run_team

local function run_member(sim, thread, context, team, idle)
  local begin = sim:emit(thread, "thread_team_begin", { communicator = team.comm })
  table.insert(team.starts, note_context(begin, context, team))
  inside(
    sim,
    thread,
    { team = team, stack = context.stack, path = context.path },
    "!$omp parallel",
    function(inner)
      for _, arrivals in ipairs(team.barriers) do
        if #idle > 0 and math.random(3) == 1 then run_team(sim, thread, inner, idle) end
        local enter, leave = inside(sim, thread, inner, "!$omp barrier", function() end)
        table.insert(arrivals, enter)
        enter.is["collective.members.start"], leave.is["collective.members.start"] =
          arrivals, arrivals
      end
    end
  )
  sim:emit(thread, "thread_team_end", { communicator = team.comm }).team = team
end

function run_team(sim, master, context, idle)
  local members, places, rest = { master }, { master.at }, copy(idle)
  for i = 2, math.random(1, math.min(3, #idle + 1)) do
    members[i] = Sim.take(rest)
    places[i] = members[i].at
  end
  local team = { comm = sim.run:comm_of("openmp", places), starts = {}, barriers = { {}, {} } }
  team.fork = note_context(sim:emit(master, "thread_fork", { model = "openmp" }), context, team)
  for _, member in ipairs(members) do
    run_member(sim, member, context, team, rest)
  end
  team.join = note_context(sim:emit(master, "thread_join", { model = "openmp" }), context, team)
end

Sim.test("nested teams know their forks, members and barriers", { threads = 5 }, function(sim)
  local master, workers = sim.threads[1], table.move(sim.threads, 2, 5, 1, {})
  inside(sim, master, { stack = {} }, "main", function(main)
    for _ = 1, 5 do
      inside(sim, master, main, pick({ "solve", "update" }), function(context)
        run_team(sim, master, context, workers)
      end)
    end
  end)
  for _, record in ipairs(sim.records) do
    local team, is = record.team, record.is
    if team then
      is.fork, is.join, is["team.members.start"] = team.fork, team.join, team.starts
    end
  end
  local _ <close> = sim:check({ "fork", "join", "team.members.start", "collective.members.start" })
  for _, record in ipairs(sim.records) do
    if record.inherited then
      sim:expect(record, "inherited stack", record.event:inherited_stack(), record.inherited)
    end
  end
end)
