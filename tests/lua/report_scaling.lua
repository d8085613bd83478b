-- `earl scaling`.
local H = require "harness"
local earl = require "earl"
local formats = require "formats"
local test = require "earl.test"

-- After 500 s of start-up, rank 0 reads for 100 s while the others wait. All then repeat a table
-- of 100 s, and share `work` seconds of solving.
local function run_of(ranks, work, options)
  options = options or {}
  local run, solved = test.trace({ ranks = ranks }), 700 + work // ranks
  for rank = 0, ranks - 1 do
    local thread = run:rank(rank):call("MPI_Init", 0, 500)
    if rank == 0 then thread:call(options.name or "input", 500, 600) end
    thread:collective("MPI_Barrier", rank == 0 and 600 or 500, 600)
    thread:call("table", 600, 700):call("solve", 700, solved)
    thread:call("MPI_Finalize", solved, solved + 10 * ranks)
  end
  return run:write(H.temp())
end

local one, two, eight = run_of(1, 1600), run_of(2, 1600), run_of(8, 1600)

local function json(...)
  return formats.json(H.output("scaling", "--format", "json", ...))
end

local function save(trace, ...)
  local path = H.temp(".json")
  H.output("analyze", trace, "-o", path, ...)
  return path
end

H.test("strong scaling follows from the program's arithmetic, in any order of the runs", function()
  local study = json(eight, one, two)
  H.equal({ study.kind, study.warnings, #study.runs }, { "strong", {}, 3 })
  for i, ranks in ipairs({ 1, 2, 8 }) do
    local run, runtime, useful = study.runs[i], 200 + 1600 / ranks, 1700 + 100 * ranks
    H.equal({ run.processes, run.locations, run.runtime }, { ranks, ranks, runtime })
    H.near(run.speedup, 1800 / runtime)
    H.near(run.computation_scalability, 1800 / useful)
    H.near(run.parallel_efficiency, useful / ranks / runtime)
    H.near(run.global_efficiency, run.speedup / ranks)
  end
  H.equal({ table.unpack(study.regions, 1, 3) }, {
    { name = "input", lost = 87.5, times = { 100, 100, 100 } },
    { name = "table", lost = 87.5, times = { 100, 100, 100 } },
    { name = "solve", lost = 0, times = { 1600, 800, 200 } },
  })
  H.equal(#study.regions, 3) -- Neither the wait in the barrier nor MPI_Finalize is among them.
end)

H.test("weak scaling takes the work to grow with the threads", function()
  local study = json("--weak", run_of(1, 800), run_of(4, 4000))
  H.equal({ study.kind, study.runs[2].runtime }, { "weak", 1200 })
  H.near(study.runs[2].speedup, 4 * 1000 / 1200)
  H.near(study.runs[2].global_efficiency, 1000 / 1200)
  H.equal(study.regions[1], { name = "solve", lost = 200, times = { 800, 1000 } })
end)

H.test("counters split the computation scalability", function()
  local function counted(ranks, seconds, instructions, cycles)
    local run = test.trace({ ranks = ranks })
    for rank = 0, ranks - 1 do
      local thread = run:rank(rank):counters(0, { PAPI_TOT_INS = 0, PAPI_TOT_CYC = 0 })
      thread:call("solve", 0, seconds)
      thread:counters(seconds, { PAPI_TOT_INS = instructions, PAPI_TOT_CYC = cycles })
      thread:collective("MPI_Barrier", seconds, seconds + 5) -- Its spinning is not useful.
      thread:counters(seconds + 5, { PAPI_TOT_INS = 9999, PAPI_TOT_CYC = 9999 })
    end
    return run:write(H.temp())
  end
  local run = json(counted(1, 100, 4000, 2000), counted(2, 125, 2500, 2000)).runs[2]
  H.equal({ run.instructions, run.ipc }, { 5000, 1.25 })
  H.near(run.computation_scalability, 0.4)
  H.near(run.instruction_scalability, 0.8)
  H.near(run.ipc_scalability, 0.625)
  H.near(run.frequency_scalability, 0.8)
end)

H.test("saved results give the same study as their traces", function()
  H.equal(json(save(one, "--phase=main"), save(eight, "--phase=main")), json(one, eight))
  local whole = json(save(one), save(eight))
  H.equal({ whole.runs[2].speedup, whole.regions }, { 4.5, json(one, eight).regions })
  H.contains(whole.warnings[1], "saved without --phase main")
end)

H.test("a result that the first release saved gives its figures", function()
  local study = json("tests/saved/version-1.json", require "late_run"({ ranks = 4 }))
  local old, new = table.unpack(study.runs)
  H.equal({ old.processes, old.threads, old.runtime, new.speedup }, { 2, 2, 100, 1 })
  H.near(new.computation_scalability, 0.5)
  for _, region in ipairs(study.regions) do
    H.equal(region.times[1], region.times[2], region.name)
  end
  H.equal(#study.regions, 4)
  H.contains(study.warnings[1], "counted forks, I/O and calls to devices as useful")
end)

H.test("what a run does not hold is unknown, and a warning says so", function()
  local text = H.read(save(two, "--only=visits")):gsub('"parallel_efficiency"', '"other"')
  local bare = H.write(H.temp(".json"), text)
  local study = json(one, bare)
  H.equal({ study.runs[2].speedup, study.runs[2].global_efficiency }, { 1.8, nil })
  H.contains(table.concat(study.warnings), "holds no efficiencies")
  assert(H.output("scaling", one, bare):find("Global efficiency +100.0%% +%-\n"))
  H.contains(select(2, H.earl("scaling", one, bare, "--format=csv")), "holds no times of regions")
end)

H.test("one analysis gives the text, the CSV and the page, in which names stay text", function()
  local name, csv, page = "=<script>\27[2J", H.temp(".csv"), H.temp(".html")
  local runs = { run_of(1, 1600, { name = name }), run_of(8, 1600, { name = name }) }
  local text = H.output("scaling", runs[1], runs[2], "-o", "-", "-o", csv, "-o", page)
  H.contains(text:gsub(" +", " "), "Speed-up 1.00 4.50\n")
  H.contains(text:gsub(" +", " "), "87.5 s 100 s 100 s table")
  assert(not text:find("solve") and not text:find("\27"), text)
  H.contains(H.read(csv), "\nfigure,speedup,factor,1,4.5\n")
  H.contains(H.read(csv), "\nregion,'=<script>")
  H.equal(select(2, H.read(page):gsub("<svg", "")), 3)
  H.contains(H.read(page), "=&#60;script&#62;")
  assert(not H.read(page):find("<script"))
end)

H.test("Lua has the study as tables", function()
  local trace <close> = earl.open(two)
  local runs, regions = earl.scaling({ eight, trace, save(one, "--phase=main") })
  H.equal({ runs[1].threads, runs[2].speedup, runs[3].runtime }, { 1, 1.8, 400 })
  H.equal(regions[3], { name = "solve", lost = 0, run_1 = 1600, run_2 = 800, run_3 = 200 })
  H.raises("give an array of runs", earl.scaling, {})
end)
