-- The scheduler of patterns, against plain loops over the same trace.
local H = require "harness"
local earl = require "earl"
local test = require "earl.test"

local mixed <close> = earl.open(H.fixture("mixed"), { threads = 3 })

local function run(trace, name, ...)
  return trace:analyze({ patterns = { ... }, only = name, causes = "none" })
end

-- Charges a seeded amount for each message, at its send: on another location than the task's.
local function amount(m)
  return m.recv.ticks % 3 + 1
end

local function charging(name, extra)
  local declared = {
    name = name,
    unit = "count",
    on = "message",
    detect = function(m, report)
      report:add(m.recv, amount(m))
    end,
  }
  for key, value in pairs(extra or {}) do
    declared[key] = value
  end
  return earl.pattern(declared)
end

H.test("`keep` leaves each call's largest report, the first or the last among equals", function()
  for _, which in ipairs({ "first", "last" }) do
    local best, expected = {}, 0
    for m in mixed:messages():each() do
      local call, known = m.recv.enter.pos, best[m.recv.enter.pos]
      local wins_tie = known
        and amount(m) == amount(known)
        and (m.recv.pos < known.recv.pos) == (which == "first")
      if not known or amount(m) > amount(known) or wins_tie then best[call] = m end
    end
    for _, m in pairs(best) do
      expected = expected + m.recv.pos
    end
    local kept = charging("kept", { keep = { per = "call", largest = which } })
    local positions = earl.pattern {
      name = "positions",
      unit = "count",
      on = "kept",
      tally = { at = "event", value = "event.pos" },
    }
    H.equal(run(mixed, "positions", kept, positions):value("positions"), expected, which)
  end
end)

