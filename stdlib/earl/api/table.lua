-- Tables: the plain data that aggregates return.

local core = require "earl.core"
local querying = require "earl.rows"

---@class earl.Column
---@field key string The field of each row that holds its value.
---@field title? string
---@field unit? string Such as "seconds", "bytes", "count" or "ratio".
---@field group? boolean Whether it is a key of the groups, and no figure about them.
---@field width? number For a key with equal ranges, their width.
---@field hidden? boolean Internal: whether only CSV and JSON show it.

---An array of rows, each a plain table. Methods return a new array with the same rows.
---@class earl.Table
---@field columns earl.Column[]
---@field value? string The key of the main column, which `top` and `plot` go by.
---@field kind? "groups"|"histogram"|"profile"|"tree" Internal: how it is shown and plotted.
---@field note? string Internal: a sentence that is shown below it.
---@field source? string Internal: the path of the trace that it is about.
---@field [integer] table<string, any>
local Table = core.Table

local with_rows, find_column = querying.like, querying.find_column

---What a value is compared by: a region by its name, and another handle by its id.
---@param value any
---@return any
local function comparable(value)
  if type(value) == "boolean" then return value and 1 or 0 end
  if type(value) ~= "userdata" then return value == value and value or nil end
  local class = core.class(value)
  return class == "region" and value.name or class == "event" and value.pos or core.id(value)
end

---Sorts by a column. Equals keep their order, and rows without a value come last.
---```lua
---print(trace:profile():sort("visits", "descending"))
---```
---@param key? string The main column by default.
---@param order? "ascending"|"descending"
---@return earl.Table
function Table:sort(key, order)
  key = find_column(self, key or self.value)
  local descending, places, values, rows = core.is_descending(order), {}, {}, {}
  for i, row in ipairs(self) do
    places[i], values[i] = i, comparable(row[key])
  end
  table.sort(places, function(i, j)
    local a, b = values[i], values[j]
    if a == b then return i < j end
    if a == nil or b == nil then return b == nil end
    return (a < b) ~= descending
  end)
  for i, place in ipairs(places) do
    rows[i] = self[place]
  end
  return with_rows(self, rows)
end

---Returns the first rows.
---```lua
---print(trace:profile():head(3))
---```
---@param count? integer 10 by default.
---@return earl.Table
function Table:head(count)
  return with_rows(self, table.move(self, 1, math.min(#self, core.check_count(count)), 1, {}))
end

---Returns the rows with the largest values in a column, the largest first.
---```lua
---print(trace:profile():top(3, "inclusive"))
---```
---@param count? integer 10 by default.
---@param key? string The main column by default.
---@return earl.Table
function Table:top(count, key)
  return Table.head(Table.sort(self, key, "descending"), count)
end

---Returns the rows that pass a filter, or for which an expression or a function is true.
---```lua
---print(trace:profile():where("visits > 100"):where({ region = "^MPI_" }))
---```
---@param condition earl.Filter|string|fun(row: table<string, any>): any
---@return earl.Table
function Table:where(condition)
  if condition == nil then core.fail("give a filter, an expression, or a function of a row") end
  if type(condition) ~= "function" then
    return querying.pick(self, querying.select(self):where(condition))
  end
  local rows = {}
  for _, row in ipairs(self) do
    if condition(row) then rows[#rows + 1] = row end
  end
  return with_rows(self, rows)
end

---Returns an iterator over the rows. `ipairs` works too.
---```lua
---for row in trace:events():by("process"):count():each() do print(row.process, row.count) end
---```
---@return fun(): table<string, any>?
function Table:each()
  local i = 0
  return function()
    i = i + 1
    return self[i]
  end
end

---@param rows earl.Table
---@param format "csv"|"json"
---@param options? earl.RowOptions|string
---@return string?
local function write(rows, format, options)
  local given, keys = core.row_options(options, format), {}
  for i, name in ipairs(given) do
    keys[i] = find_column(rows, name)
  end
  for i, column in ipairs(given[1] and {} or rows.columns) do
    keys[i] = column.key
  end
  return require("earl.native.rows").write(rows, keys, format, given.path, rows.source)
end

---Returns the rows as CSV, or writes them to a file.
---```lua
---io.write(trace:profile():top(3):csv({ "region", "exclusive" }))
---```
---@param options? earl.RowOptions|string The columns, all by default, and perhaps a `path`; or only a path.
---@return string?
function Table:csv(options)
  return write(self, "csv", options)
end

---Returns the rows as a JSON array, or writes them to a file.
---```lua
---io.write(trace:events():by("process"):count():json())
---```
---@param options? earl.RowOptions|string The columns, all by default, and perhaps a `path`; or only a path.
---@return string?
function Table:json(options)
  return write(self, "json", options)
end
