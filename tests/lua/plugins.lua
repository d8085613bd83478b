-- Pattern files, as their authors meet them.

local H = require "harness"
local earl = require "earl"
local test = require "earl.test"

local STENCIL = H.fixture("stencil")

local TINY = [[
local earl = require "earl"

return earl.pattern {
  name = "tiny_messages",
  title = "Tiny messages",
  unit = "count",
  description = "Messages under 256 bytes, whose cost is mostly latency.",
  advice = "Pack them into fewer, larger messages.",
  on = "message",
  detect = function(m, report)
    if m.bytes < 256 then report:add(m.send, 1) end
  end,
}
]]

-- Rank 1 waits 20 for a tiny message of rank 0's, and 5 for a large one of rank 2's.
local three = test.trace({ ranks = 3 })
three:rank(0):call("main", 0, 100):send(30, 35, { to = 1, bytes = 255 })
three:rank(1):call("main", 0, 100):recv(10, 40, { from = 0 }):recv(50, 60, { from = 2 })
three:rank(2):call("main", 0, 100):send(55, 56, { to = 1, bytes = 256 })
local anchor = three:write(H.temp())
local trace = earl.open(anchor)

local function plugin(text)
  return H.write(H.temp(".lua"), text)
end

local function csv(...)
  return H.output("analyze", anchor, "--format", "csv", ...)
end

local function findings(options)
  local by_name = {}
  for rank, finding in ipairs(trace:analyze(options):findings()) do
    by_name[finding.property], finding.rank = finding, rank
  end
  return by_name
end

H.test("a plug-in gives the same however its editor saved it", function()
  local forms = {
    TINY,
    "\u{FEFF}" .. TINY:gsub("\n", "\r\n"),
    "#!/usr/bin/env lua\n" .. TINY,
    "\u{FEFF}#!/usr/bin/env lua\r\n" .. TINY:sub(1, -2),
  }
  for _, text in ipairs(forms) do
    local out = csv("--pattern", plugin(text), "--only", "tiny_messages", "-j", "3")
    H.equal(out:gsub("\r", ""):match("\n(.*)"), "tiny_messages,main/MPI_Send,0,0,1\n")
  end
end)

H.test("a folder, or EARL_PATTERN_PATH, adds its files and lets them share modules", function()
  local folder = H.temp()
  H.shell("mkdir " .. H.quote(folder))
  H.write(folder .. "/_limits.lua", "return { bytes = 1000 }")
  H.write(
    folder .. "/tiny.lua",
    "local limits = require '_limits'\n" .. TINY:gsub("< 256", "< limits.bytes")
  )
  local row = "tiny_messages,main/MPI_Send,2,0,1"
  H.contains(csv("--pattern", folder), row)
  local command = H.command("analyze", anchor, "--format", "csv")
  H.contains(H.shell(("EARL_PATTERN_PATH=:%s %s"):format(H.quote(folder), command)), row)
end)

local function declare(kind, body)
  return ('local earl = require "earl"\nreturn earl.%s {\n  %s\n}\n'):format(kind, body)
end

local function pair(first, second)
  return ('local earl = require "earl"\nreturn {\n  %s,\n  %s,\n}\n'):format(first, second)
end

