-- Runs the text of a pattern file. Every worker does so for itself.

local declaration = require "earl.analysis.declaration"
local plugins = require "earl.analysis.plugin"

local M = {}

---A declaration, with where it comes from.
---@class earl.Entry
---@field declared any An earl.Pattern, an earl.MetricDeclaration, or another kind of declaration.
---@field kind string
---@field parent string?
---@field unit string?
---@field file string? Nil if it has no source, as when it was typed at the prompt.
---@field source string? The text of that file.
---@field plugin earl.Plugin? That of its folder.
---@field compound earl.Compound? The declared compound event that it is, or is on.
---@field has_own_threshold boolean? The user has set its threshold.
---@field is_made boolean? A template made it, for one run.
---@field position string? "FILE:LINE".
---@field parameters table<string, any> Its own copy.

---Returns "FILE:LINE" for the place where `name` is declared, or else for the file's `return`.
---@param file string
---@param source string
---@param name string?
---@return string
local function position(file, source, name)
  local offset = name and source:find('name = "' .. name .. '"', 1, true)
  if name and not offset and source:find(name, 1, true) then
    local quoted = "[\"']" .. name:gsub("%p", "%%%0") .. "[\"']"
    offset = source:find("name%s*=%s*" .. quoted) or source:find(quoted)
  end
  offset = offset or select(2, source:find("\nreturn", 1, true)) or 0
  local line, next_break = 1, source:find("\n", 1, true)
  while next_break and next_break < offset do
    line, next_break = line + 1, source:find("\n", next_break + 1, true)
  end
  return ("%s:%d"):format(file, line)
end

---Appends a declaration and those inside it, or each of an array of them.
---@param entries earl.Entry[]
---@param value any
---@param origin { file: string?, source: string?, plugin: earl.Plugin? }
---@param outer? earl.Entry
function M.collect(entries, value, origin, outer)
  local kind = declaration.kind(value)
  if kind then
    local entry = {
      declared = value,
      kind = kind,
      parent = value.parent or outer and outer.declared.name,
      unit = value.unit or outer and outer.unit,
      file = origin.file,
      source = origin.source,
      plugin = origin.plugin,
      position = origin.file and position(origin.file, origin.source, value.name),
      parameters = {},
    }
    for name, default in pairs(value.parameters or {}) do
      entry.parameters[name] = default
    end
    entries[#entries + 1], outer = entry, entry
  elseif type(value) ~= "table" or #value == 0 then
    local wanted = "expected earl.pattern {...}, earl.metric {...} or an array of them"
    local place = origin.file and origin.file .. ": it returns no declaration" or "patterns"
    error(place .. ": " .. wanted, 0)
  end
  for _, inner in ipairs(value) do
    M.collect(entries, inner, origin, outer)
  end
end

---Runs a pattern file, and returns what it declares.
---@param file string
---@param source string
---@param plugin? earl.Plugin That of its folder, unless it is earl's own.
---@return earl.Entry[]
function M.run(file, source, plugin)
  local ok, value = pcall(plugins.compile(file, source, plugin))
  if not ok then
    local message = tostring(value)
    if message:find("^[^\n]-:%d+: ") then error(message, 0) end
    error(position(file, source, message:match("^%a+ '(.-)'")) .. ": " .. message, 0)
  end
  local entries = {}
  M.collect(entries, value, { file = file, source = source, plugin = plugin })
  return entries
end

---Raises an error that names a declaration and its place.
---@param entry earl.Entry
---@param problem any
function M.blame(entry, problem)
  local place = entry.position and entry.position .. ": " or ""
  local message = tostring(problem):gsub("^stdlib/earl/analysis/%S+ ", "")
  error(("%s%s '%s': %s"):format(place, entry.kind, entry.declared.name, message), 0)
end

---Loads one pattern again, in another worker's state.
---@param file string
---@param source string
---@param name string
---@param constructors string Two in Lua: for its parameters, and for its plug-in.
---@return { detect: function, finish: function?, names: string[]?, parameters: table }
function M.reload(file, source, name, constructors)
  local parameters, packed = load("return " .. constructors)()
  for _, entry in ipairs(M.run(file, source, plugins.unpack(packed))) do
    if entry.declared.name == name then
      local detect, finish = entry.declared.detect, entry.declared.finish
      local _, names = declaration.fields(entry.declared)
      return { detect = detect, finish = finish, names = names, parameters = parameters }
    end
  end
  error(("%s: it declares '%s' only some of the times that it runs"):format(file, name), 0)
end

return M
