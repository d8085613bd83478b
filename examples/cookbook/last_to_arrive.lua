-- Who arrives last at collective operations, and by how much?

local times_last, lateness = {}, {}
for collective in trace:collectives():each() do
  local process = collective.last.process
  times_last[process] = (times_last[process] or 0) + 1
  lateness[process] = (lateness[process] or 0) + collective.last.time - collective.first.time
end

for process = 0, #trace.processes - 1 do
  if times_last[process] then
    local line = "process %d is last %d times, by %.3f s in all"
    print(line:format(process, times_last[process], lateness[process]))
  end
end
