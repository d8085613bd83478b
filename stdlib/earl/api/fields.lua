-- Further fields for a selection: computed ones, neighbours, iterations, and values of your own.

local core = require "earl.core"
local native = require "earl.native.fields"

---@class earl.Selection
local Selection = core.Selection

---Adds computed fields, which can then be named wherever a member can. They may name one another.
---An expression has fields, numbers, text in quotes, `+ - * / // %`, comparisons, `and`, `or`, `not`,
---and the functions `abs`, `floor`, `sqrt`, `min`, `max`, `coalesce` and `if`.
---```lua
---local late = trace:messages():with({ late = "send.enter.time - recv.enter.time" })
---print(late:where({ late = { above = 0 } }):by("receiver"):sum("late"))
---```
---@param computed table<string, string> Expressions by name.
---@return earl.Selection
function Selection:with(computed)
  local extended = self
  for _, name in ipairs(core.in_dependency_order(computed)) do
    extended = native.computed(core.with_iteration(extended, computed[name]), name, computed[name])
  end
  return extended
end

---Adds the fields `previous` and `following`: the selected objects just before and after in time.
---They are sought on the same location, or among those that are equal in the keys. A message lies
---where it is sent, and collective operations go by their communicator.
---```lua
---local steps = trace:visits({ region = "^timestep$" }):neighbours()
---print(steps:stats("time - (previous.time + previous.duration)"))
---print(trace:messages():neighbours("sender", "receiver"):where("previous.tag == tag"):count())
---```
---@param ... string
---@return earl.Selection
function Selection:neighbours(...)
  return native.neighbours(self, "previous", "following", select("#", ...) > 0 and { ... } or nil)
end

---Adds the field `iteration`: the step of the main loop, from 1, in which an object begins.
---It is nil outside the loop. `by`, `where` and `with` add it themselves when they name it. The
---steps are those of `trace:iterations`, so the first use runs the analysis.
---```lua
---print(trace:messages():iterations({ region = "^timestep$" }):by("iteration"):sum("bytes"):head(3))
---```
---@param options? { region: string? } A pattern for the region that marks the steps.
---@return earl.Selection
function Selection:iterations(options)
  local region = core.options(options, { "region" }).region
  return native.iteration(self, "iteration", self.trace:result(), region and { name = region })
end

---Adds a field with values of your own: numbers, strings or booleans.
---They belong to the selected objects in order, or to `objects`, which may be of a type that links
---lead to. For all others the field is nil.
---```lua
---local sends = trace:events({ kind = "send" })
---local function size_class(send) return send.bytes < 1024 and "small" or "large" end
---print(trace:messages():attach("size", size_class, sends):by("send.size"):count())
---```
---@param name string
---@param values any[]|fun(object: any): any An array with one for each object, or a function of it.
---@param objects? earl.Selection|userdata[]
---@return earl.Selection
function Selection:attach(name, values, objects)
  local owners = type(objects) == "table" and self.trace:select(objects) or objects or self
  if core.class(owners) ~= "selection" then core.fail("the objects are a selection or an array") end
  ---@cast owners earl.Selection
  local listed, count = {}, 0
  if type(values) == "function" then
    for object in owners:each() do
      count = count + 1
      listed[count] = values(object)
    end
  elseif type(values) == "table" then
    for place in pairs(values) do
      count = math.type(place) == "integer" and math.max(count, place) or count
    end
    listed, count = values, rawget(values, "n") or count
  else
    core.fail("the values are an array or a function")
  end
  return native.values(self, name, owners, listed, count)
end

---@class earl.OverlapOptions
---@field by? string|string[]|false The key, or one for each selection; false gives one row. By default the process, which for a message is the sender.
---@field exclusive? boolean A visit covers only the time outside its callees.

local usual_keys = { message = "sender", collective = "leader.process", team = "leader.process" }

---Returns the time that two selections share, for each process.
---A moment counts once, however many objects cover it.
---```lua
---print(trace:messages():overlap(trace:visits({ region = "^compute$" })))
---```
---@param other earl.Selection
---@param options? earl.OverlapOptions
---@return earl.Table rows With the key; the time that its `own` objects cover, that of the `other`, and what is `shared`; and `share`, which is `shared` over `own`.
function Selection:overlap(other, options)
  options = core.options(options, { "by", "exclusive" })
  if core.class(other) ~= "selection" then core.fail("give another selection") end
  local by = options.by
  local keys = type(by) == "table" and by or { by or nil, by or nil }
  if by == nil then
    keys = { usual_keys[self.type] or "process", usual_keys[other.type] or "process" }
  end
  local rows, columns =
    require("earl.native.select").overlap(self, keys[1], other, keys[2], options.exclusive)
  columns[1].group = keys[1] and true
  columns[#columns + 1] = { key = "share", unit = "ratio" }
  for _, row in ipairs(rows) do
    row.share = row.own > 0 and row.shared / row.own or nil
  end
  local shared = core.table(rows, columns, "groups")
  shared.value = "shared"
  return shared
end
