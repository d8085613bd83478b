-- The code in the manual runs or compiles, and the cookbook gives the right answers.
local H = require "harness"
local earl = require "earl"

local root = H.shell("pwd"):gsub("\n", "")

local function run_lua_blocks(page)
  local folder = H.temp()
  local run = H.command(
    "run",
    root .. "/tests/support/run_blocks.lua",
    "examples/stencil",
    root .. "/" .. page
  )
  local set_up = "mkdir %s && cd %s && ln -s %s . && "
  local _, err, status =
    H.shell(set_up:format(H.quote(folder), H.quote(folder), H.quote(root .. "/examples")) .. run)
  H.equal(status, 0, err)
end

local FRAGMENT = [[
#include <earl/earl.h>
#include <earl/lua.h>
#include <stdio.h>
earl_error *fragment(const earl_trace *trace) {
%s
return NULL; }
]]

local function compile_c_block(code)
  local source = H.write(H.temp(".c"), code:find("#include") and code or FRAGMENT:format(code))
  local flags = "-fsyntax-only -Wall -Werror -Wno-unused -Iinclude $(pkg-config --cflags lua5.4)"
  local _, err, status = H.shell(("${CC:-cc} %s %s"):format(flags, H.quote(source)))
  H.equal(status, 0, err)
end

for page in H.shell("ls README.md doc/*.md"):gmatch("[^\n]+") do
  local text = H.read(page)
  if text:find("```lua\n") then
    H.test("the Lua in " .. page .. " runs", function()
      run_lua_blocks(page)
    end)
  end
  if text:find("```c\n") then
    H.test("the C in " .. page .. " compiles", function()
      for code in text:gmatch("\n *```c\n(.-\n) *```") do
        compile_c_block(code)
      end
    end)
  end
end

H.test("a faulty block fails, at its line of the page", function()
  local page = H.write(H.temp(".md"), "# Page\n```lua\nprint(1)\n```\n```lua\ntrace:evnts()\n```\n")
  local _, err, status = H.earl("run", "tests/support/run_blocks.lua", H.fixture("stencil"), page)
  H.equal(status, 1)
  H.contains(err, ".md:6: trace has no member 'evnts'")
  H.raises("earl_trace_evnt_count", compile_c_block, "earl_trace_evnt_count(trace);")
end)

-- A part of what each recipe says about the stencil.
local answers = {
  backlog = "14 messages are in flight at 0.3747 s",
  between_nodes = "0 of 1146880 bytes travel between nodes",
  gaps = "MPI_Allreduce    57.0 ms  82.0 ms",
  hidden_transfer = "3   178 ms  306 ms   174 ms  97.4%",
  lateness = "3  8.58 ms  8.37 ms",
  latency = "4.00 KiB      137  77.1 µs  8.68 ms",
  mergeable = "(no rows)",
  polling = "(no rows)",
  slow_tail = "3   159 µs   421 µs",
  two_runs = "MPI_Finalize   59.8 µs   1.61 ms   1.55 ms",
  hotspots = " 17.3%  MPI_Waitall",
  imbalance = "process 3 computes 1.59 times the mean",
  last_to_arrive = "process 2 is last 5 times",
  late_senders = "process 3 keeps process 5 waiting for 0.173 s",
  message_sizes = "280 of 280 messages are under 8 KiB",
  mpi_over_time = "from 0.137 s: 100% in MPI",
  outliers = "write_checkpoint/compute",
  overlap = "280 receives have 16.0 us",
  snapshot = "3.0  main > timestep > boundary_physics > compute",
  spreadsheet = "\nMPI_Waitall,3,20,0.0037",
  traffic = "14 pairs of processes",
}

for name in H.shell("ls examples/cookbook"):gmatch("([%w_]+)%.lua") do
  H.test("the recipe " .. name .. " answers, also without MPI", function()
    local script = "examples/cookbook/" .. name .. ".lua"
    local other = name == "two_runs" and { H.fixture("mixed") } or {}
    H.contains(H.output("run", script, H.fixture("stencil"), table.unpack(other)), answers[name])
    H.output("run", script, H.fixture("pthreads"), table.unpack(other))
    H.contains(H.read("doc/lua.md"), "../" .. script)
  end)
end

H.test("the recipes for sequences and overlaps find what is planted", function()
  local run = require("earl.test").trace({ ranks = 2 })
  local sender, receiver = run:rank(0), run:rank(1)
  sender
    :enter("halo", 0)
    :send(1, 2, { to = 1, bytes = 5 })
    :send(3, 4, { to = 1, bytes = 7 })
    :leave(5)
  for request, tests in ipairs({ 4, 2 }) do
    local start, id = 10 * request, { request_id = 1 }
    receiver:call("work", start - 4, start - 1):record("mpi_irecv_request", start, id)
    for i = 1, tests do
      receiver:record("mpi_request_test", start + i, id)
    end
    receiver:record(
      "mpi_irecv",
      start + 5,
      { peer_rank = 0, communicator = run.world, request_id = 1 }
    )
  end
  local function first_row(recipe)
    local rows
    local globals = setmetatable({ trace = run:open(), earl = earl }, { __index = _G })
    function globals.print(shown)
      rows = shown
    end
    assert(loadfile("examples/cookbook/" .. recipe .. ".lua", "t", globals))()
    return rows[#rows]
  end
  H.equal(
    first_row("mergeable"),
    { ["caller.region"] = "halo", ["count()"] = 1, ["sum(bytes)"] = 7 }
  )
  H.equal(first_row("polling"), { process = 1, ["count()"] = 1, tests = 4, spent = 4 })
  H.equal(
    first_row("hidden_transfer"),
    { receiver = 1, own = 24, other = 6, shared = 6, share = 0.25 }
  )
end)
