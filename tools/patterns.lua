-- Prints doc/patterns.md from the declarations of the standard library.

local catalog = require "earl.catalog"

---A part of the page, with one table.
---@alias earl.tools.Section { heading: string, column: string, rows: string[] }

---@param entry earl.Listed
---@param detail string? For the second column.
---@return string
local function row_of(entry, detail)
  local declared, settings = entry.declared, catalog.settings_of(entry)
  local text = { ("**%s.**"):format(declared.title), declared.description }
  text[#text + 1] = declared.advice and "*Try:* " .. declared.advice
  text[#text + 1] = settings[1] and ("Parameters: `%s`."):format(table.concat(settings, "`, `"))
  local name = ("[`%s`](../%s)"):format(declared.name, entry.file)
  return ("| %s | %s | %s |"):format(name, detail or "", table.concat(text, " "))
end

---@type earl.tools.Section[]
local sections = {}
local single = { heading = "Other metrics", column = "Unit", rows = {} }
local properties = { heading = "Properties", column = "Metric", rows = {} }

for _, entry in ipairs(catalog.list({})) do
  local unit = entry.kind == "template" and "any" or entry.unit or "seconds"
  if entry.kind == "property" then
    table.insert(properties.rows, row_of(entry, "`" .. entry.declared.metric .. "`"))
  elseif entry.depth == 0 and #entry.children == 0 then
    table.insert(single.rows, row_of(entry, unit))
  else
    local heading = ("%s (%s)"):format(entry.declared.title, unit)
    sections[#sections + 1] = entry.depth == 0
        and { heading = heading, column = "Part of", rows = {} }
      or nil
    table.insert(
      sections[#sections].rows,
      row_of(entry, entry.parent and "`" .. entry.parent .. "`")
    )
  end
end
table.move({ single, properties }, 1, 2, #sections + 1, sections)

print([[
# Patterns

Every metric and property of the standard library. `make docs` writes this page from their
declarations, and each name links to its source. `earl patterns NAME` shows the same in a terminal.

A metric includes its parts. `--only NAME` selects one, and `--set NAME.PARAMETER=VALUE` changes a
parameter. Every wait yields a finding; a property yields one from its `threshold`, a share of all
time. [metrics.md](metrics.md) has the exact rules, [causes.md](causes.md) the metrics of root causes,
and [writing-patterns.md](writing-patterns.md) shows how to add your own.]])
for _, section in ipairs(sections) do
  print(
    ("\n## %s\n\n| Name | %s | Definition |\n| --- | --- | --- |"):format(
      section.heading,
      section.column
    )
  )
  print(table.concat(section.rows, "\n"))
end
