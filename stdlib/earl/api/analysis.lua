-- Declaring patterns, metrics and properties, and running them.

local core = require "earl.core"

---@class earl
local earl = core.earl
---@class earl.Trace
local Trace = core.Trace

---An event as a plain integer, which is how `fields` deliver one.
---@alias earl.Reference integer

---What a pattern's `detect` reports to. Each method takes an event, a visit or a reference, and
---charges its call path and location; for nil it does nothing.
---@class earl.Report
---@field parameters table<string, any> The pattern's parameters, after any `--set`.
---@field trace earl.Trace The trace that is analysed.
---@field resolution number Ticks per second.
---@field state table Empty at first, for a pattern that declares `state`.
---@field add fun(self: earl.Report, event: earl.Event|earl.Visit|earl.Reference|nil, value: number) Charges an amount in the pattern's unit.
---@field span fun(self: earl.Report, event: earl.Event|earl.Visit|earl.Reference|nil, from_ticks: integer, to_ticks: integer) Charges a stretch of time that is no wait.
---@field wait fun(self: earl.Report, event: earl.Event|earl.Visit|earl.Reference|nil, from_ticks: integer, to_ticks: integer, cause: earl.Event|earl.Visit|earl.Reference|nil, resume_ticks: integer?, cause_resume_ticks: integer?) Records a wait, and the event that ended it.
---@field wait_inside fun(self: earl.Report, event: earl.Event|earl.Visit|earl.Reference|nil, from_ticks: integer, to_ticks: integer, cause: earl.Event|earl.Visit|earl.Reference|nil) The same for the stretches in which the event's call runs no callee.
---@field wait_above fun(self: earl.Report, event: earl.Event|earl.Visit|earl.Reference|nil, levels: integer, from_ticks: integer, to_ticks: integer, cause: earl.Event|earl.Visit|earl.Reference|nil) The same for time that is spent so many callers above the event's call.
---@field depends fun(self: earl.Report, event: earl.Event|earl.Visit|earl.Reference|nil, cause: earl.Event|earl.Visit|earl.Reference|nil) Declares, for predictions, that the event needs the cause although it did not wait.
---@field group fun(self: earl.Report, event: earl.Event|earl.Visit|earl.Reference|nil, from_ticks: integer, to_ticks: integer, cause: earl.Event|earl.Visit|earl.Reference, resume_ticks: integer?) Records one participant of a group operation, waiting or not.
---@field event fun(self: earl.Report, reference: earl.Reference?): earl.Event? Turns a reference into an event.

---How root causes treat a pattern's waits.
---@class earl.CauseRule
---@field kind? string|false Their costs go to `delay_KIND`; by default the pattern's name.
---@field family? string A delay is sought since the last sync point of this family.
---@field group? string The metric that sums this kind's costs with others.
---@field suffix? string Has the waits classed as direct or propagating, under this name.
---@field capped? boolean A delay costs at most its own length.
---@field scalasca? boolean `--causes scalasca` follows them too.
---@field always_hop? boolean The critical path goes on at a group's cause even without a wait.

---The arguments of `report:wait`, as fields or expressions. Without `from` or `to` there is no wait.
---@class earl.WaitRule
---@field at string The event or visit that waits; "self" is the object.
---@field from string Ticks, or a time.
---@field to string
---@field cause? string The event or visit that ends the wait.
---@field resume? string When the waiter goes on; by default at the end of its call.
---@field cause_resume? string The same for the cause.

---@class earl.Declaration
---@field name string
---@field title? string
---@field unit? string "seconds" by default; "count", "bytes" or any other.
---@field description? string
---@field advice? string
---@field parent? string The metric that includes this one.
---@field parameters? table<string, number|string|boolean> Defaults, which `--set` overrides.
---@field where? table|string|fun(parameters: table, trace: earl.Trace): table|string|false A filter or an expression, which C applies; false passes nothing.
---@field hidden? boolean It only serves other patterns, and is not reported.

---@class earl.Pattern: earl.Declaration
---@field on string|earl.Compound A compound event, a kind or family of events, or a pattern to refine.
---@field detect? function Takes an object and an earl.Report; with an array of `fields`, the report and those; with `fields` by name, a table of those and the report.
---@field finish? fun(report: earl.Report) For a pattern with `state`: called when that state has seen its last object.
---@field with? table<string, string> Computed fields, which `where`, `fields` and `tally` may name.
---@field wait? earl.WaitRule In place of `detect`: the wait that each object stands for.
---@field fields? string[]|table<string, string> Members, chains of them or expressions, to pass as plain values; "self" is the object.
---@field tally? { at: string?, value: string? } In place of `detect`: adds a field, or 1, at an event.
---@field keep? { per: "call", largest: "first"|"last" } Keeps one instance in each call.
---@field advise? fun(path: earl.Callpath): string? Advice that fits the call path where it is worst, in place of `advice`.
---@field unless? string Skips the calls that hold this pattern's instance.
---@field state? "location"|"ordered" Gives it `report.state`, for each location or the whole trace.
---@field cause? earl.CauseRule|false

---@class earl.MetricDeclaration: earl.Declaration
---@field of? string|string[]|fun(parameters: table, trace: earl.Trace): string|string[]|false The metrics that it adds up; by default its children.
---@field minus? string|string[] The metrics that it subtracts.
---@field class? fun(path: earl.Callpath): any Limits it to the call paths for which this is true.
---@field compute? "above_mean"|"below_mean"|"to_workers"|fun(path: earl.Callpath, run: earl.Run, ...: number[]): table<integer, number>? Turns the values of `of`, by location and in ticks, into its own.
---@field needs? string A compound event or a kind of event, without which it is 0.
---@field [integer] earl.MetricDeclaration|earl.Pattern Its children.

