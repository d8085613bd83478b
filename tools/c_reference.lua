-- Prints doc/c.md, the C reference, from the comments in include/earl/.

---The headers that the page starts with; the rest follow by name.
local leading = { "earl", "base", "trace", "object", "event", "definition", "filter", "select" }

---@return string[]
local function header_names()
  local names, listed = table.move(leading, 1, #leading, 1, {}), {}
  for _, name in ipairs(leading) do
    listed[name] = true
  end
  local listing <close> = assert(io.popen("LC_ALL=C ls include/earl"))
  for name in listing:read("a"):gmatch("([%w_]+)%.h") do
    names[#names + 1] = not listed[name] and name or nil
  end
  return names
end

---Puts a word that names something in C between backticks.
---@param word string
---@return string
local function mark(word)
  local before, name, after =
    word:match('^([("]*)(<?[Ee][Aa][Rr][Ll][_/][%w_/]+%.?h?>?%(?%)?)(.*)$')
  if not name or word:find("`") then return word end
  local stop = name:match("[^(]%)$") or name:match("[%w]%.$")
  if stop then
    name, after = name:sub(1, -2), stop:sub(2) .. after
  end
  return ("%s`%s`%s"):format(before, name, after)
end

---Turns a comment into Markdown. Its lists stay lists, and each labelled part starts a line.
---@param comment string
---@return string
local function prose(comment)
  local text = comment:gsub("^/%*+%s*", ""):gsub("%s*%*/$", ""):gsub("\n *%* *", "\n")
  text = text:gsub("([^\n])\n([^\n-])", "%1 %2"):gsub(":\n%-", ":\n\n-"):gsub("%S+", mark)
  for _, label in ipairs({ "Ownership", "Errors", "Threads" }) do
    text = text:gsub(" " .. label .. ":", "\\\n*" .. label .. ":*")
  end
  return text
end

---A declaration without the macros, which every function has, and laid out anew.
---@param code string
---@return string
local function declaration(code)
  if not code:find("^EARL_API") then return code end
  code = code:gsub("EARL_API%s+", ""):gsub("EARL_NODISCARD%s+", ""):gsub("%s*__attribute__%b()", "")
  code = code:gsub("%s+", " "):gsub("%* ", "*")
  local lines = {}
  for part in code:gmatch("[^,]+,?") do
    local fits = #lines > 0 and #lines[#lines] + #part <= 96
    lines[#lines + (fits and 0 or 1)] = (fits and lines[#lines] or #lines > 0 and "   " or "")
      .. part
  end
  return table.concat(lines, "\n")
end

---@param name string
---@return string summary The header's first sentence.
---@return string section
local function describe(name)
  local file <close> = assert(io.open("include/earl/" .. name .. ".h"))
  local intro, body = file:read("a"):match("^(/%*.-%*/)\n#ifndef %S+\n#define %S+\n(.*)#endif\n$")
  assert(intro, name .. ".h lacks its opening comment or its guard")
  local parts = { ("## earl/%s.h"):format(name), prose(intro) }
  for block in (body .. "\n"):gmatch("\n*(.-)\n\n") do
    local comment, code = block:match("^(/%*.-%*/)\n?(.*)$")
    code = code or block
    assert(comment or not code:find("^EARL_API"), "this lacks a contract: " .. code)
    if code:find("^#define EARL_VERSION") then code = "" end
    if code ~= "" and not code:find("^#i") and not code:find("^struct [%w_]+;$") then
      parts[#parts + 1] = "```h\n" .. declaration(code) .. "\n```"
    end
    parts[#parts + 1] = comment and prose(comment)
  end
  local summary = prose(intro):gsub("\n", " ")
  return summary:match("^(.-[.:])%s") or summary, table.concat(parts, "\n\n")
end

local rows, sections = {}, {}
for i, name in ipairs(header_names()) do
  local summary, section = describe(name)
  rows[i] = ("| [earl/%s.h](#earl%sh) | %s |"):format(name, name, (summary:gsub(":$", ".")))
  sections[i] = section
end

print([[
# C reference

Every declaration in `include/earl/`, with its contract. [embedding.md](embedding.md) shows how they
fit together. `make docs` writes this page from the headers.

| Header | Holds |
| --- | --- |]])
print(table.concat(rows, "\n") .. "\n\n" .. table.concat(sections, "\n\n"))
