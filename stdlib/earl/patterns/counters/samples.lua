-- A sample lies on the call path of its calling context, whatever regions are open.

local earl = require "earl"

return {
  earl.pattern {
    name = "samples",
    title = "Samples",
    unit = "count",
    description = "Samples whose calling context ends in a call path.",
    on = "sample",
    tally = {},
  },
  earl.pattern {
    name = "sampled_time",
    title = "Sampled Time",
    description = "The time that a timer's samples stand for: one period each.",
    on = "sample",
    where = {
      ["generator.mode"] = "time",
      ["generator.period"] = { above = 0 },
      ["generator.exponent"] = { min = -64, max = 9 }, -- Any other comes from a damaged definition.
    },
    fields = { "self", "generator.period", "generator.base", "generator.exponent" },
    detect = function(report, sample, period, base, exponent)
      report:add(sample, period * (base == "binary" and 2 or 10) ^ exponent)
    end,
  },
}
