-- The rows of the text report can be told apart, and trusted.
local H = require "harness"
local earl = require "earl"
local test = require "earl.test"

local function report(run)
  return (H.output("analyze", run:write(H.temp())):gsub("%s+", " "))
end

H.test("the details of a finding leave out what other findings explain", function()
  local run = test.trace({ ranks = 2 })
  for rank = 0, 1 do
    run:rank(rank):call("main", 0, 80):call("late", 0, 61)
    run:rank(rank):collective("MPI_Allreduce", rank == 0 and 60 or 0, 61)
    run:rank(rank):call("large", 61, 80):collective("MPI_Allreduce", 61, 80)
  end
  local text = report(run)
  H.contains(
    text,
    "38.0 s in main/large/MPI_Allreduce (transfer: 2 calls of 16 B) on all ranks, most on rank 0 (19.0 s)"
  )
  H.contains(text, "60.0 s in main/late/MPI_Allreduce on rank 1")
end)

H.test("a rank stands for all its threads, and a thread is called one", function()
  local function run_of(waits)
    local run = test.trace({ ranks = 3 })
    for tag, wait in ipairs(waits) do
      run:rank(wait[1], wait[2]):recv(0, wait[3], { from = 2, tag = tag })
      run:rank(2):send(wait[3], wait[3], { to = wait[1], tag = tag })
    end
    return report(run)
  end
  H.contains(run_of({ { 1, 0, 20 }, { 1, 1, 21 }, { 0, 0, 30 } }), "most on rank 1 (41.0 s)")
  H.contains(run_of({ { 0, 1, 0 }, { 1, 0, 20 }, { 0, 0, 30 } }), "most on rank 0 thread 0 (30")
end)

H.test("a caller's first line is not given as that of a call", function()
  local text = H.output("analyze", require "late_run"())
  H.contains(text, "main/MPI_Recv (in main.c)")
  H.contains(text, "main/work (work.c:12)")
end)

H.test("a runtime's housekeeping marks no iterations", function()
  local run = test.trace()
  run:rank(0):call("main", 0, 100)
  for _, start in ipairs({ 0, 2, 90, 92 }) do
    run:rank(0):call("cudaFree", start, start + 1)
  end
  local trace <close> = earl.open(run:write(H.temp()))
  H.raises("no region repeats", trace.iterations, trace)
  H.equal(#trace:iterations({ region = "Free" }), 4)
end)
