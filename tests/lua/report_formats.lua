-- `earl analyze` and `earl info` in each format.
local H = require "harness"
local earl = require "earl"
local formats = require "formats"
local late_run = require "late_run"
local test = require "earl.test"

local stencil = earl.open(H.fixture("stencil")):result()
local late = late_run()

local function squeezed(text)
  return (text:gsub("%s+", " "))
end

local function csv_values(text)
  local values = {}
  for _, row in ipairs(formats.csv(text)) do
    values[table.concat({ row.metric, row.callpath, row.process, row.thread }, " ")] =
      tonumber(row.value)
  end
  return values
end

local function json_values(text)
  local saved, paths, values = formats.json(text), {}, {}
  for i, node in ipairs(saved.callpaths) do
    paths[i] = (node.parent and paths[node.parent + 1] .. "/" or "") .. node.name
  end
  for _, metric in ipairs(saved.metrics) do
    for _, row in ipairs(metric.rows) do
      for i, location in ipairs(row.locations) do
        local place = saved.locations[location + 1]
        values[table.concat(
          { metric.name, paths[row.callpath + 1], place.process, place.thread },
          " "
        )] =
          row.values[i]
      end
    end
  end
  return values
end

local function assert_same_values(found, expected)
  assert(next(expected))
  for key, value in pairs(expected) do
    H.near(found[key], value, key)
  end
  for key in pairs(found) do
    assert(expected[key], key)
  end
end

H.test("CSV, JSON and cubex hold the same values", function()
  local values = csv_values(stencil:write({ format = "csv" }))
  H.equal(json_values(stencil:write({ format = "json" })), values)
  assert_same_values(formats.cubex(stencil:write({ format = "cubex" })), values)
end)

H.test("cubex has one root above several, and sorts ranks under their nodes", function()
  local run = test.trace({ ranks = 3, nodes = { 1, 0, 1 } })
  run:rank(0):call("a", 0, 1):call("b", 1, 3)
  run:rank(1):call("a", 0, 4)
  run:rank(2):call("b", 0, 5)
  H.equal(formats.cubex(run:analyze({ only = { "visits" } }):write({ format = "cubex" })), {
    ["visits (all)/a 0 0"] = 1,
    ["visits (all)/b 0 0"] = 1,
    ["visits (all)/a 1 0"] = 1,
    ["visits (all)/b 2 0"] = 1,
  })
  local values = formats.cubex(run:analyze():write({ format = "cubex" }))
  H.equal({ values["time (all)/a 1 0"], values["time (all)/b 2 0"] }, { 4, 5 })
end)

H.test("the text leads with the wait, its place and its cause", function()
  local text = squeezed(H.output("analyze", late, "--predict"))
  H.contains(text, "100 s on 2 processes")
  H.contains(text, "Where time is lost 20.0 s 10.0% Late Sender")
  H.contains(text, "20.0 s in main/MPI_Recv (in main.c) on rank 1 Try: ")
  H.contains(text, "20.0 s 10.0% main/work (work.c:12) on rank 0: 20.0 s directly")
  H.contains(text, "Predicted gains")
  H.contains(text, "Account from 0 s to 100 s")
  assert(not text:find("Warning") and not text:find("partial"), text)
end)

