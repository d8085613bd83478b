-- One-sided communication and transfers to devices, for earl.test.
---@diagnostic disable: invisible -- The files of earl.test share its private fields.

local core = require "earl.core"

---@class earl.test.Builder
local Builder = require "earl.test.builder"
---@class earl.test.Location
local Location = require "earl.test.location"

---Defines a window: on an MPI communicator, by default the world, or among some locations.
---```lua
---local run = require("earl.test").trace({ ranks = 2 })
---local heap = run:window({ run:rank(0), run:rank(1) }, "shmem")
---local device = run:window({ run:rank(0), run:stream(0) }, "cuda")
---print(run:window(), heap, device)
---```
---@param among? integer|earl.test.Location[]
---@param paradigm? string That of the locations; by default "shmem".
---@return integer id
function Builder:window(among, paradigm)
  local comm = type(among) == "table" and self:comm_of(paradigm or "shmem", among) or among
  return self:define("window", { name = "window", communicator = comm or self.world })
end

---@class earl.test.Rma
---@field window? integer By default one window on the world.
---@field target? integer The rank that a transfer or lock goes to; without it a lock takes all.
---@field bytes? integer By default 8.
---@field group? integer[] The world ranks that a post, start, complete or wait names.
---@field shared? boolean Whether a lock is shared; by default only one on all ranks is.

local PROCESS, PROCESS_AND_MEMORY = 1, 3

---@alias earl.test.RmaRecords fun(at: earl.test.Location, start: integer, stop: integer, options: earl.test.Rma)

---@param operation string
---@param level integer
---@param inner? string The record between the two ends.
---@return earl.test.RmaRecords
local function collective(operation, level, inner)
  return function(at, start, stop, options)
    local window = options.window
    at:record("rma_collective_begin", start)
    if inner then at:record(inner, stop, { window = window }) end
    at:record(
      "rma_collective_end",
      stop,
      { operation = operation, sync_level = level, window = window }
    )
  end
end

---@param level integer
---@return earl.test.RmaRecords
local function group_sync(level)
  return function(at, _, stop, options)
    local ranks = assert(options.group, "this call needs 'group'")
    local group = at.builder:once("group of " .. table.concat(ranks, " "), function()
      return at.builder:group(ranks)
    end)
    at:record(
      "rma_group_sync",
      stop,
      { sync_level = level, window = options.window, group = group }
    )
  end
end

---@param kind string
---@return earl.test.RmaRecords
local function transfer(kind)
  return function(at, start, stop, options)
    local window, id = options.window, #at.events
    local fields = { window = window, peer_rank = options.target, matching_id = id }
    fields[kind == "rma_atomic" and "bytes_sent" or "bytes"] = options.bytes or 8
    at:record(kind, start, fields)
    at:record("rma_op_complete_blocking", stop, { window = window, matching_id = id })
  end
end

---@type earl.test.RmaRecords
local function lock(at, start, _, options)
  local type = (options.shared or not options.target) and "shared" or "exclusive"
  at:record(
    "rma_request_lock",
    start,
    { window = options.window, peer_rank = options.target, lock_type = type }
  )
end

---@type earl.test.RmaRecords
local function unlock(at, _, stop, options)
  at:record("rma_release_lock", stop, { window = options.window, peer_rank = options.target })
end

---Lua patterns over a call's name in lower case, and its records. The first match counts.
---@type { [1]: string, [2]: earl.test.RmaRecords }[]
local calls = {
  { "win_create", collective("create_handle", PROCESS, "rma_win_create") },
  { "win_allocate", collective("create_handle_and_allocate", PROCESS, "rma_win_create") },
  { "win_free", collective("destroy_handle", PROCESS, "rma_win_destroy") },
  { "win_fence", collective("barrier", PROCESS_AND_MEMORY) },
  { "barrier", collective("barrier", PROCESS_AND_MEMORY) },
  { "win_post", group_sync(0) },
  { "win_start", group_sync(0) },
  { "win_complete", group_sync(PROCESS_AND_MEMORY) },
  { "win_wait", group_sync(PROCESS_AND_MEMORY) },
  { "win_test", group_sync(PROCESS_AND_MEMORY) },
  { "unlock", unlock },
  { "clear_lock", unlock },
  { "lock", lock },
  { "accumulate", transfer("rma_atomic") },
  { "atomic", transfer("rma_atomic") },
  { "_and_", transfer("rma_atomic") },
  { "put", transfer("rma_put") },
  { "get", transfer("rma_get") },
}

---Adds a one-sided call of MPI or SHMEM, with the records that its name implies.
---```lua
---local run = require("earl.test").trace({ ranks = 2 })
---run:rank(0):rma("MPI_Win_start", 0, 1, { group = { 1 } }):rma("MPI_Put", 2, 3, { target = 1 })
---```
---@param call string
---@param start integer
---@param stop integer
---@param options? earl.test.Rma
---@return earl.test.Location
function Location:rma(call, start, stop, options)
  options = core.options(options, { "window", "target", "bytes", "group", "shared" })
  local window = options.window
    or self.builder:once("window", function()
      return self.builder:window()
    end)
  for _, rule in ipairs(calls) do
    if call:lower():find(rule[1]) then
      rule[2](
        self:call(call, start, stop),
        start,
        stop,
        setmetatable({ window = window }, { __index = options })
      )
      return self
    end
  end
  error(("'%s' implies no one-sided record; use call() and record()"):format(call), 2)
end

---Adds a transfer on a GPU stream, from its host or, with `to_host`, back to it.
---```lua
---require("earl.test").trace():stream(0):transfer(0, 5, { bytes = 4096 })
---```
---@param start integer
---@param stop integer
---@param options? { bytes: integer?, to_host: boolean? }
---@return earl.test.Location
function Location:transfer(start, stop, options)
  options = core.options(options, { "bytes", "to_host" })
  local builder = self.builder
  local window = builder:once("window of " .. self.id, function()
    return builder:window({ builder:rank(self.rank), self }, "cuda")
  end)
  local records = transfer(options.to_host and "rma_put" or "rma_get")
  records(self:finish(start), start, stop, { window = window, target = 0, bytes = options.bytes })
  return self
end
