-- What the patterns on one-sided communication share, for MPI's windows and for SHMEM's.

local collective = require "earl.collective"
local core = require "earl.core"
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
---@param closing earl.Event
---@return table<integer, integer>
function M.last_transfers_of(closing)
  local cache, id = core.cache(core.owner(closing)), core.id(closing)
  cache.last_transfers = cache.last_transfers or {}
  cache.last_transfers[id] = cache.last_transfers[id] or M.last_transfers({}, closing.transfers)
  return cache.last_transfers[id]
end

---Returns whether a moment falls in the call that holds an event.
---@param event earl.Event?
---@param ticks integer
---@return boolean
local function falls_in(event, ticks)
  local call = event and event.visit
  return call ~= nil and call.start_ticks < ticks and ticks <= call.stop_ticks
end

---An implementation may block in any call of an epoch. These report a wait in the one that lasts until
---`ticks`: among the two that open and close the epoch, or among its transfers.
---@type table<"ends"|"transfers", fun(report: earl.Report, opening: earl.Event, ticks: integer, cause: earl.Event)>
M.wait_in = {
  ends = function(report, opening, ticks, cause)
    local event = falls_in(opening, ticks) and opening or opening.epoch_end
    if event and falls_in(event, ticks) then report:wait(event, event.enter.ticks, ticks, cause) end
  end,
  transfers = function(report, opening, ticks, cause)
    for _, transfer in ipairs(opening.transfers) do
      if falls_in(transfer, ticks) then
        return report:wait(transfer, transfer.enter.ticks, ticks, cause)
      end
    end
  end,
}

---Completes a pattern as the wait for the release of a conflicting lock.
---@param pattern table
---@param calls "ends"|"transfers"
---@param filter table For the release.
---@return earl.Pattern
function M.lock_competition(pattern, calls, filter)
  filter["previous_holder.ticks"] = { above = "acquire.enter.ticks" }
  pattern.on, pattern.where, pattern.cause = "rma_release_lock", filter, M.cause
  pattern.keep = { per = "call", largest = "first" }
  pattern.detect = function(release, report)
    local previous = release.previous_holder
    M.wait_in[calls](report, release.acquire, previous.ticks, previous)
  end
  return earl.pattern(pattern)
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
