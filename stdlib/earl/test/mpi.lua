-- MPI's messages and collective operations, for earl.test.
---@diagnostic disable: invisible -- The files of earl.test share its private fields.

local core = require "earl.core"

---@class earl.test.Location
local Location = require "earl.test.location"

---@class earl.test.Message
---@field to? integer The receiver of a send, as a rank in the communicator.
---@field from? integer The sender of a receive.
---@field tag? integer By default 0.
---@field bytes? integer By default 8.
---@field comm? integer By default the world.
---@field request? integer Makes it non-blocking: `wait` completes it by this number.
---@field call? string The region, in place of MPI_Send, MPI_Isend, MPI_Recv or MPI_Irecv.

---@param location earl.test.Location
---@param message earl.test.Message
---@param peer "to"|"from"
---@return table
local function envelope(location, message, peer)
  core.options(message, { peer, "tag", "bytes", "comm", "request", "call" })
  return {
    peer_rank = assert(message[peer], "a message needs '" .. peer .. "'"),
    communicator = message.comm or location.builder.world,
    tag = message.tag or 0,
    bytes = message.bytes or 8,
    request_id = message.request,
  }
end

---Adds a call that sends a message as it starts.
---```lua
---local run = require("earl.test").trace({ ranks = 2 })
---run:rank(0):send(0, 5, { to = 1, bytes = 1024 }):send(5, 6, { to = 1, request = 1 })
---```
---@param start integer
---@param stop integer
---@param message earl.test.Message
---@return earl.test.Location
function Location:send(start, stop, message)
  local fields, request = envelope(self, message, "to"), message.request
  self:call(message.call or request and "MPI_Isend" or "MPI_Send", start, stop)
  if not request then return self:record("mpi_send", start, fields) end
  self.pending[request] = { kind = "mpi_isend_complete", fields = { request_id = request } }
  return self:record("mpi_isend", start, fields)
end

---Adds a call that receives a message as it ends, or that posts a request for one.
---```lua
---local run = require("earl.test").trace({ ranks = 2 })
---run:rank(1):recv(0, 5, { from = 0 }):recv(5, 6, { from = 0, request = 1 })
---```
---@param start integer
---@param stop integer
---@param message earl.test.Message
---@return earl.test.Location
function Location:recv(start, stop, message)
  local fields, request = envelope(self, message, "from"), message.request
  self:call(message.call or request and "MPI_Irecv" or "MPI_Recv", start, stop)
  if not request then
    self:defer("mpi_recv", stop, fields)
    return self
  end
  self.pending[request] = { kind = "mpi_irecv", fields = fields }
  return self:record("mpi_irecv_request", start, { request_id = request })
end

---@class earl.test.Requests
---@field [integer] integer The requests that complete, in order.
---@field tested? integer[] Those that are found incomplete.
---@field cancelled? integer[] Those that turn out cancelled.
---@field call? string The region, in place of MPI_Wait, MPI_Waitall or MPI_Test.

---Adds a call that completes requests as it ends.
---```lua
---local run = require("earl.test").trace({ ranks = 2 })
---run:rank(1):recv(0, 1, { from = 0, request = 7 }):wait(2, 3, { tested = { 7 } }):wait(4, 9, { 7 })
---```
---@param start integer
---@param stop integer
---@param requests earl.test.Requests
---@return earl.test.Location
function Location:wait(start, stop, requests)
  local usual = requests.tested and "MPI_Test" or #requests > 1 and "MPI_Waitall" or "MPI_Wait"
  self:call(requests.call or usual, start, stop)
  for _, request in ipairs(requests.tested or {}) do
    self:record("mpi_request_test", stop, { request_id = request })
  end
  for _, request in ipairs(requests.cancelled or {}) do
    self:record("mpi_request_cancelled", stop, { request_id = request })
  end
  for _, request in ipairs(requests) do
    local completion = assert(self.pending[request], "no such request was started")
    self:record(completion.kind, stop, completion.fields)
  end
  return self
end

---@class earl.test.Collective
---@field comm? integer By default the world.
---@field root? integer A rank in the communicator.
---@field sent? integer Bytes; by default 8, and 0 in a barrier.
---@field received? integer Likewise.
---@field operation? string By default the one that the call's name says, such as "allreduce".
---@field request? integer Makes it non-blocking: `wait` completes it by this number.

---Adds this location's call of a collective operation.
---```lua
---local run = require("earl.test").trace({ ranks = 2 })
---run:rank(0):collective("MPI_Bcast", 5, 9, { root = 0 })
---run:rank(1):collective("MPI_Bcast", 1, 9, { root = 0 })
---```
---@param call string
---@param start integer
---@param stop integer
---@param options? earl.test.Collective
---@return earl.test.Location
function Location:collective(call, start, stop, options)
  options = core.options(options, { "comm", "root", "sent", "received", "operation", "request" })
  local request = options.request
  local operation = options.operation or call:gsub(request and "^MPI_I" or "^MPI_", ""):lower()
  local bytes = (operation == "barrier" or operation:find("_handle")) and 0 or 8
  local fields = {
    operation = operation,
    communicator = options.comm or self.builder.world,
    root_rank = options.root,
    bytes_sent = options.sent or bytes,
    bytes_received = options.received or bytes,
    request_id = request,
  }
  self:call(call, start, stop)
  if request then
    self.pending[request] = { kind = "non_blocking_collective_complete", fields = fields }
    return self:record("non_blocking_collective_request", start, { request_id = request })
  end
  self:record("mpi_collective_begin", start):defer("mpi_collective_end", stop, fields)
  return self
end
