-- What-if, efficiencies and clock repair.
local H = require "harness"
local earl = require "earl"
local programs = require "random_program"
local test = require "earl.test"

local function violations(trace)
  for _, defect in ipairs(trace.defects) do
    if defect.name == "clock_violations" then return defect.count end
  end
  return 0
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

H.test("a what-if that changes nothing gives every event its recorded time", function()
  for _, name in ipairs(H.fixtures) do
    local trace <close> = earl.open(H.fixture(name))
    local prediction = trace:whatif({ scale = 1 })
    H.equal({ prediction.runtime, prediction.speedup }, { trace.duration, 1 }, name)
    H.equal(timestamps(prediction.view), timestamps(trace), name)
  end
end)

H.test("a view lasts as long as predicted, and gains no violations", function()
  for _, name in ipairs(H.fixtures) do
    local trace <close> = earl.open(H.fixture(name))
    for _, change in ipairs({ { scale = 0.3 }, { scale = 3, process = 0 }, { network = "instant" } }) do
      local prediction = trace:whatif(change)
      H.equal(prediction.view.duration, prediction.runtime, name)
      assert(violations(trace) > 0 or violations(prediction.view) == 0, name)
      assert((change.scale == 3) == (prediction.runtime > trace.duration), name)
    end
  end
end)

local function benchmark(steps, ...)
  local folder = H.temp()
  local words =
    { H.emulator, H.quote(H.build .. "/bench/make_trace"), H.quote(folder), 8, steps, ... }
  H.equal(select(3, H.shell(table.concat(words, " "))), 0)
  return earl.open(folder)
end

H.test("a prediction is within 2% of the real change to the benchmark", function()
  local trace <close> = benchmark(200)
  for _, change in ipairs({ { 0.1 }, { 0.5 }, { 2 }, { 0.5, 2 }, { 1.5, 2 }, { 4, 2 } }) do
    local real <close> = benchmark(200, table.unpack(change))
    local predicted = trace:whatif({ region = "^flux$", scale = change[1], process = change[2] })
    assert(math.abs(predicted.runtime / real.duration - 1) < 0.02, table.concat(change, " "))
  end
  local skewed <close> = benchmark(200, 4, 2)
  local restored = skewed:whatif({ region = "^flux$", scale = 0.25, process = 2 })
  assert(math.abs(restored.runtime / trace.duration - 1) < 0.02)
end)

H.test("the instant network gives the same time in slices as in one replay", function()
  local trace <close> = benchmark(5000)
  local whole = trace:whatif({ network = "instant", region = "^MPI_(Init|Finalize)$", scale = 0 })
  H.near(trace:efficiency({ from = 0, to = math.huge }).transfer_efficiency, 1 / whole.speedup)
end)

H.test("predictions for random programs are what running them again gives", function()
  for seed = 1, 12 do
    local program, rank, factor = programs.generate(seed, 4, 200), seed % 4, seed % 2 * 2.5 + 0.5
    local function scale(step)
      return step.work == "f1" and step.rank == rank and factor or 1
    end
    local trace <close> = programs.simulate(program).run:open()
    local real <close> = programs.simulate(program, { scale = scale }).run:open()
    local view <close> = trace:whatif({ region = "f1", process = rank, scale = factor }).view
    H.equal(view.duration, real.duration, "seed " .. seed)
    H.near(view:result():value("mpi_latesender"), real:result():value("mpi_latesender"))
  end
end)

-- Two ranks with uneven work, which then take turns.
local function uneven()
  local run = test.trace({ ranks = 2 })
  run:rank(0):call("main", 0, 100):call("step", 0, 70):call("solve", 0, 60):send(60, 70, { to = 1 })
  run:rank(0):recv(70, 100, { from = 1 })
  run
    :rank(1)
    :call("main", 0, 100)
    :call("step", 0, 70)
    :call("solve", 0, 20)
    :recv(20, 70, { from = 0 })
  run:rank(1):call("reply", 70, 90):send(90, 100, { to = 0 })
  return run:open()
end

