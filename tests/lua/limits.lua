-- Past a limit of doc/limits.md earl refuses at once. Below them, shapes of trace that invite
-- quadratic work or deep recursion give the right figures. EARL_SCALE sets their size, and
-- `make test-scale` a million.
local A = require "archives"
local H = require "harness"
local earl = require "earl"
local test = require "earl.test"
local writer = require "earl.native.writer"

local SCALE = tonumber(os.getenv("EARL_SCALE")) or 20000

H.test("too many locations", function()
  local folder, LOCATIONS = A.copy("blocking"), 30
  A.overwrite(folder .. "/traces.otf2", LOCATIONS, string.pack("<I8", (1 << 24) + 1))
  H.raises("traces.otf2' exceeds the limit of 16777216 locations", earl.open, folder)
end)

H.test("too many events on a location", function()
  local folder, path = A.of_events()
  do -- A sparse file, of which only the last chunk is ever read.
    local file <close> = assert(io.open(path, "r+b"))
    file:seek("set", 20000 * A.CHUNK)
    assert(file:write(A.header(1 << 31, (1 << 31) + 1), A.enter(1), A.leave(2), A.END))
  end
  H.raises("0.evt': it exceeds the limit of 2147483648 events a location", earl.open, folder)
  os.remove(path)
end)

