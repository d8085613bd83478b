-- Checks what a user writes in `earl.pattern {}` and the other declarations.

local core = require "earl.core"

local M = {}

---What each key of a table may hold: types, a set of strings, or a table of the same form.
---@alias earl.Form table<string, string|earl.Form>

---@type earl.Form
local common = { name = "string", title = "string", description = "string" }

---@type earl.Form
local measured = {
  unit = "string",
  advice = "string",
  parent = "string",
  parameters = "table",
  where = "table or function or string",
  hidden = "boolean",
}

---@type table<string, table<string, any>>
local forms = {
  pattern = {
    on = "string or compound",
    detect = "function",
    finish = "function",
    with = "table",
    fields = "table",
    wait = {
      at = "string",
      from = "string",
      to = "string",
      cause = "string",
      resume = "string",
      cause_resume = "string",
    },
    tally = { at = "string", value = "string" },
    keep = { per = '"call"', largest = '"first" or "last"' },
    unless = "string",
    advise = "function",
    state = '"location" or "ordered"',
    cause = {
      kind = "string or false",
      family = "string",
      group = "string",
      suffix = "string",
      capped = "boolean",
      scalasca = "boolean",
      always_hop = "boolean",
    },
  },
  metric = {
    of = "string or strings or function",
    minus = "string or strings",
    class = "function",
    compute = "function or string",
    needs = "string",
  },
  property = {
    metric = "string",
    needs = "string or strings",
    where = "table",
    parameters = "table",
    condition = "function",
    confidence = "number or function",
    severity = "function",
    explain = "function",
  },
  template = { parameters = "table", expand = "function" },
  compound = {
    root = "string",
    where = "table",
    parts = "table",
    constraint = "function or string",
  },
}
for kind, form in pairs(forms) do
  for _, shared in ipairs({ common, (kind == "pattern" or kind == "metric") and measured or nil }) do
    for key, allowed in pairs(shared) do
      form[key] = allowed
    end
  end
end

---@type earl.Form
local part_form = {
  name = "string",
  link = "string",
  after = "string",
  before = "string",
  among = '"location" or "process" or "trace"',
  within = "number",
  where = "table",
  without = "table",
  without_any = "table",
  times = "number or table",
  same = "string or strings",
  optional = "boolean",
}

---The kind of each table that was checked.
---@type table<table, string>
local kinds = setmetatable({}, { __mode = "k" })

---@param value any
---@return boolean
local function is_strings(value)
  if type(value) ~= "table" then return false end
  for key, item in pairs(value) do
    if math.type(key) ~= "integer" or type(item) ~= "string" then return false end
  end
  return true
end

---@param value any
---@param allowed string
---@return boolean
local function fits(value, allowed)
  if allowed == type(value) then return true end
  for word in allowed:gmatch("%S+") do
    if word == type(value) or word == "strings" and is_strings(value) then return true end
    if word == "false" and value == false or word == kinds[value] then return true end
    if type(value) == "string" and word == '"' .. value .. '"' then return true end
  end
  return false
end

