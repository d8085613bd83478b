-- A seeded, made-up run of a program, for property tests. A test emits records and notes on each
-- what it knows to be true; `check` then holds the members of the real trace against those notes.
local H = require "harness"
require "earl"
local test = require "earl.test"

local Simulation = {}
Simulation.__index = Simulation

-- With `options.ties`, neighbouring records often share a timestamp.
function Simulation.new(seed, options)
  math.randomseed(seed)
  local self = { seed = seed, ties = options.ties, now = 10, records = {}, threads = {} }
  self.run = test.trace({ ranks = options.ranks })
  for rank = 0, (options.ranks or 1) - 1 do
    for thread = 0, (options.threads or 1) - 1 do
      local at = self.run:rank(rank, thread)
      table.insert(self.threads, { at = at, rank = rank, number = #self.threads, records = {} })
    end
  end
  return setmetatable(self, Simulation)
end

function Simulation.pick(list)
  return list[math.random(#list)]
end

-- Removes a random item from a list, and returns it; or nil if the list is empty.
function Simulation.take(list)
  return #list > 0 and table.remove(list, math.random(#list)) or nil
end

-- The items that pass `wanted`.
function Simulation.only(list, wanted)
  local kept = {}
  for _, item in ipairs(list) do
    kept[#kept + 1] = wanted(item) and item or nil
  end
  return kept
end

-- Whether one record comes before another in the order of all events.
function Simulation.before(a, b)
  if a.ticks ~= b.ticks then return a.ticks < b.ticks end
  if a.thread ~= b.thread then return a.thread.number < b.thread.number end
  return a.index < b.index
end

function Simulation.sorted(records)
  local copy = table.move(records, 1, #records, 1, {})
  table.sort(copy, Simulation.before)
  return copy
end

-- Adds a record. Its table `is` maps fields, such as "send" or "region.name", to what they yield: a
-- plain value, a record, or a list of records.
function Simulation:emit(thread, kind, fields)
  self.now = self.now + (self.ties and math.random(0, 5) // 4 or math.random(1, 3))
  thread.at:emit(kind, self.now, fields)
  local record = { kind = kind, ticks = self.now, thread = thread, is = { kind = kind } }
  table.insert(thread.records, record)
  table.insert(self.records, record)
  record.index = #thread.records
  return record
end

function Simulation:enter(thread, name)
  return self:emit(thread, "enter", thread.at:region_fields(name))
end

function Simulation:leave(thread, name)
  return self:emit(thread, "leave", thread.at:region_fields(name))
end

-- Adds a record inside a call of its own, and returns it.
function Simulation:call(thread, name, kind, fields)
  local enter = self:enter(thread, name)
  local record = self:emit(thread, kind, fields)
  self:leave(thread, name)
  record.call = enter
  return record
end

-- Replaces records, also in lists, by their events.
local function resolve(value)
  if type(value) ~= "table" or value.event then
    return type(value) == "table" and value.event or value
  end
  local list = {}
  for i, item in ipairs(value) do
    list[i] = resolve(item)
  end
  return list
end

function Simulation:expect(record, what, found, expected)
  local where = ("seed %d, %s of record %d on location %d"):format(
    self.seed,
    what,
    record.index,
    record.thread.number
  )
  H.equal(found, resolve(expected), where .. " (" .. record.kind .. ")")
end

-- Checks all notes, and returns the trace. The fields in `links` must be nil, or empty, on every
-- record that has no note for them, and there must be some record that has.
function Simulation:check(links)
  local trace = self.run:open()
  for _, thread in ipairs(self.threads) do
    local event = trace.locations[thread.number + 1].first
    for _, record in ipairs(thread.records) do
      record.event, event = event, event.next
    end
  end
  local unused = {}
  for _, field in ipairs(links) do
    unused[field] = true
  end
  for _, record in ipairs(self.records) do
    for field, expected in pairs(record.is) do
      self:expect(record, field, record.event[field], expected)
      unused[field] = nil
    end
    for _, field in ipairs(links) do
      local found = record.is[field] == nil and record.event[field] or nil
      if found then self:expect(record, field, found, type(found) == "table" and {} or nil) end
    end
  end
  H.equal(unused, {}, "links that seed " .. self.seed .. " never makes")
  return trace
end

-- Declares a test that runs `body` on a simulation for each of a few seeds.
function Simulation.test(name, options, body)
  H.test(name, function()
    for seed = 1, tonumber(os.getenv("EARL_SEEDS")) or 6 do
      body(Simulation.new(seed, options))
    end
  end)
end

return Simulation
