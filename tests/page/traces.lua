-- Writes the traces of the page's tests, and prints their names and paths. A tick is a second.
local test = require "earl.test"

local folder, hostile = arg[1], arg[2]
local runs = {}

-- Rank 1 waits for rank 0 from second 10 to 30. A send of rank 1 is never received.
local function late(work, kernel, counter)
  local run = test.trace({ ranks = 2 })
  run:region(work, { file = work, line = 12 })
  run:counter(counter, { mode = "absolute_point", type = "double", unit = counter })
  run:rank(0):counters(0, { [counter] = 5.0 }):call("main", 0, 100):call(work, 0, 30)
  run:rank(0):send(30, 35, { to = 1, tag = 3, bytes = 800 })
  run:rank(0):call("outer", 40, 90):call("inner", 50, 52):call("inner", 60, 70)
  run:rank(0):counters(95, { [counter] = 7.0 })
  run
    :rank(1)
    :call("main", 0, 100)
    :call(work, 0, 10)
    :recv(10, 40, { from = 0, tag = 3, bytes = 800 })
  run:rank(1):send(41, 42, { to = 0, tag = 9, bytes = 16 })
  run:rank(1):call(("long"):rep(60) .. "_needle", 50, 80):call("callee", 55, 60)
  run:stream(1):call(kernel, 20, 40):call(kernel, 40, 60)
  return run
end

runs.late = late("work", "saxpy", "power")
runs.hostile = late(hostile .. "\255\27", "k" .. hostile, "c" .. hostile)
runs.empty = test.trace()

-- Calls without their records: the barrier's waiting is inferred, and the receive's cannot be seen.
runs.blind = test.trace({ ranks = 2 })
runs.blind:rank(0):call("work", 0, 30):call("MPI_Barrier", 30, 32):call("MPI_Send", 50, 51)
runs.blind:rank(1):call("work", 0, 10):call("MPI_Barrier", 10, 32):call("MPI_Recv", 33, 52)

runs.spoilt = test.trace({ resolution = 1000000000 })
runs.spoilt:rank(0):call("main", 0, 1000000):record("buffer_flush", 0, { stop_ticks = 300000 })
for i = 1, 6000 do
  runs.spoilt:rank(0):call(hostile, 300000 + 110 * i, 300100 + 110 * i)
end

runs.sampled = test.trace()
for second = 0, 99 do
  runs.sampled:rank(0):sample(second, { "main", second < 70 and "solve" or "dump" })
end

-- More lanes than are in sight, with one wait between two that lie far apart.
runs.wide = test.trace({ ranks = 300 })
for rank = 0, 299 do
  runs.wide:rank(rank):call("main", 0, 100):call("work", 0, rank == 7 and 60 or 20)
end
runs.wide:rank(7):send(60, 65, { to = 280 })
runs.wide:rank(280):recv(20, 70, { from = 7 })

for name, run in pairs(runs) do
  print(name, run:write(folder .. "/" .. name))
end
