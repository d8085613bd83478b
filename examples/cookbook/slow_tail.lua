-- What is the 99th percentile of a call on each rank?

local calls = trace:visits({ region = arg[1] or "^MPI_(Wait|Recv)" })
print(calls:by("process"):agg({ median = "median(duration)", p99 = "quantile(duration, 0.99)" }))
