-- Finds the time steps that take much longer than the ones before them on the same rank, with state
-- for each location, and makes a finding of them.
--   earl analyze examples/stencil --pattern examples/patterns/slow_steps.lua --set slow_steps.factor=2

local earl = require "earl"

return {
  earl.pattern {
    name = "slow_steps",
    title = "Slow Steps",
    description = "The time by which a step exceeds the mean of the usual steps before it.",
    advice = "Look for checkpoints, output or remeshing in these steps.",
    parameters = { region = "^timestep$", factor = 1.5 },
    on = "visit",
    where = function(parameters)
      return { region = parameters.region }
    end,
    state = "location",
    fields = { "enter", "duration" },
    detect = function(report, enter, duration)
      local usual = report.state
      local mean = usual.count and usual.sum / usual.count
      if mean and duration > report.parameters.factor * mean then
        report:add(enter, duration - mean)
      else
        usual.sum, usual.count = (usual.sum or 0) + duration, (usual.count or 0) + 1
      end
    end,
  },
  earl.property {
    name = "uneven_steps",
    metric = "slow_steps",
    description = "A few steps take much longer than the others.",
    parameters = { threshold = 0.01 },
  },
}
