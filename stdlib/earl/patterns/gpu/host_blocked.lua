-- A blocking call waits for the last piece of device work that ends during it: on the stream that the
-- call names, or else on any of its process. A copy's own transfer is its work, and no wait.

local calls = require "earl.calls"
local devices = require "earl.devices"
local earl = require "earl"

local synchronises, copies = "^(device_sync|stream_sync|target)$", "^(copy|free)$"

---Completes a pattern as the wait in some calls for one kind of device work.
---@param pattern table
---@param names string
---@param work "kernels"|"all"
---@return earl.Pattern
local function blocked(pattern, names, work)
  pattern.parent, pattern.on = "gpu_calls", "visit"
  pattern.where = {
    ["callpath.operation"] = names,
    ["location.type"] = "cpu_thread",
  }
  pattern.cause = { kind = "device", family = "gpu", group = "delay_gpu" }
  pattern.detect = function(call, report)
    local activity = devices.activity(call.stream or call.location)
    if not activity then return end
    local spans = activity[work]
    local last = devices.over_by(spans, call.stop_ticks)
    if last == 0 then return end
    calls.report_gaps(
      report,
      call.leave or call,
      calls.gaps(call, spans.stops[last]),
      spans.ends[last]
    )
  end
  return earl.pattern(pattern)
end

return {
  earl.metric {
    name = "gpu_calls",
    title = "GPU Calls",
    parent = "comp",
    description = "Time that the host spends in CUDA, HIP, OpenCL and OpenACC.",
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
  }, synchronises, "all"),
  blocked({
    name = "gpu_copy_wait",
    title = "Copy Waits for Kernel",
    description = "The host is blocked in a copy or a free until an earlier kernel ends.",
    advice = "Use the asynchronous copy on the kernel's stream, and wait only when the data is needed.",
  }, copies, "kernels"),
}
