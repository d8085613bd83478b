-- Calls every public function and method with seeded random arguments, most of them wrong:
--   earl run misuse.lua TRACE [SEED [CALLS]]
-- Any call may raise. Some write files, so run it in a scratch folder, on a scratch trace.
local core = require "earl.core"

local earl, trace = _ENV.earl, _ENV.trace

local calls = tonumber(arg[2]) or 40
math.randomseed(tonumber(arg[1]) or 1)

local function objects_of(t)
  local result = t:analyze()
  local rows = t:messages():by("sender", "receiver"):sum("bytes")
  local objects = { t, result, rows, t:profile({ tree = true }), t:visits():stats("duration") }
  for _, selection in ipairs({
    t:events(),
    t:visits({ to = 50 }),
    t:messages(),
    t:collectives(),
    result:waits(),
  }) do
    objects[#objects + 1] = selection
    objects[#objects + 1] = selection[1]
    objects[#objects + 1] = selection:by("time")
  end
  for _, type in ipairs(core.types()) do
    objects[#objects + 1] = type.name ~= "trace" and core.object(t, type.name, 0) or nil
  end
  return objects
end

local other, closed = earl.open(trace.path), earl.open(trace.path)
local own, strange = objects_of(trace), objects_of(other)
for _, object in ipairs(objects_of(closed)) do
  strange[#strange + 1] = object
end
closed:close()

-- stylua: ignore
local plain = {
  0, 1, 2, -1, 50, 0.5, 1e-300, 1e300, -1e300, 1 / 0, -1 / 0, 0 / 0, 1 << 32, math.maxinteger,
  math.mininteger, true, false, "", "time", "duration", "region", "bytes", "location", "members",
  "main", "mpi_latesender", "event", "descending", "(", "a\0b", "\255", ("x"):rep(5000), type,
  error, coroutine.create(type), io.stdin,
}
-- stylua: ignore
local keys = {
  1, 2, "from", "to", "within", "region", "process", "thread", "location", "callpath", "any",
  "except", "min", "bins", "width", "height", "log", "tree", "limit", "scale", "only", "pattern",
  "format", "name", "on", "detect", "where", "fields", "samples",
}

local function pick(list)
  return list[math.random(#list)]
end

local function argument(depth)
  local choice = math.random(10)
  if choice <= 4 then return pick(plain) end
  if choice <= 6 then return pick(choice == 5 and own or strange) end
  if choice == 7 or depth > 1 then return nil end
  local made = {}
  for _ = 1, math.random(0, 2) do
    made[pick(keys)] = argument(depth + 1)
  end
  return made
end

local function sorted_keys(holder)
  local names = {}
  for name in pairs(holder) do
    names[#names + 1] = name
  end
  table.sort(names)
  return names
end

local functions = 0

-- `receivers` are the values that the functions are methods of.
local function misuse(class, holder, receivers)
  for _, name in ipairs(sorted_keys(holder)) do
    if type(holder[name]) == "function" and name ~= "close" then
      print(class, name)
      io.stdout:flush()
      functions = functions + 1
      for _ = 1, calls do
        local first = receivers and math.random(5) > 1 and pick(receivers) or argument(0)
        local arguments = { first, argument(0), argument(0), argument(0) }
        local ok, value = pcall(holder[name], table.unpack(arguments, 1, math.random(4)))
        if ok and math.random(8) == 1 then pcall(tostring, value) end
      end
    end
  end
end

local by_class = {}
for _, object in ipairs(own) do
  local class = core.class(object)
  by_class[class] = by_class[class] or {}
  table.insert(by_class[class], object)
end
misuse("earl", earl)
for _, class in ipairs(sorted_keys(by_class)) do
  misuse(class, core.methods(class), by_class[class])
end
print(functions .. " functions")
