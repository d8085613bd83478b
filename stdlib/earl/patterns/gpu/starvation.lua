-- A device with nothing to do, charged to what keeps its host from launching more.

local devices = require "earl.devices"
local earl = require "earl"

local WORK = { any = { { activity = "work" }, { runtime = "io" } } }

---Returns the idle periods between the kernels of a run of tiny ones.
---@param idle integer[]
---@param parameters { kernel: number, gap: number, count: number }
---@param resolution number
---@return integer[]
local function between_tiny_kernels(idle, parameters, resolution)
  local found, first = {}, 1
  local kernel, gap = parameters.kernel * resolution, parameters.gap * resolution
  for i = 1, #idle + 1, 2 do
    local goes_on = i > 1
      and i < #idle
      and idle[i] - idle[i - 1] < kernel
      and idle[i + 1] - idle[i] < gap
    if not goes_on then
      if (i - first) // 2 >= parameters.count then
        table.move(idle, first, i - 1, #found + 1, found)
      end
      first = i + 2
    end
  end
  return found
end

return {
  devices.on_host({
    name = "gpu_idle",
    title = "GPU Idle",
    description = "The host computes while its process's devices neither run a kernel nor copy.",
    advice = "Move this code to the device, or launch device work before it so that the two overlap.",
  }, "idle", WORK),
  devices.on_host({
    name = "gpu_launch_bound",
    title = "Launch-bound Kernels",
    parent = "gpu_idle",
    description = "The device idles between tiny kernels, which it runs faster than the host launches them: at least `count` in a row, shorter than `kernel` and less than `gap` seconds apart.",
    advice = "Launch fewer and larger kernels: raise the batch size, fuse them (torch.compile, fused optimisers), or replay them as a CUDA graph.",
    parameters = { kernel = 100e-6, gap = 300e-6, count = 10 },
  }, "idle", WORK, between_tiny_kernels),
  earl.metric {
    name = "gpu_data_wait",
    title = "GPU Waits for Data",
    parent = "gpu_idle",
    description = "The device idles while the host is in a DataLoader.",
    advice = "Raise the DataLoader's num_workers and prefetch_factor, set persistent_workers and pin_memory, or prepare the data beforehand.",
    of = devices.if_any("gpu_idle"),
    minus = "gpu_launch_bound",
    class = devices.under("load_data"),
  },
  earl.property {
    name = "idle_device",
    title = "Idle Device",
    metric = "gpu_idle",
    description = "The GPU has nothing to do while the host computes.",
    parameters = { threshold = 0.05 },
    confidence = 0.5,
  },
  earl.property {
    name = "launch_bound",
    title = "Launch-bound Run",
    metric = "gpu_launch_bound",
    description = "The GPU runs tiny kernels faster than the host can launch them, and idles in between.",
    parameters = { threshold = 0.01 },
  },
  earl.property {
    name = "starved_of_data",
    title = "Starved of Data",
    description = "The GPU has nothing to do while the host waits for the next batch, or prepares it.",
    metric = "gpu_data_wait",
    parameters = { threshold = 0.005 },
  },
}
