-- Compiles what is typed at the prompt so that its locals last.
--
-- Each local of an earlier line lives on as an upvalue of some function. A new line is wrapped in a
-- function whose upvalues are joined to those, so closures and later lines share one variable. The
-- line ends by handing over a closure that mentions every name in it, and so holds its new locals.

---@class earl.shell.Scope
---@field private cells table<string, { holder: function, index: integer }>
local Scope = {}
Scope.__index = Scope

local KEYWORDS = {}
for word in
  ([[and break do else elseif end false for function goto if in local nil not or repeat
return then true until while]]):gmatch("%a+")
do
  KEYWORDS[word] = true
end

---@type table<string, true>
Scope.keywords = KEYWORDS

---@return earl.shell.Scope
function Scope.new()
  return setmetatable({ cells = {} }, Scope)
end

---Returns the distinct words of some code that could be variables.
---@param code string
---@return string[]
local function names_in(code)
  local names, seen = {}, { _ENV = true }
  for name in code:gmatch("[A-Za-z_][A-Za-z0-9_]*") do
    if not (seen[name] or KEYWORDS[name]) then names[#names + 1] = name end
    seen[name] = true
  end
  return names
end

---@param holder function
---@return table<string, integer>
local function upvalues_of(holder)
  local indices = {}
  for index = 1, debug.getinfo(holder, "u").nups do
    indices[debug.getupvalue(holder, index)] = index
  end
  return indices
end

---@param value any
---@return { holder: function, index: integer }
local function new_cell(value)
  local function holder()
    return value
  end
  return { holder = holder, index = 1 }
end

---Takes over the locals that `probe` can see.
---@param probe fun(): table<string, any>
function Scope:keep(probe)
  local indices = upvalues_of(probe)
  for name, index in pairs(indices) do
    if name ~= "_ENV" then self.cells[name] = { holder = probe, index = index } end
  end
  -- With the globals hidden, what else it sees are constants, which Lua folds into the code.
  if indices._ENV then debug.upvaluejoin(probe, indices._ENV, new_cell({}).holder, 1) end
  for name, value in pairs(probe()) do
    if not indices[name] then self.cells[name] = new_cell(value) end
  end
end

---Compiles statements, and an expression after them whose values the chunk returns.
---@param statements string
---@param ending string Empty, or a `return` statement.
---@param chunk_name string
---@return function? chunk
---@return string? problem
function Scope:compile(statements, ending, chunk_name)
  local known, mentions = { "earl_keep" }, {}
  for _, name in ipairs(names_in(statements .. " " .. ending)) do
    known[#known + 1] = self.cells[name] and name or nil
  end
  for i, name in ipairs(statements:find("local") and names_in(statements) or {}) do
    mentions[i] = name .. "=" .. name
  end
  local head = ("local %s = ... return function(...) "):format(table.concat(known, ","))
  local keep = (";earl_keep(function() return {%s} end)"):format(table.concat(mentions, ","))
  -- Without an ending, the statements may end in a comment, or in a `return` that nothing follows.
  local gap = ending == "" and "\n" or ""
  local wrapper, problem = load(head .. statements .. gap .. keep .. ending .. "\nend", chunk_name)
  if not wrapper then
    wrapper, problem = load(head .. statements .. ending .. "\nend", chunk_name)
  end
  if not wrapper then return nil, problem end
  local chunk = wrapper(function(closure)
    self:keep(closure)
  end)
  for name, index in pairs(upvalues_of(chunk)) do
    local cell = self.cells[name]
    if cell then debug.upvaluejoin(chunk, index, cell.holder, cell.index) end
  end
  return chunk
end

---Returns every variable with its value: the globals, and over them the locals.
---@return table<string, any>
function Scope:variables()
  local variables = {}
  for name, value in next, _G do
    variables[name] = value
  end
  for name, cell in pairs(self.cells) do
    variables[name] = select(2, debug.getupvalue(cell.holder, cell.index))
  end
  return variables
end

return Scope
