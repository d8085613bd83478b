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
    tally = { value = "generator.seconds" },
  },
}
