-- Shows traces, results, selections and the objects of the event model.

local cell = require "earl.display.cell"
local core = require "earl.core"
local format = require "earl.display.format"
local grid = require "earl.display.grid"
local rows = require "earl.display.rows"

local objects = {}

---Selections are lazy, so even a screen without limits shows only their start.
local MOST_SELECTED = 20

---Up to this many events, counting a selection takes a fraction of a second.
local QUICK_TO_COUNT = 3e7

---Describes a trace in a line, such as "6 processes, 12 locations, 9,000 events in 1.20 s".
---@param trace earl.Trace
---@return string
function objects.sizes(trace)
  return ("%s, %s, %s in %s"):format(
    format.several(#trace.processes, "process"),
    format.several(#trace.locations, "location"),
    format.several(#trace, "event"),
    format.seconds(trace.duration)
  )
end

---@param field table From `core.fields`.
---@return earl.Column
local function column_of(field)
  local is_size = field.name:find("bytes") and field.cell == "integer"
  return {
    key = field.name,
    unit = field.cell == "seconds" and "seconds" or is_size and "bytes" or nil,
  }
end

---Shows each member of an object that has a value, and an event's counters and attributes.
---@param object any
---@param title string
---@param screen earl.Screen
---@return string
local function members(object, title, screen)
  local record, columns = {}, {}
  for _, field in ipairs(core.fields(core.class(object) or "")) do
    local is_known, value = pcall(function()
      return object[field.name]
    end)
    if is_known and field.list and value then
      local is_long = field.target and #value > 1
      value = is_long and format.several(#value, (field.target:gsub("_", " ")))
        or value[1] and value
    end
    if is_known then record[field.name] = value end
    columns[#columns + 1] = column_of(field)
  end
  for _, carried in
    ipairs(core.class(object) == "event" and { object:values(), object:attributes() } or {})
  do
    for _, name in ipairs(cell.keys(carried)) do
      local key = ("[%s]"):format(name)
      record[key], columns[#columns + 1] = carried[name], { key = key }
    end
  end
  return rows.record(record, { columns = columns, title = title }, screen)
end

---@param selection earl.Selection
---@param screen earl.Screen
---@return string
local function show_selection(selection, screen)
  local most = math.floor(math.min(grid.capacity(screen), MOST_SELECTED))
  local first, noun = selection:table({ limit = most + 1 }), selection.type:gsub("_", " ")
  if #first == 0 then return screen:note(("(no %s)"):format(format.several(0, noun):sub(3))) end
  local layout = { columns = first.columns }
  if #first > most then
    first[most + 1] = nil
    local is_quick = #selection.trace <= QUICK_TO_COUNT
    layout.more = is_quick and grid.more(selection:count() - most, noun)
      or "… and more; :count() counts them"
  end
  return rows.table(first, layout, screen)
end

---@type table<string, fun(value: any, screen: earl.Screen): string>
local shown = { selection = show_selection }

function shown.groups(groups, screen)
  return require("earl.display").show(groups:count(), screen)
end

function shown.trace(trace, screen)
  return members(trace, objects.sizes(trace), screen)
end

function shown.result(result, screen)
  return (
    result
      :write({ format = "text", width = screen:width(160), color = screen.color })
      :gsub("\n$", "")
  )
end

---Shows one of earl's userdata.
---@param value any
---@param screen earl.Screen
---@return string
function objects.show(value, screen)
  local show = shown[core.class(value)]
  return show and show(value, screen) or members(value, tostring(value), screen)
end

---@param list any[]
---@return boolean
local function is_stack(list)
  for i, event in ipairs(list) do
    if event.enter ~= event or i > 1 and event.callpath.parent ~= list[i - 1].callpath then
      return false
    end
  end
  return true
end

---Shows open Enters as a tree. A deep stack loses its start, since the end says where one is.
---@param enters earl.Event[]
---@param screen earl.Screen
---@return string
local function show_stack(enters, screen)
  local skipped, frames = math.floor(math.max(0, #enters - grid.capacity(screen))), {}
  for i = skipped + 1, #enters do
    local enter, region = enters[i], enters[i].region
    local file = region and region.file and region.file:match("[^/]+$")
    frames[#frames + 1] = {
      depth = i - skipped - 1,
      region = region,
      time = enter.time,
      duration = enter.visit.duration,
      source = file and (region.line or 0) > 0 and file .. ":" .. region.line or nil,
    }
  end
  return rows.table(frames, {
    title = skipped > 0 and grid.more(skipped, "caller") or nil,
    columns = {
      { key = "region" },
      { key = "time", title = "entered", unit = "seconds" },
      { key = "duration", unit = "seconds" },
      { key = "source" },
    },
  }, screen)
end

---Shows an array of objects of one type and trace as a table; returns nil for any other value.
---@param list table
---@param screen earl.Screen
---@return string?
function objects.list(list, screen)
  local class = type(list[1]) == "userdata" and core.class(list[1])
  if not class or shown[class] or #cell.keys(list) > 0 then return nil end
  local owner = core.owner(list[1])
  for i = 2, #list do
    if core.class(list[i]) ~= class or core.owner(list[i]) ~= owner then return nil end
  end
  local first = table.move(list, 1, math.floor(math.min(#list, grid.capacity(screen))), 1, {})
  if class == "event" and is_stack(first) then return show_stack(list, screen) end
  local laid = core.list(owner, class, first):table()
  local more = #list > #first and grid.overflow(#list - #first, (class:gsub("_", " "))) or nil
  return rows.table(laid, { columns = laid.columns, more = more }, screen)
end

return objects
