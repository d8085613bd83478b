-- Puts the POP efficiencies into each result.

local account = require "earl.native.account"
local causes = require "earl.native.cause"
local efficiency = require "earl.causes.efficiency"

---A result that was narrowed to a window gets that window's, and any other the main phase's.
---@param result earl.Result
---@param conclusions earl.Conclusions
return function(result, conclusions)
  local figures = efficiency.measure(result.trace, account.summary(result), (causes.scope(result)))
  if not (figures.parallel_efficiency or figures.device_parallel_efficiency) then return end
  for _, column in ipairs(efficiency.columns) do
    local value = figures[column.key]
    if value then
      conclusions:figure({ name = column.key, title = column.title, unit = "ratio", value = value })
    end
  end
  for _, edge in ipairs({ "from", "to" }) do
    conclusions:figure({
      name = "efficiency_" .. edge,
      title = "Efficiencies " .. edge,
      unit = "seconds",
      value = figures[edge],
    })
  end
end
