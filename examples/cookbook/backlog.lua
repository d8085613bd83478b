-- When are the most messages in flight at once? One pass over the events, in time order.

local in_flight, most, peak = 0, 0, nil
for event in trace:events({ kind = { "send", "recv" }, message = true }):each() do
  in_flight = in_flight + (event:is("send") and 1 or -1)
  if in_flight > most then
    most, peak = in_flight, event
  end
end

if not peak then return print("no message is ever in flight") end
print(("%d messages are in flight at %.4f s"):format(most, peak.time))
print(trace:select(trace:queue(peak)):by("process"):count())
