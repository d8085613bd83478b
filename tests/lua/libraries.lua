-- The build finds libraries as clusters have them, and names what it cannot find.
local H = require "harness"

local function write(path, text)
  H.shell("mkdir -p " .. H.quote(path:match("^(.*)/")))
  H.write(path, text)
end

-- A system whose pkg-config knows only `packages`, and on which `libraries` lie in a prefix of their
-- own, each as one header and one function. The compiler finds no library by itself.
local function system(packages, libraries)
  local root = H.temp()
  H.shell(("mkdir -p %s/bin %s/lib %s/pc"):format(root, root, root))
  write(root .. "/bare/stdio.h", "")
  for name, version in pairs(packages) do
    local text = "Name: x\nDescription: x\nVersion: %s\nCflags: -I/opt/%s\nLibs: -L/opt/lib -l%s\n"
    write(("%s/pc/%s.pc"):format(root, name), text:format(version, name, name))
  end
  for name, library in pairs(libraries or {}) do
    local header, symbol, macros = table.unpack(library)
    write(root .. "/include/" .. header, ("%s\nvoid %s(void);\n"):format(macros, symbol))
    local build = "echo 'void %s(void) {}' | cc -shared -fPIC -x c - -o %s/lib/lib%s.so"
    assert(select(3, H.shell(build:format(symbol, root, name))) == 0)
  end
  return root
end

local function add_program(root, name, body)
  write(root .. "/bin/" .. name, "#!/bin/sh\n" .. body)
  H.shell(("chmod +x %s/bin/%s"):format(root, name))
end

local function make(root, arguments)
  local command = "env -i PATH=%s/bin:$PATH PKG_CONFIG_LIBDIR=%s/pc "
    .. "make -s BUILD=%s/build CC='cc -nostdinc -I%s/bare' %s"
  return H.shell(command:format(root, root, root, root, arguments))
end

local function otf2(major)
  local macros = ("#define OTF2_VERSION_MAJOR %d\n#define OTF2_VERSION_MINOR 1"):format(major)
  local root = system({}, { otf2 = { "otf2/otf2.h", "OTF2_Reader_Open", macros } })
  local answers =
    "case $1 in --cflags) echo -I@/include;; --ldflags) echo -L@/lib;; *) echo -lotf2;; esac"
  add_program(root, "otf2-config", (answers:gsub("@", root)))
  return root
end

H.test("one line names all that is missing or too old, and nothing is compiled", function()
  local root = system({ otf2 = "2.3", lua = "5.3.4", ["libpcre2-8"] = "10.32", jansson = "2.11" })
  local out, err, status = make(root, "-j4")
  H.equal({ out, status, select(2, err:gsub("\n", "")) }, { "", 2, 1 })
  H.contains(err, "earl needs OTF2 3.0 or later (found 2.3), libarchive 3.2 or later (not found), ")
  H.contains(err, "Lua 5.4 (found 5.3.4), readline 7.0 or later (not found); see doc/installing.md")
  H.equal(H.shell(("find %s -name '*.o'"):format(root)), "")
  H.contains(make(root, "help"), "libraries")
end)

H.test("Lua is found under each of its names, but not in another version", function()
  for _, name in ipairs({ "lua-5.4", "lua54", "lua" }) do
    local found = make(system({ lua = "5.5.0", [name] = "5.4.6" }), "libraries")
    H.contains(found, ("-I/opt/%s -L/opt/lib -l%s -Wl,-rpath,/opt/lib\n"):format(name, name))
  end
  H.contains(make(system({ lua = "5.5.0" }), "libraries"), "Lua 5.4 (found 5.5.0)")
end)

H.test("Lua without a package is found beside its program", function()
  local macros = '#define LUA_VERSION_MAJOR "5"\n#define LUA_VERSION_MINOR "4"'
  local root = system({}, { lua = { "lua.h", "lua_newstate", macros } })
  add_program(root, "lua5.4", "")
  H.contains(make(root, "libraries"), ("-I%s/include -L%s/lib -llua"):format(root, root))
end)

H.test("OTF2 is found through otf2-config, and checked", function()
  local root = otf2(3)
  H.contains(
    make(root, "libraries"),
    (("-I@/include -L@/lib -lotf2 -Wl,-rpath,@/lib"):gsub("@", root))
  )
  write(root .. "/lib/libotf2.so", "damaged")
  H.contains(make(root, "libraries"), "-lotf2 does not link into a shared library")
  H.contains(make(otf2(2), "libraries"), "OTF2 3.0 or later (found 2.1)")
end)

H.test("the build says what it leaves out", function()
  local built = "-o $b/earl -o $b/libearl.so -o $b/libearl-lua.so -o $b/lua/earl.so"
  local root = system({})
  local out = make(root, "MPICC=no-mpicc " .. built:gsub("%$b", root .. "/build"))
  H.contains(out, "earl-mpi is left out: it needs no-mpicc on PATH.")
end)