-- Each is the text of a file, the line that the message must name, and other parts of the message.
local mistakes = {
  { "return {\n  name = = 1", 2, "unexpected symbol" },
  { "return 42", false, "returns no declaration" },
  { TINY:gsub("m.bytes", "m.byts"), 11, "tiny_messages", "did you mean 'bytes'", "at message" },
  { "\u{FEFF}#!lua\r\n" .. TINY:gsub("m.bytes", "m.byts"):gsub("\n", "\r\n"), 12, "byts" },
  { TINY:gsub("m.send, 1", "m.send, 0 / 0"), 11, "not finite", "at message" },
  { TINY:gsub("advice", "advcie"), 4, "unknown key 'advcie'", "advice" },
  { TINY:gsub('"message"', '"mesage"'), 4, "did you mean 'message'" },
  { TINY:gsub("tiny_messages", "mpi_latesender"), 4, "its name is taken", "late_sender.lua" },
  { TINY:gsub("unit =", 'parent = "comms_snd", unit ='), 4, "unknown parent 'comms_snd'" },
  { TINY:gsub("unit =", 'parent = "mpi", unit ='), 4, "its unit is count" },
  { TINY:gsub("unit =", "where = { size = 1 }, unit ="), 4, "'size'" },
  {
    pair('earl.metric { name = "a", parent = "b" }', 'earl.metric { name = "b", parent = "a" }'),
    3,
    "cycle",
  },
  {
    declare("pattern", 'name = "loop", on = "loop", tally = { at = "event" }, unit = "count"'),
    3,
    "cycle",
  },
  {
    declare("property", 'name = "p", metric = "mpi_latesendr"'),
    3,
    "unknown metric 'mpi_latesendr'",
  },
  {
    declare("property", 'name = "p", metric = "mpi", needs = { "visits", "comms_snd" }'),
    3,
    "unknown metric 'comms_snd'; did you mean 'comms_send'?",
  },
  { declare("pattern", 'name = "p", on = "message", unit = "count", tally = {}'), 3, "one event" },
  { declare("pattern", 'name = "p", on = "send", tally = { value = "kind" }'), 3, "is no number" },
  { declare("pattern", 'name = "p", on = "send", tally = {}'), 3, "it tallies no time" },
  { declare("pattern", 'name = "p", on = "comp", tally = {}'), 3, "has no instances" },
  { declare("pattern", 'name = "p", on = "wait", tally = {}'), 3, "be `on` their pattern" },
  { TINY:gsub("add%(m.send, 1", "span(m.send, 1, 2"), 11, "it reports a time" },
  { declare("metric", 'name = "m", of = { "mpi", "visits" }'), 3, "but that of 'visits' is count" },
  {
    declare("metric", 'name = "m", of = "mpi", compute = function() return { 1 / 0, 0, 0 } end'),
    3,
    "computes a value that is not finite",
  },
  {
    declare("metric", 'name = "m", of = "mpi", compute = function() return { "1", {}, 0 } end'),
    3,
    "for a location",
  },
  { declare("metric", 'name = "m", of = "mpi", compute = "mean"'), 3, "no operator is called" },
  {
    declare("metric", 'name = "m", of = { "mpi", "comp" }, compute = "above_mean"'),
    3,
    "exactly one metric",
  },
  { declare("metric", 'name = "critical_path", of = "mpi"'), 3, "which is taken" },
  { declare("property", 'name = "p", metric = "mpi", confidence = 80'), 3, "from 0 to 1" },
  { declare("property", 'name = "p", metric = "io_time", where = { nme = "x" }'), 3, "'nme'" },
  { declare("property", 'name = "p", metric = "visits"'), 3, "needs a `severity`" },
  {
    declare("property", 'name = "p", severity = function(f) return f:share("nothing") end'),
    3,
    "no metric 'nothing'",
  },
  { declare("property", 'name = "p", severity = function() end'), 3, "its severity is nil" },
  {
    declare("template", 'name = "t", expand = function() return earl.metric { name = "time" } end'),
    3,
    "is taken",
  },
  {
    declare("compound", 'name = "c", root = "send", parts = { { name = "x", link = "y.recv" } }'),
    3,
    "'y' is neither",
  },
  {
    declare(
      "compound",
      'name = "c", root = "rma_put", parts = { { name = "x", link = "root.rcv" } }'
    ),
    3,
    "did you mean 'recv'",
  },
  {
    declare("compound", 'name = "c", root = "message", parts = { { name = "x", after = "root" } }'),
    3,
    "starts from an event",
  },
  {
    declare(
      "compound",
      'name = "c", root = "send", parts = { { name = "x", after = "root", without = { knd = "recv" } } }'
    ),
    3,
    "'knd'",
  },
  { declare("compound", 'name = "message", root = "send"'), 3, "built in" },
}

for _, mistake in ipairs(mistakes) do
  local parts = { table.unpack(mistake, 3) }
  H.test("a mistake names its place and leaves no report: " .. parts[1], function()
    local file, report = plugin(mistake[1]), H.temp(".csv")
    local out, err, status = H.earl("analyze", anchor, "--pattern", file, "-o", report)
    H.equal({ out, status, io.open(report) == nil }, { "", 1, true }, err)
    H.contains(err, file:match("[^/]*$") .. ":" .. (mistake[2] and mistake[2] .. ":" or ""))
    for _, part in ipairs(parts) do
      H.contains(err, part)
    end
  end)
end

H.test("a setting must name a parameter and have its type", function()
  H.raises(
    "low_ipc.limit takes a number",
    trace.analyze,
    trace,
    { set = { ["low_ipc.limit"] = "x" } }
  )
  H.raises("no parameter 'low_ipc.limt'", trace.analyze, trace, { set = { ["low_ipc.limt"] = 1 } })
end)

