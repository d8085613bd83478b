-- Pictures for the terminal, which can be saved as SVG.

local core = require "earl.core"

---@class earl.Trace
local Trace = core.Trace
---@class earl.Selection
local Selection = core.Selection
---@class earl.Groups
local Groups = core.Groups
---@class earl.Table
local Table = core.Table

---@class earl.PlotOptions
---@field value? string The column to plot; by default, the first that has figures.
---@field title? string The line above the picture.

---Draws the table: as bars, a histogram, a series over time, or for two keys a heat map.
---Where a key has more values than fit, such as thousands of ranks, neighbours share a column or a
---cell, which keeps the largest among them in sight.
---```lua
---print(trace:visits({ region = "^boundary" }):by("process"):sum("duration"):plot())
---print(trace:messages():by("sender", "receiver"):sum("bytes"):plot())
---```
---@param options? string|earl.PlotOptions A string names the column.
---@return earl.Plot
function Table:plot(options)
  options =
    core.options(type(options) == "string" and { value = options } or options, { "value", "title" })
  local columns = rawget(self, "columns") or getmetatable(self).columns
  if require("earl.display").is_record(self, columns) then
    return require("earl.plot").of_record(self, columns, options.title)
  end
  local settings = { value = options.value or rawget(self, "value"), title = options.title }
  local is_histogram = rawget(self, "kind") == "histogram"
  local plot = require("earl.plot").of_rows(self, columns, settings, is_histogram)
  plot.source = rawget(self, "source")
  return plot
end

---Draws how many objects each group has.
---```lua
---print(trace:events():by("kind"):plot())
---```
---@return earl.Plot
function Groups:plot()
  return self:count():plot()
end

---The keys and the summed field by which each type of object is best seen.
local OVERVIEWS = {
  message = { keys = { "sender", "receiver" }, field = "bytes" },
  visit = { keys = { "region" }, field = "exclusive" },
  wait = { keys = { "pattern" }, field = "duration" },
  segment = { keys = { "callpath" }, field = "duration" },
  collective = { keys = { "operation" }, field = "duration" },
}

---Draws a histogram of a field, or without one an overview that suits the type of object.
---The bins are logarithmic if the values span more than a factor of 1,000.
---The overview is bytes by sender and receiver for messages; time by region for visits, by pattern
---for waits, by operation for collectives and by call path for the critical path; and for anything
---else the number of objects over time.
---```lua
---print(trace:visits({ region = "^timestep$" }):plot("duration"))
---print(trace:waits():plot())
---```
---@param field? string
---@return earl.Plot
function Selection:plot(field)
  if field then
    local stats = self:stats(field)
    local is_wide = stats.count > 0 and stats.min > 0 and stats.max > 1000 * stats.min
    local bins = self:histogram(field, is_wide and { log = true } or nil)
    return bins:plot({ title = ("%ss by %s"):format(self.type, field) })
  end
  local overview = OVERVIEWS[self.type]
  if overview then
    return self:by(table.unpack(overview.keys)):sum(overview.field):sort(nil, "descending"):plot()
  end
  return self:by({ "time", bins = 60 }):count():plot({ title = self.type .. "s over time" })
end

---@class earl.TimelineOptions
---@field from? number The start of the window, in seconds since the first event.
---@field to? number Its end.
---@field process? integer|integer[]|{ min?: integer, max?: integer } Only these processes.
---@field thread? integer|integer[]|{ min?: integer, max?: integer } Only these threads of each.
---@field by? "activity"|"region" What the colours stand for; by default, the kind of activity.
---@field waits? boolean False leaves out the waiting, and so needs no analysis.

---Draws a row for each location, coloured by what it mostly does at each time.
---Where there are more locations than rows, neighbours share one.
---```lua
---print(trace:timeline())
---print(trace:timeline({ from = 0.5, to = 0.6, thread = 0, by = "region" }))
---```
---@param options? earl.TimelineOptions
---@return earl.Plot
function Trace:timeline(options)
  options = core.options(options, { "from", "to", "process", "thread", "by", "waits" })
  local from, to, by = options.from or 0, options.to or self.duration, options.by or "activity"
  if by ~= "activity" and by ~= "region" then error('by is "activity" or "region"', 2) end
  if type(from) ~= "number" or type(to) ~= "number" then error("from and to are seconds", 2) end
  if options.to and not (from <= to) then error("from lies after to", 2) end
  from, to = math.max(from, 0), math.min(to, self.duration)

  local locations = {}
  local filter = { process = options.process, thread = options.thread }
  filter.event_count, filter.except = { above = 0 }, { type = "metric" }
  for location in core.list(self, "location", self.locations, filter):each() do
    locations[#locations + 1] = location.number
  end
  local has_waits = options.waits ~= false
  local chart = {
    title = "Timeline by " .. by,
    owner = has_waits and self:result() or self,
    locations = locations,
    from = from,
    to = to,
    by = by,
    has_waits = has_waits,
  }
  local plot = require("earl.plot").new(function()
    return locations[1] and from < to and require "earl.plot.timeline" or nil, chart
  end)
  plot.source = self.path
  return plot
end
