-- The HTML report, in a browser.
local Browser = require "browser"
local H = require "harness"
local formats = require "formats"
local late_run = require "late_run"
local test = require "earl.test"

local browser <close>, absence = Browser.start()

local function page_of(trace, ...)
  local path = H.temp(".html")
  H.output("analyze", trace, "-o", path, ...)
  return path
end

local function data_of(path)
  return formats.json(H.read(path):match('<script id="data" type="application/json">(.-)</script>'))
end

-- A test in which the page may log nothing, and ask for nothing but itself.
local function on_page(name, make_page, body)
  H.test(name, function()
    if not browser then return H.skip(absence) end
    local path = make_page()
    browser:open(path)
    H.equal(browser.problems, {})
    body(browser)
    H.equal(browser.problems, {})
    H.equal(browser.requests, { "file://" .. path })
  end)
end

-- The exact value that a tree's selected row gives as its title.
local function selected(b, tree)
  local title = b:eval(b.find(tree .. " [aria-selected=true]") .. ".title")
  return tonumber(title:match("\n(%S+)")), title
end

on_page("the trees give the CSV's figures, by mouse and by keyboard", function()
  return page_of(H.fixture("stencil"))
end, function(b)
  local total, in_waitall, on_rank = 0, 0, 0
  for _, row in ipairs(formats.csv(H.output("analyze", H.fixture("stencil"), "--format", "csv"))) do
    local value = row.metric == "mpi_latesender" and tonumber(row.value) or 0
    local is_waitall = row.callpath:find("/MPI_Waitall$")
    total = total + value
    in_waitall = in_waitall + (is_waitall and value or 0)
    on_rank = on_rank + (is_waitall and row.process == "1" and value or 0)
  end
  assert(total > 0 and on_rank > 0)
  b:click("#metric-tree input")
  b:call("Input.insertText", { text = "late send" })
  H.equal(b:eval(b.find("#metric-tree .row", "Late Receiver")), nil)
  b:click("#metric-tree .row", "Late Sender")
  H.near(selected(b, "#metric-tree"), total)
  H.near(selected(b, "#call-tree"), total)
  b:click("#call-tree .row", "MPI_Waitall")
  H.near(selected(b, "#call-tree"), in_waitall)
  b:click("#system-tree .row", "rank 0")
  b:press("ArrowDown")
  local value, title = selected(b, "#system-tree")
  H.contains(title, "rank 1")
  assert(math.abs(value / on_rank - 1) < 1e-6, value)
  H.contains(b:text("#selection"), "on rank 1")
  H.contains(b:text("#cell"), "messages")
  H.contains(b:text("#bar"), "more than usual")
  H.contains(b:text("#origins .entry"), "boundary_physics")
end)

on_page("the timeline zooms and moves, and a finding leads to its worst instance", function()
  return page_of(late_run())
end, function(b)
  local function picture()
    return b:eval(
      '[...byId("lanes").toDataURL()].reduce((a, c) => (a * 31 + c.charCodeAt()) | 0, 0)'
    )
  end
  local whole = picture()
  H.equal(b:text("#window"), "100 s from 0 s")
  b:click("#zoom-in")
  H.equal(b:text("#window"), "50.0 s from 25 s")
  assert(picture() ~= whole)
  b:click("#lanes")
  b:press("ArrowRight")
  H.equal(b:text("#window"), "50.0 s from 35 s")
  b:press("0")
  H.equal(picture(), whole)

  b:click("#losses .entry", "Late Sender")
  H.equal(b:text("#window"), "50.0 s from 0 s")
  H.contains(b:text("#chain li"), "rank 1 waits 20.0 s (Late Sender) in main/MPI_Recv")
  H.contains(
    b:text("#chain li"),
    "for rank 0, which spent 30.0 s against 10.0 s in main/work work.c:12"
  )
  H.equal(selected(b, "#call-tree"), 20)

  local light = b:eval("getComputedStyle(document.body).backgroundColor")
  b:click("#theme")
  assert(b:eval("getComputedStyle(document.body).backgroundColor") ~= light)
end)

local hostile = '</script><!--<img src=x onerror="console.error(1)">'

on_page("markup in a name stays text", function()
  return page_of(late_run({ name = hostile .. "\255\27", file = hostile }))
end, function(b)
  b:click("#origins .entry")
  H.contains(b:text("#selection"), hostile .. "\\xff")
  H.equal(b:eval("document.images.length"), 0)
end)

on_page("a trace without events has a page", function()
  return page_of(test.trace():write(H.temp()))
end, function(b)
  H.contains(b:text("#losses"), "No waiting was found.")
end)

local large

local function large_page()
  if large then return large end
  local run = test.trace({ ranks = 200 })
  for rank = 0, 199 do
    local process = run:rank(rank):call("main", 0, 100)
    for i = 1, 16 do
      process:call(("f%d_%d"):format(rank, i), i - 1, i)
    end
    if rank % 2 == 0 then
      process:send(rank == 150 and 60 or 30, 65, { to = rank + 1 })
    else
      process:recv(20, 70, { from = rank - 1 })
    end
  end
  large = page_of(run:write(H.temp()))
  return large
end

H.test("a page says what it aggregates, and keeps the totals", function()
  local data = data_of(large_page())
  local notes = table.concat(data.notes, "\n")
  for _, part in ipairs({
    "3,000 call paths that matter most, of 3,203",
    "system tree sums",
    "timeline",
    "matrix",
  }) do
    H.contains(notes, part)
  end
  H.equal(data.total_time, 200 * 100)
  assert(#H.read(large_page()) < 10e6)
end)

on_page("an aggregated page has a close-up of the worst instance", large_page, function(b)
  H.equal(selected(b, "#call-tree"), 200 * 100)
  H.equal(selected(b, "#system-tree"), 200 * 100)
  b:click("#losses .entry", "Late Sender")
  H.contains(b:text("#window"), "close-up")
  H.contains(b:text("#chain li"), "rank 151 waits 40.0 s")
end)
