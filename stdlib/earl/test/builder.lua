-- A trace under construction: its definitions and locations, and how it becomes an archive.
---@diagnostic disable: invisible -- The files of earl.test share its private fields.

local Location = require "earl.test.location"
local classify = require "earl.test.regions"
local core = require "earl.core"
local writer = require "earl.native.writer"

---A trace that a test is building. Methods that define something return its id.
---@class earl.test.Builder
---@field world? integer The communicator of all ranks, in a trace with MPI.
---@field self? integer The communicator of each rank alone.
---@field private options earl.test.Options
---@field private definitions { kind: string, id: integer, fields: table }[]
---@field private counts table<string, integer> By kind, the number of ids given out.
---@field private known table<string, any> What `once` has made.
---@field private locations earl.test.Location[]
local Builder = {}
Builder.__index = Builder

---A location's id is its rank, plus this for each thread before it, as Score-P has it.
local THREAD_STEP = 1 << 32
local FIRST_STREAM = 1 << 20

---Adds any definition, with fields as the event model names them and references as ids.
---The array part is the record's list, such as a group's members.
---```lua
---local run = require("earl.test").trace()
---local size = run:define("parameter", { name = "size", type = "int64" })
---run:rank(0):call("solve", 0, 9):record("parameter_int", 0, { parameter = size, value = 64 })
---```
---@param kind string
---@param fields table
---@return integer id
function Builder:define(kind, fields)
  local id = self.counts[kind] or 0
  self.counts[kind] = id + 1
  self.definitions[#self.definitions + 1] = { kind = kind, id = id, fields = fields }
  return id
end

---Returns what `make` returned when `key` was first asked for.
---@generic T
---@param key string
---@param make fun(): T
---@return T
function Builder:once(key, make)
  if self.known[key] == nil then self.known[key] = make() end
  return self.known[key]
end

---Defines something when `key` is first asked for.
---@param kind string
---@param key string|integer
---@param fields table
---@return integer id
function Builder:define_once(kind, key, fields)
  return self:once(kind .. " " .. key, function()
    return self:define(kind, fields)
  end)
end

---@param rank integer
function Builder:define_process(rank)
  local machine = (self.options.machines or {})[rank + 1] or 0
  local node = (self.options.nodes or {})[rank + 1] or 0
  local parent
  for _, level in ipairs({ { "machine", machine, "machine" }, { "node", node, "shared_memory" } }) do
    local name = level[1] .. " " .. level[2]
    parent = self:define_once(
      "system_node",
      machine .. name,
      { name = name, class = level[1], parent = parent }
    )
    self:define_once("system_domain", parent, { node = parent, domain = level[3] })
  end
  self:define("location_group", { name = "rank " .. rank, type = "process", node = parent })
end

---@param options? earl.test.Options
---@return earl.test.Builder
function Builder.new(options)
  local self = setmetatable({ definitions = {}, counts = {}, known = {}, locations = {} }, Builder)
  self.options = core.options(options, { "ranks", "resolution", "nodes", "machines" })
  local ranks = {}
  for rank = 0, (self.options.ranks or 1) - 1 do
    self:define_process(rank)
    ranks[rank + 1] = self:rank(rank).id
  end
  if self.options.ranks then
    self:define("group", { type = "comm_locations", paradigm = "mpi", table.unpack(ranks) })
    self.world = self:comm(ranks, "MPI_COMM_WORLD")
    local alone = self:define("group", { type = "comm_self", paradigm = "mpi" })
    self.self = self:define("communicator", { name = "MPI_COMM_SELF", group = alone })
  end
  return self
end

---@param rank integer
---@param index integer
---@param type string
---@return earl.test.Location
function Builder:location(rank, index, type)
  if rank < 0 or rank >= (self.options.ranks or 1) then error("there is no rank " .. rank, 0) end
  local id = rank + index * THREAD_STEP
  return self:once("location " .. id, function()
    self.locations[#self.locations + 1] = Location.new(self, id, rank, type)
    return self.locations[#self.locations]
  end)
end

---Returns a thread of a process, by default its first. Threads exist once they are asked for.
---```lua
---local run = require("earl.test").trace({ ranks = 2 })
---run:rank(1, 3):call("work", 0, 5)
---```
---@param rank integer
---@param thread? integer
---@return earl.test.Location
function Builder:rank(rank, thread)
  for earlier = 1, (thread or 0) - 1 do
    self:location(rank, earlier, "cpu_thread")
  end
  return self:location(rank, thread or 0, "cpu_thread")
end

---Returns a GPU stream of a process, by default its first. What it calls are CUDA kernels.
---```lua
---local run = require("earl.test").trace()
---run:rank(0):call("cudaDeviceSynchronize", 2, 9)
---run:stream(0):call("saxpy", 1, 8)
---```
---@param rank integer
---@param index? integer
---@return earl.test.Location
function Builder:stream(rank, index)
  return self:location(rank, FIRST_STREAM + (index or 0), "accelerator_stream")
end

---Defines a region, which its name means from then on. Regions that are only named get the
---paradigm and role that names like "MPI_Send" and "!$omp barrier" suggest.
---```lua
---local run = require("earl.test").trace()
---run:region("solve", { file = "solver.c", line = 12 })
---run:region("MPI_Send", { paradigm = "user", role = "function" })
---```
---@param name string
---@param fields? table Any of a region's fields.
---@return integer id
function Builder:region(name, fields)
  local paradigm, role = classify(name)
  local region = { name = name, canonical_name = name, paradigm = paradigm, role = role }
  for key, value in pairs(fields or {}) do
    region[key] = value
  end
  self.known["region " .. name] = self:define("region", region)
  return self.known["region " .. name]
end

---@param region string|integer
---@param on_device? boolean
---@return integer id
function Builder:region_id(region, on_device)
  if type(region) ~= "string" then return region end
  return self:once("region " .. region, function()
    local paradigm, role = classify(region, on_device)
    return self:region(region, { paradigm = paradigm, role = role })
  end)
end

---Defines a group of MPI ranks.
---```lua
---print(require("earl.test").trace({ ranks = 4 }):group({ 0, 2 }))
---```
---@param ranks integer[] World ranks.
---@return integer id
function Builder:group(ranks)
  return self:define("group", { type = "comm_group", paradigm = "mpi", table.unpack(ranks) })
end

---Defines a communicator. Records on it count ranks by their place in `ranks`.
---```lua
---local run = require("earl.test").trace({ ranks = 4 })
---run:rank(1):send(0, 1, { to = 1, comm = run:comm({ 1, 3 }) })
---```
---@param ranks integer[] World ranks.
---@param name? string
---@return integer id
function Builder:comm(ranks, name)
  return self:define(
    "communicator",
    { name = name, group = self:group(ranks), parent = self.world }
  )
end

---Defines an intercommunicator. Records on it count ranks in the other group.
---```lua
---local run = require("earl.test").trace({ ranks = 4 })
---run:rank(1):send(0, 1, { to = 0, comm = run:intercomm({ 0, 1 }, { 2, 3 }) })
---```
---@param ranks integer[]
---@param others integer[]
---@return integer id
function Builder:intercomm(ranks, others)
  local group, other_group = self:group(ranks), self:group(others)
  return self:define(
    "communicator",
    { group = group, other_group = other_group, parent = self.world }
  )
end

---Defines a communicator of locations, for a paradigm other than MPI, once for each set.
---@param paradigm string
---@param locations earl.test.Location[]
---@return integer id
function Builder:comm_of(paradigm, locations)
  local all = self:once("locations of " .. paradigm, function()
    local list = { type = "comm_locations", paradigm = paradigm }
    self:define("group", list)
    return list
  end)
  local group = { type = "comm_group", paradigm = paradigm }
  for i, location in ipairs(locations) do
    group[i] = self:once(paradigm .. " index of " .. location.id, function()
      all[#all + 1] = location.id
      return #all - 1
    end)
  end
  local key = paradigm .. " " .. table.concat(group, " ")
  return self:define_once("communicator", key, { group = self:define_once("group", key, group) })
end

---Returns the names of a table's entries in order, so that an archive is the same on every run.
---@param values table<string, any>
---@return string[]
function Builder.sorted_names(values)
  local names = {}
  for name in pairs(values) do
    names[#names + 1] = name
  end
  table.sort(names)
  return names
end

---The OTF2 type that the writer gives a value.
---@param value number|string
---@return string
function Builder.type_of(value)
  if type(value) == "string" then return "string" end
  return math.type(value) == "float" and "double" or value < 0 and "int64" or "uint64"
end

---@param values? table<string, number|string>
---@return { id: integer, value: number|string }[]
function Builder:attributes(values)
  local list = {}
  for i, name in ipairs(self.sorted_names(values or {})) do
    local value = assert(values)[name]
    local id = self:define_once("attribute", name, { name = name, type = self.type_of(value) })
    list[i] = { id = id, value = value }
  end
  return list
end

---@param out earl.native.Writer
---@param location earl.test.Location
local function write_location(out, location)
  local is_stream = location.type == "accelerator_stream"
  out.define("location", location.id, {
    name = (is_stream and "stream " or "thread ") .. location.id // THREAD_STEP % FIRST_STREAM,
    type = location.type,
    declared_events = #location.events,
    group = location.rank,
  })
  out.start_location(location.id)
  for _, event in ipairs(location.events) do
    for _, attribute in ipairs(event.attributes) do
      out.attribute(attribute.id, attribute.value)
    end
    out.event(event.kind, event.ticks, event.fields)
  end
end

---Writes the trace as an OTF2 archive, into a folder that holds none yet.
---```lua
---local folder = os.tmpname()
---os.remove(folder)
---print(require("earl.test").trace():write(folder))
---os.execute("rm -r " .. folder)
---```
---@param folder string
---@return string anchor The path of its anchor file.
function Builder:write(folder)
  for _, location in ipairs(self.locations) do
    location:advance(math.huge)
  end
  writer.write(folder, self.options.resolution or 1, function(out)
    local early = { system_node = true, location_group = true } -- Locations refer to these.
    for _, each in ipairs(self.definitions) do
      if early[each.kind] then out.define(each.kind, each.id, each.fields) end
    end
    for _, location in ipairs(self.locations) do
      write_location(out, location)
    end
    for _, each in ipairs(self.definitions) do
      if not early[each.kind] then out.define(each.kind, each.id, each.fields) end
    end
  end)
  return folder .. "/traces.otf2"
end

---Writes the trace to a temporary folder, opens it, and removes the folder.
---```lua
---local run = require("earl.test").trace()
---run:rank(0):call("main", 0, 10)
---assert(#run:open() == 2)
---```
---@param options? earl.OpenOptions
---@return earl.Trace
function Builder:open(options)
  local reserved = os.tmpname()
  local folder = reserved .. ".d"
  local _ <close> = setmetatable({}, {
    __close = function()
      for _, location in ipairs(self.locations) do
        os.remove(("%s/traces/%d.evt"):format(folder, location.id))
        os.remove(("%s/traces/%d.def"):format(folder, location.id))
      end
      for _, name in ipairs({ "/traces", "/traces.def", "/traces.otf2", "" }) do
        os.remove(folder .. name)
      end
      os.remove(reserved)
    end,
  })
  local trace = require("earl").open(self:write(folder), options)
  return trace
end

---Opens the trace and runs patterns on it, as `trace:analyze` does with the same options.
---```lua
---local run = require("earl.test").trace()
---run:rank(0):call("main", 0, 10)
---assert(run:analyze():value("time") == 10)
---```
---@param options? table
---@return earl.Result
function Builder:analyze(options)
  return self:open():analyze(options)
end

return Builder
