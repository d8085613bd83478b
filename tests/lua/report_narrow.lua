-- Narrowing an analysis to the main phase, a window or a region.
local H = require "harness"
require "earl"
local formats = require "formats"
local test = require "earl.test"

-- Start-up takes 900 of 1010 seconds. Rank 1 then waits 30 in `halo` and 10 in `output`.
local run = test.trace({ ranks = 2 })
for rank = 0, 1 do
  local thread = run:rank(rank):call("main", 0, 1010):call("MPI_Init", 0, 900)
  thread:call("halo", 900, 950)
  if rank == 0 then thread:send(930, 940, { to = 1, bytes = 800 }) end
  if rank == 1 then thread:recv(900, 940, { from = 0, bytes = 800 }) end
  thread:call("output", 950, 1000)
  if rank == 0 then thread:send(960, 970, { to = 1, bytes = 16 }) end
  if rank == 1 then thread:recv(950, 970, { from = 0, bytes = 16 }) end
  thread:call("MPI_Finalize", 1000, 1010)
end
local trace = run:write(H.temp())

local function json(...)
  return formats.json((H.earl("--format", "json", ...)))
end

H.test("--phase main leaves out start-up and shutdown", function()
  local all, main = json("analyze", trace), json("analyze", trace, "--phase", "main")
  H.equal({ all.phase, all.from, all.to, all.total_time }, { "all", 0, 1010, 2020 })
  H.equal({ main.phase, main.from, main.to, main.total_time }, { "main", 900, 1000, 200 })
  H.equal({ all.main_from, all.main_to }, { 900, 1000 })
  local part = json("analyze", trace, "--phase", "main", "--to", "950")
  H.equal({ part.from, part.to }, { 900, 950 })
  local _, err, status = H.earl("analyze", trace, "--phase", "main", "--to", "5")
  H.equal(status, 2)
  H.contains(err, "outside the main phase")
end)

H.test("the page's matrix holds only the messages that were analysed", function()
  local function matrix(...)
    local page = H.output("analyze", trace, "--format", "html", ...)
    local found = formats.json(page:match('type="application/json">(.-)</script>')).matrix
    return found and found.bytes
  end
  local whole, halo, output = matrix(), matrix("--within", "^halo$"), matrix("--from", "950")
  assert(whole ~= halo and whole ~= output and halo ~= output)
  H.equal({ matrix("--to", "950"), matrix("--within", "^output$") }, { halo, output })
  H.equal(matrix("--phase", "main"), whole)
end)

H.test("check says when start-up dilutes a share, and --phase main undoes that", function()
  local limit = "--max=mpi_latesender=10%"
  local diluted = H.output("check", trace, limit):gsub("%s+", " ")
  H.contains(diluted, "(2.0% of all time)")
  H.contains(diluted, "are 90.1% of this run, and dilute the share of mpi_latesender.")
  H.equal(json("check", trace, limit).limits[1].diluted, true)
  H.equal(json("check", trace, "--max=mpi_latesender=50s").limits[1].diluted, false)
  local main = json("check", trace, limit, "--max=duration=100s", "--phase", "main").limits
  H.equal({ main[1].bound, main[1].broken, main[1].diluted }, { 20, true, false })
  H.equal({ main[2].value, main[2].broken }, { 100, false })
end)

H.test("a saved result is compared only with its own phase, or with a warning", function()
  local all, main = H.temp(".json"), H.temp(".json")
  H.output("analyze", trace, "-o", all)
  H.output("analyze", trace, "-o", main, "--phase", "main")
  H.contains(H.output("diff", main, trace, "--phase", "main"), "Nothing changed.")
  H.contains(H.output("diff", main, trace), "narrowed differently")
  local _, err, status = H.earl("diff", all, trace, "--phase", "main")
  H.equal(status, 2)
  H.contains(err, "save it with --phase main")
end)

H.test("a short window late in a run shows two different moments", function()
  H.contains(H.output("analyze", trace, "--from", "1001", "--to", "1002"), "1001.0 s to 1002.0 s")
end)

local function figures_of(result)
  local figures = {}
  for _, figure in ipairs(result.figures) do
    figures[figure.name] = figure.value
  end
  return figures
end

H.test("--within yields the region's own account and efficiencies, under new names", function()
  local whole, halo = json("analyze", trace), json("analyze", trace, "--within", "^halo$")
  H.equal({ halo.account, whole.within_account }, { whole.account, nil })
  local host, figures = halo.within_account.host, figures_of(halo)
  H.equal({ host.total, host.useful, host.waiting, host.communication }, { 100, 50, 30, 20 })
  H.equal(figures.parallel_efficiency, figures_of(whole).parallel_efficiency)
  H.equal({ figures.within_duration, figures.within_parallel_efficiency }, { 50, 0.5 })
  H.equal({ figures.within_load_balance, figures.within_communication_efficiency }, { 0.625, 0.8 })
  local text = H.output("analyze", trace, "--within", "^halo$"):gsub("%s+", " ")
  H.contains(text, "100 s in all: useful 50.0%, waiting 30.0%, communication 20.0%")
  H.equal(json("check", trace, "--within=^halo$", "--max=within_waiting=29%").limits[1].bound, 29)
end)

H.test("workers idle, and devices work, while their master is within the region", function()
  local hybrid = test.trace({ ranks = 2 })
  hybrid:rank(1):call("other", 0, 100)
  local threads = { hybrid:rank(0):call("main", 0, 100):call("step", 20, 60), hybrid:rank(0, 1) }
  hybrid:parallel(threads, 50, 60)
  hybrid:stream(0):call("kernel", 10, 30)
  local account = hybrid:analyze({ within = "^step$" }):account({ within = true })
  H.equal({ account.host.total, account.host.useful, account.host.idle }, { 80, 50, 30 })
  H.equal({ account.device.total, account.device.useful, account.device.idle }, { 40, 10, 30 })
  local whole = hybrid:analyze()
  H.raises("had no `within`", whole.account, whole, { within = true })
end)
