-- Sums, statistics, groups and profiles of selections.

local core = require "earl.core"
local fields = require "earl.native.fields"
local native = require "earl.native.select"

---@class earl.Trace
local Trace = core.Trace
---@class earl.Selection
local Selection = core.Selection
---@class earl.Table
local Table = core.Table

---A selection that is split by keys. Its aggregates have a row for each group, in the keys' order.
---@class earl.Groups
local Groups = core.Groups

---The statistics of a field, over the objects that have it. Without any, only `count` and `sum` are
---set.
---@class earl.Stats
---@field count integer
---@field sum number
---@field min number
---@field max number
---@field mean number
---@field variance number That of a sample; 0 for a single value.
---@field q1 number The first quartile, interpolated between its neighbours.
---@field median number
---@field q3 number The third quartile.
---@field quartiles number[] `q1`, `median` and `q3`.
---@field field string Internal.
---@field unit? string
---@field columns earl.Column[] Internal.
---@field source string Internal: the path of the trace.
local Stats = core.Stats

local stats_metatable = core.define("stats")

local STATS_MEMBERS = { "unit", "quartiles", "field", "table" }

---A figure that an empty selection lacks is nil, but a misspelt one is an error.
---@param stats earl.Stats
---@param key any
---@return any
function stats_metatable.__index(stats, key)
  if Stats[key] or type(key) ~= "string" then return Stats[key] end
  local names = { table.unpack(STATS_MEMBERS) }
  for _, column in ipairs(stats.columns) do
    names[#names + 1] = column.key
  end
  core.check_name(key, names, "stats", "member")
end

---Ranges of a numeric field, which is the first item.
---@class earl.Bins
---@field [1]? string
---@field bins? integer At most so many equal ranges.
---@field width? number Ranges of this width, at its multiples.
---@field log? boolean Ranges at powers of two for integers, and else at 1, 2, 5, 10, and so on.

local TIME_BINS, HISTOGRAM_BINS = 50, 20

---What is known of each key of some groups, by its number.
---@type table<earl.Groups, { [integer]: { width: number? }, rows: earl.Table? }>
local keys_of = setmetatable({}, { __mode = "k" })

---@param field any
---@return string
local function check_field(field)
  return type(field) == "string" and field or core.fail('name a field, such as "duration"')
end

---@param groups earl.Groups
---@param field string
---@param options? earl.Bins
---@param usual_count integer
local function add_bins(groups, field, options, usual_count)
  options = core.options(options, { "bins", "width", "log" }, true)
  if options.bins and options.width or options.log and (options.bins or options.width) then
    core.fail("give only one of 'bins', 'width' and 'log'")
  end
  local how = options.log and "log" or options.width and "width" or "bins"
  native.add_bins(groups, check_field(field), how, options.width or options.bins or usual_count)
end

---@param selection earl.Selection
---@param keys table Packed.
---@return earl.Groups
local function split(selection, keys)
  if keys.n == 0 then core.fail("name a field to group by") end
  local groups, known = native.groups(selection), {}
  for i = 1, keys.n do
    local key = keys[i]
    if type(key) == "table" then
      if key[2] then core.fail('give each key as an argument, as in by("region", "process")') end
      add_bins(groups, key[1], key, key[1] == "time" and TIME_BINS or HISTOGRAM_BINS)
      local width = key.width or native.edge(groups, i, 2) - native.edge(groups, i, 1)
      known[i] = { width = not key.log and width or nil }
    else
      native.add_key(groups, key)
      known[i] = {}
    end
  end
  keys_of[groups] = known
  return groups
end

---Splits the selection into groups, by one key or several.
---A key is a field, or ranges of one: `{ "bytes", log = true }`, `{ "time", width = 0.1 }`. Regions
---merge by name, "time" alone means 50 ranges, and "iteration" is the step of the main loop.
---```lua
---print(trace:visits({ region = "^MPI_" }):by("region"):sum("duration"):top(5))
---print(trace:messages():by("sender", { "time", bins = 2 }):count())
---```
---@param ... string|earl.Bins
---@return earl.Groups
function Selection:by(...)
  local selection, keys = self, table.pack(...)
  for i = 1, keys.n do
    if keys[i] == "time" then keys[i] = { "time" } end
    selection = core.with_iteration(selection, keys[i])
  end
  local groups = split(selection, keys)
  for _, key in ipairs(keys) do
    if (key == "caller" or key == "visit") and fields.describe(self, key).target then
      local message =
        'by("%s") makes a group of each single call; for its region, write "%s.region"'
      require("earl.guesses").warn(message:format(key, key))
    end
  end
  return groups
end

---Splits the rows into groups, by one column or several; or by expressions, or ranges.
---```lua
---local pairs_of_ranks = trace:messages():by("sender", "receiver"):sum("bytes")
---print(pairs_of_ranks:by("sender"):agg({ peers = "count()", largest = "max(sum)" }))
---```
---@param ... string|earl.Bins
---@return earl.Groups
function Table:by(...)
  local groups = split(require("earl.rows").select(self), table.pack(...))
  keys_of[groups].rows = self
  for i, key in ipairs({ ... }) do
    for _, column in ipairs(self.columns) do
      if column.key == key then keys_of[groups][i].width = column.width end
    end
  end
  return groups
end

---@param groups earl.Groups
---@param title? string Of the first column after the keys.
---@param rows table[]
---@param columns earl.Column[]
---@return earl.Table
local function grouped(groups, title, rows, columns)
  local keys = keys_of[groups]
  for i, key in ipairs(keys) do
    columns[i].group, columns[i].width = true, key.width
  end
  columns[#keys + 1].title = title
  if keys.rows then rawset(rows, "source", keys.rows.source) end
  return core.table(rows, columns, "groups")
end

---Counts the objects of each group.
---```lua
---print(trace:events():by("kind"):count())
---```
---@return earl.Table rows With the keys and `count`.
function Groups:count()
  return grouped(self, nil, native.count(self))
end

---Adds up a field for each group.
---A visit's or wait's `duration` or `exclusive` is shared out among the ranges of time it covers.
---```lua
---print(trace:messages():by("sender", "receiver"):sum("bytes"))
---```
---@param field string
---@return earl.Table rows With the keys and `sum`, which also answers to the name of the field.
function Groups:sum(field)
  local rows = grouped(self, field, native.sum(self, check_field(field)))
  local alias = {
    __index = function(row, key)
      return key == field and rawget(row, "sum") or nil
    end,
  }
  for _, row in ipairs(rows) do
    setmetatable(row, alias)
  end
  return rows
end

---Returns the statistics of a field for each group.
---```lua
---print(trace:visits({ region = "^compute$" }):by("process"):stats("duration"))
---```
---@param field string
---@return earl.Table rows With the keys, `count`, `sum`, `min`, `max`, `mean`, `variance`, `q1`, `median` and `q3`. The main column is `mean`.
function Groups:stats(field)
  local rows = grouped(self, nil, native.stats(self, check_field(field)))
  rows.value = "mean"
  return rows
end

---@param groups earl.Groups
---@param aggregates any
---@return table[]
---@return earl.Column[]
local function aggregate(groups, aggregates)
  local names, texts = {}, {}
  local given = type(aggregates) == "table" and aggregates or { aggregates }
  for name, text in pairs(given) do
    if type(text) ~= "string" then core.fail('an aggregate is text, as in { n = "count()" }') end
    names[#names + 1] = type(name) == "string" and name or nil
  end
  table.sort(names)
  for i, text in ipairs(given) do
    table.insert(names, i, text)
  end
  for i, name in ipairs(names) do
    texts[i] = i <= #given and name or given[name]
  end
  return native.aggregate(groups, names, texts)
end

---Works out several figures for each group, in one pass.
---Each is an expression over `count()`, `count(x)`, `sum(x)`, `mean(x)`, `min(x)`, `max(x)`,
---`variance(x)`, `stddev(x)`, `median(x)`, `quantile(x, share)` and `distinct(x)`. Quantiles are
---exact. Missing values are left out, and by `count(x)` false ones too.
---```lua
---print(trace:messages():by("sender"):agg({
---  n = "count()", p99 = "quantile(duration, 0.99)",
---  peers = "distinct(receiver)", rate = "sum(bytes) / sum(duration)",
---}))
---```
---@param aggregates table<string|integer, string>|string By name; one without a name goes by its text.
---@return earl.Table rows With the keys, then those without a name, and then the names in alphabetical order.
function Groups:agg(aggregates)
  return grouped(self, nil, aggregate(self, aggregates))
end

---Works out several figures in one pass. See `Groups:agg`.
---```lua
---print(trace:messages():agg({ n = "count()", median = "median(duration)" })[1].median)
---```
---@param aggregates table<string|integer, string>|string
---@return earl.Table row One row.
function Selection:agg(aggregates)
  return core.table(aggregate(native.groups(self), aggregates))
end

---Works out several figures of all rows. See `Groups:agg`.
---```lua
---print(trace:events():by("process"):count():agg({ imbalance = "max(count) / mean(count)" }))
---```
---@param aggregates table<string|integer, string>|string
---@return earl.Table row One row.
function Table:agg(aggregates)
  local row = require("earl.rows").select(self):agg(aggregates)
  row.source = self.source
  return row
end

---Selects the objects of each group with the largest values of a field, group by group.
---For the groups of a table, it returns those rows.
---```lua
---print(trace:visits({ region = "^MPI_" }):by("process"):top(2))
---```
---@param count? integer 10 by default.
---@param field? string "duration" by default, or a table's main column.
---@return any best An earl.Selection, or an earl.Table.
function Groups:top(count, field)
  local rows = (keys_of[self] or {}).rows
  local best = native.top(
    self,
    check_field(field or rows and rows.value or "duration"),
    core.check_count(count)
  )
  return rows and require("earl.rows").pick(rows, best) or best
end

---Adds up a field. Integers and times add up exactly, and a boolean counts as 0 or 1.
---```lua
---print(trace:messages():sum("bytes"))
---```
---@param field string
---@return number
function Selection:sum(field)
  return native.sum(native.groups(self), check_field(field))[1].sum
end

---Returns the count, sum, extremes, mean, variance and quartiles of a field.
---```lua
---print(trace:visits({ region = "^relax$" }):stats("duration"))
---```
---@param field string
---@return earl.Stats
function Selection:stats(field)
  local rows, columns = native.stats(native.groups(self), check_field(field))
  local stats = rows[1]
  stats.source = self.trace.path
  stats.quartiles = { stats.q1, stats.median, stats.q3 }
  stats.field, stats.unit, stats.columns = field, columns[2].unit, columns
  return setmetatable(stats, stats_metatable)
end

---Returns the statistics as a table of one row, which has `csv` and `json`.
---```lua
---io.write(trace:messages():stats("bytes"):table():json())
---```
---@return earl.Table
function Stats:table()
  return core.table({ self, source = self.source }, self.columns)
end

---Counts the objects in each range of a field; by default in 20 equal ranges.
---```lua
---print(trace:visits({ region = "^MPI_" }):histogram("duration", { log = true }))
---```
---@param field string
---@param bins? earl.Bins|integer The ranges, or their number.
---@return earl.Table rows With `from`, `to` and `count`. A range leaves out its end, but the last.
function Selection:histogram(field, bins)
  local groups, rows = native.groups(self), {}
  local options = type(bins) == "number" and { bins = bins } or bins --[[@as earl.Bins?]]
  add_bins(groups, field, options, HISTOGRAM_BINS)
  local counted, columns = native.count(groups)
  local key, unit, next_row = columns[1].key, columns[1].unit, 1
  local is_integer = fields.describe(self, field).cell == "integer"
  ---@param index integer
  ---@return number?
  local function edge(index)
    local value = native.edge(groups, 1, index)
    return is_integer and value and math.tointeger(value) or value
  end
  while edge(#rows + 2) do
    local row = { from = edge(#rows + 1), to = edge(#rows + 2), count = 0 }
    if counted[next_row] and counted[next_row][key] == row.from then
      row.count, next_row = counted[next_row][columns[2].key], next_row + 1
    end
    rows[#rows + 1] = row
  end
  return core.table(rows, {
    { key = "from", title = field .. " from", unit = unit, group = true },
    { key = "to", unit = unit, group = true },
    { key = "count", unit = "count" },
  }, "histogram", self.trace)
end

---@class earl.ProfileOptions
---@field tree? boolean A row for each call path, in place of one for each region.
---@field counters? boolean With false, leaves out the counters.

---Profiles the selected visits, or events such as samples. See `Trace:profile`.
---```lua
---print(trace:visits({ process = 2 }):profile({ tree = true }))
---```
---@param options? earl.ProfileOptions
---@return earl.Table
function Selection:profile(options)
  options = core.options(options, { "tree", "counters" })
  local rows, columns = native.profile(self, options.tree, options.counters ~= false)
  columns[1].group = true
  if options.tree then -- The indentation shows the last two, `callpath` and `depth`.
    columns[#columns].hidden, columns[#columns - 1].hidden = true, true
  end
  local profile = core.table(rows, columns, options.tree and "tree" or "profile")
  profile.value = options.tree and "inclusive" or "exclusive"
  if self.type == "event" then profile.note = "The figures count samples." end
  return profile
end

---Returns each region's visits, inclusive and exclusive time, and accumulating counters.
---It takes the filters of `Trace:visits`. A trace that has more samples than visits is profiled by
---counting its samples, unless `samples` says otherwise.
---```lua
---print(trace:profile({ region = "^MPI_" }):top(5))
---print(trace:profile({ tree = true, within = "^relax$", from = 0.4, to = 0.5 }))
---```
---@param options? earl.Filter|earl.ProfileOptions|{ samples: boolean? }
---@return earl.Table rows With `region` (a name), `visits`, `inclusive` and `exclusive`; for each counter, "NAME" and "NAME exclusive"; in a tree, `callpath` and `depth`.
function Trace:profile(options)
  if options ~= nil and type(options) ~= "table" then core.fail("options are a table") end
  local filter = {}
  for key, value in pairs(options or {}) do
    filter[key] = value
  end
  local shape, by_samples = { tree = filter.tree, counters = filter.counters }, filter.samples
  filter.tree, filter.counters, filter.samples = nil, nil, nil
  local visits, samples = self:visits(), self:select("calling_context_sample")
  if by_samples == nil then by_samples = #samples > 0 and #samples > #visits end
  return (by_samples and samples or visits):where(filter):profile(shape)
end
