-- One location of a trace under construction. Its events are written down in order of time. A call
-- is given whole, with the time of its end, and takes in whatever comes later and fits inside.

---A thread or a device stream, to which a test adds events. Times are ticks. Each method returns
---the location, so calls can be chained.
---@class earl.test.Location
---@field id integer Its id in the archive.
---@field rank integer The number of its process.
---@field private builder earl.test.Builder
---@field private type string
---@field private events { kind: string, ticks: integer, fields: table, attributes: table[] }[]
---@field private spans { stop: integer, close: fun(), team: table?, task: table? }[] What is open, outermost first.
---@field private entered integer[] The regions that `enter` opened.
---@field private pending table<integer, { kind: string, fields: table }> By request, the record that completes it.
local Location = {}
Location.__index = Location

---@param builder earl.test.Builder
---@param id integer
---@param rank integer
---@param type string
---@return earl.test.Location
function Location.new(builder, id, rank, type)
  local self = { builder = builder, id = id, rank = rank, type = type }
  self.events, self.spans, self.entered, self.pending = {}, {}, {}, {}
  return setmetatable(self, Location)
end

---Appends a record, wherever in the nesting that puts it.
---@param kind string
---@param ticks integer
---@param fields? table
function Location:emit(kind, ticks, fields)
  local last = self.events[#self.events]
  if math.type(ticks) ~= "integer" or ticks < 0 then
    error(("the time of %s is a number of ticks, not %s"):format(kind, ticks), 0)
  elseif last and ticks < last.ticks then
    local order = "rank %d: %s at %d follows %s at %d; write events in order of time"
    error(order:format(self.rank, kind, ticks, last.kind, last.ticks), 0)
  end
  local event = { kind = kind, ticks = ticks, fields = {} }
  for key, value in pairs(fields or {}) do
    event.fields[key] = value
  end
  event.attributes, event.fields.attributes = self.builder:attributes(event.fields.attributes), nil
  self.events[#self.events + 1] = event
end

---Ends everything open that is over by `ticks`. With `keep`, what ends just then stays open.
---@param ticks number
---@param keep? boolean
function Location:advance(ticks, keep)
  local spans = self.spans
  while #spans > 0 and (spans[#spans].stop < ticks or spans[#spans].stop == ticks and not keep) do
    table.remove(spans).close()
  end
end

---Opens something that lasts until `stop`, and whose last records `close` emits.
---@param stop integer
---@param close fun()
---@return table span
function Location:span(stop, close)
  self.spans[#self.spans + 1] = { stop = stop, close = close }
  return self.spans[#self.spans]
end

---Emits a record when what is open now ends, at `ticks`.
---@param kind string
---@param ticks integer
---@param fields? table
---@return table span
function Location:defer(kind, ticks, fields)
  return self:span(ticks, function()
    self:emit(kind, ticks, fields)
  end)
end

---@param region string|integer
---@return { recorded_region: integer }
function Location:region_fields(region)
  local on_device = self.type == "accelerator_stream"
  return { recorded_region = self.builder:region_id(region, on_device) }
end

---Adds a visit of a region. Later events that fit between its times lie inside it.
---```lua
---local run = require("earl.test").trace()
---run:rank(0):call("main", 0, 100):call("solve", 10, 60):call("output", 60, 90)
---print(run:open():visits():count())
---```
---@param region string|integer A name, or an id from `builder:region`.
---@param start integer
---@param stop integer
---@param attributes? table<string, number|string> Those of its Enter.
---@return earl.test.Location
function Location:call(region, start, stop, attributes)
  local fields = self:region_fields(region)
  self:advance(start)
  self:emit("enter", start, { recorded_region = fields.recorded_region, attributes = attributes })
  self:defer("leave", stop, fields)
  return self
end

---Adds any event, with fields as the event model names them and references as ids.
---The array part is the record's list, and `attributes` maps names to values. An event at the time
---that a call ends lies inside that call, unless `finish` came first.
---```lua
---local run = require("earl.test").trace()
---run:rank(0):record("program_begin", 0, { program = "a.out", "-v", attributes = { pid = 7 } })
---print(run:open()[1])
---```
---@param kind string
---@param ticks integer
---@param fields? table
---@return earl.test.Location
function Location:record(kind, ticks, fields)
  self:advance(ticks, true)
  self:emit(kind, ticks, fields)
  return self
end

---Ends the calls that last until `ticks`, so that a record at that time comes after them.
---```lua
---local run = require("earl.test").trace()
---run:rank(0):call("main", 0, 9):finish(9):record("program_end", 9)
---```
---@param ticks integer
---@return earl.test.Location
function Location:finish(ticks)
  self:advance(ticks)
  return self
end

---Adds an Enter alone, for a trace whose regions do not nest as they should.
---```lua
---require("earl.test").trace():rank(0):enter("never left", 0)
---```
---@param region string|integer
---@param ticks integer
---@return earl.test.Location
function Location:enter(region, ticks)
  self.entered[#self.entered + 1] = self:region_fields(region).recorded_region
  return self:finish(ticks):record("enter", ticks, self:region_fields(region))
end

---Adds a Leave alone, by default of the region that `enter` opened last.
---```lua
---require("earl.test").trace():rank(0):enter("a", 0):leave(5):leave(6, "never entered")
---```
---@param ticks integer
---@param region? string|integer
---@return earl.test.Location
function Location:leave(ticks, region)
  local innermost = table.remove(self.entered)
  region = assert(region or innermost, "no region is entered, so name the one to leave")
  return self:finish(ticks):record("leave", ticks, self:region_fields(region))
end

return Location