H.test("too long a name", function()
  local function named(length)
    local run = test.trace()
    run:rank(0):call(("x"):rep(length), 0, 1)
    return run:open()
  end
  H.equal(#named(1 << 20)[1].region.name, 1 << 20)
  H.raises("exceeds the limit of 1048576 bytes a name", named, (1 << 20) + 1)
end)

H.test("too late a timestamp", function()
  H.equal(earl.open((A.of_events(A.enter((1 << 62) - 1))))[1].ticks, (1 << 62) - 1)
  for _, reader in ipairs({ "earl", "libotf2" }) do
    local folder = A.of_events(A.enter(1 << 62))
    H.raises("a timestamp beyond the limit of 2^62 ticks", earl.open, folder, { reader = reader })
  end
end)

H.test("many counters, each in records of its own", function()
  local run, count = test.trace(), SCALE < 1e6 and 200 or 2000
  local at = run:rank(0)
  for i = 1, count do
    at:counters(2 * i, { ["c" .. i] = 0 }):call("f", 2 * i, 2 * i + 1)
    at:counters(2 * i + 1, { ["c" .. i] = i })
  end
  local trace = run:open()
  local result, row = trace:result(), trace:profile()[1]
  for i = 1, count do
    H.equal({ result:value("counter_c" .. i), row["c" .. i] }, { i, i })
  end
end)

H.test("too many metrics", function()
  local trace, metrics = earl.open(H.fixture("blocking")), {}
  for i = 1, 1 << 16 do
    metrics[i] = earl.metric { name = "copy_" .. i, of = "execution" }
  end
  H.raises("more than 65536 metrics", trace.analyze, trace, { patterns = metrics })
end)

H.test("many counters that give their increase, each in two classes", function()
  local run, count = test.trace(), SCALE < 1e6 and 200 or 2000
  local at = run:rank(0):enter("f", 0)
  run:counter("shared", { mode = "accumulated_last" })
  for i = 1, count do
    run:counter("c" .. i, { mode = "accumulated_last" })
    at:counters(3 * i, { ["c" .. i] = i }):counters(3 * i + 1, { ["c" .. i] = 5, shared = 1 })
    at:counters(3 * i + 2, { ["c" .. i] = 1000 })
  end
  at:leave(4 * count)
  local result = run:open():result()
  for i = 1, count do
    H.equal(result:value("counter_c" .. i), i + 1005)
  end
  H.equal(result:value("counter_shared"), count)
end)

H.test("call paths whose texts come to more than a gibibyte", function()
  local run, DEPTH = test.trace(), 400
  local at, stem = run:rank(0), ("std::vector<T>::"):rep(1000)
  for depth = 1, DEPTH do
    at:enter(stem .. depth, depth)
  end
  for depth = DEPTH, 1, -1 do
    at:leave(2 * DEPTH + 1 - depth)
  end
  local trace = run:open()
  test.expect(trace:result(), "visits", DEPTH)
  local deepest = trace:visits({ callpath = "::399/[^/]*::400$" })
  H.equal({ #deepest, deepest[1].callpath.depth }, { 1, DEPTH - 1 })
  H.equal(trace[3].callpath.path, table.concat({ stem .. 1, stem .. 2, stem .. 3 }, "/"))
end)

H.test("too deep a tree of metrics", function()
  local trace, metrics = earl.open(H.fixture("blocking")), {}
  for i = 0, 101 do
    local parent = i > 0 and "level_" .. i - 1 or nil
    metrics[i + 1] = earl.metric { name = "level_" .. i, parent = parent, of = "execution" }
  end
  H.raises("exceed the limit of 100", trace.analyze, trace, { patterns = metrics })
  table.remove(metrics)
  local result = trace:analyze({ patterns = metrics })
  H.equal(result:value("level_100"), result:value("execution"))
end)

if SCALE > 1e6 then
  H.test("too deep a stack, and so too many call paths", function()
    local folder, path = A.of_events()
    local chunks, per_chunk = {}, 1 << 16
    for first = 1, (1 << 24) + 1, per_chunk do
      local events = A.header(first, first + per_chunk - 1) .. A.time(1) .. ("\12\0"):rep(per_chunk)
      chunks[#chunks + 1] = first < 1 << 24 and string.pack("c" .. A.CHUNK, events)
        or events .. A.END
    end
    H.write(path, table.concat(chunks))
    local started = os.clock()
    H.raises("exceeds the limit of 16777216 call paths", earl.open, folder)
    print(("# %.2f s of CPU time"):format(os.clock() - started))
  end)
end

local SEND, RECV, BARRIER, RECURSE = 0, 1, 2, 3

-- Writes a trace whose events `fill(out, rank)` streams, which earl.test would hold in memory.
-- Communicators 0 to `comms` - 1 have all ranks.
local function analyzed(ranks, comms, fill)
  local folder = H.temp()
  writer.write(folder, 1, function(out)
    for id, name in ipairs({ "MPI_Send", "MPI_Recv", "MPI_Barrier", "recurse" }) do
      local role = name == "MPI_Barrier" and "barrier" or "function"
      out.define("region", id - 1, { name = name, role = role })
    end
    local world = { type = "comm_locations", paradigm = "mpi" }
    for rank = 0, ranks - 1 do
      world[rank + 1] = rank
      out.define("location", rank, { type = "cpu_thread" })
      out.start_location(rank)
      fill(out, rank)
    end
    out.define("group", 0, world)
    world.type = "comm_group"
    for comm = 0, comms - 1 do
      out.define("group", comm + 1, world)
      out.define("communicator", comm, { group = comm + 1 })
    end
  end)
  local started = os.clock()
  local result = earl.open(folder):analyze()
  print(("# %.2f s of CPU time"):format(os.clock() - started))
  return result
end

local function call(out, region, start, stop, kind, fields)
  out.event("enter", start, { recorded_region = region })
  if region == BARRIER then out.event("mpi_collective_begin", start, {}) end
  out.event(kind, region == SEND and start or stop, fields)
  out.event("leave", stop, { recorded_region = region })
end

H.test("deep recursion", function()
  local result <close> = analyzed(2, 1, function(out, rank)
    for depth = 1, SCALE do
      out.event("enter", depth, { recorded_region = RECURSE })
    end
    local message = { peer_rank = 1 - rank, communicator = 0, bytes = 1 }
    if rank == 0 then call(out, SEND, SCALE + 5, SCALE + 9, "mpi_send", message) end
    if rank == 1 then call(out, RECV, SCALE + 1, SCALE + 9, "mpi_recv", message) end
    for depth = 1, SCALE do
      out.event("leave", SCALE + 9 + depth, { recorded_region = RECURSE })
    end
  end)
  test.expect(result, "visits", 2 * SCALE + 2)
  test.expect(result, "mpi_latesender", 4)
  H.equal(result.trace[2 * SCALE].callpath.depth, SCALE - 1)
  H.contains(H.output("analyze", result.trace.path), "Late Sender")
  local _, refusal, status = H.earl("analyze", result.trace.path, "--format", "csv")
  H.equal(status, 1)
  H.contains(refusal, "up to the limit of 10000 calls deep")
end)

H.test("a tag for each message, received in reverse", function()
  local result <close> = analyzed(2, 1, function(out, rank)
    for i = 1, SCALE do
      local message = { peer_rank = 1 - rank, communicator = 0, bytes = 1 }
      message.tag = rank == 0 and i or SCALE + 1 - i
      if rank == 0 then call(out, SEND, i, i, "mpi_send", message) end
      if rank == 1 then
        call(out, RECV, i == 1 and 0 or SCALE + i, SCALE + i, "mpi_recv", message)
      end
    end
  end)
  H.equal(result.trace:messages():count(), SCALE)
  test.expect(result, "mpi_latesender_wo", SCALE)
end)

H.test("a communicator for each step", function()
  local result <close> = analyzed(2, SCALE, function(out, rank)
    for step = 0, SCALE - 1 do
      local barrier = { operation = "barrier", communicator = step }
      call(out, BARRIER, 5 * step + 2 * rank, 5 * step + 4, "mpi_collective_end", barrier)
    end
  end)
  test.expect(result, "mpi_barrier_wait", { ["0 MPI_Barrier"] = 2 * SCALE })
end)

H.test("many ranks", function()
  local ranks = SCALE // 16
  local result <close> = analyzed(ranks, 1, function(out, rank)
    call(
      out,
      BARRIER,
      rank,
      ranks,
      "mpi_collective_end",
      { operation = "barrier", communicator = 0 }
    )
  end)
  test.expect(result, "mpi_barrier_wait", ranks * (ranks - 1) // 2)
end)

-- Of the upper half of the ranks, each four take part in one barrier more than those below.
H.test("many ranks, of which the lower half have no events", function()
  local ranks, barrier = SCALE // 64 * 4, { operation = "barrier", communicator = 0 }
  local function barriers_of(rank)
    return rank < ranks // 2 and 0 or math.min(5, (rank - ranks // 2) // 4 + 1)
  end
  local result <close> = analyzed(ranks, 1, function(out, rank)
    for n = 1, barriers_of(rank) do
      call(out, BARRIER, 10 * n, 10 * n + 1, "mpi_collective_end", barrier)
    end
  end)
  local instances = result.trace:collectives()
  H.equal(#instances, 5)
  for n = 1, 5 do
    local lowest = ranks // 2 + 4 * (n - 1)
    H.equal({ instances[n].leader.rank, #instances[n].members }, { lowest, ranks - lowest })
    H.equal(instances[n].members[ranks - lowest].collective, instances[n])
  end
end)

H.test("all requests pending at once, with ids that are far apart and used again", function()
  local result <close> = analyzed(1, 1, function(out)
    local function each(kind, first, last, step, ticks)
      for i = first, last, step do
        local fields = { request_id = i * 64 }
        if kind == "mpi_isend" then
          fields.peer_rank, fields.communicator, fields.tag = 0, 0, i
        end
        out.event(kind, ticks, fields)
      end
    end
    out.event("enter", 0, { recorded_region = SEND })
    each("mpi_isend", 1, SCALE, 1, 1)
    each("mpi_isend_complete", 1, 1, 1, 2)
    each("mpi_isend", 2, 2, 1, 3)
    each("mpi_isend_complete", SCALE, 2, -1, 4)
    each("mpi_isend_complete", 2, 2, 1, 5)
    out.event("leave", 6, { recorded_region = SEND })
  end)
  local trace = result.trace
  H.equal(
    trace
      :events({ kind = "mpi_isend_complete", request_id = { eq = "posting.request_id" } })
      :count(),
    SCALE
  )
  H.equal(trace:events({ kind = "mpi_isend_complete", request_id = 128 })[1].posting.ticks, 3)
  local defects = A.defects(trace)
  H.equal({ defects.unknown_requests, defects.unfinished_requests }, { 1, 1 })
end)
