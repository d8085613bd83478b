-- The server of `earl view`: whom it answers, and what it refuses.
local H = require "harness"
local Server = require "server"
local late_run = require "late_run"

local RUN = late_run()
local SCENE = { from = 0, to = 100, lanes = "0,1", columns = 100 }

local function with(terms, changes)
  local all = {}
  for _, source in ipairs({ terms, changes }) do
    for key, value in pairs(source) do
      all[key] = value or nil
    end
  end
  return all
end

local function still_answers(server)
  H.equal(#server:ask("scene", SCENE).lanes, 2)
end

H.test("it listens on loopback alone, with a new token each time", function()
  local first <close> = Server.start(RUN)
  local second <close> = Server.start(RUN)
  assert(#first.token == 32 and first.token ~= second.token)
  H.equal(second:get(first:path("")), 403)
  local addresses = {}
  for _, table in ipairs({ "/proc/net/tcp", "/proc/net/tcp6" }) do
    local listening = ("(%%x+):%04X %%x+:0000 0A"):format(first.port)
    for address in H.shell("cat " .. table):gmatch(listening) do
      addresses[#addresses + 1] = address
    end
  end
  H.equal(addresses, { "0100007F" })
end)

H.test("--port chooses the port, and a busy one is an error", function()
  local port
  do
    local server <close> = Server.start(RUN, "--port", "0")
    port = server.port
    local _, err, status = H.earl("view", RUN, "--port", port)
    H.equal(status, 1)
    H.contains(err, "cannot listen on port " .. port)
  end
  local server <close> = Server.start(RUN, "--port", port)
  H.equal(server.port, port)
  H.equal(select(3, H.earl("view", RUN, "--port", "65536")), 2)
end)

H.test("a request without the token is refused", function()
  local server <close> = Server.start(RUN)
  local token = server.token
  local wrong = token:sub(1, -2) .. (token:sub(-1) == "0" and "1" or "0")
  for _, query in ipairs({
    "",
    "?token",
    "?token=",
    "?token=" .. wrong,
    "?token=" .. token:sub(2),
    "?token=" .. token .. "0",
  }) do
    for _, path in ipairs({ "/", "/runtime", "/missing" }) do
      local status, body = server:get(path .. query)
      H.equal({ status, body }, { 403, "the address lacks the token that this earl view printed" })
    end
  end
  H.contains(select(2, server:get(server:path(""))), '"served":true')
end)

H.test("a foreign Host is refused, and a loopback one may have any port", function()
  local server <close> = Server.start(RUN)
  for host, status in pairs({
    ["localhost:9"] = 200,
    ["LOCALHOST"] = 200,
    ["127.0.0.1:8080"] = 200,
    ["[::1]:80"] = 200,
    ["example.invalid"] = 403,
    ["localhost.example.invalid"] = 403,
    ["127.0.0.1.example.invalid:80"] = 403,
    ["localhost:80@example.invalid"] = 403,
    [""] = 403,
  }) do
    H.equal(server:get(server:path("runtime"), "-H", "Host:" .. host), status, host)
  end
  still_answers(server)
end)

H.test("a request of an absurd size is refused, and the server survives", function()
  local server <close> = Server.start(RUN)
  local path, long, body = server:path("runtime"), ("x"):rep(60000), H.temp()
  H.write(body, ("x"):rep(4 << 20))
  H.equal(server:get(path .. "&more=" .. long), 414)
  H.equal(server:get(path, "-H", "More: " .. long), 431)
  H.equal(server:get(path, "-X", "GET", "-H", "Content-Length: 1000000000000"), 400)
  H.equal(server:get(path, "-X", "GET", "--data-binary", "@" .. body), 400)
  H.equal(server:get(path, "--data-binary", "@" .. body), 405)
  still_answers(server)
end)

H.test("it serves no file", function()
  local server <close> = Server.start(RUN)
  for _, name in ipairs({ "README.md", "../README.md", "index.html", RUN:sub(2) }) do
    H.equal(server:get(server:path(name)), 404, name)
  end
end)

H.test("a term that is malformed or past its limit is named", function()
  local server <close> = Server.start(RUN)
  local search = { region = "work", longest = 0, backward = 0, from = 0, to = 1 }
  for _, case in ipairs({
    { "scene", SCENE, "columns", { 0, 2049, 1.5, "nan", "1e99", false } },
    {
      "scene",
      SCENE,
      "lanes",
      { "", "2", "0,0", "0,", "-1", "0**", "99999999999999999999", false },
    },
    { "scene", SCENE, "from", { -1, "inf", "os.exit()", "" } },
    { "range", { from = 5, to = 6 }, "to", { 4, "1e300", false } },
    {
      "details",
      {},
      "object",
      {
        "visit.0",
        "visit.9.0",
        "visit.0.999",
        "wait.0.0",
        "message.0.0",
        "trace.0.0",
        "visit.0.0.0",
      },
    },
    { "search", search, "region", { "", false } },
    { "search", search, "beyond", { "wait.1.0" } },
    { "runtime", { change = 0.5 }, "callpath", { -1, 999, false } },
    { "runtime", { callpath = 1 }, "change", { -1, 1e9, "return 1" } },
  }) do
    local question, terms, key, values = table.unpack(case)
    for _, value in ipairs(values) do
      local status, body = server:get(server:path(question, with(terms, { [key] = value })))
      H.equal(status, 400, key .. "=" .. tostring(value))
      H.contains(body, ("'%s' takes"):format(key))
    end
  end
  still_answers(server)
end)

-- The pattern notes each visit of the first prediction, and holds it up until the client has left.
-- Predictions take turns, so the second is answered only once the first has stopped.
H.test("a question is cancelled when its client leaves", function()
  local VISITS, run = 10000, require("earl.test").trace()
  for i = 1, VISITS do
    run:rank(0):call("f", 2 * i, 2 * i + 2)
  end
  local pattern, log, release = H.temp(".lua"), H.temp(), H.temp()
  H.write(log, "")
  H.write(
    pattern,
    ([[return require("earl").pattern { name = "slow", unit = "count", on = "visit",
      detect = function(visit)
        if visit.duration ~= 6 then return end
        io.open(%q, "a"):write("."):close()
        repeat until os.rename(%q, %q)
      end }]]):format(log, release, release)
  )
  local server <close> = Server.start(run:write(H.temp()), "--pattern", pattern, "-j", "1")
  for seconds = 1, 6 do
    server:get(
      server:path("runtime", { callpath = 0, change = 3 }),
      "--max-time",
      0.1 * 2 ^ seconds
    )
    if H.read(log) ~= "" then break end
  end
  H.write(release, "")
  H.equal(server:ask("runtime", { callpath = 0, change = 0.5 }).runtime, VISITS)
  assert(#H.read(log) > 0 and #H.read(log) < VISITS / 2, #H.read(log))
end)
