-- Checks that the first lines of each planted bottleneck's report name the culprit and a fix, with the
-- gain that a what-if predicts for it.
local earl = require "earl"
local format = require "earl.format"

local actions =
  { balance = "Balance ", balance_iterations = "Balance in each iteration ", halve = "Halve " }

local count = 0
for line in io.lines("../shared/planted/cases.tsv") do
  local case, culprit = line:match("^([^\t]+)\t([^\t]+)")
  if case ~= "case" then
    local trace <close> = earl.open("../shared/planted/" .. case .. "/slow")
    local fix = trace:result():fixes()[1]
    local head = (trace:result():write({ width = 100 }) .. ("\n"):rep(12)):match(
      ("[^\n]*\n"):rep(12)
    )
    local change = {
      region = "^" .. fix.callpath.name .. "$",
      scale = fix.change.scale,
      balance = fix.change.balance,
    }
    local gain = trace:whatif(change).gain
    assert(fix.callpath.path:find(culprit, 1, true), case .. " blames " .. fix.callpath.path)
    assert(
      gain > 0 and math.abs(gain - fix.gain) < 1e-9,
      ("%s: %g, not %g"):format(case, fix.gain, gain)
    )
    assert((case == "moving") == (fix.kind == "balance_iterations"), case .. ": " .. fix.kind)
    local row = head:match("[^\n]*" .. actions[fix.kind] .. "[^\n]*") or ""
    assert(
      row:find(culprit, 1, true) and row:find(format.seconds(gain), 1, true),
      case .. ":\n" .. head
    )
    count = count + 1
  end
end
assert(count > 0)
print(count .. " planted bottlenecks lead their reports")
