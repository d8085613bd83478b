-- What the patterns on collective operations share. An instance has a cause, whose arrival lets the
-- others go on, and participants. Each participant waits until the cause arrives, and is said to
-- complete from when the first of them is through.

local M = {}

---A collective as the functions here take it. Each array has an element for each member.
---@class earl.Members
---@field event earl.Reference[] The record of its end.
---@field began integer[]
---@field ended integer[]
---@field left (integer|false)[] When it leaves the call; false outside any.
---@field sent integer[] Bytes.
---@field received integer[]
---@field is_inter boolean
---@field is_root boolean[] Only with `rooted_fields`.
---@field awaited earl.Reference[] Only with `awaited_fields`: the last of those that it needs.
---@field came integer[] When that one arrives.

M.fields = {
  event = "members.stop",
  began = "members.start.ticks",
  ended = "members.stop.ticks",
  left = "members.stop.visit.stop_ticks",
  sent = "members.bytes_sent",
  received = "members.bytes_received",
  is_inter = "communicator.is_inter",
}

---Adds `fields` to `more`, and returns that.
---@param fields table<string, string>
---@param more table<string, string>
---@return table<string, string>
function M.extend(fields, more)
  for name, field in pairs(fields) do
    more[name] = field
  end
  return more
end

M.rooted_fields = M.extend(M.fields, { is_root = "members.is_root" })

---Returns the index of the member that arrives last, the lowest among equals. With `sent`, it is the
---last that sends bytes; nil if none does.
---@param began integer[]
---@param sent? integer[]
---@return integer
function M.last(began, sent)
  local last
  local latest = math.mininteger
  for i = 1, #began do
    if began[i] > latest and (not sent or sent[i] ~= 0) then
      last, latest = i, began[i]
    end
  end
  return last
end

---Returns the earliest end among the members for which `takes_part` is true, or among all.
---@param ended integer[]
---@param takes_part? boolean[]
---@return integer
function M.first_end(ended, takes_part)
  local first = math.maxinteger
  for i = 1, #ended do
    if ended[i] < first and (not takes_part or takes_part[i]) then first = ended[i] end
  end
  return first
end

---Returns when a participant's wait ends, and when its completion starts.
---@param arrival integer When the cause arrives.
---@param first_end integer
---@param ended integer When this participant ends.
---@return integer released
---@return integer completing Never after `ended`.
function M.phases(arrival, first_end, ended)
  local released = arrival < ended and arrival or ended
  local completing = first_end > released and first_end or released
  return released, completing < ended and completing or ended
end

---Returns when a participant goes on: when it leaves its call, less its completion.
---@param left integer|false False outside any call.
---@param ended integer
---@param completing integer
---@return integer
function M.resume(left, ended, completing)
  return (left or ended) - (ended - completing)
end

---Says who meets in an instance: the cause, or nil for nobody, and the participants, or nil for all.
---@alias earl.Meeting fun(members: earl.Members): integer?, boolean[]?

---Everybody waits for the last, as in a barrier.
---@type earl.Meeting
function M.everybody(members)
  return M.last(members.began)
end

---Everybody waits for the last, unless someone is through before that one arrives. Then the
---operation did not synchronise, and only those who receive wait, for the last who sends.
---@type earl.Meeting
function M.exchange(members)
  local began, received = members.began, members.received
  local last = M.last(began)
  if M.first_end(members.ended) > began[last] then return last end
  local cause, takes_part = M.last(began, members.sent), {}
  for i = 1, cause and #began or 0 do
    takes_part[i] = i == cause or received[i] ~= 0 and began[i] < began[cause]
  end
  return cause, takes_part
end

---The fields of a collective that `wait_for_awaited` takes.
M.awaited_fields = {
  event = "members.stop",
  began = "members.start.ticks",
  ended = "members.stop.ticks",
  awaited = "awaited.stop",
  came = "awaited.start.ticks",
}

---Each member waits for the last of those that it needs, unless it is through before that one arrives.
---@param members earl.Members
---@param report earl.Report
function M.wait_for_awaited(members, report)
  local began, came, ended = members.began, members.came, members.ended
  for i, event in ipairs(members.event) do
    if began[i] < came[i] and came[i] <= ended[i] then
      report:wait_inside(event, began[i], came[i], members.awaited[i])
    end
  end