---Returns the first fault of the keys of `value` that are no array indices, or nil.
---@param value table
---@param form earl.Form
---@param prefix string
---@return string?
local function find_fault(value, form, prefix)
  local keys = {}
  for key in pairs(value) do
    keys[#keys + 1] = math.type(key) ~= "integer" and tostring(key) or nil
  end
  table.sort(keys)
  for _, key in ipairs(keys) do
    local item, allowed = value[key], form[key]
    if not allowed then
      return ("unknown key '%s%s'%s"):format(prefix, key, core.hint(key, form))
    elseif type(allowed) == "string" then
      if not fits(item, allowed) then
        return ("`%s%s` must be %s"):format(prefix, key, (allowed:gsub("strings", "array of %0")))
      end
    elseif item ~= false then
      if type(item) ~= "table" then return ("`%s%s` must be a table"):format(prefix, key) end
      local fault = find_fault(item, allowed, key .. ".")
      if fault then return fault end
    end
  end
end

---@param part any
---@param known table<string, boolean> The names of the parts before it.
---@return string?
local function find_part_fault(part, known)
  if type(part) ~= "table" then return "it must be a table" end
  local fault = find_fault(part, part_form, "")
  if fault then return fault end
  if not part.name or known[part.name] then return "it needs a `name` of its own" end
  local ways = (part.link and 1 or 0) + (part.after and 1 or 0) + (part.before and 1 or 0)
  if ways ~= 1 then return "it needs one of `link`, `after` and `before`" end
  if part.link and (part.among or part.within or part.without or part.same) then
    return "`among`, `within`, `without` and `same` go with `after` or `before`"
  end
  if part.link and (part.without_any or part.times) then
    return "`without_any` and `times` go with `after` or `before`"
  end
  fault = type(part.times) == "table"
      and find_fault(part.times, { min = "number", max = "number" }, "times.")
    or nil
  if fault then return fault end
  for _, count in pairs(type(part.times) == "table" and part.times or { part.times }) do
    if not math.tointeger(count) or count < 1 then return "`times` counts from 1" end
  end
  local start = (part.link or part.after or part.before):match("^[^.]*")
  if not known[start] then return ("'%s' is neither root nor an earlier part"):format(start) end
end

---@param compound earl.Compound
---@return string?
local function find_compound_fault(compound)
  if not compound.root then return "it has no `root`" end
  local known = { root = true }
  for i, part in ipairs(compound.parts or {}) do
    local fault = find_part_fault(part, known)
    if fault then return ("part %d: %s"):format(i, fault) end
    known[part.name] = true
    if part.times then known[part.name .. "_last"] = true end
  end
  local parts = compound.parts or {}
  if next(parts) and #parts == 0 then return "`parts` must be an array of parts" end
end

---@param kind string
---@param declared table
---@return string?
local function find_contradiction(kind, declared)
  if not declared.name then return "it has no `name`" end
  for _, child in ipairs(declared) do
    if kind ~= "metric" or kinds[child] ~= "metric" and kinds[child] ~= "pattern" then
      return "only a metric holds other declarations, and only metrics and patterns"
    end
  end
  for name, value in pairs(declared.parameters or {}) do
    if type(name) ~= "string" or not fits(value, "number string boolean") then
      return "its parameters must be named numbers, strings or booleans"
    end
  end
  if declared.compute and not declared.of then return "`compute` needs `of`, its inputs" end
  if kind == "template" and not declared.expand then return "it has no `expand`" end
  if kind == "compound" then return find_compound_fault(declared) end
  if kind == "property" and not (declared.metric or declared.severity) then
    return "it needs a `metric` or a `severity`"
  end
  local confidence = declared.confidence
  if type(confidence) == "number" and not (confidence >= 0 and confidence <= 1) then
    return "its `confidence` must be from 0 to 1"
  end
  if kind == "property" and declared.where and not declared.metric then
    return "`where` needs a `metric`"
  end
  if kind ~= "pattern" then return nil end
  if declared.finish and not (declared.state and declared.detect) then
    return "`finish` needs `state` and `detect`"
  end
  if not declared.on then return "it does not say what it is `on`" end
  local ways = (declared.detect and 1 or 0)
    + (declared.tally and 1 or 0)
    + (declared.wait and 1 or 0)
  if ways ~= 1 then return "it needs either `detect` or `tally` or `wait`" end
  if declared.wait and not (declared.wait.at and declared.wait.from and declared.wait.to) then
    return "its `wait` needs `at`, `from` and `to`"
  end
  for key, field in pairs(declared.fields or {}) do
    if type(field) ~= "string" or type(key) ~= (declared.fields[1] and "number" or "string") then
      return "`fields` must be an array of strings, or strings by name"
    end
  end
end

---Returns a declaration after checking it. A fault is raised without a position, since a file that
---ends in `return earl.pattern {}` has left the stack; the loader adds one.
---@generic T: table
---@param kind string "pattern", "metric", "property", "template" or "compound".
---@param declared T
---@return T
function M.check(kind, declared)
  if type(declared) ~= "table" then error(("earl.%s takes a table"):format(kind), 0) end
  local fault = find_fault(declared, forms[kind], "") or find_contradiction(kind, declared)
  if fault then error(("%s '%s': %s"):format(kind, declared["name"] or "?", fault), 0) end
  kinds[declared] = kind
  return declared
end

---Returns "pattern", "metric" and so on for a declaration, and nil for any other value.
---@param value any
---@return string?
function M.kind(value)
  return kinds[value]
end

---Returns a pattern's fields as an array, and their names if they have any.
---@param pattern earl.Pattern
---@return string[] fields
---@return string[]? names
function M.fields(pattern)
  local given, fields, names = pattern.fields or {}, {}, {}
  if given[1] or not next(given) then return given end
  for name in pairs(given) do
    names[#names + 1] = name
  end
  table.sort(names)
  for i, name in ipairs(names) do
    fields[i] = given[name]
  end
  return fields, names
end

---Returns `value` as an array: none, one, or as many as it is.
---@param value any
---@return any[]
function M.list(value)
  return type(value) == "table" and not kinds[value] and value or { value }
end

---Returns the options of trace:analyze() with their lists spelt out. Raises on a wrong type.
---@param options earl.AnalyzeOptions
---@return earl.AnalyzeOptions
function M.check_options(options)
  local fault = find_fault(options, {
    patterns = "table or string",
    only = "string or strings",
    set = "table",
    from = "number",
    to = "number",
    phase = '"all" or "main"',
    within = "string",
    causes = '"all" or "scalasca" or "none"',
  }, "")
  if fault then error(fault, 3) end
  local plain = { patterns = M.list(options.patterns), only = M.list(options.only) }
  return setmetatable(plain, { __index = options })
end

return M
