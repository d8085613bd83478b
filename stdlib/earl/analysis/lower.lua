-- Lays declarations out flat, as lang/pattern_declare.c reads them.

local core = require "earl.core"
local declaration = require "earl.analysis.declaration"
local library = require "earl.analysis.library"

local M = {}

---What a metric's `compute` may know about the run. The arrays are by location, from 1.
---@class earl.Run
---@field trace earl.Trace
---@field parameters table<string, any>
---@field processes integer[]
---@field threads integer[]
---@field is_cpu boolean[] False for the stream of a device, and for a location of counters.

---@param trace earl.Trace
---@return earl.Run
local function run_of(trace)
  local cache = core.cache(trace)
  if not cache.run then
    local run = { trace = trace, processes = {}, threads = {}, is_cpu = {} }
    for i, location in ipairs(trace.locations) do
      run.processes[i], run.threads[i] = location.process, location.thread
      run.is_cpu[i] = location.type ~= "accelerator_stream" and location.type ~= "metric"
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

---@param spec table
---@param entry earl.Entry
local function lower_pattern(spec, entry)
  local pattern = entry.declared --[[@as earl.Pattern]]
  spec.on, spec.unless, spec.detect = pattern.on, pattern.unless, pattern.detect
  spec.chunk_name, spec.source = entry.file, entry.source
  spec.parameters, spec.parameter_text = entry.parameters, constructor(entry.parameters)
  spec.fields = {}
  for i, field in ipairs(pattern.fields or {}) do
    spec.fields[i] = field == "self" and "" or field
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
  spec.capped, spec.classic, spec.always_hop = cause.capped, cause.classic, cause.hop
end

---A metric sums only the children written inside it, if it has any. So a plug-in that names it as
---its parent is a part of it, and does not add to it.
---@param spec table
---@param entry earl.Entry
local function lower_metric(spec, entry)
  local metric = entry.declared --[[@as earl.Metric]]
  spec.on, spec.class = metric.needs, metric.class
  spec.of, spec.minus = declaration.list(metric.of), declaration.list(metric.minus)
  for i, child in ipairs(metric.of and {} or metric) do
    spec.of[i] = child.name
  end
  spec.compute = metric.compute
    and function(path, ...)
      local run = run_of(core.owner(path))
      run.parameters = entry.parameters
      return metric.compute(path, run, ...)
    end
end

local lowerings = { pattern = lower_pattern, metric = lower_metric }

---@param entry earl.Entry
---@param declare fun(spec: table)
local function install_entry(entry, declare)
  if not lowerings[entry.kind] then return end
  local declared = entry.declared
  local where = declared.where
  local spec = {
    name = declared.name,
    title = declared.title,
    description = declared.description,
    advice = declared.advice,
    hidden = declared.hidden,
    unit = entry.unit,
    parent = entry.parent,
    position = entry.position,
    where = type(where) == "function" and where(entry.parameters) or where,
  }
  lowerings[entry.kind](spec, entry)
  declare(spec)
end

---Declares every pattern and metric, and returns all entries, those of other kinds too.
---@param options earl.AnalyzeOptions
---@param declare fun(spec: table)
---@return earl.Entry[]
function M.install(options, declare)
  local entries = library.load(options)
  for _, entry in ipairs(entries) do
    local ok, problem = pcall(install_entry, entry, declare)
    if not ok then
      local message = tostring(problem):gsub("^stdlib/earl/analysis/%S+ ", "")
      local position = entry.position and entry.position .. ": " or ""
      error(("%s%s '%s': %s"):format(position, entry.kind, entry.declared.name, message), 0)
    end
  end
  return entries
end

---Declares, for one run, what the entries with a function `expand` make of the trace.
---@param entries earl.Entry[]
---@param trace earl.Trace
---@param declare fun(spec: table)
function M.prepare(entries, trace, declare)
  for _, entry in ipairs(entries) do
    local expand, made = entry.declared["expand"], {}
    for _, declared in ipairs(expand and expand(trace, entry.parameters) or {}) do
      require("earl.analysis.source").collect(made, declared, {})
    end
    for _, each in ipairs(made) do
      install_entry(each, declare)
    end
  end
end

return M
