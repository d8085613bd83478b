-- The invariants of the dependency graph, on random programs with every kind of edge.
local H = require "harness"
local earl = require "earl"
local programs = require "hybrid_program"

local SEEDS, LENGTH = tonumber(os.getenv("EARL_SEEDS")) or 8, 40

local function for_seeds(name, body)
  H.test(name, function()
    for seed = 1, SEEDS do
      body(programs.generate(seed, LENGTH), "seed " .. seed, seed)
    end
  end)
end

local function near(found, expected, tolerance, what)
  assert(
    math.abs(found - expected) <= tolerance,
    ("%s: found %.9f, expected %.9f"):format(what, found, expected)
  )
end

local function timestamps(trace)
  local all = {}
  for _, location in ipairs(trace.locations) do
    for event in trace:events({ location = location }):each() do
      all[#all + 1] = event.ticks
    end
  end
  return all
end

local function random_change()
  local name = ({ "f1", "f2", "f3", "kernel" })[math.random(4)]
  local rank, scale = math.random(-1, programs.RANKS - 1), ({ 0, 0.5, 2, 3.5 })[math.random(4)]
  rank = rank >= 0 and name ~= "kernel" and rank or nil
  return { region = "^" .. name .. "$", process = rank, scale = scale }, function(region, where)
    return region == name and (where == rank or not rank) and scale or 1
  end
end

for_seeds(
  "with no change every timestamp stays, and exact clocks need no repair",
  function(program, what)
    local trace <close> = programs.record(program)
    H.equal(#trace.defects, 0, what)
    H.equal(timestamps(trace:whatif({ scale = 1 }).view), timestamps(trace), what)
    H.equal(select(2, trace:fix_clocks()).moved, 0, what)
  end
)

for_seeds(
  "a prediction is what running again gives, and no event precedes its source",
  function(program, what)
    local trace <close> = programs.record(program)
    for _ = 1, 4 do
      local change, scale = random_change()
      local prediction = trace:whatif(change)
      local _, runtime = programs.record(program, nil, scale)
      near(prediction.runtime, runtime, 1e-6, what .. " " .. change.region)
      local view = prediction.view
      H.equal(#view.defects, 0, what)
      for _, source in ipairs({ "awaited", "previous_holder", "creation" }) do
        local early = { [source .. ".ticks"] = { above = "visit.stop_ticks" } }
        H.equal(#view:events(early), 0, what .. " " .. source)
      end
      H.equal(
        #view:visits({ region = "^kernel$", ["enter.awaited.ticks"] = { above = "start_ticks" } }),
        0,
        what
      )
    end
  end
)

for_seeds("work gains what it has of the critical path, and nothing off it", function(program, what)
  local trace <close> = programs.record(program)
  local on_path, slightly = {}, 1e-6
  for _, row in ipairs(trace:critical_path():by("region", "process"):sum("duration")) do
    if row.region then on_path[row.region .. row.process] = row.duration end
  end
  for rank = 0, programs.RANKS - 1 do
    for _, name in ipairs({ "f1", "f2", "f3", "kernel" }) do
      if #trace:visits({ region = "^" .. name, process = rank }) > 0 then
        local gain =
          trace:whatif({ region = "^" .. name, process = rank, scale = 1 - slightly }).gain
        near(
          gain / slightly,
          on_path[name .. rank] or 0,
          2e-3,
          what .. " " .. name .. " on " .. rank
        )
      end
    end
  end
end)

local function digest(trace)
  local result, figures = trace:result(), {}
  for line, seconds in pairs(result:account().host) do
    figures[line] = seconds
  end
  for _, origin in ipairs(result:why({ top = 3 })) do
    figures["cost of " .. origin.callpath.name] = origin.cost
  end
  figures.gain = trace:whatif({ region = "^f1$", scale = 0.5 }).gain
  return figures
end

for_seeds(
  "every producer's spelling gives the same account, causes and gains",
  function(program, what)
    local expected = digest((programs.record(program)))
    assert(expected.waiting > 0 and expected.gain > 0)
    for producer in pairs(programs.producers) do
      local found = digest((programs.record(program, producer)))
      for name, value in pairs(expected) do
        near(found[name] or 0, value, 1e-6, ("%s, %s by %s"):format(what, name, producer))
      end
    end
  end
)

for_seeds("a second is lost once, however many patterns report it", function(program, what)
  local trace <close> = programs.record(program)
  local echo = earl.pattern({
    name = "echo",
    on = "message",
    detect = function(message, report)
      local call = message.recv.visit
      report:wait(
        message.recv,
        call.start_ticks,
        math.min(message.send.ticks, call.stop_ticks),
        message.send
      )
    end,
  })
  local plain, echoed = trace:result(), trace:analyze({ patterns = { echo } })
  near(echoed:value("echo"), plain:value("mpi_latesender"), 1e-6, what)
  near(echoed:account().host.waiting, plain:account().host.waiting, 1e-9, what)
  near(echoed:value("delay"), plain:value("delay"), 1e-6, what)
end)

local function waits_of(trace)
  local keys = {}
  for wait in trace:waits({ is_refinement = false }):each() do
    keys[("%s %d %d %d"):format(wait.pattern, wait.location.number, wait.from_ticks, wait.to_ticks)] =
      wait.duration
  end
  return keys
end

H.test("without records, each wait is found as before or withheld with a warning", function()
  local withheld = 0
  for seed = 1, 2 * SEEDS do
    local program = programs.generate(seed, LENGTH, seed % 2 == 0)
    local expected = waits_of((programs.record(program)))
    for _, producer in ipairs({ "Score-P 7", "TAU" }) do
      local trace <close> = programs.record(program, producer)
      local found, lacks = waits_of(trace), 0
      for key in pairs(found) do
        assert(expected[key], ("seed %d: %s invents %s"):format(seed, producer, key))
      end
      for key, seconds in pairs(expected) do
        lacks = lacks + (found[key] and 0 or seconds)
      end
      local is_large = lacks >= trace:result():account().host.total / 1000
      assert(
        lacks == 0 or not trace:result():write({ format = "json" }):find('"unseen": %[%s*%]'),
        seed
      )
      assert(not is_large or trace:result():write():find("unmeasured"), seed)
      withheld = withheld + (is_large and 1 or 0)
    end
  end
  assert(withheld > 0)
end)

H.test("a balanced run gets no finding, with or without records", function()
  local program = programs.generate(1, LENGTH)
  for _, step in ipairs(program) do
    step.kind = ({ "MPI_Barrier", "MPI_Allreduce", "MPI_Bcast", "MPI_Iallreduce" })[math.random(4)]
    step[2], step[3], step[4] = step[1], step[1], step[1]
  end
  for producer in pairs(programs.producers) do
    local trace <close> = programs.record(program, producer, function(name, rank)
      return name == "setup" and 1 / (rank + 1) or 1
    end)
    H.equal(#trace:result():findings(), 0, producer)
    H.contains(trace:result():write(), "it is healthy")
  end
end)

H.test("a dependency that a pattern declares holds in a prediction", function()
  local run = require("earl.test").trace({ ranks = 2 })
  run:rank(0):call("produce", 0, 10)
  run:rank(1):call("prepare", 0, 30):call("consume", 30, 50)
  local trace <close> = run:open()
  local queue = earl.pattern({
    name = "queue",
    on = "visit",
    where = { region = "consume" },
    detect = function(visit, report)
      report:depends(visit.enter, report.trace:visits({ region = "produce" })[1].leave)
    end,
  })
  local change = { region = "prepare", scale = 0 }
  H.equal(
    { trace:whatif(change).runtime, trace:analyze({ patterns = { queue } }):whatif(change).runtime },
    { 20, 30 }
  )
end)
