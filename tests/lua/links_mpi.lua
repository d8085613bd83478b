-- Messages and collective operations, against a model that searches all records for every answer.
local Sim = require "simulation"
local before, only, pick = Sim.before, Sim.only, Sim.pick

-- Communicators of four ranks. `members` are world ranks, and `peers[r]` those that r can address.
local function communicators(run)
  local function plain(id, members)
    local comm = { id = id, members = members, peers = {} }
    for _, rank in ipairs(members) do
      comm.peers[rank] = members
    end
    return comm
  end
  local left, right = { 2, 0 }, { 3, 1 }
  return {
    plain(run.world, { 0, 1, 2, 3 }),
    plain(run:comm({ 3, 1, 0 }), { 3, 1, 0 }),
    {
      id = run:intercomm(left, right),
      members = { 2, 0, 3, 1 },
      peers = { [0] = right, left, right, left },
      is_inter = true,
    },
    { id = run.self, peers = { [0] = { 0 }, { 1 }, { 2 }, { 3 } } },
  }
end

-- Returns an operation with a random peer, and the fields of its record.
local function address(comms, thread, sends)
  local comm = pick(only(comms, function(each)
    return each.peers[thread.rank]
  end))
  local peers, tag = comm.peers[thread.rank], math.random(5) // 5
  local rank = math.random(#peers)
  local from, to = thread.rank, peers[rank]
  if not sends then
    from, to = to, from
  end
  local channel = table.concat({ comm.id, tag, from, to }, " ")
  local fields =
    { communicator = comm.id, peer_rank = rank - 1, tag = tag, bytes = math.random(99) }
  return { sends = sends, from = from, to = to, channel = channel, fields = fields, records = {} }
end

local function start_operation(sim, comms, thread)
  local op = address(comms, thread, math.random(2) == 1)
  if math.random(2) == 1 then
    op.own = sim:call(thread, "MPI_Sendrecv", op.sends and "mpi_send" or "mpi_recv", op.fields)
    op.posting, op.completion = op.own, op.own
  else
    op.fields.request_id = Sim.take(thread.free_ids) or #sim.records
    local request = { request_id = op.fields.request_id }
    op.posting = op.sends and sim:call(thread, "MPI_Isend", "mpi_isend", op.fields)
      or sim:call(thread, "MPI_Irecv", "mpi_irecv_request", request)
    op.own = op.sends and op.posting or nil
    table.insert(thread.pending, op)
  end
  op.records[1] = op.posting
  return op
end

-- One call that tests, cancels or completes some requests, in any order.
local function wait_some(sim, thread)
  local call = sim:enter(thread, "MPI_Waitsome")
  for _ = 1, math.min(3, #thread.pending) do
    local op, dice = Sim.take(thread.pending), math.random(8)
    local kind = dice == 1 and "mpi_request_test"
      or dice == 2 and "mpi_request_cancelled"
      or op.sends and "mpi_isend_complete"
      or "mpi_irecv"
    local request = { request_id = op.fields.request_id }
    local record = sim:emit(thread, kind, kind == "mpi_irecv" and op.fields or request)
    record.call, op.records[#op.records + 1] = call, record
    if kind == "mpi_irecv" then op.own = record end
    if dice == 1 then
      table.insert(thread.pending, op)
    else
      op.completion, op.cancelled = record, dice == 2
      table.insert(thread.free_ids, request.request_id)
    end
  end
  sim:leave(thread, "MPI_Waitsome")
end

-- On each channel, the n-th send meets the n-th posted receive.
local function match(ops)
  local live = only(ops, function(op)
    return op.own and not op.cancelled
  end)
  table.sort(live, function(a, b)
    return before(a.posting, b.posting)
  end)
  for _, send in ipairs(live) do
    for _, receive in ipairs(send.sends and live or {}) do
      if not receive.sends and not receive.twin and receive.channel == send.channel then
        send.twin, receive.twin = receive, send
        break
      end
    end
  end
end

local function overtaker(ops, op)
  local first
  for _, other in ipairs(ops) do
    local own = other.own
    local is_later = other.twin and not other.sends and own.thread == op.own.thread
    is_later = is_later and own.call.index > op.own.call.index
    if is_later and other.twin.own.ticks < op.twin.own.ticks then
      first = first and first.index < own.index and first or own
    end
  end
  return first
end

local function note_operation(ops, op)
  local send, receive = op.sends and op or op.twin, op.sends and op.twin or not op.sends and op
  for _, record in ipairs(op.records) do
    local is = record.is
    is.posting, is.completion = op.posting, op.completion
    if op.twin then
      is["message.send"], is["message.recv"] = send.own, receive.own
      is["message.posting"], is["message.completion"] = receive.posting, send.completion
      is["message.bytes"], is["message.tag"] = send.fields.bytes, send.fields.tag
      is["message.sender"], is["message.receiver"] = op.from, op.to
      is["message.overtaken.recv"] = overtaker(ops, receive)
    end
  end
  if not op.own then return end
  op.own.is.send, op.own.is.recv = send and send.own, receive and receive.own or nil
  op.own.is["peer.process"] = op.sends and op.to or op.from
end

local function in_flight(ops, now, from, to)
  local sends = {}
  for _, op in ipairs(ops) do
    local stop = op.cancelled and op.completion or op.twin and op.twin.own
    local wanted = op.sends and op.from == (from or op.from) and op.to == (to or op.to)
    if wanted and not before(now, op.own) and (not stop or before(now, stop)) then
      sends[#sends + 1] = op.own
    end
  end
  return Sim.sorted(sends)
end

Sim.test("messages pair up in posting order", { ranks = 4, threads = 2, ties = true }, function(sim)
  local comms, ops = communicators(sim.run), {}
  for _ = 1, 400 do
    local thread = pick(sim.threads)
    thread.pending, thread.free_ids = thread.pending or {}, thread.free_ids or {}
    if math.random(5) == 1 then
      wait_some(sim, thread)
    else
      ops[#ops + 1] = start_operation(sim, comms, thread)
    end
  end
  match(ops)
  for _, op in ipairs(ops) do
    note_operation(ops, op)
  end
  local trace <close> = sim:check({
    "send",
    "recv",
    "posting",
    "completion",
    "message.send",
    "message.completion",
    "message.overtaken.recv",
    "peer.process",
  })
  for _ = 1, 60 do
    local now, from, to = pick(sim.records), math.random(0, 3), math.random(0, 3)
    for _, ends in ipairs({ {}, { from }, { from, to }, { nil, to } }) do
      local found = trace:queue(now.event, ends[1], ends[2])
      sim:expect(now, "queue", found, in_flight(ops, now, ends[1], ends[2]))
    end
  end
end)

local ROOT_SELF, ROOT_IN_OWN_GROUP = 0xFFFFFFFE, 0xFFFFFFFD

-- The root as the member at `position` records it.
local function root_rank(instance, position)
  local root = instance.root
  if not root or not instance.comm.is_inter then return root and root - 1 end
  if position == root then return ROOT_SELF end
  return (position > 2) == (root > 2) and ROOT_IN_OWN_GROUP or (root - 1) % 2
end

-- Each rank takes its parts in order, on any of its threads. It may stop before the last ones.
local function take_part(sim, thread, part)
  local instance = part.instance
  local fields = { operation = instance.operation, communicator = instance.comm.id }
  fields.root_rank, fields.bytes_sent = root_rank(instance, part.position), part.position
  if instance.blocking then
    part.start = sim:emit(thread, "mpi_collective_begin")
    part.stop = sim:emit(thread, "mpi_collective_end", fields)
    return
  end
  fields.request_id = #sim.records
  part.start =
    sim:emit(thread, "non_blocking_collective_request", { request_id = fields.request_id })
  return function()
    part.stop = sim:emit(thread, "non_blocking_collective_complete", fields)
  end
end

local function plan_collectives(comms)
  local instances, plans = {}, { [0] = {}, {}, {}, {} }
  for i = 1, 40 do
    local comm, operation = comms[math.random(3)], pick({ "allreduce", "bcast", "reduce" })
    local instance =
      { comm = comm, operation = operation, blocking = math.random(3) > 1, parts = {} }
    instance.root = operation ~= "allreduce" and math.random(#comm.members) or nil
    for position, rank in ipairs(comm.members) do
      instance.parts[position] = { instance = instance, position = position }
      table.insert(plans[rank], instance.parts[position])
    end
    instances[i] = instance
  end
  return instances, plans
end

local function note_instance(instance)
  local present = only(instance.parts, function(part)
    return part.start
  end)
  local starts, stops, first, last, bytes = {}, {}, present[1], present[1], 0
  for i, part in ipairs(present) do
    starts[i], stops[i], bytes = part.start, part.stop, bytes + part.position
    if part.start.ticks < first.start.ticks then first = part end
    if part.start.ticks > last.start.ticks then last = part end
  end
  instance.leader, instance.from = starts[1], Sim.sorted(starts)[1]
  instance.to = Sim.sorted(stops)[#stops]
  for _, part in ipairs(present) do
    local is = part.start.is
    is["collective.members.start"], is["collective.members.stop"] = starts, stops
    is["collective.first.start"], is["collective.last.start"] = first.start, last.start
    is["collective.is_complete"], is["collective.size"] =
      #present == #instance.parts, #instance.parts
    is["collective.operation"], is["collective.bytes"] = instance.operation, bytes
    is["collective.is_blocking"] = instance.blocking
    is["collective.duration"] = instance.to.ticks - instance.from.ticks
    is["collective.root.start"] = instance.root and instance.parts[instance.root].start
    is["participant.is_root"] = part.position == instance.root
    is["participant.rank"] = part.position - 1
    is["participant.start"], is.kind, part.stop.is = part.start, nil, is
  end
end

Sim.test("each member's n-th part makes one instance", { ranks = 4, threads = 2 }, function(sim)
  local instances, plans = plan_collectives(communicators(sim.run))
  local completions = {}
  for _ = 1, 125 do
    local thread = pick(sim.threads)
    local part = table.remove(plans[thread.rank], 1)
    completions[#completions + 1] = part and take_part(sim, thread, part)
    if math.random(4) == 1 and #completions > 0 then Sim.take(completions)() end
  end
  for _, complete in ipairs(completions) do
    complete()
  end
  for _, instance in ipairs(instances) do
    note_instance(instance)
  end
  local trace <close> = sim:check({ "participant.start", "collective.root.start" })
  for _, now in ipairs(sim.records) do
    local open = only(instances, function(instance)
      return instance.from and not before(now, instance.from) and before(now, instance.to)
    end)
    table.sort(open, function(a, b)
      return before(a.from, b.from)
    end)
    local found = trace:under_way(now.event)
    sim:expect(now, "collectives under way", #found, #open)
    for i, instance in ipairs(open) do
      sim:expect(now, "collective under way", found[i].leader.start, instance.leader)
    end
  end
end)

Sim.test(
  "each member of a large instance sees the whole",
  { ranks = 40, ties = true },
  function(sim)
    for _ = 1, 3 do
      local waiting, starts = table.move(sim.threads, 1, 40, 1, {}), {}
      while #waiting > 0 do
        local thread = Sim.take(waiting)
        starts[thread.rank + 1] = sim:emit(thread, "mpi_collective_begin")
      end
      local last = starts[1]
      for _, start in ipairs(starts) do
        last = start.ticks > last.ticks and start or last
        sim:emit(
          start.thread,
          "mpi_collective_end",
          { communicator = sim.run.world, bytes_sent = 2 }
        )
      end
      for _, start in ipairs(starts) do
        start.is["collective.last.start"], start.is["collective.bytes"] = last, 80
      end
    end
    sim:check({}):close()
  end
)

Sim.test("a probe finds the message that is received next", { ranks = 2 }, function(sim)
  local sender, receiver = sim.threads[1], sim.threads[2]
  for request = 1, 30 do
    local message = { communicator = sim.run.world, peer_rank = 1 }
    local send, name =
      sim:call(sender, "MPI_Send", "mpi_send", message), pick({ "MPI_Probe", "MPI_Iprobe" })
    local probes = math.random(0, 3)
    for i = 1, probes do
      local enter, leave = sim:enter(receiver, name), sim:leave(receiver, name)
      if name == "MPI_Probe" or i == probes then
        enter.is["visit.probed.send"], leave.is["visit.probed.send"] = send, send
      end
    end
    message.peer_rank, message.request_id = 0, request % 2 == 0 and request or nil
    if message.request_id then
      sim:call(receiver, "MPI_Irecv", "mpi_irecv_request", { request_id = request })
    end
    sim:call(receiver, "MPI_Wait", message.request_id and "mpi_irecv" or "mpi_recv", message)
  end
  sim:check({ "visit.probed.send" }):close()
end)
