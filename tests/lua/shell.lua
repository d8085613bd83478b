-- Scripts, expressions and piped input.
local H = require "harness"

local STENCIL = H.fixture("stencil")

local function piped(input, ...)
  return H.shell(H.command(...) .. " <" .. H.quote(H.write(H.temp(), input)))
end

local function typed(input)
  local out, err, status = piped(input, "repl")
  H.equal({ err, status }, { "", 0 })
  return out
end

H.test("eval prints the values of an expression or a chunk", function()
  H.equal(H.output("eval", "trace:messages():count()", STENCIL), "280\n")
  H.equal(H.output("eval", "-1, 'a b', nil, 0.5"), "-1\ta b\tnil\t0.5\n")
  H.equal(H.output("eval", "local x = 6 return x * 7"), "42\n")
  H.equal(H.output("eval", "x = 6; x * 7 -- the answer"), "42\n")
  H.equal(H.output("eval", "-- nothing; really"), "")
  H.equal(H.output("eval", "{1, 'two', x = {y = true}}"), '{ 1, "two", x = { y = true } }\n')
end)

H.test("print lays out tables, and leaves the rest to Lua", function()
  H.equal(H.output("eval", "print({1, 2}, 'a', nil, 1e100)"), "{ 1, 2 }\ta\tnil\t1e+100\n")
  local out = H.output("eval", "print(trace.regions) print(trace[1])", STENCIL)
  H.equal(select(2, out:gsub("\n", "")), 1 + 255 + 1)
end)

H.test("a script gives one result however it was saved", function()
  local script =
    "#!/usr/bin/env earl\n-- Größe\nlocal text = [[\nnaïve\ncafé]]\nprint(text, #text, #trace.locations)\n"
  local folder = H.temp(" my scripts é; 100%?")
  H.shell("mkdir " .. H.quote(folder))
  for name, text in pairs({
    plain = script,
    bom = "\u{FEFF}" .. script,
    crlf = script:gsub("\n", "\r\n"),
    ["bom and crlf"] = "\u{FEFF}" .. script:gsub("\n", "\r\n"),
    cr = script:gsub("\n", "\r"),
    ["no final newline"] = script:sub(1, -2),
  }) do
    local path = H.write(("%s/%s è.lua"):format(folder, name), text)
    H.equal(H.output("run", path, STENCIL), "naïve\ncafé\t12\t12\n", name)
    H.equal(piped(text, "run", "-", STENCIL), "naïve\ncafé\t12\t12\n", name)
  end
  H.write(folder .. "/beside.lua", "\u{FEFF}return 'found'\r\n")
  H.equal(H.output("run", H.write(folder .. "/main.lua", "print((require 'beside'))")), "found\n")
end)

H.test("a script gets its arguments, and the options that earl does not know", function()
  local path = H.write(H.temp(), "#!/usr/bin/env earl\nprint(arg[0], #arg, ...)")
  H.equal(
    H.output("run", path, STENCIL, "a b", "-j", "1", "--top", "-5", "--", "-q"),
    path .. "\t4\ta b\t--top\t-5\t-q\n"
  )
  H.equal(H.output(path, STENCIL, "x"), path .. "\t1\tx\n")
end)

H.test("a script may open more traces", function()
  local code = "local other <close> = earl.open('%s') return #trace.processes, #other.processes"
  H.equal(H.output("eval", code:format(H.fixture("mixed")), STENCIL), "6\t8\n")
end)

H.test("an error shows the user's lines, and none of earl's", function()
  local path = H.write(
    H.temp(".lua"),
    "local function ask()\n  local plot = trace:timeline{by = 'x'}\nend\nask()\n"
  )
  local out, err, status = H.earl("run", path, STENCIL)
  H.equal({ out, status }, { "", 1 })
  H.equal(
    err,
    table.concat({
      ('earl: %s:2: by is "activity" or "region"'):format(path),
      "    2 | local plot = trace:timeline{by = 'x'}",
      ("  called from %s:4: ask()\n"):format(path),
    }, "\n")
  )
end)

