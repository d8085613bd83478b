-- A blocking call waits for the last piece of device work that ends during it: on the stream that the
-- call names, or else on any of its process. A copy's own transfer is its work, and no wait.

local earl = require "earl"

local synchronises, copies = "^(device_sync|stream_sync|target)$", "^(copy|copy_start|free)$"

---Completes a pattern as the wait in some calls for one kind of device work.
---@param pattern table
---@param names string
---@return earl.Pattern
local function blocked(pattern, names)
  pattern.parent, pattern.on = "gpu_calls", "awaiting"
  pattern.where = { ["callpath.operation"] = names, ["location.type"] = "cpu_thread" }
  pattern.fields = { "self", "enter.ticks", "awaited", "awaited.ticks" }
  pattern.cause = { kind = "device", family = "gpu", group = "delay_gpu" }
  pattern.detect = function(report, leave, entered, command_end, ended)
    report:wait_inside(leave, entered, ended, command_end)
  end
  return earl.pattern(pattern)
end

return {
  earl.metric {
    name = "gpu_calls",
    title = "GPU Calls",
    parent = "comp",
    description = "Time that the host spends in CUDA, HIP, OpenCL and OpenACC.",
    advice = "Set the device up and allocate once, pin host memory, and launch fewer, larger kernels.",
    of = "comp",
    where = { runtime = "device" },
    compute = function(_, run, time)
      for i = 1, #time do
        time[i] = run.is_cpu[i] and time[i] or 0
      end
      return time
    end,
  },
  blocked({
    name = "gpu_sync_wait",
    title = "Wait for Device",
    description = "The host is blocked in a synchronisation until the device has done its work.",
    advice = "Give the host other work first, synchronise less often, or speed the kernel up.",
  }, synchronises),
  blocked({
    name = "gpu_copy_wait",
    title = "Copy Waits for Kernel",
    description = "The host is blocked in a copy or a free until an earlier kernel ends.",
    advice = "Copy asynchronously, with pinned memory and on the kernel's stream, and wait only when the data is needed.",
  }, copies),
  earl.property {
    name = "device_call_cost",
    title = "Cost of Device Calls",
    metric = "gpu_calls",
    description = "Calls to the device's runtime take this long apart from waiting for the device.",
    parameters = { threshold = 0.05 },
  },
}
