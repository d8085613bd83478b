-- What `earl view` sends to the page, against the selections for the same windows.
local H = require "harness"
local Server = require "server"
local earl = require "earl"
local late_run = require "late_run"
local random_program = require "random_program"
local test = require "earl.test"

local STENCIL = H.fixture("stencil")

local function rows(list, width)
  local at = 1 - width
  return function()
    at = at + width
    if list[at] then return table.unpack(list, at, at + width - 1) end
  end
end

local function sorted(list)
  table.sort(list)
  return list
end

local function line(...)
  return table.concat({ ... }, " ")
end

-- A window in ticks since the first event, of any length from the whole run down.
local function random_window(trace)
  local ticks = math.floor(trace.duration * trace.resolution + 0.5)
  local length = math.max(1, math.floor(ticks * 0.001 ^ math.random()))
  local from = math.random(0, ticks - length)
  return from, from + length
end

local function filter(trace, from, to, location)
  return { from = from / trace.resolution, to = to / trace.resolution, location = location }
end

-- The waits that a picture shows: each once, under its most general name.
local function waits_in(trace, window)
  local waits = {}
  for wait in trace:waits(window):each() do
    if not wait.is_refinement and wait.duration > 0 then waits[#waits + 1] = wait end
  end
  return waits
end

local function check_bins(trace, scene, lane, location)
  local first = trace[1].ticks
  for column, _, waiting, a, b, c, d, e, f, g in rows(lane.bins, 10) do
    local length = scene.to - scene.from
    local from, to =
      scene.from + length * column // scene.columns,
      scene.from + length * (column + 1) // scene.columns
    local window, expected = filter(trace, from, to, location), { 0, 0, 0, 0, 0, 0, 0 }
    for _, row in ipairs(trace:visits(window):by("callpath"):sum("exclusive")) do
      local activity = scene.activity_of[row.callpath.number] + 1
      expected[activity] = expected[activity] + 1000 * row.sum * trace.resolution / (to - from)
    end
    for activity, share in ipairs({ a, b, c, d, e, f, g }) do
      assert(math.abs(share - expected[activity]) < 0.51, line(activity, share, expected[activity]))
    end
    local waits, reach, covered = waits_in(trace, window), from, 0
    table.sort(waits, function(x, y)
      return x.from_ticks < y.from_ticks
    end)
    for _, wait in ipairs(waits) do
      local stop = math.min(to, wait.to_ticks - first)
      covered = covered + math.max(0, stop - math.max(reach, wait.from_ticks - first))
      reach = math.max(reach, stop)
    end
    assert(math.abs(waiting - 1000 * covered / (to - from)) < 0.51, line(waiting, covered))
  end
end

-- A lane has exactly the visits and waits of the window; or, if it is binned, the long ones. What
-- only touches an end of the window may be there or not.
local function check_lane(trace, scene, lane)
  local location, first = trace.locations[lane.location + 1], trace[1].ticks
  local window = filter(trace, scene.from, scene.to, location)
  local shortest = lane.exact and 0 or (scene.to - scene.from) // scene.columns + 1
  local found, expected, binned = {}, {}, {}
  local function add(list, start, length, ...)
    if start < scene.to and start + length > scene.from then
      list[#list + 1] = line(start, length, ...)
    end
  end
  for start, length, callpath in rows(lane.visits, 5) do
    add(found, start, length, "visit", callpath)
  end
  for start, length in rows(lane.waits, 5) do
    add(found, start, length, "wait")
  end
  for column in rows(lane.bins, 10) do
    binned[column] = true
  end
  for visit in trace:visits(window):each() do
    local start = visit.enter.ticks - first
    local length = math.floor(visit.duration * trace.resolution + 0.5)
    if length >= shortest then
      add(expected, start, length, "visit", visit.callpath.number)
    elseif start >= scene.from and start < scene.to then
      local column = ((start - scene.from + 1) * scene.columns - 1) // (scene.to - scene.from)
      assert(binned[column], "a short visit is in no bin")
    end
  end
  for _, wait in ipairs(waits_in(trace, window)) do
    local length = wait.to_ticks - wait.from_ticks
    if length >= shortest then add(expected, wait.from_ticks - first, length, "wait") end
  end
  H.equal(sorted(found), sorted(expected))
  check_bins(trace, scene, lane, location)
end

local function check_messages(trace, scene, is_shown)
  local first, found, expected = trace[1].ticks, {}, {}
  for sender, sent, receiver, received, _, bytes in rows(scene.messages, 6) do
    found[#found + 1] = line(sender, sent, receiver, received, bytes)
  end
  local function is_in_sight(event)
    return is_shown[event.location.number]
      and event.ticks - first >= scene.from
      and event.ticks - first <= scene.to
  end
  for m in trace:messages():each() do
    if is_in_sight(m.send) or is_in_sight(m.recv) then
      expected[#expected + 1] = line(
        m.send.location.number,
        m.send.ticks - first,
        m.recv.location.number,
        m.recv.ticks - first,
        m.bytes
      )
    end
  end
  H.equal(sorted(found), sorted(expected))
end

local function check_range(trace, server, window)
  local range, waited = server:ask("range", window), 0
  local expected = {}
  for _, row in ipairs(trace:visits(window):by("region"):sum("exclusive")) do
    expected[row.region] = row.sum
  end
  for _, row in ipairs(range.visits.rows) do
    H.near(row.exclusive, expected[row.region], row.region)
  end
  for _, sum in ipairs(range.waits) do
    waited = waited + sum.seconds
  end
  for _, wait in ipairs(waits_in(trace, window)) do
    local seconds = math.min(window.to, wait.time + wait.duration)
      - math.max(window.from, wait.time)
    waited = waited - seconds
  end
  assert(math.abs(waited) < 1e-9, waited)
end

local function check_windows(path, seed, ...)
  local trace <close> = earl.open(path)
  local server <close> = Server.start(...)
  local activity_of, seen = {}, {}
  for callpath, activity in
    select(2, server:get(server:path(""))):gmatch('{"callpath":(%d+),"name":".-","activity":(%d+)')
  do
    activity_of[tonumber(callpath)] = tonumber(activity)
  end
  math.randomseed(seed)
  for turn = 1, 16 do
    local from, to = random_window(trace)
    local terms, lanes, is_shown = filter(trace, from, to), {}, {}
    check_range(trace, server, terms)
    for _ = 1, 3 do
      local location = math.random(#trace.locations) - 1
      if not is_shown[location] then lanes[#lanes + 1] = location end
      is_shown[location] = true
    end
    terms.lanes, terms.columns =
      table.concat(lanes, ","), turn % 4 == 0 and 1000 or math.random(turn)
    local scene = server:ask("scene", terms)
    H.equal({ scene.from, scene.to, #scene.lanes }, { from, to, #lanes })
    scene.activity_of = activity_of
    for _, lane in ipairs(scene.lanes) do
      check_lane(trace, scene, lane)
      seen[lane.exact and #lane.visits > 0 and "exact" or #lane.bins > 0 and "binned" or "empty"] =
        true
    end
    if scene.messages then check_messages(trace, scene, is_shown) end
  end
  assert(seen.exact and seen.binned, "the windows were not of both kinds")
end

H.test("scenes and ranges of recorded runs agree with the selections", function()
  for seed, name in ipairs({ "stencil", "mixed", "nonblocking" }) do
    check_windows(H.fixture(name), seed, H.fixture(name))
  end
end)

H.test("so do those of random runs, on an index and under a memory budget", function()
  for seed = 1, 2 do
    local path = random_program.simulate(random_program.generate(seed, 4, 1500)).run:write(H.temp())
    local index = H.temp()
    H.output("index", path, "-o", index)
    check_windows(path, seed, table.unpack(seed == 1 and { index } or { path, "--memory", "64M" }))
  end
end)

H.test("a scene's size follows its pixels", function()
  local run = test.trace()
  for i = 0, 19999 do
    run:rank(0):call("tiny", 2 * i, 2 * i + 1)
  end
  local server <close> = Server.start(run:write(H.temp()))
  local lane = server:ask("scene", { from = 0, to = 40000, lanes = 0, columns = 10 }).lanes[1]
  H.equal(lane.visits, {})
  H.equal(#lane.bins, 10 * 10)
  H.equal({ table.unpack(lane.bins, 1, 4) }, { 0, 2000, 0, 500 })
end)

H.test("a search steps through a region's visits, by time or by length", function()
  local trace <close> = earl.open(STENCIL)
  local server <close> = Server.start(STENCIL)
  for longest, order in pairs({ [0] = { "time" }, { "duration", "descending" } }) do
    local visits = trace:visits({ region = "^boundary_physics$" }):sort(table.unpack(order))
    local terms, names =
      { region = "boundary_physics", longest = longest, backward = 0, from = 0, to = 1 }, {}
    for i = 1, 6 do
      names[i] = server:ask("search", terms).visit
      H.near(server:ask("details", { object = names[i] }).from, visits[i].time)
      terms.beyond = names[i]
    end
    terms.backward = 1
    H.equal(server:ask("search", terms).visit, names[5])
    terms.beyond = names[1]
    H.equal(server:ask("search", terms), { known = true })
  end
end)

H.test("a wait's details have the chain that explain gives", function()
  local trace <close> = earl.open(STENCIL)
  local server <close> = Server.start(STENCIL)
  local hops = trace:waits({ pattern = "mpi_latesender" }):top(1)[1]:explain()
  for _, sum in ipairs(server:ask("range", { from = 0, to = 1 }).waits) do
    if sum.title == "Late Sender" then
      local details = server:ask("details", { object = sum.longest })
      assert(#hops > 1 and #details.hops == #hops)
      for i, hop in ipairs(details.hops) do
        H.equal(hop.location, hops[i].wait.location.number)
        H.near(hop.to - hop.from, hops[i].wait.duration)
      end
      return
    end
  end
  error("there is no Late Sender")
end)

H.test("a prediction is whatif's, and has a timeline", function()
  local path = late_run()
  local trace <close> = earl.open(path)
  local server <close> = Server.start(path)
  local work = trace:visits({ region = "^work$" })[1].callpath.number
  for change, expected in pairs({
    [0.5] = trace:whatif({ region = "^work$", scale = 0.5 }),
    balance = trace:whatif({ region = "^work$", balance = true }),
  }) do
    H.near(server:ask("runtime", { callpath = work, change = change }).runtime, expected.runtime)
  end
  local terms = { from = 0, to = 100, lanes = 1, columns = 100, callpath = work, change = 0.5 }
  H.equal({ table.unpack(server:ask("scene", terms).lanes[1].waits, 1, 2) }, { 5, 10 })
end)

H.test("each fix of the audit can be made by hand, for the same gain", function()
  local server <close> = Server.start(STENCIL)
  local result = require("formats").json(H.output("analyze", STENCIL, "--format", "json"))
  local changes = { balance = "balance", balance_iterations = "iterations", halve = 0.5 }
  assert(#result.audit.fixes > 1)
  for _, fix in ipairs(result.audit.fixes) do
    local terms =
      { callpath = fix.callpath, change = assert(changes[fix.kind], fix.kind), callees = 0 }
    H.near(result.trace.duration - server:ask("runtime", terms).runtime, fix.gain)
  end
end)

H.test("a total that is reset goes on from 0, and one that often falls is a level", function()
  local run = test.trace()
  for second, values in ipairs({ { 10, 5 }, { 20, 3 }, { 4, 6 }, { 9, 2 } }) do
    run:rank(0):counters(second - 1, { reset = values[1], swings = values[2] })
  end
  local server <close> = Server.start(run:write(H.temp()))
  local tracks =
    server:ask("scene", { from = 0, to = 3, lanes = "0*", columns = 9 }).lanes[1].tracks
  H.equal({ tracks[1].rate, tracks[1].steps }, { true, { 0, 10, 1, 4, 2, 5, 3, false } })
  H.equal({ tracks[2].rate, tracks[2].steps }, { false, { 0, 5, 1, 3, 2, 6, 3, 2 } })
end)

H.test("a counter's track has its levels, or their means in bins", function()
  local run = test.trace()
  run:counter("power", { mode = "absolute_point", type = "double", unit = "W" })
  for second = 0, 8 do
    run:rank(0):counters(second, { cycles = second * second, power = 10.0 * second })
  end
  local server <close> = Server.start(run:write(H.temp()))
  local function tracks(lanes, columns)
    return server:ask("scene", { from = 0, to = 8, lanes = lanes, columns = columns }).lanes[1].tracks
  end
  H.equal(#tracks("0", 100), 1)
  local exact, binned = tracks("0*", 100), tracks("0*", 2)
  H.equal({ table.unpack(exact[1].steps, 1, 6) }, { 0, 1, 1, 3, 2, 5 })
  H.equal({ table.unpack(exact[2].steps, 1, 6) }, { 0, 0, 1, 10, 2, 20 })
  H.equal(
    { binned[1].steps, binned[2].steps },
    { { 0, 4, 4, 12, 8, false }, { 0, 15, 4, 55, 8, false } }
  )
end)
