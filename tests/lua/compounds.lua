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
local function walk(events, root, part)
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
  end
end

H.test("sequences agree with a walk through the events, in seeded traces", function()
  math.randomseed(5)
  local matched = 0
  for _ = 1, 40 do
    local run = test.trace({ ranks = 2 })
    for location = 0, 3 do
      local now = 0
      for _ = 1, 8 do
        now = now + math.random(0, 3)
        run
          :rank(location // 2, location % 2)
          :send(now, now, { to = 0, bytes = math.random(3), tag = math.random(2) })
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
    }
    local compound = earl.compound { name = "ab", root = "send", parts = { part } }
    for root in trace:events({ kind = "send" }):each() do
      local found = earl.match(compound, root)
      H.equal(found and found.b, walk(trace, root, part))
      matched = matched + (found and 1 or 0)
    end
  end
  assert(matched > 200, matched)
end)
