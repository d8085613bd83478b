-- Seeded random traces, each with plain lists of its visits and messages to check queries against.
-- A tick is a second, and the first event is at 0. No two events of a location share a time, but
-- those of different locations often do.

require "earl"
local test = require "earl.test"

local NAMES = { "solve", "flux", "pack", "io" }

local function add_visit(truth, place, name, parent)
  local visit = { process = place.rank, region = name, time = place.now, parent = parent }
  visit.children, visit.path = {}, (parent and parent.path .. "/" or "") .. name
  if parent then table.insert(parent.children, visit) end
  table.insert(truth.visits, visit)
  return visit
end

-- Records the counter, which is three times the time plus the square of the rank.
local function read_counter(place)
  place.location:counters(place.now, { cycles = 3 * place.now + place.rank * place.rank })
end

local function advance(place)
  place.now = place.now + math.random(1, 9)
end

local function add_message_end(truth, place, parent, message)
  local is_send = message.sender == place.rank and not message.time
  local visit = add_visit(truth, place, is_send and "MPI_Send" or "MPI_Recv", parent)
  read_counter(place)
  place.location:enter(visit.region, place.now)
  advance(place)
  place.location:record(is_send and "mpi_send" or "mpi_recv", place.now, {
    peer_rank = is_send and message.receiver or message.sender,
    communicator = truth.world,
    tag = message.tag,
    bytes = message.bytes,
  })
  message[is_send and "time" or "received"] = place.now
  message.path = message.path or visit.path
  advance(place)
  read_counter(place)
  place.location:leave(place.now)
  visit.stop = place.now
end

local function step(truth, places, place)
  local stack, choice = place.stack, math.random(10)
  local top = stack[#stack]
  if choice <= 4 and #stack < 6 or not top then
    local name = NAMES[math.random(#NAMES)]
    stack[#stack + 1] = add_visit(truth, place, name, top)
    read_counter(place)
    place.location:enter(truth.ids[name][math.random(2)], place.now)
  elseif choice <= 8 then
    read_counter(place)
    place.location:leave(place.now)
    table.remove(stack).stop = place.now
  elseif #places > 1 then
    local peer = places[(place.rank + math.random(#places - 1)) % #places + 1]
    local message = { sender = place.rank, receiver = peer.rank, tag = math.random(0, 3) }
    message.bytes = math.random(0, 1 << math.random(12))
    add_message_end(truth, place, top, message)
    add_message_end(truth, peer, peer.stack[#peer.stack], message)
    advance(peer)
    message.duration = message.received - message.time
    table.insert(truth.messages, message)
  end
  advance(place)
end

local function by_time(process_key)
  return function(a, b)
    if a.time ~= b.time then return a.time < b.time end
    return a[process_key] < b[process_key]
  end
end

-- Returns the open trace, and `{ visits =, messages =, last = }`. Visits are in time order.
return function(seed, options)
  math.randomseed(seed)
  local ranks = math.random(1, 4)
  local run = test.trace({ ranks = ranks })
  local truth, places = { visits = {}, messages = {}, ids = {}, world = run.world, last = 0 }, {}
  for _, name in ipairs(NAMES) do -- Two definitions share each name.
    truth.ids[name] = { run:region(name), run:region(name) }
  end
  for rank = 0, ranks - 1 do
    places[rank + 1] = { rank = rank, location = run:rank(rank), now = 0, stack = {} }
  end
  for _ = 1, math.random(20, 200) do
    step(truth, places, places[math.random(ranks)])
  end
  for _, place in ipairs(places) do -- What is still open is never left.
    read_counter(place)
    for _, visit in ipairs(place.stack) do
      visit.stop = place.now
    end
    truth.last = math.max(truth.last, place.now)
  end
  table.sort(truth.visits, by_time("process"))
  for _, message in ipairs(truth.messages) do
    message.arrival = message.receiver << 32 | message.received
  end
  table.sort(truth.messages, by_time("arrival"))
  return run:open(options), truth
end
