-- The pages that `help` shows.

local core = require "earl.core"
local format = require "earl.display.format"
local index = require "earl.help.index"

local help = {}

local MOST_MATCHES = 24

---A page under construction.
---@class earl.help.Page
---@field screen earl.Screen
---@field [integer] string
local Page = {}
Page.__index = Page

---@param text string
---@param style? string
---@param indent? string
function Page:prose(text, style, indent)
  if text ~= "" then self[#self + 1] = self.screen:prose(text:gsub("`", ""), style, indent) end
end

---@param text string
function Page:heading(text)
  if self[1] then self[#self + 1] = "" end
  self:prose(text, "strong")
end

---Lists terms, each with its meaning beside it, or below it where there is no room.
---@param terms { [1]: string, [2]: string }[]
---@param style? string
function Page:terms(terms, style)
  local width, most = 0, self.screen:width(120) * 2 // 5
  for _, term in ipairs(terms) do
    width = math.max(width, #term[1] <= most and #term[1] or 4)
  end
  local indent = (" "):rep(width + 4)
  for _, term in ipairs(terms) do
    local name = "  " .. self.screen:paint(style or "accent", term[1])
    local meaning = self.screen:prose(term[2]:gsub("`", ""), nil, indent)
    local beside = #term[1] <= width and meaning:sub(#term[1] + 3)
    self[#self + 1] = name .. (meaning == "" and "" or beside or "\n" .. meaning)
  end
end

---@param heading string
---@param slots earl.help.Slot[]
---@param introduction? string
function Page:slots(heading, slots, introduction)
  if not slots[1] then return end
  self:heading(heading)
  self:prose(introduction or "", nil, "  ")
  local terms = {}
  for i, slot in ipairs(slots) do
    local kind = slot.type .. (slot.optional and ", optional" or "")
    terms[i] = slot.name == "" and { kind, slot.text }
      or { slot.name, ("(%s) %s"):format(kind, slot.text) }
  end
  self:terms(terms)
end

---@param code string
function Page:example(code)
  self:heading("Example")
  for line in code:gmatch("[^\n]+") do
    self[#self + 1] = "  " .. self.screen:paint("code", line)
  end
end

---@param entry earl.help.Function
function Page:show_function(entry)
  self:heading(entry.signature)
  self:prose(entry.text, nil, "  ")
  self:slots("Takes", entry.params)
  for _, param in ipairs(entry.params) do
    for _, class in ipairs(index.options_of(param)) do
      self:slots("Keys of " .. class.name, class.fields, class.text)
    end
  end
  self:slots("Returns", entry.returns)
  self:example(entry.example)
end

---@param functions earl.help.Function[]
---@return { [1]: string, [2]: string }[]
local function summaries(functions)
  local terms = {}
  for i, entry in ipairs(functions) do
    terms[i] = { entry.signature, entry.summary }
  end
  return terms
end

---@param class earl.help.Class
function Page:show_class(class)
  self:heading(class.name)
  self:prose(class.text, nil, "  ")
  if class.parent then self:prose(("It is an %s too."):format(class.parent), nil, "  ") end
  self:slots("Members", class.fields)
  if class.functions[1] then
    self:heading(class.name == "earl" and "Functions" or "Methods")
    self:terms(summaries(class.functions))
  end
  local example = help.example_of(class) or class.functions[1] and class.functions[1].example
  if example then self:example(example) end
end

---@param class earl.help.Class
---@param field earl.help.Slot
function Page:show_member(class, field)
  self:heading(("%s.%s (%s)"):format(index.short_name(class.name), field.name, field.type))
  self:prose(field.text, nil, "  ")
  local example = help.example_of(class, field.name)
  if example then self:example(example) end
end

local TOUR = {
  {
    "Where is time lost, and why?",
    { "trace:result()", "The findings, the costliest first." },
    { "trace:why()", "The code and processes that make others wait." },
    { "trace:timeline()", "What each process does when." },
    { "trace:profile()", "Time by region." },
    { "trace:iterations()", "The steps of the main loop, and the slow ones." },
  },
  {
    "Select, group, sum and plot",
    { 'trace:visits{region = "^MPI_"}', "Also events, messages, collectives and waits." },
    { ':by("process"):sum("duration")', "A line that starts with : goes on from the last." },
    { ":plot()", 'Then :save("name.svg") keeps the picture.' },
  },
  {
    "Follow single events",
    { "e = trace[#trace // 2]", "Positions count from 1, in time order." },
    { "e.region, e.next, e:stack()", "Type e alone to see all of its members." },
  },
  {
    "Learn more",
    { "help(trace)", "The members and methods of any value." },
    { 'help "visits"', "A function, member, type, pattern or any word." },
  },
}

function Page:show_tour()
  self:prose("This is Lua 5.4. Tab completes, _ is the last result, Ctrl-C stops, Ctrl-D leaves.")
  for _, section in ipairs(TOUR) do
    self:heading(section[1])
    local terms = {}
    for i = 2, #section do
      terms[i - 1] = { format.pad(section[i][1], 30), section[i][2] }
    end
    self:terms(terms, "code")
  end
end

---Lists the functions and members that pass a test.
---@param passes fun(name: string, text: string): boolean
---@return { class: earl.help.Class, entry?: earl.help.Function, field?: earl.help.Slot }[]
local function matches(passes)
  local found = {}
  for _, class in ipairs(index.sorted) do
    for _, entry in ipairs(class.functions) do
      found[#found + 1] = passes(entry.name, entry.text) and { class = class, entry = entry } or nil
    end
  end
  for _, class in ipairs(index.sorted) do
    for _, field in ipairs(class.fields) do
      found[#found + 1] = passes(field.name, field.text) and { class = class, field = field } or nil
    end
  end
  return found
end

---@param heading string
---@param found { class: earl.help.Class, entry?: earl.help.Function, field?: earl.help.Slot }[]
---@param first integer
function Page:list(heading, found, first)
  if not found[first] then return end
  self:heading(heading)
  local terms = {}
  for i = first, math.min(#found, MOST_MATCHES) do
    local entry, field, class =
      found[i].entry, found[i].field, index.short_name(found[i].class.name)
    terms[#terms + 1] = entry and { entry.signature, entry.summary }
      or field and { class .. "." .. field.name, field.text }
  end
  self:terms(terms)
  if #found > MOST_MATCHES then
    self:prose(("… and %d more"):format(#found - MOST_MATCHES), "faint")
  end
end

---Returns what a name such as "visits", "trace:visits" or "event.send" may stand for.
---@param topic string
---@return { class: earl.help.Class, entry?: earl.help.Function, field?: earl.help.Slot }[]
local function named(topic)
  local holder, name = topic:match("^(.+)[.:]([%w_]+)$")
  local all = matches(function(candidate)
    return candidate == (name or topic)
  end)
  local own = {}
  for _, match in ipairs(holder and all or {}) do
    own[#own + 1] = index.short_name(match.class.name) == index.short_name(holder) and match or nil
  end
  return own[1] and own or all
end

---@param topic string
---@return fun(page: earl.help.Page)
local function look_up(topic)
  topic = topic:gsub("%s*[({].*$", ""):gsub("^[.:]", "")
  local class = index.classes[topic] or index.by_short_name[index.short_name(topic)]
  if class and not (topic:find("[.:]%l") and named(topic)[1]) then
    return function(page)
      page:show_class(class)
      page:list("See also", named(topic), 1)
    end
  end
  local found = named(topic)
  if found[1] then
    return function(page)
      local first = found[1]
      if first.entry then
        page:show_function(first.entry)
      else
        page:show_member(first.class, first.field)
      end
      page:list("See also", found, 2)
    end
  end
  for _, metric in ipairs(require("earl.shell.names").metrics()) do
    if metric == topic then
      return function(page)
        page[1] = require("earl.catalog").explain(topic, { screen = page.screen }):gsub("\n$", "")
      end
    end
  end
  found = matches(function(name, text)
    return (name .. " " .. text):lower():find(topic:lower(), 1, true) ~= nil
  end)
  local form = require("earl.guesses").form_for(topic)
  if not (found[1] or form) then core.check_name(topic, help.topics(), "help", "topic") end
  return function(page)
    if form then page:prose(("For '%s', write %s."):format(topic, form)) end
    page:list(("These mention '%s'"):format(format.clean(topic)), found, 1)
  end
end

---@param value any
---@return fun(page: earl.help.Page)
local function explain(value)
  local entry = type(value) == "function"
    and index.of_function(require("earl.guesses").unguarded[value] or value)
  if entry then
    return function(page)
      page:show_function(entry)
    end
  end
  local metatable = getmetatable(value)
  local name = value == core.earl and "earl" or type(metatable) == "table" and metatable.__name
  local class = index.classes[name or ""] or index.by_short_name[core.class(value) or ""]
  if not class then
    error(("this %s is none of earl's; help() gives a tour"):format(type(value)), 0)
  end
  return function(page)
    page:show_class(class)
  end
end

---Returns the page on a topic, which is laid out when it is shown.
---@param topic any
---@return table
function help.page(topic)
  local write = topic == nil and Page.show_tour
    or (type(topic) == "string" and look_up or explain)(topic)
  return setmetatable({}, {
    __name = "earl.Help",
    __tostring = core.display,
    __display = function(_, screen)
      local page = setmetatable({ screen = screen }, Page)
      write(page)
      return table.concat(page, "\n")
    end,
  })
end

---Returns the names that have a page.
---@return string[]
function help.topics()
  local names = require("earl.shell.names").metrics()
  for _, class in ipairs(index.sorted) do
    names[#names + 1] = (class.is_model or class.functions[1]) and index.short_name(class.name)
      or nil
  end
  matches(function(name)
    names[#names + 1] = name
    return false
  end)
  return names
end

---An expression for one object of each type that a trace of an MPI program has.
local SAMPLES = {
  trace = "trace",
  event = "trace[#trace // 2]",
  visit = "trace:visits()[2]",
  message = "trace:messages()[1]",
  collective = "trace:collectives()[1]",
  participant = "trace:collectives()[1].last",
  team = 'trace:select("team")[1]',
  team_member = 'trace:select("team_member")[1]',
  segment = "trace:critical_path()[1]",
  wait = "trace:waits():top(1)[1]",
  region = "trace:visits()[2].region",
  callpath = "trace:visits()[2].callpath",
  communicator = "trace:messages()[1].communicator",
}

---Returns code that shows an object of a type of the event model, or one of its members.
---@param class earl.help.Class
---@param member? string
---@return string?
function help.example_of(class, member)
  if not class.is_model then return nil end
  local name = index.short_name(class.name)
  member = member or class.fields[1].name
  if SAMPLES[name] then return ("print(%s.%s)"):format(SAMPLES[name], member) end
  for _, field in ipairs(core.fields("trace")) do
    if field.target == name then
      return ("for _, each in ipairs(trace.%s) do print(each.%s) end"):format(field.name, member)
    end
  end
end

return help
