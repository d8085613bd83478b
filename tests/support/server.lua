-- Runs `earl view`, and asks it through curl.
local H = require "harness"
local formats = require "formats"

local Server = {}
Server.__index = Server

-- Starts a shell command that ends in `earl view`, and waits for its address.
function Server.run(command)
  local self = setmetatable({ log = H.temp() }, Server)
  self.process = assert(io.popen(("exec 2>%s; echo $$; %s"):format(H.quote(self.log), command)))
  self.pid, self.url = self.process:read("l", "l")
  if not self.url then error(command .. " printed no address:\n" .. H.read(self.log), 2) end
  self.port, self.token = self.url:match("^http://127%.0%.0%.1:(%d+)/%?token=(%x+)$")
  return self
end

function Server.start(...)
  return Server.run("exec " .. H.command("view", ...))
end

-- Returns the status and the body. The status is 0 if there is no answer.
function Server:get(path, ...)
  local words =
    { "curl -q --silent --noproxy '*' --max-time 60 --globoff --path-as-is -w '%{http_code}'" }
  for _, word in ipairs({ ("http://127.0.0.1:%s%s"):format(self.port, path), ... }) do
    words[#words + 1] = H.quote(word)
  end
  local out = H.shell(table.concat(words, " "))
  return tonumber(out:sub(-3)), out:sub(1, -4)
end

-- The path of a question with its terms.
function Server:path(question, terms)
  local parts = { ("/%s?token=%s"):format(question, self.token) }
  for key, value in pairs(terms or {}) do
    local text = math.type(value) == "float" and ("%.17g"):format(value) or tostring(value)
    parts[#parts + 1] = key
      .. "="
      .. text:gsub("[^%w.,*-]", function(character)
        return ("%%%02X"):format(character:byte())
      end)
  end
  return table.concat(parts, "&")
end

function Server:ask(question, terms)
  local status, body = self:get(self:path(question, terms))
  H.equal(status, 200, body)
  return formats.json(body)
end

-- It must still be running, and end well.
function Server:__close()
  os.execute("kill " .. self.pid)
  local _, how, status = self.process:close()
  H.equal({ how, status }, { "exit", 0 }, H.read(self.log))
end

return Server
