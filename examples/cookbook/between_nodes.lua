-- How much of the traffic leaves its node? A filter can compare two fields of a message.

local messages = trace:messages()
local remote = messages:where({ ["send.location.node"] = { ne = "recv.location.node" } })
print(("%d of %d bytes travel between nodes"):format(remote:sum("bytes"), messages:sum("bytes")))
