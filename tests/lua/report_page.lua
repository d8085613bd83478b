-- The data of the HTML report. tests/page has what a browser makes of it.
local H = require "harness"
local formats = require "formats"
require "earl"
local test = require "earl.test"

local function data_of(trace, ...)
  local page = H.output("analyze", trace, "--format", "html", ...)
  assert(#page < 10e6)
  return formats.json(page:match('<script id="data" type="application/json">(.-)</script>'))
end

H.test("a page says what it aggregates, and keeps the totals", function()
  local run = test.trace({ ranks = 200 })
  for rank = 0, 199 do
    local process = run:rank(rank):call("main", 0, 100)
    for i = 1, 16 do
      process:call(("f%d_%d"):format(rank, i), i - 1, i)
    end
    if rank % 2 == 0 then
      process:send(30, 65, { to = rank + 1 })
    else
      process:recv(20, 70, { from = rank - 1 })
    end
  end
  local data = data_of(run:write(H.temp()))
  for _, part in ipairs({
    "3,000 call paths that matter most, of 3,203",
    "system tree sums",
    "matrix",
  }) do
    H.contains(table.concat(data.notes, "\n"), part)
  end
  H.equal(data.total_time, 200 * 100)
end)

H.test("an iteration has the same number in any window", function()
  local whole = data_of(H.fixture("stencil")).iterations.steps
  local part = data_of(H.fixture("stencil"), "--from", whole[8].from - 1e-4).iterations.steps
  assert(part[1].number >= 8)
  for _, step in ipairs(part) do
    H.near(step.duration, whole[step.number].duration)
  end
end)

H.test("the mean waiting of an iteration leaves out locations that only hold counters", function()
  local run = test.trace({ ranks = 2 })
  for step = 0, 190, 10 do
    run:rank(0):call("step", step, step + 10):send(step + 5, step + 6, { to = 1 })
    run:rank(1):call("step", step, step + 10):recv(step + 1, step + 7, { from = 0 })
  end
  run:rank(1, 1):counters(0, { energy = 0 }):counters(200, { energy = 9 })
  local data = data_of(run:write(H.temp()))
  H.equal({ data.trace.locations, data.iterations.locations }, { 3, 2 })
end)

H.test("a finding's instance lies in the call path that its card names", function()
  local run = test.trace({ ranks = 2 })
  run:rank(1):call("once", 0, 30):recv(0, 30, { from = 0 })
  run:rank(0):send(25, 26, { to = 1 })
  for start = 30, 90, 20 do
    run:rank(1):call("often", start, start + 20):recv(start, start + 20, { from = 0 })
    run:rank(0):send(start + 15, start + 16, { to = 1 })
  end
  local loss = data_of(run:write(H.temp())).losses[1]
  local hop = loss.instance.hops[1]
  H.equal({ loss.seconds, loss.there, hop.to - hop.from }, { 85, 60, 15 })
  H.contains(hop.place.path, "often/MPI_Recv")
end)
