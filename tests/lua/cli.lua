-- The command line: usage, exit statuses, output files and bad input.
local H = require "harness"

local STENCIL = H.fixture("stencil")

local function refused(status, message, ...)
  local out, err, found = H.earl(...)
  H.equal(found, status, H.command(...) .. "\n" .. err)
  H.equal(out, "")
  H.contains(err, message)
end

H.test("wrong usage ends with status 2 and says what was meant", function()
  refused(2, "name a command or a trace")
  refused(2, "did you mean 'analyze'?", "analyse", STENCIL)
  refused(2, "did you mean '--format'?", "analyze", STENCIL, "--fromat=csv")
  refused(2, "did you mean '--salvage'?", "info", "-salvage", STENCIL)
  refused(2, "--predict is not an option of 'info'", "info", STENCIL, "--predict")
  refused(2, "Try 'earl analyze --help'.", "analyze")
  refused(2, "'extra' is one argument too many", "info", STENCIL, "extra")
  refused(2, "--to needs a value: SECONDS", "analyze", STENCIL, "--to")
  refused(2, "--quiet takes no value", "analyze", STENCIL, "--quiet=yes")
  refused(2, "takes the code first", "eval", STENCIL, "#trace")
  refused(2, "where the trace belongs", "run", STENCIL, "examples/busiest.lua")
  refused(2, "'index' needs -o DIR", "index", STENCIL)
  refused(2, "'check' needs a limit", "check", STENCIL)
end)

H.test("a bad value is refused before the trace is read", function()
  for _, case in ipairs({
    { "--format", "xml", "text|csv|json|html|cubex" },
    { "--format", "chrome", "text|csv|json|html|cubex" },
    { "--reader", "fast", "earl|libotf2" },
    { "--from", "1,5", "a time such as" },
    { "--to", "nan", "a time such as" },
    { "--threads", "0", "a whole number" },
    { "--threads", "2.5", "a whole number" },
    { "--memory", "-1G", "a size such as" },
    { "--memory", "12 apples", "a size such as" },
    { "--within", "", "REGION" },
  }) do
    refused(2, case[1] .. " takes " .. case[3], "analyze", "missing", case[1], case[2])
  end
  refused(2, "--from lies after --to", "analyze", "missing", "--from", "2", "--to", "900ms")
  refused(2, "implies another format", "info", "missing", "-o", H.temp(".html"))
end)

H.test("names that the trace or the library lacks are wrong usage", function()
  refused(2, "mpi_latesender", "analyze", STENCIL, "--only", "mpi_latesnder")
  refused(2, "did you mean 'mpi_latesender'?", "patterns", "mpi_latesnder")
  refused(2, "metrics of root causes", "patterns", "delay")
  refused(2, "did you mean 'low_ipc.limit'?", "patterns", "--set", "low_ipc.limt=1")
  refused(2, "not NAME.PARAMETER=VALUE", "analyze", STENCIL, "--set", "limit")
  refused(2, "takes a number", "analyze", STENCIL, "--set", "low_ipc.limit=high")
  refused(1, "no parameter 'a.b'", "eval", "trace:analyze({ set = { ['a.b'] = 1 } })", STENCIL)
  refused(2, "the trace has 6 processes", "export", STENCIL, "--process", "2,4-6")
  refused(2, "a list such as 0,4-7", "export", STENCIL, "--process", "3-1")
end)

H.test("a file that is no trace ends with status 1 and its name", function()
  local anchor = H.read(STENCIL .. "/traces.otf2")
  for _, path in ipairs({
    H.temp(".otf2"),
    H.write(H.temp(".otf2"), ""),
    H.write(H.temp(".otf2"), anchor:sub(1, 20)),
    H.write(H.temp(".otf2"), "time,rank\n0.5,1\n"),
  }) do
    for _, command in ipairs({ "info", "analyze", "export", "repl" }) do
      refused(1, path, command, path)
    end
  end
end)

