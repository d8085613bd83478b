-- Delay costs over long intervals and many communicators, against the definition.
local H = require "harness"
require "earl"
local test = require "earl.test"

local function add(sums, key, value)
  sums[key] = (sums[key] or 0) + value
end

-- The master serves its workers in turn, so its interval for each holds all the others' turns.
local function serve(seed, workers, handlers)
  math.randomseed(seed)
  local run = test.trace({ ranks = workers + 1 })
  local now, costs, worked, resumed = 100, {}, {}, {}
  local function work(name, length)
    for worker = 1, workers do
      worked[worker] = worked[worker] or {}
      add(worked[worker], name, length)
    end
    now = now + length
  end
  for turn = 0, 4 * workers - 1 do
    local worker = turn % workers + 1
    for _ = 1, 3 do
      local name, length = "handle" .. math.random(handlers), math.random(20)
      run:rank(0):call(name, now, now + length)
      work(name, length)
    end
    local own, start, length =
      "handle" .. math.random(handlers), resumed[worker] or 0, math.random(60)
    run:rank(worker):call(own, start, start + length):recv(start + length, now + 1, { from = 0 })
    run:rank(0):send(now, now + 1, { to = worker })

    local delays, total = worked[worker], 0
    delays[own] = math.max(0, (delays[own] or 0) - length)
    for _, delay in pairs(delays) do
      total = total + delay
    end
    for name, delay in pairs(delays) do
      if delay > 0 then
        add(costs, "0 " .. name, delay * math.min(1, (now - start - length) / total))
      end
    end
    work("MPI_Send", 1)
    worked[worker], resumed[worker] = {}, now
  end
  return run, costs
end

H.test("a master's long intervals cost what their call paths add up to", function()
  for seed, handlers in ipairs({ 3, 40, 400 }) do
    local run, costs = serve(seed, 70, handlers)
    test.expect(run:analyze(), "delay_latesender", costs)
  end
end)

H.test(
  "a resume before the cut, which clocks that disagree give, lengthens the interval",
  function()
    local run = test.trace({ ranks = 2 })
    run:rank(0):send(10, 11, { to = 1 }):call("work", 11, 31):send(31, 32, { to = 1 })
    run:rank(1):recv(2, 6, { from = 0 }):recv(6, 32, { from = 0 })
    test.expect(run:analyze(), "delay_latesender", { ["0 work"] = 20, ["0 MPI_Send"] = 5 })
  end
)
