-- Replaying a trace with other times: predictions, efficiencies and repaired clocks.

local account = require "earl.native.account"
local core = require "earl.core"
local native = require "earl.native.replay"

---@class earl.Trace
local Trace = core.Trace
---@class earl.Result
local Result = core.Result

---A change to some work: that of the chosen regions and their callees, on the chosen locations.
---@class earl.Change
---@field region? string A pattern for the regions' names. Without it or `callpath`, all work.
---@field callpath? earl.Callpath|table One call path, or a filter on call paths.
---@field process? integer|integer[]|table As in a filter.
---@field thread? integer|integer[]|table
---@field scale? number What the work's time is multiplied by.
---@field balance? boolean|"iteration" Gives each location that does the work the mean: of the run, or of each iteration.
---@field callees? boolean False leaves the callees out.
---@field overhead? "teams" Chooses the time of forking and joining teams, in place of any work.

---@class earl.WhatIfOptions: earl.Change
---@field [integer] earl.Change Further changes, which all apply.
---@field network? "instant" Makes MPI's communication take no time.

---@class earl.Prediction
---@field runtime number The seconds from the first event to the last.
---@field recorded number The same as recorded.
---@field speedup number The recorded time over the predicted one.
---@field gain number The recorded time less the predicted one.
---@field main_runtime number The seconds of the main phase.
---@field main_gain number By how much that is shorter than recorded.
---@field main_speedup number
---@field note? string Why the prediction may be too cautious.
---@field view earl.Trace The trace with the predicted times. It is made on first use.

local change_keys =
  { "region", "callpath", "process", "thread", "scale", "balance", "callees", "overhead" }

---@param callpath any One call path, a filter, or nil.
---@return table?
local function callpath_filter(callpath)
  if core.class(callpath) ~= "callpath" then return callpath end
  return { number = callpath.number }
end

