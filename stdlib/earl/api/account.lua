-- The account: which line each second of each thread and device belongs to.

local core = require "earl.core"
local native = require "earl.native.account"

---@class earl.Result
local Result = core.Result

---The seconds in each line of an account.
---@class earl.Lines
---@field total number The sum of the others.
---@field useful number The program's own code; on a device, its kernels.
---@field waiting? number The waits that patterns find; nil if the analysis left some of those out.
---@field communication number MPI and SHMEM apart from waiting; on a device, copies and communication kernels.
---@field runtime number Forks, joins, launches and other calls into a parallel runtime, apart from waiting.
---@field io number File calls, MPI's included, apart from waiting.
---@field idle number Time with nothing to do.
---@field measurement number Buffer flushes.

---A table with a row for each line.
---@class earl.Account: earl.Table
---@field from number The start of its window, in seconds since the first event.
---@field to number Its end.
---@field host earl.Lines Of all threads.
---@field device? earl.Lines Of all devices, if there are any.

local lines = { "useful", "waiting", "communication", "runtime", "io", "idle", "measurement" }

---@param result earl.Result
---@param options? { from?: number, to?: number, within?: boolean }
---@return number|true? from True for the regions of `within`.
---@return number? to
local function window(result, options)
  options = core.options(options, { "from", "to", "within" })
  if options.within then
    if options.from or options.to then
      core.fail("'within' takes no window; narrow the analysis")
    end
    if not native.summary(result, true) then core.fail("the analysis had no `within`") end
    return true, nil
  end
  if not (options.from or options.to) then return nil, nil end
  local own = native.summary(result)
  local from = options.from or math.min(own.from, options.to)
  return from, options.to or math.max(from, own.to)
end

---Returns the account of a window, by default that of the efficiencies.
---```lua
---local account = trace:result():account()
---print(account, account.host.waiting / account.host.total)
---```
---@param options? { from?: number, to?: number, within?: boolean } Seconds since the first event; or, for a result that was narrowed to regions, whether to take the time within those.
---@return earl.Account rows With `line`, `seconds` and `share`; with devices, `device_seconds` and `device_share`.
function Result:account(options)
  local summary, rows = native.summary(self, window(self, options)), {}
  local host, device = summary.host.lines, summary.device.count > 0 and summary.device.lines or nil
  for i, line in ipairs(lines) do
    rows[i] = { line = line }
    for prefix, side in pairs({ [""] = host, device_ = device }) do
      rows[i][prefix .. "seconds"] = side[line]
      rows[i][prefix .. "share"] = side[line] and side.total > 0 and side[line] / side.total or nil
    end
  end
  local columns = { { key = "line", group = true } }
  for _, prefix in ipairs({ "", device and "device_" }) do
    columns[#columns + 1] = { key = prefix .. "seconds", unit = "seconds" }
    columns[#columns + 1] = { key = prefix .. "share", unit = "ratio" }
  end
  local account = core.table(rows, columns, nil, self.trace) --[[@as earl.Account]]
  account.from, account.to, account.host, account.device = summary.from, summary.to, host, device
  return account
end

---Returns the lines of the account for each thread, and then for each device under its first stream.
---```lua
---print(trace:result():account_by_location():top(3))
---```
---@param options? { from?: number, to?: number, within?: boolean } As for `account`.
---@return earl.Table rows With `location` and the seconds of each line.
function Result:account_by_location(options)
  local columns = { { key = "location", group = true } }
  for i, line in ipairs(lines) do
    columns[i + 1] = { key = line, unit = "seconds" }
  end
  return core.table(native.rows(self, window(self, options)), columns, nil, self.trace)
end
