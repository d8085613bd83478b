-- Archives to damage, and the bytes to make up their files with.
local H = require "harness"
require "earl"
local test = require "earl.test"

local A = {}

A.CHUNK = 256 * 1024 -- The size of the chunks of events that earl.test writes.
A.END = "\2\1"

-- A copy of a fixture, in a folder of its own.
function A.copy(fixture)
  local folder = H.temp()
  assert(os.execute(("cp -r %s %s"):format(H.fixture(fixture), H.quote(folder))))
  return folder
end

-- The paths that a shell pattern matches, in order.
function A.glob(pattern)
  local paths = {}
  for path in H.shell("LC_ALL=C ls -d " .. pattern):gmatch("[^\n]+") do
    paths[#paths + 1] = path
  end
  return paths
end

-- `text` with `bytes` in place of those at an offset, from 0.
function A.overwritten(text, offset, bytes)
  return text:sub(1, offset) .. bytes .. text:sub(offset + #bytes + 1)
end

function A.overwrite(path, offset, bytes)
  return H.write(path, A.overwritten(H.read(path), offset, bytes))
end

function A.cut(path, size)
  return H.write(path, H.read(path):sub(1, size))
end

function A.header(first, last)
  return string.pack("<BBI8I8", 3, 0x42, first, last)
end

function A.compact(value)
  local bytes = string.pack("<I8", value):gsub("\0+$", "")
  return string.char(#bytes) .. bytes
end

function A.time(ticks)
  return string.pack("<BI8", 5, ticks)
end

function A.enter(ticks, region)
  return A.time(ticks) .. "\12" .. A.compact(region or 0)
end

function A.leave(ticks, region)
  return A.time(ticks) .. "\13" .. A.compact(region or 0)
end

-- A record with a length.
function A.record(mark, ...)
  return string.pack("<Bs1", mark, table.concat({ ... }))
end

-- An archive of one location, whose region 0 is "main". Each argument is one event, in bytes.
-- Returns its folder and its event file.
function A.of_events(...)
  local run, folder = test.trace(), H.temp()
  run:rank(0):call("main", 0, 100)
  run:write(folder)
  local bytes = A.header(1, select("#", ...)) .. table.concat({ ... }) .. A.END
  return folder, H.write(folder .. "/traces/0.evt", bytes)
end

-- The counts of an open trace's defects, by name.
function A.defects(trace)
  local counts = {}
  for _, defect in ipairs(trace.defects) do
    counts[defect.name] = defect.count
  end
  return counts
end

-- A small run with every paradigm in it.
function A.every_paradigm()
  local run = test.trace({ ranks = 2, resolution = 1000 })
  for rank = 0, 1 do
    local p, worker, other = run:rank(rank), run:rank(rank, 1), 1 - rank
    p:record("program_begin", 0, { program = "a.out", "-v", attributes = { pid = 7, name = "x" } })
    p:counters(0, { cycles = 1 }):call("main", 0, 99):call("MPI_Init", 1, 2)
    p:recv(3, 4, { from = other, request = 1 }):send(4 + 3 * rank, 8, { to = other, request = 2 })
    p:wait(8, 9, { tested = { 1 } }):wait(9, 12, { 1, 2 })
    p:collective("MPI_Allreduce", 12 + rank, 15):collective("MPI_Ibarrier", 15, 16, { request = 3 })
    p:wait(16, 17, { 3 }):rma("MPI_Win_fence", 18 + rank, 20)
    p:rma("MPI_Win_lock", 20, 21, { target = 0 }):rma("MPI_Put", 21, 22, { target = 0 })
    p:rma("MPI_Win_unlock", 22, 23 + rank, { target = 0 }):io("MPI_File_write_all", 25 + rank, 28)
    run:parallel({ p, worker }, 30, 50, { enter = { 31, 32 } })
    for i, thread in ipairs({ p, worker }) do
      thread:lock("omp_set_lock", 33, 31 + 3 * i, { order = i })
      thread:unlock("omp_unset_lock", 32 + 3 * i, 33 + 3 * i, { order = i })
    end
    p:create_task("t", 40, 41):call("!$omp barrier", 46, 48)
    worker:call("!$omp barrier", 42, 48):task("t", 43, 45)
  end
  local p = run:rank(0)
  p:create_thread(51, 52, run:rank(0, 2), 53, 60):join_thread(55, 61, run:rank(0, 2))
  p:send(62, 70, { to = 1 }):call("cudaDeviceSynchronize", 70, 75):sample(76, { "main", "solve" })
  run:rank(1):recv(60, 70, { from = 0 })
  run:stream(0):call("saxpy", 69, 72):transfer(72, 74)
  for rank = 0, 1 do
    run:rank(rank):call("MPI_Finalize", 90 + rank, 95):counters(99, { cycles = 900 })
    run:rank(rank):finish(99):record("program_end", 100)
  end
  return run
end

return A
