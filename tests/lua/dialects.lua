-- Each producer's way of recording a call gives it the same roles, waits and account.
local H = require "harness"
local earl = require "earl"
local test = require "earl.test"

local function cost_of(result, name)
  local sum = 0
  for _, row in ipairs(result:by_callpath("delay")) do
    sum = sum + (row.callpath.name == name and row.value or 0)
  end
  return sum
end

local function expect_lines(lines, expected)
  for _, line in ipairs({
    "useful",
    "waiting",
    "communication",
    "runtime",
    "io",
    "idle",
    "measurement",
  }) do
    H.near(lines[line], expected[line] or 0, line)
  end
end

local function figures_of(result)
  local figures = {}
  for _, figure in ipairs(result:figures()) do
    figures[figure.name] = figure.value
  end
  return figures
end

H.test("a region's roles do not depend on its spelling", function()
  local expected = {
    { "MPI_Init()", "user", "function", "mpi MPI_Init management" },
    { "mpi_allreduce_", "user", "function", "mpi MPI_Allreduce communication" },
    { "PMPI_BARRIER", "mpi", "function", "mpi MPI_Barrier synchronisation" },
    { "MPI_File_open", "mpi", "file_io_metadata", "mpi MPI_File_open io" },
    { "mpi_setup_", "compiler", "function", "none nil work" },
    { "!$omp taskgroup", "openmp", "barrier", "openmp taskgroup work" },
    { "DEVICE SYNCHRONIZE", "cuda", "implicit_barrier", "device device_sync synchronisation" },
    { "cuCtxSynchronize", "cuda", "wrapper", "device device_sync synchronisation" },
    { "!$omp target", "openmp_target", "task_wait", "device target synchronisation" },
    { "an NVTX range", "cuda", "function", "none nil work" },
    { "COMPUTE IDLE", "cuda", "artificial", "none idle idle" },
    { "shmem_barrier_all", "shmem", "barrier", "shmem shmem_barrier_all synchronisation" },
  }
  local run = test.trace()
  for _, row in ipairs(expected) do
    run:region(row[1], { paradigm = row[2], role = row[3] })
  end
  local trace <close> = run:open()
  for i, row in ipairs(expected) do
    local region = trace.regions[i]
    H.equal(("%s %s %s"):format(region.runtime, region.operation, region.activity), row[4], row[1])
    H.equal(region.role, row[3])
  end
  H.equal(#trace.defects, 0)
end)

H.test("a user's rule changes the account, and an index keeps it", function()
  local run = test.trace()
  run:rank(0):call("solve", 0, 60):call("spin", 60, 100)
  local anchor, index = run:write(H.temp()), H.temp()
  local trace <close> = earl.open(anchor, { roles = { { "^spin$", "synchronisation" } } })
  expect_lines(trace:result():account().host, { useful = 60, waiting = 40 })
  H.output("index", anchor, "-o", index, "--role", "^spin$=synchronisation")
  H.contains(H.output("analyze", index), "waiting 40.0%")
  H.contains(select(2, H.earl("analyze", index, "--role", "^solve$=io")), "other roles")
  H.contains(H.output("analyze", anchor, "--role", "^spun$=idle"), "goes to no region")
  H.contains(
    select(2, H.earl("analyze", anchor, "--role", "^spin$=synchronization")),
    "synchronisation"
  )
end)

H.test("a taskgroup is no barrier of the team", function()
  local run = test.trace()
  local master, worker = run:rank(0), run:rank(0, 1)
  run:region("!$omp taskgroup", { paradigm = "openmp", role = "barrier" })
  run:parallel({ master, worker }, 0, 100)
  master:call("!$omp taskgroup", 0, 20):call("!$omp implicit barrier", 20, 100)
  worker:call("uneven", 0, 99):call("!$omp implicit barrier", 99, 100)
  local result = run:analyze()
  H.equal(
    { result:value("omp_ibarrier_wait"), result:value("omp_ebarrier"), #result.trace.defects },
    { 79, 0, 0 }
  )
  H.equal(cost_of(result, "uneven"), 79)
end)

H.test(
  "every way of waiting for a device is one wait, and the device's idleness no work",
  function()
    for _, sync in ipairs({
      { "cudaDeviceSynchronize", "cuda", "wrapper" },
      { "DEVICE SYNCHRONIZE", "cuda", "implicit_barrier" },
      { "!$omp target", "openmp_target", "task_wait" },
    }) do
      local run = test.trace()
      run:region(sync[1], { paradigm = sync[2], role = sync[3] })
      run:region("range", { paradigm = "cuda", role = "function" })
      run:region("COMPUTE IDLE", { paradigm = "cuda", role = "artificial" })
      run:rank(0):call("range", 0, 400):call("cudaLaunchKernel", 400, 410):call(sync[1], 410, 910)
      run:rank(0):call("output", 910, 1000)
      run:stream(0):call("COMPUTE IDLE", 0, 420):call("kernel", 420, 900)
      local result = run:analyze()
      local account, figures = result:account(), figures_of(result)
      H.equal(
        { result:value("gpu_sync_wait"), result:value("omp_taskwait"), result:value("gpu_calls") },
        { 490, 0, 510 }
      )
      H.equal(
        { test.values(result, "gpu_idle")["0 range"], cost_of(result, "COMPUTE IDLE") },
        { 400, 0 }
      )
      assert(cost_of(result, "kernel") > 400)
      expect_lines(account.host, { useful = 490, waiting = 490, runtime = 20 })
      expect_lines(account.device, { useful = 480, idle = 520 })
      H.near(figures.device_offload_efficiency, 0.49)
      H.near(figures.device_orchestration_efficiency, 0.48)
    end
  end
)

H.test("the devices' efficiencies tell imbalance from communication", function()
  local run = test.trace({ ranks = 2 })
  for rank, stop in pairs({ [0] = 600, 200 }) do
    run:rank(rank):call("main", 0, 1000)
    run
      :stream(rank)
      :call("kernel", 0, stop)
      :call("ncclDevKernel_AllReduce_Sum_f32_RING_LL", 600, 700)
  end
  local result = run:analyze()
  local figures, device = figures_of(result), result:account().device
  H.equal({ device.useful, device.communication + device.waiting, device.idle }, { 800, 200, 1000 })
  H.near(figures.device_parallel_efficiency, 0.4)
  H.near(figures.device_load_balance, 400 / 600)
  H.near(figures.device_communication_efficiency, 600 / 700)
end)

H.test("a rank waits only for its neighbours on a Cartesian line", function()
  local run = test.trace({ ranks = 6 })
  run:define("topology", {
    name = "line",
    communicator = run.world,
    run:define("dimension", { name = "x", size = 6, periodic = false }),
  })
  for rank, times in pairs({
    [0] = { 400, 401 },
    { 100, 401 },
    { 100, 101 },
    { 100, 101 },
    { 100, 601 },
    { 600, 601 },
  }) do
    run:rank(rank):call("work", 0, times[1])
    run
      :rank(rank)
      :collective("MPI_Neighbor_alltoall", times[1], times[2], { operation = "alltoall" })
  end
  local result = run:analyze()
  test.expect(result, "delay", { ["0 work"] = 300, ["5 work"] = 500 })
  H.equal({ result:value("mpi_wait_nxn"), select(2, result.trace:fix_clocks()).moved }, { 0, 0 })
end)

H.test("on an intercommunicator a barrier ends when the other group has come", function()
  local run = test.trace({ ranks = 4 })
  local comm = run:intercomm({ 0, 1 }, { 2, 3 })
  for rank, times in pairs({ [0] = { 100, 101 }, { 500, 501 }, { 100, 501 }, { 100, 501 } }) do
    run:rank(rank):collective("MPI_Barrier", times[1], times[2], { comm = comm })
  end
  local result = run:analyze()
  test.expect(result, "mpi_barrier_wait", { ["2 MPI_Barrier"] = 400, ["3 MPI_Barrier"] = 400 })
  H.equal({ #result.trace.defects, select(2, result.trace:fix_clocks()).moved }, { 0, 0 })
end)

H.test("a matched probe whose receive has no record blames nobody else", function()
  local run = test.trace({ ranks = 3 })
  run:rank(0):call("MPI_Mprobe", 10, 301):call("MPI_Mrecv", 301, 302):recv(302, 303, { from = 2 })
  run:rank(1):call("slow", 0, 300):send(300, 301, { to = 0 })
  run:rank(2):call("innocent", 0, 290):send(290, 291, { to = 0 })
  local result = run:analyze()
  H.equal(cost_of(result, "innocent"), 0)
  H.contains(result:write({ width = 300 }), "MPI_Mprobe (291 s)")
end)

H.test("calls without records are named by analyze, info and check", function()
  local run = test.trace({ ranks = 2 })
  run:rank(0):call("MPI_Isendrecv", 0, 1):call("MPI_Wait", 1, 402)
  run:rank(1):call("work", 0, 400):call("MPI_Isendrecv", 400, 401):call("MPI_Wait", 401, 402)
  local anchor, saved = run:write(H.temp()), H.temp() .. ".json"
  H.contains(H.output("info", anchor), "MPI_Wait: 402 s in 2 calls")
  H.contains(select(2, H.earl("analyze", anchor, "-o", saved)), "MPI_Wait (402 s)")
  for _, input in ipairs({ anchor, saved }) do
    for _, limit in ipairs({ "mpi_latesender=1%", "waiting=1%" }) do
      local out, _, status = H.earl("check", input, "--max", limit)
      H.equal({ out:match("UNKNOWN"), status }, { "UNKNOWN", 0 })
      assert(select(3, H.earl("check", input, "--max", limit, "--strict")) ~= 0)
    end
    H.equal(select(3, H.earl("check", input, "--max", "mpi_barrier_wait=1%", "--strict")), 0)
  end
end)

H.test("TAU's start-up bounds the main phase, and its own region holds the wait", function()
  local run = test.trace({ ranks = 2 })
  for rank, arrival in pairs({ [0] = 600, 400 }) do
    for _, name in
      ipairs(
        rank == 0 and { "MPI_Init()", "MPI_Allreduce()", "MPI Collective Sync", "MPI_Finalize()" }
          or {}
      )
    do
      run:region(name, { paradigm = "user", role = "function" })
    end
    run
      :rank(rank)
      :call("MPI_Init()", 0, 300)
      :call("work", 300, arrival)
      :call("MPI_Allreduce()", arrival, 610)
    run:rank(rank):call("MPI Collective Sync", arrival, 601):call("MPI_Finalize()", 700, 800)
  end
  local result = run:analyze()
  test.expect(result, "mpi_wait_nxn", { ["1 MPI_Allreduce()/MPI Collective Sync"] = 200 })
  H.equal(
    { result:value("mpi_init_exit"), result:account().from, result:account().to },
    { 800, 300, 700 }
  )
end)

H.test("time with recording off is in no line, and gets a warning", function()
  local run = test.trace({ ranks = 2 })
  for rank, stop in pairs({ [0] = 10000, 9400 }) do
    run:rank(rank):call("work", 0, stop):record("measurement_on_off", 100, { mode = "off" })
    run
      :rank(rank)
      :record("measurement_on_off", 9100, { mode = "on" })
      :collective("MPI_Barrier", stop, 10001)
  end
  local result = run:analyze()
  expect_lines(result:account().host, { useful = 1400, waiting = 600, communication = 2 })
  H.near(figures_of(result).load_balance, 0.7)
  H.contains(result:write(), "recording is switched off")
end)

H.test("a barrier of SHMEM gives the account of one of MPI", function()
  for _, call in ipairs({ "MPI_Barrier", "shmem_barrier_all" }) do
    local run = test.trace({ ranks = 2 })
    local window = call ~= "MPI_Barrier" and run:window({ run:rank(0), run:rank(1) }, "shmem")
    for rank, arrival in pairs({ [0] = 10, 90 }) do
      local thread = run:rank(rank):call("work", 0, arrival)
      thread[window and "rma" or "collective"](
        thread,
        call,
        arrival,
        100,
        window and { window = window } or nil
      )
    end
    local result = run:analyze()
    expect_lines(result:account().host, { useful = 100, waiting = 80, communication = 20 })
    H.near(figures_of(result).transfer_efficiency, 0.9)
  end
end)

H.test("forks, joins, task creation and taskwaits are not useful", function()
  local run = test.trace()
  local master, worker = run:rank(0), run:rank(0, 1)
  run:parallel({ master, worker }, 0, 180, { enter = { 40, 40 }, leave = { 140, 140 } })
  master
    :create_task("long", 50, 52)
    :call("!$omp taskwait", 52, 132)
    :call("!$omp implicit barrier", 140, 140)
  worker:call("!$omp implicit barrier", 40, 140):task("long", 54, 130)
  expect_lines(run:analyze():account().host, { useful = 94, waiting = 102, runtime = 164 })
end)

H.test("a task runtime's workers are idle between their tasks", function()
  local run = test.trace()
  run:rank(0):call("a", 0, 40)
  run:rank(0, 1):call("b", 40, 100)
  run:rank(0):call("end", 100, 100)
  local anchor = run:write(H.temp())
  local file <close> = assert(io.open(anchor, "rb"))
  H.write(anchor, (file:read("a"):gsub("earl", "APEX")))
  local trace <close> = earl.open(anchor)
  expect_lines(trace:result():account().host, { useful = 100, idle = 100 })
  H.equal(figures_of(trace:result()).transfer_efficiency, 1)
end)

H.test("plain threads get no figure of OpenMP", function()
  local run = test.trace({ ranks = 2 })
  run:rank(0):call("work", 0, 50):send(50, 51, { to = 1 })
  run:rank(1):call("work", 0, 60)
  run:rank(1, 1):recv(5, 52, { from = 0 })
  local result = run:analyze()
  H.equal({ result:value("mpi_latesender"), figures_of(result).omp_load_balance }, { 45 })
  assert(not result:write():find("OpenMP"))
end)

H.test("on every fixture the lines add up, and no metric's children exceed it", function()
  for _, name in ipairs(H.fixtures) do
    local trace <close> = earl.open(H.fixture(name))
    local result, left = trace:result(), {}
    local account, threads = result:account(), 0
    for _, row in ipairs(result:account_by_location()) do
      threads = threads + 1
      assert(
        math.min(row.useful, row.waiting, row.communication, row.runtime, row.io, row.idle) >= 0,
        name
      )
    end
    H.near(account.host.total, threads * (account.to - account.from), name)
    for _, metric in ipairs(result:metrics()) do
      left[metric.name] = metric.value
      if metric.parent and metric.name ~= "mpi_clr_count" then
        left[metric.parent] = left[metric.parent] - metric.value
        assert(left[metric.parent] > -1e-9, name .. " " .. metric.parent)
      end
    end
  end
end)

H.test("a user's pattern that exceeds its parent gets a warning", function()
  local run = test.trace({ ranks = 2 })
  run:rank(0):send(30, 31, { to = 1 })
  run:rank(1):recv(0, 32, { from = 0 })
  local function text(seconds)
    local greedy = earl.pattern({
      name = "greedy",
      parent = "mpi_point2point",
      on = "message",
      detect = function(message, report)
        report:add(message.recv, seconds)
      end,
    })
    return run:analyze({ patterns = { greedy } }):write({ width = 300 })
  end
  H.contains(text(3), "'greedy' exceeds what is left of its parent 'mpi_point2point' in MPI_Recv")
  assert(not text(2):find("exceeds"))
end)
