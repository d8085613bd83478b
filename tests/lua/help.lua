-- help() and completion.
local H = require "harness"
local earl = require "earl"

local complete = require "earl.shell.complete"
local core = require "earl.core"
local index = require "earl.help.index"

local trace = earl.open(H.fixture("stencil"))

local function help(topic)
  return tostring(earl.help(topic))
end

H.test("help takes a function, an object, a name, a pattern or any word", function()
  H.contains(help(trace.visits), "trace:visits(filter)\n  Selects visits")
  H.contains(help(trace.visits), "Example\n  print(trace:visits(")
  H.equal(help("trace:visits{}"), help(trace.visits))
  H.contains(help(trace[1]), "event:stack()")
  H.contains(help(trace:messages()), "selection:by(...)")
  H.contains(help(earl), "earl.open(path, options)")
  H.contains(help("table.top"), "table:top(count, key)\n")
  H.contains(help("message.sender"), "The number of the sending process.")
  H.contains(help("mpi_latesender"), "Late Sender")
  H.contains(help("heat map"), "table:plot(options)")
  H.raises("did you mean 'timeline'?", earl.help, "timelien")
  H.raises("none of earl's", earl.help, print)
end)

H.test("every public function has a comment with an example", function()
  local classes = { "trace", "result", "selection", "groups", "table", "stats", "plot" }
  for _, each in ipairs(core.types()) do
    classes[#classes + 1] = each.name
  end
  local holders, missing = { earl = earl }, {}
  for _, class in ipairs(classes) do
    holders[class] = core.methods(class)
  end
  for class, holder in pairs(holders) do
    for name, value in pairs(holder) do
      local is_missing = type(value) == "function" and not index.of_function(value)
      missing[#missing + 1] = is_missing and class .. "." .. name or nil
    end
  end
  H.equal(missing, {})
end)

H.test("the example of each member runs", function()
  local count = 0
  for _, class in ipairs(index.sorted) do
    for _, field in ipairs(class.fields) do
      local code = require("earl.help").example_of(class, field.name)
      if code then
        assert(load(code, code, "t", { trace = trace, ipairs = ipairs, print = tostring }))()
        count = count + 1
      end
    end
  end
  assert(count > 200, count)
end)

H.test("all that the tour suggests can be typed", function()
  local typed = {}
  for code in help():gmatch("\n  (%S.-)  ") do
    typed[#typed + 1] = code
  end
  assert(#typed >= 10, #typed)
  local input = H.write(H.temp(), table.concat(typed, "\n"))
  local _, err, status = H.shell(H.command(H.fixture("stencil")) .. " <" .. H.quote(input))
  H.equal({ err, status }, { "", 0 })
end)

local variables = {
  trace = trace,
  earl = earl,
  help = earl.help,
  string = string,
  slow = trace:visits(),
  rows = trace:profile(),
  nested = { list = { trace[1] } },
  _ = trace:messages(),
  trap = setmetatable({}, { __index = error, __call = error }),
}

local function completed(line)
  local kept, candidates = complete(line, variables)
  for i, candidate in ipairs(candidates) do
    candidates[i] = line:sub(1, kept) .. candidate
  end
  return candidates
end

H.test("completion follows values, and the classes that calls return", function()
  for line, ending in pairs({
    ["x = tr"] = { "ace", "ap", "ue" },
    ["string.up"] = { "per" },
    ["trace:timel"] = { "ine" },
    ["trace.dur"] = { "ation" },
    ["trace[#trace // 2].location.thr"] = { "ead" },
    ["trace.locations[1].first:inh"] = { "erited_stack" },
    ["nested.list[1].callp"] = { "ath" },
    ['trace:visits{region = "(x"}:by("region"):sum("duration"):pl'] = { "ot" },
    ["trace:messages():top(1)[1].rece"] = { "iver" },
    ["print(1, slow[1].excl"] = { "usive" },
    [":hist"] = { "ogram" },
    ["trace:messages{from = 1, sende"] = { "r" },
    ["trace:messages({ any = { { rece"] = { "iver" },
    ["slow:where{duration = {ab"] = { "ove" },
    ["trace:timeline{wa"] = { "its" },
    ["trace:export{for"] = { "mat" },
    ["trace:why():pl"] = { "ot" },
    ["trace:whatif{sca"] = { "le" },
    ["trace:profile{tr"] = { "ee" },
    ['trace:visits{region = "^write_'] = { "checkpoint" },
    ["trace:visits{region = {'main', 'exch"] = { "ange_halo" },
    ['trace:visits{within = "!\\\\$omp f'] = { "or @stencil.c:18" },
    ['trace:waits{pattern = "mpi_earlyr'] = { "educe" },
    ['trace:events{kind = "mpi_isend'] = { "", "_complete" },
    ['slow:by("process", "region.para'] = { "digm" },
    ['rows:top(3, "incl'] = { "usive" },
    ['help "timel'] = { "ine" },
    ["trap.x.y"] = {},
    ["trap().x"] = {},
    ["-- tra"] = {},
    ['print("tra'] = {},
  }) do
    local expected = {}
    for i, rest in ipairs(ending) do
      expected[i] = line .. rest
    end
    H.equal(completed(line), expected)
  end
end)

H.test("completion survives any line", function()
  local pieces = {
    "trace",
    "slow",
    "rows",
    "_",
    ".",
    ":",
    "(",
    ")",
    "{",
    "}",
    "[",
    "]",
    '"',
    "'",
    "\\",
    ",",
    "=",
    " ",
    "\n",
    "visits",
    "by",
    "region",
    "1",
    "é",
    "--",
    "help",
  }
  math.randomseed(4)
  for _ = 1, 1500 do
    local line = ""
    for _ = 1, math.random(0, 9) do
      line = line .. pieces[math.random(#pieces)]
    end
    local ok, kept = pcall(complete, line, variables)
    assert(ok and kept >= 0 and kept <= #line, ("%q: %s"):format(line, kept))
  end
end)
