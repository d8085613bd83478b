-- When the GPUs of each process are at work. A transfer lies in no region of its stream, so the
-- patterns charge what happens on a device to the call path that the host is in meanwhile.

local core = require "earl.core"

local M = {}

---Spans of time, as arrays by rising `stops`, with the event that ends each.
---@class earl.Spans
---@field starts integer[]
---@field stops integer[]
---@field ends earl.Reference[]

---@class earl.Activity
---@field kernels earl.Spans
---@field all earl.Spans Kernels and transfers.
---@field busy earl.Spans The same, joined where they overlap.
---@field copying earl.Spans Transfers, joined where they overlap.

---@param location earl.Location
---@return boolean
local function is_stream(location)
  return location.type == "accelerator_stream"
end

---@param trace earl.Trace
---@return boolean
function M.exist(trace)
  local cache = core.cache(trace)
  cache.streams = cache.streams or #trace:select(trace.locations, { type = "accelerator_stream" })
  return cache.streams > 0
end

---@param items integer[][] Each a start, a stop and an event.
---@param joined? boolean
---@return earl.Spans
local function spans_of(items, joined)
  table.sort(items, function(a, b)
    return a[2] < b[2] or a[2] == b[2] and a[3] < b[3]
  end)
  local starts, stops, ends, count = {}, {}, {}, 0
  for _, item in ipairs(items) do
    local start = item[1]
    while joined and count > 0 and stops[count] >= start do
      start = math.min(start, starts[count])
      starts[count], stops[count], ends[count], count = nil, nil, nil, count - 1
    end
    count = count + 1
    starts[count], stops[count], ends[count] = start, item[2], item[3]
  end
  return { starts = starts, stops = stops, ends = ends }
end

---@param streams earl.Location[]
---@return earl.Activity
local function survey(streams)
  local kernels, transfers, all = {}, {}, {}
  local function add(items, start, stop, last)
    all[#all + 1] = { start, stop, core.id(last) }
    items[#items + 1] = all[#all]
  end
  for _, stream in ipairs(streams) do
    local event = stream.first
    while event do
      local visit = event.kind == "enter" and event.visit
      local path = visit and visit.callpath
      if visit and path and path.runtime == "device" then
        local items = path.operation == "transfer" and transfers or kernels
        add(items, visit.start_ticks, visit.stop_ticks, visit.leave or event)
      elseif event:is("transfer") and event.completion then
        add(transfers, event.ticks, event.completion.ticks, event.completion)
      end
      event = event.next
    end
  end
  return {
    kernels = spans_of(kernels),
    all = spans_of(all),
    busy = spans_of(all, true),
    copying = spans_of(transfers, true),
  }
end

---Returns what a stream does; or, for a thread, what all streams of its process do. False if there is
---none. Only one process is remembered, as a worker goes through the locations in order.
---@param location earl.Location
---@return earl.Activity|false
function M.activity(location)
  local trace, process = core.owner(location), location.process
  local cache, key = core.cache(trace), is_stream(location) and location.number or "all"
  if not cache.devices or cache.devices.process ~= process then
    cache.devices = { process = process }
  end
  if cache.devices[key] == nil then
    local streams = {}
    for _, other in
      ipairs(key == "all" and core.object(trace, "process", process).locations or { location })
    do
      streams[#streams + 1] = is_stream(other) and other or nil
    end
    cache.devices[key] = #streams > 0 and survey(streams)
  end
  return cache.devices[key]
end

---Returns how many spans are over by `ticks`.
---@param spans earl.Spans
---@param ticks integer
---@return integer
function M.over_by(spans, ticks)
  local stops, low, high = spans.stops, 0, #spans.stops
  while low < high do
    local middle = (low + high + 1) // 2
    if stops[middle] <= ticks then
      low = middle
    else
      high = middle - 1
    end
  end
  return low
end

---Completes a pattern so that `judge` sees each stretch between two events on the first thread of a
---process with a GPU, together with an event on the call path of that stretch.
---@param pattern table
---@param judge fun(report: earl.Report, activity: earl.Activity, event: earl.Event, from: integer, to: integer)
---@return earl.Pattern
function M.on_host(pattern, judge)
  pattern.on = "event"
  pattern.where = function(_, trace)
    return M.exist(trace)
      and { thread = 0, ["location.type"] = "cpu_thread", ["next.ticks"] = { above = "ticks" } }
  end
  pattern.fields = { "self", "kind", "next", "next.kind", "ticks", "next.ticks", "location" }
  pattern.detect = function(report, reference, kind, following, next_kind, from, to, location)
    local event = report:event(reference)
    if kind:find("leave$") then
      event = event.caller or not next_kind:find("enter$") and report:event(following) or nil
    end
    local activity = M.activity(location)
    if event and activity then judge(report, activity, event, from, to) end
  end
  return core.earl.pattern(pattern)
end

return M
