-- Checks `earl.scaling` on recordings of a program that takes 100 + 5 x (320 / P + 20) ms on P
-- threads: `read_input` is serial, and every rank does all of `rebuild_table`.
local earl = require "earl"

local runs, regions = earl.scaling({
  "../shared/planted/scaling/4x4",
  "../shared/planted/scaling/1x1",
  "../shared/planted/scaling/2x1",
  "../shared/planted/scaling/4x1",
  "../shared/planted/scaling/8x1",
})
for i, threads in ipairs({ 1, 2, 4, 8, 16 }) do
  local runtime, useful = 0.2 + 1.6 / threads, 1.7 + 0.1 * runs[i].processes
  for name, designed in pairs({
    threads = threads,
    runtime = runtime,
    speedup = 1.8 / runtime,
    global_efficiency = 1.8 / runtime / threads,
    computation_scalability = 1.8 / useful,
  }) do
    local found = runs[i][name]
    assert(math.abs(found / designed - 1) < 0.02, ("%s on %d: %g"):format(name, threads, found))
  end
end
local worst = { [regions[1].name] = true, [regions[2].name] = true }
assert(worst.read_input and worst.rebuild_table, tostring(regions))
print("the planted scaling study agrees with its design")
