-- Puts the POP efficiencies into each result.

local account = require "earl.native.account"
local causes = require "earl.native.cause"
local efficiency = require "earl.causes.efficiency"

---@param result earl.Result
---@param conclusions earl.Conclusions
local function add_within(result, conclusions)
  local within = account.summary(result, true)
  if not within or within.host.count == 0 then return end
  local longest = within.host.longest
  local figures = efficiency.measure(result.trace, within, false, longest)
  conclusions:figure({
    name = "within_duration",
    title = "Time within",
    unit = "seconds",
    value = longest,
  })
  for _, column in ipairs(efficiency.columns) do
    local name, value = "within_" .. column.key, figures[column.key]
    if value then
      conclusions:figure({
        name = name,
        title = column.title .. " within",
        unit = "ratio",
        value = value,
      })
    end
  end
end

---A result that was narrowed to a window gets that window's, and any other the main phase's.
---@param result earl.Result
---@param conclusions earl.Conclusions
return function(result, conclusions)
  add_within(result, conclusions)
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
