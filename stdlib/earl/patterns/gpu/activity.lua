-- A transfer lies in no region of its stream. So what a device does, or does not do, is charged to the
-- call path that the first thread of its process is in meanwhile.

local devices = require "earl.devices"
local earl = require "earl"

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
  devices.on_host({
    name = "gpu_transfer",
    title = "GPU Transfers",
    description = "Time in which a process's devices copy data, by what its first thread does meanwhile.",
    advice = "Keep data on the device, pin host memory, and overlap copies with kernels.",
  }, "copy"),
}
