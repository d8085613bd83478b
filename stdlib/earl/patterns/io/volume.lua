-- File I/O by call path, in any interface. `trace:files()` gives it by file.

local earl = require "earl"
local files = require "earl.files"
local format = require "earl.format"

---@param pattern table
---@param mode "read"|"write"
---@param value string?
---@return earl.Pattern
local function tally(pattern, mode, value)
  pattern.on, pattern.where = "io_operation_begin", files.operations(mode)
  pattern.tally = { value = value }
  return earl.pattern(pattern)
end

---Makes the sentence that names the file on which one interface spends most time.
---@param is_mpi boolean
---@return fun(facts: earl.Facts): string
local function slowest_file(is_mpi)
  return function(facts)
    local from, to = facts.result:window()
    local row = facts.trace:files({ ["region.is_mpi"] = is_mpi, from = from, to = to })[1]
    if not (row and row.bandwidth) then return "Calls on files take a notable part of the run." end
    return ("The slowest file is %s: %s in %s, at %s/s."):format(
      row.file,
      format.bytes(row.read + row.written),
      format.several(row.operations, "operation"),
      format.bytes(row.bandwidth)
    )
  end
end

return {
  earl.metric {
    name = "io_time",
    title = "File I/O outside MPI",
    parent = "comp",
    description = "Time in the file calls of POSIX, ISO C and other interfaces.",
    advice = "Write less or less often, in larger pieces, or overlap it with computation.",
    of = "comp",
    where = { runtime = "io" },
  },
  earl.metric {
    name = "io_operations",
    title = "File Operations",
    unit = "count",
    description = "Reads and writes that complete, in any interface.",
    tally({ name = "io_reads", title = "File Reads", description = "Reads." }, "read"),
    tally({ name = "io_writes", title = "File Writes", description = "Writes." }, "write"),
  },
  earl.metric {
    name = "io_bytes",
    title = "File Bytes",
    unit = "bytes",
    description = "Bytes that are really read or written, in any interface.",
    tally(
      { name = "io_bytes_read", title = "Bytes Read", description = "Bytes read from files." },
      "read",
      "completion.bytes"
    ),
    tally({
      name = "io_bytes_written",
      title = "Bytes Written",
      description = "Bytes written to files.",
    }, "write", "completion.bytes"),
  },
  earl.property {
    name = "file_io",
    title = "File I/O",
    metric = "io_time",
    description = "File calls outside MPI take a notable part of the run.",
    parameters = { threshold = 0.05 },
    explain = slowest_file(false),
  },
  earl.property {
    name = "mpi_file_io",
    title = "MPI File I/O",
    metric = "mpi_io",
    description = "MPI's reads and writes take a notable part of the run, apart from all waiting.",
    parameters = { threshold = 0.05 },
    explain = slowest_file(true),
  },
}
