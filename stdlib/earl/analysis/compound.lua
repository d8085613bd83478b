-- Finds the parts of a declared compound event. C selects the candidates for each part, once for each
-- trace; a sequence then costs one binary search for each root.

local core = require "earl.core"
local declaration = require "earl.analysis.declaration"

local M = {}

---Returns what `make` returned when this trace was first asked about `key`.
---@generic T
---@param trace earl.Trace
---@param key table
---@param purpose string
---@param make fun(): T
---@return T
local function remember(trace, key, purpose, make)
  local cache = core.cache(trace)
  cache[purpose] = cache[purpose] or setmetatable({}, { __mode = "k" })
  cache[purpose][key] = cache[purpose][key] or make()
  return cache[purpose][key]
end

---@param selection earl.Selection
---@return table<integer, boolean>
local function ids_of(selection)
  local ids = {}
  for object in selection:each() do
    ids[core.id(object)] = true
  end
  return ids
end

---These types are numerous, so one pass of C over all costs less than a filter for each.
local is_streamed = { event = true, visit = true, message = true }

---@param object any
---@param part earl.Part
---@return boolean
local function passes(object, part)
  if not part.where then return true end
  local trace = core.owner(object) --[[@as earl.Trace]]
  local type_name, id = assert(core.class(object)), core.id(object)
  local verdicts = remember(trace, part, "verdicts", function()
    return is_streamed[type_name] and ids_of(core.selection(trace, type_name, part.where)) or {}
  end)
  if verdicts[id] == nil and not is_streamed[type_name] then
    verdicts[id] = #core.list(trace, type_name, { object }, part.where) == 1
  end
  return verdicts[id] or false
end

---Splits "NAME.MEMBER.MEMBER" after the name.
---@param path string
---@return string name
---@return string? members
local function split(path)
  return path:match("^[^.]*"), path:match("%.(.*)")
end

---@param instance table
---@param path string
---@return any
local function follow(instance, path)
  local name, members = split(path)
  if not (members and instance[name]) then return instance[name] end
  return core.get(instance[name], members)
end

local scopes = { location = "location", process = "process", trace = false }

