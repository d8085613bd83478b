-- Kernels that communicate: NCCL's, RCCL's, and those with which inference engines bypass them.

local backends = require "earl.backends"
local devices = require "earl.devices"
local earl = require "earl"
local format = require "earl.format"

local KERNELS =
  { is_on_device = true, activity = "communication", except = { operation = "^transfer$" } }

---Returns a filter for the objects whose event `field` lies in such a kernel.
---@param field string
---@return fun(parameters: table, trace: earl.Trace): table|false
local function in_kernel(field)
  return function(_, trace)
    return devices.exist(trace) and devices.about(field .. ".callpath", KERNELS)
  end
end

---@param facts earl.Facts
---@return number seconds
local function exposed_transfer(facts)
  local waits = facts:value("gpu_collective_wait")
    + facts:value("gpu_pipeline_bubble")
    + facts:value("gpu_send_wait")
  return math.max(0, facts:value("gpu_exposed_communication") - waits)
end

local cause = { kind = "gpu_collective", family = "nccl", group = "delay_gpu_ranks" }

return {
  earl.metric {
    name = "gpu_communication",
    title = "GPU Communication",
    parent = "gpu_kernel",
    description = "Time in kernels that communicate, such as NCCL's.",
    of = devices.if_any("gpu_kernel"),
    where = KERNELS,
  },
  earl.pattern {
    name = "gpu_collective_wait",
    title = "GPU Waits for Last Rank",
    parent = "gpu_communication",
    description = "A collective's kernel waits for the last rank to start its own, or in a broadcast for the root.",
    advice = "This is no network time. Speed up what the late rank does before it, which the root causes name, or even out batches and sequence lengths.",
    on = "collective_call",
    where = in_kernel("leader.stop"),
    fields = backends.collective_fields,
    cause = cause,
    detect = backends.wait_in_collective,
  },
  earl.pattern {
    name = "gpu_pipeline_bubble",
    title = "GPU Pipeline Bubble",
    parent = "gpu_communication",
    description = "A receiving kernel waits for another stage to send.",
    advice = backends.BUBBLE_ADVICE,
    on = "message",
    where = in_kernel("recv"),
    cause = cause,
    detect = backends.wait_for_sender,
  },
  earl.pattern {
    name = "gpu_send_wait",
    title = "GPU Send Waits for Receiver",
    parent = "gpu_communication",
    description = "A sending kernel waits for another stage to start receiving.",
    advice = "Post the receive earlier with irecv, or move layers off the receiving stage.",
    on = "message",
    where = in_kernel("send"),
    cause = cause,
    detect = backends.wait_for_receiver,
  },
  earl.pattern {
    name = "gpu_exposed_communication",
    title = "Exposed Communication",
    description = "Time in kernels that communicate, while their device computes nothing.",
    advice = "Overlap it with compute: smaller DDP buckets, FSDP's prefetching, or async_op=True. Or send less, with bf16 gradients or no_sync() over several batches.",
    on = "visit",
    where = in_kernel("enter"),
    state = "location",
    fields = { "enter", "start_ticks", "stop_ticks" },
    detect = function(report, enter, from, to)
      local known = report.state
      known.periods = known.periods or assert(report:event(enter)).location.device_exposed_periods
      devices.report_within(report, enter, known.periods, from, to)
    end,
  },
  earl.property {
    name = "unhidden_communication",
    title = "Unhidden Communication",
    description = "Compute does not hide communication, apart from the waiting for other ranks.",
    metric = "gpu_exposed_communication",
    needs = { "gpu_collective_wait", "gpu_pipeline_bubble", "gpu_send_wait" },
    parameters = { threshold = 0.005 },
    severity = function(facts)
      local exposed = facts:value("gpu_exposed_communication")
      return exposed > 0 and facts.rest * exposed_transfer(facts) / exposed or 0
    end,
    explain = function(facts)
      return ("Compute does not hide %s of communication; this is what is left of that without the known waiting for other ranks."):format(
        format.seconds(facts:value("gpu_exposed_communication"))
      )
    end,
  },
}
