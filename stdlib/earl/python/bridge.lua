-- Answers the Python package. It knows values, members and calls, and so every method of earl's.

local core = require "earl.core"
local deferred = require "earl.python.deferred"
local display = require "earl.display"
local screens = require "earl.display.screen"
local wire = require "earl.python.wire"

---What lang/python/native.c provides.
---@class earl.python.Host
---@field ask fun(message: string): string
---@field stream fun(target: lightuserdata, source: earl.Selection|table[], keys: string[], units?: string[])

local SCREEN_COLUMNS, SCREEN_ROWS, FEW_ROWS = 120, 24, 64

local requests = {}

---Turns on the warnings that suit a prompt, such as that a pattern matches no region.
function requests.be_interactive()
  require("earl.guesses").is_typed = true
end

---Returns the names of the event model's classes.
---@return string[]
function requests.classes()
  local names = {}
  for i, each in ipairs(core.types()) do
    names[i] = ("_" .. each.name):gsub("_(%l)", string.upper)
  end
  return names
end

---@param value any
---@return string[]
function requests.members(value)
  value = deferred.pending(value) and core.table({}, {}) or deferred.force(value)
  local names = core.members(value)
  if names[1] or type(value) ~= "table" then return names end
  local class = require("earl.help.index").classes[(getmetatable(value) or {}).__name]
  for _, slots in ipairs(class and { class.fields, class.functions } or {}) do
    for _, slot in ipairs(slots) do
      names[#names + 1] = slot.name
    end
  end
  for name in pairs(value) do
    names[#names + 1] = type(name) == "string" and name or nil
  end
  return names
end

---Whether a member that a table lacks is one that the manual gives it.
---@param value table
---@param name string
---@return boolean
local function is_optional(value, name)
  local index, layout = require "earl.help.index", display.layout_of(value)
  for _, column in
    ipairs(layout and display.is_record(value, layout.columns) and layout.columns or {})
  do
    if column.key == name then return true end
  end
  local class = index.classes[(getmetatable(value) or {}).__name]
  return class ~= nil and index.find(class.fields, name) ~= nil
end

---Returns whether a member is a "value", a "method" or "unknown", and the value or the complaint.
---@param value any
---@param name string
---@return "value"|"method"|"unknown"
---@return any
function requests.get(value, name)
  value = deferred.force(value, 0)
  local ok, found = pcall(function()
    return value[name]
  end)
  if ok and (found ~= nil or type(value) ~= "table" or is_optional(value, name)) then
    if type(found) == "function" then return "method", nil end
    return "value", found
  end
  if ok then
    local what = value == core.earl and "earl" or core.class(value) or "the object"
    found = select(2, pcall(core.check_name, name, requests.members(value), what, "member"))
  end
  if not tostring(found):find(" has no member ") then error(found, 0) end
  return "unknown", (tostring(found):gsub("^[^ ]*:%d+: ", ""))
end

---Makes one function of an iterator and its state, and tells an empty map from an empty array.
---@param callee function
---@param ... any What it returned.
---@return any ...
local function adapt(callee, ...)
  local first = ...
  if type(first) == "function" and select("#", ...) > 1 then
    local loop = { ... }
    return function()
      loop[3] = first(loop[2], loop[3])
      return loop[3]
    end
  end
  if type(first) == "table" and next(first) == nil then
    local entry = require("earl.python.keywords").entry_of(callee)
    local returned = entry and entry.returns[1]
    if returned and returned.type:find("^table<") then return setmetatable({}, wire.map) end
  end
  return ...
end

---Calls a method of a value, or without a name the value itself.
---@param value any
---@param name? string
---@param given table<string, any> The keyword arguments.
---@param ... any
---@return any ...
function requests.call(value, name, given, ...)
  local arguments = table.pack(...)
  local callee = name and deferred.force(value, 0)[name] or value
  if next(given) then require("earl.python.keywords").bind(callee, arguments, given) end
  for i = 1, arguments.n do
    arguments[i] = deferred.force(arguments[i])
  end
  if callee == core.earl.open then collectgarbage() end -- Traces that only their handles kept.
  if callee == core.Selection.table and arguments.n < 2 then
    return deferred.table(value, arguments[1])
  end
  if not name or value == core.earl then
    return adapt(callee, callee(table.unpack(arguments, 1, arguments.n)))
  end
  value = deferred.force(value, callee == core.Table.head and core.check_count(arguments[1]) or nil)
  return adapt(callee, callee(value, table.unpack(arguments, 1, arguments.n)))
end

---@param code string
---@param ... any
---@return any ...
function requests.run(code, ...)
  local chunk = load("return " .. code, "=input", "t") or assert(load(code, "=input", "t"))
  local arguments = table.pack(...)
  for i = 1, arguments.n do
    arguments[i] = deferred.force(arguments[i])
  end
  return chunk(table.unpack(arguments, 1, arguments.n))
end

---@param value any
---@return integer
function requests.length(value)
  return #value
end

---Returns the columns, if there are any, and up to `count` items after the first `skipped`.
---@param value any
---@param skipped integer
---@param count integer
---@return earl.Column[]
---@return any[]
function requests.items(value, skipped, count)
  value = deferred.force(value, skipped + count <= FEW_ROWS and skipped + count or nil)
  local layout, items = type(value) == "table" and display.layout_of(value), {}
  for i = 1, count do
    local item = value[skipped + i]
    if item == nil then break end
    items[i] = layout and setmetatable({}, wire.map) or item
    for key, cell in pairs(layout and item or {}) do
      items[i][key] = cell
    end
  end
  return layout and layout.columns or {}, items
end

---@param left any
---@param right any
---@return boolean
function requests.equal(left, right)
  return left == right
end

---@param value any
---@return string
function requests.hash(value)
  local is_handle, id = pcall(core.id, value)
  return is_handle and tostring(id) or core.class(value) or ("%p"):format(value)
end

---Returns a value as `print` would write it, or else cut to a screen.
---@param value any
---@param is_whole boolean
---@return string
function requests.text(value, is_whole)
  local class = core.class(value)
  local is_long = class == "result" or class == "selection" or class == "groups"
  if type(value) ~= "table" and not is_long then return tostring(value) end
  local screen = screens.new(SCREEN_COLUMNS, SCREEN_ROWS, false)
  if is_whole and class ~= "plot" and class ~= "selection" then screen.rows = math.huge end
  local ok, text = pcall(display.show, value, screen)
  return ok and text or tostring(text):match("%a+ is closed") or error(text, 0)
end

---Returns what the prompt would show as a grid: the columns, the cells, a title and notes.
---@param value any
---@return table?
function requests.grid(value)
  if (getmetatable(value) or {}).__display and not deferred.pending(value) then return nil end
  local screen, shown = screens.new(0, SCREEN_ROWS, false), { titles = {}, notes = {} }
  function screen.take_grid(columns, rows)
    shown.columns, shown.rows = columns, rows
    return {}
  end
  function screen.prose(_, text, style)
    table.insert(style == "accent" and shown.titles or shown.notes, text)
    return text
  end
  screen.note = screen.prose
  return pcall(display.show, value, screen) and shown.columns and shown or nil
end

---@param value any
---@param name string
---@return string
function requests.help(value, name)
  local callee = deferred.force(value, 0)[name]
  local entry = require("earl.python.keywords").entry_of(callee)
  return entry and tostring(core.earl.help(callee)) or name
end

---@param host earl.python.Host
---@param target lightuserdata
---@param value any
local function stream(host, target, value)
  local class = core.class(value)
  if class == "groups" then value = value:count() end
  local pending = deferred.pending(class == "selection" and deferred.table(value) or value)
  if pending then return host.stream(target, pending.selection, pending.fields) end
  value = deferred.force(value)
  local keys, units = {}, {}
  for i, column in ipairs(assert(display.layout_of(value)).columns) do
    keys[i], units[i] = column.key, column.unit or ""
  end
  host.stream(target, value, keys, units)
end

---Returns the function that answers a message from Python. `target` takes a stream.
---@param host earl.python.Host
---@return fun(message: string, target: lightuserdata): string
return function(host)
  ---@param target lightuserdata
  ---@param request string
  ---@param ... any
  ---@return any ...
  local function answer(target, request, ...)
    if request == "stream" then return stream(host, target, ...) end
    return requests[request](...)
  end
  return function(message, target)
    return wire.encode(answer(target, wire.decode(message, host.ask)))
  end
end
