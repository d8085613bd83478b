-- Which process has the most to compute, and how far is it above the mean?

local work =
  trace:visits({ except = { any = { { ["region.is_mpi"] = true }, { region = "barrier" } } } })
local by_process = work:by("process"):sum("exclusive")
local busiest = by_process:top(1)[1]
if not busiest then return print("no process computes") end

local mean = work:sum("exclusive") / #by_process
print(by_process:plot())
print(("process %d computes %.2f times the mean"):format(busiest.process, busiest.sum / mean))
