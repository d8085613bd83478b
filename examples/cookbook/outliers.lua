-- Which visits of a region take unusually long? Give a pattern for its name after the trace.

local visits = trace:visits({ region = arg[1] or "^compute$" })
local stats = visits:stats("duration")
if stats.count == 0 then return print("no region matches") end

-- Tukey's fence: three times the spread of the middle half, above that half.
local fence = stats.q3 + 3 * (stats.q3 - stats.q1)
local outliers = visits:where({ duration = { above = fence } })
print(("%d of %d visits take over %.3g s"):format(#outliers, stats.count, fence))
print(outliers:top(5):table({ "time", "location", "callpath", "duration" }))
