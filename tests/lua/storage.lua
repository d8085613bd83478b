-- One store, however it is held: in memory, in a scratch file, in an index, or spread over ranks.
local A = require "archives"
local H = require "harness"

local function generated(generator, ...)
  local folder = H.temp()
  local command = ("%s %s/bench/%s %s %s"):format(
    H.emulator,
    H.quote(H.build),
    generator,
    H.quote(folder),
    table.concat({ ... }, " ")
  )
  assert(os.execute(command))
  return folder
end

local function csv(trace, ...)
  return H.output("analyze", trace, "--format", "csv", ...)
end

local function same(found, expected, what)
  assert(#expected > 1000 and found == expected, what .. " gives another result")
end

local function indexed(trace, ...)
  local folder = H.temp()
  H.output("index", trace, "-o", folder, ...)
  return folder
end

local function new_folder()
  local folder = H.temp()
  assert(os.execute("mkdir " .. H.quote(folder)))
  return folder
end

local function entries(folder)
  return (H.shell("ls -A " .. H.quote(folder)))
end

local function refused(message, ...)
  local out, err, status = H.earl(...)
  H.equal({ status, out }, { 1, "" }, err)
  H.contains(err, message)
end

-- These are long enough for a location to be cut into several tasks.
local traces = { generated("make_trace", 2, 7500), generated("make_hybrid", 2, 2, 2100) }
for _, fixture in ipairs(H.fixtures) do
  traces[#traces + 1] = H.fixture(fixture)
end
for _, extra in ipairs(A.glob(os.getenv("EARL_TEST_TRACES") or "")) do
  traces[#traces + 1] = extra ~= "." and extra or nil
end
local plain = {}

H.test("an index, a memory budget and any number of threads give the plain result", function()
  for _, trace in ipairs(traces) do
    plain[trace] = csv(trace, "-j", 1)
    local index, scratch = indexed(trace), new_folder()
    assert(csv(index, "-j", 7) == plain[trace], trace .. ": the index gives another result")
    assert(
      csv(trace, "--memory", "1M", "--scratch", scratch, "-j", 2) == plain[trace],
      trace .. ": the budget gives another result"
    )
    H.equal(entries(scratch), "")
  end
end)

H.test("a trace that would not fit the machine goes to the scratch folder unasked", function()
  local trace, absent = A.copy("blocking"), H.temp()
  H.output("info", trace, "--scratch", absent)
  local kibibytes = H.read("/proc/meminfo"):match("MemTotal: *(%d+)")
  assert(os.execute(("truncate -s %sK %s/traces/1.evt"):format(kibibytes, H.quote(trace))))
  refused(absent, "info", trace, "--scratch", absent)
end)

H.test("queries work on an index, and under a budget", function()
  local query =
    'trace[#trace // 2], trace:messages():sum("bytes"), trace:waits():top(1)[1]:explain(), trace:whatif({ region = "^compute$", scale = 0.5 }).runtime, trace:profile({})'
  local stencil = H.fixture("stencil")
  local expected = H.output("eval", query, stencil)
  same(H.output("eval", query, indexed(stencil), "--memory", "1M"), expected, "the index")
  same(H.output("eval", query, stencil, "--memory", "1M"), expected, "the budget")
end)

H.test("an index is used from another folder, as a copy, and as the source of another", function()
  local index, copy = indexed(H.fixture("mixed")), H.temp()
  assert(os.execute(("cp -r %s %s"):format(H.quote(index), H.quote(copy))))
  local expected = csv(H.fixture("mixed"))
  same(H.shell("cd / && " .. H.command("analyze", copy, "--format", "csv")), expected, "the copy")
  same(csv(indexed(copy)), expected, "the second index")
end)

H.test("a stale index is refused, with the file that changed", function()
  for _, case in ipairs({
    { "touch -d 2001-01-01 %s/traces/1.evt", "1.evt' has changed" },
    { "echo >>%s/traces.def", "traces.def' has changed" },
    { "rm %s/traces/2.def", "2.def' is gone" },
    { "rm -r %s", "traces.otf2' is gone" },
  }) do
    local trace = A.copy("blocking")
    local index = indexed(trace)
    assert(os.execute(case[1]:format(H.quote(trace))))
    refused("it is stale", "info", index)
    refused(case[2], "analyze", index)
  end
end)

H.test("an index that is cut or overwritten while it is open ends in a message", function()
  for _, harm in ipairs({
    "truncate -s 4096 %s",
    "dd if=/dev/urandom of=%s bs=4096 count=16 conv=notrunc status=none",
  }) do
    local index = indexed(H.fixture("stencil"))
    local command = harm:format(H.quote(index .. "/earl-index.store"))
    local script = ("os.execute(%q), trace:visits():sum('duration')"):format(command)
    refused("was overwritten or cut while it was open", "eval", script, index)
  end
  local index = indexed(H.fixture("stencil"))
  local again = ("os.execute(%q) and #trace:visits()"):format(
    H.command("index", H.fixture("stencil"), "-o", index)
  )
  H.equal(H.output("eval", again, index), H.output("eval", "#trace:visits()", index))
end)

H.test("no temporary file outlives a signal, and the next output clears a killed earl's", function()
  local function ended_by(signal, folder)
    local kill = ("kill -%s $PPID; sleep 0.1; "):format(signal)
    local script = H.write(H.temp(".lua"), ("os.execute(%q)"):format(kill:rep(2)))
    H.earl("run", script, H.fixture("blocking"), "-o", folder .. "/out.txt")
    return entries(folder)
  end
  for _, signal in ipairs({ "HUP", "TERM", "PIPE" }) do
    H.equal(ended_by(signal, new_folder()), "", signal)
  end
  local folder, script = new_folder(), H.write(H.temp(".lua"), "os.execute('kill -KILL $PPID')")
  H.earl("run", script, H.fixture("blocking"), "-o", folder .. "/out.txt")
  H.contains(entries(folder), ".earl-")
  H.write(folder .. "/.earl-1-0@00000000.tmp", "another machine's")
  H.output("analyze", H.fixture("blocking"), "-o", folder .. "/a.csv")
  H.equal(entries(folder), ".earl-1-0@00000000.tmp\na.csv\n")
end)

H.test("an output that is being written is not taken for stale", function()
  local folder = new_folder()
  local inner = H.command("analyze", H.fixture("blocking"), "-o", folder .. "/a.csv")
  local script = H.write(H.temp(".lua"), ("assert(os.execute(%q)) print('done')"):format(inner))
  H.output("run", script, H.fixture("blocking"), "-o", folder .. "/b.txt")
  H.equal({ entries(folder), H.read(folder .. "/b.txt") }, { "a.csv\nb.txt\n", "done\n" })
end)

H.test("a cut, damaged, foreign or half-written index is refused", function()
  local index = indexed(H.fixture("blocking"))
  local store = index .. "/earl-index.store"
  local bytes = H.read(store)
  local function with(text, message)
    H.write(store, text)
    refused(message, "info", index)
  end
  with("", "cut short")
  with(bytes:sub(1, #bytes // 16 * 8), "cut short")
  with(bytes:sub(9), "checksum")
  with(H.read("Makefile"), "is not earl's")
  with(A.overwritten(bytes, #bytes - 16, "\255"), "another version of earl")
  with(A.overwritten(bytes, #bytes - 40, "\1\0"), "damaged")
  math.randomseed(1)
  for _ = 1, 20 do
    local offset = math.random(0, #bytes - 41)
    with(A.overwritten(bytes, offset, string.char(bytes:byte(offset + 1) ~ 1)), "checksum")
  end
  assert(os.rename(store, index .. "/.earl-1-0.tmp") and os.remove(index .. "/earl-index.seal"))
  refused("half-written", "info", index)
end)

H.test("an index is never written among other files", function()
  local trace = A.copy("blocking")
  local before = entries(trace)
  local _, err, status = H.earl("index", trace, "-o", trace)
  assert(status ~= 0)
  H.contains(err, "holds other files")
  H.equal(entries(trace), before)
end)

H.test("a scratch folder that is missing is named", function()
  refused("/nowhere'", "analyze", traces[1], "--memory", "1M", "--scratch", H.temp() .. "/nowhere")
end)

H.test("a scratch file that cannot grow is an error", function()
  local command = H.command("analyze", traces[1], "--memory", "1M", "--scratch", new_folder())
  local out, err, status = H.shell("trap '' XFSZ; ulimit -f 1000; " .. command)
  H.equal({ out, status }, { "", 1 }, err)
  H.contains(err, "cannot grow the scratch file in")
end)

H.test("earl.open takes a budget, and refuses options that make no sense", function()
  local earl, stencil = require "earl", H.fixture("stencil")
  H.equal(#earl.open(stencil, { memory = 1 << 20, scratch = new_folder() }), #earl.open(stencil))
  H.raises("/nowhere'", earl.open, stencil, { memory = 1, scratch = H.temp() .. "/nowhere" })
  H.raises("'salvage' must be a boolean", earl.open, stencil, { salvage = 1 })
  H.raises("'threads' must be an integer", earl.open, stencil, { threads = -1 })
  H.raises("'reader' must be", earl.open, stencil, { reader = "fast" })
end)

local function mpi(ranks, ...)
  if not io.open(H.build .. "/earl-mpi") or H.emulator ~= "" then
    H.skip("earl-mpi is not built")
  end
  if os.getenv("EARL_SANITIZE") == "thread" then H.skip("MPI is not built for ThreadSanitizer") end
  local scratch = new_folder()
  local words = {
    "ASAN_OPTIONS=detect_leaks=0 timeout 600 mpirun --allow-run-as-root --oversubscribe -q -n",
    ranks,
  }
  for _, word in ipairs({ H.build .. "/earl-mpi", "--scratch", scratch, ... }) do
    words[#words + 1] = H.quote(word)
  end
  local out, err, status = H.shell(table.concat(words, " "))
  H.equal(entries(scratch), "", "the scratch folder")
  return out, err, status
end

H.test("any number of ranks gives the plain result", function()
  for _, trace in ipairs(H.sanitized and { H.fixture("stencil") } or traces) do
    for ranks = 1, 3 do
      local out, err, status = mpi(ranks, "analyze", trace, "--format", "csv")
      H.equal(status, 0, err)
      assert(out == plain[trace], ("%s: %d ranks give another result"):format(trace, ranks))
    end
  end
end)

H.test("ranks share PyTorch's files, damaged ones too", function()
  local folder = require("pytorch").everything():write(H.temp())
  H.write(folder .. "/rank2.json", '{"traceEvents": [')
  local out, warnings = mpi(3, "analyze", folder, "--salvage", "--format", "csv")
  assert(out == H.earl("analyze", folder, "--salvage", "--format", "csv"), "another result")
  H.contains(out, "gpu_collective_wait")
  H.contains(warnings, "rank2.json")
  local _, err, status = mpi(2, "analyze", folder)
  H.contains(err, "rank2.json', at byte 17: the file is cut")
  H.equal(status, 1)
end)

local own_patterns = [[
  local earl = require "earl"
  local function count(name, state)
    return earl.pattern { name = name, unit = "count", on = "recv", state = state,
      detect = function(e, report)
        report.state.n = (report.state.n or 0) + 1
        report:add(e.send, report.state.n)
      end }
  end
  return { count("by_location", "location"), count("in_order", "ordered") }]]

H.test("ranks run a user's patterns, write an index and read one", function()
  local trace, index, pattern = H.fixture("mixed"), H.temp(), H.write(H.temp(".lua"), own_patterns)
  local expected = csv(trace, "--pattern", pattern)
  H.contains(expected, "\nin_order,")
  H.equal(select(3, mpi(3, "index", trace, "-o", index)), 0)
  same(csv(index, "--pattern", pattern), expected, "their index")
  same(mpi(2, "analyze", index, "--format", "csv", "--pattern", pattern), expected, "reading it")
  same(
    mpi(3, "analyze", trace, "--format", "csv", "--pattern", pattern, "--memory", "1M"),
    expected,
    "the trace"
  )
end)

H.test(
  "ranks write the plain JSON and text, without the colours of their launcher's terminal",
  function()
    for _, name in ipairs({ "mixed", "stencil" }) do
      for _, format in ipairs({ "json", "text" }) do
        local out = mpi(3, "analyze", H.fixture(name), "--format", format)
        assert(not out:find("\27", 1, true), "an escape code")
        same(
          out,
          H.output("analyze", H.fixture(name), "--format", format),
          name .. " as " .. format
        )
      end
    end
  end
)

H.test("a failure on one rank ends the job with one message", function()
  local trace = A.copy("mixed")
  A.cut(trace .. "/traces/7.evt", 500)
  local out, err, status = mpi(3, "analyze", trace)
  H.equal({ status, out, select(2, err:gsub("earl%-mpi:", "")) }, { 1, "", 1 }, err)
  H.contains(err, "7.evt")
  same(
    mpi(3, "analyze", trace, "--salvage", "--format", "json"),
    H.output("analyze", trace, "--salvage", "--format", "json"),
    "the salvage"
  )

  local faulty =
    'return require("earl").pattern { name = "x", on = "recv", detect = function(e) assert(e.process < 7, "boom") end }'
  out, err, status =
    mpi(3, "analyze", H.fixture("mixed"), "--pattern", H.write(H.temp(".lua"), faulty), "-j", 1)
  H.equal({ status, out, select(2, err:gsub("boom", "")) }, { 1, "", 1 }, err)
end)

H.test("a job that is killed leaves no segment behind", function()
  local killer = H.write(
    H.temp(".lua"),
    [[return require("earl").pattern { name = "kill", on = "recv",
        detect = function() os.execute("kill $PPID; sleep 1") end }]]
  )
  assert(select(3, mpi(2, "analyze", H.fixture("stencil"), "--pattern", killer)) ~= 0)
end)

H.test("ranks that declare different patterns are refused", function()
  local pattern = H.write(
    H.temp(".lua"),
    [[
    local rank = os.getenv("OMPI_COMM_WORLD_RANK") or os.getenv("PMI_RANK")
    return require("earl").pattern { name = "x" .. rank, unit = "count", on = "recv", tally = {} }]]
  )
  local out, err, status = mpi(2, "analyze", H.fixture("mixed"), "--pattern", pattern)
  H.equal({ status, out }, { 1, "" })
  H.contains(err, "has other patterns")
end)

H.test("an analysis that a pattern starts stays on its rank", function()
  local pattern = H.write(
    H.temp(".lua"),
    [[
    local earl = require "earl"
    return earl.metric { name = "again", of = "execution", where = { depth = 0 },
      compute = function(_, run)
        local inner = earl.metric { name = "inner", of = "execution" }
        return { run.trace:analyze({ patterns = { inner }, only = "inner" }):value("inner") }
      end }]]
  )
  local expected = csv(H.fixture("mixed"), "--pattern", pattern)
  H.contains(expected, "\nagain,")
  same(
    mpi(2, "analyze", H.fixture("mixed"), "--pattern", pattern, "--format", "csv"),
    expected,
    "it"
  )
end)
