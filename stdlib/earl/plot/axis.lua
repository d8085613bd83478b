-- An axis puts the rows of a table into numbered slots. Where there are more slots than room,
-- neighbours share a place.

local cell = require "earl.display.cell"
local core = require "earl.core"
local format = require "earl.display.format"

---@class earl.Axis
---@field title string
---@field count integer Of slots, which are numbered from 0.
---@field slot fun(row: table): integer? Nil for a row without the key.
---@field label fun(slot: integer): string
---@field ordered boolean Whether neighbours belong together. If not, the largest come first.
---@field from? number With `to`, the seconds that an axis of time spans.
---@field to? number

---@class earl.Tick
---@field at number From 0 to 1.
---@field label string

local axis = {}

---The keys whose values are processes, each of which gets a slot even if no row names it.
local PROCESSES = { process = true, sender = true, receiver = true }

---@param rows table[]
---@param key string
---@return number least
---@return number most
local function range(rows, key)
  local least, most = math.huge, -math.huge
  for _, row in ipairs(rows) do
    least, most = math.min(least, row[key] or least), math.max(most, row[key] or most)
  end
  return least, most
end

---@param rows table[]
---@param column earl.Column
---@return earl.Axis
local function of_bins(rows, column)
  local width, first, last = column.width or 1, range(rows, column.key)
  local count = math.floor((last - first) / width + 1.5)
  local is_time = column.key == "time"
  return {
    count = count,
    ordered = true,
    from = is_time and first or nil,
    to = first + count * width,
    slot = function(row)
      return row[column.key] and math.floor((row[column.key] - first) / width + 0.5)
    end,
    label = function(slot)
      local start = first + slot * width
      return is_time and format.time(start, width) or format.number(start, column.unit, width)
    end,
  }
end

---@param rows table[]
---@param column earl.Column
---@return earl.Axis
local function of_processes(rows, column)
  local last = select(2, range(rows, column.key))
  if column.key ~= "process" then
    last = math.max(select(2, range(rows, "sender")), (select(2, range(rows, "receiver"))))
  end
  return {
    count = math.floor(last) + 1,
    ordered = true,
    slot = function(row)
      return row[column.key]
    end,
    label = tostring,
  }
end

---Returns what tells a key from others. It is a number if the key has a place in an order.
---@param value any
---@return any
local function identity(value)
  if type(value) ~= "userdata" then return value == value and value or tostring(value) end
  return core.class(value) == "location" and core.id(value) or "#" .. core.id(value)
end

