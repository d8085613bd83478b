-- The command `earl patterns`.

local catalog = require "earl.catalog"
local screens = require "earl.display.screen"

---Returns the tree of patterns, or the explanation of the one that is named.
---@param request { names: string[], paths: string[], settings: string[] }
---@return table page
return function(request)
  local options = { paths = request.paths, settings = request.settings, screen = screens.current() }
  local name = request.names[1]
  local text = name and catalog.explain(name, options) or catalog.tree(options)
  return setmetatable({}, {
    __display = function()
      return (text:gsub("\n$", ""))
    end,
  })
end
