-- Lays out a folder for each fuzz target in $EARL_FUZZ: the files it works on, and its seeds.
local A = require "archives"
local H = require "harness"

local CHUNK_SIZE = 512 -- As in fuzz.c.

local function prepare(target)
  local folder = os.getenv("EARL_FUZZ") .. "/" .. target
  local command = "mkdir -p %s && cd %s && rm -rf archive index seeds && mkdir -p seeds corpus"
  assert(os.execute(command:format(H.quote(folder), H.quote(folder))))
  A.every_paradigm():write(folder .. "/archive")
  return folder
end

local function joined(pattern)
  local parts = {}
  for i, path in ipairs(A.glob(pattern)) do
    parts[i] = H.read(path)
  end
  return table.concat(parts, "@@@@")
end

-- Cuts an event file that libotf2 wrote into the small chunks that the targets expect.
local function rechunk(bytes)
  local chunks, start, at, first, last = {}, 19, 19, 1, 0
  while at < #bytes - 1 do
    local mark, length = bytes:byte(at, at + 1)
    if mark == 5 and at - start > CHUNK_SIZE - 100 then
      chunks[#chunks + 1] =
        string.pack("c" .. CHUNK_SIZE, A.header(first, last) .. bytes:sub(start, at - 1))
      start, first = at, last + 1
    end
    last = last + (mark > 9 and 1 or 0)
    at = at + (mark == 5 and 9 or 2 + length)
  end
  return table.concat(chunks) .. A.header(first, last) .. bytes:sub(start)
end

local function with_small_chunks(target)
  local folder = prepare(target)
  for _, path in ipairs(A.glob(folder .. "/archive/traces/*.evt")) do
    H.write(path, rechunk(H.read(path)))
  end
  return folder
end

local folder = with_small_chunks("events")
H.write(folder .. "/seeds/whole", joined(folder .. "/archive/traces/*.evt"))

folder = with_small_chunks("definitions")
H.write(folder .. "/archive/traces/0.def", "")
for _, fixture in ipairs({ "stencil", "rma", "fileio", "pthreads" }) do
  H.write(folder .. "/seeds/" .. fixture, H.read(H.fixture(fixture) .. "/traces/0.def"))
end

folder = prepare("results")
local only = { "--only", "mpi_latesender,time", "--no-root-cause" }
H.output("analyze", folder .. "/archive", "-o", folder .. "/seeds/saved.json", table.unpack(only))

folder = prepare("kineto")
local run = require("pytorch").everything()
run:write(folder .. "/ranks")
H.write(folder .. "/seeds/whole", run:text(0) .. "@@@@" .. run:text(1))
H.write(
  folder .. "/seeds/bare",
  '[{"ph":"B","ts":1e2,"args":{"rank":1,"a":{"b":[null]}}},{"ph":"E","ts":"200"},'
)

folder = prepare("index")
H.output("index", folder .. "/archive", "-o", folder .. "/index")
H.write(folder .. "/seeds/whole", H.read(folder .. "/index/earl-index.store"))
assert(os.remove(folder .. "/index/earl-index.seal"))

folder = prepare("expressions")
for i, text in ipairs({
  "send.enter.time - recv.enter.time",
  "if(bytes // 3 % 2 == 1 and not (tag ~= 0), abs(-duration), max(0, time * 1.5e-3))",
  "coalesce(caller.region, region) == 'it''s' or `depth` < floor(sqrt(inclusive[a[0]]))",
  'kind == "enter" and prev != nil',
  "sum(bytes) / min(max(duration), quantile(time + 1, 0.99)) + count() - distinct(tag)",
}) do
  H.write(folder .. "/seeds/" .. i, text)
end
