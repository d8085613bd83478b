-- Counters and samples, for earl.test.
---@diagnostic disable: invisible -- The files of earl.test share its private fields.

---@class earl.test.Builder
local Builder = require "earl.test.builder"
---@class earl.test.Location
local Location = require "earl.test.location"

---Defines a counter. One that is only named counts up from the start, as PAPI's do.
---```lua
---require("earl.test").trace():counter("power", { mode = "absolute_point", type = "double", unit = "W" })
---```
---@param name string
---@param fields? table Any of a counter's fields.
---@return integer id
function Builder:counter(name, fields)
  local counter = { name = name, mode = "accumulated_start", type = "uint64", base = "decimal" }
  for key, value in pairs(fields or {}) do
    counter[key] = value
  end
  return self:define_once("counter", name, counter)
end

---Adds a reading of some counters. It comes before a call that starts at the same time and is
---written after it, and inside a call that ends then.
---```lua
---local run = require("earl.test").trace()
---run:rank(0):counters(0, { cycles = 0 }):call("main", 0, 9):counters(9, { cycles = 500 })
---```
---@param ticks integer
---@param values table<string, number>
---@return earl.test.Location
function Location:counters(ticks, values)
  local builder, names = self.builder, Builder.sorted_names(values)
  local class, fields = { occurrence = "synchronous_strict", recorder_kind = "cpu" }, {}
  for i, name in ipairs(names) do
    class[i] = builder:counter(name, { type = Builder.type_of(values[name]) })
    fields[i] = values[name]
  end
  fields.metric = builder:define_once("metric", table.concat(class, " "), class)
  return self:record("metric", ticks, fields)
end

---Defines the calling context of a stack of regions, outermost first.
---```lua
---local run = require("earl.test").trace()
---run:rank(0):record("calling_context_enter", 0, { context = run:context({ "main" }) })
---```
---@param stack string[]
---@return integer? id Nil for an empty stack.
function Builder:context(stack)
  local context
  for _, name in ipairs(stack) do
    local region = self:region_id(name)
    local key = region .. " in " .. tostring(context)
    context = self:define_once("calling_context", key, { region = region, parent = context })
  end
  return context
end

---Adds a sample of a stack of regions, outermost first, by a timer with a period in ticks.
---```lua
---require("earl.test").trace():rank(0):sample(10, { "main", "solve" }, 10)
---```
---@param ticks integer
---@param stack string[]
---@param period? integer By default 1.
---@return earl.test.Location
function Location:sample(ticks, stack, period)
  local builder = self.builder
  local exponent = -math.floor(math.log(builder.options.resolution or 1, 10) + 0.5)
  local timer =
    { name = "timer", mode = "time", base = "decimal", exponent = exponent, period = period or 1 }
  return self:record("calling_context_sample", ticks, {
    context = builder:context(stack),
    unwind_distance = #stack + 1,
    generator = builder:define_once("interrupt_generator", timer.period, timer),
  })
end
