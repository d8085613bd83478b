-- Tables of your own, computed columns, joins and pivots.

local core = require "earl.core"
local native = require "earl.native.tables"
local querying = require "earl.rows"

---@class earl
local earl = core.earl
---@class earl.Table
local Table = core.Table

---@param original table
---@return table
local function copy(original)
  local made = {}
  for key, value in pairs(original) do
    made[key] = value
  end
  return made
end

---Returns a column for each field of some rows, by name; one of anything but numbers is a key.
---@param rows table[]
---@return earl.Column[]
local function infer_columns(rows)
  local columns, by_key = {}, {}
  for i, row in ipairs(rows) do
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

---@param rows table[]
---@param columns any
---@return earl.Column[]
local function check_columns(rows, columns)
  if type(columns) ~= "table" or not columns[1] then core.fail("the columns are an array") end
  local checked = {}
  for i, column in ipairs(columns) do
    if type(column) == "string" then
      local first = rows[1] and rows[1][column]
      column = { key = column, group = i == 1 and #columns > 1 or type(first or 0) ~= "number" }
    end
    checked[i] = copy(core.options(column, { "key", "title", "unit", "group", "width", "hidden" }))
    if type(checked[i].key) ~= "string" then core.fail(("column %d has no `key`"):format(i)) end
  end
  return checked
end

---Makes a table of any figures: an array of records, or one record such as an efficiency.
---Its keys are the columns that hold no numbers, and the first of `columns`.
---```lua
---io.write(earl.table(trace:efficiency()):csv())
---local budget = earl.table({ { region = "compute", most = 2 }, { region = "MPI_Waitall", most = 1 } })
---print(trace:profile():join(budget):where("exclusive > most"))
---```
---@param figures table
---@param columns? (string|earl.Column)[] By default all fields, in alphabetical order.
---@return earl.Table
function earl.table(figures, columns)
  if type(figures) ~= "table" then core.fail("give a record, or an array of records") end
  if core.class(figures) == "stats" then figures = figures:table() end
  if core.class(figures) == "table" and not columns then return figures end
  local is_record = core.class(figures) ~= "table" and rawlen(figures) == 0 and next(figures) ~= nil
  local rows = is_record and { figures } or table.move(figures, 1, #figures, 1, {})
  for i, row in ipairs(rows) do
    if type(row) ~= "table" then core.fail(("row %d is a %s, not a table"):format(i, type(row))) end
  end
  if columns ~= nil then return core.table(rows, check_columns(rows, columns)) end
  local hints = getmetatable(figures)
  return core.table(rows, type(hints) == "table" and hints.columns or infer_columns(rows))
end

---Returns a copy with computed columns, of which the last is the main one. See `Selection:with`.
---A column whose name is no plain word stands between backticks.
---```lua
---print(trace:profile():with({ each = "exclusive / visits" }):top(3))
---```
---@param computed table<string, string> Expressions by name.
---@return earl.Table
function Table:with(computed)
  local names = core.in_dependency_order(computed)
  if not names[1] then return self end
  local values, rows = querying.select(self):with(computed):table(names), {}
  local columns = table.move(self.columns, 1, #self.columns, 1, {})
  for _, column in ipairs(values.columns) do
    local place = 1
    while columns[place] and columns[place].key ~= column.key do
      place = place + 1
    end
    column.group = columns[place] and columns[place].group
    columns[place] = column
  end
  for i, row in ipairs(self) do
    rows[i] = setmetatable(copy(row), getmetatable(row))
    for _, name in ipairs(names) do
      rows[i][name] = values[i][name]
    end
  end
  local made = querying.like(self, rows, columns)
  made.value = names[#names]
  return made
end

---Gives the columns that come from other tables their roles back.
---@param rows table[]
---@param columns earl.Column[]
---@param ... earl.Table
---@return earl.Table
local function derived(rows, columns, ...)
  local originals = { ... }
  for i = #originals, 1, -1 do
    local by_key = {}
    for _, original in ipairs(originals[i].columns) do
      by_key[original.key] = original
    end
    for _, column in ipairs(columns) do
      local original = by_key[column.key]
      if original then
        column.group, column.width, column.hidden = original.group, original.width, original.hidden
      end
    end
  end
  local made = core.table(rows, columns, "groups")
  made.source = originals[1].source or originals[#originals].source
  return made
end

---@class earl.JoinOptions
---@field [integer] string The columns to join on; by default the keys that both tables have.
---@field how? "inner"|"left"|"full" Whether rows without a match are dropped, which is the default, kept from this table, or kept from both.
---@field suffix? string For the other table's columns whose name is taken; by default "_2".

---Pairs the rows of two tables that are equal in some columns. They may be of different traces.
---```lua
---local function computing(filter) return trace:profile(filter) end
---local both = computing({ process = 0 }):join(computing({ process = 3 }), "region")
---print(both:with({ growth = "exclusive_2 - exclusive" }):top(3):csv({ "region", "growth" }))
---```
---@param other earl.Table
---@param options? earl.JoinOptions|string
---@return earl.Table
function Table:join(other, options)
  options = type(options) == "string" and { options }
    or core.options(options, { "how", "suffix" }, true)
  core.check_name(options.how or "inner", { "inner", "left", "full" }, "a join", "way")
  local left, left_keys, left_units = querying.unpack(self)
  local right, right_keys, right_units = querying.unpack(other)
  local on = { table.unpack(options) }
  for _, column in ipairs(on[1] and {} or self.columns) do
    for _, match in ipairs(column.group and other.columns or {}) do
      on[#on + 1] = match.key == column.key and column.key or nil
    end
  end
  if not on[1] then
    core.fail('the tables have no key in common; name one, as in join(other, "region")')
  end
  local rows, columns = native.join(
    left,
    left_keys,
    left_units,
    right,
    right_keys,
    right_units,
    on,
    options.how or "inner",
    options.suffix or "_2"
  )
  return derived(rows, columns, self, other)
end

---Spreads a key out into columns: one for each of its values, and a row for each of the other keys.
---```lua
---print(trace:visits({ region = "^MPI_" }):by("region", "process"):count():pivot("process"))
---```
---@param across string The key whose values name the columns.
---@param value? string The column that fills them; the main one by default.
---@param by? string[] The keys of the rows; by default all other keys.
---@return earl.Table
function Table:pivot(across, value, by)
  local rows, keys, units = querying.unpack(self)
  across, value =
    querying.find_column(self, across), querying.find_column(self, value or self.value)
  local kept = type(by) == "string" and { by } or by or {}
  for _, column in ipairs(by and {} or self.columns) do
    kept[#kept + 1] = column.group and column.key ~= across and column.key ~= value and column.key
      or nil
  end
  local spread, columns = native.pivot(rows, keys, units, kept, across, value)
  for i, column in ipairs(columns) do
    column.group = i <= #kept or nil
    for _, original in ipairs(column.group and self.columns or {}) do
      column.width = original.key == column.key and original.width or column.width
    end
  end
  local made = core.table(spread, columns, "groups")
  made.source = self.source
  return made
end
