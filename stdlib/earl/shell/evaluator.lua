-- The evaluator behind <earl/lua_shell.h>: scripts, expressions, and lines typed at a prompt.

local Scope = require "earl.shell.scope"
local errors = require "earl.shell.errors"
local guesses = require "earl.guesses"
local screens = require "earl.display.screen"

---What lang/shell.c provides.
---@class earl.shell.Host
---@field write fun(text: string)
---@field warn fun(text: string)
---@field screen fun(): integer, integer, boolean Columns, rows and colour.
---@field unfinished fun(now?: boolean): boolean Returns the state before.
---@field exit fun(status?: integer|boolean)
---@field watch_coroutine fun() Lets an interrupt stop the running coroutine.

---@class earl.shell.Evaluator
---@field host earl.shell.Host
---@field scope earl.shell.Scope
---@field pending string The lines of an unfinished statement.
---@field inputs integer
---@field has_value? boolean Whether the last line that ran was an expression.
local Evaluator = {}
Evaluator.__index = Evaluator

---Runs a chunk of the user's, and shows what it returns, as IPython would if `at_prompt`.
---@param chunk function
---@param at_prompt boolean
function Evaluator:show_results(chunk, at_prompt)
  guesses.is_typed = true
  local values = table.pack(chunk())
  if values.n == 0 then return end
  if at_prompt and values[1] ~= nil then rawset(_G, "_", values[1]) end
  self.host.write(require("earl.shell.output").text(values))
end

---Names a piece of typed code, so that errors can quote it.
---@param code string
---@return string chunk_name
function Evaluator:name_input(code)
  self.inputs = self.inputs + 1
  local name = "=input " .. self.inputs
  errors.remember(name, code)
  return name
end

---@param message? string
---@return boolean
local function ends_early(message)
  return message ~= nil and message:find("<eof>$") ~= nil and not message:find("unfinished string")
end

---Splits code into statements and the `return` of the expression, if any, that ends it.
---@param code string
---@return string? statements Nil if the code is faulty or unfinished.
---@return string ending Or else the message of `load`.
local function parse(code)
  -- With a variable to close, `return f()` is no tail call, and errors still find the user's line.
  local RETURN = " local earl_frame <close> = nil return "
  local is_expression, expression_problem = load(RETURN .. code, "=input", "t")
  if is_expression then return "", RETURN .. code end
  local is_chunk, problem = load(code, "=input", "t")
  if not is_chunk and ends_early(expression_problem) then return nil, expression_problem or "" end
  if problem and ends_early(problem) and problem:find(" expected ") then return nil, problem end
  for found in code:gmatch(is_chunk and ";()" or "[;\n]()") do
    local cut = found --[[@as integer]]
    local head, tail = code:sub(1, cut - 1), code:sub(cut)
    local ends_in_value = tail:find("%S") and load("return " .. tail)
    -- A comment would swallow the stray bracket too.
    if ends_in_value and load(head .. " local _") and not load(head .. " )") then
      return head, RETURN .. tail
    end
  end
  if is_chunk then return code, "" end
  -- Of two complaints, the one about an expression is the apter unless that ended before the fault.
  local is_statement = Scope.keywords[code:match("^%s*([%w_]+)")]
    or tostring(expression_problem):find("<eof>'? expected")
  return nil, is_statement and problem or expression_problem or ""
end

---Runs an expression or a chunk, and shows what it returns.
---@param code string
function Evaluator:eval(code)
  local name = self:name_input(code)
  local statements, ending = parse(code)
  if not statements then error(errors.of_syntax(ending, name), 0) end
  self:show_results(assert(load(statements .. ending, name, "t")), false)
end

---@param path string
---@return string
local function read_script(path)
  local text, reason
  if path == "-" then
    text, reason = io.stdin:read("a")
  else
    local file <close>, problem = io.open(path, "rb")
    if not file then error("cannot open the script " .. problem, 0) end
    text, reason = file:read("a")
  end
  if not text then error(("cannot read the script %s: %s"):format(path, reason), 0) end
  return (text:gsub("^\u{FEFF}", ""):gsub("\r\n?", "\n"):gsub("^#[^\n]*", ""))
end

