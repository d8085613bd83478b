-- Teams inside teams, and teams that leave some of their process's threads out.

local earl = require "earl"

local outermost = { fork = true, except = { ["fork.callpath.is_parallel"] = true } }

---@param trace earl.Trace
---@return table<integer, integer> sizes By process.
local function largest_teams(trace)
  local sizes = {}
  for _, row in ipairs(trace:select("team", outermost):by("process"):stats("size")) do
    sizes[row.process] = row.max
  end
  return sizes
end

return {
  earl.pattern {
    name = "omp_nested_teams",
    title = "Nested Teams",
    unit = "count",
    description = "Teams that are forked inside a parallel region.",
    advice = "Nested teams are costly to start and can oversubscribe the cores; try collapse or tasks.",
    on = "fork",
    where = { ["callpath.is_parallel"] = true },
    tally = {},
  },
  earl.pattern {
    name = "omp_small_teams",
    title = "Small Teams",
    description = "Time of the threads that a team lacks to be its process's largest; nested teams do not count.",
    advice = "Look at the num_threads and if clauses of the region, and at OMP_DYNAMIC.",
    on = "team",
    where = function(_, trace)
      return #trace:select("team", outermost):by("size"):count() > 1 and outermost
    end,
    fields = { "process", "size", "master.visit.enter", "fork.ticks", "join.ticks" },
    detect = function(report, process, size, enter, forked, joined)
      for _ = size + 1, joined and report.trace:memo(largest_teams, largest_teams)[process] or 0 do
        report:span(enter, forked, joined)
      end
    end,
  },
  earl.property {
    name = "small_teams",
    title = "Small Teams",
    metric = "omp_small_teams",
    description = "Some parallel regions use fewer threads than others, and the rest sit idle.",
    parameters = { threshold = 0.05 },
    confidence = 0.8,
  },
}
