local devices = require "earl.devices"
local earl = require "earl"

local LOADERS = { ["region.operation"] = "^load_data$" }

return {
  earl.metric {
    name = "data_loading",
    title = "Data Loading",
    description = "Time in which a thread fetches a batch from a DataLoader.",
    advice = "Raise the DataLoader's num_workers and prefetch_factor, set persistent_workers, or prepare the data beforehand.",
    of = function(_, trace)
      return #trace:visits(LOADERS):head(1) > 0 and "comp"
    end,
    class = devices.under("load_data"),
  },
  earl.property {
    name = "slow_loader",
    title = "Slow Loader",
    metric = "data_loading",
    description = "Training stands still while the next batch is loaded.",
    parameters = { threshold = 0.02 },
    -- With a device, only the time in which that idles is lost; see gpu_data_wait.
    condition = function(facts)
      return facts.rest >= facts.parameters.threshold and not devices.exist(facts.trace)
    end,
  },
}
