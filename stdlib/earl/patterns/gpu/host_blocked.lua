-- A blocking call waits for the last piece of device work that ends during it: on the stream that the
-- call names, or else on any of its process. A copy's own transfer is its work, and no wait.

local devices = require "earl.devices"
local earl = require "earl"
local format = require "earl.format"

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

---Returns the part of a wait that fetches a tensor's value, and its finding.
---@param name string
---@param whole string
---@return earl.Declaration[]
local function for_values(name, whole)
  local description = "The host stops launching work until it can read a value, as in .item()."
  return {
    earl.metric {
      name = name,
      title = "Wait for a Tensor's Value",
      parent = whole,
      description = description,
      advice = "Keep losses and counters as tensors, and call .item(), print them or branch on them only every few steps.",
      of = devices.if_any(whole),
      class = devices.under("read_value"),
    },
    earl.property {
      name = name .. "_cost",
      title = "Cost of Reading Values",
      metric = name,
      needs = "gpu_idle",
      description = description,
      parameters = { threshold = 0.001 },
      confidence = 0.5,
      severity = function(facts)
        return math.min(facts.rest, facts:share("gpu_idle"))
      end,
      explain = function(facts)
        local idle = facts:value("gpu_idle")
        if idle >= facts:value(name) then return description end
        return ("%s The GPU works meanwhile, so no more can be won than the %s that it idles."):format(
          description,
          format.seconds(idle)
        )
      end,
    },
  }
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
  for_values("gpu_sync_value_wait", "gpu_sync_wait"),
  blocked({
    name = "gpu_copy_wait",
    title = "Copy Waits for Kernel",
    description = "The host is blocked in a copy or a free until an earlier kernel ends.",
    advice = "Copy asynchronously, with pinned memory and on the kernel's stream, and wait only when the data is needed; in PyTorch, pin_memory=True and non_blocking=True.",
  }, copies),
  earl.property {
    name = "device_call_cost",
    title = "Cost of Device Calls",
    metric = "gpu_calls",
    description = "Calls to the device's runtime take this long apart from waiting for the device.",
    parameters = { threshold = 0.05 },
  },
  blocked({
    name = "gpu_queue_wait",
    title = "Launch Waits for Queue",
    description = "A launch is blocked because the device's queue is full: the host is far ahead.",
    advice = "The device is the bottleneck, so speed its kernels up.",
  }, "^launch$"),
  for_values("gpu_copy_value_wait", "gpu_copy_wait"),
}
