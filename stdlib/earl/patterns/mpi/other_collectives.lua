-- Collective calls beside the classic ones. Most producers record them as plain visits, which earl
-- matches by their order.

local classes = require "earl.classes"
local collective = require "earl.collective"
local earl = require "earl"

---@param pattern table
---@param kind string
---@param filter table
---@return earl.Pattern
local function wait(pattern, kind, filter)
  filter.is_blocking, filter.size = true, { min = 2 }
  pattern.on, pattern.where, pattern.fields = "collective_call", filter, collective.awaited_fields
  pattern.cause = { kind = kind, family = "mpi", group = "delay_collective" }
  pattern.detect = collective.wait_for_awaited
  return earl.pattern(pattern)
end

---@param calls string
---@return table
local function inside(calls)
  return { ["leader.start.callpath.operation"] = classes.mpi(calls) }
end

return {
  wait({
    name = "mpi_neighbour_wait",
    title = "Wait for Neighbour",
    parent = "mpi_collective",
    description = "A process waits in a neighbourhood collective for the last of its neighbours.",
    advice = "Balance the work before the exchange, or overlap it with its non-blocking form.",
  }, "neighbour", { is_neighbourhood = true }),
  wait({
    name = "mpi_comm_wait",
    title = "Wait at Communicator Call",
    parent = "mpi_mgmt_comm",
    description = "A process waits for the last to make a communicator or a topology.",
    advice = "Make communicators once and keep them, or balance the work before the call.",
  }, "communicator", inside("(Comm|Intercomm|Cart|Graph|Dist_graph)_.*")),
  wait({
    name = "mpi_file_wait",
    title = "Wait at File Call",
    parent = "mpi_mgmt_file",
    description = "A process waits for the last to open, close or set up a file.",
    advice = "Balance the work before the call, or keep the file open.",
  }, "file", inside("File_(?!read|write).*")),
  wait({
    name = "mpi_io_wait",
    title = "Wait at Collective I/O",
    parent = "mpi_io_collective",
    description = "A process waits in a collective read or write for the last to arrive.",
    advice = "Balance the work before the operation, or use its non-blocking form.",
  }, "collective_io", inside("File_(read|write).*")),
  wait({
    name = "mpi_window_wait",
    title = "Wait at Window Call",
    parent = "mpi_mgmt_win",
    description = "A process waits for the last to create or free a window, in a call without records.",
    advice = "Create windows once and keep them.",
  }, "window", { is_inferred = true, any = { inside("Win_(?!fence).*") } }),
  wait({
    name = "mpi_fence_wait",
    title = "Wait at Unrecorded Fence",
    parent = "mpi_rma_sync_active",
    description = "A process waits for the last in a call of MPI_Win_fence without records.",
    advice = "Balance the work before the fence.",
  }, "window", { is_inferred = true, any = { inside("Win_fence") } }),
}
