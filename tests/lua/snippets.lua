-- The code in the manual runs or compiles, and the cookbook gives the right answers.
local H = require "harness"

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
    H.contains(H.output("run", script, H.fixture("stencil")), answers[name])
    H.output("run", script, H.fixture("pthreads"))
    H.contains(H.read("doc/lua.md"), "../" .. script)
  end)
end
