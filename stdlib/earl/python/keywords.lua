-- Python's keyword arguments, which are matched with the parameters in a function's doc comment.

local core = require "earl.core"
local index = require "earl.help.index"

local keywords = {}

---Returns the position of the parameter that takes any other keywords, as a filter or options do.
---@param entry earl.help.Function
---@return integer?
function keywords.options_position(entry)
  for i = #entry.params, 1, -1 do
    local param = entry.params[i]
    local is_table = param.type:find("{") or param.type:find("^table") or index.options_of(param)[1]
    if is_table then return i end
  end
end

---@type table<function, earl.help.Function|false>
local entries = setmetatable({}, { __mode = "k" })

---Returns the doc comment of a function, if it is public.
---@param callee function
---@return earl.help.Function?
function keywords.entry_of(callee)
  if entries[callee] == nil then entries[callee] = index.of_function(callee) or false end
  return entries[callee] or nil
end

---Puts keyword arguments among the positional ones. A function without a doc comment gets them as
---a further table.
---@param callee function
---@param arguments { n: integer, [integer]: any }
---@param given table<string, any>
function keywords.bind(callee, arguments, given)
  local entry, names, positional = keywords.entry_of(callee), {}, arguments.n
  local position = not entry and positional + 1 or entry and keywords.options_position(entry)
  for i, param in ipairs(entry and entry.params or {}) do
    names[i] = param.name
    if i > positional and given[param.name] ~= nil then
      arguments[i], arguments.n, given[param.name] = given[param.name], i, nil
    end
  end
  if position and names[position] == "..." then -- They go with the last argument.
    position = math.max(position, positional)
    if type(arguments[position]) ~= "table" then arguments[position] = { arguments[position] } end
  end
  for name, value in pairs(given) do
    if not position then
      core.check_name(name, names, "this call", "parameter")
      return core.fail(("'%s' is given twice"):format(name))
    end
    local options = arguments[position] or {}
    if type(options) ~= "table" or getmetatable(options) then
      core.fail(("with '%s', give all of the options as keywords"):format(name))
    end
    options[name], arguments[position] = value, options
    arguments.n = math.max(arguments.n, position)
  end
end

return keywords
