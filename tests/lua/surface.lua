-- What is public stays. tests/surface.txt lists it, and `make surface` adds what is new.
local A = require "archives"
local H = require "harness"
local earl = require "earl"

local catalog = require "earl.catalog"
local core = require "earl.core"
local formats = require "formats"

local LIST = "tests/surface.txt"
local surface = {}

local function add(...)
  surface[table.concat({ ... }, " ")] = true
end

local function types_of(parameters)
  return (parameters:gsub("([ *])[%w_]+([,)])", "%1%2"):gsub(" ([,)])", "%1"))
end

-- A function is listed with the types of its parameters, and a constant with its value.
local function add_c()
  local headers = H.shell("cat include/earl/*.h"):gsub("/%*.-%*/", "")
  local code = headers:gsub("\n#[^\n]*", ""):gsub("%s+", " ")
  for result, name, parameters in code:gmatch("EARL_API ([^(;]-)([%w_]+)(%b())") do
    add(
      "c",
      name .. types_of(parameters),
      "->",
      (result:gsub("EARL_NODISCARD ", ""):gsub(" $", ""))
    )
  end
  for constants in code:gmatch("enum (%b{})") do
    local value = -1
    for name, given in constants:gmatch("(EARL_[%w_]+) ?=? ?([%d <]*)") do
      value = load("return " .. given)() or value + 1
      add("c", name, "=", value)
    end
  end
  for result, name, parameters in code:gmatch("typedef ([^(;]-) ?%(%*([%w_]+)%)(%b())") do
    add("c", name .. types_of(parameters), "->", result)
  end
  for members, name in code:gmatch("typedef struct (%b{}) ([%w_]+)") do
    add("c", name, members)
  end
  for name, value in headers:gmatch("#define (EARL_[%w_]+) ([^\n]*)") do
    add("c", name, (name == "EARL_NIL" or name == "EARL_EVERY") and "= " .. value or nil)
  end
end

local function add_lua()
  for _, type in ipairs(core.types()) do
    for _, field in ipairs(core.fields(type.name)) do
      local holds = (field.target or field.cell) .. (field.list and "[]" or "")
      add("member", type.name .. "." .. field.name, "->", holds)
    end
  end
  for name in pairs(earl) do
    add("lua", "earl." .. name)
  end
  for name in pairs(require("earl.test")) do
    add("lua", "earl.test." .. name)
  end
  local classes = { "result", "selection", "groups", "table", "stats" }
  for _, type in ipairs(core.types()) do
    classes[#classes + 1] = type.name
  end
  for _, class in ipairs(classes) do
    for name in pairs(core.methods(class)) do
      add("lua", class .. ":" .. name)
    end
  end
end

-- What the Python package has beyond Lua's names, which it takes as they are.
local function add_python()
  local exported = H.read("lang/python/earl/__init__.py"):match("__all__ = (%b[])")
  for name in (exported .. '"__version__"'):gmatch('"(.-)"') do
    add("python", "earl." .. name)
  end
  local methods = {}
  local source = H.read("lang/python/earl/_objects.py")
  for class, bases, body in source:gsub("\n\n\n", "\0"):gmatch("class ([%w_]+)(%b()):([^\0]*)") do
    methods[class] = {}
    for base in bases:gmatch("[%w_]+") do
      for name in pairs(methods[base] or {}) do
        methods[class][name] = true
      end
    end
    for name in body:gmatch("\n    def ([%w_]+)") do
      methods[class][name] = not name:find("^_%l.*%l$") or nil
    end
    for name in pairs(class:find("^_") and {} or methods[class]) do
      add("python", class .. "." .. name)
    end
  end
end

-- The names that users pass as text.
local function add_names()
  local kinds, families = earl.kinds()
  for _, name in ipairs(kinds) do
    add("kind", name)
  end
  for _, name in ipairs(families) do
    add("family", name)
  end
  for metric in earl.open("examples/stencil"):result():metrics():each() do
    add("metric", metric.name)
  end
  for _, entry in ipairs(catalog.list({})) do
    if entry.kind == "property" then add("property", entry.declared.name) end
    for _, setting in ipairs(catalog.settings_of(entry)) do
      add("parameter", entry.declared.name, setting:match("^[^ =]*"))
    end
  end
  local result = formats.json(H.output("analyze", "examples/stencil", "--format", "json"))
  for _, figure in ipairs(result.figures) do
    add("figure", figure.name)
  end
end

-- The tables that functions take and return, and all else that the reference lists.
local function add_tables()
  for _, class in ipairs(require("earl.help.index").sorted) do
    for _, field in ipairs(class.is_model and {} or class.fields) do
      add("field", class.name .. "." .. field.name)
    end
    for _, method in ipairs(class.functions) do
      add("function", class.name .. "." .. method.name)
    end
  end
end

local function add_options()
  for command in H.output("--help"):match("Commands:(.-)\n\n"):gmatch("\n  (%l+)") do
    local help = H.output(command, "--help"):gsub("\nExamples:.*", "")
    for short, option in help:gmatch("\n  (%-?%l?),? ?(%-%-[%l-]+)") do
      add("option", command, option)
      if #short == 2 then add("option", command, short) end
    end
  end
end

local function add_fields(path, value)
  for key, item in pairs(type(value) == "table" and value or {}) do
    local inner = type(key) == "string" and path .. "." .. key or path .. "[]"
    if type(key) == "string" then add("json", inner) end
    add_fields(inner, item)
  end
end

local function add_json()
  local trace, damaged = "examples/stencil", A.copy("blocking")
  assert(os.remove(A.glob(damaged .. "/*/*.evt")[1]))
  for _, command in ipairs({
    { "info", "tests/fixtures/eztrace-mixed" },
    { "info", damaged, "--salvage" },
    { "analyze", trace },
    { "analyze", damaged, "--salvage" },
    { "diff", damaged, damaged, "--salvage" },
    { "diff", trace, "tests/fixtures/blocking" },
    { "check", trace, "--max", "time=100s" },
    { "check", damaged, "--salvage", "--baseline", damaged, "--max", "time=+5%" },
  }) do
    local json = H.earl("--format", "json", table.unpack(command)):gsub('": ?null', '":false')
    add_fields(command[1], formats.json(json))
    local header = H.earl("--format", "csv", table.unpack(command)):match("^[^\r\n]+")
    if header then add("csv", command[1], header) end
  end
  add_fields("export", formats.json(H.output("export", trace, "--format", "chrome")))
  add("csv", "export", H.output("export", trace, "--format", "csv"):match("^[^\r\n]+"))
end

add_c()
add_lua()
add_python()
add_names()
add_tables()
add_options()
add_json()

local listed = {}
for line in io.lines(LIST) do
  listed[line] = true
end

-- The lines of one set that another lacks, in order.
local function missing(lines, from)
  local lacking = {}
  for line in pairs(lines) do
    lacking[#lacking + 1] = not from[line] and line or nil
  end
  table.sort(lacking)
  return lacking
end

if os.getenv("EARL_EXTEND_SURFACE") then
  for line in pairs(surface) do
    listed[line] = true
  end
  H.write(LIST, table.concat(missing(listed, {}), "\n") .. "\n")
end

H.test("nothing public has gone or changed", function()
  H.equal(missing(listed, surface), {})
end)

H.test("everything public is listed; `make surface` adds it", function()
  H.equal(missing(surface, listed), {})
end)
