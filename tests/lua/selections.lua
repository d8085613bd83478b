-- Every aggregate of selections against a naive model, on seeded random traces.
local H = require "harness"
local scenario = require "scenario"

local SEEDS = 40

local function keep(list, passes)
  local kept = {}
  for _, item in ipairs(list) do
    if passes(item) then kept[#kept + 1] = item end
  end
  return kept
end

local function map(list, convert)
  local values = {}
  for i, item in ipairs(list) do
    values[i] = type(convert) == "string" and item[convert] or convert(item)
  end
  return values
end

local function sum(list)
  local total = 0
  for _, value in ipairs(list) do
    total = total + value
  end
  return total
end

local function overlap(visit, from, to)
  return math.max(0, math.min(visit.stop, to) - math.max(visit.time, from))
end

local function own_overlap(visit, from, to)
  local own = overlap(visit, from, to)
  for _, child in ipairs(visit.children) do
    own = own - overlap(child, from, to)
  end
  return own
end

local function holds(path, name)
  return ("/" .. path .. "/"):find("/" .. name .. "/", 1, true) ~= nil
end

-- Filters on visits, each with what it means.
local filters = {
  {
    {},
    function()
      return true
    end,
  },
  {
    { region = "^MPI_" },
    function(v)
      return v.region:find("^MPI_")
    end,
  },
  {
    { region = { "^solve$", "^io$" } },
    function(v)
      return v.region == "solve" or v.region == "io"
    end,
  },
  {
    { process = { 0, 2 } },
    function(v)
      return v.process == 0 or v.process == 2
    end,
  },
  {
    { duration = { above = 8, max = 40 } },
    function(v)
      return v.stop - v.time > 8 and v.stop - v.time <= 40
    end,
  },
  {
    { within = "^flux$" },
    function(v)
      return holds(v.path, "flux")
    end,
  },
  {
    { except = { region = "o", process = 0 } },
    function(v)
      return not (v.region:find("o") and v.process == 0)
    end,
  },
  {
    { any = { { caller = false }, { region = "pack", process = 1 } } },
    function(v)
      return not v.parent or v.region == "pack" and v.process == 1
    end,
  },
}

-- A random filter and window, and the visits that they select, cut to the window.
local function random_visits(trace, truth)
  local filter, passes = table.unpack(filters[math.random(#filters)])
  local selection, from, to = trace:visits(filter), 0, math.huge
  if math.random(3) > 1 then
    from = math.random(0, truth.last - 2)
    to = math.random(from + 1, truth.last - 1)
    selection = selection:where({ from = from, to = to })
  end
  local selected = keep(truth.visits, function(v)
    return passes(v) and v.time < to and (v.stop > from or v.time >= from)
  end)
  local visits = map(selected, function(v)
    local cut = { start = v.time, time = math.max(v.time, from), whole = v }
    cut.duration, cut.exclusive = overlap(v, from, to), own_overlap(v, from, to)
    return setmetatable(cut, { __index = v })
  end)
  if math.random(4) == 1 then selection = selection:where(function()
    return true
  end) end
  return selection, visits, from, math.min(to, truth.last)
end

local cases = {}
for seed = 1, SEEDS do
  local trace, truth = scenario(seed, { threads = seed % 3 + 1 })
  for _ = 1, 4 do
    local case = { trace = trace, truth = truth, name = "seed " .. seed }
    case.selection, case.visits, case.from, case.to = random_visits(trace, truth)
    cases[#cases + 1] = case
  end
end

local function property(name, body)
  H.test(name, function()
    for _, case in ipairs(cases) do
      local ok, problem = xpcall(body, debug.traceback, case.selection, case.visits, case)
      if not ok then error(case.name .. ": " .. problem, 0) end
    end
  end)
end

local function label(visit)
  return ("%d@%d"):format(visit.process, visit.start or visit.time)
end

local function labels(selection)
  local found = {}
  for visit in selection:each() do
    found[#found + 1] = label({ process = visit.process, time = visit.time })
  end
  return found
end

-- Splits a list by a key. Returns the keys in order, and the items of each.
local function split(list, key_of)
  local keys, groups = {}, {}
  for _, item in ipairs(list) do
    local key = key_of(item)
    if not groups[key] then
      keys[#keys + 1], groups[key] = key, {}
    end
    table.insert(groups[key], item)
  end
  table.sort(keys)
  return keys, groups
end

local function check_stats(found, values)
  table.sort(values)
  local n, total = #values, sum(values)
  H.equal({ found.count, found.sum, found.min, found.max }, { n, total, values[1], values[n] })
  if n == 0 then return H.equal({ found.mean, found.variance, found.median }, {}) end
  H.near(found.mean, total / n)
  local squares = sum(map(values, function(value)
    return (value - total / n) ^ 2
  end))
  H.near(found.variance, n > 1 and squares / (n - 1) or 0)
  for quarter, name in ipairs({ "q1", "median", "q3" }) do
    local place, rest = math.modf((n - 1) * quarter / 4)
    H.near(found[name], values[place + 1] * (1 - rest) + (values[place + 2] or 0) * rest, name)
  end
end

H.test("the cases are not trivial", function()
  assert(#keep(cases, function(case)
    return #case.visits > 10
  end) > SEEDS)
  assert(#keep(cases, function(case)
    return #case.visits == 0
  end) > 0)
  assert(#keep(cases, function(case)
    return #case.truth.messages > 5
  end) > SEEDS)
end)

property(
  "count, each, head and positions list the visits in time order",
  function(selection, visits)
    H.equal(selection:count(), #visits)
    H.equal(labels(selection), map(visits, label))
    H.equal(#selection:head(3), math.min(3, #visits))
    for i, visit in ipairs(selection:head(#visits + 1)) do
      assert(selection[i] == visit and visit.time == visits[i].start)
    end
    H.equal({ selection[0], selection[#visits + 1], selection[math.maxinteger] }, {})
  end
)

property("sums and tables see only the part in the window", function(selection, visits)
  local rows = selection:table({ "time", "duration", "exclusive" })
  for _, field in ipairs({ "time", "duration", "exclusive" }) do
    H.equal(selection:sum(field), sum(map(visits, field)), field)
    H.equal(map(rows, field), map(visits, field), field)
  end
end)

property("stats are exact", function(selection, visits)
  check_stats(selection:stats("duration"), map(visits, "duration"))
  check_stats(selection:stats("process"), map(visits, "process"))
end)

property("groups merge regions by name and come in the keys' order", function(selection, visits)
  local keys, groups = split(visits, function(v)
    return v.region .. " " .. v.process
  end)
  local grouped = selection:by("region", "process")
  local counts, sums, stats = grouped:count(), grouped:sum("exclusive"), grouped:stats("exclusive")
  H.equal(
    map(counts, function(row)
      return row.region .. " " .. row.process
    end),
    keys
  )
  for i, key in ipairs(keys) do
    H.equal({ counts[i].count, sums[i].sum }, { #groups[key], sum(map(groups[key], "exclusive")) })
    check_stats(stats[i], map(groups[key], "exclusive"))
  end
end)

property(
  "time is shared out among bins, and objects count where they start",
  function(selection, visits, case)
    local width = math.random(3, 60)
    for field, measure in pairs({ duration = overlap, exclusive = own_overlap }) do
      local found, expected = {}, {}
      for _, row in ipairs(selection:by({ "time", width = width }, "process"):sum(field)) do
        found[("%d %d"):format(row.time, row.process)] = row.sum
      end
      for _, visit in ipairs(visits) do
        for start = 0, case.to, width do
          local part =
            measure(visit.whole, math.max(start, case.from), math.min(start + width, case.to))
          local key = start .. " " .. visit.process
          expected[key] = part > 0 and (expected[key] or 0) + part or expected[key]
        end
      end
      H.equal(found, expected, field)
    end
    local keys, groups = split(visits, function(v)
      return v.time // width * width
    end)
    local counts = selection:by({ "time", width = width }):count()
    H.equal(map(counts, "time"), keys)
    H.equal(
      map(counts, "count"),
      map(keys, function(key)
        return #groups[key]
      end)
    )
    local total = sum(map(selection:by({ "time", bins = 7 }):sum("duration"), "sum"))
    H.equal(total, sum(map(visits, "duration")))
  end
)

local function check_histogram(rows, values)
  H.equal(sum(map(rows, "count")), #values)
  for i, row in ipairs(rows) do
    local inside = keep(values, function(value)
      return value >= row.from and (value < row.to or i == #rows and value == row.to)
    end)
    H.equal(row.count, #inside)
    H.equal(row.to, rows[i + 1] and rows[i + 1].from or row.to)
  end
end

property("a histogram's ranges meet, and count what lies in them", function(selection, visits, case)
  for _, bins in ipairs({ 1, 7, { width = 5 }, { width = 2.5 }, { log = true } }) do
    check_histogram(selection:histogram("duration", bins), map(visits, "duration"))
    check_histogram(
      case.trace:messages():histogram("bytes", bins),
      map(case.truth.messages, "bytes")
    )
  end
  assert(#selection:histogram("duration", 7) <= 7)
end)

property("sort and top keep the order of equals", function(selection, visits)
  for _, field in ipairs({ "duration", "region" }) do
    local keys, groups = split(visits, function(v)
      return v[field]
    end)
    local rising, falling = {}, {}
    for i, key in ipairs(keys) do
      table.move(groups[key], 1, #groups[key], #rising + 1, rising)
      local opposite = groups[keys[#keys + 1 - i]]
      table.move(opposite, 1, #opposite, #falling + 1, falling)
    end
    H.equal(labels(selection:sort(field)), map(rising, label))
    H.equal(labels(selection:sort(field, "descending")), map(falling, label))
    H.equal(labels(selection:top(3, field)), map(table.move(falling, 1, 3, 1, {}), label))
  end
end)

property("a function narrows a selection, and filters narrow that", function(selection, visits)
  local odd = selection
    :where(function(v)
      return v.time % 2 == 1
    end)
    :where({ process = 0 })
  local expected = keep(visits, function(v)
    return v.start % 2 == 1 and v.process == 0
  end)
  H.equal(labels(odd), map(expected, label))
  H.equal(odd:sum("duration"), sum(map(expected, "duration")))
end)

-- The time that some visits cover, counting none twice.
local function covered(visits)
  local selected = {}
  for _, visit in ipairs(visits) do
    selected[visit.whole] = true
  end
  return sum(map(visits, function(visit)
    local outer = visit.parent
    while outer and not selected[outer] do
      outer = outer.parent
    end
    return outer and 0 or visit.duration
  end))
end

property("a flat profile counts recursion once", function(selection, visits, case)
  local names, groups = split(visits, function(v)
    return v.region
  end)
  local profile = selection:profile()
  H.equal(#profile, #names)
  for i, row in ipairs(profile) do
    local own = groups[row.region]
    H.equal(
      { row.visits, row.inclusive, row.exclusive },
      { #own, covered(own), sum(map(own, "exclusive")) }
    )
    assert(i == 1 or profile[i - 1].exclusive >= row.exclusive)
    if case.to == case.truth.last and case.from == 0 then
      H.equal({ row.cycles, row["cycles exclusive"] }, { 3 * row.inclusive, 3 * row.exclusive })
    end
  end
end)

property(
  "a tree's inclusive time is what is selected below each call path",
  function(selection, visits)
    local shown = {}
    for _, row in ipairs(selection:profile({ tree = true, counters = false })) do
      local path = row.callpath.path
      local own = keep(visits, function(v)
        return v.path == path
      end)
      local below = keep(visits, function(v)
        return (v.path .. "/"):sub(1, #path + 1) == path .. "/"
      end)
      assert(#below > 0 and (row.depth == 0 or shown[row.callpath.parent.path]) and not row.cycles)
      H.equal(
        { row.visits, row.inclusive, row.exclusive },
        { #own, covered(below), sum(map(own, "exclusive")) }
      )
      shown[path] = true
    end
    H.equal(
      keep(visits, function(v)
        return not shown[v.path]
      end),
      {}
    )
  end
)

property("messages lie in a window, and within a region, where they are sent", function(_, _, case)
  local selection =
    case.trace:messages({ from = case.from, to = case.to, within = "^(solve|pack)$" })
  local expected = keep(case.truth.messages, function(m)
    local is_within = holds(m.path, "solve") or holds(m.path, "pack")
    return is_within and m.time >= case.from and m.time < case.to
  end)
  H.equal(map(selection:table({ "time" }), "time"), map(expected, "time"))
  check_stats(selection:stats("duration"), map(expected, "duration"))
  local keys, groups = split(expected, function(m)
    return m.sender * 10 + m.receiver
  end)
  local rows = selection:by("sender", "receiver"):sum("bytes")
  H.equal(
    map(rows, function(row)
      return row.sender * 10 + row.receiver
    end),
    keys
  )
  H.equal(
    map(rows, "sum"),
    map(keys, function(key)
      return sum(map(groups[key], "bytes"))
    end)
  )
end)

property("events come in the order of their positions", function(_, _, case)
  local trace, position = case.trace, case.trace:after(case.from).pos
  for event in trace:events({ from = case.from, to = case.to }):each() do
    assert(event == trace[position])
    position = position + 1
  end
  H.equal(position, case.to < case.truth.last and trace:after(case.to).pos or #trace + 1)
end)
