-- Turns a declared compound event into a selection of roots, in which each part is a field.

local core = require "earl.core"
local declaration = require "earl.analysis.declaration"
local fields = require "earl.native.fields"

local M = {}

---A compound event, fitted to a trace.
---@class earl.FittedCompound
---@field candidates earl.Selection The roots that pass `where`, with the parts as fields.
---@field conditions earl.Filter What makes one an instance, but for a `constraint` in Lua.
---@field names string[] Those of the parts' fields.
---@field rows? table<integer, table> The parts of each instance, by its root's id; made on first use.

---@param roots earl.Selection
---@param part earl.Part
---@return earl.Selection
local function add_part(roots, part)
  local way = part.link and "link" or part.after and "after" or "before"
  local start = part[way] == "root" and "" or part[way]:gsub("^root%.", "")
  local facts = start ~= "" and fields.describe(roots, start) or { target = roots.type }
  if facts.list or not facts.target then error(("'%s' is not one object"):format(part[way]), 0) end
  local times = type(part.times) == "number" and { min = part.times, max = part.times }
    or part.times --[[@as table?]]
  return fields.part(
    roots,
    part,
    way,
    start,
    declaration.list(part.same),
    times and (times.min or 1),
    times and (times.max or math.maxinteger),
    part.link and facts.target or "event"
  )
end

---@param compound earl.Compound
---@param trace earl.Trace
---@return earl.FittedCompound
local function fit(compound, trace)
  if pcall(core.selection, trace, compound.name) then error("its name is built in", 0) end
  if compound.root == "wait" then error("to refine waits, be `on` their pattern", 0) end
  local roots = core.selection(trace, compound.root, compound.where)
  -- The fields get their names last, so that no part hides a member from the parts after it.
  local candidates, conditions, names, hidden = roots, {}, {}, { root = "root" }
  for _, part in ipairs(compound.parts or {}) do
    local private = setmetatable({ name = "(" .. part.name .. ")" }, { __index = part }) --[[@as any]]
    for _, way in ipairs({ "link", "after", "before" }) do
      private[way] = part[way] and part[way]:gsub("^[^.]*", hidden) or nil
    end
    candidates = add_part(candidates, private)
    for _, suffix in ipairs(part.times and { "", "_last", "_times" } or { "" }) do
      names[#names + 1], hidden[part.name .. suffix] =
        part.name .. suffix, "`" .. private.name .. suffix .. "`"
    end
    conditions[private.name] = not part.optional or nil
  end
  candidates = fields.part(candidates, { name = "root" }, "link", "", {}, nil, nil, roots.type)
  for _, name in ipairs(names) do
    candidates = fields.computed(candidates, name, hidden[name])
  end
  if type(compound.constraint) == "string" then
    conditions.any = {
      core.condition(candidates, compound.constraint --[[@as string]]),
    }
    candidates:where(conditions)
  end
  return { candidates = candidates, conditions = conditions, names = names }
end

---Fits a compound event to a trace, once. Raises on a misspelt member or filter, whether or not the
---trace has an instance.
---@param compound earl.Compound
---@param trace earl.Trace
---@return earl.FittedCompound
function M.fit(compound, trace)
  if declaration.kind(compound) ~= "compound" then error("expected earl.compound {...}", 3) end
  local cache = core.cache(trace)
  cache.compounds = cache.compounds or setmetatable({}, { __mode = "k" })
  cache.compounds[compound] = cache.compounds[compound] or fit(compound, trace)
  return cache.compounds[compound]
end

---Returns the instance that has this root, or nil.
---@param compound earl.Compound
---@param root any
---@return table<string, any>?
function M.match(compound, root)
  local owner = core.owner(root)
  local fitted =
    M.fit(compound, core.class(owner) == "result" and owner.trace or owner --[[@as earl.Trace]])
  if core.class(root) ~= fitted.candidates.type then return nil end
  if not fitted.rows then
    local rows = {}
    for _, row in
      ipairs(
        fitted.candidates:where(fitted.conditions):table({ "root", table.unpack(fitted.names) })
      )
    do
      rows[core.id(row.root)] = row
    end
    fitted.rows = rows
  end
  local instance = fitted.rows[core.id(root)] and {}
  for name, part in pairs(instance and fitted.rows[core.id(root)] or {}) do
    instance[name] = part
  end
  local constraint = compound.constraint
  return instance and (type(constraint) ~= "function" or constraint(instance)) and instance or nil
end

---Selects the roots of the instances.
---@param compound earl.Compound
---@param trace earl.Trace
---@param filter? earl.Filter
---@return earl.Selection
function M.select(compound, trace, filter)
  local fitted = M.fit(compound, trace)
  local roots = fitted.candidates:where(fitted.conditions):where(filter)
  local constraint, kept = compound.constraint, {}
  if type(constraint) ~= "function" then return roots end
  for _, instance in ipairs(roots:table({ "root", table.unpack(fitted.names) })) do
    local root = instance.root
    kept[#kept + 1] = constraint(instance) and root or nil
  end
  return require("earl.native.select").keep(roots, kept)
end

return M
