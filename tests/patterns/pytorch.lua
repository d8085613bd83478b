-- The patterns on NCCL, gloo and the feeding of devices. A case with `pytorch` builds its run with
-- tests/support/pytorch.lua.

local P = require "pytorch"

local LOADER = "enumerate(DataLoader)#_MultiProcessingDataLoaderIter.__next__"
local SEND_RECV = "ncclDevKernel_SendRecv"

local function silent(...)
  local none = {}
  for _, name in ipairs({ ... }) do
    none[name] = 0
  end
  return none
end

return {
  {
    "a collective kernel waits for the last rank, and compute hides a part of it",
    pytorch = function(run)
      run:rank(0):range("main", 0, 100):kernel("gemm", 0, 0, 30):kernel(P.ALL_REDUCE, 1, 10, 80)
      run:rank(1):range("main", 0, 100):kernel("gemm", 0, 0, 50):kernel(P.ALL_REDUCE, 50, 50, 80)
    end,
    metrics = {
      gpu_collective_wait = { ["0.2 " .. P.ALL_REDUCE] = 40 },
      gpu_communication = 100,
      gpu_exposed_communication = 50 + 30,
      mpi_wait_nxn = 0,
      mpi = 0,
    },
    findings = { gpu_collective_wait = 40, unhidden_communication = 80 - 40 },
  },
  {
    "in a broadcast the others wait for the root, and not for the last",
    pytorch = function(run)
      for number, start in pairs({ [0] = 10, 30, 50 }) do
        run
          :rank(number)
          :op("c10d::broadcast_", start, start + 1, { ["Concrete Inputs"] = { "", "", "1", "0" } })
        run
          :rank(number)
          :kernel("ncclDevKernel_Generic", start, start, math.max(start, 30) + 5, nil, {
            ["Collective name"] = "broadcast",
          })
      end
    end,
    metrics = { gpu_collective_wait = 20, mpi_latebroadcast = 0 },
  },
  {
    "without shapes, the root is the last to arrive before any member ends",
    pytorch = function(run)
      for number, start in pairs({ [0] = 10, 30, 50 }) do
        run:rank(number):kernel("ncclKernel_Broadcast", start, start, math.max(start, 30) + 5)
      end
    end,
    metrics = { gpu_collective_wait = 20 },
  },
  {
    "the stages of a pipeline on devices wait for each other",
    pytorch = function(run)
      local send, recv =
        { ["Collective name"] = "send", ["Dst Rank"] = 1 },
        { ["Collective name"] = "recv", ["Src Rank"] = 0 }
      run:rank(0):kernel(SEND_RECV, 30, 30, 35, nil, send):kernel(SEND_RECV, 40, 40, 65, nil, send)
      run:rank(1):kernel(SEND_RECV, 0, 0, 35, nil, recv):kernel(SEND_RECV, 60, 60, 65, nil, recv)
    end,
    metrics = {
      gpu_pipeline_bubble = 30,
      gpu_send_wait = 20,
      gpu_collective_wait = 0,
      mpi_latesender = 0,
    },
  },
  {
    "gloo's collectives and messages wait",
    pytorch = function(run)
      run
        :rank(0)
        :range("main", 0, 200)
        :gloo("all_reduce", 10, 45)
        :message("send", 1, 70, 71)
        :message("send", 1, 80, 101)
      run
        :rank(1)
        :range("main", 0, 200)
        :gloo("all_reduce", 40, 45)
        :message("recv", 0, 50, 72)
        :message("recv", 0, 100, 102)
    end,
    metrics = {
      gloo = 35 + 5 + 1 + 21 + 22 + 2,
      gloo_wait = 30 + 20,
      gloo_pause = 35 + 5,
      gloo_collective_wait = { ["0.1 gloo:all_reduce"] = 30 },
      gloo_pipeline_bubble = { ["1 main/gloo:recv"] = 20 },
      gloo_send_wait = { ["0 main/gloo:send"] = 20 },
      delay_gloo_collective_wait = 30,
      mpi_latereceiver = 0,
    },
    findings = { gloo_collective_wait = 30, gloo_pipeline_bubble = 20 },
  },
  {
    "ranks that arrive together do not wait",
    pytorch = function(run)
      for number = 0, 1 do
        local rank = run:rank(number):range("main", 0, 100):kernel("gemm", 0, 0, 100)
        rank:kernel(P.ALL_REDUCE, 10, 10, 20):gloo("all_reduce", 30, 40)
        rank:message(number == 0 and "send" or "recv", 1 - number, 50, 60)
        rank:kernel(SEND_RECV, 70, 70, 80, nil, {
          ["Collective name"] = number == 0 and "send" or "recv",
          [number == 0 and "Dst Rank" or "Src Rank"] = 1 - number,
        })
      end
    end,
    metrics = silent(
      "gpu_collective_wait",
      "gpu_pipeline_bubble",
      "gpu_send_wait",
      "gpu_exposed_communication",
      "gloo_collective_wait",
      "gloo_pipeline_bubble",
      "gloo_send_wait",
      "gpu_launch_bound",
      "gpu_queue_wait"
    ),
    findings = silent(
      "unhidden_communication",
      "launch_bound",
      "starved_of_data",
      "slow_loader",
      "gpu_sync_value_wait_cost",
      "gpu_copy_value_wait_cost"
    ),
  },
  {
    "an idle device is charged to the loader, and to the backward pass on its own thread",
    pytorch = function(run)
      local rank = run:rank(0):range("main", 0, 100):range(LOADER, 0, 30):op("aten::stack", 20, 30)
      rank:kernel("forward", 30, 30, 50)
      rank.thread = P.AUTOGRAD
      rank
        :op("autograd::engine::evaluate_function: MmBackward0", 40, 70)
        :kernel("backward", 70, 70, 100)
    end,
    metrics = {
      gpu_idle = {
        ["0 main/" .. LOADER] = 20,
        ["0 main/" .. LOADER .. "/aten::stack"] = 10,
        ["0.1 autograd::engine::evaluate_function: MmBackward0"] = 20,
      },
      gpu_data_wait = 30,
      data_loading = 30,
    },
    findings = { starved_of_data = 30, idle_device = 20, slow_loader = 0 },
  },
  {
    "without a device, all of the loader's time is lost",
    pytorch = function(run)
      run:rank(0):range("main", 0, 100):range(LOADER, 0, 30)
    end,
    metrics = { data_loading = 30 },
    findings = { slow_loader = 30 },
  },
  {
    "a long launch waits only behind a deep queue",
    pytorch = function(run)
      local rank = run:rank(0):range("main", 0, 4000)
      for i = 1, 300 do
        local start = i == 10 and 5 or i == 300 and 15 or i < 10 and 0 or 12
        rank:call("cudaLaunchKernel", start, i == 10 and 11 or i == 300 and 21 or start)
        rank:work("gemm", 10 * i - 10, 10 * i)
      end
    end,
    metrics = { gpu_queue_wait = 5 },
  },
  {
    "only a long enough run of tiny kernels is launch-bound",
    set = { "gpu_launch_bound.kernel=2", "gpu_launch_bound.gap=5", "gpu_launch_bound.count=3" },
    pytorch = function(run)
      local rank = run:rank(0):range("main", 0, 100)
      for _, start in ipairs({ 10, 14, 18, 22, 50, 54, 58 }) do
        rank:kernel("tiny", start, start, start + 1)
      end
    end,
    metrics = { gpu_launch_bound = 9, gpu_idle = 93 },
    findings = { launch_bound = 9, idle_device = 84 },
  },
  {
    "reading a value waits for the device, in a synchronisation or in a copy",
    pytorch = function(run)
      local rank =
        run:rank(0):range("main", 0, 100):kernel("gemm", 0, 0, 20):kernel("gemm", 30, 30, 60)
      rank:op("aten::item", 5, 22):call("cudaStreamSynchronize", 5, 21)
      rank
        :op("aten::item", 35, 63)
        :call("cudaMemcpyAsync", 35, 62)
        :work("Memcpy DtoH (Device -> Pageable)", 60, 61)
      rank:kernel("gemm", 70, 70, 90):call("cudaDeviceSynchronize", 80, 91)
    end,
    metrics = {
      gpu_sync_wait = 25,
      gpu_sync_value_wait = 15,
      gpu_copy_wait = 25,
      gpu_copy_value_wait = 25,
    },
    findings = { gpu_sync_value_wait_cost = 15, gpu_copy_value_wait_cost = 25 },
  },
}
