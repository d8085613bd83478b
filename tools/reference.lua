-- Prints doc/reference.md from the comments and descriptions that `help` shows.

local help = require "earl.help"
local index = require "earl.help.index"

---@param text string
---@return string
local function in_cell(text)
  return (text:gsub("|", "\\|"))
end

---@param heading string
---@param slots earl.help.Slot[]
local function print_slots(heading, slots)
  if not slots[1] then return end
  print(("\n| %s | Type | Meaning |\n| --- | --- | --- |"):format(heading))
  for _, slot in ipairs(slots) do
    local name = slot.name ~= "" and ("`%s%s`"):format(slot.name, slot.optional and "?" or "") or ""
    print(("| %s | `%s` | %s |"):format(name, in_cell(slot.type), in_cell(slot.text)))
  end
end

---@param entry earl.help.Function
local function print_function(entry)
  print(("\n### `%s`\n\n%s"):format(entry.signature, entry.text))
  local slots = table.move(entry.params, 1, #entry.params, 1, {})
  for _, returned in ipairs(entry.returns) do
    local name = ("→ " .. returned.name):gsub(" $", "")
    slots[#slots + 1] = { name = name, type = returned.type, text = returned.text }
  end
  print_slots("Argument, → result", slots)
  print(("\n```lua\n%s\n```"):format(entry.example))
end

print([[
<!-- Written by `make docs` from the comments in stdlib/ and the member tables in src/query/. -->
# Lua reference

Every function and member, as `help()` shows them at the prompt. In the examples, `trace` is
`examples/stencil`. A member of the type `seconds` is a number, and a missing link is `nil`.
]])

local links = {}
for i, class in ipairs(index.sorted) do
  links[i] = ("[%s](#%s)"):format(class.name:gsub("^earl%.", ""), class.name:lower():gsub("%.", ""))
end
print(table.concat(links, " ·\n"))

for _, class in ipairs(index.sorted) do
  print("\n## " .. class.name .. (class.text ~= "" and "\n\n" .. class.text or ""))
  if class.parent then print(("\nIt is an `%s` too."):format(class.parent)) end
  print_slots("Member", class.fields)
  local example = help.example_of(class)
  if example then print(("\n```lua\n%s\n```"):format(example)) end
  for _, entry in ipairs(class.functions) do
    print_function(entry)
  end
end
