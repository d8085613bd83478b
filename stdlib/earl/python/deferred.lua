-- What `selection:table()` returns to Python. Its rows are made only when one of them is asked for,
-- so that they can go from C to Arrow without ever being Lua tables.

local core = require "earl.core"
local grid = require "earl.display.grid"

---@class earl.python.Deferred
---@field selection earl.Selection
---@field fields string[]
---@field made? earl.Table
local Deferred = { __name = "earl.Table" }

local deferred = {}

---@param self earl.python.Deferred
---@param count? integer
---@return earl.Table
local function first_rows(self, count)
  return self.selection:table(table.move(self.fields, 1, #self.fields, 1, { limit = count }))
end

---@param self earl.python.Deferred
---@return integer
function Deferred.__len(self)
  return #(self.made or self.selection)
end

---@param self earl.python.Deferred
---@param screen earl.Screen
---@return string
function Deferred.__display(self, screen)
  local most = math.tointeger(grid.capacity(screen))
  local first = self.made or first_rows(self, most)
  local more = #self > #first and grid.overflow(#self - #first, "row") or nil
  return require("earl.display.rows").table(first, { columns = first.columns, more = more }, screen)
end

Deferred.__tostring = core.display

---Stands in for `selection:table(fields)`.
---@param selection earl.Selection
---@param fields? { [integer]: string, limit: integer? }
---@return earl.python.Deferred|earl.Table
function deferred.table(selection, fields)
  if type(fields or {}) ~= "table" or require("earl.display.cell").keys(fields or {})[1] then
    return selection:table(fields)
  end
  local self = setmetatable({ selection = selection, fields = fields or {} }, Deferred)
  local columns = first_rows(self, 0).columns
  for i = 1, self.fields[1] and 0 or #columns do
    self.fields[i] = columns[i].key
  end
  return self
end

---Returns a value as a deferred table, if it is one that has no rows yet.
---@param value any
---@return earl.python.Deferred?
function deferred.pending(value)
  return getmetatable(value) == Deferred and not value.made and value or nil
end

---Returns the real table for a deferred one, and any other value as it is.
---@param value any
---@param count? integer How many of the first rows are needed; by default all.
---@return any
function deferred.force(value, count)
  if getmetatable(value) ~= Deferred then return value end
  if count and not value.made then return first_rows(value, count) end
  value.made = value.made or first_rows(value)
  return value.made
end

return deferred
