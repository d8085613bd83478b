-- A member waits, in the call that completes its request, until those that it depends on have started
-- theirs. If that call also waits for messages, only the time after those counts here.

local collective = require "earl.collective"
local core = require "earl.core"
local earl = require "earl"

local one_to_all = { bcast = true, scatter = true, scatterv = true }
local all_to_one = { reduce = true, gather = true, gatherv = true }
local prefix = { scan = true, exscan = true }

---Returns, for each member, the index of the one whose start it needs last, or false.
---@param instance earl.Collective
---@param began integer[]
---@param is_root boolean[]
---@param sent integer[]
---@param received integer[]
---@return (integer|false)[]
local function causes_in(instance, began, is_root, sent, received)
  local operation, causes = instance.operation, {}
  local is_rooted = one_to_all[operation] or all_to_one[operation]
  if instance.communicator.is_inter and not is_rooted then
    return collective.across(instance, began)
  end
  local is_barrier, root = operation == "barrier", collective.root(is_root)
  local last
  if not prefix[operation] then last = collective.last(began, not is_barrier and sent or nil) end
  for i = 1, #began do
    if prefix[operation] and sent[i] ~= 0 and (not last or began[i] > began[last]) then last = i end
    if one_to_all[operation] then
      causes[i] = received[i] ~= 0 and root or false
    elseif all_to_one[operation] then
      causes[i] = i == root and last or false
    else
      causes[i] = (is_barrier or received[i] ~= 0) and last or false
    end
  end
  return causes
end

---Returns when the last partner of a call's messages is there, or else when the call starts.
---@param call earl.Visit
---@return integer
local function messages_ready(call)
  local ready, left, event = call.start_ticks, call.stop_ticks, call.enter.next
  while event and event.visit == call do
    local message = event.message
    if message then
      local is_receipt = event == message.recv
      local partner = message[is_receipt and "send" or "posting"].enter
      if partner and (is_receipt or partner.ticks < left) then
        ready = math.max(ready, partner.ticks)
      end
    end
    event = event.next
  end
  return ready
end

---The same, worked out once for a call that completes many collectives.
---@param call earl.Visit
---@return integer
local function own_start(call)
  if not call.callpath.holds_messages then return call.start_ticks end
  local cache, location = core.cache(core.owner(call)), call.location.number
  cache.latest_calls = cache.latest_calls or {}
  local latest = cache.latest_calls[location]
  if not latest or latest.id ~= core.id(call) then
    latest = { id = core.id(call), ready = messages_ready(call) }
    cache.latest_calls[location] = latest
  end
  return latest.ready
end

return earl.pattern {
  name = "mpi_icollective_wait",
  title = "Wait for Non-blocking Collective",
  parent = "mpi_point2point",
  description = "A process waits to complete a non-blocking collective that another has not started.",
  advice = "Start the operation earlier on the late process, or put more work before the wait.",
  on = "collective",
  where = { ["leader.stop.kind"] = "non_blocking_collective_complete", size = { min = 2 } },
  fields = {
    "self",
    "members.start",
    "members.start.ticks",
    "members.stop",
    "members.is_root",
    "members.bytes_sent",
    "members.bytes_received",
  },
  keep = { per = "call", largest = "first" },
  cause = { kind = "icollective", family = "mpi", group = "delay_collective" },
  detect = function(report, instance, starts, began, stops, is_root, sent, received)
    for i, cause in ipairs(causes_in(instance, began, is_root, sent, received)) do
      local call = cause and began[cause] > began[i] and report:event(stops[i]).visit
      if call and (call.callpath.operation or ""):find("^MPI_Wait") then
        report:wait(
          stops[i],
          own_start(call),
          math.min(began[cause], call.stop_ticks),
          starts[cause]
        )
      end
    end
  end,
}
