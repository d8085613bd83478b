-- Runs the Lua blocks of a page in order: earl run run_blocks.lua TRACE PAGE

local page = assert(io.open(arg[1])):read("a")
for start, code in page:gmatch("\n *```lua\n()(.-\n) *```") do
  local lines_before = page:sub(1, start - 1):gsub("[^\n]", "")
  local returned = assert(load(lines_before .. code, "@" .. arg[1]))()
  if code:find("return earl.pattern") then _ENV.trace:analyze({ patterns = { returned } }) end
end
