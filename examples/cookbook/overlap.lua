-- How long may a non-blocking receive proceed before the program waits for it?

local posted = trace:messages({ ["recv.kind"] = "mpi_irecv" })
local room = posted:stats("recv.enter.time - posting.leave.time")
if room.count == 0 then return print("no receive is non-blocking") end
print(
  ("%d receives have %.1f us on average to overlap with work"):format(room.count, 1e6 * room.mean)
)
