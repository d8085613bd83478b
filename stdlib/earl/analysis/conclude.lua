-- Ends an analysis: each module in conclusions/ adds findings or figures to the result.

local core = require "earl.core"

local M = {}

---@class earl.Conclusions
---@field declarations earl.Entry[] Everything that the analysis' pattern files declared.
---@field total_time number In seconds; that of which a severity is a share.
---@field finding fun(self: earl.Conclusions, finding: { property: string, metric: string?, callpath: earl.Callpath?, severity: number, confidence: number?, text: string })
---@field advise fun(self: earl.Conclusions, metric: string, advice: string)
---@field figure fun(self: earl.Conclusions, figure: { name: string, title: string, unit: string, value: number })

---@param result earl.Result
---@param declarations earl.Entry[]
---@param add_finding function
---@param add_figure function
---@param advise function
---@param total_time number
function M.run(result, declarations, add_finding, add_figure, advise, total_time)
  ---@type earl.Conclusions
  local conclusions = {
    declarations = declarations,
    total_time = total_time,
    finding = function(_, it)
      add_finding(it.property, it.metric, it.callpath, it.severity, it.confidence or 1, it.text)
    end,
    advise = function(_, metric, advice)
      advise(metric, advice)
    end,
    figure = function(_, it)
      add_figure(it.name, it.title, it.unit, it.value)
    end,
  }
  for _, path in ipairs(core.paths("stdlib/earl/conclusions/")) do
    require("earl.conclusions." .. path:match("([^/]*)%.lua$"))(result, conclusions)
  end
end

return M
