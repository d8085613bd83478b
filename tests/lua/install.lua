-- What `make install` puts in place works by itself, and `make uninstall` takes it away again.
local H = require "harness"

local stage, prefix = H.temp(" staged"), H.temp("-prefix")
local stencil = H.shell("pwd"):gsub("\n", "") .. "/examples/stencil"

local function run(format, ...)
  local command = format:format(...)
  local out, err, status = H.shell(command)
  assert(status == 0, command .. "\n" .. err)
  return out
end

-- The build is taken as it is, since other tests are running it.
local function make(target, destination)
  local variables = ("BUILD=%s PREFIX=%s"):format(H.quote(H.build), H.quote(prefix))
  run("make -s -o all %s %s DESTDIR=%s", target, variables, H.quote(destination))
end

-- Runs a command that sees the installation, and not the source.
local function installed(command)
  local paths =
    "PKG_CONFIG_PATH=$p/lib/pkgconfig LD_LIBRARY_PATH=$p/lib LUA_CPATH=$p/lib/lua/5.4/?.so"
  return run('cd "$TMPDIR" && p=%s && export %s && %s', H.quote(prefix), paths, command)
end

local function test(name, body)
  H.test(name, function()
    if H.sanitized or H.emulator ~= "" then H.skip("this build needs a runtime of its own") end
    body()
  end)
end

test("DESTDIR stages the files, and is written into none", function()
  make("install", stage)
  H.equal(H.shell(("grep -rlF %s %s"):format(H.quote(stage), H.quote(stage))), "")
  run("mv %s %s", H.quote(stage .. prefix), H.quote(prefix))
  H.equal(run("find %s -type f", H.quote(stage)), "")
  for _, file in ipairs({
    "share/man/man1/earl.1",
    "share/bash-completion/completions/earl",
    "share/earl/types/earl/init.lua",
    "share/earl/types/earl/model.lua",
  }) do
    assert(#H.read(prefix .. "/" .. file) > 0)
  end
end)

test("the program analyses a trace", function()
  H.contains(installed("$p/bin/earl analyze --format csv " .. H.quote(stencil)), "mpi_latesender")
end)

test("a stock Lua loads the module", function()
  local code = ("print(require('earl').open(%q):result():value('visits'))"):format(stencil)
  H.equal(tonumber(installed("lua5.4 -e " .. H.quote(code))), 3012)
end)

test("the examples build with pkg-config, and the core needs no Lua", function()
  run('cp examples/c/* "$TMPDIR"')
  local function build_and_run(name, package, more)
    local build = ("cc %s.c $(pkg-config --cflags --libs %s) -o %s"):format(name, package, name)
    return installed(("%s && ./%s %s %s"):format(build, name, H.quote(stencil), more))
  end
  H.contains(build_and_run("late_sends", "earl", ""), "The latest send")
  H.contains(build_and_run("own_pattern", "earl", ""), "late_send: 0.")
  H.contains(build_and_run("lua_host", "earl-lua", "lua_host_pattern.lua"), "far_messages")
  local needed = installed("ldd late_sends")
  H.contains(needed, prefix .. "/lib/libearl.so.0")
  assert(not needed:find("liblua") and not needed:find("readline"), needed)
end)

test("CMake finds the package, and minds its version", function()
  local project = [[cmake_minimum_required(VERSION 3.11)
project(tool C)
find_package(earl ${WANTED} REQUIRED)
add_executable(late_sends late_sends.c)
target_link_libraries(late_sends earl::earl)
add_executable(lua_host lua_host.c)
target_link_libraries(lua_host earl::lua)
]]
  H.write(os.getenv("TMPDIR") .. "/CMakeLists.txt", project)
  local configure =
    'unset CC CFLAGS LDFLAGS; cd "$TMPDIR" && cmake -B cmake -DCMAKE_PREFIX_PATH=%s -DWANTED=%s'
  run(configure .. " && cmake --build cmake", H.quote(prefix), "0.1")
  H.contains(run('"$TMPDIR"/cmake/late_sends %s', H.quote(stencil)), "The latest send")
  local host = '"$TMPDIR"/cmake/lua_host %s examples/c/lua_host_pattern.lua'
  H.contains(run(host, H.quote(stencil)), "far_messages")
  H.contains(select(2, H.shell(configure:format(H.quote(prefix), "0.99"))), "but not accepted")
end)

test("the static library links", function()
  local rest = "$(pkg-config --libs otf2 libpcre2-8 jansson libarchive yajl zlib) -lm -pthread"
  installed("cc late_sends.c $(pkg-config --cflags earl) $p/lib/libearl.a " .. rest .. " -o static")
  H.contains(installed("./static " .. H.quote(stencil)), "The latest send")
end)

test("the shared libraries export what the headers declare, and nothing else", function()
  local declared, exported = {}, {}
  for name in run("cat include/earl/*.h"):gmatch("\nEARL_API[^(]-([%w_]+)%(") do
    declared[name] = true
  end
  for name in installed("nm -D --defined-only $p/lib/*.so"):gmatch(" T ([%w_]+)") do
    assert(declared[name], name .. " is exported but not declared")
    exported[name] = true
  end
  for name in pairs(declared) do
    assert(exported[name], name .. " is declared but not exported")
  end
end)

test("uninstall leaves no file", function()
  make("uninstall", "")
  H.equal(run("find %s ! -type d", H.quote(prefix)), "")
end)
