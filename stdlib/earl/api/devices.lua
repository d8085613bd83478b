-- How busy each GPU is.

local core = require "earl.core"

---@class earl.Trace
local Trace = core.Trace

local FIGURES = { "span", "busy", "compute", "communication", "exposed" }

---Returns a row for each device that does any work: its `process` and `name`, the number of its
---`kernels`, and its `span`, `busy`, `compute`, `communication` and `exposed` time, as for a `device`.
---```lua
---print(trace:devices())
---```
---@return earl.Table
function Trace:devices()
  local rows, columns =
    {}, { { key = "process", group = true }, { key = "name", group = true }, { key = "kernels" } }
  for _, key in ipairs(FIGURES) do
    columns[#columns + 1] = { key = key, unit = "seconds" }
  end
  for _, process in ipairs(self.processes) do
    for _, device in ipairs(process.devices) do
      local row = {
        process = process.number,
        name = device.group and device.group.name,
        kernels = device.kernels,
      }
      for _, key in ipairs(FIGURES) do
        row[key] = device[key]
      end
      rows[#rows + 1] = row
    end
  end
  return core.table(rows, columns, nil, self)
end
