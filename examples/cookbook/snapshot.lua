-- What is everyone doing at one moment? Give the seconds after the trace.

local time = tonumber(arg[1]) or (0.75 * trace.duration)
for _, location in ipairs(trace.locations) do
  local event, names = trace:at(time, location), {}
  for depth, enter in ipairs(event and event:stack() or {}) do
    names[depth] = enter.region.name
  end
  print(("%d.%d  %s"):format(location.process, location.thread, table.concat(names, " > ")))
end
print(("%d messages are in flight"):format(#trace:queue(time)))
