-- OTF2 does not link the parts of a collective read or write. The n-th such operation of each process
-- on a handle belongs to one instance.

local earl = require "earl"

local COLLECTIVE_FLAGS = { 2, 3 } -- Blocking or not.

---Completes a pattern so that `judge` sees the first records of each whole instance.
---@param pattern table
---@param judge fun(report: earl.Report, parts: earl.Event[])
---@return earl.Pattern
local function on_instances(pattern, judge)
  pattern.on, pattern.state = "io_operation_begin", "ordered"
  pattern.where = {
    operation_flags = COLLECTIVE_FLAGS,
    ["handle.communicator.size"] = { min = 2 },
    ["region.is_mpi"] = true,
  }
  pattern.fields = { "self", "handle.id", "handle.communicator.size", "process" }
  pattern.detect = function(report, start, handle, size, process)
    local file = report.state[handle] or { counts = {}, open = {} }
    local n = (file.counts[process] or 0) + 1
    local parts = file.open[n] or {}
    report.state[handle], file.counts[process], parts[#parts + 1] = file, n, report:event(start)
    file.open[n] = #parts < size and parts or nil
    if #parts == size then judge(report, parts) end
  end
  return earl.pattern(pattern)
end

return {
  on_instances({
    name = "mpi_io_wait",
    title = "Wait at Collective I/O",
    parent = "mpi_io_collective",
    description = "A process waits in a collective read or write for the last to arrive.",
    advice = "Balance the work before the operation, or use its non-blocking form.",
    cause = { kind = "collective_io", family = "mpi", group = "delay_collective" },
  }, function(report, parts)
    local last = parts[#parts]
    for _, part in ipairs(parts) do
      if part.visit.stop_ticks >= last.ticks then
        report:group(part, part.ticks, last.ticks, last)
      end
    end
  end),
  on_instances({
    name = "mpi_io_imbalance",
    title = "Collective I/O Imbalance",
    unit = "bytes",
    description = "Bytes by which a process exceeds the mean of a collective read or write.",
    advice = "Spread the data evenly, or let more aggregators share it (the hint cb_nodes).",
  }, function(report, parts)
    local sum = 0
    for _, part in ipairs(parts) do
      sum = sum + math.max(part.bytes or 0, 0)
    end
    for _, part in ipairs(parts) do
      report:add(part, math.max((part.bytes or 0) - sum / #parts, 0))
    end
  end),
}
