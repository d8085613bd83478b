-- File I/O, by file.

local core = require "earl.core"

---@class earl.Trace
local Trace = core.Trace

local columns = {
  { key = "file", group = true },
  { key = "time", unit = "seconds" },
  { key = "operations", unit = "count" },
  { key = "read", unit = "bytes" },
  { key = "written", unit = "bytes" },
  { key = "bandwidth", title = "bytes/s", unit = "bytes" },
}

---Returns the reads and writes of each file, the file that takes longest first.
---`time` adds up the operations of all locations, each from its start to its completion, so
---`bandwidth`, in bytes a second, is what one location gets.
---```lua
---print(trace:files({ process = 0 }))
---```
---@param filter? earl.Filter For the operations' first records.
---@return earl.Table rows With `file`, `time`, `operations`, `read`, `written` and `bandwidth`.
function Trace:files(filter)
  local operations = self:select("io_operation_begin", require("earl.files").operations())
  local rows, by_name = {}, {}
  for start in operations:where(filter or {}):each() do
    local handle, completion = start.handle, start.completion
    local name = handle and (handle.file or handle).name or ""
    local row = by_name[name] or { file = name, time = 0, operations = 0, read = 0, written = 0 }
    if not by_name[name] then
      rows[#rows + 1], by_name[name] = row, row
    end
    local direction = start.mode == "read" and "read" or "written"
    row[direction], row.operations = row[direction] + completion.bytes, row.operations + 1
    row.time = row.time + (completion.ticks - start.ticks)
  end
  for _, row in ipairs(rows) do
    row.time = row.time / self.resolution
    row.bandwidth = row.time > 0 and (row.read + row.written) / row.time or nil
  end
  table.sort(rows, function(a, b)
    return a.time > b.time or a.time == b.time and a.file < b.file
  end)
  return core.table(rows, columns, "groups", self)
end
