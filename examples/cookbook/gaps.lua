-- How much time passes between a region's visits?

local visits = trace:visits({ region = arg[1] or "^MPI_" }):neighbours("location", "region")
local gaps = visits:with({ gap = "time - (previous.time + previous.duration)" })
print(gaps:by("region"):agg({ median = "median(gap)", most = "max(gap)" }):top(10, "median"))