H.test("a message never holds a control character", function()
  refused(1, [[\x1b[2Jgone.otf2]], "info", "\27[2Jgone.otf2")
  refused(2, [['--a\x07']], "info", "--a\7")
end)

H.test("options stand anywhere, and in any spelling", function()
  local expected = H.output("analyze", STENCIL, "--format", "csv", "--from", "0.5", "--only", "mpi")
  H.contains(expected, "mpi_latesender")
  H.equal(
    H.output("--only=mpi", "-j1", "analyze", "--from=500ms", "--format=csv", "--", STENCIL),
    expected
  )
end)

H.test("the CSV is the same for any number of threads, either reader, and any memory", function()
  for _, name in ipairs({ "stencil", "mixed" }) do
    local function csv(...)
      return H.output("analyze", H.fixture(name), "--format", "csv", ...)
    end
    local expected = csv("-j", "1")
    H.contains(expected, "mpi_latesender")
    H.equal(csv("-j", "2"), expected)
    H.equal(csv("-j", "7"), expected)
    H.equal(csv("--reader", "libotf2"), expected)
    H.equal(csv("--memory", "16MiB", "--scratch", os.getenv("TMPDIR")), expected)
  end
end)

H.test("the name of the output implies its format", function()
  for extension, start in pairs({ [".json"] = "{", [".html"] = "<!", [".csv"] = "metric," }) do
    local path = H.temp(extension)
    H.equal(H.output("analyze", STENCIL, "-o", path), "")
    H.equal(H.read(path):sub(1, #start), start)
  end
  local path = H.temp(".json")
  H.output("export", STENCIL, "--no-waits", "-o", path)
  H.contains(H.read(path), "traceEvents")
end)

H.test("several -o write several files from one analysis", function()
  local trace, csv, json, other = H.fixture("stencil"), H.temp(".csv"), H.temp(".json"), H.temp()
  local out = H.output("analyze", trace, "-o", csv, "-o", "-", "-o", json)
  H.equal(out, H.output("analyze", trace))
  H.equal(H.read(csv), H.output("analyze", trace, "--format", "csv"))
  H.equal(H.read(json), H.output("analyze", trace, "--format", "json"))
  H.output("diff", json, trace, "--format", "json", "-o", csv, "-o", other)
  H.contains(H.read(csv), "metric,callpath,unit")
  H.contains(H.read(other), '"format": "earl-diff"')
  H.equal(select(3, H.earl("check", json, "--max=mpi=1%", "-o", csv, "-o", other)), 3)
  H.contains(H.read(csv), "\nmpi,seconds,max,")
  H.contains(H.read(other), "BROKEN")
end)

H.test("the name of a binary format that earl cannot write is wrong usage", function()
  local trace = H.fixture("stencil")
  for _, line in ipairs({ { "analyze", trace }, { "export", trace }, { "eval", "1" } }) do
    for _, extension in ipairs({ ".png", ".PDF", ".parquet" }) do
      local first, path = H.temp(), H.temp(extension)
      local _, err, status = H.earl("-o", first, "-o", path, table.unpack(line))
      H.equal({ status, io.open(first) or io.open(path) }, { 2 }, path)
      H.contains(err, path)
    end
  end
  for _, extra in ipairs({ { ".png", "--format=text" }, { ".log" } }) do
    local path = H.temp(extra[1])
    H.output("info", trace, "-o", path, extra[2])
    H.equal(H.read(path), H.output("info", trace))
  end
end)

H.test("only a prediction that was asked for needs the root causes", function()
  for _, option in ipairs({ "--only=visits", "--no-root-cause", "--causes=none" }) do
    H.contains(H.output("analyze", STENCIL, option, "--format=html"), "</html>")
    refused(2, "root causes", "analyze", STENCIL, option, "--predict")
  end
  H.contains(H.output("analyze", STENCIL, "--only=visits,delay", "--predict"), "Predicted")
end)

H.test("a failure leaves an earlier output as it was", function()
  local path = H.write(H.temp(".csv"), "earlier")
  refused(1, "missing", "analyze", "missing", "-o", path)
  refused(1, "cannot write 'nowhere/a.csv': No such", "analyze", "missing", "-o", "nowhere/a.csv")
  refused(1, "oops", "eval", "print('half') error('oops')", "-o", path)
  local _, err, status = H.shell(
    "export GCOV_PREFIX=$TMPDIR/counts; ulimit -f 1; " .. H.command("export", STENCIL, "-o", path)
  )
  H.equal(status, 1)
  H.contains(err, path)
  H.equal(H.read(path), "earlier")
end)

H.test("a full disk is a failure, and a closed pipe is quiet", function()
  for _, command in ipairs({ H.command("info", STENCIL), H.command("eval", "1"), H.command("-h") }) do
    local _, err, status = H.shell(command .. " >/dev/full")
    H.equal(status, 1)
    H.contains(err, "No space left")
  end
  local endless = H.command("eval", "while true do print('again') end")
  local out, err = H.shell("trap '' PIPE; " .. endless .. " | head -n 1")
  H.equal({ out, err }, { "again\n", "" })
end)

H.test("check tells a broken limit from a failure", function()
  H.equal(select(3, H.earl("check", STENCIL, "--max", "mpi_latesender=90%")), 0)
  local out, _, status = H.earl("check", STENCIL, "--max", "mpi_latesender=1ms")
  H.equal(status, 3)
  H.contains(out, "mpi_latesender")
end)

H.test("a window is never silently lost on a saved result", function()
  local saved = H.temp(".json")
  H.output("analyze", STENCIL, "--from", "0.5", "-o", saved)
  refused(2, "--from needs a trace", "check", saved, "--from", "0.6", "--max", "mpi=90%")
  refused(2, "--within needs a trace", "diff", saved, saved, "--within", "relax")
  local _, err, status = H.earl("diff", saved, STENCIL, "--from", "0.5")
  H.equal(status, 0)
  H.contains(err, "--from does not apply to the saved result")
end)

H.test("defects warn on stderr, and --strict refuses them", function()
  local path = H.fixture("eztrace-mixed")
  local out, err, status = H.earl("analyze", path, "--format", "csv")
  H.equal(status, 0)
  H.equal(out:find("warning"), nil)
  H.contains(err, "earl: warning: ")
  H.equal({ H.earl("analyze", path, "--format", "csv", "--quiet") }, { out, "", 0 })
  H.equal({ H.earl("analyze", path, "--format", "csv", "--quiet", "--salvage") }, { out, "", 0 })
  refused(1, "unmatched_sends", "info", path, "--strict")
end)

H.test("a salvaged result says that it is partial, even to those who asked for quiet", function()
  local folder = H.temp()
  H.shell(("cp -r %s %s && rm %s/traces/2.evt"):format(STENCIL, H.quote(folder), H.quote(folder)))
  refused(1, "--salvage", "analyze", folder)
  H.contains(H.output("analyze", folder, "--salvage", "-q"), "partial")
  for _, words in ipairs({ { "analyze", "--format=csv" }, { "export", "-j1" }, { "eval", "1" } }) do
    local _, err, status = H.earl(words[1], words[2], folder, "--salvage", "-q")
    H.equal(status, 0)
    H.contains(err, "partial")
  end
end)

H.test("--fix-clocks says how much it moved", function()
  local out, err = H.earl("info", H.fixture("eztrace-mixed"), "--fix-clocks", "--format", "json")
  H.contains(err, "earl: the repair of the clocks moved ")
  H.equal(out:match('"clock_violations": *(%d+)') or "0", "0")
end)

H.test("every example in the help runs", function()
  local folder = H.temp()
  H.shell(('mkdir %s && ln -s "$PWD/examples" %s/'):format(H.quote(folder), H.quote(folder)))
  local count = 0
  for command in H.output("--help"):match("Commands:(.-)\n\n"):gmatch("\n  (%a+)") do
    for line in H.output(command, "--help"):match("Examples:(.*)"):gmatch("\n  earl ([^\n]+)") do
      local whole = ("cd %s && exec %s %s"):format(H.quote(folder), H.command(), line)
      if command == "view" then
        local server <close> = require("server").run(whole)
        H.equal(server:get(server:path("")), 200, line)
      else
        local _, err, status = H.shell(whole)
        H.equal(status, 0, line .. "\n" .. err)
      end
      count = count + 1
    end
  end
  assert(count >= 20, count)
end)
