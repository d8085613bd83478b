-- The reader of Trace Event JSON: its files, times, slices and links.
local H = require "harness"
local P = require "pytorch"
local earl = require "earl"

local function file_of(text, suffix)
  local path = H.temp(suffix or ".json")
  H.write(path, text)
  return path
end

local function events_file(events)
  return file_of('{"traceEvents": [' .. events .. "]}")
end

local function open(run)
  return earl.open(run:write(H.temp()))
end

local function defects(trace)
  local counts = {}
  for _, defect in ipairs(trace.defects) do
    counts[defect.name] = defect.name ~= "unsorted_slices"
        and defect.name ~= "inferred_waits"
        and defect.count
      or nil
  end
  return counts
end

local function visits(trace, filter)
  local found = {}
  for i, visit in ipairs(trace:visits(filter)) do
    found[i] = ("%s %g-%g"):format(visit.callpath.path, visit.enter.time, visit.leave.time)
  end
  return found
end

local function only(trace, name)
  local found = trace:visits({ region = "^" .. name .. "$" })
  H.equal(#found, 1, name)
  return found[1]
end

local function refusal(...)
  local _, err, status = H.earl(...)
  H.equal(status, 1, err)
  return err
end

H.test("times are exact, in any notation, and the base may follow the events", function()
  local slice = '{"ph":"X","name":"a","pid":1,"tid":1,"ts":%s,"dur":%s}'
  for _, case in ipairs({
    { "1712170298123456.789", "0.001", 1712170298123456789, 1 },
    { "1.712170298123456789e15", "1E3", 1712170298123456789, 1000000 },
    { '"12"', "0.0005", 12000, 1 },
    { "-1.5", "0.00049", -1500, 0 },
    { "0e999999999999", "25e-4", 0, 3 },
  }) do
    local trace <close> = earl.open(events_file(slice:format(case[1], case[2])))
    H.equal({ trace.first_ticks, trace.last_ticks - trace.first_ticks }, { case[3], case[4] })
  end
  local based = ('{"traceEvents":[%s],"baseTimeNanoseconds":1767189312000000001}'):format(
    slice:format(2, 1)
  )
  H.equal(earl.open(file_of(based)).first_ticks, 1767189312000002001)
  H.contains(refusal("info", events_file(slice:format("5e15", 1))), "'5e15' is no time")
  H.contains(refusal("info", events_file(slice:format("4e15", "4e15"))), "beyond 2^62")
end)

H.test("a folder, gzipped files, and one merged file give the same result", function()
  local run = P.everything()
  local folder, zipped, merged = run:write(H.temp()), run:write(H.temp()), {}
  H.shell("gzip " .. H.quote(zipped) .. "/rank1.json")
  H.write(zipped .. "/config.json", '{"batch": [1, {"ph": "X"}]}')
  for number = 1, 0, -1 do
    for _, event in ipairs(run:rank(number).events) do
      event.args = event.args or {}
      event.args.rank, merged[#merged + 1] = number, event
    end
  end
  local expected = H.output("analyze", folder, "--format", "csv")
  H.contains(expected, "gloo_collective_wait")
  H.equal(H.output("analyze", zipped, "--format", "csv"), expected)
  H.equal(
    H.output(
      "analyze",
      file_of("\xEF\xBB\xBF" .. P.json({ traceEvents = merged }), ".trace"),
      "--format",
      "csv"
    ),
    expected
  )
  H.equal(H.output("analyze", folder, "--format", "csv", "-j", "1", "--memory", "64M"), expected)
  H.output("analyze", folder, "--strict")
end)

H.test("an index gives the same result, until a rank is added", function()
  local folder, index = P.everything():write(H.temp()), H.temp()
  H.output("index", folder, "-o", index)
  H.equal(
    H.output("analyze", index, "--format", "csv"),
    H.output("analyze", folder, "--format", "csv")
  )
  H.write(folder .. "/rank2.json", "[]")
  H.contains(refusal("analyze", index), index)
end)

H.test("an exported timeline opens again", function()
  local folder, exported = P.everything():write(H.temp()), H.temp()
  H.output("export", folder, "--format", "chrome", "-o", exported .. ".json")
  local again <close> = earl.open(exported .. ".json")
  H.equal(#again:visits({ region = "^aten::mm$", thread = 0, process = 0 }), 3)
end)

H.test("an export to OTF2 keeps the waits between ranks", function()
  local folder, exported = P.everything():write(H.temp()), H.temp()
  H.output("export", folder, "--format", "otf2", "-o", exported)
  local original <close>, again = earl.open(folder), earl.open(exported)
  for _, metric in ipairs({ "gpu_collective_wait", "gloo_wait", "gpu_sync_wait" }) do
    assert(original:result():value(metric) > 0, metric)
    H.near(again:result():value(metric), original:result():value(metric), metric)
  end
  H.equal(again:result():value("mpi_wait_nxn"), 0)
  H.contains(H.output("analyze", exported), "exported from PyTorch's trace")
  assert(not H.output("analyze", folder):find("exported from"))
end)

H.test("a saved result is told from a trace by its content", function()
  local folder = P.everything():write(H.temp())
  H.write(folder .. "/result.json", H.output("analyze", folder, "--format", "json"))
  H.contains(
    select(2, H.earl("analyze", folder, "-o", folder .. "/rank0.json")),
    "part of the trace"
  )
  H.output("analyze", folder, "-o", folder .. "/report.txt")
  H.contains(H.output("diff", folder .. "/result.json", folder .. "/rank0.json"), "rank0.json")
  H.equal(#earl.open(folder).processes, 2)
  H.contains(refusal("info", folder .. "/result.json"), "no traceEvents")
end)

H.test("a folder with an anchor file stays OTF2", function()
  local folder = require("archives").copy("blocking")
  H.write(folder .. "/rank0.json", P.everything():text(0))
  assert(earl.open(folder).otf2_version ~= "")
end)

H.test("some of the ranks keep their numbers, and the rest are missed aloud", function()
  local run = P.run({ world_size = 64 })
  run:rank(34):gloo("all_reduce", 10, 50)
  run:rank(5):gloo("all_reduce", 30, 50)
  local trace <close> = open(run)
  H.equal(
    { trace.processes[1].rank, trace.processes[2].rank, trace.locations[3].process_label },
    { 5, 34, "rank 34" }
  )
  H.equal(defects(trace), { absent_ranks = 62 })
  H.near(trace:result():value("gloo_wait"), 20)
end)

H.test("two files of one rank are refused by name", function()
  local folder = P.everything():write(H.temp())
  H.write(folder .. "/again.json", H.read(folder .. "/rank1.json"))
  H.contains(
    refusal("info", folder),
    "again.json' and '" .. folder .. "/rank1.json' both hold rank 1"
  )
end)

H.test("another tool's file opens as a profile", function()
  local trace <close> = earl.open(file_of([[
    [{"ph":"M","name":"process_name","pid":"b","args":{"name":"server"}},
     {"ph":"B","name":"outer","pid":"b","tid":1,"ts":0}, {"ph":"B","name":"inner","pid":"b","tid":1,"ts":1e6},
     {"ph":"E","pid":"b","tid":1,"ts":2e6}, {"ph":"C","name":"heap","pid":"b","ts":2e6,"args":{"n":1}},
     {"ph":"X","name":"back","pid":2,"tid":1,"ts":5,"dur":-1}, {"ph":"E","pid":2,"tid":1,"ts":6},
     {"ph":"X","name":"other","pid":2,"tid":1,"ts":3e6,"dur":1e6}, {},]]))
  H.equal(visits(trace), { "outer 0-4", "outer/inner 1-2", "other 3-4" })
  H.equal(
    { trace.processes[1].name, trace.processes[2].name, trace.producer },
    { "server", "pid 2", "" }
  )
  H.equal(defects(trace), { open_regions = 1, stray_leaves = 1, untimed_slices = 1 })
end)

H.test(
  "where slices cross, the lesser overhang is cut, and a kernel follows its predecessor",
  function()
    local run = P.run()
    run
      :rank(0)
      :range("b", 8, 30)
      :op("a", 0, 10)
      :op("c", 20, 31)
      :kernel("k", 40, 40, 50)
      :work("l", 45, 55)
      :work("m", 46, 48)
    local trace <close> = open(run)
    H.equal(visits(trace, { thread = 0, to = 35 }), { "a 0-8", "b 8-30", "b/c 20-30" })
    H.equal(visits(trace, { thread = 1 }), { "k 40-50", "l 50-55", "m 55-55" })
    H.equal(defects(trace), { crossing_slices = 4 })
  end
)

H.test("random slices in any order nest as a stack says", function()
  for seed = 1, 20 do
    math.randomseed(seed)
    local run, expected, slices = P.run(), {}, {}
    local function grow(path, from, to, depth)
      local name = "r" .. #slices
      slices[#slices + 1], expected[#expected + 1] =
        { name, from, to }, ("%s%s %d-%d"):format(path, name, from, to)
      while depth < 4 and to - from > 3 and math.random(4) > 1 do
        local start = math.random(from + 1, (from + to) // 2)
        from = math.random(start + 1, to - 1)
        grow(path .. name .. "/", start, from, depth + 1)
      end
    end
    grow("", 0, 1000, 0)
    while #slices > 0 do
      run:rank(0):op(table.unpack(table.remove(slices, math.random(#slices))))
    end
    H.equal(visits(open(run)), expected, "seed " .. seed)
  end
end)

H.test(
  "arguments are attributes, and all steps are one region that marks the iterations",
  function()
    local run = P.training(1, 3)
    run:rank(0):op("x", 99, 99.5, {
      text = 'a"b',
      ratio = 0.5,
      id = { raw = "18446744073709551615" },
      deep = { a = { 'q"', true } },
      ["Ev Idx"] = 4,
    })
    run
      :rank(0)
      :slice("python_function", "<built-in method add of Tensor object at 0x7f21>", 99.5, 99.6)
    run:rank(0):slice("python_function", "lib/train.py(17): loop", 99.7, 99.8)
    local trace <close> = open(run)
    H.equal(
      only(trace, "x").enter:attributes(),
      { text = 'a"b', ratio = 0.5, id = "18446744073709551615", deep = '{"a": ["q\\"", true]}' }
    )
    H.equal(
      trace:visits({ region = "aten::mm" })[3].enter:attributes(),
      { ["Input Dims"] = "[[8, 4], [4, 2]]" }
    )
    H.equal(trace:visits({ region = "^ProfilerStep$" })[2].enter:attributes(), { step = 2 })
    only(trace, "<built-in method add of Tensor object>")
    H.equal(
      { only(trace, "lib.*").region.file, only(trace, "lib.*").region.line },
      { "lib/train.py", 17 }
    )
    H.equal({ #trace:iterations(), trace:iterations().callpath.name }, { 3, "ProfilerStep" })
  end
)

H.test("launches, graphs and backward operators are linked", function()
  local trace <close> = open(P.everything())
  local graph = trace:visits({ region = "cudaGraphLaunch" })[1]
  H.equal(
    { #graph.kernels, graph.kernels[2].region.name, graph.kernels[2].launch == graph },
    { 2, "b", true }
  )
  for _, backward in ipairs(trace:visits({ region = "^MmBackward0$" })) do
    H.equal(
      { backward.forward.region.name, backward.forward.backward == backward },
      { "aten::mm", true }
    )
    H.near(backward.enter.time - backward.forward.enter.time, 0.004)
    H.equal(backward.enter.caller.visit.launch.region.name, "<waits for autograd>")
  end
  H.equal(trace:visits({ region = "gloo:all_reduce" })[1].launch.region.name, "c10d::allreduce_")
end)

H.test("a recorded synchronisation names its work, and an unrecorded one is inferred", function()
  local function awaited(record)
    local run = P.run()
    local rank = run
      :rank(0)
      :kernel("early", 0, 1, 10, 8)
      :call("cudaEventRecord", 2, 3)
      :kernel("late", 4, 10, 20, 8)
    local event = { wait_on_stream = 8, wait_on_cuda_event_record_corr_id = 2, stream = 9 }
    rank:call("cudaStreamWaitEvent", 5, 6)
    if record then rank:work("Stream Wait Event", 5, 6, 9, event) end
    rank:kernel("held", 7, 21, 25, 9):call("cudaEventSynchronize", 8, 26)
    if record then rank:work("Event Sync", 8, 26, -1, event) end
    local trace <close> = open(run)
    return {
      only(trace, "held").enter.awaited.region.name,
      only(trace, "cudaEventSynchronize").leave.awaited.region.name,
    }
  end
  H.equal(awaited(true), { "early", "early" })
  H.equal(awaited(false), { "late", "held" })
end)

H.test("the main thread waits for autograd under the old names too", function()
  local run = P.run()
  run:rank(0):range("main", 0, 10).thread = P.AUTOGRAD
  run
    :rank(0)
    :slice("Operator", "AddBackward0", 1, 4)
    :slice("Operator", "torch::autograd::AccumulateGrad", 5, 8)
  H.equal(visits(open(run), { region = "waits" }), { "main/<waits for autograd> 0-8" })
end)

H.test("a thread that computes while gloo works does not wait", function()
  local run = P.run({ unit = 1000 })
  run
    :rank(0)
    :op("c10d::allreduce_", 0, 1)
    :op("aten::mm", 2, 21)
    :slice("user_annotation", "gloo:all_reduce", 1, 20, nil, P.GLOO)
  run
    :rank(0)
    :op("c10d::allreduce_", 30, 31)
    :op("next", 51, 52)
    :slice("user_annotation", "gloo:all_reduce", 31, 50, nil, P.GLOO)
  run
    :rank(0)
    :op("c10d::allreduce_", 60, 61)
    :op("next", 200, 201)
    :slice("user_annotation", "gloo:all_reduce", 61, 70, nil, P.GLOO)
  H.equal(visits(open(run), { region = "waits" }), { "<waits for gloo> 0.031-0.05" })
end)

H.test("a thread may go on just before gloo's range ends", function()
  local run = P.run({ unit = 1000 })
  run:rank(0):op("c10d::allreduce_", 0, 1):op("aten::copy_", 49, 49.5):op("aten::mm", 49.6, 60)
  run:rank(0):slice("user_annotation", "gloo:all_reduce", 1, 50, nil, P.GLOO)
  H.equal(visits(open(run), { region = "waits" }), { "<waits for gloo> 0.001-0.049" })
end)

H.test("devices() measures unions over the streams", function()
  local run = P.run()
  run
    :rank(0)
    :kernel("a", 0, 10, 30)
    :kernel("b", 0, 20, 40, 8)
    :kernel(P.ALL_REDUCE, 0, 35, 60)
    :kernel("zero", 0, 70, 70)
  run:rank(0):call("cudaMemcpyAsync", 1, 2):work("Memcpy HtoD", 55, 65, 9)
  run:rank(1):range("no device", 0, 1)
  local rows = open(run):devices()
  H.equal({ #rows, rows[1] }, {
    1,
    {
      process = 0,
      name = "GPU 0",
      kernels = 4,
      span = 60,
      busy = 55,
      compute = 30,
      communication = 25,
      exposed = 20,
    },
  })
end)

H.test("a cut file is refused with its name and byte, and a salvage keeps what precedes", function()
  local run = P.everything()
  local folder = run:write(H.temp())
  local path, text = folder .. "/rank1.json", run:text(1)
  H.write(path, text:sub(1, #text // 2))
  H.contains(
    refusal("analyze", folder),
    ("'%s', at byte %d: the file is cut"):format(path, #text // 2)
  )
  local trace <close> = earl.open(folder, { salvage = true })
  H.contains(trace.losses[1], path)
  H.equal(#trace:visits({ region = "^forward$", process = 1 }), 2)
  H.near(trace.duration, 0.4, "the lost base is that of the other rank")
  H.write(path, text)
  H.shell("gzip " .. H.quote(path))
  local zipped = H.read(path .. ".gz")
  H.write(path .. ".gz", zipped:sub(1, -5))
  H.contains(refusal("info", folder), "of its content: the file is cut")
  H.write(path .. ".gz", zipped:sub(1, -9) .. "\0\0\0\0" .. zipped:sub(-4))
  H.contains(refusal("info", folder), "the gzip data is damaged")
end)

H.test("invalid JSON, and JSON beyond the limits, is refused with the cause", function()
  for text, cause in pairs({
    ['{"traceEvents": [{"name": "a"b"}]}'] = "at byte 30: invalid JSON",
    ['{"traceEvents": [{"name": "a\nb"}]}'] = "invalid character inside string",
    ['{"traceEvents": [1]}'] = "an event is not an object",
    ['{"traceEvents": {}}'] = "traceEvents is not a list",
    ['{"traceEvents": []}'] = "holds no slices",
    ['{"traceEvents": []} {}'] = "trailing garbage",
    [""] = "it is empty",
    ['[{"args": {"a": ' .. ("["):rep(62)] = "deeper than the limit of 64",
    ['[{"name": "' .. ("x"):rep(1 << 22) .. 'x"}]'] = "exceeds the limit of 4 MiB",
    ['[{"name": "' .. ("x"):rep(5 << 20)] = "exceeds the limit of 4 MiB",
  }) do
    local path = file_of(text)
    local err = refusal("info", path)
    H.contains(err, cause)
    H.contains(err, path)
  end
  local within = '[{"ph":"X","ts":1,"dur":1,"name":"%s","args":{"a":%s%s}}]'
  H.output("info", file_of(within:format(("x"):rep(1 << 22), ("["):rep(61), ("]"):rep(61))))
end)
