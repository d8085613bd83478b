local earl = require "earl"

---Makes the formula for how far each location's computation lies on one side of the mean. On a
---serial call path, only the processes' first threads are compared.
---@param side 1|-1
---@return fun(path: earl.Callpath, run: earl.Run, comp: number[]): number[]
local function beyond_mean(side)
  return function(path, run, comp)
    local everyone, threads = path.is_parallel, run.threads
    local sum, count = 0, 0
    for i = 1, #comp do
      if everyone or threads[i] == 0 then
        sum, count = sum + comp[i], count + 1
      end
    end
    local mean = sum / count
    for i = 1, #comp do
      local distance = side * (comp[i] - mean)
      comp[i] = (everyone or threads[i] == 0) and distance > 0 and distance or 0
    end
    return comp
  end
end

return earl.metric {
  name = "imbalance",
  title = "Computational Imbalance",
  description = "How far a location's computation on a call path is from the mean of all.",
  advice = "Spread this call path's work more evenly.",
  earl.metric {
    name = "imbalance_above",
    title = "Overload",
    description = "Computation above the mean.",
    of = "comp",
    compute = beyond_mean(1),
  },
  earl.metric {
    name = "imbalance_below",
    title = "Underload",
    description = "Computation that is missing to the mean.",
    of = "comp",
    compute = beyond_mean(-1),
  },
}