H.test("work can be scaled with its callees, balanced, or freed of the network", function()
  local trace <close> = uneven()
  H.equal(trace:whatif({ region = "solve", scale = 0.5 }).runtime, 70)
  H.equal(trace:whatif({ region = "step", scale = 0.5 }).runtime, 70, "MPI is no work")
  H.equal(trace:whatif({ region = "solve", process = 1, scale = 2 }).runtime, 100)
  H.equal(trace:whatif({ region = "solve", balance = true }).speedup, 100 / 80)
  H.equal(trace:whatif({ network = "instant" }).runtime, 80)
  local all =
    { { region = "solve", balance = true }, { region = "reply", scale = 0 }, network = "instant" }
  H.equal(trace:whatif(all).runtime, 40)
  H.contains(trace:whatif(all), "speedup")
end)

H.test("time outside any region is work, if no region is named", function()
  local run = test.trace({ ranks = 2 })
  run:rank(0):collective("MPI_Barrier", 0, 2):collective("MPI_Barrier", 32, 34)
  run:rank(1):collective("MPI_Barrier", 0, 2):collective("MPI_Barrier", 12, 34)
  local trace <close> = run:open()
  H.equal(
    { trace:whatif({ scale = 0.5 }).runtime, trace:whatif({ balance = true }).runtime },
    { 19, 24 }
  )
  H.near(trace:efficiency().load_balance, 20 / 30)
end)

H.test("a view outlives its trace, and can be changed again", function()
  local trace = uneven()
  local view <close> = trace:whatif({ region = "solve", balance = true }).view
  trace:close()
  test.expect(view:result(), "mpi_latesender", { ["0 main/MPI_Recv"] = 20 })
  H.equal(view:whatif({ network = "instant" }).runtime, 60)
end)

H.test("a change that makes no sense is refused", function()
  local trace <close> = uneven()
  H.raises("no call path matches 'absent'", trace.whatif, trace, { region = "absent", scale = 2 })
  local _, message =
    pcall(trace.whatif, trace, { callpath = { except = { name = "" } }, scale = 2 })
  H.equal(message:match("no call path matches.*"), "no call path matches")
  H.raises("no location matches", trace.whatif, trace, { process = 7, scale = 2 })
  H.raises("no such thread", trace.whatif, trace, { region = "reply", process = 0, scale = 2 })
  H.raises("not from 0 to 1e6", trace.whatif, trace, { scale = -1 })
  H.raises("not from 0 to 1e6", trace.whatif, trace, { scale = 0 / 0 })
  H.raises("'scale' or 'balance'", trace.whatif, trace, { region = "solve" })
  H.raises("scale", trace.whatif, trace, { region = "solve", scael = 2 })
  H.raises("instant", trace.whatif, trace, { network = "fast" })
  local huge = { scale = 1e6 }
  H.raises("62 bits", trace.whatif, trace, { huge, huge, huge, huge })
end)

H.test("a send that waited for its receiver goes on when that is early", function()
  local run = test.trace({ ranks = 2 })
  run:rank(0):send(0, 42, { to = 1 }):call("output", 42, 100)
  run:rank(1):call("solve", 0, 40):recv(40, 42, { from = 0 })
  H.equal(run:open():whatif({ region = "solve", scale = 0.25 }).runtime, 70)
end)

H.test("a kernel follows its launch, and keeps its length when the host gets faster", function()
  local run = test.trace()
  run:rank(0):call("setup", 0, 40):call("cudaLaunchKernel", 40, 41)
  run:rank(0):call("cudaDeviceSynchronize", 41, 92):call("output", 92, 100)
  run:stream(0):call("kernel", 41, 91)
  local trace <close> = run:open()
  local function outcome(change)
    local prediction = trace:whatif(change)
    local kernel = prediction.view:visits({ region = "^kernel" })[1]
    return { prediction.runtime, kernel.time, kernel.duration }
  end
  H.equal(outcome({ region = "setup", scale = 0 }), { 60, 1, 50 })
  H.equal(outcome({ region = "setup", scale = 4 }), { 220, 161, 50 })
  H.equal(outcome({ region = "^kernel", scale = 0.5 }), { 75, 41, 25 })
  H.equal(outcome({ scale = 0 }), { 52, 1, 50 })
end)

H.test("a probe waits for the message of the request that is posted after it", function()
  local run = test.trace({ ranks = 2 })
  run:rank(0):call("solve", 0, 40):send(40, 41, { to = 1 })
  run:rank(1):call("MPI_Probe", 0, 42):recv(42, 43, { from = 0, request = 1 }):wait(43, 44, { 1 })
  H.equal(run:open():whatif({ region = "solve", scale = 0.25 }).runtime, 14)
end)

