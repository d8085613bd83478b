-- Completion. It reads the line from the left, and keeps track of what each expression stands for:
-- a value where that can be had without calling anything, and else the class that the docs promise.

local Scope = require "earl.shell.scope"
local core = require "earl.core"
local index = require "earl.help.index"
local names = require "earl.shell.names"

---What is known of an expression.
---@class earl.shell.Known
---@field value? any
---@field class? string As `core.class` names it.
---@field item? string The class of what it selects or lists.
---@field entry? earl.help.Function If it is a documented function.
---@field holder? any The value whose method it is.
---@field name? string The last name in it.
---@field trace? earl.Trace The trace that it comes from.

---An open bracket.
---@class earl.shell.Bracket
---@field mark string
---@field callee earl.shell.Known What stands before it, or the call whose argument it is.
---@field key? string The key whose value is being typed.
---@field is_call? boolean Whether it follows a name, and so holds arguments or an index.
---@field nested? boolean Whether it is a table within a table.

---@param value any
---@param name? string
---@param trace? earl.Trace
---@return earl.shell.Known
local function know(value, name, trace)
  local class = core.class(value)
  return {
    value = value,
    class = class,
    name = name,
    item = class == "selection" and value.type or nil,
    trace = class == "trace" and value or trace,
    entry = type(value) == "function" and index.of_function(value) or nil,
  }
end

---@param type_name string From an annotation, such as "earl.Event[]?".
---@param from earl.shell.Known
---@return earl.shell.Known
local function promised(type_name, from)
  local class = index.short_name(type_name:match("^[%w_.]*"))
  local parent = (index.by_short_name[class] or {}).parent
  if parent == "earl.Table" then class = "table" end
  if type_name:find("%[%]%??$") then return { item = class, trace = from.trace } end
  -- A method such as `visits` says what its selection holds; others keep what it held.
  local singular = from.name == "critical_path" and "segment" or (from.name or ""):match("^(.*)s$")
  local item = class == "selection" and index.by_short_name[singular] and singular or from.item
  return { class = class, item = item, trace = from.trace }
end

---@param holder earl.shell.Known
---@param name string
---@return earl.shell.Known
local function member(holder, name)
  local class = index.by_short_name[holder.class]
  local entry = class and index.find(class.functions, name)
  if entry then
    return {
      entry = entry,
      name = name,
      item = holder.item,
      trace = holder.trace,
      holder = holder.value,
    }
  end
  if type(holder.value) == "table" and rawget(holder.value, name) ~= nil then
    return know(rawget(holder.value, name), name, holder.trace)
  end
  local field = class and index.find(class.fields, name)
  local known = field and promised(field.type, { trace = holder.trace }) or {}
  known.name = name
  return known
end

---@param bracket earl.shell.Bracket
---@param inside string
---@return earl.shell.Known
local function after(bracket, inside)
  local callee = bracket.callee
  if bracket.mark ~= "[" then
    local returned = callee.entry and callee.entry.returns[1]
    return returned and promised(returned.type, callee) or {}
  end
  if type(callee.value) == "table" then
    return know(rawget(callee.value, math.tointeger(inside) or 1), nil, callee.trace)
  end
  return { class = callee.class == "trace" and "event" or callee.item, trace = callee.trace }
end

---@class earl.shell.Reading
---@field current earl.shell.Known The expression that has just ended.
---@field brackets (earl.shell.Bracket|{ start: integer })[]
---@field previous string The last token.

