-- How long may a non-blocking receive proceed before the program waits for it?

local room, count = 0, 0
for message in trace:messages({ ["recv.kind"] = "mpi_irecv", posting = true }):each() do
  local posted, awaited = message.posting.leave, message.recv.enter
  if posted and awaited then
    room, count = room + awaited.time - posted.time, count + 1
  end
end

if count == 0 then return print("no receive is non-blocking") end
print(
  ("%d receives have %.1f us on average to overlap with work"):format(count, 1e6 * room / count)
)