---Declares a pattern: a rule that finds instances of a problem among events.
---A file that returns the declaration is a plug-in for `earl analyze --pattern`.
---```lua
---local tiny = earl.pattern {
---  name = "tiny_messages", unit = "count", on = "message",
---  detect = function(m, report) if m.bytes < 256 then report:add(m.send, 1) end end,
---}
---print(trace:analyze({ patterns = { tiny }, only = "tiny_messages" }):value("tiny_messages"))
---```
---@param declaration earl.Pattern
---@return earl.Pattern
function earl.pattern(declaration)
  return require("earl.analysis.declaration").check("pattern", declaration)
end

---Declares a metric that is derived from others, one call path at a time.
---```lua
---local physics = earl.metric { name = "physics", of = "execution", where = { name = "physics" } }
---print(trace:analyze({ patterns = { physics }, only = "physics" }):value("physics"))
---```
---@param declaration earl.MetricDeclaration
---@return earl.MetricDeclaration
function earl.metric(declaration)
  return require("earl.analysis.declaration").check("metric", declaration)
end

---@class earl.Template
---@field name string
---@field title? string
---@field description? string
---@field parameters? table<string, number|string|boolean> Defaults, which `--set` overrides.
---@field expand fun(parameters: table, trace: earl.Trace): table? Returns a declaration, or an array of them.

---Declares a template, which makes further declarations once the trace is known.
---```lua
---local per_rank = earl.template {
---  name = "sends_by_receiver",
---  expand = function(_, t)
---    local made = {}
---    for rank = 0, #t.processes - 1 do
---      made[rank + 1] = earl.pattern {
---        name = "sends_to_" .. rank, unit = "count",
---        on = "message", where = { receiver = rank }, tally = { at = "send" },
---      }
---    end
---    return made
---  end,
---}
---print(trace:analyze({ patterns = per_rank, only = "sends_to_3" }):value("sends_to_3"))
---```
---@param declaration earl.Template
---@return earl.Template
function earl.template(declaration)
  return require("earl.analysis.declaration").check("template", declaration)
end

---What a property knows of a result.
---@class earl.Facts
---@field result earl.Result
---@field trace earl.Trace
---@field parameters table<string, any> The property's parameters, after any `--set`.
---@field rest number The share of all time in its metric, less that of the findings on parts of it.
---@field value fun(self: earl.Facts, metric: string): number A metric's total.
---@field share fun(self: earl.Facts, metric: string): number A time metric's share of all time.

---@class earl.PropertyDeclaration
---@field name string
---@field title? string
---@field description? string The sentence that explains it, unless there is `explain`.
---@field metric? string The metric that shows it, and gives its title, call path and advice.
---@field where? earl.Filter The call paths that count in `facts.rest`.
---@field needs? string|string[] Other metrics that it reads. It is skipped if a result lacks one.
---@field parameters? table<string, number|string|boolean> Defaults, which `--set` overrides.
---@field condition? fun(facts: earl.Facts): any By default, that its severity reaches the parameter `threshold`.
---@field severity? fun(facts: earl.Facts): number A share of all time; by default `facts.rest`.
---@field confidence? number|fun(facts: earl.Facts): number From 0 to 1, which is the default.
---@field explain? fun(facts: earl.Facts): string Returns one short sentence.

---Declares a performance property: a condition on a result, with a severity and a confidence.
---Those that hold are the result's findings, ranked by severity times confidence.
---```lua
---local chatty = earl.property {
---  name = "chatty", metric = "mpi_point2point", needs = "comms_send",
---  description = "The run sends many messages.", parameters = { messages = 100 },
---  condition = function(facts) return facts:value("comms_send") > facts.parameters.messages end,
---}
---print(trace:analyze({ patterns = { chatty } }):findings())
---```
---@param declaration earl.PropertyDeclaration
---@return earl.PropertyDeclaration
function earl.property(declaration)
  return require("earl.analysis.declaration").check("property", declaration)
end

---@class earl.AnalyzeOptions
---@field patterns? (string|table)[]|string|table Files, folders or declarations to add to the standard library.
---@field only? string[]|string The metrics to report, with their children.
---@field set? table<string, any> Parameters, by "PATTERN.PARAMETER".
---@field from? number The start of the window, in seconds.
---@field to? number Its end.
---@field phase? "all"|"main" "main" leaves out start-up and shutdown.
---@field within? string Counts only what happens in regions whose name matches.
---@field causes? "all"|"scalasca"|"none" Which waits root causes follow.

---Runs the standard patterns, and any of your own, and returns the result.
---```lua
---print(trace:analyze({ only = "mpi_latesender", within = "^timestep$" }):value("mpi_latesender"))
---```
---@param options? earl.AnalyzeOptions
---@return earl.Result
function Trace:analyze(options)
  local given =
    core.options(options, { "patterns", "only", "set", "from", "to", "phase", "within", "causes" })
  local plain = require("earl.analysis.declaration").check_options(given)
  return require("earl.native.analysis").run(self, plain)
end

---Returns the result of the standard analysis, which runs the first time it is asked for.
---```lua
---print(trace:result():value("mpi_latesender"))
---```
---@return earl.Result
function Trace:result()
  local cache = core.cache(self)
  if not (cache.result and pcall(core.cache, cache.result)) then cache.result = self:analyze() end
  return cache.result
end