---Checks a change, and appends what it comes to.
---@param changes earl.native.Change[]
---@param change earl.Change
local function add_change(changes, change)
  core.options(change, change_keys)
  local callpath, callpaths, locations = callpath_filter(change.callpath), nil, nil
  if callpath or change.region then
    callpaths = { name = change.region, any = callpath and { callpath } }
  end
  if change.process or change.thread then
    locations = { process = change.process, thread = change.thread }
  end
  if change.scale ~= nil and type(change.scale) ~= "number" then error("'scale' is a number", 3) end
  if (callpaths or locations) and not (change.scale or change.balance) then
    error("say what to do with that work: give 'scale' or 'balance'", 3)
  end
  if type(change.balance) == "string" then
    core.check_name(change.balance, { "iteration" }, "'balance'", "mode")
  end
  if change.overhead then
    core.check_name(change.overhead, { "teams" }, "'overhead'", "kind")
    if callpaths or change.balance or not change.scale then
      error("'overhead' takes 'scale', and no region", 3)
    end
  end
  for _, action in ipairs({
    change.balance and (change.balance == "iteration" and "iteration" or "balance") or false,
    change.scale and (change.overhead or "scale") or false,
  }) do
    changes[#changes + 1] = action
        and {
          action = action,
          callpaths = callpaths,
          locations = locations,
          scale = change.scale,
          callees = change.callees,
        }
      or nil
  end
end

---@param owner earl.Trace|earl.Result
---@param trace earl.Trace
---@param options? earl.WhatIfOptions
---@return earl.Prediction
local function predict(owner, trace, options)
  if type(options or {}) ~= "table" then core.options(options, {}) end
  local own, changes = {}, {}
  for key, value in pairs(options or {}) do
    if key ~= "network" and math.type(key) ~= "integer" then own[key] = value end
  end
  local network = options and options.network
  if network and network ~= "instant" then error("'network' can only be \"instant\"", 2) end
  add_change(changes, own)
  for _, change in ipairs(options or {}) do
    add_change(changes, change)
  end
  local from, to, recorded = native.windows(trace)
  local runtime, main = native.whatif(owner, changes, network == "instant", false)
  if math.abs(main - (to - from)) < 0.5 / trace.resolution then main = to - from end
  local prediction = { runtime = runtime, recorded = recorded, gain = recorded - runtime }
  prediction.speedup = runtime == recorded and 1 or recorded / runtime
  prediction.main_runtime, prediction.main_gain = main, to - from - main
  prediction.main_speedup = main == to - from and 1 or (to - from) / main
  prediction.note = native.unseen(trace)
  local columns = {
    { key = "runtime", unit = "seconds" },
    { key = "recorded", unit = "seconds" },
    { key = "speedup" },
    { key = "main_gain", unit = "seconds" },
    { key = "main_speedup" },
    prediction.note and { key = "note" },
  }
  return setmetatable(prediction, {
    __name = "earl.Prediction",
    __tostring = core.display,
    __index = function(_, key)
      if key ~= "view" then return nil end
      prediction.view = native.whatif(owner, changes, network == "instant", true)
      return prediction.view
    end,
    columns = columns,
  })
end

---Predicts the run time if some work were scaled or balanced, or the network were instant.
---It keeps to the waits that the patterns in EARL_PATTERN_PATH report.
---```lua
---local balanced = trace:whatif({ region = "^boundary_physics$", balance = true })
---print(balanced.runtime, balanced.speedup, balanced.view:result():value("mpi_latesender"))
---print(trace:whatif({ { region = "^relax$", scale = 0.5 }, network = "instant" }))
---```
---@param options? earl.WhatIfOptions
---@return earl.Prediction
function Trace:whatif(options)
  return predict(
    (os.getenv("EARL_PATTERN_PATH") or "") ~= "" and self:result() or self,
    self,
    options
  )
end

---Like `trace:whatif`, but keeps to the waits and dependencies that this result's own patterns report.
---```lua
---print(trace:result():whatif({ region = "^boundary_physics$", balance = "iteration" }))
---```
---@param options? earl.WhatIfOptions
---@return earl.Prediction
function Result:whatif(options)
  return predict(self, self.trace, options)
end

---Returns the POP efficiencies of a window, by default from MPI_Init's end to MPI_Finalize's start.
---```lua
---print(trace:efficiency().load_balance, trace:efficiency({ from = 0.3, to = 0.4 }))
---```
---@param options? { from?: number, to?: number } Seconds since the first event.
---@return earl.Efficiency
function Trace:efficiency(options)
  options = core.options(options, { "from", "to" })
  local efficiency, from, to = require "earl.causes.efficiency", native.windows(self)
  from, to = options.from or math.min(from, options.to or to), options.to or to
  local figures = efficiency.measure(
    self,
    account.summary(self:result(), from, options.to or math.max(from, to)),
    true
  )
  local columns = {
    { key = "from", title = "From", unit = "seconds" },
    { key = "to", title = "To", unit = "seconds" },
  }
  for _, column in ipairs(efficiency.columns) do
    columns[#columns + 1] = figures[column.key] and column or nil
  end
  return require("earl.display").view(figures, { name = "earl.Efficiency", columns = columns })
end

---@class earl.Shifts
---@field moved integer The number of events that got a later time.
---@field largest number The greatest shift, in seconds.
---@field mean number The mean shift of those that moved.

---Returns a view in which no receive precedes its send and no barrier ends before all have arrived.
---```lua
---local repaired <close>, shifts = trace:fix_clocks()
---print(repaired, shifts)
---```
---@return earl.Trace view
---@return earl.Shifts shifts
function Trace:fix_clocks()
  local view, moved, largest, mean = native.fix_clocks(self)
  local columns = {
    { key = "moved", title = "Events moved", unit = "count" },
    { key = "largest", title = "Largest shift", unit = "seconds" },
    { key = "mean", title = "Mean shift", unit = "seconds" },
  }
  local shifts = { moved = moved, largest = largest, mean = mean }
  return view, require("earl.display").view(shifts, { name = "earl.Shifts", columns = columns })
end
