-- What the patterns on NCCL's and gloo's operations share.

local collective = require "earl.collective"

local M = {}

---The fields that `wait_in_collective` takes.
M.collective_fields = collective.extend(collective.awaited_fields, { root = "root" })

---Each member waits for the last, or for the root that it receives from, but no longer than it takes.
---@param members earl.Members|{root: earl.Participant|false}
---@param report earl.Report
function M.wait_in_collective(members, report)
  local record = members.root and report.wait or report.group
  local began, came, ended = members.began, members.came, members.ended
  for i, event in ipairs(members.event) do
    record(report, event, began[i], math.min(came[i], ended[i]), members.awaited[i])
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
