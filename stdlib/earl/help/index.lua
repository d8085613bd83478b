-- Reads the doc comments of the embedded files. A function is public if its comment has an example.
-- So is a class that one mentions, less the fields whose text starts with "Internal".

local core = require "earl.core"

---@class earl.help.Slot
---@field name string
---@field type string
---@field optional boolean
---@field text string

---@class earl.help.Function
---@field class string Such as "earl.Trace", or "earl".
---@field name string
---@field signature string Such as "trace:visits(filter)".
---@field summary string
---@field text string All of the prose.
---@field example string
---@field params earl.help.Slot[]
---@field returns earl.help.Slot[]
---@field place string The chunk and line of its definition.

---@class earl.help.Class
---@field name string
---@field text string
---@field parent? string The class that it extends.
---@field is_model? boolean Whether it is a type of the event model.
---@field fields earl.help.Slot[]
---@field functions earl.help.Function[]

local index = {}

---Returns the name by which `core.class` knows a class: "team_member" for "earl.TeamMember".
---@param class_name string
---@return string
function index.short_name(class_name)
  return (class_name:gsub("^.*%.", ""):gsub("(%l)(%u)", "%1_%2"):lower())
end

---Splits an annotation into its type, in which brackets may hold spaces, and the rest.
---@param text string
---@return string type
---@return string rest
local function split_type(text)
  local masked = text:gsub("%b<>", function(part)
    return ("x"):rep(#part)
  end)
  for _, pair in ipairs({ "%b{}", "%b()", '%b""' }) do
    masked = masked:gsub(pair, function(part)
      return ("x"):rep(#part)
    end)
  end
  local length = #masked:gsub("[:,] ", "xx"):match("^%S*")
  return text:sub(1, length), (text:sub(length + 2):gsub("^# ?", ""))
end

---@param text string What follows `@param` or `@field`.
---@return earl.help.Slot
local function named_slot(text)
  local name, mark, rest = text:match("^([^%s?]+)(%??)%s*(.*)")
  local type_name, description = split_type(rest)
  return { name = name, type = type_name, optional = mark ~= "", text = description }
end

---@param text string What follows `@return`.
---@return earl.help.Slot
local function returned_slot(text)
  local type_name, rest = split_type(text)
  local name, description = rest:match("^([%l_]*)%s*(.*)")
  return { name = name, type = type_name, optional = false, text = description }
end

---Parses the lines of one comment, without their dashes.
---@param lines string[]
---@return table
local function parse_comment(lines)
  local comment = { params = {}, returns = {}, fields = {} }
  local prose, example, in_example, last = {}, {}, false, nil
  for _, line in ipairs(lines) do
    local tag, rest = line:match("^@(%a+)%s*(.*)")
    if line:find("^```") then
      in_example = line == "```lua"
    elseif in_example then
      example[#example + 1] = line
    elseif tag == "class" then
      comment.class, comment.parent = rest:match("^([%w_.]+):? *([%w_.]*)")
    elseif tag == "param" or tag == "return" or tag == "field" then
      last = tag == "return" and returned_slot(rest) or named_slot(rest)
      local is_hidden = last.name == "private"
        or last.name == "package"
        or last.text:find("^Internal")
        or last.name:find("^%[") and last.text == ""
      if not is_hidden then table.insert(comment[tag .. "s"], last) end
    elseif not tag and last then
      last.text = last.text .. " " .. line:gsub("^%s+", "")
    elseif not tag then
      prose[#prose + 1] = line
    end
  end
  comment.text = table.concat(prose, " "):gsub("%s+", " ")
  comment.example = example[1] and table.concat(example, "\n")
  return comment
end

---@type table<string, earl.help.Class>
local classes = {}

---@param name string
---@return earl.help.Class
local function class_named(name)
  classes[name] = classes[name] or { name = name, text = "", fields = {}, functions = {} }
  return classes[name]
end

---@param comment table
local function add_class(comment)
  local class = class_named(comment.class)
  if class.text == "" then class.text = comment.text end
  if comment.parent ~= "" then class.parent = comment.parent end
  table.move(comment.fields, 1, #comment.fields, #class.fields + 1, class.fields)
end

---@param comment table
---@param line string That of the definition.
---@param holders table<string, string> The class that each of the file's variables stands for.
---@param place string
local function add_function(comment, line, holders, place)
  local holder, mark, name = line:match("^function ([%w_.]+)([.:])([%w_]+)%(")
  if not holder then
    holder, mark, name = line:match("^([%w_.]+)(%.)([%w_]+) =")
  end
  if not holder then return end
  holder = holder:gsub("^core%.", "")
  local class = class_named(holders[holder] or holder == "earl" and holder or "earl." .. holder)
  local names = {}
  for _, param in ipairs(comment.params) do
    names[#names + 1] = param.name ~= "self" and param.name or nil
  end
  local receiver = class.name:find("%.%u") and index.short_name(class.name) or class.name
  comment.class, comment.name, comment.place = class.name, name, place
  comment.signature = ("%s%s%s(%s)"):format(receiver, mark, name, table.concat(names, ", "))
  comment.summary = comment.text:match("^(.-%.) [%u`]") or comment.text
  table.insert(class.functions, comment)
end

---@param path string
local function read_file(path)
  local lines, holders, number = {}, {}, 0
  for line in (core.files[path] .. "\n"):gmatch("(.-)\n") do
    number = number + 1
    if line:sub(1, 3) == "---" then
      lines[#lines + 1] = line:sub(4)
    elseif lines[1] then
      local comment = parse_comment(lines)
      lines = {}
      if comment.class then
        add_class(comment)
        holders[line:match("^local ([%w_]+)") or ""] = comment.class
      elseif comment.example then
        add_function(comment, line, holders, ("@%s:%d"):format(path, number))
      end
    end
  end
end

for _, path in ipairs(core.paths("")) do
  read_file(path)
end

---The classes that have public functions, and those that these take or return, by name.
---@type table<string, earl.help.Class>
index.classes = {}

---@param name string
local function publish(name)
  local class = classes[name]
  if not class or index.classes[name] then return end
  index.classes[name] = class
  table.sort(class.functions, function(a, b)
    return a.name < b.name
  end)
  publish(class.parent or "")
  local lists = { class.fields }
  for _, each in ipairs(class.functions) do
    table.move({ each.params, each.returns }, 1, 2, #lists + 1, lists)
  end
  for _, slots in ipairs(lists) do
    for _, slot in ipairs(slots) do
      for mentioned in (slot.type .. " " .. slot.text):gmatch("earl%.[%w_.]*%w") do
        publish(mentioned)
      end
    end
  end
end

for name, class in pairs(classes) do
  if class.functions[1] then publish(name) end
end

---Describes a member of the event model as an annotation would.
---@param field table From `core.fields`.
---@return earl.help.Slot
local function member_slot(field)
  local type_name = (field.target or field.cell) .. (field.list and "[]" or "")
  return { name = field.name, type = type_name, optional = false, text = field.description }
end

-- The event model describes its own members, so its words replace those of the stubs.
for _, each in ipairs(core.types()) do
  local class = class_named("earl." .. ("_" .. each.name):gsub("_(%l)", string.upper))
  publish(class.name)
  class.is_model = true
  class.text, class.fields =
    class.functions[1] and class.text ~= "" and class.text or each.description, {}
  for i, field in ipairs(core.fields(each.name)) do
    class.fields[i] = member_slot(field)
  end
end

---The public classes in the order of their names, and by their short names too.
---@type earl.help.Class[]
index.sorted = {}
---@type table<string, earl.help.Class>
index.by_short_name = {}
for _, class in pairs(index.classes) do
  table.insert(index.sorted, class)
end
table.sort(index.sorted, function(a, b)
  return a.name < b.name
end)
for _, class in ipairs(index.sorted) do
  local short = index.short_name(class.name)
  index.by_short_name[short] = index.by_short_name[short] or class
end

---Returns the function or field of a class that has some name.
---@generic T
---@param list T[]
---@param name string
---@return T?
function index.find(list, name)
  for _, each in ipairs(list) do
    if each.name == name then return each end
  end
end

---Returns the classes that describe the keys of a table of options.
---@param param earl.help.Slot
---@return earl.help.Class[]
function index.options_of(param)
  local found = {}
  for name in param.type:gmatch("earl%.[%w_.]+") do
    local class = index.classes[name]
    while class and not class.functions[1] and not class.is_model do
      found[#found + 1] = not index.find(found, class.name) and class or nil
      class = index.classes[class.parent]
    end
  end
  return found
end

---Returns the comment of a public function.
---@param value function
---@return earl.help.Function?
function index.of_function(value)
  local info = debug.getinfo(value, "S")
  for _, class in ipairs(index.sorted) do
    local holder = class.name == "earl" and core.earl or core.methods(index.short_name(class.name))
    for _, each in ipairs(class.functions) do
      if each.place == info.source .. ":" .. info.linedefined or holder[each.name] == value then
        return each
      end
    end
  end
end

return index
