-- Splits messages and waits by how far apart their two ends are in the system tree. What crosses no
-- boundary is the rest of the whole, so a run on one node costs nothing here.

local calls = require "earl.calls"
local earl = require "earl"

local waits = {
  "mpi_latesender",
  "mpi_latereceiver",
  "mpi_probe_wait",
  "mpi_barrier_wait",
  "mpi_wait_nxn",
  "mpi_alltoallv_wait",
  "mpi_latebroadcast",
  "mpi_earlyreduce",
  "mpi_earlyscan",
  "mpi_icollective_wait",
  "mpi_io_wait",
  "mpi_rma_wait_at_fence",
  "mpi_rma_sync_late_post",
  "mpi_rma_comm_late_post",
  "mpi_rma_early_wait",
  "mpi_rma_sync_lock_competition",
  "mpi_rma_comm_lock_competition",
}

---@param trace earl.Trace
---@param level "node"|"machine"
---@return boolean
local function is_spread(trace, level)
  if #trace.locations == 0 then return false end
  return trace:memo(level .. "s in use", function()
    return #trace:select(trace.locations):by(level):count()
  end) > 1
end

---Makes the `where` for two events on different nodes of one machine, or on different machines.
---@param level "node"|"machine"
---@param here string
---@param there string
---@return function
local function apart(level, here, there)
  return function(_, trace)
    local filter = { [here .. ".location." .. level] = { ne = there .. ".location." .. level } }
    if level == "node" then
      filter.except = { [here .. ".location.machine"] = { ne = there .. ".location.machine" } }
    end
    return is_spread(trace, level) and filter
  end
end

---Each makes the metric for what crosses the boundaries of one level.
---@type table<string, fun(part: table, level: "node"|"machine"): table>
local crossing = {
  messages = function(part, level)
    part.on, part.where, part.tally = "message", apart(level, "send", "recv"), { at = "recv" }
    return earl.pattern(part)
  end,
  traffic = function(part, level)
    part.on, part.where = "message", apart(level, "send", "recv")
    part.tally = { at = "recv", value = "bytes" }
    return earl.pattern(part)
  end,
  waits = function(part, level)
    for i, wait in ipairs(waits) do
      part[i] = earl.pattern {
        name = ("%s_between_%ss"):format(wait, level),
        hidden = true,
        on = wait,
        where = apart(level, "event", "cause"),
        fields = { "event", "from_ticks", "to_ticks" },
        detect = calls.whole_span,
      }
    end
    return earl.metric(part)
  end,
}

---Gives a metric its three parts.
---@param whole table
---@param noun string The start of their titles.
---@return earl.MetricDeclaration
local function split(whole, noun)
  local name = whole.name:match("^%a+")
  for i, level in ipairs({ "node", "machine" }) do
    whole[i + 1] = crossing[name]({
      name = ("%s_between_%ss"):format(name, level),
      title = ("%s between %ss"):format(noun, (level:gsub("^.", string.upper))),
      description = level == "node" and "The ends are on different nodes of one machine."
        or "The ends are on different machines.",
      advice = "Place processes that talk much to each other close together.",
    }, level)
  end
  whole[1] = earl.metric {
    name = name .. "_within_node",
    title = noun .. " within a Node",
    description = "Both ends are on one node.",
    of = whole.name,
    minus = { whole[2].name, whole[3].name },
  }
  return earl.metric(whole)
end

return {
  split({
    name = "messages_by_distance",
    title = "Messages by Distance",
    unit = "count",
    description = "Messages received, by where their sender is.",
    of = { "comms_recv", "syncs_recv" },
  }, "Messages"),
  split({
    name = "traffic_by_distance",
    title = "Traffic by Distance",
    unit = "bytes",
    description = "Bytes received in messages, by where their sender is.",
    of = "bytes_rcvd",
  }, "Traffic"),
  split({
    name = "waits_by_distance",
    title = "Waits by Distance",
    description = "MPI's waits, apart from start-up, shutdown and windows' creation, by where their cause is.",
    of = waits,
  }, "Waits"),
}