H.test("the text fits a screen of any width, and has colour only on request", function()
  for _, width in ipairs({ 40, 80, 100, 160 }) do
    local text, lines = stencil:write({ width = width }), 0
    for line in text:gmatch("(.-)\n") do
      assert(#line <= width and not line:find(" $") and not line:find("%c"), line)
      lines = lines + 1
    end
    assert(width < 100 or lines <= 56, text)
    H.equal(stencil:write({ width = width, color = true }):gsub("\27%[[%d;]*m", ""), text)
  end
  H.contains(stencil:write({ color = true }), "\27[1m")
end)

H.test("on stencil, start-up is set apart from the main cause", function()
  local text = stencil:write()
  H.contains(text, "Late Sender")
  H.contains(text:match("Root causes[^\n]*\n([^\n]*)"), "boundary_physics")
  H.contains(text, "Iteration 14 of 20 (timestep) stands out")
  H.contains(text, "Start-up takes 363 ms")
  assert(not text:find("MPI_Init"), text)
end)

H.test("a loss that is worst in start-up counts with its part in the main phase", function()
  local run = test.trace({ ranks = 2 })
  run:rank(0):call("MPI_Init", 0, 31):call("solve", 40, 50)
  run:rank(1):call("main", 0, 50)
  local idle = earl.pattern({
    name = "dawdling",
    title = "Dawdling",
    description = "Slow.",
    on = "visit",
    detect = function(visit, report)
      if visit.process == 0 then
        report:wait(visit.enter, visit.start_ticks + 1, visit.stop_ticks)
      end
    end,
  })
  local text = squeezed(run:analyze({ patterns = { idle } }):write())
  assert(text:find("9.00 s 23.7%% Dawdling .- 9.00 s in solve"), text)
  assert(not text:find("30.0 s"), text)
end)

H.test("a selection is listed, even if it has no waits", function()
  H.contains(squeezed(H.output("analyze", late, "--only", "visits")), "Metrics 6 Visits (visits)")
end)

H.test("a user's own metric is listed with its place and advice, and no other is", function()
  local pattern = H.write(
    H.temp(".lua"),
    [[
    return require("earl").pattern({ name = "sent", title = "Sent", unit = "count", parent = "comms",
      description = "Messages.", advice = "Send less.",
      on = "message", detect = function(m, report) report:add(m.send, 1) end })]]
  )
  local text = squeezed(H.output("analyze", late, "--pattern", pattern))
  H.contains(
    text,
    "Your patterns 1 Sent (sent) 1 in main/MPI_Send (in main.c) on rank 0 Try: Send less. Root"
  )
end)

local hostile = '=</script>"a",b\n\'&\27[31m\255\u{202e}é'

H.test("names stay text in every format", function()
  local run = test.trace({ ranks = 2 })
  run:region(hostile, { file = hostile, line = 1 })
  run:rank(0):call(hostile, 0, 50):counters(1, { [hostile] = 5 }):send(30, 35, { to = 1 })
  run:rank(1):call(hostile, 0, 50):recv(10, 40, { from = 0 })
  local result = run:analyze()
  local function written(format)
    return result:write({ format = format })
  end
  local plain = '=</script>"a",b\n\'&\\x1b[31m\\xff\\u202eé'
  local in_json = hostile:gsub("\255", "\\xff")
  H.equal(csv_values(written("csv"))["visits '" .. plain .. " 0 0"], 1)
  H.equal(json_values(written("json"))["visits " .. in_json .. " 0 0"], 1)
  H.equal(formats.cubex(written("cubex"))["visits " .. plain .. " 0 0"], 1)
  H.contains(written("text"), (plain:gsub("\n", "\\n")))
  assert(utf8.len(written("text")) and not written("text"):find("[\0-\9\11-\31]"))
  local data = written("html"):match('<script id="data" type="application/json">(.-)</script>')
  assert(not data:find("<"))
  H.equal(formats.json(data).nodes[1].name, in_json)
  H.equal(formats.csv(result.trace:export({ format = "csv" }))[1].region, "'" .. plain)
  local names = {}
  for _, event in ipairs(formats.json(result.trace:export({ format = "chrome" })).traceEvents) do
    names[event.ph] = names[event.ph] or event.name
  end
  H.equal({ names.X, names.C }, { in_json, in_json })
end)

H.test("a trace without events has every report", function()
  local result = test.trace():analyze()
  H.contains(result:write(), "earl cannot say how much is useful")
  H.equal(formats.csv(result:write({ format = "csv" })), {})
  H.equal(json_values(result:write({ format = "json" })), {})
  H.equal(formats.cubex(result:write({ format = "cubex" })), {})
  H.equal(formats.csv(result.trace:export({ format = "csv" })), {})
  H.equal(#earl.diff(result, result), 0)
end)

H.test("CSV refuses a depth that the other formats take", function()
  local run = test.trace()
  for time = 0, 10000 do
    run:rank(0):enter("f", time)
  end
  local result = run:analyze({ only = { "visits" } })
  H.raises("limit of 10000 calls deep", result.write, result, { format = "csv" })
  H.contains(result:write(), "10,001")
  assert(#result:write({ format = "html" }) < 2e6) -- It grows with the depth, not its square.
end)

H.test("every format is the same for any number of threads", function()
  for _, format in ipairs({ "text", "json", "html", "cubex" }) do
    local one, three = H.temp(), H.temp()
    H.output("analyze", H.fixture("mixed"), "--format", format, "-j", 1, "-o", one)
    H.output("analyze", H.fixture("mixed"), "--format", format, "-j", 3, "-o", three)
    assert(H.read(one) == H.read(three), format)
  end
end)

local function flawed()
  local run = test.trace({ ranks = 2 })
  run:rank(0):call("main", 0, 50):send(30, 35, { to = 1 }):send(40, 41, { to = 1, tag = 9 })
  run:rank(1):call("main", 0, 50):recv(10, 20, { from = 0 })
  run:rank(1):record(
    "parameter_int",
    21,
    { parameter = run:define("parameter", { name = "n", type = "int64" }), value = 1 }
  )
  return run:write(H.temp())
end

H.test("counters are used, though their patterns exist only during a run", function()
  local run = test.trace()
  run:rank(0):counters(0, { cycles = 1 }):call("f", 0, 5):counters(5, { cycles = 9 })
  H.equal(formats.json(H.output("info", run:write(H.temp()), "--format", "json")).unused_kinds, {})
end)

H.test("doubtful figures come with a warning", function()
  local trace = flawed()
  local text = squeezed(H.output("analyze", trace))
  H.contains(text, "Warning: a send has no receive (1 time)")
  H.contains(text, "(1 time, by up to 10.0 s): the clocks disagree")
  H.contains(select(2, H.earl("analyze", trace, "--format", "csv")), "a send has no receive")
  H.equal(#formats.json(H.output("analyze", trace, "--format", "json")).trace.warnings, 2)
end)

H.test("info explains each defect, and lists the kinds that no pattern uses", function()
  local trace = flawed()
  local text = squeezed(H.output("info", trace))
  H.contains(
    text,
    "unmatched_sends 1: a send has no receive First on rank 0, at the mpi_send at 40.000000000 s in main/MPI_Send Effect waits for it are missed"
  )
  H.contains(text, "No pattern uses: parameter_int Defects")
  local info = formats.json(H.output("info", trace, "--format", "json"))
  H.equal({
    info.locations,
    info.events,
    info.enters,
    info.leaves,
    info.sends,
    info.receives,
    info.matched,
  }, { 2, 14, 5, 5, 2, 1, 1 })
  H.equal({ info.defects.unmatched_sends, info.defects.open_regions }, { 1, 0 })
  H.equal(info.defect_details.unmatched_sends.time, 40)
  H.equal({ info.paradigms, info.unused_kinds }, { { "MPI" }, { "parameter_int" } })
  local facts = {}
  for _, row in ipairs(formats.csv(H.output("info", trace, "--format", "csv"))) do
    facts[row.key] = row.value
  end
  H.equal({ facts.events, facts.duration, facts["defects.clock_violations"] }, { "14", "50", "1" })
  H.contains(H.output("info", late), "No defects.")
  H.contains(select(2, H.earl("info", trace, "--strict")), "unmatched_sends 1, clock_violations 1")
end)

H.test("after a salvage, every output says that it is partial and what was lost", function()
  local trace = late_run()
  assert(os.remove((trace:gsub("%.otf2$", "/1.evt"))))
  for _, words in ipairs({
    { "analyze", "text" },
    { "analyze", "json" },
    { "analyze", "html" },
    { "analyze", "cubex" },
    { "analyze", "csv", on_stderr = true },
    { "info", "text" },
    { "info", "json" },
    { "info", "csv" },
    { "export", "chrome" },
    { "export", "csv", on_stderr = true },
    { "diff", "text", late },
    { "diff", "json", late },
    { "diff", "csv", late, on_stderr = true },
    { "check", "text", "--max=time=1000s" },
    { "check", "json", "--max=time=1000s" },
  }) do
    local out, err, status =
      H.earl(words[1], trace, "--salvage", "--format", table.unpack(words, 2))
    local said, what = words.on_stderr and err or out, table.concat(words, " ")
    said = said:match('type="application/json">(.-)</script>') or said
    H.equal(status, 0, what)
    H.contains(said, "partial", what)
    H.contains(said, "1.evt", what)
  end
end)

H.test("a failed write ends in status 1, and leaves the earlier file and nothing else", function()
  for _, name in ipairs({ "r.txt", "r.csv", "r.json", "r.html", "r.cubex", "e.json", "e.csv" }) do
    local folder = H.temp()
    H.shell("mkdir " .. H.quote(folder))
    local path = H.write(folder .. "/" .. name, "earlier")
    local command =
      H.command(name:find("^r") and "analyze" or "export", H.fixture("blocking"), "-o", path)
    local _, err, status =
      H.shell("trap '' XFSZ; export GCOV_PREFIX=$TMPDIR/counts; ulimit -f 1; " .. command) -- Files end at 512 bytes.
    H.equal(status, 1, name)
    H.contains(err, path)
    H.contains(err, "File too large")
    H.equal({ H.read(path), (H.shell("ls -A " .. H.quote(folder))) }, { "earlier", name .. "\n" })
  end
  for _, case in ipairs({
    { "/dev/full", "No space left" },
    { H.temp("/absent/r.txt"), "No such file" },
    { os.getenv("TMPDIR"), "Is a directory" },
    { late, "part of the trace" },
  }) do
    local _, err, status = H.earl("analyze", late, "--format", "text", "-o", case[1])
    assert(status ~= 0, case[1])
    H.contains(err, case[2])
  end
  H.equal(select(3, H.shell(H.command("analyze", late) .. " >/dev/full")), 1)
end)

H.test(
  "output follows links, keeps permissions, spares the trace and may be /dev/stdout",
  function()
    local result, file, link = earl.open(late):result(), H.write(H.temp(), "earlier"), H.temp()
    H.shell(("chmod 640 %s; ln -s %s %s"):format(H.quote(file), H.quote(file), H.quote(link)))
    result:write(link)
    H.equal(H.read(file), result:write())
    H.equal(H.shell("stat -c %a " .. H.quote(file)), "640\n")
    for _, own in ipairs({ ".otf2", ".def", "/0.evt", "/new.txt" }) do
      H.raises("part of the trace", result.write, result, (late:gsub("%.otf2$", own)))
    end
    local command = H.command("analyze", late, "-o", "/dev/stdout")
    H.contains(H.shell(command), "Late Sender")
    H.shell(("echo before >%s; %s >>%s"):format(H.quote(file), command, H.quote(file)))
    assert(H.read(file):find("^before\n.*Late Sender"))
  end
)

H.test("any table of figures goes to CSV and JSON", function()
  local trace = require "late_run"()
  local function written(code, extension)
    local path = H.temp("." .. extension)
    H.output("eval", code, trace, "-o", path)
    return formats[extension](H.read(path))
  end
  H.equal(written("trace:efficiency()", "json")[1].to, 100)
  H.equal(written("trace:whatif()", "csv")[1].recorded, "100")
  H.equal(written("{ { a = 1 }, { a = 2, b = 'x' } }", "json"), { { a = 1 }, { a = 2, b = "x" } })
  H.equal(written("trace:waits()[1]:explain()", "json")[1].waited, 20)
  local metric = written("trace:result():metrics()", "csv")[2]
  H.equal({ metric.name, metric.unit, metric.parent }, { "execution", "seconds", "time" })
  local _, err, status = H.earl("eval", "{ { a = {} } }", "-o", H.temp(".csv"))
  H.equal(status, 1)
  H.contains(err, "'a' holds a table")
end)
