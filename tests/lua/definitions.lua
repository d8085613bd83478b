-- Definitions, and what events carry, on traces that are small enough to know by heart.
local H = require "harness"
require "earl"
local test = require "earl.test"

H.test("the system tree leads from machines to threads, and back", function()
  local run = test.trace({ ranks = 4, nodes = { 0, 1, 0, 2 }, machines = { 0, 0, 0, 1 } })
  run:rank(2, 1)
  local trace <close> = run:open()
  local machine = trace.locations[1].machine
  H.equal(machine["children.name"], { "node 0", "node 1" })
  H.equal(machine["domains.domain"], { "machine" })
  H.equal(machine.children[1]["groups.name"], { "rank 0", "rank 2" })
  H.equal(machine.children[1].groups[2]["locations.number"], { 2, 3 })
  H.equal(trace.processes[3]["locations.thread"], { 0, 1 })
  H.equal({ trace.processes[3].node.name, trace.processes[4].node.name }, { "node 0", "node 2" })
  H.equal(trace.processes[4].machine.name, "machine 1")
  H.equal({ machine.parent, trace.locations[4].first, trace.locations[4].last }, {})
end)

H.test("a cycle in the system tree ends", function()
  local run = test.trace()
  run:define("system_node", { name = "own parent", class = "rack", parent = 2 })
  run.definitions[#run.definitions - 1].fields.node = 2
  local trace <close> = run:open()
  H.equal(
    { trace.locations[1].node.name, trace.locations[1].machine.name },
    { "own parent", "own parent" }
  )
end)

H.test("communicators translate ranks, and topologies place them", function()
  local run = test.trace({ ranks = 4 })
  local comm = run:comm({ 3, 1 }, "odd")
  local inter = run:intercomm({ 2 }, { 1, 0 })
  local x = run:define("dimension", { name = "x", size = 2, periodic = 1 })
  local y = run:define("dimension", { name = "y", size = 1 })
  local grid = run:define("topology", { name = "grid", communicator = comm, x, y })
  run:define("coordinate", { topology = grid, rank = 0, 1, 0 })
  run:define("coordinate", { topology = grid, rank = 1, 0, 0 })
  local trace <close> = run:open()
  local odd, both = trace:find("communicator", "odd"), trace.communicators[inter + 1]
  H.equal({ odd.size, odd.is_inter, odd["locations.process"] }, { 2, false, { 3, 1 } })
  H.equal({ both.size, both.is_inter, both["locations.process"] }, { 3, true, { 2, 1, 0 } })
  H.equal({ odd:rank(trace.locations[2]), odd:rank(trace.locations[1]) }, { 1 })
  H.equal(trace:find("communicator", "MPI_COMM_SELF").locations, {})
  local topology = odd.topologies[1]
  H.equal(topology["dimensions.periodic"], { true, false })
  H.equal(topology["coordinates.location.process"], { 3, 1 })
  H.equal(topology.coordinates[1].values, { 1, 0 })
end)

H.test("regions and counters keep their source and their unit", function()
  local run = test.trace()
  run:region("solve", { file = "solver.c", line = 12, role = "loop" })
  run:counter("power", { mode = "absolute_point", type = "double", unit = "W" })
  run:rank(0):counters(0, { power = 1.5, debt = -3 }):call("solve", 0, 9):call("unplaced", 1, 2)
  local trace <close> = run:open()
  local solve, power = trace[2].region, trace:find("counter", "power")
  H.equal({ solve.file, solve.line, solve.role, trace[3].region.file }, { "solver.c", 12, "loop" })
  H.equal({ power.unit, power.mode, power.type }, { "W", "absolute_point", "double" })
  H.equal(trace[1]:values(), { power = 1.5, debt = -3 })
  H.equal(trace[1]["metric.counters.name"], { "debt", "power" })
end)

H.test("an event carries its fields, arguments and attributes", function()
  local run = test.trace({ ranks = 1 })
  local attributes = { pid = 7, offset = -2, ["load.avg"] = 0.25, host = "n01" }
  run:rank(0):record("program_begin", 0, { program = "a.out", "-v", "", attributes = attributes })
  run:rank(0):send(1, 2, { to = 0, bytes = -1 }):collective("MPI_Barrier", 3, 4)
  local trace <close> = run:open()
  local begin = trace[1]
  H.equal({ begin.program, begin.arguments, begin.bytes }, { "a.out", { "-v", "" } })
  H.equal(begin:attributes(), attributes)
  H.equal(
    { begin["attribute[offset]"], begin["attribute[load.avg]"], begin["attribute[host]"] },
    { -2, 0.25 }
  )
  H.equal(trace[3].bytes, -1) -- All 64 bits.
  H.equal({ trace[7].operation, trace[7].root_rank }, { "barrier" })
end)

H.test("a description is one printable line of bounded length", function()
  local run = test.trace({ ranks = 2, resolution = 1000 })
  run:rank(0):call("evil\27[2J\n" .. ("x"):rep(5000), 0, 9):send(1, 3, { to = 1, tag = 4 })
  run:rank(1, 1):recv(2, 8, { from = 0, tag = 4 })
  local trace <close> = run:open()
  H.contains(trace[1], "enter at 0 s on process 0 in evil\\x1b[2J\\nxxx")
  assert(#tostring(trace[1]) < 100 and #tostring(trace[2].callpath) < 100)
  H.equal(
    tostring(trace[3]),
    "mpi_send at 0.001 s on process 0 in MPI_Send: "
      .. "peer_rank=1, communicator=MPI_COMM_WORLD, tag=4, bytes=8"
  )
  H.equal(
    tostring(trace[3].message),
    "message at 0.001 s from process 0 to process 1 thread 1: 8 bytes, tag 4"
  )
  H.equal(tostring(trace[3].visit), "visit of MPI_Send at 0.001 s on process 0 for 0.002 s")
end)
