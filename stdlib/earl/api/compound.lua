-- Compound events that a user declares: a root, and the parts that belong to it.

local core = require "earl.core"

---@class earl
local earl = core.earl
---@class earl.Trace
local Trace = core.Trace

---One constituent of a compound event. It is reached by `link`, or is the nearest event `after` or
---`before` another. Each of the three is "root" or an earlier part, perhaps followed by members, as
---in "root.send.enter".
---@class earl.Part
---@field name string
---@field link? string
---@field after? string A visit counts from its Leave.
---@field before? string A visit counts from its Enter.
---@field where? earl.Filter What the part must be.
---@field within? number The most seconds that may lie between the two.
---@field without? earl.Filter No such event may lie between the two, of those that are the `same`.
---@field without_any? earl.Filter No such event may lie between the two, be it the `same` or not.
---@field times? integer|{ min: integer?, max: integer? } It repeats, each time from the last. `NAME_last` is the farthest, and `NAME_times` their number.
---@field same? string|string[] Fields in which the part, and any event of `without`, must equal the other.
---@field among? "location"|"process"|"trace" Where the events are sought; by default on the location.
---@field optional? boolean The compound event occurs without it too.

---@class earl.Compound
---@field name string
---@field title? string
---@field description? string
---@field root string "message", "visit", another built-in compound event, or a kind of event.
---@field where? earl.Filter What the root must be.
---@field parts? earl.Part[]
---@field constraint? string|fun(instance: table): any Must hold for the root and the parts, by name. An expression runs in C.

---Declares a compound event, which a pattern can be `on` and `trace:compounds` lists.
---```lua
---local idle_overlap = earl.compound {
---  name = "idle_overlap", root = "mpi_isend",
---  parts = { { name = "wait", after = "root", where = { region = "^MPI_Wait" }, within = 1e-4 } },
---}
---print(trace:compounds(idle_overlap):count())
---```
---@param declaration earl.Compound
---@return earl.Compound
function earl.compound(declaration)
  return require("earl.analysis.declaration").check("compound", declaration)
end

---Returns the instance of a compound event that has this root, or nil: `root` and each part, by name.
---```lua
---local trip = earl.compound { name = "trip", root = "send", parts = { { name = "arrival", link = "root.recv" } } }
---print(earl.match(trip, trace:compounds(trip)[1]).arrival)
---```
---@param compound earl.Compound
---@param root any
---@return table<string, any>?
function earl.match(compound, root)
  return require("earl.analysis.compound").match(compound, root)
end

---Selects the roots of a declared compound event's instances. Each part is a field of them.
---```lua
---local slow = earl.compound {
---  name = "slow", root = "message", constraint = "duration > 0.005",
---  parts = { { name = "call", link = "root.recv.visit" } },
---}
---print(trace:compounds(slow, { sender = 3 }):by("call.region"):count())
---```
---@param compound earl.Compound
---@param filter? earl.Filter
---@return earl.Selection
function Trace:compounds(compound, filter)
  return require("earl.analysis.compound").select(compound, self, filter)
end
