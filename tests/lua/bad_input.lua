-- A bad archive is refused with the name of the file and the cause, by either reader.
local A = require "archives"
local H = require "harness"
local earl = require "earl"
local test = require "earl.test"

local function refused(folder, message)
  for _, reader in ipairs({ "earl", "libotf2" }) do
    H.raises(message, earl.open, folder, { reader = reader })
  end
end

local FILES = { "/traces.otf2", "/traces.def", "/traces/2.def", "/traces/2.evt" }

-- Damages each file of a fixture in turn. `causes` follow FILES; false means that it is no damage.
local function each_file(name, damage, causes)
  H.test(name, function()
    for i, file in ipairs(FILES) do
      local folder = A.copy("blocking")
      damage(folder .. file)
      local cause = type(causes) == "string" and causes or causes[i]
      if cause then refused(folder, ("'%s%s' %s"):format(folder, file, cause)) end
    end
  end)
end

each_file("a missing file is named", os.remove, { false, "is missing", false, "is missing" })

each_file("an empty file is named", function(path)
  H.write(path, "")
end, "is empty")

each_file("a cut file is named", function(path)
  A.cut(path, #H.read(path) // 2)
end, "is cut short")

each_file("a foreign file is named", function(path)
  H.write(path, H.read("LICENSE"))
end, "is not an OTF2")

each_file("a pipe in place of a file is named, and not waited for", function(path)
  assert(os.remove(path) and os.execute("mkfifo " .. H.quote(path)))
end, "is not a regular file")

H.test("a local definition file that cannot be read is not taken for a missing one", function()
  local folder = A.copy("blocking")
  assert(os.execute(("ln -sf 2.def %s/traces/2.def"):format(H.quote(folder))))
  refused(folder, "2.def' cannot be read: Too many levels of symbolic links")
end)

H.test("the program ends with status 1 and one line, which mentions --salvage", function()
  local folder = A.copy("blocking")
  A.cut(folder .. "/traces/1.evt", 100)
  for _, reader in ipairs({ "earl", "libotf2" }) do
    local out, err, status = H.earl("analyze", folder, "--reader", reader)
    H.equal({ out, status, select(2, err:gsub("\n", "")) }, { "", 1, 1 }, err)
    H.contains(err, folder .. "/traces/1.evt' is cut short")
    H.contains(err, "--salvage")
  end
end)

H.test("a folder must hold exactly one anchor", function()
  local folder = A.copy("blocking")
  refused(folder .. "/nowhere", "cannot open '" .. folder .. "/nowhere': No such file")
  refused("doc", "'doc' holds no anchor file")
  refused(folder .. "/traces", "name the one above it")
  H.write(folder .. "/other.otf2", "")
  refused(folder, "holds several anchor files")
  H.equal(#earl.open(folder .. "/traces.otf2"), 1434)
  refused(H.write(folder .. "/renamed", H.read(folder .. "/traces.otf2")), "must end in .otf2")
end)

H.test("without its anchor or global definitions, a trace is said to be unfinished", function()
  for _, file in ipairs({ "/traces.otf2", "/traces.def" }) do
    local folder = A.copy("blocking")
    os.remove(folder .. file)
    H.raises("usually means that the run was killed", earl.open, folder, { salvage = true })
  end
end)

H.test("false figures in the anchor are refused", function()
  local CHUNK_SIZE, SUBSTRATE, COMPRESSION, DEFINITIONS = 12, 28, 29, 38
  for _, case in ipairs({
    { CHUNK_SIZE, string.pack("<I8", 1 << 40), "traces.otf2" },
    { DEFINITIONS, string.pack("<I8", 5), "does not hold the 5 definitions" },
    { DEFINITIONS, string.pack("<I8", 1 << 60), "does not hold the " .. (1 << 60) },
    { SUBSTRATE, "\2", "SION" },
    { COMPRESSION, "\2", "compressed" },
  }) do
    local folder = A.copy("blocking")
    A.overwrite(folder .. "/traces.otf2", case[1], case[2])
    refused(folder, case[3])
  end
  local folder = A.copy("blocking")
  local properties = H.read(folder .. "/traces.otf2"):find("OTF2::", 1, true) - 5
  A.overwrite(folder .. "/traces.otf2", properties, "\255\255\255\127")
  refused(folder, "traces.otf2' is cut short or damaged")
end)

H.test("false counts in the global definitions never reach libotf2", function()
  local huge, c = A.compact(0x7FFFFFFF), A.compact
  for _, record in ipairs({
    A.record(18, c(9), c(0), "\5", huge, c(1), "\5\4", c(0)), -- A group.
    A.record(20, c(9), "\200", c(1), "\0\0"), -- A metric class.
    A.record(10, c(999), "no end"), -- A string.
    "\15\255" .. string.pack("<I8", 1 << 62), -- A region's length.
  }) do
    local folder = A.of_events()
    local bytes = H.read(folder .. "/traces.def")
    H.write(folder .. "/traces.def", bytes:sub(1, -3) .. record .. A.END)
    refused(folder, "traces.def' is damaged: it has a malformed record at byte " .. #bytes - 2)
  end
end)

H.test("so do false local definitions", function()
  local map = A.record(5, "\3", A.compact(1), "\0", A.compact(0))
  local offset = A.record(6, string.pack("<I8", 50), A.compact(1), string.pack("<d", 0))
  for _, records in ipairs({
    A.record(5, "\3", A.compact(1 << 61), "\0", A.compact(0)),
    A.record(5, "\3", A.compact(1), "\7", A.compact(0)),
    A.record(5, "\3", A.compact(2), "\1", A.compact(1), A.compact(1)),
    A.record(5, "\99", A.compact(1 << 61), "\0", A.compact(0)),
    map .. map,
    offset .. offset,
  }) do
    local folder = A.of_events(A.enter(1))
    H.write(folder .. "/traces/0.def", A.header(1, 0) .. records .. A.END)
    refused(folder, "0.def' is damaged: it has a malformed record")
  end
end)

H.test("a malformed event is refused with its place", function()
  for _, event in ipairs({
    "\12\9", -- An integer of nine bytes.
    "\14\200", -- A length past the end.
    "\7", -- No kind of item.
    A.record(31, A.compact(0), "\255", "\4", A.compact(1)), -- 255 values.
    A.record(83, A.compact(0), A.compact(0x7FFFFFFF)), -- As many arguments.
    A.record(6, A.compact(0x7FFFFFFF)) .. "\12\0", -- As many attributes.
  }) do
    local folder, path = A.of_events(A.enter(1), event)
    refused(folder, path .. "' is damaged: it has a malformed record at byte 29")
  end
  refused(A.of_events(A.time(1) .. A.enter(2)), "a malformed record at byte 27")
  H.raises("a malformed record", earl.open, (A.of_events(A.record(14, A.compact(1)))))
  local attributes = A.record(6, A.compact(1), A.compact(0), "\1\1")
  H.raises("attributes without an event", earl.open, (A.of_events(A.enter(1) .. attributes)))
  H.raises("a malformed record", earl.open, (A.of_events(attributes .. attributes .. "\12\0")))
end)

H.test("chunk headers must count the events", function()
  local folder, path = A.of_events(A.enter(1), A.leave(2))
  for _, last in ipairs({ 1, 3, 1 << 60 }) do
    A.overwrite(path, 0, A.header(1, last))
    refused(folder, "holds 2 events and declares " .. last)
  end
  A.overwrite(path, 0, A.header(2, 3))
  refused(folder, "a gap in its events")
end)

H.test("a newline after a file's end is no damage", function()
  local folder = A.copy("blocking")
  for _, file in ipairs(FILES) do
    H.write(folder .. file, H.read(folder .. file) .. "\n")
  end
  H.equal(#earl.open(folder), 1434)
end)

H.test("a trace may have no events, or no locations", function()
  local folder = H.temp()
  test.trace({ ranks = 2 }):write(folder)
  H.equal(#earl.open(folder), 0)
  H.equal(H.output("analyze", folder, "--format", "csv"):match("^[%a,]*%s*(.*)"), "")
  folder = H.temp()
  require("earl.native.writer").write(folder, 1, function() end)
  H.equal(#earl.open(folder).locations, 0)
  H.equal(H.output("analyze", folder, "--format", "csv"):match("^[%a,]*%s*(.*)"), "")
end)
