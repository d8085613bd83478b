-- What the patterns on one-sided communication share, for MPI's windows and for SHMEM's.

local collective = require "earl.collective"
local earl = require "earl"

local M = {}

---@type earl.CauseRule
M.cause = { kind = "rma", family = "mpi", group = "delay_one_sided" }

---Raises `latest[PROCESS]` to the last Leave of these transfers to that process.
---@param latest table<integer, integer>
---@param transfers earl.Event[]
---@return table<integer, integer> latest
function M.last_transfers(latest, transfers)
  for _, transfer in ipairs(transfers) do
    local target, call = transfer.peer, transfer.visit
    if target and call then
      latest[target.process] = math.max(latest[target.process] or math.mininteger, call.stop_ticks)
    end
  end
  return latest
end

---The same for the epoch that a record closes, worked out once.
---@param trace earl.Trace
---@param closing earl.Event
---@return table<integer, integer>
function M.last_transfers_of(trace, closing)
  return trace:memo(("transfers %d %d"):format(closing.location.number, closing.ticks), function()
    return M.last_transfers({}, closing.transfers)
  end)
end

---Completes a pattern as the wait of an epoch for a lock's release or for a post. An implementation may
---block in any of its calls: in one that opens or closes it, or in a transfer.
---@param pattern table
---@param calls "ends"|"transfers"
---@param filter table For the record in the call that blocks.
---@param came string The field that says when the wait ends.
---@return earl.Pattern
function M.blocked(pattern, calls, filter, came)
  local transfers = { kind = "transfer" }
  filter.any, filter.except =
    calls == "transfers" and { transfers } or nil, calls == "ends" and transfers or nil
  pattern.on, pattern.where, pattern.cause = "awaiting", filter, M.cause
  pattern.fields = { "self", "enter.ticks", "visit.stop_ticks", "awaited", came }
  pattern.keep = { per = "call", largest = "first" }
  pattern.detect = function(report, record, entered, left, awaited, ticks)
    if ticks then report:wait(record, entered, math.min(ticks, left), awaited) end
  end
  return earl.pattern(pattern)
end

---The same for the release of a conflicting lock.
---@param pattern table
---@param calls "ends"|"transfers"
---@param runtime "mpi"|"shmem"
---@return earl.Pattern
function M.lock_competition(pattern, calls, runtime)
  return M.blocked(
    pattern,
    calls,
    { ["awaited.kind"] = "rma_release_lock", ["callpath.runtime"] = runtime },
    "awaited.ticks"
  )
end

---Returns the last member to arrive, or nil if the operation did not synchronise.
---@param began integer[]
---@param ended integer[]
---@return integer?
local function awaited(began, ended)
  local last = collective.last(began)
  return collective.first_end(ended) >= began[last] and last or nil
end

local members = { "members.stop", "members.start.ticks", "members.stop.ticks" }

---Completes a pattern on one-sided collectives as the wait for the last member.
---@param pattern table
---@return earl.Pattern
function M.wait_for_all(pattern)
  pattern.on, pattern.fields, pattern.cause = "rma_collective", members, M.cause
  pattern.detect = function(report, events, began, ended)
    local last = awaited(began, ended)
    for i = 1, last and #events or 0 do
      report:group(events[i], began[i], began[last], events[last])
    end
  end
  return earl.pattern(pattern)
end

---Completes a pattern on fences as the part of that wait in which transfers to the member go on.
---@param pattern table
---@return earl.Pattern
function M.wait_for_transfers(pattern)
  pattern.on, pattern.fields = "rma_collective", { "members.process", table.unpack(members) }
  pattern.detect = function(report, processes, events, began, ended)
    local last, latest = awaited(began, ended), {}
    if not last then return end
    for _, fence in ipairs(events) do
      M.last_transfers(latest, report:event(fence).transfers)
    end
    for i, fence in ipairs(events) do
      report:span(fence, began[i], math.min(began[last], latest[processes[i]] or began[i]))
    end
  end
  return earl.pattern(pattern)
end

return M
