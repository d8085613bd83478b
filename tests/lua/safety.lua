-- No script can crash the process through the bindings. The sanitized build gives these their bite.
local H = require "harness"
local earl = require "earl"
local core = require "earl.core"
local test = require "earl.test"

local function write_trace()
  local run = test.trace({ ranks = 2 })
  run:rank(0):counters(0, { flops = 1 }):call("main", 0, 100, { phase = "one" })
  run:rank(0):send(30, 35, { to = 1 }):collective("MPI_Barrier", 50, 90)
  run:rank(1):call("main", 0, 100):recv(5, 40, { from = 0 }):collective("MPI_Barrier", 80, 90)
  for depth = 1, 70 do
    run:rank(1, 1):enter("recurse", depth)
  end
  return run:write(H.temp())
end

local path = write_trace()

-- Each makes something of a trace, and returns a function that uses it.
local uses = {
  function(t)
    return function()
      return t[1], #t, t.locations, t.producer, t:at(3), t:queue(32)
    end
  end,
  function(t)
    local e = t:events({ kind = "send" })[1]
    return function()
      return e.kind, e.time, e.region.name, e.recv.pos, e:fields(), e["recv.region.name"]
    end
  end,
  function(t)
    local first, deep = t:visits()[1].enter, t.locations[3].last
    return function()
      return first:attributes(), first:counter("flops"), first.prev:values(), deep:stack()
    end
  end,
  function(t)
    local location = t.locations[1]
    return function()
      return t:visits({ location = location, any = { { region = "a" } }, to = 50, within = "n" })[2]
    end
  end,
  function(t)
    local visits = t:visits({ process = 0 })
    return function()
      return visits[2], visits[200], visits:top(2):table(), visits:profile(), visits:csv()
    end
  end,
  function(t)
    local groups = t:visits():by("region", { "time", bins = 2 })
    return function()
      return groups:sum("duration"):top(2), groups:stats("exclusive")
    end
  end,
  function(t)
    local next_message = t:messages():each()
    return function()
      return next_message().send.kind, next_message()
    end
  end,
  function(t)
    local rows, events =
      t:visits({ process = 0 }):table({ "location", "callpath", "region" }), { t[1], t[2] }
    return function()
      return rows:json(), t:select(events):where(tostring):count()
    end
  end,
  function(t)
    local result = t:analyze({ only = { "mpi_latesender" } })
    local wait = result:waits()[1]
    return function()
      return wait.pattern, wait.cause.time, result:by_location("mpi_latesender"), result:findings()
    end
  end,
}

H.test("whatever came from a closed trace raises", function()
  for _, prepare in ipairs(uses) do
    local t = earl.open(path)
    local use = prepare(t)
    t:close()
    t:close()
    H.raises("trace is closed", use)
  end
  local t = earl.open(path)
  local kept = { t, t[1], t:visits(), t:visits():by("region"), t:analyze() }
  t:close()
  for _, value in ipairs(kept) do
    H.contains(tostring(value), "closed")
  end
end)

