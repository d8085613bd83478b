-- Time that is not the program's.

local H = require "harness"

return {
  {
    "a buffer flush is no function's time, and the function is not to blame",
    trace = { ranks = 2 },
    build = function(run)
      run:rank(0):call("solve", 0, 211):record("buffer_flush", 5, { stop_ticks = 205 })
      run:rank(0):collective("MPI_Barrier", 211, 212)
      run:rank(1):call("solve", 0, 10):collective("MPI_Barrier", 10, 212)
    end,
    metrics = {
      buffer_flush = { ["0 solve"] = 200 },
      comp = { ["0 solve"] = 11, ["1 solve"] = 10 },
      delay = { ["0 solve"] = 1 },
    },
    check = function(result)
      local host = result:account().host
      H.equal({ host.total, host.useful, host.measurement, host.waiting }, { 424, 21, 200, 201 })
    end,
  },
  {
    "regions that mark idleness or the measurement are no computation",
    build = function(run)
      run:region("COMPUTE IDLE", { role = "artificial" })
      run:region("TRACE BUFFER FLUSH", { role = "artificial" })
      run:rank(0):call("work", 0, 10):call("TRACE BUFFER FLUSH", 10, 13)
      run:stream(0):call("COMPUTE IDLE", 0, 7)
    end,
    metrics = { comp = 10, idle_regions = 7, measurement_regions = 3, buffer_flush = 0 },
  },
}
