-- What the patterns on NCCL's and gloo's operations share.

local M = {}

---The fields that `wait_in_collective` takes.
M.collective_fields = { "root", table.unpack(require("earl.collective").awaited_fields) }

---Each member waits for the last, or for the root that it receives from, but no longer than it takes.
---@param report earl.Report
---@param root earl.Participant|false
---@param events earl.Reference[]
---@param began integer[]
---@param causes earl.Reference[]
---@param came integer[]
---@param ended integer[]
function M.wait_in_collective(report, root, events, began, causes, came, ended)
  local record = root and report.wait or report.group
  for i, event in ipairs(events) do
    record(report, event, began[i], math.min(came[i], ended[i]), causes[i])
  end
end

---The `detect` of a pattern on messages, for the receiver's wait.
---@param message earl.Message
---@param report earl.Report
function M.wait_for_sender(message, report)
  local call = assert(message.recv.visit)
  report:wait(
    message.recv,
    call.start_ticks,
    math.min(message.send.ticks, call.stop_ticks),
    message.send
  )
end

---The same for the sender's.
---@param message earl.Message
---@param report earl.Report
function M.wait_for_receiver(message, report)
  local call, posting = message.completion and message.completion.visit, message.posting
  if call and posting and posting.ticks <= call.stop_ticks then
    report:wait(message.completion, call.start_ticks, posting.ticks, posting)
  end
end

M.BUBBLE_ADVICE =
  "Use more micro-batches or an interleaved schedule, and move layers off the slowest stage."

return M
