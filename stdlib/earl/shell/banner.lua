-- What the prompt says first.

local core = require "earl.core"
local format = require "earl.display.format"
local grid = require "earl.display.grid"
local objects = require "earl.display.objects"

---@param trace? earl.Trace
---@return string[][]
local function suggestions(trace)
  if not trace then
    return {
      { 'trace = earl.open("run/traces.otf2")', "open a trace" },
      { "help(earl)", "see what the module has" },
      { 'help "mpi_latesender"', "read about a pattern" },
    }
  end
  local is_parallel = #trace.locations > 1
  return {
    is_parallel and { "trace:result()", "where time is lost, and why" }
      or { "trace:profile{tree = true}", "where the time goes" },
    { "trace:timeline()", "what each process does when" },
    { "trace:profile():top(10):plot()", "the costliest regions" },
  }
end

---@param trace? earl.Trace
---@param screen earl.Screen
---@return string
return function(trace, screen)
  local lines = { screen:paint("strong", "earl " .. core.earl.version) }
  if trace then
    lines[1] = lines[1] .. "  " .. format.cut(format.clean(trace.path), screen.columns - 14, true)
    local producer = (trace.producer or "") ~= "" and ", by " .. format.clean(trace.producer) or ""
    lines[2] = screen:prose(objects.sizes(trace) .. producer)
  end
  lines[#lines + 1] = "Try:"
  local rows = suggestions(trace)
  for _, row in ipairs(rows) do
    row[1] = "  " .. row[1]
  end
  local tries = grid.lines({ { style = "code" }, { style = "faint" } }, rows, screen)
  table.move(tries, 1, #tries, #lines + 1, lines)
  lines[#lines + 1] =
    screen:prose("help() gives a tour. Tab completes, Ctrl-C stops a query, Ctrl-D leaves.")
  return table.concat(lines, "\n")
end
