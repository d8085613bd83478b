-- The pattern that lua_host.c is tried with.
local earl = require "earl"

return earl.pattern {
  name = "far_messages",
  title = "Messages to distant ranks",
  unit = "count",
  description = "Messages between ranks that are not neighbours in the world.",
  advice = "Number the ranks so that those which talk lie close together.",
  on = "message",
  detect = function(message, report)
    if math.abs(message.sender - message.receiver) > 1 then report:add(message.send, 1) end
  end,
}
