-- A transfer lies in no region of its stream. So what a device does, or does not do, is charged to the
-- call path that the first thread of its process is in meanwhile.

local earl = require "earl"

---@param trace earl.Trace
---@return boolean
local function has_streams(trace)
  return #trace:select(trace.locations, { type = "accelerator_stream" }) > 0
end

---Completes a pattern as the sum of one member over the stretches between the host's events.
---@param pattern table
---@param member string
---@param filter table
---@return earl.Pattern
local function on_host(pattern, member, filter)
  filter.thread, filter["location.type"], filter[member] = 0, "cpu_thread", { above = 0 }
  pattern.on, pattern.fields = "event", { "current", "ticks", member }
  pattern.where = function(_, trace)
    return trace:memo(has_streams, has_streams) and filter
  end
  pattern.detect = function(report, current, from, ticks)
    report:span(current, from, from + ticks)
  end
  return earl.pattern(pattern)
end

return {
  earl.metric {
    name = "gpu_kernel",
    title = "GPU Kernels",
    parent = "comp",
    description = "Time in kernels, on the streams of devices.",
    of = "comp",
    where = { is_on_device = true, runtime = "device", except = { operation = "^transfer$" } },
    compute = function(_, run, time)
      for i = 1, #time do
        time[i] = run.is_stream[i] and time[i] or 0
      end
      return time
    end,
  },
  on_host({
    name = "gpu_transfer",
    title = "GPU Transfers",
    description = "Time in which a process's devices copy data, by what its first thread does meanwhile.",
    advice = "Keep data on the device, pin host memory, and overlap copies with kernels.",
  }, "device_copy_ticks", {}),
  on_host(
    {
      name = "gpu_idle",
      title = "GPU Idle",
      description = "A process's first thread computes while its devices neither run a kernel nor copy.",
      advice = "Move this code to the device, or launch device work before it so that the two overlap.",
    },
    "device_idle_ticks",
    {
      any = { { ["current.callpath.activity"] = "work" }, { ["current.callpath.runtime"] = "io" } },
    }
  ),
  earl.property {
    name = "idle_device",
    title = "Idle Device",
    metric = "gpu_idle",
    description = "The GPU has nothing to do while the host computes.",
    parameters = { threshold = 0.05 },
    confidence = 0.5,
  },
}
