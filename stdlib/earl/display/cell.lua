-- Values as they stand in one cell of a table, or label one bar of a plot.

local core = require "earl.core"
local format = require "earl.display.format"

local cell = {}

local MOST_CALLERS, MOST_ITEMS = 32, 8

---@type table<string, fun(handle: any): string>
local labels = {}

function labels.region(region)
  return region.name or "?"
end

function labels.callpath(callpath)
  local names = {}
  while callpath and #names < MOST_CALLERS do
    -- The parameters of a C++ function would crowd out its callers.
    table.insert(names, 1, ((callpath.name or "?"):gsub("([%w_>])%b()$", "%1")))
    callpath = callpath.parent
  end
  return (callpath and "…/" or "") .. table.concat(names, "/")
end

function labels.location(location)
  local process = location.process_label
  if location.name == process then return process end
  if location.type ~= "cpu_thread" then return process .. " " .. (location.name or "?") end
  return location.thread == 0 and process or process .. " thread " .. location.thread
end

function labels.communicator(communicator)
  return (communicator.name or "") ~= "" and communicator.name
    or tostring(communicator):gsub("^%a+ ", "")
end

function labels.event(event)
  local region = event.region and (event.enter == event or event.leave == event)
  local what = region and event.kind .. " " .. labels.region(event.region) or event.kind
  return ("%s at %s on %s"):format(what, format.time(event.time), labels.location(event.location))
end

function labels.visit(visit)
  local name, duration = visit.region and visit.region.name or "?", format.seconds(visit.duration)
  return ("%s for %s on %s"):format(name, duration, labels.location(visit.location))
end

function labels.participant(participant)
  return ("%s at %s"):format(
    labels.location(participant.location),
    format.time(participant.start.time)
  )
end

---Spells a string as Lua source would, but for a terminal.
---@param text string
---@return string
function cell.quote(text)
  return '"' .. format.clean((text:gsub('["\\]', "\\%0"))) .. '"'
end

---@param key any
---@return boolean
function cell.is_name(key)
  return type(key) == "string" and key:find("^[A-Za-z_][A-Za-z0-9_]*$") ~= nil
end

---Returns a table's keys beyond its array part: numbers, then strings, then the rest, each sorted.
---@param value table
---@return any[]
function cell.keys(value)
  local keys, length = {}, rawlen(value)
  for key in next, value do
    if math.type(key) ~= "integer" or key < 1 or key > length then keys[#keys + 1] = key end
  end
  local rank = { number = 1, string = 2 }
  table.sort(keys, function(a, b)
    local a_rank, b_rank = rank[type(a)] or 3, rank[type(b)] or 3
    if a_rank ~= b_rank then return a_rank < b_rank end
    if a_rank == 3 then return tostring(a) < tostring(b) end
    return a < b
  end)
  return keys
end

---Spells a plain table on one line, with its first items.
---@param value table
---@param depth integer Of the tables within it to spell out.
---@param most? integer Items.
---@return string
function cell.braces(value, depth, most)
  if next(value) == nil then return "{}" end
  if depth < 0 then return "{…}" end
  most = most or MOST_ITEMS
  local parts, keys, length = {}, cell.keys(value), rawlen(value)
  for i = 1, math.min(length + #keys, most) do
    local key = keys[i - length]
    local name = cell.is_name(key) and key or key ~= nil and "[" .. cell.literal(key, -1) .. "]"
    local item = cell.literal(rawget(value, i <= length and i or key), depth - 1)
    parts[i] = name and name .. " = " .. item or item
  end
  if length + #keys > most then parts[most + 1] = "… " .. length + #keys - most .. " more" end
  return "{ " .. table.concat(parts, ", ") .. " }"
end

---Spells any value on one line, with strings in quotes.
---@param value any
---@param depth? integer Of the tables to spell out.
---@return string
function cell.literal(value, depth)
  if type(value) == "string" then return cell.quote(value) end
  local class, metatable = core.class(value), getmetatable(value)
  if class == "selection" or class == "groups" then return "(" .. class .. ")" end
  if type(value) == "table" then
    metatable = type(metatable) == "table" and metatable or {}
    if not metatable.__tostring then return cell.braces(value, depth or 1) end
    if metatable.__tostring == core.display then
      local name = metatable.__name or "table"
      return #value > 0 and ("(%s of %s)"):format(name, format.several(#value, "row"))
        or ("(%s)"):format(name)
    end
  end
  return format.clean(tostring(value))
end

---Spells a value for a reader: names without quotes, and figures with their unit.
---@param value any
---@param unit? string
---@return string
function cell.text(value, unit)
  if value == nil then return "" end
  if type(value) == "number" then return format.number(value, unit) end
  if type(value) == "string" then return format.clean(value) end
  local label = labels[core.class(value)]
  return label and format.clean((label(value))) or cell.literal(value)
end

---The columns whose seconds are a moment, and not a duration.
local MOMENTS = { time = true, from = true, to = true, start = true, stop = true }

---The columns that have, unless they say otherwise, the `unit` of each row.
cell.IN_UNIT_OF_ROW = { value = true, before = true, after = true, change = true }

---Spells the value that a row has in a column.
---@param row table
---@param column earl.Column
---@return string
function cell.of(row, column)
  local value, unit = row[column.key], column.unit
  if type(value) ~= "number" then return cell.text(value) end
  unit = unit or cell.IN_UNIT_OF_ROW[column.key] and rawget(row, "unit") or nil
  -- The edges of a bin get the digits that tell them apart.
  local is_edge = column.group
    and (column.key == "from" or column.key == "to")
    and row.from
    and row.to
  if unit == "time" or unit == "seconds" and MOMENTS[column.key] and not is_edge then
    return format.time(value, column.width and column.width / 10)
  end
  return format.number(value, unit, is_edge and row.to - row.from or column.width)
end

return cell
