-- A run of 100 seconds in which each even rank works, and then sends to the next rank, which has
-- waited since second 10. So each pair has a Late Sender of `work` - 10 seconds.
local H = require "harness"
require "earl"
local test = require "earl.test"

-- Returns the anchor's path.
return function(options)
  options = options or {}
  local ranks, work, name = options.ranks or 2, options.work or 30, options.name or "work"
  local run = test.trace({ ranks = ranks })
  run:region("main", { file = "/src/main.c", line = 7 })
  run:region(name, { file = options.file or "/src/work.c", line = 12 })
  for rank = 0, ranks - 2, 2 do
    run
      :rank(rank)
      :call("main", 0, 100)
      :call(name, 0, work)
      :send(work, work + 5, { to = rank + 1, tag = 3, bytes = 800 })
    run
      :rank(rank + 1)
      :call("main", 0, 100)
      :call(name, 0, 10)
      :recv(10, work + 10, { from = rank, tag = 3, bytes = 800 })
  end
  return run:write(H.temp())
end
