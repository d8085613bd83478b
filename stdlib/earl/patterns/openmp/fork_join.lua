-- Each thread's parallel region counts from the fork to the join. These are its two ends.

local earl = require "earl"

return {
  earl.pattern {
    name = "omp_fork",
    title = "OpenMP Fork",
    parent = "omp_management",
    description = "Time from a fork until a thread enters the parallel region.",
    advice = "Use fewer, larger parallel regions, and let idle threads spin (OMP_WAIT_POLICY).",
    on = "team_member",
    where = { visit = true, ["team.fork"] = true },
    fields = { "visit.enter", "team.fork.ticks", "visit.start_ticks" },
    detect = function(report, enter, forked, entered)
      report:span(enter, forked, entered)
    end,
  },
  earl.pattern {
    name = "omp_join",
    title = "OpenMP Join",
    parent = "omp_management",
    description = "Time from when a thread leaves the parallel region until the join.",
    advice = "Use fewer, larger parallel regions.",
    on = "team_member",
    where = { ["visit.leave"] = true, ["team.join"] = true },
    fields = { "visit.leave", "visit.stop_ticks", "team.join.ticks" },
    detect = function(report, leave, left, joined)
      report:span(leave, left, joined)
    end,
  },
  earl.pattern {
    name = "omp_team_start",
    hidden = true,
    description = "Tells root causes that a team's threads all start from the fork of their master.",
    on = "team",
    where = { fork = true },
    fields = { "fork.thread", "members.thread", "members.visit.enter", "members.visit.start_ticks" },
    cause = { kind = false, family = "omp", scalasca = true, always_hop = true },
    detect = function(report, master, threads, enters, entered)
      local cause, first = nil, math.maxinteger
      for i, enter in ipairs(enters) do
        if enter and threads[i] == master then cause = enter end
        if enter and entered[i] < first then first = entered[i] end
      end
      for i, enter in ipairs(enters) do
        if enter and cause then report:group(enter, entered[i], entered[i], cause, first) end
      end
    end,
  },
}
