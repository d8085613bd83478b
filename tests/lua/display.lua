-- How values are shown: units, alignment, cutting, and text from a trace.
local H = require "harness"
local earl = require "earl"
local test = require "earl.test"

local core = require "earl.core"
local display = require "earl.display"
local format = require "earl.display.format"
local screens = require "earl.display.screen"

local stencil = earl.open(H.fixture("stencil"))

local function shown(value, columns, rows, color)
  return display.show(value, screens.new(columns or 80, rows or 24, color or false))
end

local function lines(...)
  return table.concat({ ... }, "\n")
end

local NAMES = {
  "plain",
  "漢字の名前",
  "e\u{301}e\u{301}",
  "\27[2J\r\n",
  "bad\xff",
  "</text>&",
  ("x"):rep(300),
}

local odd
do
  local run = test.trace({ ranks = 2, resolution = 1000 })
  for rank = 0, 1 do
    for i, name in ipairs(NAMES) do
      run:rank(rank):call(name, 10 * i, 10 * i + 8 - i)
    end
  end
  odd = run:open()
end

H.test("figures get the unit that suits them", function()
  for seconds, text in pairs({
    [0] = "0 s",
    [2.5e-10] = "0.25 ns",
    [12.34e-6] = "12.3 µs",
    [0.99949] = "999 ms",
    [0.9996] = "1.00 s",
    [-0.02] = "-20.0 ms",
    [86400] = "86,400 s",
    [math.huge] = "inf",
  }) do
    H.equal(format.seconds(seconds), text)
  end
  H.equal(
    { format.bytes(1023), format.bytes(1024), format.bytes(1048575) },
    { "1023 B", "1.00 KiB", "1.00 MiB" }
  )
  H.equal(
    { format.count(-123456), format.count(999), format.count(0.125), format.count(0 / 0) },
    { "-123,456", "999", "0.125", "nan" }
  )
  H.equal(format.count(math.mininteger), "-9,223,372,036,854,775,808")
  H.equal(format.number(1.00012, "seconds", 1e-4), "1.00012 s")
  H.equal(
    { format.several(1, "process"), format.several(2, "process"), format.several(3, "topology") },
    { "1 process", "2 processes", "3 topologies" }
  )
end)

H.test("wide characters line up, and control characters are spelt out", function()
  H.equal(
    shown(odd:profile(), 56),
    lines(
      "region                      visits  inclusive  exclusive",
      "plain                            2    14.0 ms    14.0 ms",
      "漢字の名前                       2    12.0 ms    12.0 ms",
      "e\u{301}e\u{301}                               2    10.0 ms    10.0 ms",
      "\\x1b[2J\\r\\n                      2    8.00 ms    8.00 ms",
      "bad\\xff                          2    6.00 ms    6.00 ms",
      "</text>&                         2    4.00 ms    4.00 ms",
      "xxxxxxxxxxxxxxxxxxxxxxxxx…       2    2.00 ms    2.00 ms"
    )
  )
  H.equal(
    { format.cut("漢字の名前", 6), format.cut("漢字の名前", 6, true) },
    { "漢字…", "…名前" }
  )
end)

H.test("what does not fit is counted", function()
  local text = shown(stencil:messages(), 30, 12)
  H.equal(text:match("[^\n]+"), "      time  sender  receiver")
  H.contains(text, "… 3 more columns: tag, bytes,")
  H.contains(text, "… 272 more messages")
  H.contains(shown(stencil.regions), "… 235 more regions")
  H.contains(shown(stencil:profile({ tree = true })), "… 5 more rows")
  H.equal(shown(stencil:visits({ region = "nowhere" })), "(no visits)")
end)

H.test("a stack is a tree with sources", function()
  local stack = stencil:visits({ region = "^write_checkpoint$", process = 0 })[1].enter:stack()
  H.equal(
    shown(stack):gsub(" +%d[%d.]* m?s", ""),
    lines(
      "region                   entered  duration  source",
      "main  stencil.c:40",
      "  timestep  stencil.c:32",
      "    write_checkpoint  stencil.c:24"
    )
  )
end)

H.test("plain tables are shown in a fixed order, even with cycles", function()
  local loop = { b = 1, a = "x\n", [true] = 2, [2.5] = {} }
  loop.self = loop
  H.contains(shown(loop), 'a       "x\\n"\nb       1\nself    { [2.5] = {}, a = "x\\n"')
  H.equal(shown({ { n = 1, name = "a" }, { n = 20 } }), lines(" n  name", " 1  a", "20"))
  H.contains(shown({ ("x"):rep(500):byte(1, -1) }), "[20]  120\n… 480 more items")
  H.equal(
    shown(setmetatable({}, {
      __tostring = function()
        return "mine\7"
      end,
    })),
    "mine\\x07"
  )
end)

