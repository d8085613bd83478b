-- The first screen: its verdict, its fixes, and what it leaves unexplained.
local H = require "harness"
require "earl"
local test = require "earl.test"

local function screen(result)
  return (result:write({ width = 200 }):gsub("%s+", " "))
end

---Four ranks do `steps` rounds of work and a barrier, after a start-up of `startup`.
local function rounds(work, startup)
  local run, now = test.trace({ ranks = 4 }), startup or 0
  for rank = 0, startup and 3 or -1 do
    run:rank(rank):call("MPI_Init", 0, now)
  end
  for step = 0, 7 do
    local ends, last = {}, 0
    for rank = 0, 3 do
      ends[rank] = work(run:rank(rank), now, rank, step)
      last = math.max(last, ends[rank])
    end
    for rank = 0, 3 do
      run:rank(rank):collective("MPI_Barrier", ends[rank], last)
    end
    now = last
  end
  return run
end

local function solve(thread, now, ticks)
  thread:call("solve", now, now + ticks)
  return now + ticks
end

H.test("a fixed imbalance is balanced, and the gain is that of the what-if", function()
  local result = rounds(function(thread, now, rank)
    return solve(thread, now, rank == 2 and 50 or 10)
  end):analyze()
  local fix = result:fixes()[1]
  H.equal({ fix.kind, fix.gain, result:whatif(fix.change).gain }, { "balance", 240, 240 })
  H.contains(screen(result), "The run takes 400 s, and 40.0% of it is useful.")
  H.contains(
    screen(result),
    "240 s 60.0% Balance solve on rank 2, which takes 5.0 times as long as the others per call"
  )
end)

H.test("an imbalance that moves is balanced by iteration", function()
  local result = rounds(function(thread, now, rank, step)
    return solve(thread, now, rank == step % 4 and 50 or 10)
  end):analyze()
  H.contains(screen(result), "240 s 60.0% Balance in each iteration solve")
  H.equal(result:whatif({ region = "solve", balance = true }).gain, 0)
  H.equal(result:whatif({ region = "solve", balance = "iteration" }).main_speedup, 2.5)
end)

H.test("the evidence tells a rank with more to do from a slow one", function()
  H.contains(
    screen(rounds(function(thread, now, rank)
      for _ = 1, rank == 1 and 2 or 1 do
        now = solve(thread, now, 10)
      end
      return now
    end):analyze()),
    "it has more to do, in more calls"
  )
  H.contains(
    screen(rounds(function(thread, now, rank)
      local ticks = rank == 1 and 20 or 10
      thread:call("assemble", now, now + ticks)
      return solve(thread, now + ticks, ticks)
    end):analyze()),
    "as in its other work: it is slow"
  )
end)

H.test("a healthy run is called healthy, and gets its profile and no advice", function()
  local text = screen(rounds(function(thread, now, rank)
    return solve(thread, now, 1000 + rank)
  end):analyze())
  H.contains(text, "99.9% of it is useful: it is healthy.")
  H.contains(text, "Where time is spent")
  assert(not text:find("Try:") and not text:find("What to fix"), text)
end)

H.test(
  "a long start-up hides no finding, but a threshold that is set refers to all time",
  function()
    local run = test.trace({ ranks = 1 })
    run:rank(0):call("MPI_Init", 0, 1000):call("serial", 1000, 1040)
    run:parallel({ run:rank(0), run:rank(0, 1) }, 1040, 1050)
    run:rank(0):call("MPI_Finalize", 1050, 1050)
    local result = run:analyze()
    H.contains(screen(result), "40.0 s 40.0% Idle Threads")
    H.near(result:findings()[1].severity, 40 / 2100)
    H.equal(#run:analyze({ set = { "serial_code.threshold=0.05" } }):findings(), 0)
  end
)

H.test(
  "what no finding explains is shown with its call paths, and transfer is called that",
  function()
    local run = test.trace({ ranks = 2 })
    run:rank(0):call("solve", 0, 96):send(96, 100, { to = 1, bytes = 2048 })
    run:rank(1):call("solve", 0, 96):recv(96, 100, { from = 0, bytes = 2048 })
    local text = screen(run:analyze())
    H.contains(text, "8.00 s 4.0% Unexplained communication")
    H.contains(text, "4.00 s in MPI_Send (transfer: 1 call of 2.00 KiB)")
  end
)

H.test("the waiting of a dedicated master is no loss", function()
  local run = test.trace({ ranks = 4 })
  for round = 0, 4 do
    for rank = 1, 3 do
      local done = round * 90 + rank * 30
      run:rank(rank):call("solve", math.max(0, done - 90), done):send(done, done, { to = 0 })
      run:rank(0):recv(done - 30, done, { from = rank })
    end
  end
  local text = screen(run:analyze())
  H.contains(
    text,
    "Rank 0 only serves the others, so its 450 s of waiting are not listed as a loss"
  )
  assert(not text:find("Late Sender"), text)
end)

H.test("a fix without a gain says why, and advice knows what the program does", function()
  local run = test.trace({ ranks = 3 })
  run:rank(0):call("produce", 0, 90):send(90, 90, { to = 1 })
  run:rank(1):recv(0, 0, { from = 0, request = 1 }):wait(0, 90, { 1, call = "MPI_Waitall" })
  run:rank(2):call("other", 0, 90)
  local text = screen(run:analyze())
  H.contains(text, "no gain Halve produce")
  H.contains(text, "other work takes as long")
  H.contains(text, "The receives are posted ahead already")
  assert(not text:find("MPI_Irecv and"), text)
end)

H.test("an explanation stops where its share is negligible, and names no noise", function()
  local run, turns = test.trace(), 3000
  for turn = 0, turns - 1 do
    local thread, lock = run:rank(0, turn % 4), { order = turn + 1 }
    local granted = turn * 1000
    thread:lock("pthread_mutex_lock", math.max(0, granted - 3000), granted, lock)
    thread
      :call("hold", granted, granted + 1000 - turn % 3)
      :unlock("pthread_mutex_unlock", granted + 1000, granted + 1000, lock)
  end
  local waits = run:analyze():waits()
  assert(#waits[#waits]:explain() < 50)
end)
