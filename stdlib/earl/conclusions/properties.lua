-- Turns the properties that hold into findings. A pattern that reported waits and has no property
-- gets one that always holds, unless it is part of a wait, whose sentence then mentions it, or is the
-- host's wait for a busy device. No time
-- is reported twice: a property of a whole, such as all of MPI, gets what its parts leave over.
-- A default threshold is met by the share of all time or by that of the main phase; one that the user
-- sets, only by the first.

local account = require "earl.native.account"
local declaration = require "earl.analysis.declaration"
local format = require "earl.display.format"
local source = require "earl.analysis.source"

local NOTABLE_PART = 0.25

---A row of `result:metrics()`, with what is found out about it here.
---@class earl.Judged
---@field name string
---@field title string
---@field description string
---@field unit string
---@field value number
---@field main_value number
---@field parent? string
---@field has_waits boolean
---@field above? earl.Judged Its parent, or else the pattern that it refines.
---@field largest_part? earl.Judged
---@field explained number The severity of the findings below it.
---@field properties earl.Entry[]

---@param result earl.Result
---@param entries earl.Entry[]
---@return table<string|integer, earl.Judged> metrics In the order of the tree, and by name.
local function index_metrics(result, entries)
  local metrics = {}
  for i, metric in ipairs(result:metrics()) do
    metric.explained, metric.properties, metric.above = 0, {}, metrics[metric.parent]
    metrics[i], metrics[metric.name] = metric, metric
  end
  for _, entry in ipairs(entries) do
    local metric = entry.kind == "pattern" and metrics[entry.declared.name]
    local above = metric and (metric.above or metric.has_waits and metrics[entry.declared.on])
    if metric and above and above.unit == metric.unit then
      metric.above = above
      if metric.value > (above.largest_part or { value = 0 }).value then
        above.largest_part = metric
      end
    end
  end
  return metrics
end

---Iterates over the metrics above one. Parents and refinements together could form a ring.
---@param metric earl.Judged
---@return fun(): earl.Judged?
local function ancestors(metric)
  local seen = {}
  return function()
    seen[metric], metric = true, metric.above
    return metric and not seen[metric] and metric or nil
  end
end

---@param metric earl.Judged
---@return boolean
local function is_part_of_wait(metric)
  for above in ancestors(metric) do
    if above.has_waits then return true end
  end
  return false
end

---@param metric earl.Judged
---@return string
local function describe(metric)
  local text = metric.description ~= "" and metric.description or "Time is lost to this."
  local part = metric.has_waits and metric.largest_part
  if not part or part.value < NOTABLE_PART * metric.value then return text end
  local share = format.percent(part.value / metric.value)
  return ("%s; %s of it is %s."):format(text:gsub("%.$", ""), share, part.title)
end

---@param result earl.Result
---@param metrics table<string|integer, earl.Judged>
---@param total number All time.
---@return earl.Facts
local function facts_of(result, metrics, total)
  local facts = { result = result, trace = result.trace, parameters = {}, rest = 0 }
  function facts.value(_, name)
    if not metrics[name] then
      error(("the result has no metric '%s'; name it in `needs` to be skipped"):format(name), 2)
    end
    return metrics[name].value
  end
  function facts.share(_, name)
    return total > 0 and facts:value(name) / total or 0
  end
  return facts
end

---@param key "severity"|"confidence"
---@param property earl.PropertyDeclaration
---@param facts earl.Facts
---@param default number
---@return number
local function fraction(key, property, facts, default)
  local value = property[key] or default
  if type(value) == "function" then value = value(facts) end
  if type(value) ~= "number" or value ~= value then
    error(("its %s is %s, not a number"):format(key, value), 0)
  end
  return math.max(0, math.min(value, 1))
end

---Limits `facts.rest` to the call paths that pass a filter, and returns the worst of them in the
---main phase.
---@param facts earl.Facts
---@param metric earl.Judged
---@param filter earl.Filter
---@return earl.Callpath?
---@return number part How much of their value lies in the main phase.
local function narrow(facts, metric, filter)
  local worst, most, sum, main_sum = nil, -1, 0, 0
  for path in facts.trace:select(facts.trace.callpaths, filter):each() do
    local value, main =
      facts.result:value(metric.name, path),
      account.main_value(facts.result, metric.name, path.number)
    if value > 0 and main > most then
      worst, most = path, main
    end
    sum, main_sum = sum + value, main_sum + main
  end
  facts.rest = math.max(0, facts.rest - facts:share(metric.name) * (1 - sum / metric.value))
  return worst, sum > 0 and main_sum / sum or 0
end

