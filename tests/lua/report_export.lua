-- `earl export`.
local H = require "harness"
local earl = require "earl"
local formats = require "formats"
local late_run = require "late_run"
local test = require "earl.test"

local late = late_run({ ranks = 4 })

-- The events of a phase and perhaps a category, with times in seconds.
local function listed(json, phase, category)
  local lines = {}
  for _, e in ipairs(formats.json(json).traceEvents) do
    if e.ph == phase and (not category or e.cat == category) then
      lines[#lines + 1] = ("%d %s %g"):format(e.pid - 1, e.name, e.ts / 1e6)
        .. (e.dur and ("+%g"):format(e.dur / 1e6) or "")
    end
  end
  return lines
end

H.test("the Chrome export has slices, flows, waits and the critical path", function()
  local json = H.output("export", late_run(), "--format", "chrome")
  H.equal(
    listed(json, "X", "compute"),
    { "0 main 0+100", "0 work 0+30", "1 main 0+100", "1 work 0+10" }
  )
  H.equal(listed(json, "X", "mpi"), { "0 MPI_Send 30+5", "1 MPI_Recv 10+30" })
  H.equal({ listed(json, "s"), listed(json, "f") }, { { "0 message 30" }, { "1 message 40" } })
  H.equal(listed(json, "I"), { "0 send 30", "1 receive 40" })
  H.equal(listed(json, "X", "wait"), { "1 Late Sender 10+20" })
  H.equal(
    listed(json, "X", "critical_path"),
    { "2 rank 0 0+100", "2 work 0+30", "2 MPI_Send 30+5", "2 main 35+65" }
  )
end)

H.test("a window cuts slices, and keeps only flows with both ends", function()
  local trace = earl.open(late)
  local window = { format = "chrome", from = 20, to = 32, result = trace:result() }
  window.process = { 2, 3 }
  local json = trace:export(window)
  window.process = { min = 2 }
  H.equal(trace:export(window), json)
  H.raises("integers from 0 up", trace.export, trace, { process = -1 })
  H.raises("'min'", trace.export, trace, { process = { mim = 2 } })
  H.equal(listed(json, "X", "compute"), { "2 main 20+12", "2 work 20+10", "3 main 20+12" })
  H.equal(listed(json, "X", "wait"), { "3 Late Sender 20+10" })
  H.equal(listed(json, "s"), {})
  H.equal(
    listed(trace:export({ format = "chrome", process = { 0, 1, 3 } }), "f"),
    { "1 message 40" }
  )
  H.equal(listed(trace:export({ format = "chrome", from = 200 }), "X"), {})
end)

H.test("CSV has whole stacks at both cuts", function()
  H.equal(
    H.output("export", late, "--format", "csv", "--from", 20, "--to", 32, "--process", 2),
    [[
time,process,thread,kind,region,depth,cut,peer,tag,bytes,fields
20,2,0,enter,main,0,1,,,,
20,2,0,enter,work,1,1,,,,
30,2,0,leave,work,1,0,,,,
30,2,0,enter,MPI_Send,1,0,,,,
30,2,0,mpi_send,MPI_Send,1,0,3,3,800,
32,2,0,leave,MPI_Send,1,1,,,,
32,2,0,leave,main,0,1,,,,
]]
  )
end)

H.test("counters and other fields are exported", function()
  local run = test.trace({ ranks = 1 })
  run:rank(0):counters(2, { cycles = 5, watts = 1.5 }):collective("MPI_Barrier", 3, 4)
  local trace = run:open()
  local rows = formats.csv(trace:export({ format = "csv" }))
  H.equal(rows[1].fields, "cycles=5;watts=1.5")
  H.contains(rows[4].fields, "operation=barrier;")
  H.equal(listed(trace:export({ format = "chrome" }), "C"), { "0 cycles 0", "0 watts 0" })
end)

H.test("in any window of a recording, stacks are whole and slices nest", function()
  local trace = earl.open(H.fixture("mixed"))
  H.equal(#formats.csv(trace:export()), #trace)
  math.randomseed(7)
  for _ = 1, 10 do
    local from = trace[math.random(#trace)].time
    local to = trace[math.random(#trace)].time
    from, to = math.min(from, to), math.max(from, to)
    local stack, visits = {}, 0
    for _, row in ipairs(formats.csv(trace:export({ format = "csv", from = from, to = to }))) do
      local visit = table.concat({ row.process, row.thread, row.region }, " ")
      if row.kind == "enter" then
        stack[#stack + 1], visits = visit, visits + 1
      elseif row.kind == "leave" then
        H.equal(table.remove(stack), visit)
      end
    end
    H.equal(stack, {})
    local ends = {}
    for _, e in
      ipairs(
        formats.json(
          trace:export({ format = "chrome", from = from, to = to, result = trace:result() })
        ).traceEvents
      )
    do
      if e.ph == "X" then
        local open, start, stop = ends[e.tid] or {}, e.ts, e.ts + e.dur
        while open[#open] and open[#open] <= start + 1e-4 do
          open[#open] = nil
        end
        assert(e.dur >= 0 and stop <= (open[#open] or math.huge) + 1e-4, e.name)
        ends[e.tid], open[#open + 1] = open, stop
        visits = visits - ((e.cat == "wait" or e.cat == "critical_path") and 0 or 1)
      end
    end
    H.equal(visits, 0)
  end
end)

H.test("a wrong request is refused", function()
  local trace = earl.open(late)
  H.raises("there is no process 4", trace.export, trace, { process = { 4 } })
  H.raises("ends before it starts", trace.export, trace, { from = 2, to = 1 })
  H.raises("not as html", trace.export, trace, { format = "html" })
  H.raises("unknown format 'xml'", trace.export, trace, { format = "xml" })
  H.raises("another trace", trace.export, trace, { result = earl.open(late):result() })
end)

H.test("samples are exported with their call paths", function()
  local run = require("earl.test").trace()
  run:rank(0):sample(1, { "main", "solve" }):sample(2, { "main" })
  local path, marks = run:write(H.temp()), {}
  for _, event in ipairs(formats.json(H.output("export", path, "--format=chrome")).traceEvents) do
    if event.cat == "sample" then
      marks[#marks + 1] = { event.ts, event.name, event.args.callpath }
    end
  end
  H.equal(marks, { { 0, "solve", "main/solve" }, { 1e6, "main", "main" } })
  H.equal(formats.csv(H.output("export", path, "--format=csv"))[1].region, "solve")
end)
