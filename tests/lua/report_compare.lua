-- Saved results, `earl diff` and `earl check`.
local H = require "harness"
local earl = require "earl"
local formats = require "formats"
local late_run = require "late_run"

local old, new = late_run({ work = 30 }), late_run({ work = 50 })
local saved = H.temp(".json")
H.output("analyze", old, "--predict", "-o", saved)

local function change(changes, metric, callpath)
  for _, row in ipairs(changes) do
    if row.metric == metric and row.callpath == callpath then return { row.before, row.after } end
  end
end

local function squeezed(text)
  return (text:gsub("%s+", " "))
end

H.test("a diff finds what changed, by metric and call path", function()
  local changes = earl.diff(saved, new)
  H.equal(change(changes, "mpi_latesender"), { 20, 40 })
  H.equal(change(changes, "mpi_latesender", "main/MPI_Recv"), { 20, 40 })
  H.equal(change(changes, "comp", "main/work"), { 40, 60 })
  H.equal(change(changes, "visits"), nil)
  H.equal(changes.per_location, false)
  local text = squeezed(H.output("diff", old, new))
  H.contains(text, "+20.0 s +100.0% 20.0 s 40.0 s Late Sender in main/MPI_Recv")
  assert(not text:find("Execution in"), text) -- It would only repeat its children.
  local json = formats.json(H.output("diff", old, new, "--format", "json")).changes
  H.equal(change(json, "mpi_latesender", "main/MPI_Recv"), { 20, 40 })
  local csv = formats.csv(H.output("diff", old, new, "--format", "csv"))
  H.equal(change(csv, "mpi_latesender", ""), { "20", "40" })
  H.equal({ #json, #csv }, { #changes, #changes })
end)

H.test("a call path that only one run has counts as 0 in the other", function()
  local changes = earl.diff(saved, earl.open(late_run({ name = "solve" })))
  H.equal(
    { change(changes, "time", "main/work"), change(changes, "time", "main/solve") },
    { { 40, 0 }, { 0, 40 } }
  )
end)

H.test("a renamed program is the same root", function()
  local function run_of(program, seconds)
    local run = require("earl.test").trace()
    run:rank(0):record("program_begin", 0, { program = program }):call("f", 0, seconds)
    return run:analyze()
  end
  H.equal(change(earl.diff(run_of("/bin/v1", 5), run_of("/bin/v2", 3)), "time", "v2/f"), { 5, 3 })
end)

H.test("runs of different sizes are compared per location", function()
  local wide = late_run({ ranks = 6, work = 50 })
  local changes = earl.diff(saved, wide)
  H.equal({ changes.per_location, change(changes, "mpi_latesender") }, { true, { 10, 20 } })
  H.contains(H.output("diff", saved, wide), "means per location")
end)

H.test("more threads in as many processes change no wait and no message", function()
  local function run_of(threads)
    local run = require("earl.test").trace({ ranks = 2 })
    run:rank(0):call("serial", 0, 30):send(30, 35, { to = 1 })
    run:rank(1):recv(10, 40, { from = 0 })
    for index = 0, 2 * threads - 1 do
      run:rank(index % 2, index // 2):call("solve", 40, 40 + 80 // threads)
    end
    return run:write(H.temp())
  end
  local one, four = run_of(1), run_of(4)
  local changes = earl.diff(one, four)
  H.equal({ changes.per_location, change(changes, "duration") }, { false, { 120, 60 } })
  for _, metric in ipairs({ "mpi_latesender", "comms_send", "comp" }) do
    H.equal(change(changes, metric), nil, metric)
  end
  local text = squeezed(H.output("diff", one, four))
  H.contains(text, "means per process")
  H.contains(text, "+3 +120.0% 2.5 5.5 Visits")
  H.equal(select(3, H.earl("check", four, "--baseline", one, "--max=mpi_latesender=-1%")), 3)
  H.output("check", four, "--baseline", one, "--min=mpi_latesender=+0%")
end)

H.test("what one run did not measure is no change", function()
  H.equal(#earl.diff(saved, earl.open(old):analyze({ only = { "visits" } })):where(function(row)
    return row.unit ~= "ratio" and not row.metric:find("^efficiency")
  end), 0)
end)

H.test("a recording equals its saved self, however an editor saved that", function()
  local result = earl.open(H.fixture("stencil")):result()
  local json = result:write({ format = "json" })
  H.equal(#earl.diff(H.write(H.temp(), json), result), 0)
  H.equal(#earl.diff(H.write(H.temp(), "\239\187\191" .. json:gsub("\n", "\r\n")), result), 0)
  H.contains(H.output("diff", saved, old), "Nothing changed.")
end)

H.test("a saved result's members may stand in any order", function()
  local function reversed(value)
    if type(value) == "string" then return '"' .. value:gsub('["\\]', "\\%0") .. '"' end
    if type(value) ~= "table" then return tostring(value) end
    local parts, is_array = {}, value[1] ~= nil or not next(value)
    if not is_array then value.parent = value.parent or "NULL" end
    for key, item in pairs(value) do
      parts[#parts + 1] = (is_array and "" or '"' .. key .. '" :\t') .. reversed(item)
    end
    if is_array then return "[" .. table.concat(parts, " , ") .. " ]" end
    table.sort(parts, function(a, b)
      return a > b
    end)
    return "{" .. table.concat(parts, ",") .. "}"
  end
  local text = reversed(formats.json(H.read(saved))):gsub('"NULL"', "null")
  H.equal(#earl.diff(H.write(H.temp(".json"), text), old), 0)
end)

H.test("a name that is no UTF-8 equals its saved self", function()
  local run, path = late_run({ name = "caf\233\n" }), H.temp(".json")
  H.output("analyze", run, "-o", path)
  H.equal(#earl.diff(path, run), 0)
end)

H.test("a result that the first release saved still opens", function()
  local changes = earl.diff("tests/saved/version-1.json", new)
  H.equal(change(changes, "mpi_latesender", "main/MPI_Recv"), { 20, 40 })
  H.contains(H.output("check", "tests/saved/version-1.json", "--max", "mpi_latesender=10%"), "ok")
end)

H.test("every member of a saved result is still written, and is documented", function()
  local function members(value, path, found)
    for key, item in pairs(value) do
      local name = type(key) == "string" and path .. "." .. key or path
      found[name] = true
      if type(item) == "table" and key ~= "defects" then members(item, name, found) end
    end
    return found
  end
  local written, doc = members(formats.json(H.read(saved)), "", {}), H.read("doc/json.md")
  for name in pairs(members(formats.json(H.read("tests/saved/version-1.json")), "", {})) do
    assert(written[name], name)
  end
  for name in pairs(written) do
    H.contains(doc, "`" .. name:match("[^.]*$") .. "`")
  end
end)

H.test("a newer or damaged result is refused, with its name and the cause", function()
  local json = H.read(saved)
  for _, case in ipairs({
    { json:gsub('"version": 1', '"version": 2'), "saved by a newer earl, in version 2" },
    { json:sub(1, #json // 2), "damaged, or is no JSON" },
    { json .. "}", "end of file expected" },
    { json:gsub('"earl":', '"from": 1, "earl":'), "duplicate object key" },
    { json:gsub('"locations":%[0,1%]', '"locations":[0,7]'), '"locations" is missing or wrong' },
    { json:gsub('{"callpath":0,"sum"', '{"callpath":9,"sum"'), '"callpath" is missing or wrong' },
    { "", "is empty" },
    { "[1]", "not a result" },
    { H.output("info", old, "--format", "json"), "not a result" },
    { json:gsub('"total": 200', '"total": 300'), '"total" is missing or wrong' },
    { json:gsub('"parent":0', '"parent":99'), '"parent" is missing or wrong' },
    { json:gsub('"max_location":1', '"max_location":2'), '"max_location" is missing or wrong' },
    { json:gsub('"metrics"', '"matrix"'), '"metrics" is missing or wrong' },
  }) do
    local path = H.write(H.temp(".json"), case[1])
    local out, err, status = H.earl("diff", path, saved)
    H.equal({ out, status }, { "", 1 }, case[2])
    H.contains(err, path)
    H.contains(err, case[2])
  end
end)

local now = H.temp(".json")
H.output("analyze", new, "-o", now)

H.test("a check exits with 3 exactly if a limit is broken", function()
  for _, case in ipairs({
    { "--max=mpi_latesender=40s", 0 },
    { "--max=mpi_latesender=39999ms", 3 },
    { "--max=mpi_latesender=20%", 0 },
    { "--max=mpi_latesender=19.9%", 3 },
    { "--max=mpi_latereceiver=0", 0 },
    { "--max=visits=5", 3 },
    { "--max=duration=100s", 0 },
    { "--min=parallel_efficiency=70%", 0 },
    { "--min=parallel_efficiency=0.8", 3 },
    { "--max=mpi_latesender=+100%", 0 },
    { "--max=mpi_latesender=+99%", 3 },
    { "--max=mpi_latesender=+20s", 0 },
    { "--max=mpi_latesender=+19s", 3 },
    { "--min=parallel_efficiency=-5%", 3 },
    { "--min=parallel_efficiency=-15%", 0 },
  }) do
    local out, _, status = H.earl("check", now, "--baseline", saved, case[1])
    H.equal({ status, out:find("BROKEN") ~= nil }, { case[2], case[2] == 3 }, case[1])
  end
  H.output("check", late_run({ ranks = 4 }), "--baseline", saved, "--max", "mpi_latesender=+0%")
end)

H.test("a check names what broke which limit, and where", function()
  local text = squeezed(H.earl("check", new, "--max", "mpi_latesender=5%", "--max", "time=300s"))
  H.contains(text, "BROKEN mpi_latesender is 40.0 s (20.0% of all time), above the limit of 5%")
  H.contains(text, "40.0 s in main/MPI_Recv, most on process 1 thread 0 (40.0 s) ok time is 200 s")
  H.equal(
    formats.json((H.earl("check", now, "--max", "mpi_latesender=5%", "--format", "json"))).limits,
    {
      {
        metric = "mpi_latesender",
        unit = "seconds",
        kind = "max",
        limit = "5%",
        bound = 10,
        value = 40,
        broken = true,
        diluted = false,
        unmeasured = false,
        callpath = "main/MPI_Recv",
        process = 1,
        thread = 0,
      },
    }
  )
end)

H.test("a limit that makes no sense is wrong usage, and never passes", function()
  for limit, message in pairs({
    ["mpi_latesendr=1s"] = "did you mean 'mpi_latesender'",
    ["mpi_latesender"] = "is no limit",
    ["mpi_latesender=nan"] = "is no limit",
    ["mpi_latesender=1,5s"] = "is no limit",
    ["mpi_latesender=5"] = "give a unit",
    ["visits=5s"] = "is no time",
    ["visits=5%"] = "no share of all time",
    ["parallel_efficiency=80"] = "give a percentage",
    ["time=+5%"] = "needs a baseline",
  }) do
    local out, err, status = H.earl("check", now, "--max", limit)
    H.equal({ out, status }, { "", 2 }, limit)
    H.contains(err, message)
  end
end)

H.test("check and diff take the lines of the account", function()
  for _, run in ipairs({ new, now }) do
    H.contains(
      squeezed(H.output("check", run, "--max=waiting=20%")),
      "40.0 s (20.0% of the threads'"
    )
    for _, limit in ipairs({ "--max=waiting=19.9%", "--min=useful=146s", "--max=waiting=+99%" }) do
      H.equal(select(3, H.earl("check", run, "--baseline", saved, limit)), 3, limit)
    end
    H.equal(change(earl.diff(saved, run), "waiting"), { 20, 40 })
  end
  H.equal(change(earl.diff(saved, late_run({ ranks = 6, work = 50 })), "useful"), { 82.5, 72.5 })
  H.contains(squeezed(H.output("diff", saved, now)), "+20.0 s +100.0% 20.0 s 40.0 s waiting")
  H.equal(change(earl.diff("tests/saved/version-1.json", new), "waiting"), nil)
  local _, err, status = H.earl("check", "tests/saved/version-1.json", "--max=waiting=1%")
  H.equal({ status, err:match("kept no account") }, { 2, "kept no account" })
end)

H.test("a limit on waits that were not looked for is unmeasured, and fails if strict", function()
  local bare = H.temp(".json")
  H.output("analyze", new, "--only=visits", "-o", bare)
  H.contains(squeezed(H.output("check", bare, "--max=waiting=1%")), "UNKNOWN waiting is unmeasured")
  local out, _, status = H.earl("check", bare, "--max=waiting=1%", "--strict", "--format=json")
  local verdict = formats.json(out).limits[1]
  H.equal({ status, verdict.unmeasured, verdict.broken, verdict.value }, { 3, true, true })
  H.contains(H.output("check", now, "--baseline", bare, "--max=waiting=+0%"), "in the baseline")
  H.output("check", now, "--max=waiting=20%", "--strict")
end)

H.test("a limit on a wait in calls that lack their records is unmeasured", function()
  local run = require("earl.test").trace({ ranks = 2 })
  run:rank(0):call("work", 0, 40):call("MPI_Isendrecv", 40, 41):call("MPI_Wait", 41, 50)
  run:rank(1):call("work", 0, 5):call("MPI_Isendrecv", 5, 6):call("MPI_Wait", 6, 50)
  local trace, result = run:write(H.temp()), H.temp(".json")
  H.output("analyze", trace, "-o", result)
  for _, input in ipairs({ trace, result }) do
    local limits = { "--max=mpi_latesender=1%", "--max=waiting=1%", "--max=comp=50%" }
    local marked = {}
    local json = H.output("check", input, "--format=json", table.unpack(limits))
    for i, verdict in ipairs(formats.json(json).limits) do
      marked[i] = verdict.unmeasured
    end
    H.equal(marked, { true, true, false })
    local out, _, status = H.earl("check", input, "--strict", limits[1])
    H.equal(status, 3)
    H.contains(squeezed(out), "BROKEN mpi_latesender is unmeasured: calls that it depends on")
    H.output("check", input, "--strict", limits[3])
  end
  H.contains(H.output("diff", saved, result), "some waiting is unmeasured")
end)