H.test("exit statuses are honest", function()
  for code, expected in pairs({
    ["os.exit(5)"] = 5,
    ["os.exit(false)"] = 1,
    ["os.exit(true) error('never')"] = 0,
    ["pcall(os.exit, 4) os.exit(0)"] = 4,
    ["coroutine.wrap(os.exit)(6)"] = 6,
    ["error({code = 1})"] = 1,
    ["error()"] = 1,
    ["for"] = 1,
    ["local function f() return f() + 1 end f()"] = 1,
  }) do
    H.equal(select(3, H.earl("eval", code)), expected, code)
  end
  H.contains(select(2, H.earl("eval", "error({code = 1})")), "{ code = 1 }")
  H.contains(select(2, H.earl("run", "missing.lua")), "missing.lua: No such file")
  H.contains(select(2, H.earl("run", "tests")), "tests: Is a directory")
end)

H.test("-o takes all that a script writes", function()
  local path = H.temp(".txt")
  H.equal(H.output("eval", "io.write('a') print('b') return 'c'", "-o", path), "")
  H.equal(H.read(path), "ab\nc\n")
end)

H.test("piped input has no prompt, goes on after an error, and then fails", function()
  H.equal(
    { piped("\u{FEFF}1 + 1\r\nerror('oops')\r\n'last'", "repl") },
    { "2\nlast\n", "error: oops\n    1 | error('oops')\n", 1 }
  )
  local _, err, status = piped("if true then\n", "repl")
  H.equal(status, 1)
  H.contains(err, "'end' expected")
end)

H.test("locals last, and behave as in one chunk", function()
  H.equal(typed("local n = 0 function inc() n = n + 1 end\ninc()\ninc()\nn\n"), "2\n")
  H.equal(
    typed("local a = 1\nlocal function get() return a end\nlocal a = 2\nget(), a\n"),
    "1\t2\n"
  )
  H.equal(typed("x = 1\nlocal x\nx\n_G.x\n"), "nil\n1\n")
  H.equal(typed("do local inner = 1 end\ninner\n"), "nil\n")
  H.equal(typed("local k <const> = 5 -- five\nk\n"), "5\n")
  H.equal(typed("local f <close> = io.tmpfile()\nio.type(f)\n"), "file\n")
  H.equal(typed("local a, b = 3, 4; a * b\na\n"), "12\n3\n")
  H.equal(typed("'abc'\n:upper()\nnil\n_\n"), "abc\nABC\nnil\nABC\n")
  local many = {}
  for i = 1, 300 do
    many[i] = ("local v%d = %d\n"):format(i, i)
  end
  H.equal(typed(table.concat(many) .. "v1 + v300\n"), "301\n")
end)

H.test("a method alone never goes on from an earlier value than the line before", function()
  local out, err = piped("'stale'\nlocal word = 'new'\n  :upper()\n'open\n1\n", "repl")
  H.equal(out, "stale\n1\n")
  H.contains(err, "unexpected symbol near ':'")
  H.contains(err, "unfinished string")
end)

H.test("unfinished input continues", function()
  H.equal(
    typed("1 +\n2\n[[a\nb]]\nmath.max(1,\n5)\nx =\n7\nx\n{\n1\n}\n"),
    "3\na\nb\n5\n7\n{ 1 }\n"
  )
end)

H.test("eval writes a value in the format that the name of its output implies", function()
  local function written(code, extension)
    local path = H.temp(extension)
    H.output("eval", code, STENCIL, "-o", path)
    return H.read(path)
  end
  local function direct(code)
    return H.output("eval", "io.write(" .. code .. ") return", STENCIL)
  end
  H.equal(written("trace:messages()", ".csv"), direct("trace:messages():csv()"))
  H.equal(written("trace:profile()", ".JSON"), direct("trace:profile():json()"))
  H.contains(written("trace:messages():by('sender')", ".csv"), "sender,count")
  H.contains(written("trace:messages():stats('bytes')", ".json"), '"count": 280')
  H.contains(written("trace:messages():plot()", ".svg"), "</svg>")
  H.contains(written("trace:result()", ".html"), "</html>")
  H.equal(written("#trace", ".json"), "7924\n")
  local _, err, status = H.earl("eval", "trace[1]", STENCIL, "-o", H.temp(".csv"))
  H.equal({ err, status }, { "earl: this event cannot be written as csv\n", 1 })
end)

H.test("a status that the system would cut to 0 stays a failure", function()
  H.equal(select(3, H.earl("eval", "os.exit(256)")), 255)
end)
