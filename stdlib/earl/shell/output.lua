-- Writes what code returns: for a screen, or in the format that `earl eval -o FILE` implies.

local core = require "earl.core"
local display = require "earl.display"

local output = {}

---For each extension of a file, the classes that have that format, and how to get it.
---@type table<string, table<string, fun(value: any, format: string): string?>>
local WRITERS = {}

---Rows and reports may outgrow the memory, so they go straight to the output, and leave no text.
---@return string
local function the_output()
  io.stdout:flush()
  return "/dev/stdout"
end

---@param value earl.Selection|earl.Table
---@param format string
---@return string
local function rows(value, format)
  value[format](value, { path = the_output() })
  return ""
end

---@param value earl.Result
---@param format string
---@return string?
local function report(value, format)
  value:write({ format = format, path = the_output() })
  return ""
end

---@param value table
---@param format string
---@return string
local function figures(value, format)
  return rows(core.earl.table(value), format)
end

WRITERS.csv = {
  selection = rows,
  table = rows,
  result = report,
  groups = function(groups, format)
    return rows(groups:count(), format)
  end,
  stats = figures,
  ["plain table"] = figures,
}
WRITERS.json = WRITERS.csv
WRITERS.html = { result = report }
WRITERS.cubex = WRITERS.html
WRITERS.svg = {
  plot = function(plot)
    return plot:svg()
  end,
}

local chosen ---@type string?

---Has values written in the format that the name of a file implies, if it implies any.
---@param paths string[] The last counts.
function output.follow(paths)
  local extension = paths[#paths]:lower():match("%.(%w+)$")
  chosen = WRITERS[extension] and extension
end

---Returns the text for some values. Strings and numbers are themselves in any format.
---@param values { n: integer, [integer]: any }
---@return string
function output.text(values)
  for i = 1, chosen and values.n or 0 do
    local value = values[i]
    local class = core.class(value) or type(value) == "table" and "plain table"
    local write = values.n == 1 and WRITERS[chosen][class]
    if write then
      return assert(write(value, chosen --[[@as string]]))
    end
    if class then
      local what = values.n == 1 and "this " .. class or "several values"
      error(("%s cannot be written as %s"):format(what, chosen), 0)
    end
  end
  return display.results(values) .. "\n"
end

return output
