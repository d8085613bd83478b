-- Look-up by time, the state of the program at an event, and what events and definitions carry.

local core = require "earl.core"
local native = require "earl.native.core"

---@class earl.Trace
local Trace = core.Trace
---@class earl.Event
local Event = core.methods("event")
---@class earl.Visit
local Visit = core.methods("visit")
---@class earl.Communicator
local Communicator = core.methods("communicator")
---@class earl.Property
local Property = core.methods("property")

---Returns the last event at or before a time, or nil if there is none.
---The state of the program at that time is its state after this event.
---```lua
---print(trace:at(trace.duration / 2, trace.locations[1]):stack())
---```
---@param time number Seconds since the first event.
---@param location? earl.Location Looks only at this location's events.
---@return earl.Event?
function Trace:at(time, location)
  return native.before(self, time, location)
end

---Returns the first event at or after a time, or nil if there is none.
---```lua
---print(trace:after(trace.duration / 2))
---```
---@param time number Seconds since the first event.
---@param location? earl.Location Looks only at this location's events.
---@return earl.Event?
function Trace:after(time, location)
  return native.after(self, time, location)
end

---Returns the messages in flight: the sends up to a moment whose receive is later or missing.
---```lua
---local send = trace:messages()[1].send
---print(trace:queue(send, send.process))
---```
---@param moment earl.Event|number An event, or seconds since the first.
---@param sender? integer Keeps only the sends of this process.
---@param receiver? integer Keeps only the sends to this process.
---@return earl.Event[] sends In time order.
function Trace:queue(moment, sender, receiver)
  return native.queue(self, moment, sender, receiver)
end

---Returns the collective operations that some member has begun by a moment, and some has not ended.
---```lua
---print(trace:under_way(trace:collectives()[1].first.start))
---```
---@param moment earl.Event|number An event, or seconds since the first.
---@return earl.Collective[]
function Trace:under_way(moment)
  return native.under_way(self, moment)
end

---Returns the first definition of a type that has exactly this name, or nil.
---```lua
---print(trace:find("communicator", "MPI_COMM_WORLD").size)
---```
---@param type string Such as "region", "communicator" or "counter".
---@param name string
---@return any
function Trace:find(type, name)
  return native.find(self, type, name)
end

---Tells whether the event is of a kind, such as "mpi_isend", or of a family, such as "send".
---An unknown name is an error.
---```lua
---print(trace[1]:is("flow"), trace[1]:is("p2p"))
---```
---@param kind string
---@return boolean
function Event:is(kind)
  return native.is(self, kind)
end

---Returns the Enters that are open after the event on its location, outermost first.
---```lua
---for _, enter in ipairs(trace[#trace // 2]:stack()) do print(enter.region.name) end
---```
---@return earl.Event[]
function Event:stack()
  return native.stack(self)
end

---Returns the stack, preceded by that of the thread that forked or created this one, at that time.
---```lua
---print(trace:events({ kind = "enter", thread = 1 })[1]:inherited_stack())
---```
---@return earl.Event[]
function Event:inherited_stack()
  return native.inherited_stack(self)
end

---Returns the fields of the event's own record, by name. Each is a member of the event too.
---```lua
---print(trace:events({ kind = "send" })[1]:fields())
---```
---@return table<string, any>
function Event:fields()
  return native.record(self)
end

---Returns the attributes that were recorded with the event, by name.
---```lua
---print(trace[1]:attributes())
---```
---@return table<string, any>
function Event:attributes()
  return native.attributes(self)
end

---Returns the values that a "metric" event records, by the names of their counters.
---```lua
---for e in trace:events({ kind = "metric" }):each() do print(e.time, e:values()) end
---```
---@return table<string, number> values Empty for any other kind of event.
function Event:values()
  return native.values(self)
end

---@param object earl.Event|earl.Visit
---@param counter earl.Counter|string
---@return earl.Counter
local function find_counter(object, counter)
  if type(counter) ~= "string" then return counter end
  return native.find(core.owner(object), "counter", counter)
    or core.fail(("the trace has no counter '%s'"):format(counter))
end

---@param object earl.Event|earl.Visit
---@param counter earl.Counter|string
---@return boolean
local function is_shared_name(object, counter)
  local owner = core.owner(object)
  local trace = core.class(owner) == "result" and owner.trace or owner --[[@as earl.Trace]]
  local cache = core.cache(trace)
  if not cache.shared_counter_names then
    local shared = {}
    for _, each in ipairs(trace.counters) do
      if each.name then shared[each.name] = shared[each.name] ~= nil end
    end
    cache.shared_counter_names = shared
  end
  return cache.shared_counter_names[counter]
end

---Returns the last value of a counter that the event's location recorded by its time, or nil.
---A name that several counters share means the one that was read last.
---```lua
---for _, counter in ipairs(trace.counters) do print(counter.name, trace[#trace]:counter(counter)) end
---```
---@param counter earl.Counter|string A counter, or its name.
---@return number?
function Event:counter(counter)
  if is_shared_name(self, counter) then return self[("counter[%s]"):format(counter)] end
  return native.counter_value(self, find_counter(self, counter))
end

---Returns how much a counter grows in the visit and its callees, or nil if it is not recorded there.
---```lua
---for _, counter in ipairs(trace.counters) do print(trace:visits()[1]:counter(counter)) end
---```
---@param counter earl.Counter|string A counter, or its name.
---@return number?
function Visit:counter(counter)
  if is_shared_name(self, counter) then return self[("inclusive[%s]"):format(counter)] end
  return native.counter_change(self, find_counter(self, counter))
end

---Returns the location that has a rank in the communicator, or nil.
---```lua
---print(trace:messages()[1].communicator:location(0))
---```
---@param rank integer From 0. An intercommunicator's second group follows its first.
---@return earl.Location?
function Communicator:location(rank)
  return native.location_of(self, rank)
end

---Returns the rank that a location, or else its process, has in the communicator; or nil.
---```lua
---local message = trace:messages()[1]
---print(message.communicator:rank(message.send.location))
---```
---@param location earl.Location
---@return integer?
function Communicator:rank(location)
  return native.rank_of(self, location)
end

---Returns the property's value, and the definition that it is attached to.
---```lua
---for _, property in ipairs(trace.properties) do print(property.name, property:read()) end
---```
---@return any value
---@return any owner
function Property:read()
  return native.read_property(self)
end