---Runs a script, with its folder first on the path of `require`.
---@param path string
---@param ... string
function Evaluator:run(path, ...)
  local name, text = path == "-" and "=stdin" or "@" .. path, read_script(path)
  errors.remember(name, text)
  local chunk, problem = load(text, name, "t")
  if not chunk then error(errors.of_syntax(problem or "", name), 0) end
  local folder = path:match("^.*/") or "./"
  -- A searcher of its own, because package.path cannot hold a folder with ";" or "?" in its name.
  table.insert(package.searchers, 3, function(module)
    for _, ending in ipairs({ ".lua", "/init.lua" }) do
      local file = folder .. module:gsub("%.", "/") .. ending
      local found <close> = io.open(file)
      if found then return assert(loadfile(file, "t")), file end
    end
    return ("no file '%s%s.lua'"):format(folder, module)
  end)
  guesses.is_typed = false
  rawset(_G, "arg", { [0] = path, ... })
  chunk(...)
end

---Whether a line can only be the continuation of an expression.
---@param line? string
---@return boolean
local function continues(line)
  local start = (line or ""):match("^%s*(%S.*)") or ""
  local word = start:match("^[%w_]+")
  return word == "and" or word == "or" or start:find("^[:.+*/%%^<>=,&|][^:%d]") ~= nil
end

---Runs one complete piece of typed code.
---@param code string
---@return boolean finished False if the code needs more lines, and has not run.
function Evaluator:try(code)
  local bare = code:match("^%s*(%a+)%s*$")
  if (bare == "exit" or bare == "quit") and self.scope:variables()[bare] == nil then
    self.host.exit()
  end
  -- A method alone goes on from the value just shown, and a variable outlasts its line unclosed.
  local meant = self.has_value and code:gsub("^%s*(:[%a_])", "_%1") or code
  meant = meant:gsub("^(%s*local%s+[%w_]+)%s*<%s*close%s*>", "%1")
  local statements, ending = parse(meant)
  if not statements and ends_early(ending) then return false end
  local name = self:name_input(code)
  if not statements then error(errors.of_syntax(ending, name), 0) end
  local chunk, problem = self.scope:compile(statements, ending, name)
  if not chunk then error(errors.of_syntax(problem or "", name), 0) end
  self:show_results(chunk, true)
  self.has_value = ending ~= ""
  return true
end

---Takes lines from the prompt, and runs each statement as soon as it is complete.
---@param text? string Nil at the end of the input.
function Evaluator:enter(text)
  local code = self.host.unfinished(false) and self.pending or nil
  if not text then
    if not code then return end
    error(errors.of_syntax(select(2, parse(code)), self:name_input(code)), 0)
  end
  local lines = {}
  text = text:gsub("^\u{FEFF}", ""):gsub("\r\n?", "\n"):gsub("\n$", "")
  for line in (text .. "\n"):gmatch("(.-)\n") do
    lines[#lines + 1] = line
  end
  for i, line in ipairs(lines) do
    code = code and code .. "\n" .. line or line
    if not continues(lines[i + 1]) and self:try(code) then code = nil end
  end
  self.pending = code or ""
  self.host.unfinished(code ~= nil)
end

---@param raised any
---@return string
function Evaluator.describe(_, raised)
  return errors.describe(raised)
end

---@param trace earl.Trace
function Evaluator.adopt(_, trace)
  rawset(_G, "trace", trace)
end

---@param line string
---@return integer start
---@return string[] candidates
function Evaluator:complete(line)
  local before = self.host.unfinished() and self.pending .. "\n" or ""
  local start, candidates = require("earl.shell.complete")(before .. line, self.scope:variables())
  if start < #before then return #line, {} end
  return start - #before, candidates
end

function Evaluator:greet()
  self.host.write(require("earl.shell.banner")(rawget(_G, "trace"), screens.current()) .. "\n")
end

---Makes coroutines, which a signal cannot reach, ask now and then whether to stop.
---@param host earl.shell.Host
local function watch_coroutines(host)
  for _, name in ipairs({ "create", "wrap" }) do
    local start = coroutine[name]
    coroutine[name] = function(body)
      if type(body) ~= "function" then return start(body) end
      return start(function(...)
        host.watch_coroutine()
        return body(...)
      end)
    end
  end
end

---Sets up the globals of a shell, and returns its evaluator.
---@param host earl.shell.Host
---@return earl.shell.Evaluator
return function(host)
  screens.follow(host.screen)
  guesses.show_warning = host.warn
  watch_coroutines(host)
  rawset(os, "exit", host.exit)
  local write = io.write
  rawset(io, "write", function(...)
    host.write("") -- So that the host can take a progress bar out of the way.
    return write(...)
  end)
  rawset(_G, "earl", require "earl")
  rawset(_G, "help", require("earl").help)
  rawset(_G, "print", function(...)
    host.write(require("earl.display").printed(table.pack(...)) .. "\n")
  end)
  return setmetatable({ host = host, scope = Scope.new(), pending = "", inputs = 0 }, Evaluator)
end
