-- Compound events that a user declares.

local H = require "harness"
local earl = require "earl"
local test = require "earl.test"

local function two_messages()
  local run = test.trace({ ranks = 2 })
  run
    :rank(0)
    :send(0, 1, { to = 1 })
    :send(10, 11, { to = 1, call = "MPI_Ssend" })
    :send(20, 21, { to = 1 })
  run:rank(1):recv(2, 4, { from = 0 }):recv(5, 17, { from = 0 })
  return run:open()
end

H.test("links reach parts, which a filter and a constraint can reject", function()
  local trace = two_messages()
  local function roots(part, constraint)
    part.name, part.link = "call", "root.recv.visit"
    local compound =
      earl.compound { name = "trip", root = "send", parts = { part }, constraint = constraint }
    local ticks = {}
    for root in trace:compounds(compound):each() do
      ticks[#ticks + 1] = root.ticks
    end
    return ticks
  end
  H.equal(roots({}), { 0, 10 })
  H.equal(roots({ optional = true }), { 0, 10, 20 })
  H.equal(roots({ where = { duration = { min = 5 } } }), { 10 })
  H.equal(
    roots({}, function(trip)
      return trip.call.start_ticks > trip.root.ticks
    end),
    { 0 }
  )
end)

H.test("a pattern gets each instance, after the compound's filter and its own", function()
  local trace = two_messages()
  local trip = earl.compound {
    name = "trip",
    root = "send",
    where = { region = "^MPI_Send$" },
    parts = { { name = "arrival", link = "root.recv", optional = true } },
  }
  local travel = earl.pattern {
    name = "travel",
    on = trip,
    where = { ticks = { below = 15 } },
    detect = function(it, report)
      report:span(it.root, it.root.ticks, it.arrival.ticks)
    end,
  }
  test.expect(trace:analyze({ patterns = travel }), "travel", { ["0 MPI_Send"] = 4 })
  local sends = trace:events({ kind = "send" })
  H.equal(earl.match(trip, sends[1]).arrival.ticks, 4)
  H.equal(earl.match(trip, sends[2]), nil)
  H.equal(trace:compounds(trip, { from = 15 }):count(), 1)
end)

H.test("a sequence starts at the end of a visit, or before it at its start", function()
  local run = test.trace()
  run:rank(0):call("b", 0, 1):call("a", 2, 9):call("b", 3, 4):call("b", 12, 13)
  local trace, b = run:open(), { kind = "enter", region = "^b$" }
  local around = earl.compound {
    name = "around",
    root = "visit",
    where = { region = "^a$" },
    parts = {
      { name = "next", after = "root", where = b },
      { name = "previous", before = "root", where = b },
    },
  }
  local found = earl.match(around, trace:compounds(around)[1])
  H.equal({ found.previous.ticks, found.next.ticks }, { 0, 12 })
end)

-- Walks through all events from the root, one at a time.
local function step_from(events, root, part)
  local step = part.after and 1 or -1
  for position = root.pos + step, step > 0 and #events or 1, step do
    local event = events[position]
    local is_near = part.among == "trace" or event[part.among] == root[part.among]
    if is_near and (not part.same or event.tag == root.tag) and event.kind == "mpi_send" then
      if event.bytes == 2 then
        return math.abs(event.time - root.time) <= part.within and event or nil
      end
      if event.bytes == 3 and part.without then return nil end
    end
    if is_near and event.bytes == 1 and part.without_any then return nil end
  end
end

local function walk(events, root, part)
  local run = { step_from(events, root, part) }
  if not part.times then return run[1] and { root = root, b = run[1] } end
  for i = 2, part.times.max or math.maxinteger do
    run[i] = run[i - 1] and step_from(events, run[i - 1], part)
    if not run[i] then break end
  end
  return #run >= part.times.min and { root = root, b = run[1], b_last = run[#run], b_times = #run }
    or nil
end

H.test("sequences agree with a walk through the events, in seeded traces", function()
  math.randomseed(5)
  local matched = 0
  for _ = 1, 150 do
    local run = test.trace({ ranks = 2 })
    for location = 0, 3 do
      local now = 0
      for _ = 1, 8 do
        now = now + math.random(0, 3)
        run:rank(location // 2, location % 2):send(
          now,
          now,
          { to = 0, bytes = ({ 1, 2, 2, 2, 3 })[math.random(5)], tag = math.random(2) }
        )
      end
    end
    local trace <close> = run:open()
    local part = {
      name = "b",
      [math.random(2) == 1 and "after" or "before"] = "root",
      among = ({ "location", "process", "trace" })[math.random(3)],
      within = math.random(0, 8),
      where = { kind = "send", bytes = 2 },
      without = math.random(2) == 1 and { kind = "send", bytes = 3 } or nil,
      same = math.random(2) == 1 and "tag" or nil,
      without_any = math.random(2) == 1 and { kind = "send", bytes = 1 } or nil,
      times = ({ { min = 1 }, { min = 2 }, { min = 2, max = 3 } })[math.random(5)],
    }
    local compound = earl.compound { name = "ab", root = "send", parts = { part } }
    local before = matched
    for root in trace:events({ kind = "send" }):each() do
      local found = earl.match(compound, root)
      H.equal(found, walk(trace, root, part))
      matched = matched + (found and 1 or 0)
    end
    H.equal(#trace:compounds(compound), matched - before)
  end
  assert(matched > 1000, matched)
end)

H.test("`without_any` sees a barrier that `same` would hide", function()
  local run = test.trace({ ranks = 2 })
  run:rank(0):recv(0, 2, { from = 1 }):call("MPI_Barrier", 3, 4):send(5, 6, { to = 1 })
  run:rank(1):send(0, 1, { to = 0 })
  local trace = run:open()
  local function count(key)
    local part = { name = "reply", after = "root", where = { kind = "send" }, same = "peer" }
    part[key] = { region = "Barrier" }
    return #trace:compounds(earl.compound { name = "answer", root = "recv", parts = { part } })
  end
  H.equal({ count("without"), count("without_any") }, { 1, 0 })
end)

H.test(
  "parts are fields, for queries and for patterns, and hide no member from later parts",
  function()
    local trace = two_messages()
    local trip = earl.compound {
      name = "trip",
      root = "send",
      parts = {
        { name = "recv", link = "root.enter" },
        { name = "arrival", link = "root.recv" },
        { name = "call", link = "arrival.visit" },
      },
      constraint = "arrival.ticks > root.ticks + 4",
    }
    H.equal(trace:compounds(trip):sum("call.duration"), 12)
    local function analyze(declared)
      declared.name, declared.on = "calls", trip
      return trace:analyze({ patterns = earl.pattern(declared) })
    end
    local expected = { ["1 MPI_Recv"] = 12 }
    test.expect(analyze({ tally = { at = "call", value = "call.duration" } }), "calls", expected)
    local function detect(report, arrival, duration)
      report:add(arrival, duration)
    end
    test.expect(
      analyze({ fields = { "arrival", "call.duration" }, detect = detect }),
      "calls",
      expected
    )
  end
)

H.test("a pattern's state ends in `finish`, and it sees messages as they are received", function()
  local run = test.trace({ ranks = 3 })
  run
    :rank(0)
    :send(0, 1, { to = 1, tag = 1 })
    :send(2, 3, { to = 1, tag = 2 })
    :send(4, 5, { to = 2, tag = 3 })
  run:rank(1):recv(5, 6, { from = 0, tag = 2 }):recv(9, 10, { from = 0, tag = 1 })
  run:rank(2):recv(7, 8, { from = 0, tag = 3 })
  local file = H.write(
    H.temp(".lua"),
    [[
    local function tags(state)
      return require("earl").pattern {
        name = state, unit = "count", on = "message", state = state,
        detect = function(m, report)
          report.state.last, report.state.tags = m.recv, 10 * (report.state.tags or 0) + m.tag
        end,
        finish = function(report) report:add(report.state.last, report.state.tags) end,
      }
    end
    return { tags("location"), tags("ordered") }
  ]]
  )
  local result = run:open({ threads = 3 }):analyze({ patterns = file })
  test.expect(result, "location", { ["1 MPI_Recv"] = 21, ["2 MPI_Recv"] = 3 })
  test.expect(result, "ordered", { ["1 MPI_Recv"] = 231 })
  H.raises(
    "`finish` needs `state`",
    earl.pattern,
    { name = "a", on = "message", detect = print, finish = print }
  )
end)
