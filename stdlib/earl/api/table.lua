-- Tables: the plain data that aggregates return.

local core = require "earl.core"

---@class earl
local earl = core.earl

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

---@param original earl.Table
---@param rows table[]
---@return earl.Table
local function with_rows(original, rows)
  local made = core.table(rows, original.columns, original.kind)
  made.value, made.note, made.source = original.value, original.note, original.source
  return made
end

---Returns a column for each field of some rows, by name; one of anything but numbers is a key.
---@param rows table[]
---@return earl.Column[]
local function infer_columns(rows)
  local columns, by_key = {}, {}
  for i, row in ipairs(rows) do
    if type(row) ~= "table" then core.fail(("row %d is a %s, not a table"):format(i, type(row))) end
    for key, cell in pairs(row) do
      if type(key) ~= "string" then core.fail(("row %d has a field without a name"):format(i)) end
      if type(cell) == "table" or type(cell) == "function" then
        core.fail(("'%s' holds a %s, which does not fit a cell"):format(key, type(cell)))
      end
      if not by_key[key] then
        by_key[key] = { key = key, group = type(cell) ~= "number" }
        columns[#columns + 1] = by_key[key]
      end
    end
  end
  table.sort(columns, function(a, b)
    if a.group ~= b.group then return a.group end
    return a.key < b.key
  end)
  return columns
end

---Makes a table, which has `csv` and `json`, of any figures: an array of records, or one record
---such as an efficiency or a prediction.
---```lua
---io.write(earl.table(trace:efficiency()):csv())
---print(earl.table({ { ranks = 2, seconds = 9.5 }, { ranks = 4, seconds = 5.1 } }):json())
---```
---@param figures table
---@return earl.Table
function earl.table(figures)
  if type(figures) ~= "table" then core.fail("give a record, or an array of records") end
  if core.class(figures) == "table" then return figures end
  if core.class(figures) == "stats" then return figures:table() end
  local is_record = rawlen(figures) == 0 and next(figures) ~= nil
  local rows = is_record and { figures } or table.move(figures, 1, #figures, 1, {})
  local hints = getmetatable(figures)
  return core.table(rows, type(hints) == "table" and hints.columns or infer_columns(rows))
end

---Returns the key of the column that has this key or title. Raises if there is none.
---@param rows earl.Table
---@param key any
---@return string
local function find_column(rows, key)
  local keys, titled = {}, nil
  for i, column in ipairs(rows.columns) do
    if column.key == key then return key end
    keys[i], titled = column.key, titled or column.title == key and column.key
  end
  if type(key) ~= "string" then core.fail("name a column: " .. table.concat(keys, ", ")) end
  if not (titled or rows[1] and rows[1][key] ~= nil) then
    core.check_name(key, keys, "the table", "column")
  end
  return titled or key
end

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

---Returns the rows for which a function returns true.
---```lua
---print(trace:profile():where(function(row) return row.visits > 100 end))
---```
---@param condition fun(row: table<string, any>): any
---@return earl.Table
function Table:where(condition)
  if type(condition) ~= "function" then core.fail("a table's `where` takes a function of a row") end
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
