-- For how much of the time that messages travel to a process does it compute?

local computing = trace:visits({ ["region.activity"] = "work" })
print(trace:messages():overlap(computing, { by = { "receiver", "process" }, exclusive = true }))
