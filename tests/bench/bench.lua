-- `make bench`. Every time is a ratio to a baseline that is measured in the same run, turn by turn
-- with it, and is the median of several turns.
local now, measure, build = ...
local earl = require "earl"

local TURNS, FEW_TURNS = 9, 3
local folder = build .. "/bench"
local program = ("exec %s/earl "):format(build)

local function exists(path)
  local file <close> = io.open(path)
  return file ~= nil
end

local function trace(name, generator, arguments)
  local path = ("%s/%s"):format(folder, name)
  if not exists(path .. "/traces.otf2") then
    measure(("rm -rf %s && %s/%s %s %s"):format(path, folder, generator, path, arguments))
  end
  return path
end

local function ring()
  return trace("ring", "make_trace", "16 43000")
end

local function events_of(path)
  local info <close> = assert(io.popen(("%s info %s --format json"):format(program, path)))
  return tonumber(info:read("a"):match('"events": *(%d+)'))
end

local function floor_of(path)
  return { "read_floor", ("exec %s/read_floor %s/traces.otf2"):format(folder, path) }
end

local function analyze(path, options)
  return {
    ("analyze %s"):format(options or ""),
    ("%s analyze %s %s"):format(program, path, options or ""),
  }
end

local function median(values)
  table.sort(values)
  return values[(#values + 1) // 2]
end

-- Each case is a title and a command or a function that returns seconds. The first is the baseline.
local function compare(heading, events, cases, turns)
  print(
    ("\n%s: %d events\n  %-44s %8s %8s %9s %8s"):format(
      heading,
      events,
      "",
      "seconds",
      "ratio",
      "peak MiB",
      "B/event"
    )
  )
  for _ = 1, turns or TURNS do
    for _, case in ipairs(cases) do
      local seconds, bytes
      if type(case[2]) == "function" then
        seconds = case[2]()
      else
        seconds, bytes = measure(case[2] .. (case.prompt and "" or " >/dev/null"), case.prompt)
      end
      case.times = case.times or {}
      table.insert(case.times, seconds)
      case.peak = bytes and not case.untold and math.max(case.peak or 0, bytes)
    end
  end
  for _, case in ipairs(cases) do
    local seconds = median(case.times)
    local memory = case.peak
      and ("%9.0f %8.1f"):format(case.peak / 2 ^ 20, case.peak / (case.events or events))
    print(
      ("  %-44s %8.3f %8.2f %s"):format(
        case[1],
        seconds,
        seconds / median(cases[1].times),
        memory or ""
      )
    )
  end
end

local function named(title, case, events)
  case[1], case.events = title, events
  return case
end

local parts = {}

function parts.main()
  local path, index = ring(), folder .. "/index"
  measure(("%s index %s -o %s --quiet"):format(program, path, index))
  compare("Ring of 16 ranks", events_of(path), {
    floor_of(path),
    analyze(path),
    analyze(path, "--no-root-cause"),
    analyze(path, "--memory 128M"),
    {
      "export --format otf2",
      ("rm -rf %s/copy; %s export %s --format otf2 -o %s/copy"):format(
        folder,
        program,
        path,
        folder
      ),
    },
    {
      "the prompt appears",
      ("TERM=xterm XDG_STATE_HOME=%s %s%s"):format(folder, program, path),
      prompt = "earl>",
    },
    { "info, on the saved index", ("%s info %s"):format(program, index) },
    named("analyze, on the saved index", analyze(index)),
  })
end

-- The baseline only parses the files, one after another.
function parts.pytorch()
  local plain, zipped = folder .. "/pytorch", folder .. "/pytorch-gz"
  if not exists("../shared/bench/make_kineto.py") then
    return print("\nPyTorch: skipped, for lack of ../shared")
  end
  if not exists(zipped .. "/rank7.json.gz") then
    measure(
      ("rm -rf %s %s && python3 ../shared/bench/make_kineto.py %s 8 49"):format(
        plain,
        zipped,
        plain
      )
    )
    measure(("cp -r %s %s && gzip %s/*"):format(plain, zipped, zipped))
  end
  local bytes = 0
  for rank = 0, 7 do
    local file <close> = assert(io.open(("%s/rank%d.json"):format(plain, rank)))
    bytes = bytes + file:seek("end")
  end
  local load = "import json, sys\nfor name in sys.argv[1:]: json.load(open(name))"
  local cases = {
    { "json.load", ("exec python3 -c '%s' %s/*.json"):format(load, plain) },
    analyze(plain, "-j 2"),
    named("analyze -j 2, gzipped", analyze(zipped, "-j 2")),
    { "info -j 2", ("%s info %s -j 2"):format(program, plain) },
  }
  compare(("PyTorch, 8 ranks in %.0f MB"):format(bytes / 1e6), events_of(plain), cases, FEW_TURNS)
  print(("  The analysis peaks at %.2f of the files' size."):format(cases[2].peak / bytes))
end

function parts.threads()
  local path = ring()
  for _, options in ipairs({ "", " --no-root-cause" }) do
    local cases = { analyze(path, "-j 2" .. options), analyze(path, "-j 1" .. options) }
    compare("Two threads and one", events_of(path), cases)
  end
  local floor = floor_of(path)[2]
  compare("What the machine gains from a second core", events_of(path), {
    { "two read_floor at once", ("((%s) & (%s); wait)"):format(floor, floor) },
    { "two read_floor in turn", ("((%s); (%s))"):format(floor, floor) },
  })
end

function parts.hybrid()
  for _, shape in ipairs({
    { "4 ranks of 4 threads, 4,000 regions", "hybrid", "4 4 19000" },
    { "One location", "single", "1 1 200000" },
  }) do
    local path = trace(shape[2], "make_hybrid", shape[3])
    compare(
      shape[1],
      events_of(path),
      { floor_of(path), analyze(path), analyze(path, "--no-root-cause") }
    )
  end
end

-- The names of the shapes that make_shape knows, or those in ONLY.
local function shapes()
  if not exists(folder .. "/make_shape") then
    print("\nNo shapes: SHAPES names no folder with the sources of make_shape.")
    return {}
  end
  local list <close> = assert(io.popen(folder .. "/make_shape --list | sort"))
  local names, only = {}, os.getenv("ONLY") or ""
  for name in (only ~= "" and only or list:read("a")):gmatch("%S+") do
    names[#names + 1] = name
  end
  return names
end

local function shape(name, scale)
  return trace(("%s-%d"):format(name, scale), "make_shape", ("%s %d"):format(name, scale))
end

-- Runs the commands turn by turn. Returns the median seconds and the peak bytes of each.
local function in_turns(commands, turns)
  local times, peaks = {}, {}
  for _ = 1, turns do
    for key, command in pairs(commands) do
      local seconds, bytes = measure(command .. " >/dev/null 2>&1")
      times[key] = times[key] or {}
      table.insert(times[key], seconds)
      peaks[key] = math.max(peaks[key] or 0, bytes)
    end
  end
  for key, list in pairs(times) do
    times[key] = median(list)
  end
  return times, peaks
end

-- Prints the figures that `row` returns for each name, and their greatest and geometric mean.
local function tabulate(heading, titles, names, row)
  local function line(name, figures, format)
    io.write(("  %-16s"):format(name))
    for _, figure in ipairs(figures) do
      io.write(format:format(figure))
    end
    io.write("\n"):flush()
  end
  if #names == 0 then return end
  print("\n" .. heading)
  line("", titles, " %15s")
  local greatest, mean = {}, {}
  for _, name in ipairs(names) do
    local figures = { row(name) }
    for i, figure in ipairs(figures) do
      greatest[i] = math.max(greatest[i] or 0, figure)
      mean[i] = (mean[i] or 1) * figure ^ (1 / #names)
    end
    line(name, figures, " %15.2f")
  end
  if type(names[1]) == "number" then return end
  line("greatest", greatest, " %15.2f")
  line("geometric mean", mean, " %15.2f")
end

function parts.shapes()
  local titles = { "x read_floor", "bytes/event", "check/analyze", "seconds" }
  tabulate("Shapes of five million events", titles, shapes(), function(name)
    local path = shape(name, 100)
    local times, peaks = in_turns({
      floor = floor_of(path)[2],
      analyze = analyze(path)[2],
      check = ("%s check %s --max time=100%%"):format(program, path),
    }, FEW_TURNS)
    return times.analyze / times.floor,
      peaks.analyze / events_of(path),
      times.check / times.analyze,
      times.analyze
  end)
end

function parts.growth()
  local titles = { "time, 100/25", "memory, 100/25", "memory, -j 8/1" }
  tabulate("Four times the scale, and eight times the threads", titles, shapes(), function(name)
    local path = shape(name, 100)
    local times, peaks =
      in_turns({ large = analyze(path)[2], small = analyze(shape(name, 25))[2] }, FEW_TURNS)
    local _, by_threads = in_turns({ analyze(path, "-j 1")[2], analyze(path, "-j 8")[2] }, 1)
    return times.large / times.small, peaks.large / peaks.small, by_threads[2] / by_threads[1]
  end)
end

function parts.budget()
  local titles = { "peak MiB", "seconds", "check: MiB" }
  tabulate("With --memory 128M", titles, shapes(), function(name)
    local path, options = shape(name, 100), "--memory 128M --scratch " .. folder
    local times, peaks = in_turns({
      analyze(path, options)[2],
      ("%s check %s --max time=100%% %s"):format(program, path, options),
    }, 1)
    return peaks[1] / 2 ^ 20, times[1], peaks[2] / 2 ^ 20
  end)
end

function parts.scale()
  local long, wide =
    trace("long", "make_trace", "16 430000"), trace("wide", "make_trace", "65536 10")
  local few_files = analyze(wide)
  few_files[2] = "ulimit -n 64; " .. few_files[2]
  compare("Scaling from the ring", events_of(ring()), {
    analyze(ring()),
    named("ten times the steps", analyze(long), events_of(long)),
    named("65,536 ranks of 10 steps, 64 open files", few_files, events_of(wide)),
  })
end

-- A query is held against the ring's read_floor, and the preparation against the trace's own.
function parts.view()
  for _, run in ipairs({
    { "ten times the ring's steps", trace("long", "make_trace", "16 430000") },
    { "65,536 ranks", trace("wide", "make_trace", "65536 10") },
  }) do
    local path, columns = run[2], { {}, {}, {}, {}, {}, {} }
    for turn = 1, FEW_TURNS do
      local pipe <close> = assert(io.popen(("%s/view %s"):format(folder, path)))
      local figures = { pipe:read("n", "n", "n", "n") }
      figures[5] = columns[5][1] or measure(floor_of(path)[2] .. " >/dev/null") -- It takes long.
      figures[6] = measure(floor_of(ring())[2] .. " >/dev/null")
      for i, column in ipairs(columns) do
        column[turn] = assert(figures[i])
      end
    end
    print(
      ("\nearl view, %s: %d events\n  %-44s %8s %8s"):format(
        run[1],
        events_of(path),
        "",
        "seconds",
        "ratio"
      )
    )
    for i, title in ipairs({
      "reading and analysis, to its read_floor",
      "preparation, to its read_floor",
      "median query, to the ring's read_floor",
      "slowest of 100, to the ring's read_floor",
    }) do
      local seconds = median(columns[i])
      print(
        ("  %-44s %8.3f %8.3f"):format(title, seconds, seconds / median(columns[i <= 2 and 5 or 6]))
      )
    end
  end
end

local function mpirun(ranks)
  return ("mpirun --allow-run-as-root --oversubscribe -n %d "):format(ranks)
end

-- Returns the CPU time and the peak memory of the busiest rank, and the CPU time of all, as shares of a
-- plain run's. The two must write the same CSV.
local function share_of_ranks(path, ranks)
  local options, record = "-j 1 --quiet -o " .. folder, folder .. "/ranks.txt"
  local _, plain_bytes, plain_cpu =
    measure(analyze(path, ("%s/plain.csv -o %s/report.txt"):format(options, folder))[2])
  os.remove(record)
  local command = ("exec %s/earl-mpi analyze %s --scratch %s %s/ranks.csv -o %s/report.txt"):format(
    build,
    path,
    folder,
    options,
    folder
  )
  measure(
    ("%s %s/host tests/bench/rank.lua %s '%s'"):format(mpirun(ranks), folder, record, command)
  )
  measure(("cmp %s/plain.csv %s/ranks.csv"):format(folder, folder))
  local most_cpu, most_bytes, all_cpu = 0, 0, 0
  for cpu, bytes in io.lines(record, "n", "n") do
    most_cpu, most_bytes = math.max(most_cpu, cpu), math.max(most_bytes, bytes)
    all_cpu = all_cpu + cpu
  end
  return most_cpu / plain_cpu, most_bytes / plain_bytes, all_cpu / plain_cpu
end

local SHARES = { "busiest: CPU", "busiest: memory", "all: CPU" }

function parts.mpi()
  if not exists(build .. "/earl-mpi") then return end
  local path = trace("square", "make_trace", "256 5400")
  local heading = "earl-mpi against earl, by ranks, on a ring of 256 ranks and 5,400 steps"
  tabulate(heading, SHARES, { 1, 2, 4, 8, 16 }, function(ranks)
    return share_of_ranks(path, ranks)
  end)
end

function parts.mpi_shapes()
  if not exists(build .. "/earl-mpi") then return end
  tabulate("earl-mpi on 8 ranks against earl", SHARES, shapes(), function(name)
    return share_of_ranks(shape(name, 100), 8)
  end)
end

function parts.scout()
  local scout = os.getenv("SCOUT") or ""
  if scout == "" then return end
  local path = trace("pair", "make_trace", "2 344000")
  local function case(options)
    local command = ("%s%s %s %s/traces.otf2"):format(mpirun(2), scout, options, path)
    return {
      "scout.mpi " .. options,
      ("rm -f %s/scout.*; %s"):format(path, command),
      events = events_of(path) / 2,
    }
  end
  compare("Two ranks (Scalasca's peak is that of one)", events_of(path), {
    floor_of(path),
    analyze(path),
    case(""),
    analyze(path, "--no-root-cause"),
    case("--no-critical-path --no-rootcause"),
  }, FEW_TURNS)
end

-- It comes last, since this process then holds a trace, which would count in its children's peaks.
function parts.queries()
  local path, t = ring(), nil
  local function timed(query)
    return function()
      local start = now()
      query()
      return now() - start
    end
  end
  local floor = floor_of(path)
  floor.untold = true
  compare("Queries on the ring", events_of(path), {
    floor,
    {
      "earl.open",
      function()
        if t then t:close() end
        return timed(function()
          t = earl.open(path)
        end)()
      end,
    },
    {
      "a filtered, grouped sum over all visits",
      timed(function()
        assert(#t:visits({ region = "^MPI_" }):by("region"):sum("duration") > 0)
      end),
    },
    {
      "a computed field, filtered and summed",
      timed(function()
        local late = t:messages():with({ late = "send.enter.time - recv.enter.time" })
        assert(#late:where({ late = { above = 0 } }):by("receiver"):sum("late") > 0)
      end),
    },
    {
      "a p99 by process over all visits",
      timed(function()
        assert(#t:visits():by("process"):agg({ p99 = "quantile(duration, 0.99)" }) == 16)
      end),
    },
    {
      "a compound with after, same and without",
      timed(function()
        local part = { name = "reply", after = "root", where = { kind = "send" }, same = "peer" }
        part.without = { kind = "recv" }
        part.without_any = { kind = "collective" }
        assert(#t:compounds(earl.compound { name = "answer", root = "recv", parts = { part } }) > 0)
      end),
    },
    { "the first t[i]", timed(function()
      assert(t[#t // 2])
    end) },
    {
      "a million random t[i] with e:stack()",
      timed(function()
        math.randomseed(1)
        local count, depth = #t, 0
        for _ = 1, 1000000 do
          depth = depth + #t[math.random(count)]:stack()
        end
        assert(depth > 0)
      end),
    },
  })
end

local ALL =
  "main pytorch threads hybrid shapes growth budget scale view mpi mpi_shapes scout queries"
local wanted = table.concat({ select(4, ...) }, " ")
for name in (wanted ~= "" and wanted or ALL):gmatch("%S+") do
  assert(parts[name], "there is no part " .. name)()
  io.stdout:flush()
end
