-- Where does the time go? The regions with the most time of their own.

local total = trace:visits():sum("exclusive")
for row in trace:profile():top(5):each() do
  print(("%5.1f%%  %s"):format(100 * row.exclusive / total, row.region))
end
