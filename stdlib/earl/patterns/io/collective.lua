local earl = require "earl"

---Returns the bytes that the first operation in a call asks for.
---@param call earl.Visit
---@return integer
local function bytes_in(call)
  local event = call.enter.next
  while event and event.visit == call do
    if event.kind == "io_operation_begin" then return math.max(event.bytes or 0, 0) end
    event = event.next
  end
  return 0
end

return earl.pattern {
  name = "mpi_io_imbalance",
  title = "Collective I/O Imbalance",
  unit = "bytes",
  description = "Bytes by which a process exceeds the mean of a collective read or write.",
  advice = "Spread the data evenly, or let more aggregators share it (the hint cb_nodes).",
  on = "collective_call",
  where = { ["leader.start.callpath.operation"] = "^MPI_File_i?(read|write)", size = { min = 2 } },
  fields = { "members.start" },
  detect = function(report, starts)
    local bytes, sum = {}, 0
    for i, start in ipairs(starts) do
      bytes[i] = bytes_in(report:event(start).visit)
      sum = sum + bytes[i]
    end
    for i, start in ipairs(starts) do
      report:add(start, math.max(bytes[i] - sum / #starts, 0))
    end
  end,
}
