-- Opening a trace, and reaching its events.

local core = require "earl.core"
local native = require "earl.native.core"

---@class earl
local earl = core.earl

---An open trace. `#trace` counts its events, and `trace[i]` is the i-th in time order.
---@class earl.Trace
---@field [integer] earl.Event
local Trace = core.Trace

---@class earl.OpenOptions
---@field threads? integer The number of threads to work on; by default, one for each CPU.
---@field memory? integer Keeps about this many bytes resident, by working through a scratch file.
---@field scratch? string The folder for that file.
---@field roles? string[][] Rules such as `{ "^spin$", "synchronisation" }`: a pattern for regions, and what they are.
---@field salvage? boolean Reads what can be read of a damaged archive.
---@field reader? "earl"|"libotf2" The decoder of event files.

---Opens an OTF2 anchor file, a JSON trace, a folder with one of the first or several of the second, or a saved index.
---Raises an error that names the file and the cause if that fails.
---```lua
---local again <close> = earl.open(trace.path, { threads = 2 })
---print(#again)
---```
---@param path string
---@param options? earl.OpenOptions
---@return earl.Trace
function earl.open(path, options)
  return native.open(path, options)
end

---Frees the trace now, rather than when it is collected.
---Its handles, selections and results raise errors from then on. `<close>` does the same.
---```lua
---local again = earl.open(trace.path)
---again:close()
---```
function Trace:close()
  return native.close(self)
end

---Returns what `make(trace)` returned when `key` was first asked for. Each worker remembers its own.
---```lua
---print(trace:memo("sends", function() return #trace:messages() end))
---```
---@generic T
---@param key any
---@param make fun(trace: earl.Trace): T
---@return T
function Trace:memo(key, make)
  local cache = core.cache(self)
  cache.memos = cache.memos or {}
  if cache.memos[key] == nil then cache.memos[key] = make(self) end
  return cache.memos[key]
end