---Returns what an event must share with another to be in sequence with it, or nil if it lacks a field.
---@param part earl.Part
---@param event earl.Event
---@return string?
local function lane_of(part, event)
  local values = { scopes[part.among or "location"] or nil }
  for _, field in ipairs(declaration.list(part.same)) do
    values[#values + 1] = field
  end
  for i, field in ipairs(values) do
    local value = core.get(event, field)
    if value == nil then return nil end
    values[i] = ("%q"):format(type(value) == "userdata" and core.id(value) or value)
  end
  return table.concat(values, " ")
end

---Events in the order of the trace, as two arrays.
---@alias earl.Lane { ticks: integer[], ids: integer[] }

---@param part earl.Part
---@param key "where"|"without"
---@param trace earl.Trace
---@return table<string, earl.Lane>
local function lanes_of(part, key, trace)
  return remember(trace, part, "lanes " .. key, function()
    local lanes = {}
    for event in trace:events(part[key]):each() do
      local name = lane_of(part, event)
      if name then
        local lane = lanes[name] or { ticks = {}, ids = {} }
        lanes[name], lane.ticks[#lane.ids + 1] = lane, event.ticks
        lane.ids[#lane.ids + 1] = core.id(event)
      end
    end
    return lanes
  end)
end

---Returns the lane's nearest event in a direction from `start`, which itself does not count.
---@param lane earl.Lane?
---@param start earl.Event
---@param direction 1|-1
---@return integer? id
---@return integer ticks
local function nearest(lane, start, direction)
  if not lane then return nil, 0 end
  local ticks, ids, now, id = lane.ticks, lane.ids, start.ticks, core.id(start)
  local low, high = 1, #ids + 1
  while low < high do
    local middle = (low + high) // 2
    if ticks[middle] < now or ticks[middle] == now and ids[middle] < id then
      low = middle + 1
    else
      high = middle
    end
  end
  local index = direction < 0 and low - 1 or ids[low] == id and low + 1 or low
  return ids[index], ticks[index]
end

---@param part earl.Part
---@param start earl.Event|earl.Visit
---@return earl.Event?
local function find_in_sequence(part, start)
  local direction = part.after and 1 or -1
  if core.class(start) == "visit" then start = start[part.after and "leave" or "enter"] end
  local lane = start and lane_of(part, start --[[@as earl.Event]])
  if not lane then return nil end
  ---@cast start earl.Event
  local trace = core.owner(start) --[[@as earl.Trace]]
  local id, ticks = nearest(lanes_of(part, "where", trace)[lane], start, direction)
  if not id or math.abs(ticks - start.ticks) / trace.resolution > (part.within or math.huge) then
    return nil
  end
  if part.without then
    local other, other_ticks = nearest(lanes_of(part, "without", trace)[lane], start, direction)
    local lead = other and (other_ticks ~= ticks and ticks - other_ticks or id - other)
    if lead and lead * direction > 0 then return nil end
  end
  return core.object(trace, "event", id)
end

---Returns the instance with this root, which has passed the compound's `where`; or nil.
---@param compound earl.Compound
---@param root any
---@return table<string, any>?
function M.match(compound, root)
  local instance = { root = root }
  for _, part in ipairs(compound.parts or {}) do
    local found = follow(instance, assert(part.link or part.after or part.before))
    if found and part.link then
      found = passes(found, part) and found or nil
    elseif found then
      found = find_in_sequence(part, found)
    end
    if not (found or part.optional) then return nil end
    instance[part.name] = found
  end
  if compound.constraint and not compound.constraint(instance) then return nil end
  return instance
end

---Returns the type of the object that a part starts from.
---@param types table<string, string> Those of the root and the earlier parts.
---@param path string
---@return string
local function type_at(types, path)
  local name, members = split(path)
  if not members then return types[name] end
  local field = core.field(types[name], members)
  if field.list or not field.target then error(("'%s' is not one object"):format(path), 0) end
  return field.target
end

---Returns the selection of the possible roots. Raises on a misspelt member or filter, whether or not
---the trace has an instance.
---@param compound earl.Compound
---@param trace earl.Trace
---@return earl.Selection
function M.check(compound, trace)
  if declaration.kind(compound) ~= "compound" then error("expected earl.compound {...}", 3) end
  if pcall(core.selection, trace, compound.name) then error("its name is built in", 0) end
  if compound.root == "wait" then error("to refine waits, be `on` their pattern", 0) end
  local roots = core.selection(trace, compound.root, compound.where)
  local types = { root = roots.type }
  for _, part in ipairs(compound.parts or {}) do
    local path = assert(part.link or part.after or part.before)
    local start = type_at(types, path)
    if not part.link and start ~= "event" and start ~= "visit" then
      error(("'%s' is a %s, but a sequence starts from an event or a visit"):format(path, start), 0)
    end
    types[part.name] = part.link and start or "event"
    for _, key in ipairs({ "where", "without" }) do
      core.list(trace, types[part.name], {}, part[key]):count()
    end
    for _, field in ipairs(declaration.list(part.same)) do
      core.field("event", field)
    end
  end
  return roots
end

---Returns whether an object is among the possible roots.
---@param compound earl.Compound
---@param object any
---@return boolean
function M.is_root(compound, object)
  if declaration.kind(compound) ~= "compound" then error("expected earl.compound {...}", 3) end
  local owner = core.owner(object) --[[@as earl.Trace]]
  local roots = remember(owner, compound, "roots", function()
    local selection = M.check(compound, owner)
    return { type = selection.type, ids = ids_of(selection) }
  end)
  return core.class(object) == roots.type and roots.ids[core.id(object)] == true
end

return M
