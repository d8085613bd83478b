-- Records an MPI program with EZTrace, and analyses the fresh trace.
local A = require "archives"
local H = require "harness"
local earl = require "earl"
local test = require "earl.test"

local function record()
  local version, _, status =
    H.shell("command -v eztrace >/dev/null && command -v mpicc >/dev/null && mpirun --version")
  if status ~= 0 or not version:find("Open MPI") then H.skip("it needs EZTrace and Open MPI") end
  local folder = H.temp()
  local quoted = H.quote(folder)
  local script = [[
    mkdir %s && mpicc tests/live/late.c -o %s/late && cd %s &&
    mpirun --allow-run-as-root --oversubscribe --mca btl self,vader -n 2 eztrace -t openmpi ./late]]
  local out, err, recorded = H.shell(script:format(quoted, quoted, quoted))
  H.equal(recorded, 0, out .. err)
  return folder .. "/late_trace"
end

H.test("a live trace has its waits, but none in calls that complete requests", function()
  local folder = record()
  local trace <close> = earl.open(folder)
  local result, defects = trace:analyze(), A.defects(trace)
  H.equal({ #trace.processes, trace:messages():count(), trace:collectives():count() }, { 2, 1, 1 })
  H.equal({ defects.unmatched_sends, defects.unfinished_requests }, { 1, 1 })

  -- The times differ from run to run, so the expected figures come from the events.
  local message = trace:messages():head(1)[1]
  local call = message.recv.visit
  local waited = math.min(message.send.enter.time, call.leave.time) - call.time
  local expected = { ["1 " .. call.callpath.path] = waited > 0 and waited or nil }
  H.equal(call.region.name, "MPI_Recv")
  test.expect(result, "mpi_latesender", expected)
  H.contains(H.output("analyze", folder), "a send has no receive")
end)
