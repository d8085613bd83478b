-- The module "earl". Each file in api/ adds functions to it, or methods to its classes.

local core = require "earl.core"

-- Set early, so that those files, and the modules that they need, can require it too.
package.loaded.earl = core.earl

local ok, problem = pcall(function()
  for _, path in ipairs(core.paths("stdlib/earl/api/")) do
    require("earl.api." .. path:match("([^/]*)%.lua$"))
  end
  local guard = require("earl.guesses").guard
  guard("earl", core.earl)
  for _, class in ipairs({ "trace", "result", "selection", "groups", "table", "stats" }) do
    guard(class, core.methods(class))
  end
end)
if not ok then
  package.loaded.earl = nil
  error(problem, 0)
end

return core.earl
