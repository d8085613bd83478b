-- Locks, tasks, threads, I/O, epochs and kernels: a simulation runs them, and so knows every link.
local Sim = require "simulation"
local pick, take = Sim.pick, Sim.take

-- Sets a note on every record in a list.
local function note_all(records, field, value)
  for _, record in ipairs(records) do
    record.is[field] = value
  end
end

-- Runs `count` steps, each of a random thread, with the state of that thread's process.
local function interleave(sim, count, new_state, step)
  local states = {}
  for _ = 1, count do
    local thread = pick(sim.threads)
    states[thread.rank] = states[thread.rank] or new_state(thread.rank)
    step(thread, states[thread.rank])
  end
end

local function use_lock(sim, thread, lock)
  local fields = { model = lock.model, lock_id = lock.id }
  local prefix, holds = lock.model and "thread" or "omp", lock.holds
  if #holds > 0 and holds[1].thread ~= thread then return end
  if #holds == 0 or math.random(5) == 1 then -- A lock may nest.
    lock.order = lock.order + (#holds == 0 and 1 or 0)
    fields.order = lock.order
    local acquire = sim:emit(thread, prefix .. "_acquire_lock", fields)
    acquire.is.acquire, acquire.is.previous_holder = acquire, lock.released
    if lock.released then lock.released.is.next_holder = acquire end
    holds[#holds + 1], lock.released = acquire, nil
    return
  end
  fields.order = lock.order
  local acquire, release = table.remove(holds), sim:emit(thread, prefix .. "_release_lock", fields)
  release.is.acquire, release.is.previous_holder = acquire, acquire.is.previous_holder
  note_all({ acquire, release }, "release", release)
  if #holds == 0 then lock.released = release end
end

Sim.test(
  "a lock passes from holder to holder",
  { ranks = 2, threads = 3, ties = true },
  function(sim)
    interleave(sim, 600, function()
      local locks =
        { { id = 0, model = "openmp" }, { id = 0, model = "pthread" }, { id = 0 }, { id = 1 } }
      for _, lock in ipairs(locks) do
        lock.order, lock.holds = 0, {}
      end
      return locks
    end, function(thread, locks)
      use_lock(sim, thread, pick(locks))
    end)
    sim:check({ "acquire", "release", "previous_holder", "next_holder" }):close()
  end
)

local function run_task(sim, thread, state)
  local task = take(state.ready)
  local switch = sim:emit(thread, task.prefix .. "_task_switch", task.fields)
  switch.is.previous_switch, task.switch, task.start = task.switch, switch, task.start or switch
  table.insert(task.records, switch)
  if math.random(3) == 1 then
    table.insert(state.ready, task)
  else
    table.insert(task.records, sim:emit(thread, task.prefix .. "_task_complete", task.fields))
    note_all(task.records, "completion", task.records[#task.records])
    table.insert(state.free, task.number)
  end
  note_all(task.records, "creation", task.records[1])
  note_all(task.records, "start", task.start)
end

Sim.test("a task is followed from thread to thread", { ranks = 2, threads = 3 }, function(sim)
  local team = sim.run:comm_of("openmp", { sim.threads[1].at })
  interleave(sim, 200, function()
    return { ready = {}, free = {}, count = 0 }
  end, function(thread, state)
    if #state.ready > 0 and math.random(5) > 2 then return run_task(sim, thread, state) end
    state.count = state.count + 1
    local number = take(state.free) or state.count
    local task = { number = number, prefix = number % 3 == 0 and "omp" or "thread" }
    task.fields = task.prefix == "omp" and { task_id = number }
      or { communicator = team, creator_rank = number % 2, generation = number // 2 }
    task.records = { sim:emit(thread, task.prefix .. "_task_create", task.fields) }
    note_all(task.records, "creation", task.records[1])
    table.insert(state.ready, task)
  end)
  sim:check({ "creation", "start", "completion", "previous_switch" }):close()
end)

Sim.test("a thread stems from its creator", { threads = 6, ties = true }, function(sim)
  local contingent = sim.run:comm_of("pthread", { sim.threads[1].at })
  local unborn, sequence, works = table.move(sim.threads, 2, 6, 1, {}), 0, {}
  local function live(thread, stack)
    local work = sim:enter(thread, "work")
    work.stack = table.move(stack, 1, #stack, 1, {})
    table.insert(work.stack, work)
    table.insert(works, work)
    while #unborn > 0 and (#stack == 0 or math.random(2) == 1) do
      sequence = sequence + 1
      local child, fields = take(unborn), { communicator = contingent, sequence = sequence }
      local create = sim:emit(thread, "thread_create", fields)
      local begin = sim:emit(child, "thread_begin", fields)
      note_all({ create, begin }, "creation", create)
      note_all({ create, begin }, "start", begin)
      live(child, work.stack)
      local finish = sim:emit(child, "thread_end", fields)
      sim:emit(thread, "thread_wait", fields).is.awaited = finish
    end
    sim:leave(thread, "work")
  end
  live(sim.threads[1], {})
  local _ <close> = sim:check({ "creation", "start", "awaited" })
  for _, work in ipairs(works) do
    sim:expect(work, "inherited stack", work.event:inherited_stack(), work.stack)
  end
end)

local function use_file(sim, thread, file)
  local op, fields = thread.ops[file], { handle = file.handle, matching_id = 7 }
  local record
  if not file.creation or (file.users == 0 and math.random(6) == 1) then
    file.creation = sim:emit(
      thread,
      pick({ "io_create_handle", "io_duplicate_handle" }),
      { handle = file.handle }
    )
    record = file.creation
  elseif not op then -- All threads use the same id, as Score-P does for blocking calls.
    record = sim:emit(thread, "io_operation_begin", fields)
    record.is.posting, thread.ops[file], file.users = record, { record }, file.users + 1
  else
    local kind = pick({ "test", "issued", "complete", "cancelled" })
    record = sim:emit(thread, "io_operation_" .. kind, fields)
    record.is.posting, op[#op + 1] = op[1], record
    if kind:find("^c") then
      note_all(op, "completion", record)
      thread.ops[file], file.users = nil, file.users - 1
    end
  end
  record.is.creation = file.creation
end

Sim.test("an I/O operation knows its handle and its end", { ranks = 2, threads = 2 }, function(sim)
  local handles = { sim.run:define("io_handle", {}), sim.run:define("io_handle", {}) }
  interleave(sim, 300, function()
    return { { handle = handles[1], users = 0 }, { handle = handles[2], users = 0 } }
  end, function(thread, files)
    thread.ops = thread.ops or {}
    use_file(sim, thread, pick(files))
  end)
  sim:check({ "creation", "posting", "completion" }):close()
end)

-- Adds a few transfers to one of `targets`, and returns them.
local function transfer(sim, thread, window, targets)
  local transfers = {}
  for i = 1, #targets > 0 and math.random(0, 2) or 0 do
    local fields = { window = window, matching_id = math.random(2), peer_rank = pick(targets) }
    local start = sim:emit(thread, pick({ "rma_put", "rma_get", "rma_atomic" }), fields)
    start.is["peer.process"], fields.peer_rank = fields.peer_rank, nil
    local records = { start, sim:emit(thread, "rma_op_test", fields) }
    records[3] = sim:emit(thread, "rma_op_complete_non_blocking", fields)
    records[4] = sim:emit(thread, "rma_op_complete_remote", fields)
    note_all(records, "posting", start)
    note_all(records, "completion", records[3])
    note_all(records, "remote_completion", records[4])
    transfers[i] = start
  end
  return transfers
end

local function note_epoch(records, opening, transfers, closing)
  for _, list in ipairs({ records, transfers }) do
    note_all(list, "epoch", opening)
    note_all(list, "epoch_end", closing)
    note_all(list, "transfers", transfers)
  end
end

local function fence_all(sim, window)
  for _, thread in ipairs(sim.threads) do
    local opening = thread.fences[window]
    local transfers = opening and transfer(sim, thread, window, { 0, 1, 2 }) or {}
    sim:emit(thread, "rma_collective_begin")
    local fence = sim:emit(thread, "rma_collective_end", { operation = "barrier", window = window })
    if opening then
      note_epoch({}, opening, transfers, fence)
      opening.is.epoch_end, fence.is.epoch, fence.is.transfers = fence, opening, transfers
    end
    thread.fences[window] = fence
  end
end

-- One round in which random origins access random targets.
local function synchronise_groups(sim, window)
  local targets, origins, calls = { {}, {}, {} }, { {}, {}, {} }, {}
  for pair = 0, 8 do
    if math.random(2) == 1 then
      table.insert(targets[pair // 3 + 1], pair % 3)
      table.insert(origins[pair % 3 + 1], pair // 3)
    end
  end
  for i, thread in ipairs(sim.threads) do
    local function sync(name, ranks)
      local fields = { window = window, group = sim.run:group(ranks) }
      calls[name .. thread.rank] = sim:call(thread, "MPI_Win_" .. name, "rma_group_sync", fields)
      return calls[name .. thread.rank]
    end
    local post, start = sync("post", origins[i]), sync("start", targets[i])
    local transfers = transfer(sim, thread, window, targets[i])
    local complete, wait = sync("complete", targets[i]), sync("wait", origins[i])
    note_epoch({ start, complete }, start, transfers, complete)
    note_epoch({ post, wait }, post, {}, wait)
  end
  for name, other in pairs({ start = "post", post = "start", complete = "wait", wait = "complete" }) do
    for i, ranks in ipairs((name == "start" or name == "complete") and targets or origins) do
      local partners = {}
      for n, rank in ipairs(ranks) do
        partners[n] = calls[other .. rank]
      end
      calls[name .. i - 1].is.partners = partners
    end
  end
end

-- `holds` lists the window's earlier ones. A hold without a target is on all of them.
local function hold_lock(sim, window, holds)
  local thread, target = pick(sim.threads), math.random(5) > 1 and math.random(0, 2) or nil
  local hold = { target = target, exclusive = target and math.random(2) == 1 }
  local fields = { window = window, peer_rank = target }
  fields.lock_type = hold.exclusive and "exclusive" or "shared"
  local records = {}
  for i, kind in ipairs(pick({ { "request" }, { "acquire" }, { "request", "acquire" } })) do
    records[i] = sim:emit(thread, "rma_" .. kind .. "_lock", fields)
  end
  local transfers = transfer(sim, thread, window, { target or 1 })
  hold.release = sim:emit(thread, "rma_release_lock", { window = window, peer_rank = target })
  table.insert(records, hold.release)
  note_epoch(records, records[1], transfers, hold.release)
  note_all(records, "acquire", records[1])
  note_all(records, "release", hold.release)
  note_all(records, "peer.process", target)
  for _, earlier in ipairs(holds) do
    local overlaps = not target or not earlier.target or target == earlier.target
    if overlaps and (hold.exclusive or earlier.exclusive) then
      note_all(records, "previous_holder", earlier.release)
    end
  end
  table.insert(holds, hold)
end

Sim.test("one-sided transfers lie in epochs, whose calls match", { ranks = 3 }, function(sim)
  local holds = { [sim.run:window()] = {}, [sim.run:window()] = {} }
  for _, thread in ipairs(sim.threads) do
    thread.fences = {}
  end
  for _ = 1, 60 do
    local window = math.random(0, 1)
    pick({ fence_all, synchronise_groups, hold_lock, hold_lock, hold_lock })(
      sim,
      window,
      holds[window]
    )
  end
  sim
    :check({
      "epoch",
      "epoch_end",
      "transfers",
      "partners",
      "acquire",
      "release",
      "previous_holder",
      "posting",
      "completion",
      "remote_completion",
      "peer.process",
    })
    :close()
end)

Sim.test("a kernel follows from the launch at its call site", {}, function(sim)
  local host, site =
    sim.threads[1], sim.run:define("parameter", { name = "callsite id", type = "uint64" })
  local stream = { at = sim.run:stream(0), rank = 0, number = 1, records = {} }
  sim.threads[2] = stream
  local queued = { {}, {}, {} }
  local function visit(thread, name, value)
    return sim:call(thread, name, "parameter_unsigned_int", { parameter = site, value = value })
  end
  for _ = 1, 20 do
    local value = math.random(2)
    table.insert(queued[value], visit(host, "hipLaunchKernel", value))
  end
  for value = 2, 1, -1 do
    for _, launch in ipairs(queued[value]) do
      local kernel = visit(stream, "saxpy", value)
      launch.is["visit.kernel.enter"], kernel.is["visit.launch.enter"] = kernel.call, launch.call
    end
  end
  visit(host, "hipLaunchKernel", 3)
  local ambiguous = visit(host, "hipLaunchKernel", 3)
  visit(stream, "saxpy", 3)
  local _ <close> = sim:check({})
  sim:expect(ambiguous, "kernel", ambiguous.event.visit.kernel, nil)
end)