H.test("`earl patterns` shows the tree, and one pattern with its source", function()
  local file = plugin(TINY)
  local tree = H.output("patterns", "--pattern", file)
  assert(tree:find("\n            mpi_latesender +Late Sender\n"), tree)
  assert(tree:find("\n  tiny_messages +Tiny messages\n") and not tree:find("mpi_init_meeting"))
  local page = H.output("patterns", "tiny_messages", "--pattern", file)
  for _, part in ipairs({ "mostly latency", "Pack them", ".lua:4", "report:add(m.send, 1)" }) do
    H.contains(page, part)
  end
  H.contains(H.output("patterns", "low_ipc", "--set", "low_ipc.limit=2"), "low_ipc.limit=2")
  H.contains(select(2, H.earl("patterns", "mpi_latesendr")), "did you mean 'mpi_latesender'")
  local orphan = plugin(declare("metric", 'name = "a", parent = "b"'))
  H.contains(
    select(2, H.earl("patterns", "--pattern", orphan)),
    ":3: metric 'a': unknown parent 'b'"
  )
end)

H.test("findings are ranked by severity times confidence, and a threshold silences one", function()
  local busy = earl.property {
    name = "busy",
    metric = "comp",
    confidence = 0.05,
    parameters = { threshold = 0.5 },
  }
  local found = findings({ patterns = busy })
  H.near(found.busy.severity, 254 / 300)
  H.equal({ found.mpi_latesender.rank, found.busy.rank }, { 1, 2 })
  H.equal(findings({ patterns = busy, set = { ["busy.threshold"] = 0.9 } }).busy, nil)
end)

H.test("a property may have its own condition, severity and sentence, and no metric", function()
  local own = earl.property {
    name = "own",
    needs = "comms_send",
    condition = function(facts)
      return facts:value("comms_send") == 2
    end,
    severity = function()
      return 7
    end,
    explain = function(facts)
      return #facts.trace.processes .. " ranks."
    end,
  }
  local found = findings({ patterns = own }).own
  H.equal({ found.severity, found.text }, { 1, "3 ranks." })
  H.equal(findings({ patterns = own, only = "mpi" }).own, nil)
end)

H.test("a user's wait yields a finding, unless it is part of a wait that has one", function()
  local options = { patterns = "examples/patterns/late_master.lua" }
  test.expect(trace:analyze(options), "late_master", { ["1 main/MPI_Recv"] = 20 })
  local found = findings(options)
  H.equal(found.late_master, nil)
  H.contains(found.mpi_latesender.text, "80.0% of it is Late Master")
  options.only = "late_master"
  H.near(findings(options).late_master.severity, 20 / 300)
  options.set = { ["late_master.rank"] = 1 }
  H.equal(findings(options), {})
end)

H.test("a property is judged on a part of a wait too, and no time counts twice", function()
  local own = earl.property { name = "own", metric = "late_master" }
  local found = findings({ patterns = { "examples/patterns/late_master.lua", own } })
  H.near(found.own.severity, 20 / 300)
  H.near(found.mpi_latesender.severity, 5 / 300)
end)

H.test("a property on root causes or a counter is skipped where a result lacks them", function()
  local own = {
    earl.property { name = "blamed", metric = "delay" },
    earl.property { name = "counted", metric = "comp", needs = "counter_cycles" },
  }
  local found = findings({ patterns = own })
  H.equal({ found.blamed ~= nil, found.counted }, { true })
  H.equal(findings({ patterns = own, causes = "none" }).blamed, nil)
end)

H.test("a folder that was named must hold a pattern", function()
  local folder = H.temp()
  H.shell("mkdir " .. H.quote(folder))
  H.raises("holds no pattern", findings, { patterns = folder })
end)

H.test("the example of slow steps charges what a step exceeds the mean by", function()
  local run = test.trace()
  run
    :rank(0)
    :call("timestep", 0, 8)
    :call("timestep", 8, 20)
    :call("timestep", 20, 50)
    :call("timestep", 50, 64)
  local options = { patterns = "examples/patterns/slow_steps.lua" }
  local result = run:analyze(options)
  test.expect(result, "slow_steps", 20)
  H.equal(result:findings()[1].property, "uneven_steps")
  options.set = { ["slow_steps.factor"] = 3 }
  test.expect(run:analyze(options), "slow_steps", 0)
end)

H.test("the example of unused overlap counts only the exchange without work", function()
  local run = test.trace({ ranks = 1 })
  local function exchange(start)
    return run
      :rank(0)
      :recv(start, start + 1, { from = 0, request = 1 })
      :recv(start + 1, start + 2, { from = 0, request = 2 })
  end
  exchange(0):wait(3, 10, { 1, 2 })
  exchange(20):call("interior", 22, 25):wait(25, 30, { 1, 2 })
  test.expect(
    run:analyze({ patterns = "examples/patterns/unused_overlap.lua" }),
    "unused_overlap",
    7
  )
end)

