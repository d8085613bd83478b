-- File operations, for earl.test.
---@diagnostic disable: invisible -- The files of earl.test share its private fields.

local core = require "earl.core"

---@class earl.test.Location
local Location = require "earl.test.location"

---@class earl.test.Io
---@field file? string By default "data".
---@field bytes? integer By default 8.
---@field comm? integer The communicator that an MPI file is open on; by default the world.

local COLLECTIVE = 2

---A file's handle: one for each process, or with MPI one for each communicator.
---@param at earl.test.Location
---@param name string
---@param comm? integer
---@return integer id
local function handle_of(at, name, comm)
  local builder, paradigm = at.builder, comm and "MPI-IO" or "POSIX"
  local class = comm and "parallel" or "serial"
  return builder:define_once("io_handle", ("%s %d %s"):format(paradigm, comm or at.rank, name), {
    name = name,
    file = builder:define_once("io_file", name, { name = name }),
    io_paradigm = builder:define_once(
      "io_paradigm",
      paradigm,
      { identification = paradigm, name = paradigm, class = class }
    ),
    communicator = comm,
  })
end

---Adds a call that opens, closes, reads, writes or flushes a file, as its name says.
---An MPI call whose name has "_all" or "_ordered" is collective.
---```lua
---local run = require("earl.test").trace({ ranks = 1 })
---run:rank(0):io("write", 0, 2, { file = "log", bytes = 80 }):io("MPI_File_read_all", 3, 9)
---```
---@param call string
---@param start integer
---@param stop integer
---@param options? earl.test.Io
---@return earl.test.Location
function Location:io(call, start, stop, options)
  options = core.options(options, { "file", "bytes", "comm" })
  local comm = call:find("^MPI_") and (options.comm or self.builder.world) or nil
  local handle = handle_of(self, options.file or "data", comm)
  self:call(call, start, stop)
  if call:find("open") then
    return self:record("io_create_handle", stop, { handle = handle, mode = "read_write" })
  elseif call:find("close") then
    return self:record("io_destroy_handle", stop, { handle = handle })
  end
  local bytes, id = options.bytes or 8, #self.events
  self:record("io_operation_begin", start, {
    handle = handle,
    mode = call:match("read") or call:match("write") or "flush",
    operation_flags = (call:find("_all") or call:find("_ordered")) and COLLECTIVE or 0,
    bytes = bytes,
    matching_id = id,
  })
  return self:record(
    "io_operation_complete",
    stop,
    { handle = handle, bytes = bytes, matching_id = id }
  )
end
