-- The standard library, against figures worked out from the definitions. Each case in tests/patterns builds a trace
-- in which a tick is a second, and states metrics, and the severities of findings in seconds.
-- EARL_TEST_TRACES may name further traces, separated by blanks, to hold the invariants against.

local H = require "harness"
local check_invariants = require "invariants"
local earl = require "earl"
local test = require "earl.test"

local has_figure, has_silence = {}, {}

local function expect_findings(result, expected)
  local seconds = {}
  for _, finding in ipairs(result:findings()) do
    seconds[finding.property] = finding.severity * result:value("time")
  end
  for property, severity in pairs(expected) do
    H.near(seconds[property] or 0, severity, property)
  end
end

local function analyze(case)
  local run = case.pytorch and require("pytorch").run() or test.trace(case.trace);
  (case.pytorch or case.build)(run)
  return (case.pytorch and earl.open(run:write(H.temp())) or run):analyze({ set = case.set })
end

local function run_case(case)
  local result = analyze(case)
  for metric, expected in pairs(case.metrics) do
    test.expect(result, metric, expected)
  end
  expect_findings(result, case.findings or {})
  check_invariants(result)
  if case.check then case.check(result) end
  for _, stated in ipairs({ case.metrics, case.findings }) do
    for name, expected in pairs(stated) do
      (expected == 0 and has_silence or has_figure)[name] = true
    end
  end
end

for file in H.shell("ls tests/patterns/*.lua"):gmatch("[^\n]+") do
  for _, case in ipairs(dofile(file)) do
    H.test(case[1], function()
      run_case(case)
    end)
  end
end

H.test("every declaration has a figure, and each that detects has a case of silence", function()
  local lacking = {}
  for _, entry in ipairs(require("earl.catalog").list({})) do
    local declared = entry.declared
    local detects = entry.kind == "pattern" or entry.kind == "property" or declared.compute
    if entry.kind ~= "template" and not has_figure[declared.name] then
      lacking[#lacking + 1] = declared.name
    end
    if detects and not has_silence[declared.name] then
      lacking[#lacking + 1] = declared.name .. "=0"
    end
  end
  H.equal(table.concat(lacking, " "), "")
end)

H.test("every declaration is described, and every wait has advice", function()
  for _, entry in ipairs(require("earl.catalog").list({})) do
    local declared = entry.declared
    assert(declared.title and declared.description, declared.name)
    assert(declared.advice or not declared.cause, declared.name)
  end
end)

H.test("doc/patterns.md is current; `make docs` writes it", function()
  assert(H.output("run", "tools/patterns.lua") == H.read("doc/patterns.md"))
end)

H.test("the invariants catch a wait that leaves its call, and one that is counted twice", function()
  local run = test.trace({ ranks = 2 })
  run:rank(0):send(30, 35, { to = 1 })
  run:rank(1):recv(10, 40, { from = 0 })
  local trace = run:open()
  for problem, side in pairs({ ["leaves its call"] = "send", overlaps = "recv" }) do
    local faulty = earl.pattern {
      name = "faulty",
      on = "message",
      detect = function(message, report)
        report:wait(message[side], 25, 35, nil)
      end,
    }
    H.raises(problem, check_invariants, trace:analyze({ patterns = faulty }))
  end
end)

local traces = {}
for i, name in ipairs(H.fixtures) do
  traces[i] = H.fixture(name)
end
for path in (os.getenv("EARL_TEST_TRACES") or ""):gmatch("%S+") do
  traces[#traces + 1] = path
end
for _, path in ipairs(traces) do
  H.test("the invariants hold on " .. path, function()
    local trace <close> = earl.open(path)
    check_invariants(trace:analyze())
  end)
end