H.test("all three examples find something in the stencil, with any number of threads", function()
  local function run(threads)
    local only = "late_master,slow_steps,unused_overlap"
    return H.output(
      "analyze",
      STENCIL,
      "--pattern",
      "examples/patterns",
      "--only",
      only,
      "--set",
      "late_master.rank=3",
      "--format",
      "csv",
      "-j",
      threads
    )
  end
  local out = run(1)
  for _, name in ipairs({ "late_master", "slow_steps", "unused_overlap" }) do
    H.contains(out, "\n" .. name .. ",")
  end
  H.equal(run(5), out)
end)

local function package_of(name, amount)
  local folder = H.temp()
  H.shell("mkdir -p " .. folder .. "/tests")
  H.write(folder .. "/_util.lua", "return { amount = " .. amount .. " }")
  H.write(folder .. "/tests/check.lua", "print(trace:result():value('" .. name .. "'), ...)")
  H.write(
    folder .. "/count.lua",
    ([[
    local util = require "_util"
    return require("earl").pattern {
      name = "NAME", unit = "count", on = "visit", parameters = { factor = 1 },
      detect = function(visit, report) report:add(visit, util.amount * report.parameters.factor) end,
    }
  ]]):gsub("NAME", name)
  )
  return folder
end

H.test("each folder has its own modules, which all workers get afresh in each analysis", function()
  local run = require("earl.test").trace({ ranks = 2 })
  for tick = 1, 70000 do
    run:rank(tick % 2):call("f", tick, tick)
  end
  local wide, one, two = run:open({ threads = 2 }), package_of("one", 1), package_of("two", 2)
  -- The edit comes after the calling thread has loaded the module, and before any other has.
  local editor = require("earl").template {
    name = "editor",
    expand = function()
      H.write(one .. "/_util.lua", "return { amount = 5 }")
    end,
  }
  local result = wide:analyze({ patterns = { one, two, editor } })
  H.equal({ result:value("one"), result:value("two"), package.loaded._util }, { 70000, 140000 })
  H.equal(wide:analyze({ patterns = one }):value("one"), 350000)
end)

H.test("a folder names the earl that it needs", function()
  local folder = package_of("one", 1)
  for manifest, message in pairs({
    ['{ earl = "0.1", later = true }'] = "",
    ['{ earl = "0.10.2" }'] = "_plugin.lua: the plug-in needs earl 0.10.2 or later, and this is 0.",
    ["{ earl = 0.1 }"] = 'it must return a table such as { earl = "0.1" }',
  }) do
    H.write(folder .. "/_plugin.lua", "return " .. manifest)
    for _, path in ipairs({ folder, folder .. "/count.lua" }) do
      local _, err, status = H.earl("patterns", "one", "--pattern", path)
      H.contains(err, message)
      H.equal(status, message == "" and 0 or 1)
    end
  end
end)

H.test("the prompt, run and eval take --pattern and --set, and leave a script its own", function()
  local folder, path = package_of("one", 1), H.fixture("blocking")
  local twice, code = 2 * #require("earl").open(path):visits(), "trace:result():value('one') .. ''"
  local options = { "--pattern", folder, "--set", "one.factor=2", "--quiet" }
  H.contains(H.output("eval", code, path, table.unpack(options)), twice .. "")
  H.contains(
    H.shell(("echo %s | %s"):format(H.quote(code), H.command("repl", path, table.unpack(options)))),
    twice .. ""
  )
  H.equal(
    H.output(
      "run",
      folder .. "/tests/check.lua",
      path,
      "--pattern",
      "^MPI",
      "--set",
      "n=1",
      table.unpack(options)
    ),
    twice .. "\t--pattern\t^MPI\t--set\tn=1\n"
  )
  local _, err, status = H.earl("eval", "1", "--pattern", folder .. "/absent.lua")
  H.contains(status .. err, "1earl: cannot read the pattern")
end)

H.test("os.exit in a pattern is an error, and works again afterwards", function()
  local path, refusal = H.fixture("blocking"), "a pattern cannot call os.exit"
  local pattern = "earl.pattern { name = 'quit', on = 'visit', detect = function() os.exit(0) end }"
  for _, text in ipairs({ "os.exit(0)", "local earl = require 'earl' return " .. pattern }) do
    local _, err, status = H.earl("analyze", path, "--pattern", H.write(H.temp(".lua"), text))
    H.contains(err, refusal)
    H.equal(status, 1)
  end
  local code = ("print(pcall(trace.analyze, trace, { patterns = %s })) os.exit(7)"):format(pattern)
  local out, _, status = H.earl("eval", code, path)
  H.contains(out, refusal)
  H.equal(status, 7)
end)
