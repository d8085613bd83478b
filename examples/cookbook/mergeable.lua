-- Which sends could go with the one before: same receiver, and no receive between?

local earlier = { name = "earlier", before = "root", where = { kind = "send" }, same = "peer" }
earlier.without_any = { kind = { "recv", "collective" } }
local mergeable = earl.compound { name = "mergeable", root = "send", parts = { earlier } }
print(trace:compounds(mergeable):by("caller.region"):agg({ "count()", "sum(bytes)" }))
