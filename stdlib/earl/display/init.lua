-- Turns any value into text for a screen.
--
-- A table with `columns`, in itself or its metatable, is an array of rows or a single record, and
-- may have a `title` and a `note` too. A metatable's `__display(value, screen)` overrides all that.

local core = require "earl.core"
local format = require "earl.display.format"
local screens = require "earl.display.screen"

local display = {}

---@param value any
---@return table
local function metatable_of(value)
  local metatable = getmetatable(value)
  return type(metatable) == "table" and metatable or {}
end

---Returns the columns, title and note of an array of rows or a record; nil for another table.
---@param value table
---@return earl.Layout?
function display.layout_of(value)
  local metatable, layout = metatable_of(value), {}
  local hints = rawget(value, "columns") and value or metatable
  local columns = rawget(hints, "columns")
  if type(columns) ~= "table" or type(columns[1]) ~= "table" or not columns[1].key then
    return nil
  end
  for _, key in ipairs({ "title", "note" }) do
    local text = rawget(hints, key) or rawget(metatable, key)
    layout[key] = type(text) == "string" and text or nil
  end
  layout.columns = columns
  return layout
end

---Whether a table with columns is one row, and not an array of rows.
---@param value table
---@param columns earl.Column[]
---@return boolean
function display.is_record(value, columns)
  if rawlen(value) > 0 or core.class(value) == "table" then return false end
  for _, column in ipairs(columns) do
    if rawget(value, column.key) ~= nil then return true end
  end
  return false
end

---Escapes the control characters that a terminal would obey, but for line ends and tabs.
---@param text string
---@param screen earl.Screen
---@return string
local function safe(text, screen)
  return screen.terminal and text:gsub("[^\n\t]+", format.clean) or text
end

---Shows a value as the prompt does.
---@param value any
---@param screen earl.Screen
---@return string
function display.show(value, screen)
  local metatable = metatable_of(value)
  if metatable.__display then return metatable.__display(value, screen) end
  if type(value) == "userdata" and core.class(value) then
    return require("earl.display.objects").show(value, screen)
  end
  local entry = type(value) == "function" and require("earl.help.index").of_function(value)
  if entry then return display.show(require("earl.help").page(value), screen) end
  if type(value) ~= "table" then return safe(tostring(value), screen) end
  local layout, rows = display.layout_of(value), require "earl.display.rows"
  if layout then
    return (display.is_record(value, layout.columns) and rows.record or rows.table)(
      value,
      layout,
      screen
    )
  end
  if metatable.__tostring and metatable.__tostring ~= core.display then
    return safe(tostring(value), screen)
  end
  return require("earl.display.objects").list(value, screen)
    or require("earl.display.plain")(value, screen)
end

---Shows a value for `tostring`: at any width, and without colour.
---@param value any
---@return string
function display.text(value)
  return display.show(value, screens.plain())
end

---Returns the line that `print` writes: as Lua's, but with tables laid out, and all of their rows.
---@param values { n: integer, [integer]: any }
---@return string
function display.printed(values)
  local screen, parts = screens.current(), {}
  local height = screen.rows
  for i = 1, values.n do
    local value, class = values[i], core.class(values[i])
    screen.rows = (class == "plot" or class == "selection") and height or math.huge
    local is_laid_out = type(value) == "table" or class == "selection" or class == "groups"
    parts[i] = is_laid_out and display.show(value, screen) or safe(tostring(value), screen)
  end
  return table.concat(parts, "\t")
end

---Shows what some code returned: side by side, unless any of it takes several lines.
---@param values { n: integer, [integer]: any }
---@return string
function display.results(values)
  local screen, parts, separator = screens.current(), {}, "\t"
  for i = 1, values.n do
    parts[i] = display.show(values[i], screen)
    if type(values[i]) ~= "string" and parts[i]:find("\n") then separator = "\n" end
  end
  return table.concat(parts, separator)
end

---Gives an array of rows, or a record, a way to be shown and plotted.
---@generic T: table
---@param value T
---@param hints { name?: string, columns: earl.Column[], title?: string, note?: string, methods?: table }
---@return T
function display.view(value, hints)
  local methods = setmetatable({ plot = core.Table.plot }, { __index = hints.methods })
  return setmetatable(value, {
    __name = hints.name,
    __index = methods,
    __tostring = core.display,
    columns = hints.columns,
    title = hints.title,
    note = hints.note,
  })
end

return display
