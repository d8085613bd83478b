-- The critical path, delay costs, explanations and iterations.
local H = require "harness"
local earl = require "earl"
local programs = require "random_program"
local test = require "earl.test"

local stencil = earl.open(H.fixture("stencil"))

-- Rank 0 is slow, which holds up rank 1, which holds up rank 2.
local function chain()
  local run = test.trace({ ranks = 3 })
  run:rank(0):call("slow", 0, 50):send(50, 51, { to = 1 })
  run:rank(1):call("slow", 0, 10):recv(10, 52, { from = 0 }):send(52, 53, { to = 2 })
  run:rank(2):call("slow", 0, 10):recv(10, 54, { from = 1 }):call("output", 54, 60)
  return run
end

local function wait_on(result, process)
  return result:waits({ process = process, is_refinement = false })[1]
end

local function all_waiting(result)
  return result:waits({ is_refinement = false }):sum("duration")
end

H.test("a delay is charged with its wait, and with the waits that follow from it", function()
  local result = chain():analyze()
  test.expect(result, "delay_latesender", { ["0 slow"] = 40, ["1 MPI_Recv"] = 2 })
  test.expect(result, "delay_latesender_longterm", { ["0 slow"] = 40 })
  test.expect(result, "delay", 82)
  test.expect(result, "mpi_wait_direct", { ["1 MPI_Recv"] = 40, ["2 MPI_Recv"] = 2 })
  test.expect(result, "mpi_wait_indirect", { ["2 MPI_Recv"] = 40 })
  test.expect(result, "mpi_wait_propagating", { ["1 MPI_Recv"] = 40 })
  test.expect(result, "mpi_wait_terminal", { ["2 MPI_Recv"] = 42 })
end)

