-- How long does a message take, by its size? Only one whose receiver was ready tells.

local waited_for = trace:messages():where("recv.enter.time <= send.enter.time")
local figures = { "count()", median = "median(duration)", p99 = "quantile(duration, 0.99)" }
print(waited_for:by({ "bytes", log = true }):agg(figures))
