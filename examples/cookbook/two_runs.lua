-- Which regions are less balanced in a second run, whose trace is the argument?

local function imbalance(run)
  local times = run:visits():by("region", "process"):sum("exclusive")
  return times:by("region"):agg({ excess = "max(sum) - mean(sum)" })
end
print(imbalance(trace):join(imbalance(earl.open(arg[1]))):with({ up = "excess_2 - excess" }):top(5))
