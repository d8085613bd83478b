-- Runs one Lua test file, which gets this table from `require "harness"`. Prints TAP.
package.path = "tests/support/?.lua;" .. package.path

local H = {}
package.loaded.harness = H

H.build = assert(os.getenv("EARL_BUILD"), "run the tests with `make test`")
H.sanitized = (os.getenv("EARL_SANITIZE") or "") ~= ""
H.emulator = os.getenv("EARL_EMULATOR") or ""

local count, failures, names = 0, 0, 0
local Skip = {}

-- Runs `body` as one test.
function H.test(name, body)
  count = count + 1
  local ok, problem = xpcall(body, function(raised)
    return getmetatable(raised) == Skip and raised or debug.traceback(tostring(raised), 2)
  end)
  if ok then
    print(("ok %d - %s"):format(count, name))
  elseif getmetatable(problem) == Skip then
    print(("ok %d - %s # SKIP %s"):format(count, name, problem.reason))
  else
    failures = failures + 1
    print(("not ok %d - %s\n# %s"):format(count, name, (problem:gsub("\n", "\n# "))))
  end
  io.stdout:flush()
end

-- Ends the current test, visibly, without a verdict.
function H.skip(reason)
  error(setmetatable({ reason = reason }, Skip))
end

local function show(value)
  if type(value) ~= "table" or getmetatable(value) then
    return type(value) == "string" and ("%q"):format(value) or tostring(value)
  end
  local parts = {}
  for key, item in pairs(value) do
    parts[#parts + 1] = ("%s=%s"):format(key, show(item))
  end
  table.sort(parts)
  return "{" .. table.concat(parts, ", ") .. "}"
end

local function same(a, b)
  if a == b or type(a) ~= "table" or type(b) ~= "table" then return a == b end
  for key, item in pairs(a) do
    if not same(item, rawget(b, key)) then return false end
  end
  for key in pairs(b) do
    if rawget(a, key) == nil then return false end
  end
  return true
end

local function fail(what, format, ...)
  error((what and what .. ": " or "") .. format:format(...), 3)
end

-- Tables are compared by content.
function H.equal(found, expected, what)
  if not same(found, expected) then
    fail(what, "found %s, expected %s", show(found), show(expected))
  end
end

function H.near(found, expected, what)
  if not (found and math.abs(found - expected) <= 1e-15 + 1e-9 * math.abs(expected)) then
    fail(what, "found %s, expected %s", found, expected)
  end
end

function H.contains(text, part, what)
  if not tostring(text):find(part, 1, true) then
    fail(what, "%s is not in:\n%s", show(part), text)
  end
end

-- Requires `body(...)` to raise an error whose message holds `part`.
function H.raises(part, body, ...)
  local ok, message = pcall(body, ...)
  if ok or not tostring(message):find(part, 1, true) then
    fail(nil, "expected an error with %s, found %s", show(part), ok and "none" or message)
  end
end

-- A new path in the test file's own folder, which is removed afterwards.
function H.temp(suffix)
  names = names + 1
  return ("%s/%d%s"):format(os.getenv("TMPDIR"), names, suffix or "")
end

function H.read(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read("a")
end

function H.write(path, text)
  local file <close> = assert(io.open(path, "wb"))
  assert(file:write(text))
  return path
end

function H.quote(word)
  return "'" .. tostring(word):gsub("'", [['\'']]) .. "'"
end

-- Runs a shell command. Returns its stdout, its stderr and its exit status.
function H.shell(command)
  local err = H.temp(".err")
  local pipe = assert(io.popen(("{ %s\n} 2>%s"):format(command, H.quote(err))))
  local out = pipe:read("a")
  local _, how, status = pipe:close()
  return out, H.read(err), how == "exit" and status or 128 + status
end

-- The shell command that runs earl with these arguments.
function H.command(...)
  local words = { H.emulator, H.quote(H.build .. "/earl") }
  for _, word in ipairs({ ... }) do
    words[#words + 1] = H.quote(word)
  end
  return table.concat(words, " ")
end

-- Runs earl. Returns its stdout, its stderr and its exit status.
function H.earl(...)
  return H.shell(H.command(...))
end

-- Runs earl, which must succeed. Returns its stdout.
function H.output(...)
  local out, err, status = H.earl(...)
  if status ~= 0 then fail(nil, "%s ended with status %d:\n%s", H.command(...), status, err) end
  return out
end

-- The recorded traces. Each is a folder, and most hold Scalasca's figures.
H.fixtures = { "stencil" }
for name in H.shell("ls tests/fixtures"):gmatch("[^\n]+") do
  H.fixtures[#H.fixtures + 1] = name ~= "README.md" and name or nil
end

function H.fixture(name)
  return (name == "stencil" and "examples/" or "tests/fixtures/") .. name
end

dofile((...))
if failures > 0 then error(("%d of %d tests failed"):format(failures, count), 0) end
