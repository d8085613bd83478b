-- Gathers the declarations of an analysis: the standard library's, and the user's.

local core = require "earl.core"
local declaration = require "earl.analysis.declaration"
local native = require "earl.native.analysis"
local plugins = require "earl.analysis.plugin"
local source = require "earl.analysis.source"

local M = {}

local STANDARD = "stdlib/earl/patterns/"
local DEEPEST_FOLDER = 16

---@param list any[]
---@param more any[]
local function append(list, more)
  table.move(more, 1, #more, #list + 1, list)
end

---The patterns and settings of a command line, which every analysis in this state has.
local always = { paths = {}, settings = {} }

---@param opened table<string, earl.Plugin> By folder.
---@param folder string
---@return earl.Plugin
local function plugin_at(opened, folder)
  if not opened[folder] then
    plugins.check_version(folder)
    opened[folder] = plugins.new(folder)
  end
  return opened[folder]
end

---Adds a file, or the Lua files below a folder. It skips the names that start with "." or "_", and
---folders called "tests".
---@param entries earl.Entry[]
---@param opened table<string, earl.Plugin>
---@param path string
---@param depth integer
local function add_path(entries, opened, path, depth)
  local names, problem = native.list(path)
  if problem then error("cannot read the pattern " .. problem, 0) end
  if names then
    if depth > DEEPEST_FOLDER then error(path .. ": the folders nest too deeply", 0) end
    plugin_at(opened, (path:gsub("/+$", "")))
    table.sort(names)
    for _, name in ipairs(names) do
      local inner = path:gsub("/+$", "") .. "/" .. name
      if
        not name:find("^[._]") and (name:find("%.lua$") or name ~= "tests" and native.list(inner))
      then
        add_path(entries, opened, inner, depth + 1)
      end
    end
    return
  end
  local file <close>, reason = io.open(path, "rb")
  if not file then error("cannot read the pattern " .. reason, 0) end
  append(entries, source.run(path, file:read("a"), plugin_at(opened, path:match("^(.*)/") or ".")))
end

---Returns a setting's value as the type of the parameter's default, or nil if it is none.
---@param value any
---@param default any
---@return any
local function convert(value, default)
  if type(value) == type(default) then return value end
  if type(value) ~= "string" then return nil end
  if type(default) == "number" then return tonumber(value) end
  return ({ ["true"] = true, ["false"] = false })[value]
end

---@param entries earl.Entry[]
---@param key string "NAME.PARAMETER".
---@param value any
local function apply_setting(entries, key, value)
  local known = {}
  for _, entry in ipairs(entries) do
    for name, default in pairs(entry.parameters) do
      local full = entry.declared.name .. "." .. name
      if full == key then
        local converted = convert(value, default)
        if converted == nil then
          core.misuse(("%s takes a %s, not '%s'"):format(key, type(default), value))
        end
        entry.parameters[name] = converted
        entry.has_own_threshold = entry.has_own_threshold or name == "threshold"
        return
      end
      known[full] = true
    end
  end
  core.misuse(("there is no parameter '%s'%s"):format(key, core.hint(key, known)))
end

---@param entries earl.Entry[]
---@param settings table Texts "NAME.PARAMETER=VALUE", or values by "NAME.PARAMETER".
local function apply_settings(entries, settings)
  for _, text in ipairs(settings) do
    local key, value = tostring(text):match("^(.-)=(.*)$")
    if not key then core.misuse(("the setting '%s' is not NAME.PARAMETER=VALUE"):format(text)) end
    apply_setting(entries, key, value)
  end
  for key, value in pairs(settings) do
    if type(key) == "string" then apply_setting(entries, key, value) end
  end
end

---Raises if a name is taken twice. All kinds of declaration share one set of names.
---@param entries earl.Entry[]
function M.check_names(entries)
  local first = {}
  for _, entry in ipairs(entries) do
    local other = first[entry.declared.name]
    if other then
      local place = other.position and " at " .. other.position or ""
      source.blame(entry, ("its name is taken by the %s%s"):format(other.kind, place))
    end
    first[entry.declared.name] = entry
  end
end

---The metrics of root causes have no declarations, and vary with the waits that a trace has.
local CAUSE_METRICS = {
  "^delay$",
  "^delay_",
  "^critical_path$",
  "^critical_path_imbalance$",
  "^waitstates_",
  "_wait_direct",
  "_wait_indirect",
  "_wait_propagating",
  "_wait_terminal",
}

---Whether a name has the form of a metric of root causes.
---@param name string
---@return boolean
function M.is_cause_metric(name)
  for _, form in ipairs(CAUSE_METRICS) do
    if name:find(form) then return true end
  end
  return false
end

---Raises if a property names a metric that no result can have, and so would never be judged.
---@param entries earl.Entry[]
local function check_properties(entries)
  local reported = {}
  for _, entry in ipairs(entries) do
    local is_standard = (entry.file or ""):sub(1, #STANDARD) == STANDARD
    -- On another trace, a user's template could make any name.
    if entry.kind == "template" and not is_standard then return end
    local is_measured = entry.kind == "pattern" or entry.kind == "metric"
    if is_measured and not entry.declared.hidden then reported[entry.declared.name] = true end
  end
  for _, entry in ipairs(entries) do
    local property = entry.kind == "property" and entry.declared or {}
    local names = declaration.list(property.metric)
    append(names, declaration.list(property.needs))
    for _, name in ipairs(names) do
      if not (reported[name] or M.is_cause_metric(name) or name:find("^counter_")) then
        source.blame(entry, ("unknown metric '%s'%s"):format(name, core.hint(name, reported)))
      end
    end
  end
end

---Returns every declaration, in order: the standard library with its profile first, then those on
---EARL_PATTERN_PATH and of the command line, then `patterns`.
---@param options earl.AnalyzeOptions
---@return earl.Entry[]
function M.load(options)
  local entries, opened, is_added = {}, {}, {}
  for _, is_first in ipairs({ true, false }) do
    for _, path in ipairs(core.paths(STANDARD)) do
      if (path:find(STANDARD .. "profile/", 1, true) ~= nil) == is_first then
        append(entries, source.run(path, core.files[path]))
      end
    end
  end
  for path in (os.getenv("EARL_PATTERN_PATH") or ""):gmatch("[^:]+") do
    add_path(entries, opened, path, 0)
  end
  local given = table.move(always.paths, 1, #always.paths, 1, {})
  for _, path in ipairs(always.paths) do
    is_added[path] = true
  end
  for _, added in ipairs(declaration.list(options.patterns)) do
    given[#given + 1] = not is_added[added] and added or nil
  end
  for _, added in ipairs(given) do
    if type(added) == "string" then
      local before = #entries
      add_path(entries, opened, added, 0)
      if #entries == before then error(added .. ": the folder holds no pattern", 0) end
    else
      source.collect(entries, added, {})
    end
  end
  for _, plugin in pairs(opened) do
    plugin.is_sealed = true
  end
  M.check_names(entries)
  check_properties(entries)
  apply_settings(entries, always.settings)
  apply_settings(entries, options.set or {})
  return entries
end

---Gives every later analysis these patterns and settings. A faulty pattern shows at once, but a
---setting may be for one that a script adds.
---@param paths string[]
---@param settings string[]
function M.always(paths, settings)
  M.load({ patterns = paths })
  always = { paths = paths, settings = settings }
end

return M
