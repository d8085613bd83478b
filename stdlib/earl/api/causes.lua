-- Root causes: who made the others wait, and in which step.

local account = require "earl.native.account"
local core = require "earl.core"
local native = require "earl.native.cause"

---@class earl.Trace
local Trace = core.Trace
---@class earl.Result
local Result = core.Result
---@class earl.Wait
local Wait = core.methods("wait")

---A call path whose delays made others wait. Figures are seconds.
---@class earl.Origin
---@field callpath earl.Callpath
---@field location earl.Location Where it costs the most.
---@field location_count integer The number of locations on which it costs anything.
---@field cost number The waiting that it causes on all locations together.
---@field direct number The part that waited for it.
---@field propagated number The rest, which waited for those who waited.
---@field location_cost number The part that `location` causes.
---@field metric string The kind of waiting that it causes most.
---@field gain_balanced? number How much sooner the run would end if its work were spread evenly.
---@field gain_halved? number The same if its work took half the time.

---@class earl.Origins: earl.Table
---@field startup earl.Table The origins up to the end of MPI_Init.
---@field shutdown earl.Table Those from the start of MPI_Finalize.

---@class earl.WhyOptions
---@field top? integer How many origins to return; by default 5.
---@field predict? boolean Whether to add both gains of each, which may take another replay.

