-- --salvage keeps what is readable, and every output says what was lost.
local A = require "archives"
local H = require "harness"
local earl = require "earl"
local test = require "earl.test"

local PER_CHUNK = 4

-- An archive whose event file has three chunks, each with two visits of one tick.
local function three_chunks()
  local folder, path = A.of_events()
  local chunks = {}
  for i = 0, 2 do
    local first = i * PER_CHUNK + 1
    local visits = A.enter(first) .. A.leave(first + 1) .. A.enter(first + 2) .. A.leave(first + 3)
    local chunk = A.header(first, first + PER_CHUNK - 1) .. visits
    chunks[i + 1] = i < 2 and string.pack("c" .. A.CHUNK, chunk) or chunk .. A.END
  end
  return folder, H.write(path, table.concat(chunks))
end

-- Requires a refusal, and then a salvage with events at these times and one loss.
local function salvages(folder, ticks, loss)
  for _, reader in ipairs({ "earl", "libotf2" }) do
    H.raises("--salvage", earl.open, folder, { reader = reader })
    local trace <close> = earl.open(folder, { salvage = true, reader = reader })
    local found = {}
    for i = 1, #trace do
      found[i] = trace[i].ticks
    end
    H.equal(table.concat(found, " "), ticks)
    H.equal(#trace.losses, 1)
    H.contains(trace.losses[1], loss)
    H.contains(trace.losses[1], #found .. " events were read")
    assert(A.defects(trace).lost_data)
  end
end

H.test("a sound trace loses nothing", function()
  local folder = three_chunks()
  H.equal(#earl.open(folder, { salvage = true }), 12)
  H.equal(#earl.open(folder, { reader = "libotf2" }), 12)
  local out, err = H.earl("analyze", folder, "--salvage")
  assert(not (out .. err):find("partial"), out .. err)
end)

H.test("a file that is cut keeps each whole event before the cut", function()
  for size, ticks in pairs({
    [1] = "",
    [A.CHUNK] = "1 2 3 4",
    [A.CHUNK + 10] = "1 2 3 4",
    [A.CHUNK + 18 + 11] = "1 2 3 4 5",
    [A.CHUNK + 18 + 11 + 4] = "1 2 3 4 5",
    [A.CHUNK + 18 + 11 + 10] = "1 2 3 4 5",
    [2 * A.CHUNK + 18 + 44 + 1] = "1 2 3 4 5 6 7 8 9 10 11 12",
  }) do
    local folder, path = three_chunks()
    A.cut(path, size)
    salvages(folder, ticks, path .. "' is cut short: it stops at byte " .. size)
  end
end)

H.test("a bad chunk in the middle costs only the rest of that chunk", function()
  local third = A.CHUNK + 18 + 22
  for _, case in ipairs({
    { third, "\7", "1 2 3 4 5 6 9 10 11 12", "a malformed record at byte " .. third },
    { third, ("\0"):rep(22), "1 2 3 4 5 6 9 10 11 12", "chunk 2 holds 2 events and declares 4" },
    { third + 8, "\127", "1 2 3 4 5 6 9 10 11 12", "a timestamp beyond the limit" },
    { A.CHUNK, ("\0"):rep(A.CHUNK), "1 2 3 4 9 10 11 12", "no chunk header at byte " .. A.CHUNK },
  }) do
    local folder, path = three_chunks()
    A.overwrite(path, case[1], case[2])
    salvages(folder, case[3], case[4])
  end
end)

H.test("a missing chunk is noticed", function()
  local folder, path = three_chunks()
  local bytes = H.read(path)
  H.write(path, bytes:sub(1, A.CHUNK) .. bytes:sub(2 * A.CHUNK + 1))
  salvages(folder, "1 2 3 4 9 10 11 12", "a gap in its events")
end)

-- Ranks 1 and 2 wait for rank 0 and rank 3, whose events are gone.
local function without_rank_3()
  local run, folder = test.trace({ ranks = 4 }), H.temp()
  run:rank(0):send(30, 35, { to = 1 })
  run:rank(1):recv(10, 40, { from = 0 })
  run:rank(2):recv(10, 60, { from = 3 })
  run:rank(3):send(50, 55, { to = 2 })
  run:write(folder)
  os.remove(folder .. "/traces/3.evt")
  return folder
end

H.test("the waits among the remaining locations are found", function()
  local trace <close> = earl.open(without_rank_3(), { salvage = true })
  H.equal(A.defects(trace), { lost_data = 1, unmatched_receives = 1 })
  test.expect(trace:analyze(), "mpi_latesender", { ["1 MPI_Recv"] = 20 })
end)

H.test("every output says that it is partial, and what was lost", function()
  local folder = without_rank_3()
  for _, words in ipairs({
    { "info" },
    { "info", "--format", "json" },
    { "analyze" },
    { "analyze", "--format", "json" },
    { "analyze", "--format", "html" },
    { "analyze", "--format", "cubex" },
    { "export", "--format", "chrome" },
    { "info", "--format", "csv", stream = 2 },
    { "analyze", "--format", "csv", stream = 2 },
    { "export", "--format", "csv", stream = 2 },
  }) do
    local outcome = { H.earl(words[1], folder, "--salvage", table.unpack(words, 2)) }
    local what = table.concat(words, " ")
    H.equal(outcome[3], 0, what .. ": " .. outcome[2])
    H.contains(outcome[words.stream or 1]:lower(), "partial", what)
    H.contains(outcome[words.stream or 1], "3.evt", what)
  end
end)

H.test("each damaged file is named, in order, whatever the number of threads", function()
  local folder = A.copy("mixed")
  os.remove(folder .. "/traces/6.evt")
  A.cut(folder .. "/traces/1.evt", 5000)
  A.cut(folder .. "/traces/3.def", 30)
  local losses = earl.open(folder, { salvage = true, threads = 1 }).losses
  H.equal(#losses, 3)
  H.contains(losses[1], "/1.evt' is cut short")
  H.contains(losses[2], "/3.def' is cut short")
  H.contains(losses[2], "ids and times may be wrong")
  H.contains(losses[3], "/6.evt' is missing; 0 events were read")
  H.equal(earl.open(folder, { salvage = true, threads = 5 }).losses, losses)
end)

H.test("the refusal names every event file that is cut or missing, up to a hundred", function()
  local run, folder = test.trace({ ranks = 103 }), H.temp()
  for rank = 0, 102 do
    run:rank(rank):call("main", 0, 1)
  end
  run:write(folder)
  os.remove(folder .. "/traces/1.evt")
  H.equal(select(2, pcall(earl.open, folder)):find("also"), nil)
  os.remove(folder .. "/traces/6.evt")
  A.cut(folder .. "/traces/40.evt", 20)
  H.raises("/1.evt' is missing", earl.open, folder)
  H.raises("; also missing or damaged: 6.evt, 40.evt", earl.open, folder, { reader = "libotf2" })
  assert(os.execute(("rm %s/traces/*.evt"):format(H.quote(folder))))
  H.raises("99.evt, 100.evt and more, which `earl info --salvage` lists", earl.open, folder)
  local _, warnings = H.earl("analyze", folder, "--salvage", "--format", "csv")
  H.contains(warnings, "`earl info --salvage` lists all 103 losses")
end)
