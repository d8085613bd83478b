-- Drives headless Chromium through the DevTools protocol, over a pair of pipes.
local H = require "harness"
local formats = require "formats"

local Browser = {}
Browser.__index = Browser

local function encode(value)
  if type(value) == "string" then
    return '"'
      .. value:gsub('[%c"\\]', function(character)
        return ("\\u%04x"):format(character:byte())
      end)
      .. '"'
  end
  if type(value) ~= "table" then return tostring(value) end
  local members = {}
  for key, item in pairs(value) do
    members[#members + 1] = encode(key) .. ":" .. encode(item)
  end
  return "{" .. table.concat(members, ",") .. "}"
end

-- Reads one message, and notes it if it tells of a problem, a request or the end of loading.
function Browser:receive()
  local characters = {}
  repeat
    characters[#characters + 1] = self.replies:read(1)
      or error("Chromium ended:\n" .. H.read(self.log))
  until characters[#characters] == "\0"
  local text = table.concat(characters, "", 1, #characters - 1)
  local message = formats.json(text)
  local method = message.method
  if
    method == "Runtime.exceptionThrown"
    or method == "Runtime.consoleAPICalled"
    or method == "Log.entryAdded"
  then
    table.insert(self.problems, text)
  elseif
    method == "Network.requestWillBeSent" and not message.params.request.url:find("^data:")
  then
    table.insert(self.requests, message.params.request.url)
  end
  self.loaded = self.loaded or method == "Page.loadEventFired"
  return message
end

function Browser:call(method, params)
  self.id = self.id + 1
  self.commands:write(
    encode({ id = self.id, method = method, params = params, sessionId = self.session }),
    "\0"
  )
  self.commands:flush()
  while true do
    local message = self:receive()
    if message.id == self.id then return message.result or error(message.error.message) end
  end
end

-- Shows a file. `problems` and `requests` then list what it logs and what it asks for.
function Browser:open(path)
  self.problems, self.requests, self.loaded = {}, {}, false
  self:call("Page.navigate", { url = "file://" .. path })
  while not self.loaded do
    self:receive()
  end
end

function Browser:eval(expression)
  local reply = self:call("Runtime.evaluate", { expression = expression, returnByValue = true })
  if reply.exceptionDetails then error(expression .. ": " .. reply.result.description, 2) end
  return reply.result.value
end

-- An expression for the first element that matches a selector, and holds `text` if that is given.
function Browser.find(selector, text)
  return ("[...document.querySelectorAll(%s)].find((e) => e.textContent.includes(%s))"):format(
    encode(selector),
    encode(text or "")
  )
end

function Browser:text(selector, text)
  return self:eval(self.find(selector, text) .. ".textContent")
end

-- Clicks with the mouse, in the middle of such an element.
function Browser:click(selector, text)
  local element = self.find(selector, text)
  self:eval(element .. '.scrollIntoView({ block: "center" })')
  local box = self:eval(element .. ".getBoundingClientRect().toJSON()")
  for _, type in ipairs({ "mousePressed", "mouseReleased" }) do
    local x, y = box.x + box.width / 2, box.y + box.height / 2
    self:call(
      "Input.dispatchMouseEvent",
      { type = type, x = x, y = y, button = "left", clickCount = 1 }
    )
  end
end

function Browser:press(key)
  self:call("Input.dispatchKeyEvent", { type = "keyDown", key = key })
  self:call("Input.dispatchKeyEvent", { type = "keyUp", key = key })
end

-- Chromium ends when its pipe does.
function Browser:__close()
  self.commands:close()
  self.process:close()
  self.replies:close()
end

-- Returns the browser, or nil and the reason why there is none.
function Browser.start()
  if H.sanitized or H.emulator ~= "" then return nil, "the page is tested in the plain build" end
  local program = H.shell("command -v chromium chromium-browser google-chrome"):match("[^\n]+")
  if not program then return nil, "Chromium is not installed" end
  local commands, replies, log = H.temp(), H.temp(), H.temp()
  assert(os.execute(("mkfifo %s %s"):format(H.quote(commands), H.quote(replies))))
  local words = {
    "timeout 300",
    H.quote(program),
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking",
    "--disable-component-update --disable-sync --disable-extensions --no-startup-window",
    H.shell("id -u") == "0\n" and "--no-sandbox" or "", -- It will not start as root otherwise.
    "--window-size=1400,900 --remote-debugging-pipe --user-data-dir=" .. H.quote(H.temp()),
    ("3<%s 4>%s >%s 2>&1"):format(H.quote(commands), H.quote(replies), H.quote(log)),
  }
  local self = setmetatable({ id = 0, log = log, problems = {}, requests = {} }, Browser)
  self.process = assert(io.popen(table.concat(words, " ")))
  self.commands, self.replies = assert(io.open(commands, "w")), assert(io.open(replies))
  local target = self:call("Target.createTarget", { url = "about:blank" }).targetId
  self.session = self:call("Target.attachToTarget", { targetId = target, flatten = true }).sessionId
  for _, domain in ipairs({ "Page", "Runtime", "Log", "Network" }) do
    self:call(domain .. ".enable")
  end
  return self
end

return Browser