H.test("a probe waits for its message, and a barrier for the tasks in it", function()
  local run = test.trace({ ranks = 2 })
  run:rank(0):call("solve", 0, 40):send(40, 41, { to = 1 })
  run:rank(1):call("MPI_Probe", 0, 42):recv(42, 43, { from = 0 })
  H.equal(run:open():whatif({ region = "solve", scale = 0.25 }).runtime, 13)

  run = test.trace()
  run:parallel({ run:rank(0), run:rank(0, 1) }, 0, 44)
  run:rank(0):call("!$omp implicit barrier", 1, 43)
  run:rank(0, 1):call("!$omp implicit barrier", 1, 43):call("solve", 2, 42)
  H.equal(run:open():whatif({ region = "solve", scale = 0.25 }).runtime, 14)
end)

H.test("collective operations wait only for those whose data they need", function()
  local function predict(call, options)
    local run = test.trace({ ranks = 4 })
    for rank = 0, 3 do
      run:rank(rank):call("solve", 0, 10):collective(call, 10, 12, options)
    end
    local view, ends = run:open():whatif({ process = 1, scale = 3 }).view, {}
    for i, location in ipairs(view.locations) do
      ends[i] = location.last.ticks
    end
    return ends
  end
  H.equal(predict("MPI_Allreduce"), { 32, 32, 32, 32 })
  H.equal(predict("MPI_Bcast", { root = 0 }), { 12, 32, 12, 12 })
  H.equal(predict("MPI_Bcast", { root = 1 }), { 32, 32, 32, 32 })
  H.equal(predict("MPI_Reduce", { root = 3 }), { 12, 32, 12, 32 })
  H.equal(predict("MPI_Scan"), { 12, 32, 32, 32 })
end)

H.test("teams and locks carry a change from thread to thread", function()
  local run = test.trace()
  local master, worker = run:rank(0), run:rank(0, 1)
  master:call("main", 0, 101):call("setup", 0, 40)
  run:parallel({ master, worker }, 40, 101)
  master:lock("omp_set_lock", 40, 40, { order = 1 }):call("update", 40, 70)
  master:unlock("omp_unset_lock", 70, 70, { order = 1 }):call("!$omp implicit barrier", 70, 101)
  worker:lock("omp_set_lock", 40, 70, { order = 2 }):call("update", 70, 100)
  worker:unlock("omp_unset_lock", 100, 100, { order = 2 }):call("!$omp implicit barrier", 100, 101)
  local trace <close> = run:open()
  H.equal(trace:whatif({ region = "setup", scale = 0.5 }).runtime, 81)
  H.equal(trace:whatif({ region = "update", scale = 0.5 }).runtime, 71)
end)

H.test("receives that need each other in a circle do not hang a replay", function()
  local run = test.trace({ ranks = 2 })
  run:rank(0):recv(0, 10, { from = 1 }):send(20, 30, { to = 1 })
  run:rank(1):recv(0, 10, { from = 0 }):send(20, 30, { to = 0 })
  local trace <close> = run:open()
  H.equal(trace:whatif().runtime, 30)
  H.equal(violations(trace:fix_clocks()), 1)
end)

H.test("the efficiencies follow from useful time and the instant network", function()
  local trace <close> = uneven()
  local figures = trace:efficiency()
  H.near(figures.load_balance, 50 / 60)
  H.near(figures.serialisation_efficiency, 60 / 80)
  H.near(figures.transfer_efficiency, 80 / 100)
  H.near(figures.communication_efficiency, 60 / 100)
  H.near(figures.parallel_efficiency, 50 / 100)
  H.equal(figures.mpi_load_balance, nil)
  local window = trace:efficiency({ from = 10, to = 65 })
  H.near(window.load_balance, 30 / 50)
  H.near(window.transfer_efficiency, 50 / 55)
  H.raises("ends before it begins", trace.efficiency, trace, { from = 2, to = 1 })
end)