H.test("every kind of value fits every screen, and holds no control character", function()
  for _, trace in ipairs({ stencil, odd, test.trace({ ranks = 1 }):open() }) do
    local visits = trace:visits()
    local values = {
      trace,
      trace.locations,
      trace.callpaths,
      trace.regions,
      trace:events(),
      visits,
      visits:by("region"),
      visits:by("callpath", "location"):stats("duration"),
      visits:stats("duration"),
      trace:profile({ tree = true }),
      visits:plot(),
      visits:plot("duration"),
      trace:events():plot(),
      trace:messages():plot(),
      visits:by("region", "time"):sum("exclusive"):plot(),
      visits:by("callpath"):plot(),
      trace:timeline(),
      trace:timeline({ by = "region" }),
      trace:waits(),
      trace:result():findings(),
      trace:result():metrics(),
      trace:result():figures(),
      trace:why(),
      trace:critical_path(),
      visits[4],
      trace[7],
    }
    for i, value in pairs(values) do
      for _, columns in ipairs({ 20, 47, 80, 160 }) do
        local text = shown(value, columns, 24, columns == 47):gsub("\27%[[%d;]*m", "")
        for line in text:gmatch("[^\n]+") do
          H.equal(format.clean(line), line, i)
          assert(format.width(line) <= columns, ("%d at %d columns:\n%s"):format(i, columns, text))
        end
      end
    end
  end
end)

H.test("bars are as long as their values", function()
  local rows = {
    { name = "a", n = 80 },
    { name = "bb", n = 30 },
    { name = "c", n = 0 },
    { name = "d", n = 0 / 0 },
  }
  local plot = core.table(rows, { { key = "name", group = true }, { key = "n" } }):plot()
  H.equal(
    shown(plot, 20),
    lines(
      "n by name",
      "a   80 ████████████",
      "bb  30 ████▌",
      "c    0"
    )
  )
  H.raises("'m' is no column of figures to plot; there are: n", rows.plot, rows, "m")
end)

H.test("one outlier among thousands of ranks stays in sight", function()
  local ranks, pairs_of_ranks = {}, {}
  for rank = 0, 4095 do
    ranks[rank + 1] = { process = rank, sum = rank == 2500 and 9.0 or 1.0 }
    pairs_of_ranks[rank + 1] =
      { sender = rank, receiver = (rank + 1) % 4096, sum = ranks[rank + 1].sum }
  end
  local sum = { key = "sum", unit = "seconds" }
  local series = shown(core.table(ranks, { { key = "process", group = true }, sum }):plot())
  H.contains(series, "   9.00 s ┤" .. (" "):rep(2500 // 61) .. "░\n")
  H.contains(series, "Largest: 9.00 s, at process 2500.")
  local keys = { { key = "sender", group = true }, { key = "receiver", group = true }, sum }
  local heat = shown(core.table(pairs_of_ranks, keys):plot())
  H.equal(heat:match("\n *(%d+) │[ ·]*█"), "2304")
  H.contains(heat, "at sender 2500,")
  assert(select(2, heat:gsub("\n", "")) < 24, heat)
end)

H.test("a timeline shows work, MPI and waiting where they were", function()
  local run = test.trace({ ranks = 2 })
  run:rank(0):call("main", 0, 100):send(60, 70, { to = 1 })
  run:rank(1):call("main", 0, 80):recv(20, 70, { from = 0 })
  local trace = run:open()
  local text = shown(trace:timeline(), 23)
  H.contains(
    text,
    "rank 0 │██████▒███   0%\nrank 1 │██····▒█    40%\n"
  )
  H.contains(text, "█ computing   ▒ MPI\n· waiting")
  text =
    shown(trace:timeline({ from = 50, to = 70, process = 1, waits = false, by = "region" }), 20)
  H.contains(text, "rank 1 │aaaaaaaaaaa\n")
  H.contains(text, "a MPI_Recv")
  H.contains(shown(trace:timeline({ from = 500 })), "Nothing to plot.")
  H.raises("from lies after to", trace.timeline, trace, { from = 2, to = 1 })
end)

H.test("a timeline merges ranks that do not fit", function()
  local run = test.trace({ ranks = 64 })
  for rank = 0, 63 do
    run:rank(rank):call("main", 0, 10)
  end
  local text = shown(run:open():timeline({ waits = false }))
  H.contains(text, "\nranks 0–3   │█")
  H.contains(text, "\nranks 60–63 │█")
end)

H.test("each picture is saved as SVG in which names stay text", function()
  local visits = odd:visits()
  for _, plot in ipairs({
    visits:plot(),
    visits:by("region", "process"):plot(),
    visits:by("time"):count():plot({ title = "</text>&" }),
    odd:timeline({ by = "region" }),
  }) do
    local path = H.temp(".svg")
    plot:save(path)
    local svg = H.read(path)
    H.contains(svg, "&lt;/text&gt;&amp;")
    assert(utf8.len(svg) and not svg:find("[\0-\9\11-\31]"), svg)
    local rest, count = svg:gsub("&%l+;", ""):gsub("<%l+[^<>&]*/>", "")
    while count > 0 do
      rest, count = rest:gsub("<(%l+)[^<>&]*>[^<>&]*</%1>", "")
    end
    H.equal(rest, "\n")
    H.raises("not as png", plot.save, plot, H.temp(".png"))
    H.raises("No such file", plot.save, plot, H.temp("/missing/x.svg"))
  end
end)
