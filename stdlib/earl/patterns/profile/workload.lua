local earl = require "earl"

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
    compute = "above_mean",
  },
  earl.metric {
    name = "imbalance_below",
    title = "Underload",
    description = "Computation that is missing to the mean.",
    of = "comp",
    compute = "below_mean",
  },
}