---Returns a property's finding, or nil if it does not hold.
---@param property earl.PropertyDeclaration
---@param metric earl.Judged?
---@param facts earl.Facts
---@param focus number All time over that of the main phase; 0 if a share of that does not count.
---@return table?
local function evaluate(property, metric, facts, focus)
  if metric and metric.unit ~= "seconds" and not property.severity then
    error(("it needs a `severity`, as '%s' is no time"):format(metric.name), 0)
  end
  local callpath
  local part = metric and metric.value > 0 and metric.main_value / metric.value or 1
  if metric and property.where and facts.rest > 0 then
    callpath, part = narrow(facts, metric, property.where)
  end
  if property.condition and not property.condition(facts) then return nil end
  local severity = fraction("severity", property, facts, facts.rest)
  local threshold = facts.parameters.threshold or 0
  if
    not property.condition and (severity == 0 or severity * math.max(1, part * focus) < threshold)
  then
    return nil
  end
  local text = property.description or metric and describe(metric) or property.title or ""
  if property.explain then text = property.explain(facts) end
  if type(text) ~= "string" then error("`explain` must return a string", 0) end
  return {
    property = property.name,
    metric = metric and metric.name,
    callpath = callpath,
    severity = severity,
    confidence = fraction("confidence", property, facts, 1),
    text = text,
  }
end

---Hands each property to its metric, and returns those that have none. One that lacks a metric, as
---under `--only`, is left out.
---@param entries earl.Entry[]
---@param metrics table<string|integer, earl.Judged>
---@return earl.Entry[]
local function assign(entries, metrics)
  local loose = {}
  for _, entry in ipairs(entries) do
    local property, can_run = entry.declared, entry.kind == "property"
    for _, name in ipairs(can_run and declaration.list(property.needs) or {}) do
      can_run = can_run and metrics[name] ~= nil
    end
    if can_run and not property.metric then
      loose[#loose + 1] = entry
    elseif can_run and metrics[property.metric] then
      table.insert(metrics[property.metric].properties, entry)
    end
  end
  return loose
end

---@param result earl.Result
---@param metrics table<string|integer, earl.Judged>
---@param conclusions earl.Conclusions
local function advise(result, metrics, conclusions)
  for _, entry in ipairs(conclusions.declarations) do
    local metric = entry.declared.advise and metrics[entry.declared.name]
    if metric and metric.value > 0 then
      local ok, advice =
        pcall(entry.declared.advise, result:by_callpath(metric.name):top(1)[1].callpath)
      if not ok then source.blame(entry, advice) end
      if advice and type(advice) ~= "string" then
        source.blame(entry, "`advise` must return a string or nil")
      end
      if advice then conclusions:advise(metric.name, advice) end
    end
  end
end

---@param result earl.Result
---@param conclusions earl.Conclusions
return function(result, conclusions)
  local metrics = index_metrics(result, conclusions.declarations)
  local loose = assign(conclusions.declarations, metrics)
  local facts = facts_of(result, metrics, conclusions.total_time)
  local main_time = result:account().host.total
  advise(result, metrics, conclusions)

  ---Returns the severity of the property's finding, or 0. Properties with a filter share the call
  ---paths of their metric out.
  local function judge(entry, metric, found_here)
    local is_time = metric and metric.unit == "seconds"
    facts.parameters = entry.parameters
    local explained = metric
      and (entry.declared.where and metric.explained - found_here or metric.explained)
    facts.rest = is_time and math.max(0, facts:share(metric.name) - explained) or 0
    local focus = is_time
        and main_time > 0
        and not entry.has_own_threshold
        and conclusions.total_time / main_time
      or 0
    local ok, finding = pcall(evaluate, entry.declared, metric, facts, focus)
    if not ok then source.blame(entry, finding) end
    if finding then conclusions:finding(finding) end
    return finding and finding.severity or 0
  end

  for i = #metrics, 1, -1 do
    local metric, found = metrics[i], 0
    if
      metric.has_waits
      and #metric.properties == 0
      and metric.parent ~= "gpu_calls"
      and not is_part_of_wait(metric)
    then
      metric.properties[1] =
        { kind = "property", declared = { name = metric.name }, parameters = {} }
    end
    for _, entry in ipairs(metric.properties) do
      local severity = judge(entry, metric, found)
      found, metric.explained = found + severity, metric.explained + severity
    end
    if metric.has_waits and metric.parent == "gpu_calls" then found = facts:share(metric.name) end
    for above in ancestors(metric) do
      above.explained = above.explained + found
    end
  end
  for _, entry in ipairs(loose) do
    judge(entry, nil, 0)
  end
end
