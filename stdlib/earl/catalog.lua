-- Describes the declarations of an analysis to people: as a tree, or one by one.

local core = require "earl.core"
local declaration = require "earl.analysis.declaration"
local format = require "earl.display.format"
local library = require "earl.analysis.library"
local source = require "earl.analysis.source"

local M = {}

---@class earl.CatalogOptions
---@field paths? string[] Pattern files and folders, besides the standard library.
---@field settings? string[] "NAME.PARAMETER=VALUE".
---@field screen earl.Screen

---@class earl.Listed: earl.Entry
---@field depth integer
---@field children earl.Listed[]

---Puts each entry below its parent. Raises on an unknown parent or a cycle, as an analysis would.
---@param entries earl.Listed[]
---@return earl.Listed[] roots
local function plant(entries)
  local by_name, roots = {}, {}
  for _, entry in ipairs(entries) do
    by_name[entry.declared.name], entry.children = entry, {}
  end
  for _, entry in ipairs(entries) do
    local above = entry
    if entry.parent and not by_name[entry.parent] then
      source.blame(entry, ("unknown parent '%s'"):format(entry.parent))
    end
    for _ = 1, #entries do
      above = by_name[above.parent]
      if not above then break end
      if above == entry then
        source.blame(entry, ("its parent '%s' closes a cycle"):format(entry.parent))
      end
    end
    table.insert(entry.parent and by_name[entry.parent].children or roots, entry)
  end
  return roots
end

---Returns the entries that are not hidden, each before its children.
---@param options { paths: string[]?, settings: string[]? }
---@return earl.Listed[]
function M.list(options)
  local listed = {}
  local function add(entries, depth)
    for _, entry in ipairs(entries) do
      entry.depth = depth
      listed[#listed + 1] = not entry.declared.hidden and entry or nil
      add(entry.children, depth + 1)
    end
  end
  add(plant(library.load({ patterns = options.paths, set = options.settings })), 0)
  return listed
end

local sections = {
  { title = "Metrics", pattern = true, metric = true },
  { title = "Metrics that depend on the trace", template = true },
  { title = "Properties", property = true },
  { title = "Compound events", compound = true },
}

---Returns the tree of all names and titles.
---@param options earl.CatalogOptions
---@return string
function M.tree(options)
  local screen, listed, lines, width = options.screen, M.list(options), {}, 0
  for _, entry in ipairs(listed) do
    width = math.max(width, 2 * entry.depth + #entry.declared.name + 4)
  end
  for _, section in ipairs(sections) do
    ---@type string?
    local heading = (#lines > 0 and "\n" or "") .. screen:paint("strong", section.title)
    for _, entry in ipairs(listed) do
      if section[entry.kind] then
        lines[#lines + 1], heading = heading, nil
        local name = ("  "):rep(entry.depth + 1) .. format.clean(entry.declared.name)
        local title = format.clean(entry.declared.title or "")
        title = format.cut(title, math.max(screen.columns - width, 10))
        lines[#lines + 1] = title == "" and name
          or format.pad(name, width) .. screen:paint("faint", title)
      end
    end
  end
  lines[#lines + 1] = "\n" .. screen:note("`earl patterns NAME` explains one.")
  return table.concat(lines, "\n")
end

---Returns "NAME=VALUE" for each parameter, in order.
---@param entry earl.Entry
---@return string[]
function M.settings_of(entry)
  local settings = {}
  for name, value in pairs(entry.parameters) do
    settings[#settings + 1] = ("%s.%s=%s"):format(entry.declared.name, name, value)
  end
  table.sort(settings)
  return settings
end

---Returns the labels and texts that set a declaration apart; a text may be missing.
---@param entry earl.Listed
---@return { [1]: string, [2]: string? }[]
local function facts_of(entry)
  local declared, children = entry.declared, {}
  for _, child in ipairs(entry.children) do
    children[#children + 1] = not child.declared.hidden and child.declared.name or nil
  end
  local is_measured = entry.kind == "pattern" or entry.kind == "metric"
  local on = declared.on or declared.root
  return {
    { "Unit", is_measured and (entry.unit or "seconds") or nil },
    { "Part of", entry.parent },
    { "Includes", table.concat(children, ", ") },
    { "On", declaration.kind(on) and on.name or on },
    { "Metric", declared.metric },
    { "Parameters", table.concat(M.settings_of(entry), ", ") },
    { "Advice", declared.advice },
    { "Source", entry.position },
  }
end

---Returns one declaration's definition, advice and source. Raises if there is none of that name.
---@param name string
---@param options earl.CatalogOptions
---@return string
function M.explain(name, options)
  local screen, by_name = options.screen, {}
  for _, each in ipairs(M.list(options)) do
    by_name[each.declared.name] = each
  end
  local entry = by_name[name]
  if not entry then
    local hint = library.is_cause_metric(name) and "; causes.md defines the metrics of root causes"
    core.misuse(
      ("the library has no pattern '%s'%s"):format(name, hint or core.hint(name, by_name))
    )
  end
  local declared = entry.declared
  local heading = format.clean(declared.title and ("%s (%s)"):format(declared.title, name) or name)
  local lines = { screen:paint("strong", heading) }
  lines[2] = declared.description and screen:prose(format.clean(declared.description))
  lines[#lines + 1] = ""
  for _, fact in ipairs(facts_of(entry)) do
    for i, line in ipairs(format.wrap(format.clean(fact[2] or ""), screen:width(120) - 12)) do
      lines[#lines + 1] = screen:paint("accent", format.pad(i == 1 and fact[1] or "", 12)) .. line
    end
  end
  lines[#lines + 1] = ""
  for line in (entry.source or ""):gsub("^\u{FEFF}", ""):gmatch("([^\n]*)\n?") do
    lines[#lines + 1] = format.clean((line:gsub("\r$", ""):gsub("\t", "  ")))
  end
  return table.concat(lines, "\n")
end

return M
