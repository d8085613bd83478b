-- Computed fields: random expressions against Lua's own arithmetic, and what a mistake is told.
local H = require "harness"
local earl = require "earl"
local scenario = require "scenario"
local test = require "earl.test"

local function spreading(operation)
  return function(a, b)
    if a == nil or b == nil then return nil end
    return operation(a, b)
  end
end

local function lua_operator(symbol)
  local apply = load(("local a, b = ... return a %s b"):format(symbol))
  return spreading(function(a, b)
    if b == 0 and symbol:find("[/%%]") then return nil end
    return apply(a, b)
  end)
end

local function pick(list)
  return list[math.random(#list)]
end

-- Each returns an expression's text, and a function from a message of the model to its value.
local number, condition

local function binary(format, operation, part, depth)
  local left_text, left = part(depth - 1)
  local right_text, right = part(depth - 1)
  return format:format(left_text, right_text),
    function(m)
      return operation(left(m), right(m))
    end
end

local function leaf()
  local constant = pick({ 0, 1, 2, 7, 0.5, 2.25 })
  local name = pick({ "bytes", "tag", "sender", "duration", "time", "mine", false })
  return name or tostring(constant),
    function(m)
      if name then return m[name] end
      return constant
    end
end

function number(depth)
  local choice = depth > 0 and math.random(10) or 0
  if choice == 0 then return leaf() end
  if choice <= 6 then
    local symbol = ({ "+", "-", "*", "/", "//", "%" })[choice]
    return binary(
      "(%s " .. symbol:gsub("%%", "%%%%") .. " %s)",
      lua_operator(symbol),
      number,
      depth
    )
  elseif choice == 7 then
    local name = pick({ "min", "max" })
    return binary(name .. "(%s, %s)", spreading(math[name]), number, depth)
  elseif choice == 8 then
    return binary("coalesce(-%s, abs(%s))", function(a, b)
      return a and -a or b and math.abs(b)
    end, number, depth)
  end
  local if_text, holds = condition(depth - 1)
  local text, both = binary("%s, %s", table.pack, number, depth)
  return ("if(%s, %s)"):format(if_text, text),
    function(m)
      if holds(m) ~= nil then return both(m)[holds(m) and 1 or 2] end
    end
end

local function three_valued(decisive)
  return function(a, b)
    if a == decisive or b == decisive then return decisive end
    if a ~= nil and b ~= nil then return not decisive end
  end
end

function condition(depth)
  local choice = depth > 0 and math.random(6) or 1
  if choice <= 3 then
    local symbol = pick({ "<", "<=", ">", ">=", "==", "~=" })
    return binary("(%s " .. symbol .. " %s)", lua_operator(symbol), number, depth)
  elseif choice == 4 then
    return binary("(%s and %s)", three_valued(false), condition, depth)
  elseif choice == 5 then
    return binary("(not %s or %s)", function(a, b)
      if a ~= nil then a = not a end
      return three_valued(true)(a, b)
    end, condition, depth)
  end
  local text, value = number(depth - 1)
  return ("(%s == nil)"):format(text), function(m)
    return value(m) == nil
  end
end

H.test("random expressions agree with Lua, as columns, filters and sums", function()
  local compared = 0
  for seed = 1, 40 do
    local trace <close>, truth = scenario(seed)
    local mine = { n = #truth.messages }
    for i, m in ipairs(truth.messages) do
      m.mine = i % 3 > 0 and math.random(-5, 5) or nil
      mine[i] = m.mine
    end
    local messages = trace:messages():attach("mine", mine)
    for _ = 1, 25 do
      local text, value = number(3)
      local if_text, holds = condition(3)
      local extended, count, sum = messages:with({ x = text, y = if_text }), 0, 0
      for i, row in ipairs(extended:table({ "x", "y" })) do
        local m = truth.messages[i]
        H.equal({ row.x, row.y }, { value(m), (holds(m)) }, text .. "; " .. if_text)
        if holds(m) then
          count, sum = count + 1, sum + (value(m) or 0)
        end
        compared = compared + 1
      end
      H.equal(messages:where(if_text):count(), count, if_text)
      assert(
        math.abs(extended:where({ y = true }):sum("x") - sum) <= 1e-9 * (1 + math.abs(sum)),
        text
      )
    end
  end
  assert(compared > 5000, compared)
end)

local stencil = earl.open(H.fixture("stencil"))

local function value_of(text)
  return stencil:messages():head(1):table({ text })[1][text]
end

H.test("operators bind as in Lua, and text, regions and kinds compare", function()
  for _, text in ipairs({
    "1 + 2 * 3 - 4",
    "-7 // 2 % 3",
    "2 - 3 - 4",
    "8 / 4 / 2",
    "1 < 2 or 2 < 1 and 3 < 1",
    "'a' < 'b'",
  }) do
    H.equal(value_of(text), load("return " .. text)(), text)
  end
  H.equal(value_of("if(send.region == 'MPI_Isend', 'it''s', \"no\")"), "it's")
  H.equal(value_of("9223372036854775807 + 1"), nil)
  local renamed = stencil:events():with({ k = "kind", r = "region" })
  H.equal(#renamed:where({ k = "send" }), #stencil:events({ kind = "send" }))
  H.equal(#renamed:where({ r = "^relax$" }), #stencil:events():where("region == 'relax'"))
end)

H.test("ticks stay exact beyond a double's digits", function()
  local run, late = test.trace({ ranks = 2 }), (1 << 60) + 1
  run:rank(0):call("a", 0, 1):send(late + 2, late + 3, { to = 1 })
  run:rank(1):recv(late, late + 9, { from = 0 })
  H.equal(run:open():messages():sum("max(send.enter.time - recv.enter.time, 0)"), 2)
end)

H.test("units follow the arithmetic, but a constant factor may convert them", function()
  for text, unit in pairs({
    ["bytes + bytes"] = "bytes",
    ["bytes / duration"] = "bytes/s",
    ["bytes / 1024"] = false,
    ["duration * 1e3"] = false,
    ["2 * duration"] = "seconds",
    ["duration / time"] = false,
  }) do
    H.equal(stencil:messages():head(1):table({ text }).columns[1].unit or false, unit, text)
  end
end)

H.test("a window cuts the times in an expression, but not in a filter", function()
  local run = test.trace()
  run:rank(0):call("a", 0, 10)
  local visits = run:open():visits({ from = 2, to = 5 }):with({ twice = "2 * duration" })
  H.equal({ visits:sum("twice"), #visits:where("twice == 20") }, { 6, 1 })
end)

H.test("fields of one call name one another, and hide older ones", function()
  local doubled = stencil:messages():with({ a = "z + 1", z = "bytes", bytes = "2 * bytes" })
  H.equal(doubled:sum("a"), 2 * 1146880 + 280)
  H.raises("is computed from itself", doubled.with, doubled, { p = "q", q = "p" })
  local named = doubled:with({ size = "if(bytes > 0, 'some', 'none')" }):by("size"):count()
  collectgarbage()
  H.equal({ named[1].size, named[1].count }, { "some", 280 })
end)

H.test("a mistake names its place", function()
  for text, message in pairs({
    ["bytes + * 2"] = "at column 9: expected a value",
    ["2 * byts"] = "at column 5: message has no member 'byts'; did you mean 'bytes'?",
    ["tag = 1"] = "at column 5: there is no '='; write '=='",
    ["1 + (2"] = "at column 7: it ends where ')' should follow",
    ["send + 1"] = "at column 6: '+' takes numbers, not the event",
    ["tag and tag"] = "'and' takes a condition",
    ["1 < tag < 3"] = "comparisons do not chain",
    ["duration > 5ms"] = "at column 12: this is no number; times are in seconds",
    ["sum(bytes)"] = "aggregates such as sum(x) stand in `agg`",
    ["send.kind == 'mpi_sedn'"] = "did you mean 'mpi_send'?",
    ["send.visit.children"] = "is a list",
    [("("):rep(65) .. "1" .. (")"):rep(65)] = "nests at most 64 deep",
    [("1+"):rep(1024) .. "1"] = "at most 1024 terms",
    ["1" .. (" "):rep(4096)] = "at most 4096 bytes",
  }) do
    H.raises(message, stencil:messages().with, stencil:messages(), { x = text })
  end
  H.raises("at most 1024 terms", function()
    local growing = stencil:messages():with({ x = "bytes" })
    for _ = 1, 40 do
      growing = growing:with({ x = "x + x" })
    end
  end)
end)

H.test("patterns take computed fields in their filters, fields and tallies", function()
  local function total(declared)
    declared.name, declared.on = "late", "message"
    declared.with = { late = "send.enter.time - recv.enter.time" }
    return stencil:analyze({ patterns = earl.pattern(declared), only = "late" }):value("late")
  end
  local expected = stencil:messages():sum("max(send.enter.time - recv.enter.time, 0)")
  H.near(total({ where = "late > 0", tally = { at = "recv", value = "late" } }), expected)
  local function detect(report, recv, late)
    report:add(recv, late)
  end
  H.near(total({ fields = { "recv", "max(late, 0)" }, detect = detect }), expected)
end)

H.test("a name can be pasted back, whatever it holds", function()
  local names, run = { "f(int)", "a+b", "a", "aa", "time", "region", "x\\Ey", "[" }, test.trace()
  for i, name in ipairs(names) do
    run:rank(0):call(name, 10 * i, 11 * i)
  end
  local trace = run:open()
  for row in trace:profile():each() do
    H.equal(trace:visits({ region = { eq = row.region } }):sum("duration"), row.inclusive)
    H.equal(trace:visits({ within = { eq = row.region } }):sum("duration"), row.inclusive)
    H.equal(#trace:visits({ region = { ne = row.region } }), #names - 1)
  end
  H.equal(#stencil:messages({ ["send.region"] = { ne = "recv.region" } }), 280)
  H.equal(#stencil:messages({ ["send.region"] = { eq = "completion.region" } }), 0)
end)

H.test("guesses lead to the right form", function()
  for code, message in pairs({
    ["trace:visits():median('duration')"] = 'write :agg({ median = "median(duration)" })',
    ["trace:profile():groupby('region')"] = 'write :by("process")',
    ["trace:collectives({ op = 'bcast' })"] = "did you mean 'operation'?",
    ["trace:visits({ paradigm = 'mpi' })"] = "did you mean 'region.paradigm'?",
    ["trace:messages():by('caller')"] = "did you mean 'send.caller'?",
    ["trace:visits('main')"] = "a filter is a table",
    ["trace:messages():agg('count()', 'sum(bytes)')"] = "agg takes one argument",
    ["trace:at(0.5, 6)"] = "there is no process 6; the trace has 6",
  }) do
    H.raises(message, load(code, "=guess", "t", { trace = stencil }))
  end
  H.contains(earl.help("percentile"), "quantile(duration, 0.99)")
  H.equal(stencil:at(0.5, 2), stencil:at(0.5, stencil.processes[3].locations[1]))
  local result = stencil:result()
  H.equal(result:value("time", nil, 5), result:value("time", nil, stencil.locations[11]))
end)

H.test("what still runs but is a likely mistake gets one warning", function()
  for code, warning in pairs({
    ["for _ = 1, 3 do trace:messages():sum('bytes', 'duration') end"] = "sum takes one argument, and ignores the rest",
    ["#trace:visits():by('caller'):count()"] = 'write "caller.region"',
    ["#trace:visits({ region = 'nowhere' })"] = "no region matches 'nowhere'\n",
    ["#trace:events({ within = 'nowhere' })"] = "no region matches 'nowhere'\n",
    ["#trace:visits({ region = '!$omp parallel @stencil.c:18' })"] = "write { eq = name }",
  }) do
    local _, err, status = H.earl("eval", code, H.fixture("stencil"))
    H.contains(err, warning)
    H.equal({ status, select(2, err:gsub("warning", "")) }, { 0, 1 })
  end
  local script =
    H.write(H.temp(".lua"), "trace:visits({ region = 'nowhere' }):sum('duration', nil)")
  H.equal({ H.earl("run", script, H.fixture("stencil")) }, { "", "", 0 })
end)

H.test(
  "a wait that is spelt out, or found from named fields, is the one that detect reports",
  function()
    local file = H.write(
      H.temp(".lua"),
      [[
    local function late(name, declared)
      declared.name, declared.on = name, "message"
      return require("earl").pattern(declared)
    end
    return {
      late("plain", { detect = function(m, report)
        report:wait(m.recv, m.recv.enter.ticks, math.min(m.send.enter.ticks, m.recv.ticks), m.send)
      end }),
      late("spelt", {
        with = { sent = "send.enter.time" },
        wait = { at = "recv", from = "recv.enter.ticks", to = "min(sent, recv.time)", cause = "send" },
      }),
      late("named", {
        fields = { recv = "recv", from = "recv.enter.ticks", to = "min(send.enter.ticks, recv.ticks)", send = "send" },
        detect = function(m, report) report:wait(m.recv, m.from, m.to, m.send) end,
      }),
    }
  ]]
    )
    local function waits(result, name)
      return result:waits({ pattern = name }):csv({ "event", "from_ticks", "to_ticks", "cause" })
    end
    local path = H.temp()
    H.shell(("%s %s/bench/make_trace %s 3 3000"):format(H.emulator, H.build, path))
    for _, trace in ipairs({ stencil, earl.open(path, { threads = 3 }) }) do
      local result = trace:analyze({ patterns = file })
      assert(result:value("plain") > 0)
      assert(
        waits(result, "spelt") == waits(result, "plain")
          and waits(result, "named") == waits(result, "plain")
      )
    end
    H.raises("the wait's `to` must be ticks or an exact time", stencil.analyze, stencil, {
      patterns = earl.pattern {
        name = "a",
        on = "visit",
        wait = { at = "self", from = "time", to = "time / 2" },
      },
    })
  end
)

H.test(
  "named fields hold nothing of the call before, and a pattern with state may keep them",
  function()
    local run = require("earl.test").trace({ ranks = 3 })
    run:rank(0):enter("outer", 0):call("a", 1, 2):call("b", 2, 3):call("c", 3, 4):leave(5)
    run:rank(0):enter("outer", 10):call("a", 11, 12):leave(15):call("outer", 20, 21)
    local file = H.temp(".lua")
    H.write(
      file,
      [[
    local function declare(name, state, detect)
      return require("earl").pattern {
        name = name, unit = "count", on = "visit", where = { region = "^outer$" }, state = state,
        fields = { at = "enter", inner = "children.enter" }, detect = detect,
      }
    end
    return {
      declare("fresh", nil, function(visit, report)
        report:add(visit.at, #visit.inner)
        table.insert(visit.inner, 0)
      end),
      declare("kept", "location", function(visit, report)
        report.state.first = report.state.first or visit
        report:add(visit.at, #report.state.first.inner)
      end),
    }
  ]]
    )
    local result = run:open():analyze({ patterns = file })
    H.equal({ result:value("fresh"), result:value("kept") }, { 4, 9 })
  end
)
