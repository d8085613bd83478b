-- Gathers the declarations of an analysis: the standard library's, and the user's.

local core = require "earl.core"
local declaration = require "earl.analysis.declaration"
local native = require "earl.native.analysis"
local source = require "earl.analysis.source"

local M = {}

local STANDARD = "stdlib/earl/patterns/"
local DEEPEST_FOLDER = 16

---@param entries earl.Entry[]
---@param more earl.Entry[]
local function append(entries, more)
  table.move(more, 1, #more, #entries + 1, entries)
end

---Adds a file, or the Lua files below a folder but for those whose names start with "." or "_".
---@param entries earl.Entry[]
---@param path string
---@param depth integer
local function add_path(entries, path, depth)
  local names, problem = native.list(path)
  if problem then error("cannot read the pattern " .. problem, 0) end
  if names then
    if depth > DEEPEST_FOLDER then error(path .. ": the folders nest too deeply", 0) end
    table.sort(names)
    for _, name in ipairs(names) do
      local inner = path:gsub("/+$", "") .. "/" .. name
      if not name:find("^[._]") and (name:find("%.lua$") or native.list(inner)) then
        add_path(entries, inner, depth + 1)
      end
    end
    return
  end
  local file <close>, reason = io.open(path, "rb")
  if not file then error("cannot read the pattern " .. reason, 0) end
  append(entries, source.run(path, file:read("a")))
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
          error(("%s takes a %s, not '%s'"):format(key, type(default), value), 0)
        end
        entry.parameters[name] = converted
        return
      end
      known[#known + 1] = full
    end
  end
  table.sort(known)
  error(("there is no parameter '%s'; there are %s"):format(key, table.concat(known, ", ")), 0)
end

---@param entries earl.Entry[]
---@param settings table Texts "NAME.PARAMETER=VALUE", or values by "NAME.PARAMETER".
local function apply_settings(entries, settings)
  for _, text in ipairs(settings) do
    local key, value = tostring(text):match("^(.-)=(.*)$")
    if not key then error(("the setting '%s' is not NAME.PARAMETER=VALUE"):format(text), 0) end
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

---Returns every declaration, in order: the standard library with its profile first, then those on
---EARL_PATTERN_PATH, then `patterns`.
---@param options earl.AnalyzeOptions
---@return earl.Entry[]
function M.load(options)
  local entries = {}
  for _, is_first in ipairs({ true, false }) do
    for _, path in ipairs(core.paths(STANDARD)) do
      if (path:find(STANDARD .. "profile/", 1, true) ~= nil) == is_first then
        append(entries, source.run(path, core.files[path]))
      end
    end
  end
  for path in (os.getenv("EARL_PATTERN_PATH") or ""):gmatch("[^:]+") do
    add_path(entries, path, 0)
  end
  for _, added in ipairs(declaration.list(options.patterns)) do
    if type(added) == "string" then
      add_path(entries, added, 0)
    else
      source.collect(entries, added, {})
    end
  end
  M.check_names(entries)
  apply_settings(entries, options.set or {})
  return entries
end

return M
