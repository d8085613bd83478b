-- Seeded damage to the fixtures never crashes or hangs earl, and a cut or missing event file is
-- always named. `make test-damage` tries many more copies, and shows what went unnoticed.
local A = require "archives"
local H = require "harness"

local COPIES = tonumber(os.getenv("EARL_DAMAGED_COPIES")) or 16
local KINDS = { "events", "events", "local definitions", "global definitions", "anchor" }
local PATTERNS = {
  ["events"] = "/*/*.evt",
  ["local definitions"] = "/*/*.def",
  ["global definitions"] = "/*.def",
  ["anchor"] = "/*.otf2",
}

local function anywhere(bytes)
  return math.random(0, #bytes - 1)
end

local function flip(bytes)
  local at = anywhere(bytes)
  return A.overwritten(bytes, at, string.char(bytes:byte(at + 1) ~ math.random(255)))
end

-- Each yields a file's new content, or nil to remove it.
local DAMAGE = {
  flip = flip,
  flips = function(bytes)
    return flip(flip(flip(flip(bytes))))
  end,
  cut = function(bytes)
    return bytes:sub(1, anywhere(bytes))
  end,
  fill = function(bytes)
    local fill = math.random(2) == 1 and "\0" or "\255"
    return A.overwritten(bytes, anywhere(bytes), fill:rep(math.random(64))):sub(1, #bytes)
  end,
  gap = function(bytes)
    local at = anywhere(bytes)
    return bytes:sub(1, at) .. bytes:sub(at + 1 + math.random(64))
  end,
  missing = function() end,
}
local WAYS = { "flip", "flip", "flip", "flip", "flips", "cut", "fill", "gap", "missing" }

-- Sanitizers and emulators reserve more address space than the cap allows.
local CAPS = (H.sanitized or H.emulator ~= "") and "timeout 120 "
  or "ulimit -v 2000000; timeout 30 "

local function run(what, ...)
  local out, err, status = H.shell(CAPS .. H.command("-j", 2, ...))
  local refused = status == 1 and err:find("^earl") and not err:find("Sanitizer")
  if status ~= 0 and not refused or err:find("out of memory") or err:find("%.lua:%d") then
    error(
      ("%s: earl %s ended with status %d:\n%s"):format(
        what,
        table.concat({ ... }, " "),
        status,
        err
      )
    )
  end
  return { out = out, err = err, status = status }
end

local function defects_of(what, folder)
  return run(what, "info", folder, "--format", "json").out:match('"defects": *%b{}')
end

local function pick(list)
  return list[math.random(#list)]
end

local originals = {}

local function original(fixture)
  if not originals[fixture] then
    local folder = A.copy(fixture)
    originals[fixture] = {
      folder = folder,
      csv = run(fixture, "analyze", folder, "--format", "csv").out,
      defects = defects_of(fixture, folder),
    }
  end
  return originals[fixture]
end

-- Returns the kind of file, the way it was damaged, and what earl made of that.
local function try(seed)
  math.randomseed(seed)
  local fixture, kind, way = pick(H.fixtures), pick(KINDS), pick(WAYS)
  local sound = original(fixture)
  local path = pick(A.glob(sound.folder .. PATTERNS[kind]))
  local what = ("seed %d (%s in %s of %s)"):format(seed, way, path:match("[^/]*$"), fixture)
  local bytes = H.read(path)
  local damaged = DAMAGE[way](bytes)
  local _ <close> = setmetatable({}, {
    __close = function()
      H.write(path, bytes)
    end,
  })
  assert(damaged and H.write(path, damaged) or os.remove(path))

  local reader = seed % 4 == 0 and "libotf2" or "earl"
  local plain = run(what, "analyze", sound.folder, "--format", "csv", "--reader", reader)
  local salvaged = run(what, "analyze", sound.folder, "--salvage")
  if kind == "events" or kind == "local definitions" then
    H.equal(salvaged.status, 0, what .. " with --salvage")
  end
  if kind == "events" and (way == "cut" or way == "missing") then
    H.equal(plain.status, 1, what)
    H.contains(plain.err, path, what)
    H.contains(salvaged.out:gsub("%s", ""), path, what)
    H.contains(salvaged.out, "partial", what)
  end
  if plain.status == 1 then return kind, way, "refused" end
  if defects_of(what, sound.folder) ~= sound.defects then return kind, way, "defect" end
  return kind, way, plain.out == sound.csv and "harmless" or "wrong"
end

local function print_shares(name, outcomes)
  local counts = { refused = 0, defect = 0, harmless = 0, wrong = 0 }
  for _, outcome in ipairs(outcomes) do
    counts[outcome] = counts[outcome] + 1
  end
  local function share(outcome)
    return 100 * counts[outcome] / #outcomes
  end
  local line =
    "# %-18s %4d flips: %2.0f%% refused, %2.0f%% a defect; unnoticed: %2.0f%% same CSV, %2.0f%% another"
  print(
    line:format(
      name,
      #outcomes,
      share("refused"),
      share("defect"),
      share("harmless"),
      share("wrong")
    )
  )
end

-- Most damage to JSON only makes it invalid, so some changes nothing but a digit.
local function change_digit(bytes)
  local at = bytes:find("%d", anywhere(bytes) + 1) or bytes:find("%d")
  return A.overwritten(bytes, at - 1, tostring(math.random(9)))
end

H.test(COPIES .. " damaged copies of PyTorch's files end in a result or a refusal", function()
  local training = require("pytorch").everything()
  local plain, zipped = training:write(H.temp()), training:write(H.temp())
  H.shell("gzip " .. H.quote(zipped) .. "/rank1.json")
  for seed = 1, COPIES do
    math.randomseed(seed)
    local folder, way = seed % 4 == 0 and zipped or plain, pick({ "flip", "cut", "fill", "gap" })
    local path = A.glob(folder .. "/rank1.*")[1]
    local bytes, what = H.read(path), ("seed %d"):format(seed)
    H.write(path, seed % 2 == 1 and change_digit(change_digit(bytes)) or DAMAGE[way](bytes))
    local outcome = run(what, "analyze", folder, "--fix-clocks")
    if seed % 2 == 0 and way == "cut" then H.equal(outcome.status, 1, what) end
    if outcome.status == 1 then H.contains(outcome.err, path, what) end
    if seed % 2 == 0 then H.equal(run(what, "analyze", folder, "--salvage").status, 0, what) end
    H.write(path, bytes)
  end
end)

H.test(COPIES .. " damaged copies end in a result or a refusal", function()
  local flips, failures = { all = {} }, {}
  for seed = 1, COPIES do
    local ok, kind, way, outcome = pcall(try, seed)
    if not ok then failures[#failures + 1] = kind end
    for _, name in ipairs(way == "flip" and { kind, "all" } or {}) do
      flips[name] = flips[name] or {}
      table.insert(flips[name], outcome)
    end
  end
  for _, name in ipairs({ "events", "local definitions", "global definitions", "anchor", "all" }) do
    if flips[name] then print_shares(name, flips[name]) end
  end
  assert(#failures == 0, table.concat(failures, "\n"))
end)