---@param rows table[]
---@param column earl.Column
---@param weight string The key of the values, by which names are ranked.
---@return earl.Axis
local function of_values(rows, column, weight)
  local entries, by_identity, ordered = {}, {}, true
  for _, row in ipairs(rows) do
    local id = identity(row[column.key])
    if not by_identity[id] then
      by_identity[id] = { id = id, value = row[column.key], total = 0, index = #entries }
      entries[#entries + 1] = by_identity[id]
    end
    by_identity[id].total = by_identity[id].total + row[weight]
    ordered = ordered and type(id) == "number"
  end
  table.sort(entries, function(a, b)
    if ordered then return a.id < b.id end
    return a.total > b.total or a.total == b.total and a.index < b.index
  end)
  for i, entry in ipairs(entries) do
    entry.slot = i - 1
  end
  return {
    count = #entries,
    ordered = ordered,
    slot = function(row)
      return by_identity[identity(row[column.key])].slot
    end,
    label = function(slot)
      return cell.text(entries[slot + 1].value, column.unit)
    end,
  }
end

---Makes the axis for one key of some rows, of which there must be one at least.
---@param rows table[]
---@param column earl.Column
---@param weight string The key of the plotted values.
---@return earl.Axis
function axis.new(rows, column, weight)
  local is_number = type(rows[1][column.key]) == "number"
  local is_process = PROCESSES[column.key] and math.type(rows[1][column.key]) == "integer"
  local made = is_number and column.width and of_bins(rows, column)
    or is_process and of_processes(rows, column)
    or of_values(rows, column, weight)
  made.title = format.clean(column.title or column.key)
  return made
end

---Returns how many places an axis takes in some room, and how many slots share each.
---@param along earl.Axis
---@param room number
---@return integer places
---@return integer share
function axis.squeeze(along, room)
  room = math.max(1, math.floor(math.min(room, along.count)))
  if not along.ordered then return room, 1 end
  local share = (along.count + room - 1) // room
  return (along.count + share - 1) // share, share
end

---Returns the round step that cuts a span into at most `most` parts.
---@param span number
---@param most number
---@return number
function axis.step(span, most)
  local least = span / math.max(most, 1)
  local power = 10 ^ math.floor(math.log(least, 10))
  for _, factor in ipairs({ 1, 2, 5 }) do
    if factor * power >= least then return factor * power end
  end
  return 10 * power
end

---Returns ticks at round moments.
---@param from number
---@param to number
---@param characters number The length of the axis.
---@return earl.Tick[]
function axis.time_ticks(from, to, characters)
  local widest = #format.time(to, (to - from) / 10) + 3
  local ticks, step = {}, axis.step(to - from, characters / widest)
  for multiple = math.ceil(from / step - 1e-9), math.floor(to / step + 1e-9) do
    local moment = multiple * step
    ticks[#ticks + 1] = { at = (moment - from) / (to - from), label = format.time(moment, step) }
  end
  return ticks
end

---Returns ticks for an axis of which `slots` are drawn.
---@param along earl.Axis
---@param slots integer
---@param characters number The length of the axis.
---@return earl.Tick[]
function axis.ticks(along, slots, characters)
  if along.from then
    local to = along.from + (along.to - along.from) * slots / along.count
    return axis.time_ticks(along.from, to, characters)
  end
  local ticks, last = {}, math.min(slots, along.count) - 1
  local widest =
    math.min(math.max(format.width(along.label(last)), format.width(along.label(0))), 18)
  local step = math.max(1, math.floor(axis.step(slots, characters / (widest + 1)) + 0.5))
  local room = math.max(widest, math.floor(step * characters / slots) - 1)
  for slot = 0, last, step do
    ticks[#ticks + 1] = { at = (slot + 0.5) / slots, label = format.cut(along.label(slot), room) }
  end
  return ticks
end

---Draws an axis of some characters' length as two lines: a rule with marks, and their labels.
---@param ticks earl.Tick[]
---@param length integer
---@param indent integer Columns before the first place, of which the corner takes the last.
---@param screen earl.Screen
---@return string
function axis.ruler(ticks, length, indent, screen)
  local rule, labels, used = {}, "", -1
  for i = 1, length do
    rule[i] = "─"
  end
  for _, tick in ipairs(ticks) do
    local place = math.max(0, math.min(math.floor(tick.at * length - 1e-9), length - 1))
    local width = format.width(tick.label)
    local start = math.max(0, math.min(indent + place - (width - 1) // 2, screen:width() - width))
    if start > used then
      rule[place + 1] = "┬"
      labels = labels .. (" "):rep(start - math.max(used, 0)) .. tick.label
      used = start + width
    end
  end
  return (" "):rep(indent - 1)
    .. screen:paint("faint", "└" .. table.concat(rule))
    .. "\n"
    .. labels
end

---Returns the lines that name each glyph of a picture.
---@param entries { glyph: string, color: string, name: string }[]
---@param screen earl.Screen
---@return string
function axis.legend(entries, screen)
  local text, used = "", 0
  for _, entry in ipairs(entries) do
    local name = format.cut(entry.name, math.min(40, screen:width() - 2))
    local width = 2 + format.width(name)
    local fits = used + 3 + width <= screen:width()
    local gap = used == 0 and "" or fits and "   " or "\n"
    text = text .. gap .. screen:paint(entry.color, entry.glyph) .. " " .. name
    used = (gap == "   " and used + 3 or 0) + width
  end
  return text
end

return axis