H.test("a hybrid run's efficiencies are split, and exclude start-up and shutdown", function()
  local trace <close> = earl.open(H.fixture("stencil"))
  local figures, stored = trace:efficiency(), {}
  H.equal(figures.from, trace:visits({ region = "^MPI_Init" }):stats("leave.time").min)
  H.equal(figures.to, trace:visits({ region = "^MPI_Finalize$" }):stats("time").max)
  for _, name in ipairs({ "parallel_efficiency", "load_balance", "communication_efficiency" }) do
    H.near(figures["mpi_" .. name] * figures["omp_" .. name], figures[name])
  end
  local result = trace:analyze({ from = figures.from, to = figures.to })
  local from_metrics = result:value("comp") / #trace.locations / (figures.to - figures.from)
  assert(math.abs(figures.parallel_efficiency / from_metrics - 1) < 0.01)
  for _, figure in ipairs(trace:result():figures()) do
    stored[figure.name] = figure.value
  end
  H.equal(
    { stored.transfer_efficiency, stored.efficiency_to },
    { figures.transfer_efficiency, figures.to }
  )
  for _, figure in ipairs(trace:analyze({ causes = "none" }):figures()) do
    assert(not figure.name:find("transfer"), "the replay is skipped")
  end
end)

H.test("a repair takes a clock's offset out, and keeps the lengths of its intervals", function()
  local run = test.trace({ ranks = 2 })
  run:rank(0):send(50, 51, { to = 1 })
  run:rank(1):recv(10, 40, { from = 0 }):call("solve", 40, 540):call("output", 540, 2000)
  local view, shifts = run:open():fix_clocks()
  H.equal(timestamps(view), { 50, 50, 51, 20, 50, 50, 50, 550, 550, 2010 })
  H.equal({ shifts.moved, shifts.largest, shifts.mean }, { 7, 10, 10 })
end)

H.test("a repair recovers clocks that are seconds apart and drift", function()
  for _, drift in ipairs({ 0, 1e-4 }) do
    local run, rounds = test.trace({ ranks = 2, resolution = 1000000 }), 50
    local function skewed(ticks)
      return 5000000 + math.floor(ticks * (1 + drift) + 0.5)
    end
    for round = 0, rounds - 1 do
      local t = round * 2000000
      run:rank(0):call("work", t, t + 1999000):send(t + 1999000, t + 1999010, { to = 1 })
      run:rank(0):recv(t + 1999010, t + 1999410, { from = 1 })
      run:rank(1):call("work", skewed(t), skewed(t + 1999000))
      run:rank(1):recv(skewed(t + 1999000), skewed(t + 1999200), { from = 0 })
      run:rank(1):send(skewed(t + 1999210), skewed(t + 1999220), { to = 0 })
    end
    local view <close> = run:open():fix_clocks()
    local first, second =
      view:visits({ region = "work", process = 0 }), view:visits({ region = "work", process = 1 })
    for i = 1, rounds do
      assert(math.abs(first[i].time - second[i].time) < 20e-6, i)
    end
    assert(view:result():value("mpi_latesender") < rounds * 250e-6)
  end
end)

H.test("a repaired trace has no violation, and a sound one stays as it is", function()
  local broken = 0
  for seed = 1, 30 do
    local function skew(rank)
      return rank * (seed - 1) * 13 % 90
    end
    local trace <close> =
      programs.simulate(programs.generate(seed, 5, 150), { skew = skew }).run:open()
    local view <close>, shifts = trace:fix_clocks()
    H.equal(violations(view), 0, "seed " .. seed)
    H.equal(view:messages({ ["send.ticks"] = { above = "recv.ticks" } }):count(), 0)
    assert(seed > 1 or shifts.moved == 0)
    local before, after = timestamps(trace), timestamps(view)
    for i = 1, #before do
      assert(after[i] >= before[i] and after[i] <= before[i] + 2 * 90)
    end
    broken = broken + math.min(1, violations(trace))
  end
  assert(broken > 20)
end)

H.test("--fix-clocks repairs the EZTrace recording, and says how much it moved", function()
  local trace <close> = earl.open(H.fixture("eztrace-mixed"))
  assert(violations(trace) > 0)
  H.equal(violations(trace:fix_clocks()), 0)
  H.contains(H.output("analyze", H.fixture("eztrace-mixed")), "--fix-clocks")
  local out, err = H.earl("analyze", "--fix-clocks", H.fixture("eztrace-mixed"))
  H.contains(err, "moved")
  assert(not out:find("precedes its send"), out)
end)
