-- The Lua interface on small traces whose answers are known.
local H = require "harness"
local earl = require "earl"
local core = require "earl.core"
local test = require "earl.test"

local stencil = earl.open(H.fixture("stencil"))

local function names(events)
  local found = {}
  for i, event in ipairs(events) do
    found[i] = event.region.name
  end
  return found
end

local function array_of(selection)
  return table.move(selection, 1, #selection, 1, {})
end

local function column(rows, key)
  local values = {}
  for i, row in ipairs(rows) do
    values[i] = row[key]
  end
  return values
end

local function exchange()
  local run = test.trace({ ranks = 2 })
  run:rank(0):call("main", 0, 100, { phase = "one" }):send(10, 20, { to = 1, tag = 7, bytes = 64 })
  run:rank(0):collective("MPI_Barrier", 50, 90)
  run:rank(1):call("main", 0, 100):recv(5, 40, { from = 0, tag = 7, bytes = 64 })
  run:rank(1):collective("MPI_Barrier", 80, 90)
  return run:open()
end

H.test("a regular expression searches the valid pieces of a name that is not UTF-8", function()
  local run = test.trace()
  run:rank(0):call("ab\255\195cdé\226\130", 0, 1)
  local broken <close> = run:open()
  for regex, count in pairs({
    ["^ab"] = 1,
    ["cd."] = 1,
    ["^cd"] = 0,
    ["ab$"] = 0,
    ["é$"] = 0,
    ["b.*c"] = 0,
  }) do
    H.equal(broken:visits({ region = regex }):count(), count, regex)
  end
end)

H.test("positions run from 1 to #t, and there is nothing beyond", function()
  local t = exchange()
  H.equal({ t[1].pos, t[#t].pos, t[2.0].pos }, { 1, #t, 2 })
  H.equal({ t[0], t[-1], t[#t + 1], t[math.mininteger], t[math.maxinteger] }, {})
  H.raises("position 1.5 is no integer", function()
    return t[1.5]
  end)
  H.equal({ t:at(-1), t:after(101) }, {})
  H.equal(names(t:at(12, t.locations[1]):stack()), { "main", "MPI_Send" })
  H.equal(t:after(41).time, 50)
end)

H.test("an event has its record, its attributes, its kind and its links", function()
  local t = exchange()
  local send = t:events({ kind = "send" })[1]
  local world = t:find("communicator", "MPI_COMM_WORLD")
  H.equal(send:fields(), { peer_rank = 1, communicator = world, tag = 7, bytes = 64 })
  H.equal({ send:is("p2p"), send:is("mpi_send"), send:is("recv") }, { true, true, false })
  H.equal({ t[1]:attributes(), send:attributes(), send:values() }, { { phase = "one" }, {}, {} })
  assert(send.recv.send == send and send.recv ~= send and send.collective == nil)
  H.equal(send["recv.region.name"], "MPI_Recv")
  H.equal(
    { world:location(1), world:rank(send.location), world:location(2) },
    { t.locations[2], 0 }
  )
end)

H.test("the state can be asked at an event or at a time", function()
  local t = exchange()
  local send = t:messages()[1].send
  H.equal(
    { t:queue(send), t:queue(send.recv), t:queue(25), t:queue(-1) },
    { { send }, {}, { send }, {} }
  )
  H.equal({ t:queue(send, 0, 1), t:queue(send, 1), t:queue(send, nil, 0) }, { { send }, {}, {} })
  H.raises("the trace has no process 2", t.queue, t, send, 2)
  H.equal({ t:under_way(60), t:under_way(95) }, { { t:collectives()[1] }, {} })
  local inner = stencil:events({ kind = "enter", thread = 1, region = "^compute$" })[1]
  H.equal(
    { #inner:stack(), table.unpack(names(inner:inherited_stack()), 1, 3) },
    { 3, "main", "timestep", "relax" }
  )
end)

H.test("lists longer than a first guess are complete", function()
  local run = test.trace({ ranks = 100 })
  for depth = 1, 100 do
    run:rank(0):enter("recurse", depth)
  end
  local t = run:open()
  H.equal({ #t[100]:stack(), #t.locations, t.locations[100].process }, { 100, 100, 99 })
end)

H.test("counters can be read at events, over visits, and in a window", function()
  local run = test.trace()
  local p = run:rank(0)
  p:counters(0, { flops = 5 }):enter("main", 0):counters(10, { flops = 25 }):enter("work", 10)
  p:counters(30, { flops = 125 }):leave(30):counters(40, { flops = 126 }):leave(40)
  run:rank(0, 1):counters(1, { energy = 1 }):counters(2, { energy = 9 })
  local t = run:open()
  H.equal({ t[1]:values(), t:at(20):counter("flops") }, { { flops = 5 }, 25 })
  H.equal(t:visits({ region = "work" })[1]:counter(t.counters[1]), 100)
  H.raises("the trace has no counter 'flop'", t[1].counter, t[1], "flop")
  local main = t:profile({ region = "main" })[1]
  H.equal({ main.flops, main["flops exclusive"], main.energy }, { 121, 21 })
  main = t:profile({ region = "main", from = 10, to = 35 })[1]
  H.equal({ main.flops, main["flops exclusive"] }, { 100, 0 })
end)

H.test("a trace without visits is profiled from its samples", function()
  local run = test.trace()
  run:rank(0):sample(1, { "main", "f", "f" }):sample(2, { "main", "f" }):sample(3, { "main" })
  run:rank(0):sample(4, { "main", "g", "f" })
  local t = run:open()
  H.equal(t:profile():csv(), "region,inclusive,exclusive\nf,3,3\nmain,4,1\ng,1,0\n")
  H.equal(column(t:profile({ tree = true, from = 1 }), "inclusive"), { 3, 1, 1, 1 })
  H.equal(#t:profile({ samples = false }), 0)
end)

H.test("a tree takes in forked threads, and its root holds all exclusive time", function()
  local tree = stencil:profile({ tree = true })
  H.near(tree[1].inclusive, stencil:visits():sum("exclusive"))
  H.near(
    stencil:profile({ region = "^main$" })[1].inclusive,
    stencil:visits({ region = "^main$" }):sum("duration")
  )
end)

H.test("a trace without events has empty answers", function()
  local t = test.trace():open()
  H.equal(
    { #t, #t:events(), t:visits():sum("duration"), #t:profile(), t:queue(0) },
    { 0, 0, 0, 0, {} }
  )
  H.equal({ #t:visits():by("time", "region"):sum("duration"), #t:messages():head() }, { 0, 0 })
  H.equal(t:messages():json(), "[]\n")
  H.equal(t:visits():histogram("duration")[1].count, 0)
end)

H.test("a mistake names itself, the nearest name and the caller's line", function()
  local t = stencil
  for message, mistake in pairs({
    ["event has no member 'regoin'; did you mean 'region'?"] = function()
      return t[1].regoin
    end,
    ["event has no member 'stak'; did you mean 'stack'?"] = function()
      t[1]:stak()
    end,
    ["trace has no member 'visit'; did you mean 'visits'?"] = function()
      t:visit()
    end,
    ["selection has no member 'cuont'; did you mean 'count'?"] = function()
      t:events():cuont()
    end,
    ["visit has no member 'regions'; did you mean 'region'?"] = function()
      t:visits({ regions = "a" })
    end,
    ["bad regular expression 'ab(' at offset 3"] = function()
      t:visits({ region = "ab(" })
    end,
    ["bad regular expression '*' at offset 0"] = function()
      t:visits({ within = "*" })
    end,
    ["has no option 'mni'; did you mean 'min'?"] = function()
      t:messages({ bytes = { mni = 1 } })
    end,
    ["has no option 'thread'; did you mean 'threads'?"] = function()
      earl.open(t.path, { thread = 1 })
    end,
    ["the table has no column 'vists'; did you mean 'visits'?"] = function()
      t:profile():sort("vists")
    end,
    ["a sort has no order 'desc'; did you mean 'descending'?"] = function()
      t:visits():sort("time", "desc")
    end,
    ["a method is called with ':'"] = function()
      t.visits({})
    end,
    ["the keys of a filter are names of fields"] = function()
      t:events({ "enter" })
    end,
    ["is no condition; a filter is a table"] = function()
      t:events("enter")
    end,
    ["filter 'from' must be a number, not a string"] = function()
      t:events({ from = "1" })
    end,
    ["filter 'location' cannot be compared with this region"] = function()
      t:events({ location = t.regions[1] })
    end,
    ["the window from 2 to 1 s ends before it starts"] = function()
      t:events({ from = 2, to = 1 })
    end,
    ["'region' is not a number"] = function()
      t:visits():sum("region")
    end,
    ["'members' is a list"] = function()
      t:collectives():by("members")
    end,
    ["the limit of 1000000 bins"] = function()
      t:visits():by({ "time", width = 1e-9 })
    end,
    ["the width of bins must be positive"] = function()
      t:visits():histogram("time", { width = 0 })
    end,
    ["a count must be an integer from 0 up"] = function()
      t:visits():top("duration")
    end,
    ["an earl.Event cannot be changed"] = function()
      t[1].time = 0
    end,
  }) do
    H.raises(message, mistake)
    H.raises("queries.lua:" .. debug.getinfo(mistake, "S").linedefined + 1 .. ": ", mistake)
  end
end)

H.test("filters take handles, bounds, other fields and booleans", function()
  local all, worker = stencil:messages(), stencil.locations[2]
  for filter, passes in pairs({
    [{ ["send.enter.ticks"] = { above = "recv.enter.ticks" } }] = function(m)
      return m.send.enter.ticks > m.recv.enter.ticks
    end,
    [{ ["send.location"] = { stencil.locations[1], worker } }] = function(m)
      return m.sender == 0
    end,
    [{ tag = { { min = 3 }, 0 }, sender = { ne = 2 } }] = function(m)
      return (m.tag >= 3 or m.tag == 0) and m.sender ~= 2
    end,
    [{ overtaken = false, time = { below = 0.5 } }] = function(m)
      return not m.overtaken and m.time < 0.5
    end,
  }) do
    local expected = all:where(passes)
    assert(#expected > 0 and #expected < #all)
    H.equal(array_of(all:where(filter):head(math.huge)), array_of(expected))
  end
  H.equal(#all:where({ tag = {} }), 0)
end)

H.test("any stream or array can be selected", function()
  H.equal(
    { #stencil:select("team"), #stencil:select("mpi_isend"), #stencil:select({}) },
    { 120, 280, 0 }
  )
  H.equal(stencil:select(stencil.callpaths):top(1, "exclusive")[1].name, "MPI_Init_thread")
  H.equal(array_of(stencil:select({ stencil[9], stencil[2] }):head()), { stencil[9], stencil[2] })
  H.raises(
    "item 2 of the list is no event",
    stencil.select,
    stencil,
    { stencil[1], stencil.regions[1] }
  )
  local times = column(stencil:collectives({ within = "^residual$" }):table(), "time")
  assert(#times == 5 and times[1] < times[2] and times[4] < times[5])
end)

H.test("missing values sort and group last, and are left out of sums", function()
  local t = exchange()
  H.equal(column(t:events():by("tag"):count(), "count"), { 2, #t - 2 })
  H.equal({ t:events():sum("bytes"), t:events():stats("bytes").count }, { 128, 2 })
  H.equal({ t:events():top(1, "tag")[1].tag, t:events():sort("tag")[1].tag }, { 7, 7 })
  H.equal(t:events():by("tag"):count():sort("tag", "descending")[1].tag, 7)
  H.equal(math.type(t:events():sum("bytes")), "integer")
end)

H.test("a sum beyond 64 bits does not wrap", function()
  local run = test.trace({ ranks = 2 })
  for i = 1, 6 do
    run:rank(0):send(2 * i, 2 * i + 1, { to = 1, bytes = 1 << 62 })
  end
  H.equal(run:open():events():sum("bytes"), 6 * 2.0 ^ 62)
end)

H.test("text from a trace stays text in CSV, JSON and tostring", function()
  local run = test.trace()
  run:rank(0):call('=a,"b"\n\27[2J\255', 0, 2)
  local t = run:open()
  local fields = { "region", "duration", "location", "caller", "enter" }
  local csv = 'region,duration,location,caller,enter\n"\'=a,""b""\n\\x1b[2J\\xff",2,p0t0,,1\n'
  H.equal({ t:visits():csv(fields), t:visits():table(fields):csv() }, { csv, csv })
  H.equal(
    t:visits():json({ "region", "caller" }),
    '[\n  {"region": "=a,\\"b\\"\\u000a\\u001b[2J\\\\xff", "caller": null}\n]\n'
  )
  for _, value in ipairs({ t[1], t:visits()[1], t.regions[1], t.callpaths[1] }) do
    assert(not tostring(value):find("[%c\255]"), tostring(value))
  end
end)

H.test("rows go to a file, but never into the trace", function()
  local path = H.temp(".csv")
  H.equal(stencil:messages():csv({ path = path }), nil)
  H.equal(H.read(path), stencil:messages():csv())
  H.equal(select(2, H.read(path):gsub("\n", "")), 281)
  local folder = H.temp()
  local t = earl.open(test.trace():write(folder))
  H.raises("traces.def", t:events().csv, t:events(), { path = folder .. "/traces.def" })
  H.raises("traces.def", t:profile().json, t:profile(), { path = folder .. "/traces.def" })
  H.raises("as SVG, not as otf2", t:timeline().save, t:timeline(), folder .. "/traces.otf2")
  for _, rows in ipairs({ t:profile(), t:result():metrics(), t:result():by_location("time") }) do
    H.raises("traces/new", rows.csv, rows, { path = folder .. "/traces/new" })
    H.raises("traces/new", rows:plot().save, rows:plot(), folder .. "/traces/new")
  end
  H.raises("traces/new", t:timeline().save, t:timeline(), folder .. "/traces/new")
  H.raises("No such file", stencil:events().csv, stencil:events(), { path = path .. "x/y" })
end)

H.test("tables are sorted, cut and filtered without changing", function()
  local rows = stencil:visits({ region = "^MPI_I" }):by("region"):count()
  H.equal(column(rows:top(2), "region"), { "MPI_Irecv", "MPI_Isend" })
  H.equal(column(rows:sort("region", "descending"):head(1), "region"), { "MPI_Isend" })
  H.equal(#rows:where(function(row)
    return row.count < 10
  end), 1)
  H.contains(stencil:messages():stats("bytes"):table():csv(), "q3\n280,1146880,4096,4096,4096,0,")
  H.equal(rows:each()(), { region = "MPI_Init_thread", count = 6 })
end)

H.test("a result's objects equal those of its trace", function()
  local result = stencil:result()
  local wait = stencil:waits({ pattern = "mpi_latesender" }):top(1)[1]
  assert(result.trace == stencil and wait.event == stencil[wait.event.pos])
  assert(result:waits():top(1)[1] ~= stencil:analyze():waits():top(1)[1])
  local late = stencil:waits({ pattern = "mpi_latesender" })
  H.equal(#stencil:waits({ pattern = "^mpi_lates" }), #late)
  H.near(late:sum("duration"), result:value("mpi_latesender"))
  H.near(
    late:where({ to = 0.5 }):sum("duration") + late:where({ from = 0.5 }):sum("duration"),
    late:sum("duration")
  )
  local here = late:where({ location = wait.location, callpath = wait.callpath }):sum("duration")
  H.near(result:value("mpi_latesender", wait.callpath, wait.location), here)
  H.near(result:by_callpath("mpi_latesender", wait.location):top(1)[1].value, here)
  H.near(result:by_location("mpi_latesender", wait.callpath)[wait.location.number + 1].value, here)
  H.raises("did you mean 'mpi_latesender'?", result.value, result, "mpi_latesendr")
end)

H.test("a definition has one handle, so it can be a key", function()
  local counts = {}
  for wait in stencil:waits():each() do
    counts[wait.location] = (counts[wait.location] or 0) + 1
  end
  H.equal(counts[stencil.locations[1]], #stencil:waits({ process = 0, thread = 0 }))
  assert(
    rawequal(stencil:find("region", "relax"), stencil:visits({ region = "^relax$" })[1].region)
  )
end)

H.test("lists and records print what they hold", function()
  local send = stencil:events({ kind = "send" })[1]
  H.contains(tostring(send:stack()), "exchange_halo")
  H.contains(tostring(send:fields()), "4096")
  H.contains(tostring(stencil.regions), "MPI_")
  H.contains(tostring(stencil:messages():head(1)), "4.00 KiB")
end)

H.test("completion can list members, methods and filter keys", function()
  H.contains(table.concat(core.members(stencil[1]), " "), " stack start ")
  H.contains(table.concat(core.members(stencil), " "), " locations ")
  H.contains(table.concat(core.members(stencil:visits():stats("time")), " "), " median min ")
  H.contains(table.concat(core.filter_keys("message"), " "), " tag time to within")
end)

H.test("the stubs of the event model are current", function()
  local stubs = H.output("run", "tools/stubs.lua", H.fixture("stencil"))
  assert(stubs == H.read("lang/stubs/earl/model.lua"), "run `make stubs`")
end)

H.test("a sum answers to the name that heads its column", function()
  local sums = stencil:visits():by("region"):sum("duration")
  local top = sums:top(1, "duration")[1]
  H.equal({ top.region, top.duration, top.other }, { "main", top.sum })
  H.equal(tostring(sums:plot("duration")), tostring(sums:plot()))
  H.equal(sums:csv({ "duration" }), sums:csv({ "sum" }))
  H.equal(#stencil:visits({ region = "^none$" }):by("region"):sum("duration"):sort("duration"), 0)
  local sizes = stencil:messages():by("bytes"):sum("bytes")[1]
  H.equal({ sizes.bytes, sizes.sum }, { 4096, 280 * 4096 })
end)

H.test("rows go to a path that is given alone, but never to a field's name", function()
  local path, messages = H.temp(".csv"), stencil:messages()
  messages:csv(path)
  H.equal(H.read(path), messages:csv())
  H.raises("a path that ends in .json", messages.json, messages, "bytes")
end)

H.test("a natural mistake gets an error that says what to type", function()
  local messages = stencil:messages()
  local stats = stencil:visits({ region = "^none$" }):stats("duration")
  H.equal({ stats.count, stats.mean }, { 0 })
  H.raises("stats has no member 'meen'; did you mean 'mean'?", function()
    return stats.meen
  end)
  H.equal(#stencil:select(stencil.windows, { name = "x" }), 0)
  H.raises("did you mean 'region'", stencil:profile().where, stencil:profile(), { regoin = "x" })
  H.raises("name a field", messages.sum, messages)
  H.raises("give each key as an argument", messages.by, messages, { "bytes", "tag" })
  H.raises("choose from above, below, eq, max", messages.where, messages, { bytes = { gt = 1 } })
  H.raises("selection:each()", pairs, messages)
  H.raises("selection:each()", function()
    for message in messages do
      return message
    end
  end)
end)

H.test("a metric with time but no waits is refused as a wait's pattern", function()
  for _, name in ipairs({ "mpi", "mpi_latesender_wo" }) do
    H.raises("has no waits of its own", stencil.waits, stencil, { pattern = name })
  end
  H.equal(#stencil:waits({ pattern = "mpi_earlyscan" }), 0)
end)

H.test(
  "filters compare texts and counters with each other, and refuse what makes no sense",
  function()
    local run = require("earl.test").trace()
    run:counter("energy", { type = "double" })
    local rank = run:rank(0)
    rank:counters(0, { energy = 0.5 }):call("a", 0, 10)
    rank:counters(2, { energy = 1.0 }):call("a", 2, 4):counters(4, { energy = 1.25 })
    rank:counters(5, { energy = 1.5 }):call("b", 5, 6):counters(6, { energy = 2.0 })
    rank:counters(10, { energy = 3.0 })
    local t <close> = run:open()
    H.equal(t:visits({ depth = 0 }):sum("inclusive[energy]"), 2.5)
    H.equal(t:visits({ ["region.name"] = { eq = "caller.region.name" } })[1].time, 2)
    H.equal(t:visits({ ["inclusive[energy]"] = { above = "exclusive[energy]" } }):count(), 1)
    H.raises("is text, not a number", t.visits, t, { ["region.name"] = { min = 1 } })
    H.raises("has no time to select it by", t.select, t, t.regions, { from = 1 })
    H.raises("lies within no region", t.select, t, t.regions, { within = "a" })
    local nested = {}
    for _ = 1, 100 do
      nested = { except = nested }
    end
    H.raises("nested more than 32 deep", t.visits, t, nested)
  end
)

H.test("a regular expression that would take for ever is refused", function()
  local run = require("earl.test").trace()
  run:rank(0):call(("a"):rep(60) .. "cb", 0, 1)
  local t <close> = run:open()
  H.raises("takes too long", t.visits, t, { region = "^(a|aa)+b" })
end)
