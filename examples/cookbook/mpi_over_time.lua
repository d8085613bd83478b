-- How does the share of time in MPI change over the run? Calls are cut where a tenth of it ends.

local tenths = trace:visits({ region = "^MPI_" }):by({ "time", bins = 10 }):sum("duration")
local available = #trace.processes * trace.duration / 10
for row in tenths:each() do
  print(("from %.3f s: %3.0f%% in MPI"):format(row.time, 100 * row.sum / available))
end
