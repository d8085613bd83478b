#!/usr/bin/env earl
-- Lists the regions that take the most time: busiest.lua TRACE [COUNT]

local count = math.tointeger(tonumber(arg[1] or 10)) or error("COUNT must be a whole number")
print(trace:visits():by("region"):sum("exclusive"):top(count))
