-- The module "earl.test": builds a small trace, runs patterns on it and checks what they find.

local Builder = require "earl.test.builder"
require "earl.test.mpi"
require "earl.test.threads"
require "earl.test.rma"
require "earl.test.io"
require "earl.test.counters"

---@class earl.test
local test = {}

---@class earl.test.Options
---@field ranks? integer The number of MPI processes. Without it there is one process, and no MPI.
---@field resolution? integer Ticks per second; by default 1, so that figures are ticks. 0 defines no clock.
---@field nodes? integer[] The node that each rank runs on; by default all share node 0.
---@field machines? integer[] The machine that each rank runs on; by default machine 0.

---Starts a trace.
---```lua
---local run = require("earl.test").trace({ ranks = 2 })
---run:rank(0):send(30, 35, { to = 1 })
---run:rank(1):recv(10, 40, { from = 0 })
---assert(run:analyze():value("mpi_latesender") == 20)
---```
---@param options? earl.test.Options
---@return earl.test.Builder
function test.trace(options)
  return Builder.new(options)
end

---Returns a metric's values that are not zero, by keys such as "1 main/MPI_Recv".
---A key starts with the process, followed by the thread unless that is 0, as in "1.2".
---```lua
---print(require("earl.test").values(trace:result(), "mpi_latesender"))
---```
---@param result earl.Result
---@param metric string
---@return table<string, number>
function test.values(result, metric)
  local values = {}
  for _, spread in ipairs(result:by_location(metric)) do
    local location = spread.location
    local place = location.process .. (location.thread > 0 and "." .. location.thread or "")
    for _, row in ipairs(result:by_callpath(metric, location)) do
      if row.value ~= 0 then values[place .. " " .. row.callpath.path] = row.value end
    end
  end
  return values
end

---Returns a line for each key whose values differ by more than rounding, in order.
---@param found table<string, number>
---@param expected table<string, number>
---@return string[]
local function differences(found, expected)
  local lines, seen = {}, {}
  for _, values in ipairs({ found, expected }) do
    for key in pairs(values) do
      local is, wanted = found[key] or 0, expected[key] or 0
      local is_near = math.abs(is - wanted) <= 1e-9 * math.abs(wanted)
      if not is_near and not seen[key] then
        lines[#lines + 1] = ("%s is %.10g, expected %.10g"):format(key, is, wanted)
      end
      seen[key] = true
    end
  end
  table.sort(lines)
  return lines
end

---Raises an error unless a metric has the expected value.
---That is its total, or a table of all its values as `test.values` returns them.
---```lua
---local test = require "earl.test"
---local run = test.trace({ ranks = 2 })
---run:rank(0):send(30, 35, { to = 1 })
---run:rank(1):recv(10, 40, { from = 0 })
---test.expect(run:analyze(), "mpi_latesender", { ["1 MPI_Recv"] = 20 })
---```
---@param result earl.Result
---@param metric string
---@param expected number|table<string, number>
function test.expect(result, metric, expected)
  local wrong
  if type(expected) == "number" then
    wrong = differences({ ["the total"] = result:value(metric) }, { ["the total"] = expected })
  else
    wrong = differences(test.values(result, metric), expected)
  end
  if #wrong > 0 then error(metric .. ": " .. table.concat(wrong, "; "), 2) end
end

return test