end

---On an intercommunicator, each group waits only for the other.
---@param members earl.Members
---@param report earl.Report
local function wait_across(members, report)
  local events, began, ended = members.event, members.began, members.ended
  for i, cause in ipairs(assert(report:event(events[1])).collective.awaited) do
    report:wait(events[i], began[i], math.min(cause.start.ticks, ended[i]), cause.stop)
  end
end

---A member completes from when the first of those that wait for the same cause is through.
---@param members earl.Members
---@param report earl.Report
local function complete_across(members, report)
  local events, began, ended = members.event, members.began, members.ended
  local causes, first_end = assert(report:event(events[1])).collective.awaited, {}
  for i, cause in ipairs(causes) do
    first_end[cause.rank] = math.min(first_end[cause.rank] or ended[i], ended[i])
  end
  for i, cause in ipairs(causes) do
    report:span(events[i], math.max(began[i], cause.start.ticks, first_end[cause.rank]), ended[i])
  end
end

---Makes the `detect` that reports each participant's wait.
---@param meeting earl.Meeting
---@param waits? false Reports only that they met.
---@return function
function M.waiting(meeting, waits)
  return function(members, report)
    if members.is_inter then return wait_across(members, report) end
    local cause, takes_part = meeting(members)
    if not cause then return end
    local events, began, ended, left = members.event, members.began, members.ended, members.left
    local arrival, awaited = began[cause], events[cause]
    local through = math.max(arrival, M.first_end(ended, takes_part))
    for i = 1, #events do
      if not takes_part or takes_part[i] then
        -- M.phases and M.resume, spelt out for speed.
        local from, stop = began[i], ended[i]
        local to = waits == false and from or arrival < stop and arrival or stop
        local completion = through < stop and stop - through or 0
        report:group(events[i], from, to, awaited, (left[i] or stop) - completion)
      end
    end
  end
end

---Makes the `detect` that reports each participant's completion.
---@param meeting earl.Meeting
---@return function
function M.completing(meeting)
  return function(members, report)
    if members.is_inter then return complete_across(members, report) end
    local cause, takes_part = meeting(members)
    if not cause then return end
    local events, ended = members.event, members.ended
    local through = math.max(members.began[cause], M.first_end(ended, takes_part))
    for i = 1, #events do
      if not takes_part or takes_part[i] then report:span(events[i], through, ended[i]) end
    end
  end
end

---Returns the index of the root, or nil if its part is missing.
---@param members earl.Members
---@return integer?
function M.root(members)
  for i, is_root in ipairs(members.is_root) do
    if is_root then return i end
  end
end

---Reports the waits of a rooted operation, in which each waiter meets only the cause.
---@param members earl.Members
---@param report earl.Report
---@param cause integer
---@param waits table<integer, boolean>
---@param first_end integer
function M.report_waits(members, report, cause, waits, first_end)
  local events, began, ended, left = members.event, members.began, members.ended, members.left
  local _, cause_completing = M.phases(began[cause], first_end, ended[cause])
  local cause_resume = M.resume(left[cause], ended[cause], cause_completing)
  for i = 1, #events do
    if waits[i] then
      local released, completing = M.phases(began[cause], first_end, ended[i])
      local resume = M.resume(left[i], ended[i], completing)
      report:wait(events[i], began[i], released, events[cause], resume, cause_resume)
    end
  end
end

---Returns the filter for blocking operations of these kinds among several processes. Apart from
---barriers, they must not be known to move no data.
---@param ... string
---@return table
function M.operations(...)
  local is_barrier = ... == "barrier"
  return {
    operation = { ... },
    is_blocking = true,
    is_neighbourhood = false,
    ["leader.start.callpath.is_on_device"] = false,
    size = { min = 2 },
    except = is_barrier and { ["leader.start.callpath.operation"] = "^MPI_(File|Win)_" }
      or { bytes = 0 },
  }
end

---Returns the rule for the root causes of a collective wait.
---@param kind string|false
---@return earl.CauseRule
function M.cause(kind)
  return { kind = kind, family = "mpi", group = "delay_collective", scalasca = true }
end

return M