---@param origins earl.Origin[]
---@param trace earl.Trace
---@param with_gains? boolean
---@return earl.Table
local function origin_table(origins, trace, with_gains)
  local columns = {
    { key = "callpath", group = true },
    { key = "cost", unit = "seconds" },
    { key = "direct", unit = "seconds" },
    { key = "propagated", unit = "seconds" },
    { key = "location", title = "most on" },
    { key = "location_cost", title = "there", unit = "seconds" },
  }
  if with_gains then
    columns[#columns + 1] = { key = "gain_balanced", title = "gain if even", unit = "seconds" }
    columns[#columns + 1] = { key = "gain_halved", title = "if halved", unit = "seconds" }
  end
  return core.table(origins, columns, nil, trace)
end

---Returns the call paths that cause the most waiting, directly and through those who wait in turn.
---Start-up and shutdown are set apart, in the fields `startup` and `shutdown`.
---```lua
---print(trace:analyze({ from = 0.3 }):why({ top = 3 }))
---```
---@param options? earl.WhyOptions
---@return earl.Origins rows Each is an earl.Origin.
function Result:why(options)
  options = core.options(options, { "top", "predict" })
  local top = math.tointeger(options.top or 5)
  if not top or top < 0 then error("'top' is a number of origins", 2) end
  native.predict(self, options.predict and top or 0)
  local origins = origin_table(native.origins(self, "main", top), self.trace, options.predict) --[[@as earl.Origins]]
  origins.startup = origin_table(native.origins(self, "startup", math.maxinteger), self.trace)
  origins.shutdown = origin_table(native.origins(self, "shutdown", math.maxinteger), self.trace)
  origins.note = require("earl.causes.wording").phases(origins.startup, origins.shutdown)
  return origins
end

---Returns the call paths that cause the most waiting, by the default analysis.
---```lua
---local origin = trace:why({ predict = true })[1]
---print(origin.callpath.name, origin.location.process, origin.cost, origin.gain_balanced)
---```
---@param options? earl.WhyOptions
---@return earl.Origins rows Each is an earl.Origin.
function Trace:why(options)
  return self:result():why(options)
end

---A change that would shorten the run.
---@class earl.Fix
---@field kind "balance"|"balance_iterations"|"halve"|"halve_teams"|"instant_network"
---@field callpath? earl.Callpath Whose own work it changes.
---@field gain number The seconds by which the run gets shorter.
---@field main_gain number The same for the main phase.
---@field change earl.WhatIfOptions What to give `whatif` for it.

local changes = {
  balance = { balance = true, callees = false },
  balance_iterations = { balance = "iteration", callees = false },
  halve = { scale = 0.5, callees = false },
  halve_teams = { overhead = "teams", scale = 0.5 },
  instant_network = { network = "instant" },
}

---Returns the changes that would shorten the run most, with their predicted gains.
---```lua
---local fixes = trace:result():fixes()
---print(fixes, trace:whatif(fixes[1].change).gain)
---```
---@return earl.Table rows Each is an earl.Fix.
function Result:fixes()
  local fixes = native.fixes(self)
  for _, fix in ipairs(fixes) do
    fix.change = { callpath = fix.callpath and { number = fix.change } }
    for key, value in pairs(changes[fix.kind]) do
      fix.change[key] = value
    end
  end
  local columns = {
    { key = "kind", group = true },
    { key = "callpath", group = true },
    { key = "gain", unit = "seconds" },
    { key = "main_gain", unit = "seconds" },
  }
  return core.table(fixes, columns, nil, self.trace)
end

---One wait of a chain, with what both sides did since they last met. Figures are seconds.
---@class earl.Hop
---@field wait earl.Wait
---@field event earl.Event Where it waited.
---@field cause? earl.Event What it waited for.
---@field since? earl.Event The start of the waiter's interval.
---@field cause_since? earl.Event The start of the cause's.
---@field delayed? earl.Callpath Where the cause most exceeds the waiter.
---@field waited number The length of the wait.
---@field delay number The cause's excess over the waiter, summed over call paths.
---@field cause_waited number The cause's own waits in its interval.
---@field cause_work number The cause's time in `delayed`.
---@field waiter_work number The waiter's time in it.
---@field carried number The part of the explained wait that this wait accounts for.
---@field charged number The part of that which `delayed` accounts for.

---@class earl.Explanation
---@field [integer] earl.Hop The explained wait, and then each wait that it goes back to.
---@field origin? { callpath: earl.Callpath, location: earl.Location, cost: number } Where the chain ends.

---Returns the chain from this wait back to the work that caused it, hop by hop.
---```lua
---print(trace:waits({ pattern = "mpi_latesender" }):top(1)[1]:explain())
---```
---@return earl.Explanation
function Wait:explain()
  local hops = native.explain(core.owner(self) --[[@as earl.Result]], self)
  for _, hop in ipairs(hops) do
    if hop.delayed and hop.charged >= (hops.origin and hops.origin.cost or 0) then
      hops.origin =
        { callpath = hop.delayed, location = hop.cause_since.location, cost = hop.charged }
    end
  end
  return setmetatable(hops, require("earl.causes.wording").explanation_metatable)
end

---Selects the segments of the critical path: the chain of work that decides how long the run takes.
---```lua
---print(trace:result():critical_path({ process = 0 }):sum("duration"))
---```
---@param filter? table
---@return earl.Selection segments
function Result:critical_path(filter)
  local segments = native.critical_path(self)
  return filter and segments:where(filter) or segments
end

---Selects the segments of the critical path, by the default analysis.
---```lua
---print(trace:critical_path():by("region", "process"):sum("duration"):top(5))
---```
---@param filter? table
---@return earl.Selection segments
function Trace:critical_path(filter)
  return self:result():critical_path(filter)
end

---One step of the main loop. Figures are seconds.
---@class earl.Iteration
---@field iteration integer Its number, from 1.
---@field from number When the first process begins it.
---@field to number When the last process ends it.
---@field duration number The mean time that a process spends in it.
---@field waiting number The waits that begin in it, on all locations together.
---@field excess? number For an outlier, how much longer it is than the median.
---@field [string] number With the option `efficiency`, the figures of an earl.Efficiency.

---@class earl.Iterations: earl.Table
---@field callpath earl.Callpath Each iteration runs from a visit of it to the next.
---@field outliers earl.Iteration[] Those that take much longer than is usual, in order.
---@field title string Internal.

---@class earl.IterationOptions
---@field region? string A pattern for the name of the region that marks each step.
---@field efficiency? boolean Whether to add each step's efficiencies.

---A step's window ends where the next one's begins, so that no time counts twice.
---@param result earl.Result
---@param steps earl.Iterations
local function add_efficiencies(result, steps)
  local efficiency = require "earl.causes.efficiency"
  for i, step in ipairs(steps) do
    local to = steps[i + 1] and math.max(step.from, steps[i + 1].from) or step.to
    local figures = efficiency.measure(result.trace, account.summary(result, step.from, to), true)
    for _, column in ipairs(efficiency.columns) do
      step[column.key] = figures[column.key]
    end
  end
  for i, title in ipairs({ "parallel", "balance", "communication" }) do
    table.insert(steps.columns, { key = efficiency.columns[i].key, title = title, unit = "ratio" })
  end
end

---@param outliers earl.Iteration[]
---@return string
local function outlier_note(outliers)
  local numbers = {}
  for i = 1, math.min(#outliers, 10) do
    numbers[i] = outliers[i].iteration
  end
  if #numbers == 0 then return "No iteration stands out." end
  return "Outliers: " .. table.concat(numbers, ", ") .. (#outliers > #numbers and ", …" or ".")
end

---Returns the time and the waits of each step of the main loop, and the outliers among them.
---Without `region`, the outermost repeating call path with the most time marks the steps.
---```lua
---print(trace:result():iterations({ region = "^timestep$", efficiency = true }))
---```
---@param options? earl.IterationOptions
---@return earl.Iterations rows Each is an earl.Iteration.
function Result:iterations(options)
  options = core.options(options, { "region", "efficiency" })
  local steps = native.iterations(self, options.region and { name = options.region })
  steps.outliers = {}
  for i, step in ipairs(steps) do
    step.iteration = i
    step.excess = step.excess > 0 and step.excess or nil
    steps.outliers[#steps.outliers + 1] = step.excess and step
  end
  core.table(steps, {
    { key = "iteration", group = true },
    { key = "duration", unit = "seconds" },
    { key = "waiting", unit = "seconds" },
    { key = "from", unit = "seconds" },
    { key = "excess", unit = "seconds" },
  }, nil, self.trace)
  if options.efficiency then add_efficiencies(self, steps) end
  steps.title = "Iterations of " .. require("earl.causes.wording").callpath(steps.callpath)
  steps.note = outlier_note(steps.outliers)
  return steps
end

---Returns the steps of the main loop, by the default analysis.
---```lua
---for _, step in ipairs(trace:iterations().outliers) do print(step.iteration, step.excess) end
---```
---@param options? earl.IterationOptions
---@return earl.Iterations rows Each is an earl.Iteration.
function Trace:iterations(options)
  return self:result():iterations(options)
end
