local devices = require "earl.devices"
local earl = require "earl"

return {
  earl.metric {
    name = "gpu_kernel",
    title = "GPU Kernels",
    parent = "comp",
    description = "Time in kernels, on the streams of devices.",
    of = function(_, trace)
      return devices.exist(trace) and "comp"
    end,
    where = { is_on_device = true, runtime = "device", except = { operation = "^transfer$" } },
    compute = function(_, run, time)
      for i = 1, #time do
        time[i] = run.is_stream[i] and time[i] or 0
      end
      return time
    end,
  },
  devices.on_host({
    name = "gpu_transfer",
    title = "GPU Transfers",
    description = "Time in which a process's devices copy data, by what its first thread does meanwhile.",
    advice = "Keep data on the device, pin host memory, and overlap copies with kernels.",
  }, function(report, activity, event, from, to)
    local copying = activity.copying
    for i = devices.over_by(copying, from) + 1, #copying.starts do
      if copying.starts[i] >= to then break end
      report:span(event, math.max(from, copying.starts[i]), math.min(to, copying.stops[i]))
    end
  end),
  devices.on_host({
    name = "gpu_idle",
    title = "GPU Idle",
    description = "A process's first thread computes while its devices neither run a kernel nor copy.",
    advice = "Move this code to the device, or launch device work before it so that the two overlap.",
  }, function(report, activity, event, from, to)
    if
      not event.callpath or event.callpath.activity ~= "work" and event.callpath.runtime ~= "io"
    then
      return
    end
    local busy = activity.busy
    for i = devices.over_by(busy, from) + 1, #busy.starts do
      if busy.starts[i] >= to then break end
      report:span(event, from, busy.starts[i])
      from = busy.stops[i]
    end
    report:span(event, from, to)
  end),
  earl.property {
    name = "idle_device",
    title = "Idle Device",
    metric = "gpu_idle",
    description = "The GPU has nothing to do while the host computes.",
    parameters = { threshold = 0.05 },
    confidence = 0.5,
  },
}
