-- Aggregates, neighbours, overlaps, joins and pivots against naive models, on seeded traces.
local H = require "harness"
local earl = require "earl"
local scenario = require "scenario"

local SEEDS = 30

local function for_seeds(body)
  for seed = 1, SEEDS do
    local options = { threads = 1 + seed % 3, memory = seed % 10 == 0 and 64 << 20 or nil }
    local trace <close>, truth = scenario(seed, options)
    for _, visit in ipairs(truth.visits) do
      visit.duration = visit.stop - visit.time
    end
    body(trace, truth)
  end
end

local function grouped(list, key)
  local groups = {}
  for _, item in ipairs(list) do
    groups[item[key]] = groups[item[key]] or {}
    table.insert(groups[item[key]], item)
  end
  return groups
end

local function column(list, key)
  local values = {}
  for i, item in ipairs(list) do
    values[i] = item[key] or false
  end
  return values
end

local function size(set)
  local count = 0
  for _ in pairs(set) do
    count = count + 1
  end
  return count
end

local function model_of(visits, share)
  local values, sum, squares, long = column(visits, "duration"), 0, 0, 0
  table.sort(values)
  for _, value in ipairs(values) do
    sum, squares, long = sum + value, squares + value * value, long + (value > 20 and 1 or 0)
  end
  local count, place = #values, (#values - 1) * share + 1
  local below, above = values[math.floor(place)], values[math.ceil(place)]
  local variance = count > 1 and (squares - sum * sum / count) / (count - 1) or 0
  return {
    ["count()"] = count,
    ["count(duration > 20)"] = long,
    ["sum(duration) / count()"] = sum / count,
    ["mean(2 * duration)"] = 2 * sum / count,
    ["max(duration) - min(duration)"] = values[count] - values[1],
    ["max(min(duration), 9)"] = math.max(values[1], 9),
    ["variance(duration) + 1"] = variance + 1,
    ["stddev(duration) * stddev(duration) + 1"] = variance + 1,
    [("quantile(duration, %s)"):format(share)] = below + (above - below) * (place % 1),
    ["median(duration)"] = (values[(count + 1) // 2] + values[count // 2 + 1]) / 2,
    ["distinct(region)"] = size(grouped(visits, "region")),
    ["distinct(duration)"] = size(grouped(visits, "duration")),
  }
end

H.test("aggregates agree with the model, on selections and on tables", function()
  for_seeds(function(trace, truth)
    local key, share = math.random(2) == 1 and "process" or "region", math.random(0, 100) / 100
    local groups, wanted = grouped(truth.visits, key), {}
    for text in pairs(model_of(truth.visits, share)) do
      wanted[text] = text
    end
    local listed = trace:visits():table({ "process", "region", "duration" })
    local own = earl.table(truth.visits, { "process", "region", "duration" })
    for _, source in ipairs({ trace:visits(), listed, own }) do
      local rows = source:by(key):agg(wanted)
      H.equal(#rows, size(groups))
      for _, row in ipairs(rows) do
        for text, expected in pairs(model_of(groups[row[key]], share)) do
          H.near(row[text], expected, text)
        end
      end
    end
  end)
end)

H.test("a sum of time is shared out among ranges, beside figures that are not", function()
  for_seeds(function(trace)
    local groups = trace:visits():by({ "time", width = 25 }, "process")
    local both = groups:agg({ n = "count()", sum = "sum(duration)" })
    H.equal(column(both:where("sum > 0"), "sum"), column(groups:sum("duration"), "sum"))
    H.equal(column(both:where("n > 0"), "n"), column(groups:count(), "count"))
  end)
end)

H.test("nothing has a count and a sum, but no other figure", function()
  local none = earl.open(H.fixture("stencil")):messages({ tag = -1 })
  local wanted = { n = "count()", s = "sum(bytes)", d = "distinct(tag)", m = "median(bytes)" }
  H.equal(none:agg(wanted)[1], { n = 0, s = 0, d = 0 })
  H.equal(#none:by("tag"):agg(wanted) + #none:by("tag"):top(1), 0)
  H.raises("'bytes' must stand inside an aggregate", none.agg, none, "bytes")
  H.raises("share lies from 0 to 1", none.agg, none, "quantile(bytes, 99)")
  H.raises("expected a value", none.agg, none, "count(*) + sum(*)")
  H.raises("'send' is not a number", none.agg, none, "sum(send)")
  H.raises("two columns are called 'tag'", function()
    none:by("tag"):agg({ tag = "count()" })
  end)
end)

H.test("the top of each group is that of a stable sort", function()
  for_seeds(function(trace, truth)
    local count, expected = math.random(0, 4), {}
    for process = 0, 3 do
      local visits = grouped(truth.visits, "process")[process] or {}
      table.sort(visits, function(a, b)
        return a.duration > b.duration or a.duration == b.duration and a.time < b.time
      end)
      table.move(visits, 1, math.min(count, #visits), #expected + 1, expected)
    end
    H.equal(
      column(trace:visits():by("process"):top(count):table(), "time"),
      column(expected, "time")
    )
    local rows = trace:visits():table():by("process"):top(count, "duration")
    H.equal(column(rows, "time"), column(expected, "time"))
  end)
end)

H.test("visits have siblings and children, and selected objects have neighbours", function()
  for_seeds(function(trace, truth)
    local last = {}
    for _, visit in ipairs(truth.visits) do
      local caller = visit.parent or visit.process
      if last[caller] then
        visit.prev, last[caller].next = last[caller].time, visit.time
      end
      last[caller] = visit
    end
    local rows = trace:visits():table({ "prev.time", "next.time" })
    H.equal(column(rows, "prev.time"), column(truth.visits, "prev"))
    H.equal(column(rows, "next.time"), column(truth.visits, "next"))
    for i, visit in ipairs(truth.visits) do
      H.equal(column(trace:visits()[i].children, "time"), column(visit.children, "time"))
    end
    for key, keys in pairs({ sender = {}, tag = { "tag" } }) do
      local large, before = {}, {}
      for _, m in ipairs(truth.messages) do
        if m.bytes > 3 then
          local previous = before[m[key]]
          large[#large + 1] = { time = m.time, previous = previous and previous.time }
          if previous then previous.following = m.time end
          before[m[key]] = large[#large]
        end
      end
      local selected = trace:messages():where("bytes > 3"):neighbours(table.unpack(keys))
      rows = selected:table({ "previous.time", "following.time" })
      H.equal(column(rows, "previous.time"), column(large, "previous"))
      H.equal(column(rows, "following.time"), column(large, "following"))
    end
  end)
end)

H.test("`within` takes a visit or a selection of them", function()
  for_seeds(function(trace, truth)
    local function inside(is_outer)
      local times = {}
      for _, visit in ipairs(truth.visits) do
        local outer = visit
        while outer and not is_outer(outer) do
          outer = outer.parent
        end
        times[#times + 1] = outer and visit.time
      end
      return times
    end
    local chosen = math.random(#truth.visits)
    H.equal(
      column(trace:visits({ within = trace:visits()[chosen] }):table(), "time"),
      inside(function(visit)
        return visit == truth.visits[chosen]
      end)
    )
    H.equal(
      column(trace:visits({ within = trace:visits():where("duration % 3 == 0") }):table(), "time"),
      inside(function(visit)
        return visit.duration % 3 == 0
      end)
    )
    local flux = trace:visits({ region = "flux" })
    H.equal(#trace:messages({ within = flux }), #trace:messages({ within = "flux" }))
  end)
  local threaded = earl.open(H.fixture("stencil"))
  local relax = threaded:visits({ region = "^relax$" })
  H.equal(
    #threaded:visits({ within = relax, thread = 1 }),
    #threaded:visits({ within = "^relax$", thread = 1 })
  )
  H.raises("different traces", threaded.visits, earl.open(H.fixture("stencil")), { within = relax })
end)

-- The ticks that objects cover, by the value of a key.
local function covered(objects, key, from, to, exclusive)
  local ticks = {}
  for _, object in ipairs(objects) do
    for tick = math.max(from, object.time), math.min(to, object.time + object.duration) - 1 do
      local is_own = true
      for _, child in ipairs(exclusive and object.children or {}) do
        is_own = is_own and not (child.time <= tick and tick < child.stop)
      end
      local lane = object[key] or "all"
      ticks[lane] = ticks[lane] or {}
      ticks[lane][tick] = is_own or ticks[lane][tick]
    end
  end
  return ticks
end

H.test("the time that two selections share agrees with a count of ticks", function()
  for_seeds(function(trace, truth)
    local exclusive, whole = math.random(2) == 1, math.random(3) == 1
    local from, to = math.random(0, 50), math.random(100, 900)
    local solving = trace:visits({ region = "solve", from = from, to = to })
    local options = { exclusive = exclusive, by = not whole and { "receiver", "process" } }
    local own = covered(truth.messages, not whole and "receiver", 0, truth.last)
    local other = covered(
      grouped(truth.visits, "region").solve or {},
      not whole and "process",
      from,
      to,
      exclusive
    )
    for _, row in ipairs(trace:messages():overlap(solving, options)) do
      local lane, shared = row.receiver or "all", 0
      for tick in pairs(own[lane] or {}) do
        shared = shared + ((other[lane] or {})[tick] and 1 or 0)
      end
      H.equal(
        { row.own, row.other, row.shared },
        { size(own[lane] or {}), size(other[lane] or {}), shared }
      )
      own[lane], other[lane] = nil, nil
    end
    H.equal(size(own) + size(other), 0)
  end)
end)

H.test("an iteration is the step of its process's loop", function()
  local test = require "earl.test"
  for seed = 1, SEEDS do
    math.randomseed(seed)
    local run, expected, steps = test.trace({ ranks = 2 }), {}, math.random(3, 6)
    for rank = 0, 1 do
      local now = math.random(1, 9)
      run:rank(rank):call("start", 0, 1)
      for step = 1, steps do
        local length = math.random(20, 40)
        run:rank(rank):call("step", now, now + length):call("inner", now + 1, now + step + 1)
        now, expected[step] = now + length + math.random(0, 2), 2 * step
      end
    end
    local trace <close> = run:open()
    H.equal(
      column(trace:visits({ region = "inner" }):by("iteration"):sum("duration"), "sum"),
      expected
    )
    H.equal(trace:visits({ region = "inner", iteration = 2 }):sum("duration"), 4)
    H.equal(trace:visits({ region = "inner" }):where("iteration % 9 == 3"):sum("duration"), 6)
    H.equal(#trace:visits():iterations({ region = "step" }):where({ iteration = false }), 2)
  end
end)

H.test("values of your own follow their objects through links", function()
  for_seeds(function(trace, truth)
    local function parity(send)
      return send.ticks % 2 == 0 and "even" or nil
    end
    local marked = trace:messages():attach("parity", parity, trace:events({ kind = "send" }))
    for i, row in ipairs(marked:table({ "send.parity" })) do
      H.equal(row["send.parity"], parity({ ticks = truth.messages[i].time }))
    end
  end)
  local three = earl.open(H.fixture("stencil")):events():head(3)
  H.raises("there are 2 values for 3 objects", three.attach, three, "x", { 1, 2 })
  H.raises("value 2 is a string", three.attach, three, "x", { 1, "2", 3 })
end)

local function random_table(value)
  local rows = {}
  for i = 1, math.random(0, 12) do
    rows[i] = { a = ({ 1, 2, 2.0, 2.5 })[math.random(5)], b = "k" .. math.random(2), [value] = i }
  end
  return earl.table(rows, { "a", "b", value })
end

H.test("joins agree with two loops", function()
  for seed = 1, 200 do
    math.randomseed(seed)
    local left, right, how =
      random_table("x"), random_table("x"), ({ "inner", "left", "full" })[seed % 3 + 1]
    local expected, used = {}, {}
    for _, row in ipairs(left) do
      local before = #expected
      for _, match in ipairs(right) do
        if row.a == match.a and row.b == match.b then
          expected[#expected + 1], used[match] =
            { a = row.a, b = row.b, x = row.x, x_2 = match.x }, true
        end
      end
      if #expected == before and how ~= "inner" then expected[#expected + 1] = row end
    end
    for _, row in ipairs(how == "full" and right or {}) do
      expected[#expected + 1] = not used[row] and { a = row.a, b = row.b, x_2 = row.x } or nil
    end
    H.equal({ table.unpack(left:join(right, { "a", "b", how = how })) }, expected, seed)
  end
end)

H.test("a pivot holds each figure of its groups once", function()
  for_seeds(function(trace)
    local sums = trace:visits():by("region", "process"):sum("duration")
    local expected, spread = {}, sums:pivot("process")
    for region, rows in pairs(grouped(sums, "region")) do
      expected[region] = { region = region }
      for _, row in ipairs(rows) do
        expected[region][tostring(row.process)] = row.sum
      end
    end
    H.equal(#spread, size(expected))
    for _, row in ipairs(spread) do
      H.equal(row, expected[row.region])
    end
  end)
  local twice = earl.table({ { a = "x", b = "y", n = 1 }, { a = "x", b = "y", n = 2 } })
  H.raises("row 2 falls into the same cell", twice.pivot, twice, "b")
end)

H.test("tables of two traces join by names, and go on to output and plots", function()
  local function times(key)
    return earl.open(H.fixture("stencil")):visits():by(key):agg({ time = "sum(exclusive)" })
  end
  for _, key in ipairs({ "location", "callpath", "region" }) do
    local both = times(key):join(times(key)):with({ change = "time_2 - time" })
    H.equal({ #both, #both:where("change == 0") }, { #times(key), #times(key) })
  end
  local own = times("location"):join(earl.table({ { location = "p2t1", weight = 2 } }))
  H.contains(own:csv({ "location", "weight" }), "location,weight\np2t1,2\n")
  H.contains(
    times("location"):by("location.process"):sum("time"):plot(),
    "time by location.process"
  )
  H.raises("no key in common", own.join, own, times("region"))
  H.raises(
    "holds text in only one table",
    own.join,
    own,
    earl.table({ { location = 1 } }),
    "location"
  )
  local mixed = earl.table({ { a = 1 }, { a = "x" } })
  H.raises("'a' is a string in row 2", mixed.by, mixed, "a")
  local same = earl.table({ {} }, { "a" })
  for i = 1, 5000 do
    same[i] = { a = 1 }
  end
  H.raises("the join has 25000000 rows", same.join, same, same, "a")
end)

H.test(
  "many batches and tasks give what one loop does, on any threads and within a budget",
  function()
    local path = H.temp()
    H.shell(("%s %s/bench/make_trace %s 3 3000"):format(H.emulator, H.build, path))
    local expected = {}
    for m in earl.open(path):messages():each() do
      local own = expected[m.sender + 1] or { durations = {}, gaps = 0, near = 0 }
      local send, ticks = m.send, m.recv.ticks - m.send.ticks
      own.gaps, own.last = own.gaps + send.ticks - (own.last or send.ticks), send.ticks
      own.near = own.near + (own.peer == m.receiver and 1 or 0)
      own.durations[#own.durations + 1], own.peer, expected[m.sender + 1] = ticks, m.receiver, own
    end
    local earlier = { name = "earlier", before = "root", where = { kind = "send" } }
    local compound = earl.compound { name = "pair", root = "send", parts = { earlier } }
    for _, options in ipairs({ { threads = 1 }, { threads = 3, memory = 32 << 20 } }) do
      local trace <close> = earl.open(path, options)
      local messages = trace:messages():neighbours():with({ ticks = "recv.ticks - send.ticks" })
      local groups = messages:by("sender")
      local rows = groups:agg({
        q = "quantile(ticks, 0.25)",
        n = "distinct(ticks)",
        gaps = "sum(send.ticks - previous.send.ticks)",
        near = "count(previous.receiver == receiver)",
      })
      local parts = trace:compounds(compound):by("process"):sum("ticks - earlier.ticks")
      local top = groups:top(700, "ticks"):table({ "ticks" })
      for i, own in ipairs(expected) do
        local values, seen = own.durations, {}
        table.sort(values)
        for _, value in ipairs(values) do
          seen[value] = true
        end
        local place = (#values - 1) / 4 + 1
        local below, above = values[math.floor(place)], values[math.ceil(place)]
        H.equal(rows[i], {
          sender = i - 1,
          q = below + (above - below) * (place % 1),
          n = size(seen),
          gaps = own.gaps,
          near = own.near,
        })
        H.equal({ parts[i].sum, top[700 * i].ticks }, { own.gaps, values[#values - 699] })
      end
    end
  end
)

H.test("logical time is Lamport's clock over messages and collective operations", function()
  local test = require "earl.test"
  for seed = 1, SEEDS do
    math.randomseed(seed)
    local ranks = math.random(2, 5)
    local run, now, clocks, steps, earliest = test.trace({ ranks = ranks }), 0, {}, {}, {}
    local function step(rank, ticks, after)
      clocks[rank] = math.max(clocks[rank] or 0, after or 0) + 1
      steps[ticks] = clocks[rank]
      return clocks[rank]
    end
    for _ = 1, 60 do
      now = now + 20 + math.random(9)
      if math.random(8) > 1 then
        local from = math.random(0, ranks - 1)
        local to = (from + math.random(ranks - 1)) % ranks
        run:rank(from):send(now, now + 5, { to = to })
        run:rank(to):recv(now + math.random(-2, 2), now + 7, { from = from })
        step(to, now + 7, step(from, now))
      else
        local call, arrivals, last = math.random(2) == 1 and "MPI_Allreduce" or "MPI_Scan", {}, 0
        for rank = 0, ranks - 1 do
          run:rank(rank):collective(call, now + rank, now + 10 + rank)
          last = math.max(last, step(rank, now + rank))
          arrivals[rank] = last
        end
        for rank = 0, ranks - 1 do
          step(rank, now + 10 + rank, call == "MPI_Scan" and arrivals[rank] or last)
          if call == "MPI_Allreduce" or rank == ranks - 1 then steps[now + rank] = last end
        end
      end
    end
    for ticks, time in pairs(steps) do
      earliest[time] = math.min(earliest[time] or ticks, ticks)
    end
    local trace <close> = run:open({ threads = 1 + seed % 3 })
    local rows =
      trace:events({ logical_time = true }):table({ "ticks", "logical_time", "lateness" })
    H.equal(#rows, size(steps))
    for _, row in ipairs(rows) do
      H.equal(
        { row.logical_time, row.lateness },
        { steps[row.ticks], row.ticks - earliest[steps[row.ticks]] }
      )
    end
  end
end)

H.test(
  "logical time grows along every link of the fixtures, and ends on links in a circle",
  function()
    for _, name in ipairs(H.fixtures) do
      local trace <close> = earl.open(H.fixture(name))
      H.equal(#trace:messages():where("not (recv.logical_time > send.logical_time)"), 0, name)
      H.equal(
        #trace:events({ kind = "thread_team_begin" }):where("logical_time <= fork.logical_time"),
        0,
        name
      )
      H.equal(
        #trace:events({ kind = "thread_team_end" }):where("logical_time >= join.logical_time"),
        0,
        name
      )
    end
    local run = require("earl.test").trace({ ranks = 2 })
    for rank = 0, 1 do
      run:rank(rank):recv(0, 1, { from = 1 - rank }):send(2, 3, { to = 1 - rank })
    end
    H.equal(run:open():events():agg("max(logical_time)")[1]["max(logical_time)"], 4)
  end
)