---@param reading earl.shell.Reading
---@param mark string
---@param at integer
local function open(reading, mark, at)
  local outer = reading.brackets[#reading.brackets]
  local bracket =
    { mark = mark, callee = reading.current, start = at + 1, is_call = reading.current.name ~= nil }
  if mark == "{" and outer and not bracket.is_call then
    bracket.callee, bracket.key = outer.callee, outer.key
    bracket.nested = outer.mark == "{"
      and outer.key ~= "any"
      and outer.key ~= "except"
      and outer.key ~= nil
  end
  table.insert(reading.brackets, bracket)
  reading.current = {}
end

---@param reading earl.shell.Reading
---@param token string
---@param line string
---@param at integer
---@param variables table<string, any>
local function take(reading, token, line, at, variables)
  local inner, previous = reading.brackets[#reading.brackets], reading.previous
  if token:find("^[%a_]") then
    local is_member = previous == "." or previous == ":"
    reading.current = is_member and member(reading.current, token) or know(variables[token], token)
    if Scope.keywords[token] then reading.current = {} end
  elseif token:find("^[({[]") then
    open(reading, token, at)
  elseif token:find("^[]})]") and inner then
    table.remove(reading.brackets)
    local is_operand = inner.mark ~= "[" and not inner.is_call
    reading.current = is_operand and {} or after(inner, line:sub(inner.start, at - 1))
  elseif token:find("^[\"']") then
    reading.current = reading.current.name and after({ mark = "(", callee = reading.current }, "")
      or know("")
  elseif token ~= "." and token ~= ":" then
    if inner and token == "=" then inner.key = reading.current.name end
    if inner and token == "," and not inner.nested then inner.key = nil end
    reading.current = {}
  end
  reading.previous = token
end

---Returns the token that starts at a byte, and whether it is a string that the line ends in.
---@param line string
---@param at integer
---@return string token
---@return boolean open
local function token_at(line, at)
  local quote = line:match("^[\"']", at)
  if not quote then
    for _, pattern in ipairs({
      "^[%a_][%w_]*",
      "^%d[%w.]*",
      "^%-%-[^\n]*",
      "^%.%.",
      "^[=~<>]=",
      "^.",
    }) do
      local token = line:match(pattern, at)
      if token then return token, false end
    end
  end
  local last = line:sub(at + 1):gsub("\\.", "  "):find(quote, 1, true)
  return line:sub(at, last and at + last), last == nil
end

---@param known earl.shell.Known
---@param methods boolean
---@return string[]
local function members_of(known, methods)
  local list, class = {}, index.by_short_name[known.class]
  for _, each in ipairs(class and (methods and class.functions or class.fields) or {}) do
    list[#list + 1] = each.name
  end
  local value = type(known.value) == "string" and methods and string or known.value
  local metatable = getmetatable(value)
  local inherited = not class and type(metatable) == "table" and rawget(metatable, "__index")
  for _, holder in ipairs({ value or false, inherited or false }) do
    for key, item in next, type(holder) == "table" and holder or {} do
      local fits = type(key) == "string" and key:find("^[%a_][%w_]*$")
      if fits and (not methods or type(item) == "function") then list[#list + 1] = key end
    end
  end
  return list
end

---Returns the keys of the table that is an argument of a documented function.
---@param bracket earl.shell.Bracket
---@return string[]?
local function keys_of(bracket)
  local callee, keys = bracket.callee, {}
  if not callee.entry then return nil end
  if bracket.nested then return { "above", "below", "max", "min", "ne" } end
  for _, param in ipairs(callee.entry.params) do
    for key in (param.type:match("%b{}") or ""):gmatch("([%a_]+)%??:") do
      keys[#keys + 1] = key
    end
    for _, class in ipairs(index.options_of(param)) do
      for _, field in ipairs(class.fields) do
        keys[#keys + 1] = field.name
      end
    end
    local item = param.type:find("earl.Filter") and (after(bracket, "").item or "visit")
    local fields = item and core.filter_keys(item) or {}
    table.move(fields, 1, #fields, #keys + 1, keys)
  end
  return keys[1] and keys or nil
end

---@param reading earl.shell.Reading
---@param variables table<string, any>
---@return string[]
local function words(reading, variables)
  local inner, previous = reading.brackets[#reading.brackets], reading.previous
  if previous == "." or previous == ":" then return members_of(reading.current, previous == ":") end
  local keys = inner
    and inner.mark == "{"
    and (previous == "{" or previous == ",")
    and keys_of(inner)
  if keys then return keys end
  local list = members_of({ value = variables }, false)
  for keyword in pairs(Scope.keywords) do
    list[#list + 1] = keyword
  end
  return list
end

---@param list string[]
---@param prefix string
---@return string[]
local function starting_with(list, prefix)
  local seen, kept = {}, {}
  for _, name in ipairs(list) do
    if name:sub(1, #prefix) == prefix and not seen[name] then kept[#kept + 1] = name end
    seen[name] = true
  end
  table.sort(kept)
  return kept
end

---Returns the number of bytes of `line` that stay, and what may follow them.
---@param line string Up to the cursor.
---@param variables table<string, any>
---@return integer kept
---@return string[] candidates
return function(line, variables)
  local goes_on = line:find("^%s*:")
  local reading = { current = goes_on and know(variables._) or {}, brackets = {}, previous = "" }
  local at = line:find("%S")
  while at do
    local token, is_open = token_at(line, at)
    local is_last = at + #token > #line
    if is_open then
      local inner = reading.brackets[#reading.brackets] or {}
      local callee = reading.current.name and reading.current or inner.callee or {}
      local anchor, typed = token:match("^.(%^?)(.*)")
      local list = names.for_string(inner.key, callee, callee.trace or variables.trace, typed)
      return at + #anchor, starting_with(list, typed)
    end
    if is_last and token:find("^[%a_]") then
      return at - 1, starting_with(words(reading, variables), token)
    end
    if is_last and (token:find("^%-%-") or token:find("^%d")) then return #line, {} end
    if not token:find("^%-%-") then take(reading, token, line, at, variables) end
    at = line:find("%S", at + #token)
  end
  return #line, starting_with(words(reading, variables), "")
end
