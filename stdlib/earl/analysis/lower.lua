-- Lays declarations out flat, as lang/pattern_declare.c reads them.

local core = require "earl.core"
local declaration = require "earl.analysis.declaration"
local library = require "earl.analysis.library"
local plugins = require "earl.analysis.plugin"
local source = require "earl.analysis.source"

local M = {}

local NOTHING = { any = {} }

---What a metric's `compute` may know about the run. The arrays are by location, from 1.
---@class earl.Run
---@field trace earl.Trace
---@field parameters table<string, any>
---@field processes integer[]
---@field threads integer[]
---@field is_cpu boolean[] False for the stream of a device, and for a location of counters.
---@field is_stream boolean[] True for the stream of a device.

---@param trace earl.Trace
---@return earl.Run
local function run_of(trace)
  local cache = core.cache(trace)
  if not cache.run then
    local run = { trace = trace, processes = {}, threads = {}, is_cpu = {}, is_stream = {} }
    for i, location in ipairs(trace.locations) do
      run.processes[i], run.threads[i] = location.process, location.thread
      run.is_stream[i] = location.type == "accelerator_stream"
      run.is_cpu[i] = not run.is_stream[i] and location.type ~= "metric"
    end
    cache.run = run
  end
  return cache.run
end

---@param parameters table<string, any>
---@return string
local function constructor(parameters)
  local parts = {}
  for name, value in pairs(parameters) do
    parts[#parts + 1] = ("[%q]=%q"):format(name, value)
  end
  return "{" .. table.concat(parts, ",") .. "}"
end

---Returns a setting that may be written as a function of the parameters and the trace.
---@param value any
---@param entry earl.Entry
---@param trace earl.Trace?
---@return any
local function resolve(value, entry, trace)
  if type(value) == "function" then return value(entry.parameters, trace) end
  return value
end

---A pattern on a declared compound event is one on its root, which has the parts as fields. If it
---takes whole instances it runs on one worker, as the compound may come from another file.
---@param spec table
---@param compound earl.Compound
---@param trace earl.Trace
local function lower_compound(spec, compound, trace)
  local fitted = require("earl.analysis.compound").fit(compound, trace)
  local detect, constraint = spec.detect, compound.constraint
  local of_root = { any = { compound.where or {} }, except = { except = fitted.conditions } }
  spec.on, spec.lender = compound.root, fitted.candidates
  spec.where = { any = { of_root }, except = { except = spec.where or {} } }
  if not detect or #spec.fields > 0 then
    if type(constraint) ~= "function" then return end
    error(
      "`fields`, `tally` and `wait` need a compound event whose `constraint` is an expression",
      0
    )
  end
  local names, is_event = { "root", table.unpack(fitted.names) }, {}
  for i, name in ipairs(names) do
    is_event[i] = require("earl.native.fields").describe(fitted.candidates, name).target == "event"
  end
  spec.one_worker, spec.fields = true, names
  spec.detect = function(report, ...)
    local instance, parts = {}, { ... }
    for i, name in ipairs(names) do
      instance[name] = is_event[i] and report:event(parts[i]) or parts[i]
    end
    if type(constraint) ~= "function" or constraint(instance) then detect(instance, report) end
  end
end

---@param spec table
---@param entry earl.Entry
local function lower_pattern(spec, entry)
  local pattern = entry.declared --[[@as earl.Pattern]]
  spec.on, spec.unless, spec.detect = pattern.on, pattern.unless, pattern.detect
  spec.chunk_name, spec.source = entry.file, entry.source
  spec.parameters = entry.parameters
  spec.constructors = constructor(entry.parameters) .. "," .. plugins.pack(entry.plugin)
  spec.finish, spec.computed, spec.fields = pattern.finish, {}, {}
  for _, name in ipairs(pattern.with and core.in_dependency_order(pattern.with) or {}) do
    table.move({ name, pattern.with[name] }, 1, 2, #spec.computed + 1, spec.computed)
  end
  local fields, names = declaration.fields(pattern)
  spec.names = names
  for i, field in ipairs(fields) do
    spec.fields[i] = field == "self" and "" or field
  end
  for key, field in pairs(pattern.wait or {}) do
    spec["wait_" .. key] = field == "self" and "" or field
  end
  if pattern.tally then
    spec.tally_at, spec.tally_value = pattern.tally.at or "", pattern.tally.value
  end
  if pattern.keep then spec["keep_" .. (pattern.keep.largest or "first")] = true end
  spec.by_location, spec.in_order = pattern.state == "location", pattern.state == "ordered"
  spec.one_worker = pattern.detect and not entry.source

  local cause = pattern.cause or {}
  spec.no_cause = pattern.cause == false
  spec.cause_kind = cause.kind == false and "" or cause.kind
  spec.cause_family, spec.cause_group, spec.cause_suffix = cause.family, cause.group, cause.suffix
  spec.capped, spec.scalasca, spec.always_hop = cause.capped, cause.scalasca, cause.always_hop
end

---A metric sums only the children written inside it, if it has any. So a plug-in that names it as
---its parent is a part of it, and does not add to it.
---@param spec table
---@param entry earl.Entry
---@param trace earl.Trace?
local function lower_metric(spec, entry, trace)
  local metric = entry.declared --[[@as earl.MetricDeclaration]]
  local of = resolve(metric.of, entry, trace)
  if of == false then
    spec.where = NOTHING
    return
  end
  spec.on, spec.class = metric.needs, metric.class
  spec.of, spec.minus = declaration.list(of), declaration.list(metric.minus)
  for i, child in ipairs(metric.of and {} or metric) do
    spec.of[i] = child.name
  end
  local compute = metric.compute
  if type(compute) == "string" then
    spec.operator = compute
  elseif compute then
    spec.compute = function(path, ...)
      local run = run_of(core.owner(path) --[[@as earl.Trace]])
      run.parameters = entry.parameters
      return compute(path, run, ...)
    end
  end
end

local lowerings = { pattern = lower_pattern, metric = lower_metric }

---Notes on each pattern the declared compound event that it is on, if any.
---@param entries earl.Entry[]
local function find_compounds(entries)
  local by_name = {}
  for _, entry in ipairs(entries) do
    if entry.kind == "compound" then
      by_name[entry.declared.name], entry.compound = entry.declared, entry.declared
    end
  end
  for _, entry in ipairs(entries) do
    local on = entry.declared.on
    entry.compound = entry.compound or type(on) == "table" and on or by_name[on]
  end
end

---@param entry earl.Entry
---@param trace earl.Trace
local function check_compound(entry, trace)
  require("earl.analysis.compound").fit(entry.compound, trace)
end

---Raises on a misspelt filter, also if the property is not judged on this trace.
---@param entry earl.Entry
---@param trace earl.Trace
local function check_property(entry, trace)
  core.list(trace, "callpath", {}, entry.declared.where)
end

---@param entry earl.Entry
---@return boolean
local function depends_on_trace(entry)
  local declared = entry.declared
  return type(declared.where) == "function"
    or type(declared.of) == "function"
    or entry.compound ~= nil
end

---@param entry earl.Entry
---@param trace earl.Trace? Only for an entry that depends on it.
---@param declare fun(spec: table)
local function declare_entry(entry, trace, declare)
  local declared, compound = entry.declared, entry.compound
  if not lowerings[entry.kind] then return end
  if compound then check_compound(entry, assert(trace)) end
  local where = resolve(declared.where, entry, trace)
  if type(where) == "string" then where = { [where] = true } end
  local spec = {
    name = declared.name,
    title = declared.title,
    description = declared.description,
    advice = declared.advice,
    hidden = declared.hidden,
    unit = entry.unit,
    parent = entry.parent,
    position = entry.position,
    where = where == false and NOTHING or where,
  }
  lowerings[entry.kind](spec, entry, trace)
  if compound then lower_compound(spec, compound, assert(trace)) end
  declare(spec)
end

---Appends what a template makes of the trace.
---@param template earl.Entry
---@param entries earl.Entry[]
---@param trace earl.Trace
local function expand(template, entries, trace)
  local made, first = template.declared.expand(template.parameters, trace), #entries + 1
  if made and (type(made) ~= "table" or next(made)) then source.collect(entries, made, {}) end
  for i = first, #entries do
    if entries[i].kind == "template" then error("it makes another template", 0) end
    entries[i].position, entries[i].is_made = template.position, true
  end
end

---Calls `body(entry, ...)`, and blames the entry for any error.
---@param body function
---@param entry earl.Entry
---@param ... any
local function attempt(body, entry, ...)
  local ok, problem = pcall(body, entry, ...)
  if not ok then source.blame(entry, problem) end
end

---Declares the patterns and metrics that are the same for every trace. Returns all entries.
---@param options earl.AnalyzeOptions
---@param declare fun(spec: table)
---@return earl.Entry[]
function M.install(options, declare)
  local entries = library.load(options)
  find_compounds(entries)
  for _, entry in ipairs(entries) do
    if not depends_on_trace(entry) then attempt(declare_entry, entry, nil, declare) end
  end
  return entries
end

---Declares the others, for one run. What templates make joins `entries` until the next.
---@param entries earl.Entry[]
---@param trace earl.Trace
---@param declare fun(spec: table)
function M.prepare(entries, trace, declare)
  while entries[#entries].is_made do
    entries[#entries] = nil
  end
  for i = 1, #entries do
    if entries[i].kind == "template" then attempt(expand, entries[i], entries, trace) end
  end
  library.check_names(entries)
  find_compounds(entries)
  for _, entry in ipairs(entries) do
    if entry.kind == "compound" then attempt(check_compound, entry, trace) end
    if entry.kind == "property" then attempt(check_property, entry, trace) end
  end
  for _, entry in ipairs(entries) do
    if entry.is_made or depends_on_trace(entry) then
      attempt(declare_entry, entry, trace, declare)
    end
  end
end

return M
