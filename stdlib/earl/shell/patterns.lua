-- The command `earl patterns`.

local catalog = require "earl.catalog"
local screens = require "earl.display.screen"

---Returns the tree of patterns, or the explanation of the one that is named.
---@param names string[] None or one.
---@param paths string[]
---@param settings string[]
---@return table page
return function(names, paths, settings)
  local options = { paths = paths, settings = settings, screen = screens.current() }
  local name = names[1]
  local text = name and catalog.explain(name, options) or catalog.tree(options)
  return setmetatable({}, {
    __display = function()
      return (text:gsub("\n$", ""))
    end,
  })
end
