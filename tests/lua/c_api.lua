-- The C API as its users meet it: the headers, the examples and the pages about them.
local H = require "harness"
local earl = require "earl"

local function example(name, arguments)
  return H.shell(("%s %s/examples/%s %s"):format(H.emulator, H.quote(H.build), name, arguments))
end

local function compiles(compiler, files)
  local flags = "-Wall -Wextra -Wpedantic -Werror -fsyntax-only -Iinclude"
  local _, err, status = H.shell(("%s %s %s"):format(compiler, flags, files))
  H.equal({ err, status }, { "", 0 })
end

local trace <close> = earl.open("examples/stencil")

H.test("each header stands alone, in C99 and in C++11", function()
  compiles("cc -std=c99 -x c", "include/earl/*.h")
  if H.shell("command -v c++") == "" then H.skip("c++ is not installed") end
  compiles("c++ -std=c++11 -x c++", "include/earl/earl.h include/earl/lua.h")
end)

H.test("earl.h and lua.h together include every header", function()
  local both = H.read("include/earl/earl.h") .. H.read("include/earl/lua.h")
  for name in H.shell("ls include/earl"):gmatch("%S+") do
    if name ~= "earl.h" and name ~= "lua.h" then
      H.contains(both, "#include <earl/" .. name .. ">")
    end
  end
end)

H.test("the pages name only functions that exist, and every family of kinds", function()
  local headers, model = H.shell("cat include/earl/*.h"), H.read("doc/model.md")
  for name in H.shell("cat doc/*.md"):gmatch("`(earl_[%w_]+%()%)`") do
    assert(headers:find("[ *\n]" .. name:gsub("%(", "%%(")), name .. ") is not declared")
  end
  for family in H.read("src/query/kinds.c"):gmatch('\n    {"(%w+)"') do
    H.contains(model:match("## Families(.-)\n## "), "`" .. family .. "`")
  end
end)

H.test("late_sends finds the longest wait for a send", function()
  local out, err, status = example("late_sends", "examples/stencil")
  local wait = trace:waits({ pattern = "mpi_latesender" }):top(1)[1]
  H.equal({ err, status }, { "", 0 })
  H.contains(out, ("is %.6f s late"):format(wait.duration))
  H.contains(out, tostring(wait.cause) .. "\n  " .. tostring(wait.cause.visit))
  H.equal(example("late_sends", "tests/fixtures/openmp"), "No send is late.\n")
  H.contains(select(2, example("late_sends", "absent.otf2")), "absent.otf2")
end)

H.test("own_pattern finds what the standard pattern finds", function()
  local out, err, status = example("own_pattern", "examples/stencil")
  H.equal(status, 0)
  H.contains(out, ("late_send: %.6f s"):format(trace:result():value("mpi_latesender")))
  H.contains(err, "...\n")
end)

H.test("own_pattern can be cancelled", function()
  local out, err, status = example("own_pattern", "examples/stencil 0")
  H.equal({ out, status }, { "", 1 })
  H.contains(err, "cancelled")
end)

H.test("lua_host runs its pattern, and lends the result to a script", function()
  local out, err, status = example("lua_host", "examples/stencil examples/c/lua_host_pattern.lua")
  local far = trace:messages():where(function(message)
    return math.abs(message.sender - message.receiver) > 1
  end)
  H.equal({ err, status }, { "", 0 })
  H.contains(out, ("far_messages: %d count"):format(far:count()))
  H.contains(out, "longest wait: " .. tostring(trace:waits():top(1)[1]))
end)