H.test("the critical path goes back through the waits, and is a selection of segments", function()
  local result = chain():analyze()
  local path = { ["0 slow"] = 50, ["1 MPI_Recv"] = 2, ["2 MPI_Recv"] = 2, ["2 output"] = 6 }
  test.expect(result, "critical_path", path)
  local found = {}
  for segment in result:critical_path():each() do
    found[#found + 1] = { segment.process, segment.region.name, segment.time, segment.duration }
  end
  H.equal(found, {
    { 0, "slow", 0, 50 },
    { 1, "MPI_Recv", 50, 2 },
    { 2, "MPI_Recv", 52, 2 },
    { 2, "output", 54, 6 },
  })
  H.equal(result:critical_path()[2].wait, wait_on(result, 1))
  H.equal(result:critical_path({ from = 40, to = 51 }):sum("duration"), 11)
end)

H.test(
  "on every recording, the segments add up to the critical path, which fits the run",
  function()
    for _, name in ipairs(H.fixtures) do
      local trace <close> = earl.open(H.fixture(name))
      local segments, metric =
        trace:critical_path():sum("duration"), trace:result():value("critical_path")
      assert(metric > 0 and (metric <= trace.duration or name == "eztrace-mixed"), name)
      H.near(segments, metric, name)
    end
  end
)

H.test("an explanation follows a wait back to its origin, with its figures", function()
  local explanation = wait_on(chain():analyze(), 2):explain()
  local first, second = explanation[1], explanation[2]
  H.equal(#explanation, 2)
  H.equal({ first.waited, first.delay, first.cause_waited, first.cause.process }, { 42, 2, 40, 1 })
  H.equal({ second.carried, second.cause_work, second.waiter_work }, { 40, 50, 10 })
  local origin = explanation.origin
  H.equal({ origin.callpath.name, origin.location.process, origin.cost }, { "slow", 0, 40 })
  local text = tostring(explanation):gsub("%s+", " ")
  H.contains(text, "1. rank 2 waited 42.0 s in MPI_Recv")
  H.contains(text, "42.0 s × 40.0 s / 42.0 s = 40.0 s")
  H.contains(text, "Origin: slow on rank 0, for 40.0 s of the 42.0 s.")
end)

H.test("a result without root causes says so", function()
  local result = chain():analyze({ causes = "none" })
  local wait = wait_on(result, 1)
  H.raises("without root causes", wait.explain, wait)
  H.raises("without root causes", result.why, result)
  H.raises("without root causes", result.critical_path, result)
end)

H.test("a window cuts the costs and the critical path", function()
  local result = chain():analyze({ from = 30, to = 56 })
  test.expect(result, "delay", { ["0 slow"] = 40, ["1 MPI_Recv"] = 2 })
  test.expect(result, "critical_path", 26)
end)

H.test("a wait of a user's pattern is explained and costed, without MPI", function()
  local run = test.trace()
  run:rank(0):call("main", 0, 100):call("consume", 10, 72):call("output", 72, 100)
  run:rank(0, 1):call("prepare", 0, 20):call("produce", 20, 70)
  local trace <close> = run:open()
  local produced = trace:visits({ region = "^produce$" })[1].leave
  local pattern = earl.pattern({
    name = "empty_queue",
    on = "visit",
    where = { region = "^consume$" },
    detect = function(visit, report)
      report:wait(visit.leave, visit.start_ticks, produced.ticks, produced)
    end,
  })
  local result = trace:analyze({ patterns = { pattern } })
  local produce, prepare =
    "0.1 " .. produced.callpath.path, "0.1 " .. produced.enter.prev.callpath.path
  test.expect(result, "delay_empty_queue", { [produce] = 60 * 50 / 70, [prepare] = 60 * 20 / 70 })
  test.expect(result, "delay", 60)
  test.expect(
    result,
    "critical_path",
    { [produce] = 50, [prepare] = 20, ["0 main/consume"] = 2, ["0 main/output"] = 28 }
  )
  H.equal(result:waits({ pattern = "empty_queue" })[1]:explain().origin.callpath.name, "produce")
  H.equal(result:why()[1].metric, "delay_empty_queue_aggregate")
  test.expect(trace:analyze({ patterns = { pattern }, causes = "scalasca" }), "delay", 0)
end)

H.test("waits with any cause at all neither hang nor cost more than they last", function()
  for seed = 1, 8 do
    local trace <close> = programs.simulate(programs.generate(seed, 3, 40)).run:open()
    local pattern = earl.pattern({
      name = "wild",
      on = "visit",
      detect = function(visit, report)
        local cause = math.random(5) > 1 and trace[math.random(#trace)] or nil
        local method = math.random(3) == 1 and cause and report.group or report.wait
        method(report, visit.leave, visit.start_ticks - math.random(0, 3), visit.stop_ticks, cause)
      end,
    })
    local result = trace:analyze({ patterns = { pattern } })
    assert(result:value("delay") <= all_waiting(result) * (1 + 1e-9), seed)
    assert(result:critical_path():sum("duration") <= result:value("execution"), seed)
    for wait in result:waits():each() do
      local explanation = wait:explain()
      assert(not explanation.origin or explanation.origin.cost <= wait.duration * (1 + 1e-9), seed)
      H.contains(explanation, "Origin")
    end
  end
end)

H.test("delay costs agree with a plain model on random programs", function()
  for seed = 1, 12 do
    local ranks = seed > 10 and 24 or 2 + seed % 5
    local simulation = programs.simulate(programs.generate(seed, ranks, seed > 10 and 2000 or 300))
    local result = simulation.run:analyze()
    for metric, values in pairs(simulation:delay_costs()) do
      test.expect(result, metric, values)
    end
    H.near(result:value("critical_path"), simulation.runtime, "seed " .. seed)
  end
end)

-- The model knows nothing of the running totals that such intervals are read from.
H.test("delay costs agree with the model where a master meets each worker only rarely", function()
  math.randomseed(1)
  local program = { ranks = 41 }
  for step = 0, 159 do
    for _ = 1, 6 do
      program[#program + 1] = { rank = 0, work = "f" .. math.random(3), ticks = 2 * math.random(9) }
    end
    local worker = step % 40 + 1
    program[#program + 1] = { rank = 0, to = worker }
    if step % 7 == 0 then
      program[#program + 1] = { rank = worker, work = "f1", ticks = 2 * math.random(20) }
      program[#program + 1] = { rank = worker, to = 0 }
    end
  end
  local simulation = programs.simulate(program)
  local result = simulation.run:analyze()
  for metric, values in pairs(simulation:delay_costs()) do
    test.expect(result, metric, values)
  end
end)

H.test("a refinement is explained by the wait that it repeats", function()
  local run = test.trace({ ranks = 2 })
  run:rank(0):recv(10, 51, { from = 1 })
  run:rank(1):call("slow", 0, 50):send(50, 51, { to = 0 })
  local pattern = earl.pattern({
    name = "long_wait",
    on = "mpi_latesender",
    detect = function(wait, report)
      report:wait(wait.event, wait.from_ticks, wait.to_ticks, wait.cause)
    end,
  })
  local waits = run:analyze({ patterns = { pattern } }):waits({ pattern = "long_wait" })
  local origin = waits[1]:explain().origin
  H.equal({ origin.callpath.name, origin.location.process, origin.cost }, { "slow", 1, 40 })
end)

H.test("the critical path stays on a thread that runs a task when the last arrives", function()
  local run = test.trace()
  run:parallel({ run:rank(0), run:rank(0, 1) }, 0, 100)
  run:rank(0):call("!$omp implicit barrier", 10, 99):call("chore", 30, 98)
  run:rank(0, 1):call("solve", 1, 50):call("!$omp implicit barrier", 50, 99)
  local result = run:analyze()
  test.expect(result, "omp_ibarrier_wait", 20)
  H.equal(result:critical_path({ region = "^solve$" }):count(), 0)
  H.equal(result:critical_path({ region = "^chore$" }):sum("duration"), 68)
end)

H.test("delay costs never exceed the waits and the idle threads, whatever the clocks", function()
  local function check(trace, what)
    for _, causes in ipairs({ "all", "scalasca" }) do
      local result = trace:analyze({ causes = causes })
      local limit = all_waiting(result) + result:value("omp_idle_threads")
      assert(result:value("delay") <= limit * (1 + 1e-9), what)
    end
    trace:close()
  end
  for _, name in ipairs(H.fixtures) do
    check(earl.open(H.fixture(name)), name)
  end
  for seed = 1, 8 do
    local function skew(rank)
      return rank * seed * 7 % 60
    end
    check(programs.simulate(programs.generate(seed, 5, 150), { skew = skew }).run:open(), seed)
  end
end)

H.test("idle workers are charged to their master's serial work", function()
  local run = test.trace()
  run:rank(0):call("main", 0, 50):call("setup", 0, 30)
  run:parallel({ run:rank(0), run:rank(0, 1), run:rank(0, 2) }, 30, 50)
  test.expect(run:analyze(), "delay_ompidle", { ["0 main/setup"] = 60 })
end)

-- The rank that spends the most time in boundary_physics.
local overloaded = stencil:visits({ region = "^boundary_physics$" }):top(1)[1].process

H.test("on the stencil, the overloaded rank is the main cause after start-up", function()
  local origins = stencil:why()
  H.equal(
    { origins[1].callpath.parent.name, origins[1].location.process },
    { "boundary_physics", overloaded }
  )
  assert(origins[1].location_cost > 0.9 * origins[1].cost)
  H.near(origins[1].direct + origins[1].propagated, origins[1].cost)
  H.equal(origins.startup[1].callpath.name, "MPI_Init_thread")
  H.contains(origins, "Start-up costs")
  local longest = stencil:waits({ pattern = "mpi_wait_nxn", from = 0.4 }):top(1)[1]
  H.equal(longest:explain().origin.callpath.parent.name, "boundary_physics")
  local causes = H.output("analyze", H.fixture("stencil")):match("Root causes.*")
  H.contains(causes:match("boundary_physics.-\n.-\n.-\n"), "rank " .. overloaded)
end)

H.test("the gain of an origin is that of the what-if", function()
  local origin = stencil:why({ top = 1, predict = true })[1]
  local prediction = stencil:whatif({ callpath = origin.callpath, balance = true })
  assert(origin.gain_balanced > 0.05 and origin.gain_halved > 0.05, origin.gain_balanced)
  assert(math.abs(prediction.recorded - prediction.runtime - origin.gain_balanced) < 0.01)
end)

H.test("on the stencil, the iterations single out the checkpoint", function()
  local steps = stencil:iterations()
  H.equal({ steps.callpath.name, #steps, #steps.outliers }, { "timestep", 20, 1 })
  H.equal(steps.outliers[1].iteration, 14)
  assert(math.abs(steps.outliers[1].excess - 0.025) < 0.005)
  H.contains(steps, "Outliers: 14.")
end)

H.test("an iteration runs from its marker to the next, and has its waits", function()
  local run = test.trace({ ranks = 2 })
  for _, step in ipairs({ { 0, 10 }, { 12, 10 }, { 24, 40 }, { 66, 10 } }) do
    local start, work = step[1], step[2]
    run
      :rank(0)
      :call("solve", start, start + work)
      :collective("MPI_Barrier", start + work, start + work + 2)
    run
      :rank(1)
      :call("solve", start, start + 10)
      :collective("MPI_Barrier", start + 10, start + work + 2)
  end
  local trace <close> = run:open()
  local found = {}
  for i, step in ipairs(trace:iterations({ efficiency = true })) do
    found[i] = { step.from, step.duration, step.waiting, step.excess or 0, step.load_balance }
  end
  H.equal(
    found,
    { { 0, 12, 0, 0, 1 }, { 12, 12, 0, 0, 1 }, { 24, 42, 30, 30, 0.625 }, { 66, 12, 0, 0, 1 } }
  )
  H.equal(trace:iterations({ region = "Barrier" })[1].from, 10)
  H.raises("no call path matches", trace.iterations, trace, { region = "absent" })
  local once = chain():open()
  H.raises("no region repeats", once.iterations, once)
end)

H.test("a trace without events has no causes to find", function()
  local trace <close> = test.trace({ ranks = 2 }):open()
  H.equal({ #trace:why(), trace:critical_path():count(), trace:whatif().runtime }, { 0, 0, 0 })
  H.equal(trace:efficiency().parallel_efficiency, nil)
end)
