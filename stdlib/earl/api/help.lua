-- Help at the prompt.

local core = require "earl.core"

---@class earl
local earl = core.earl

---Explains a function, an object, a member or a pattern; without one, gives a tour.
---It is the global `help` too. Any other word is searched for.
---```lua
---print(earl.help())
---print(earl.help(trace.messages))
---print(earl.help("wait"))
---```
---@param topic? any One of earl's values, or a name such as "visits" or "mpi_latesender".
---@return table page Shown at the prompt, or by `print`.
function earl.help(topic)
  return require("earl.help").page(topic)
end
