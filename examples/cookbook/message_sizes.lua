-- How large are the messages, and which calls send the small ones?

local messages = trace:messages()
local small = messages:where({ bytes = { below = 8192 } })
print(messages:histogram("bytes", { log = true }))
print(small:by("send.callpath"):count():top(5))
print(("%d of %d messages are under 8 KiB"):format(#small, #messages))
