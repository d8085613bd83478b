local H = require "harness"

local function counted(run, cycles_in_sparse)
  local function reading(instructions, cycles)
    return { PAPI_TOT_INS = instructions, PAPI_TOT_CYC = cycles }
  end
  local later = 100 + cycles_in_sparse
  run
    :rank(0)
    :counters(0, reading(0, 0))
    :call("main", 0, 50)
    :counters(10, reading(200, 100))
    :call("sparse", 10, 40)
    :counters(40, reading(500, later))
    :counters(50, reading(700, later + 100))
end

return {
  {
    "a device works, copies and idles, and the host waits for it",
    build = function(run)
      run
        :rank(0)
        :call("main", 0, 100)
        :call("cudaLaunchKernel", 10, 12)
        :call("cudaDeviceSynchronize", 20, 42)
        :call("cudaLaunchKernel", 50, 51)
        :call("cudaMemcpy", 55, 80)
      run
        :stream(0)
        :call("saxpy", 11, 40)
        :call("reduce", 52, 70)
        :transfer(70, 78, { bytes = 4096, to_host = true })
      run:stream(0, 1):transfer(5, 15)
    end,
    metrics = {
      gpu_kernel = { ["0.1 saxpy"] = 29, ["0.1 reduce"] = 18 },
      gpu_calls = 50,
      gpu_sync_wait = { ["0 main/cudaDeviceSynchronize"] = 20 },
      gpu_copy_wait = { ["0 main/cudaMemcpy"] = 15 },
      gpu_transfer = { ["0 main"] = 8, ["0 main/cudaLaunchKernel"] = 2, ["0 main/cudaMemcpy"] = 8 },
      gpu_idle = { ["0 main"] = 5 + 8 + 1 + 20 },
      bytes_put = 0,
    },
    findings = { gpu_sync_wait = 0, idle_device = 34 },
    check = function(result)
      H.equal(result:waits({ pattern = "gpu_sync_wait" })[1].cause.region.name, "saxpy")
    end,
  },
  {
    "collective kernels without records are matched by their order",
    trace = { ranks = 2 },
    build = function(run)
      for rank, start in pairs({ [0] = 10, 40 }) do
        run:rank(rank):call("main", 0, 100)
        run
          :stream(rank)
          :call("ncclDevKernel_AllReduce_Sum", start, 50)
          :call("ncclDevKernel_AllReduce_Sum", 70 - 5 * rank, 80)
      end
    end,
    metrics = {
      gpu_collective_wait = {
        ["0.1 ncclDevKernel_AllReduce_Sum"] = 30,
        ["1.1 ncclDevKernel_AllReduce_Sum"] = 5,
      },
      mpi_wait_nxn = 0,
    },
  },
  {
    "a host whose work overlaps the kernel's neither waits nor leaves it idle",
    build = function(run)
      run
        :rank(0)
        :call("work", 0, 30)
        :call("cudaDeviceSynchronize", 31, 32)
        :call("cudaMemcpy", 32, 33)
      run:stream(0):call("saxpy", 0, 30)
    end,
    metrics = { gpu_sync_wait = 0, gpu_copy_wait = 0, gpu_idle = 0, gpu_transfer = 0 },
    findings = { idle_device = 0 },
  },
  {
    "a wait in nested interfaces is charged once, to the innermost call",
    build = function(run)
      run:rank(0):call("cudaDeviceSynchronize", 0, 30):call("cuCtxSynchronize", 2, 28)
      run:stream(0):call("saxpy", 0, 25)
    end,
    metrics = {
      gpu_sync_wait = {
        ["0 cudaDeviceSynchronize"] = 2,
        ["0 cudaDeviceSynchronize/cuCtxSynchronize"] = 23,
      },
    },
  },
  {
    "each counter is a metric, and a low ratio marks its call path",
    build = function(run)
      counted(run, 900)
    end,
    metrics = {
      counter_PAPI_TOT_INS = { ["0 main"] = 400, ["0 main/sparse"] = 300 },
      counter_PAPI_TOT_CYC = 1100,
      low_ipc = { ["0 main/sparse"] = 30 },
      gpu_kernel = 0,
      gpu_calls = 0,
      samples = 0,
      sampled_time = 0,
    },
    findings = { stalled_computation = 30 },
  },
  {
    "a ratio at its limit is not low",
    build = function(run)
      counted(run, 600)
    end,
    metrics = { low_ipc = 0 },
    findings = { stalled_computation = 0 },
  },
  {
    "the ratio can be of any two counters",
    set = {
      ["low_ipc.numerator"] = "PAPI_TOT_CYC",
      ["low_ipc.denominator"] = "PAPI_TOT_INS",
      ["low_ipc.limit"] = 1,
    },
    build = function(run)
      counted(run, 600)
    end,
    metrics = { low_ipc = { ["0 main"] = 20 } },
  },
  {
    "a level is weighted by time, and counters with like names stay apart",
    build = function(run)
      run:counter("cpu:power", { mode = "absolute_point", unit = "W" })
      run
        :rank(0)
        :counters(0, { ["cpu:power"] = 40, ["cpu.power"] = 1 })
        :call("main", 0, 10)
        :counters(10, { ["cpu:power"] = 5, ["cpu.power"] = 8 })
    end,
    metrics = { counter_cpu_power = 7, counter_cpu_power_ = 400 },
  },
  {
    "a counter that records its steps has them added up, whatever its name",
    build = function(run)
      run:counter("misses[L2]", { mode = "accumulated_last" })
      run
        :rank(0)
        :call("main", 0, 10)
        :counters(2, { ["misses[L2]"] = 4 })
        :counters(3, { other = 1 })
        :counters(8, { ["misses[L2]"] = 3 })
    end,
    metrics = { counter_misses_L2_ = { ["0 main"] = 7 } },
  },
  {
    "a process without a device leaves none idle",
    trace = { ranks = 2 },
    build = function(run)
      run:rank(0):call("main", 0, 10):call("cudaDeviceSynchronize", 2, 8)
      run:rank(1):call("main", 0, 10)
      run:stream(1):call("saxpy", 3, 7)
    end,
    metrics = { gpu_idle = { ["1 main"] = 6 }, gpu_sync_wait = 0 },
  },
  {
    "samples give a profile of their calling contexts",
    build = function(run)
      run
        :rank(0)
        :sample(10, { "main" }, 10)
        :sample(20, { "main", "solve" }, 10)
        :sample(30, { "main", "solve" }, 10)
    end,
    metrics = {
      samples = { ["0 main"] = 1, ["0 main/solve"] = 2 },
      sampled_time = { ["0 main"] = 10, ["0 main/solve"] = 20 },
    },
  },
}
