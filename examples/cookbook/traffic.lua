-- Who sends how much to whom?

local volumes = trace:messages():by("sender", "receiver"):sum("bytes")
print(volumes:plot())
print(("%d pairs of processes exchange messages"):format(#volumes))