H.test("`unless` skips the calls that hold another's instance, which runs unreported", function()
  local late, expected = {}, 0
  for wait in mixed:waits({ pattern = "mpi_latesender" }):each() do
    late[wait.event.enter.pos] = true
  end
  for m in mixed:messages():each() do
    expected = expected + (late[m.recv.enter.pos] and 0 or amount(m))
  end
  local result = run(mixed, "rest", charging("rest", { unless = "mpi_latesender" }))
  assert(next(late) and expected > 0)
  H.equal({ result:value("rest"), #result:metrics(), result:waits():count() }, { expected, 1, 0 })
end)

H.test("a pattern with ordered state sees every object in time order", function()
  local seen = {}
  run(
    mixed,
    "all",
    earl.pattern {
      name = "all",
      on = "event",
      state = "ordered",
      fields = { "pos" },
      detect = function(_, pos)
        seen[#seen + 1] = pos
      end,
    }
  )
  H.equal(#seen, #mixed)
  for i, pos in ipairs(seen) do
    H.equal(pos, i)
  end
end)

H.test("state starts afresh on each location", function()
  local counting = earl.pattern {
    name = "n",
    unit = "count",
    on = "send",
    state = "location",
    detect = function(e, report)
      report.state.n = (report.state.n or 0) + 1
      report:add(e, report.state.n)
    end,
  }
  local result = run(mixed, "n", counting)
  for _, location in ipairs(mixed.locations) do
    local sends = mixed:events({ kind = "send", location = location }):count()
    H.equal(result:value("n", nil, location), sends * (sends + 1) / 2)
  end
end)

H.test("neighbouring windows add up to the whole", function()
  local names = {
    "time",
    "visits",
    "bytes",
    "mpi_latesender",
    "mpi_latesender_wo",
    "mpi_latereceiver",
    "mpi_wait_nxn",
    "mpi_nxn_completion",
    "omp_management",
    "omp_ibarrier_wait",
  }
  math.randomseed(2)
  for _, fixture in ipairs({ "mixed", "stencil" }) do
    local trace <close> = earl.open(H.fixture(fixture))
    local whole = trace:analyze({ only = names })
    for _ = 1, 3 do
      local cut = trace[math.random(#trace)].time
      local before, after =
        trace:analyze({ only = names, to = cut }), trace:analyze({ only = names, from = cut })
      for _, name in ipairs(names) do
        H.near(before:value(name) + after:value(name), whole:value(name), name)
      end
    end
  end
end)

H.test("`within` keeps a region and its callees", function()
  local stencil <close> = earl.open(H.fixture("stencil"))
  local result = stencil:analyze({ within = "^exchange_halo$" })
  H.near(result:value("execution"), stencil:visits({ region = "^exchange_halo$" }):sum("duration"))
  H.equal(result:value("mpi_wait_nxn"), 0)
  H.raises("no visited region matches 'nothing'", stencil.analyze, stencil, { within = "nothing" })
end)

H.test("a report that makes no sense is an error, and one that comes late too", function()
  local kept
  for message, body in pairs({
    ["is no event of this trace"] = function(_, report)
      report:add(1 << 40, 1)
    end,
    ["not finite"] = function(m, report)
      report:add(m.send, 0 / 0)
    end,
    ["a timestamp in ticks"] = function(m, report)
      report:wait(m.recv, m.send.time, m.recv.time)
    end,
    ["out of range"] = function(m, report)
      report:span(m.recv, 0, math.maxinteger)
    end,
    ["stop"] = function(m, report)
      kept = { m, report }
      error("stop")
    end,
  }) do
    H.raises(message, run, mixed, "x", earl.pattern { name = "x", on = "message", detect = body })
  end
  H.raises("only while its detect function runs", kept[2].add, kept[2], 0, 1)
  H.raises("is closed", function()
    return kept[1].bytes
  end)
end)

H.test("`within` and a window hold for the waits and the reports too", function()
  local made = test.trace({ ranks = 2 })
  made:rank(0):send(30, 31, { to = 1 }):send(90, 91, { to = 1 })
  made:rank(1):call("first", 0, 40):recv(10, 40, { from = 0 })
  made:rank(1):call("second", 40, 100):recv(50, 100, { from = 0 })
  local anchor = made:write(H.temp())
  local trace <close> = earl.open(anchor)
  local waits = trace:analyze({ within = "second" }):waits()
  H.equal({ #waits, waits[1].duration }, { 1, 40 })
  local text = H.output("analyze", anchor, "--from", 20, "--to", 60):gsub("%s+", " ")
  H.contains(text, "only from 20.0 s to 60.0 s")
  H.contains(text, "20.0 s 25.0% Late Sender")
  local page = H.output("analyze", anchor, "--within", "second", "--format", "html")
  H.contains(page, "Late Sender")
  H.raises("lies outside the trace, which lasts 100 s", trace.analyze, trace, { from = 200 })
  H.raises("before it starts", trace.analyze, trace, { from = 2, to = 1 })
end)

H.test("a few values among many locations come in their order", function()
  local made = test.trace({ ranks = 64 })
  for rank = 0, 63 do
    made:rank(rank):call("main", 0, 10)
  end
  local trace <close> = made:open()
  local pattern = earl.pattern({
    name = "mirrored",
    unit = "count",
    on = "visit",
    where = { process = { max = 2 } },
    detect = function(visit, report)
      report:add(trace:visits({ process = 63 - visit.process })[1], 1 + visit.process)
    end,
  })
  local result = trace:analyze({ patterns = { pattern } })
  test.expect(result, "mirrored", { ["61 main"] = 3, ["62 main"] = 2, ["63 main"] = 1 })
  H.equal(result:value("mirrored", nil, trace.locations[62]), 3)
end)

H.test("a metric without terms adds up those that name it as their parent", function()
  local stencil <close> = earl.open(H.fixture("stencil"))
  local result = stencil:analyze({
    patterns = {
      earl.metric { name = "early_part", parent = "whole", of = "mpi_latesender" },
      earl.metric { name = "whole" },
      earl.metric { name = "late_part", parent = "whole", of = "mpi_wait_nxn" },
    },
  })
  local parts = result:value("mpi_latesender") + result:value("mpi_wait_nxn")
  assert(parts > 0, parts)
  H.near(result:value("whole"), parts)
end)
