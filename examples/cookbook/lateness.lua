-- Who falls behind the others at the same logical time?

local sends = trace:events({ kind = "send" }):by("process")
print(sends:agg({ mean = "mean(lateness)", p10 = "quantile(lateness, 0.1)" }):top(5))
