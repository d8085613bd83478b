-- Traces that are exported as OTF2: whole, in part, and as views.
local H = require "harness"
local earl = require "earl"
local scenario = require "scenario"

local traces = {}
for i, name in ipairs(H.fixtures) do
  traces[i] = H.fixture(name)
end
-- Further archives, such as those of other producers.
for anchor in
  H.shell('[ -z "$EARL_TRACES" ] || find "$EARL_TRACES"/ -name "*.otf2"'):gmatch("[^\n]+")
do
  traces[#traces + 1] = anchor
end

local function export(trace, options)
  options.format, options.path = "otf2", H.temp()
  local cut = trace:export(options)
  local out, err, status =
    H.shell("otf2-print --silent " .. H.quote(options.path .. "/traces.otf2"))
  H.equal({ out:gsub("%s*=== OTF2%-PRINT ===%s*", ""), err, status }, { "", "", 0 }, trace.path)
  local derived = earl.open(options.path)
  H.shell("rm -r " .. H.quote(options.path))
  return derived, cut
end

local function csv(trace)
  return trace:result():write({ format = "csv" })
end

H.test("a whole export analyses to the same figures, and is sound to otf2-print", function()
  for _, path in ipairs(traces) do
    local trace <close> = earl.open(path)
    local copy <close> = export(trace, {})
    assert(csv(copy) == csv(trace), path)
  end
end)

local function sorted_lines(selection, fields)
  local lines = {}
  for line in selection:csv(fields):gmatch("\n([^\n]+)") do
    lines[#lines + 1] = line
  end
  table.sort(lines)
  return lines
end

-- Objects of a derived trace are known by their timestamps, which move only if some are below 0.
local function check_part(trace, options)
  local part <close>, cut = export(trace, options)
  local what = ("%s from %s to %s"):format(trace.path, options.from, options.to)
  local known = {}
  for _, defect in ipairs(trace.defects) do
    known[defect.name] = defect.count
  end
  for _, defect in ipairs(part.defects) do
    assert(defect.count <= (known[defect.name] or 0), what .. ": " .. defect.name)
  end

  local function inside(event)
    return {
      [event .. ".time"] = { min = options.from, max = options.to },
      [event .. ".process"] = options.process,
    }
  end
  local sent, shift = trace:messages(inside("send")), math.max(0, -trace[1].ticks)
  local whole = sent:where(inside("recv"))
  H.equal(
    sorted_lines(part:messages(), { "send.ticks", "recv.ticks", "tag", "bytes" }),
    sorted_lines(whole, { "send.ticks + " .. shift, "recv.ticks + " .. shift, "tag", "bytes" }),
    what
  )
  H.equal(cut.messages, #sent + #trace:messages(inside("recv")) - 2 * #whole, what)

  local spans = {}
  for _, line in
    ipairs(
      sorted_lines(
        trace:collectives(),
        { "first.start.ticks + " .. shift, "last.start.ticks + " .. shift, "bytes" }
      )
    )
  do
    spans[line] = true
  end
  for _, line in
    ipairs(sorted_lines(part:collectives(), { "first.start.ticks", "last.start.ticks", "bytes" }))
  do
    assert(spans[line], what .. ": a collective operation has other members")
  end

  local visits = trace:visits({ from = options.from, to = options.to, process = options.process })
  local times = visits:by("region"):sum("exclusive")
  for row in times:join(part:visits():by("region"):sum("exclusive"), { how = "full" }):each() do
    H.near(row.sum_2 or 0, row.sum or 0, what .. ": " .. tostring(row.region))
  end
  return #whole
end

local function random_part(trace)
  local function moment()
    return trace[math.random(#trace)].time
  end
  local from, to, chosen = moment(), moment(), {}
  for process = 0, #trace.processes - 1 do
    chosen[#chosen + 1] = math.random(3) > 1 and process or nil
  end
  local process = math.random(3) == 1 and chosen[1] and chosen or nil
  return { from = math.min(from, to), to = math.max(from, to), process = process }
end

H.test("a part has whole stacks, the messages that lie in it, and no defect of its own", function()
  local messages = 0
  for _, path in ipairs(traces) do
    local trace <close> = earl.open(path)
    math.randomseed(17)
    for _ = 1, 8 do
      messages = messages + check_part(trace, random_part(trace))
    end
  end
  for seed = 1, 30 do
    local trace <close> =
      scenario(seed, { threads = 1 + seed % 3, memory = seed % 10 == 0 and 64 << 20 or nil })
    messages = messages + check_part(trace, random_part(trace))
  end
  assert(messages > 500, messages)
end)

local stencil = earl.open(H.fixture("stencil"))

H.test("a receive that was posted before the window keeps its place in the order", function()
  local run = require("earl.test").trace({ ranks = 2 })
  run:rank(0):send(10, 11, { to = 1, bytes = 1 }):send(12, 13, { to = 1, bytes = 2 })
  local receiver = run:rank(1)
  for request = 1, 2 do
    receiver
      :enter("MPI_Irecv", request)
      :record("mpi_irecv_request", request, { request_id = request })
      :leave(request)
  end
  receiver:enter("MPI_Waitall", 5)
  for request = 2, 1, -1 do
    receiver:record(
      "mpi_irecv",
      20 - request,
      { peer_rank = 0, communicator = run.world, request_id = request }
    )
  end
  receiver:leave(20)
  local part = export(run:open(), { from = 8 })
  H.equal(
    part:messages():csv({ "bytes", "recv.ticks", "posting.ticks" }),
    "bytes,recv.ticks,posting.ticks\n1,19,9\n2,18,9\n"
  )
end)

H.test("a collective without records keeps its completion beyond the window", function()
  local run = require("earl.test").trace({ ranks = 2 })
  run:rank(0):call("MPI_Iallreduce", 0, 1):call("MPI_Wait", 1, 12)
  run:rank(0):call("MPI_Iallreduce", 20, 21):call("MPI_Wait", 21, 42)
  run:rank(1):call("MPI_Iallreduce", 10, 11):call("MPI_Wait", 11, 12)
  run:rank(1):call("MPI_Iallreduce", 20, 21):call("overlap", 21, 40):call("MPI_Wait", 40, 42)
  local part = export(run:open(), { to = 30 })
  H.equal(part:result():value("mpi_icollective_wait"), 9)
end)

H.test("the processes that are taken become the whole world", function()
  local part, cut = export(stencil, { process = { 2, 3, 5 } })
  H.equal(
    { #part.processes, part:find("communicator", "MPI_COMM_WORLD").size, #part.defects },
    { 3, 3, 0 }
  )
  H.equal(
    part:messages():by("sender", "receiver"):count():csv({ "sender", "receiver" }),
    "sender,receiver\n0,1\n1,0\n1,2\n2,1\n"
  )
  H.equal({ #part:collectives(), cut.collectives }, { 0, #stencil:collectives() })
end)

H.test("tiny regions go, and their time is their callers'", function()
  local run = require("earl.test").trace({ ranks = 2 })
  run:rank(0):call("main", 0, 100):call("get", 1, 2):call("get", 3, 5):call("solve", 10, 50)
  run:rank(0):call("MPI_Comm_rank", 51, 52):call("post", 60, 62):send(60, 61, { to = 1 })
  run:rank(1):recv(0, 70, { from = 0 })
  local part = export(run:open(), { tiny = 3 })
  local times = part:visits({ process = 0 }):by("region"):sum("exclusive")
  H.equal(times:csv(), "region,sum\nMPI_Comm_rank,1\nMPI_Send,1\nmain,57\npost,1\nsolve,40\n")
end)

H.test("a view is written with its own times", function()
  local view = stencil:whatif({ region = "^compute$", process = 3, scale = 0.5 }).view
  local copy = export(view, {})
  assert(copy.duration == view.duration and copy.duration < stencil.duration)
  H.equal(copy:profile():csv(), view:profile():csv())
  local run = require("earl.test").trace({ ranks = 2 })
  run:rank(0):send(10, 11, { to = 1 })
  run:rank(1):recv(0, 5, { from = 0 })
  local skewed, repaired = run:write(H.temp()), H.temp()
  H.output("export", skewed, "--fix-clocks", "--format", "otf2", "-o", repaired)
  H.equal({ #earl.open(skewed).defects, #earl.open(repaired).defects }, { 1, 0 })
  H.equal(H.shell("ls $(dirname " .. skewed .. ")/traces"), "0.def\n0.evt\n1.def\n1.evt\n")
end)

H.test("the command says what the cut parts, and leaves nothing behind if it fails", function()
  local folder, trace = H.temp(), H.fixture("stencil")
  local function attempt(...)
    local _, err, status = H.earl("export", trace, "--format", "otf2", ...)
    return status .. " " .. err
  end
  H.contains(attempt("--from", "5", "-o", folder), "2 earl: the window lies outside the trace")
  H.contains(attempt(), "2 earl: an archive is a folder")
  local _, _, status = H.shell(
    "ulimit -f 4; trap '' XFSZ; " .. H.command("export", trace, "--format", "otf2", "-o", folder)
  )
  H.equal({ status, (H.shell("ls -d " .. folder)) }, { 1, "" })
  H.contains(
    attempt("--process", "0-1", "-o", folder),
    "0 earl: the cut parts 80 messages and 5 collective operations"
  )
  H.equal(H.shell("ls -A " .. folder), "traces\ntraces.def\ntraces.otf2\n")
  H.contains(attempt("-o", folder), "1 earl: will not write an archive in")
  trace = folder
  H.contains(attempt("-o", folder .. "/traces/inner"), "it is part of the trace")
end)