H.test("every member of every type raises once the trace is closed", function()
  local t = earl.open(H.fixture("stencil"))
  local handles = {}
  for _, type in ipairs(core.types()) do
    handles[#handles + 1] = core.object(t, type.name, 0)
  end
  t:close()
  assert(#handles > 15)
  for _, handle in ipairs(handles) do
    for _, field in ipairs(core.fields(core.class(handle))) do
      H.raises("trace is closed", function()
        return handle[field.name]
      end)
    end
  end
end)

H.test("closing a result leaves its trace open", function()
  local t <close> = earl.open(path)
  local result = t:analyze()
  local waits, wait = result:waits(), result:waits()[1]
  result:close()
  H.raises("result is closed", waits.count, waits)
  H.raises("result is closed", function()
    return wait.time
  end)
  H.equal(t[1].pos, 1)
end)

H.test("a handle, selection or iterator keeps its trace", function()
  local event, visits, next_event =
    earl.open(path)[1], earl.open(path):visits(), earl.open(path):events():each()
  collectgarbage()
  collectgarbage()
  H.equal({ event.pos, visits[1].region.name, next_event().pos }, { 1, "main", 1 })
end)

-- Runs `body` with finalizers pending, of which each of its allocations runs a few. The one at
-- `place` calls `interrupt`. Returns whether that came to pass, and what `pcall` returns.
local function interrupted(body, place, interrupt)
  local finalized, is_running, has_struck = 0, false, false
  local countdown = {}
  function countdown.__gc()
    finalized = finalized + 1
    has_struck = has_struck or is_running and finalized == place
    if is_running and finalized == place then interrupt() end
  end
  collectgarbage("stop")
  for _ = 1, place do
    setmetatable({}, countdown)
  end
  collectgarbage("incremental", 0, 200, 1)
  while finalized == 0 do
    collectgarbage("step")
  end
  collectgarbage("restart")
  is_running = true
  local ok, problem = pcall(body)
  is_running = false
  collectgarbage("incremental", 0, 100, 13)
  return has_struck, ok, problem
end

H.test("a finalizer may close the trace in the middle of a call", function()
  for _, prepare in ipairs(uses) do
    local place, closings = 11, 0
    repeat
      local t <close> = earl.open(path, { threads = 1 })
      local struck, ok, problem = interrupted(prepare(t), place, function()
        t:close()
      end)
      assert(ok or problem:find("trace is closed"), problem)
      place, closings = place + 10 + place // 20, closings + (ok and 0 or 1)
    until not struck
    assert(closings >= 3, "the finalizer never struck in the middle")
  end
end)

H.test("a trace that a finalizer brought back is closed, not freed under its handles", function()
  local revived
  do
    local holder = setmetatable({}, {
      __gc = function(self)
        revived = self.event
      end,
    })
    holder.event = earl.open(path)[1]
  end
  collectgarbage()
  collectgarbage()
  H.raises("trace is closed", function()
    return revived.kind
  end)
end)

H.test("callbacks may raise, collect, yield and close", function()
  local t = earl.open(path)
  H.raises("stop", t:visits().where, t:visits(), function()
    error("stop")
  end)
  H.equal(#t:messages():where(function()
    return collectgarbage()
  end), 1)
  local walk = coroutine.wrap(function()
    return #t:messages():where(coroutine.yield)
  end)
  H.equal({ walk().bytes, walk(true) }, { 8, 1 })
  local abandoned = coroutine.create(function()
    for event in t:events():each() do
      coroutine.yield(event)
    end
  end)
  assert(coroutine.resume(abandoned))
  H.raises("trace is closed", t:visits().where, t:visits(), function()
    t:close()
  end)
  H.contains(select(2, coroutine.resume(abandoned)), "trace is closed")
  assert(not coroutine.close(abandoned))
end)

H.test("a value that is being written may close the trace", function()
  local t = earl.open(path)
  local closer = setmetatable({}, {
    __tostring = function()
      return t:close() or "x"
    end,
  })
  local rows = core.table({ { a = closer, b = t[1] } }, { { key = "a" }, { key = "b" } })
  H.raises("trace is closed", rows.csv, rows)
end)

H.test("handles of another trace are refused, and never equal", function()
  local t <close>, other = earl.open(path), earl.open(H.fixture("stencil"))
  local event, location = other[#other], other.locations[12]
  assert(t[1] ~= earl.open(path)[1] and t ~= other and t[1] ~= t:visits()[1] and t[1] ~= t)
  H.raises("belongs to another trace", t.queue, t, event)
  H.raises("belongs to another trace", t.at, t, 1, location)
  H.raises("belongs to another trace", t.events, t, { location = location })
  H.raises("belongs to another trace", t.select, t, { t[1], event })
  H.raises("belongs to another trace", t:result().value, t:result(), "time", nil, location)
  H.raises("belongs to another result", t.select, t, { t:waits()[1], t:analyze():waits()[1] })
  H.raises("item 1 of the list is no event", core.list, t, "event", { core.id(event) })
  H.equal(core.object(t, "event", core.id(event)), nil)
end)

H.test("no metatable passes one value off as another", function()
  local t = earl.open(path)
  H.equal({ getmetatable(t), getmetatable(t[1]) }, { "earl.Trace", "earl.Event" })
  local makers = {
    function()
      return earl.open(path)
    end,
    function()
      return t[1]
    end,
    function()
      return t.callpaths[1].children[1]
    end,
    function()
      return t:visits()
    end,
    function()
      return t:visits():by("region")
    end,
    function()
      return select(4, t:visits():each())
    end,
    function()
      return {}
    end,
  }
  local refusals = 0
  for _, make_model in ipairs(makers) do
    for name, metamethod in pairs(debug.getmetatable(make_model()) or {}) do
      for _, make in ipairs(type(metamethod) == "function" and makers or {}) do
        for _, key in ipairs({ 1, "time", "locations", "trace" }) do
          if not pcall(metamethod, make(), key) then refusals = refusals + 1 end
        end
        assert(not pcall(metamethod, io.stdout, "time") or name ~= "__index")
      end
    end
  end
  assert(refusals > 100)
end)

H.test("a filter that holds itself, or doubles at each level, is refused", function()
  local t <close> = earl.open(path)
  local loop, doubling = {}, { process = 0 }
  loop.except = loop
  for _ = 1, 14 do
    doubling = { any = { doubling, doubling, doubling, doubling } }
  end
  H.raises("nested more than 32 deep", t.events, t, loop)
  H.raises("conditions", t.events, t, doubling)
  local narrowed = t:events()
  for _ = 1, 5000 do
    narrowed = narrowed:where({ process = 0 })
  end
  H.equal(#narrowed, #t:events({ process = 0 }))
end)

H.test("every public function and method survives any arguments", function()
  local folder = H.temp()
  local script = H.shell("pwd"):gsub("\n", "/tests/support/misuse.lua")
  local command = "mkdir %s && cd %s && %s"
  local out, err, status =
    H.shell(command:format(folder, folder, H.command("run", script, write_trace())))
  H.equal(status, 0, out:sub(-200) .. err)
  assert(tonumber(out:match("(%d+) functions\n$")) > 60)
end)
