-- Leads from a likely mistake to the right form: a method of another tool, an argument too many, a
-- name that fits nothing.

local native = require "earl.native.core"

local M = {
  ---Whether the code that runs was typed, and is no script that may meet any trace.
  is_typed = false,
  show_warning = native.warn,
}

---Warnings by place and text, so that a loop gives each once.
---@type table<string, boolean>
local given = {}

---Warns the user, unless the call comes from earl's own code.
---@param message string
function M.warn(message)
  local place = native.position()
  if given[place .. message] or place:find("^stdlib/earl/") then return end
  given[place .. message] = true
  M.show_warning((place:find("^input %d") and "" or place) .. message)
end

---Other tools' words, and what to write.
local forms = {
  ["mean avg average"] = ':agg({ mean = "mean(duration)" }), or :stats("duration").mean',
  ["sum total"] = ':agg({ total = "sum(duration)" })',
  ["count len size"] = '#rows, or :agg({ n = "count()" })',
  median = ':agg({ median = "median(duration)" }), or :stats("duration").median',
  ["percentile quantile p50 p90 p95 p99"] = ':agg({ p99 = "quantile(duration, 0.99)" })',
  ["min minimum"] = ':agg({ least = "min(duration)" })',
  ["max maximum"] = ':agg({ most = "max(duration)" }), or :top(1, "duration") for the object',
  ["std stddev variance"] = ':agg({ spread = "stddev(duration)" })',
  ["distinct unique nunique"] = ':agg({ n = "distinct(receiver)" }), or :by("receiver"):count()',
  ["aggregate summarize summarise"] = ':agg({ n = "count()", time = "sum(duration)" })',
  ["filter having"] = ':where({ bytes = { min = 8 } }), or :where("bytes >= 8")',
  ["group groupby group_by"] = ':by("process")',
  ["map mutate assign with_columns"] = ':with({ rate = "bytes / duration" })',
  ["order order_by sort_by sort_values"] = ':sort("duration", "descending")',
  ["limit take first"] = ":head(10)",
  ["select columns to_table collect"] = ':table({ "time", "duration" })',
  ["lag lead shift"] = ':neighbours():with({ gap = "time - previous.time" })',
  ["join merge"] = ':join(other, "region") on tables, which :table() and :agg() yield',
  ["pivot unstack"] = ':pivot("process") on a table, which :by("region", "process"):count() yields',
}

---Returns what to write for another tool's word, or nil.
---@param word any
---@return string?
function M.form_for(word)
  for words, form in pairs(forms) do
    for each in words:gmatch("%S+") do
      if each == word then return form end
    end
  end
end

local is_queried = { selection = true, groups = true, table = true }

---Raises if a method that a class lacks has another form.
---@param class string
---@param name any
function M.refuse_method(class, name)
  local form = is_queried[class] and M.form_for(name)
  if form then native.fail(("%s has no member '%s'; write %s"):format(class, name, form)) end
end

---The functions of the first release, for which an argument too many is only worth a warning.
local lenient = {
  earl = [[compound diff help kinds match metric open pattern property template]],
  trace = [[after analyze at close collectives compounds critical_path efficiency events
    export files find fix_clocks iterations messages profile queue result select
    timeline under_way visits waits whatif why]],
  result = [[by_callpath by_location close critical_path figures findings iterations metrics
    value waits why write]],
  selection = [[by count csv each head histogram json plot profile sort stats sum table top
    where]],
  groups = [[count plot stats sum]],
  table = [[csv each head json plot sort top where]],
  stats = [[table]],
}

---The function behind each one that counts its arguments.
---@type table<function, function>
M.unguarded = setmetatable({}, { __mode = "k" })

---@param class string
---@param name string
---@param most integer With the object of a method.
---@param ... any The arguments beyond those.
local function complain(class, name, most, ...)
  if next({ ... }) == nil then return end
  local count = class == "earl" and most or most - 1
  local message = ("%s takes %s"):format(
    name,
    count == 0 and "no argument"
      or count == 1 and "one argument"
      or "at most " .. count .. " arguments"
  )
  local advice = (name == "sum" or name == "stats" or name == "count")
      and class ~= "earl"
      and '; for several figures write :agg({ a = "sum(bytes)", b = "sum(duration)" })'
    or ""
  if not (lenient[class] or ""):find("%f[%w_]" .. name .. "%f[^%w_]") then
    native.fail(message .. advice)
  end
  M.warn(message .. ", and ignores the rest" .. advice)
end

---Makes each function in a table count its arguments.
---@param class string
---@param functions table<string, any>
function M.guard(class, functions)
  local select = select
  for name, body in pairs(functions) do
    local most = type(body) == "function" and native.arity(body)
    if most then
      functions[name] = function(...)
        if select("#", ...) > most then complain(class, name, most, select(most + 1, ...)) end
        return body(...)
      end
      M.unguarded[functions[name]] = body
    end
  end
end

return M
