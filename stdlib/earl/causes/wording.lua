-- Says in words where waiting came from.

local cell = require "earl.display.cell"
local core = require "earl.core"
local format = require "earl.display.format"

local wording = {}
local seconds = format.seconds

---Returns the end of a call path, which tells it apart well enough.
---@param callpath? earl.Callpath
---@return string
function wording.callpath(callpath)
  if not callpath then return "no region" end
  local parent = callpath.parent
  return format.clean((parent and parent.name .. "/" or "") .. callpath.name)
end

---@param callpath earl.Callpath
---@return string
local function source_of(callpath)
  local region = callpath.region
  if not (region and region.file and region.line and region.line > 0) then return "" end
  return (" (%s:%d)"):format(format.clean(region.file:match("[^/]*$")), region.line)
end

---@param hop earl.Hop
---@return string
local function waiting_sentence(hop)
  local event, cause = hop.event, hop.cause
  local text = ("%s waited %s in %s at %s (%s)"):format(
    cell.text(event.location),
    seconds(hop.waited),
    wording.callpath(hop.wait.callpath),
    format.time(hop.wait.time),
    hop.wait.pattern .. (hop.wait.is_inferred and ", inferred" or "")
  )
  if not cause then return text .. "." end
  return ("%s for the %s of %s in %s."):format(
    text,
    cause.kind,
    cell.text(cause.location),
    wording.callpath(cause.callpath)
  )
end

---@param hop earl.Hop
---@return string
local function reason_sentence(hop)
  if not hop.cause then return "Its pattern names no cause." end
  if not hop.cause_since then return "This analysis does not follow such waits." end
  return ("Since %s, %s did %s more work than %s, and itself waited %s."):format(
    format.time(hop.cause_since.time),
    cell.text(hop.cause_since.location),
    seconds(hop.delay),
    cell.text(hop.event.location),
    seconds(hop.cause_waited)
  )
end

---@param hop earl.Hop
---@param part number The seconds of the cause's time that `share` is for.
---@param share number
---@return string
local function arithmetic(hop, part, share)
  local total = hop.delay + hop.cause_waited
  if share < hop.carried * part / total * (1 - 1e-9) then
    return seconds(share) .. ", as no delay costs more than its own length"
  end
  return ("%s × %s / %s = %s"):format(
    seconds(hop.carried),
    seconds(part),
    seconds(total),
    seconds(share)
  )
end

---@param hop earl.Hop
---@param following? earl.Hop
---@return string?
local function conclusion_sentence(hop, following)
  if following then
    local sum = arithmetic(hop, following.waited, following.carried)
    return ("Its longest wait accounts for %s."):format(sum)
  end
  if not hop.delayed then return nil end
  return ("It spent %s in %s, against %s. That accounts for %s."):format(
    seconds(hop.cause_work),
    wording.callpath(hop.delayed),
    seconds(hop.waiter_work),
    arithmetic(hop, hop.cause_work - hop.waiter_work, hop.charged)
  )
end

---@param explanation earl.Explanation
---@return string
local function origin_sentence(explanation)
  local origin = explanation.origin
  local last = explanation[#explanation]
  if not origin and #explanation > 1 and last.cause_waited > last.delay then
    return "Origin: none stands out. Each waits its turn behind the others, so shorten what they take turns at."
  end
  if not origin then return "Origin: not found." end
  return ("Origin: %s%s on %s, for %s of the %s."):format(
    wording.callpath(origin.callpath),
    source_of(origin.callpath),
    cell.text(origin.location),
    seconds(origin.cost),
    seconds(explanation[1].waited)
  )
end

local HOPS_AT_EACH_END = 5

---@param explanation earl.Explanation
---@param screen earl.Screen
---@return string
function wording.explanation(explanation, screen)
  local lines, count = {}, #explanation
  ---@param lead string
  ---@param sentence? string
  local function add(lead, sentence)
    for i, line in ipairs(format.wrap(sentence or "", screen:width() - #lead)) do
      lines[#lines + 1] = (i == 1 and lead or (" "):rep(#lead)) .. line
    end
  end
  for i, hop in ipairs(explanation) do
    local number = i .. ". "
    if i <= HOPS_AT_EACH_END or i > count - HOPS_AT_EACH_END then
      add(number, waiting_sentence(hop))
      add((" "):rep(#number), reason_sentence(hop))
      add((" "):rep(#number), conclusion_sentence(hop, explanation[i + 1]))
    elseif i == HOPS_AT_EACH_END + 1 then
      add("", "… " .. format.several(count - 2 * HOPS_AT_EACH_END, "further hop"))
    end
  end
  add("", origin_sentence(explanation))
  return table.concat(lines, "\n")
end

---@param title string
---@param origins earl.Origin[]
---@return string?
local function phase_sentence(title, origins)
  if #origins == 0 then return nil end
  local cost = 0
  for _, origin in ipairs(origins) do
    cost = cost + origin.cost
  end
  return ("%s costs %s, most of it in %s."):format(
    title,
    seconds(cost),
    format.clean(origins[1].callpath.name)
  )
end

---Returns what start-up and shutdown cost, if anything.
---@param startup earl.Origin[]
---@param shutdown earl.Origin[]
---@return string?
function wording.phases(startup, shutdown)
  local first, second = phase_sentence("Start-up", startup), phase_sentence("Shutdown", shutdown)
  return first and second and first .. " " .. second or first or second
end

wording.explanation_metatable = {
  __name = "earl.Explanation",
  __display = wording.explanation,
  __tostring = core.display,
}

return wording
