-- Prints a C file that holds other files: embed.lua SYMBOL FILE...
-- It defines `const earl_embedded SYMBOL[]`, as src/base/embedded.h describes. Any Lua 5 can run it.

local symbol = assert(arg[1], "usage: embed.lua SYMBOL FILE...")

---Spells bytes as a C string literal, one line of source per line of text.
---@param text string
---@return string
local function literal(text)
  local escaped = text:gsub('[%c"\\?\128-\255]', function(byte)
    return byte == "\n" and '\\n"\n"' or ("\\%03o"):format(byte:byte())
  end)
  return '"' .. escaped .. '"'
end

print('#include "base/embedded.h"\n')
print(("const earl_embedded %s[] = {"):format(symbol))
for i = 2, #arg do
  local file = assert(io.open(arg[i], "rb"))
  local text = file:read("*a")
  file:close()
  print(("{%s,\n%s,\n%d},"):format(literal(arg[i]), literal(text), #text))
end
print("{0}};")
