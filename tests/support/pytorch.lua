-- Writes traces as PyTorch's profiler does. Times are seconds, unless the run has another `unit`.

local P = {}
local Run, Rank = {}, {}
Run.__index, Rank.__index = Run, Rank

P.ALL_REDUCE = "ncclDevKernel_AllReduce_Sum_f32_RING_LL"
P.COMPUTE, P.NCCL, P.MAIN, P.AUTOGRAD, P.GLOO = 7, 20, 100, 101, 102

-- A table with `raw` stands for that text.
function P.json(value)
  if type(value) == "string" then return '"' .. value:gsub('["\\]', "\\%0") .. '"' end
  if type(value) ~= "table" then return tostring(value) end
  if value.raw then return value.raw end
  local parts = {}
  for key, item in pairs(value) do
    parts[math.type(key) and key or #parts + 1] = (math.type(key) and "" or P.json(key) .. ": ")
      .. P.json(item)
  end
  if value[1] ~= nil or #parts == 0 then return "[" .. table.concat(parts, ",\n") .. "]" end
  table.sort(parts)
  return "{" .. table.concat(parts, ", ") .. "}"
end

-- Options: `unit` in microseconds, `world_size`, and `groups` as lists of ranks.
function P.run(options)
  return setmetatable({ options = options or {}, ranks = {} }, Run)
end

function Run:rank(number)
  self.ranks[number] = self.ranks[number]
    or setmetatable(
      { events = {}, unit = self.options.unit or 1e6, correlation = 0, offset = 0 },
      Rank
    )
  return self.ranks[number]
end

function Run:text(number)
  local count, groups = 0, {}
  for _ in pairs(self.ranks) do
    count = count + 1
  end
  for i, ranks in ipairs(self.options.groups or {}) do
    groups[i] = { pg_name = tostring(i), ranks = ranks }
  end
  local info = { rank = number, world_size = self.options.world_size or count, pg_config = groups }
  return ('{"schemaVersion": 1, "distributedInfo": %s,\n"traceEvents": %s,\n"baseTimeNanoseconds": 1767189312000000000}'):format(
    P.json(info),
    P.json(self.ranks[number].events)
  )
end

function Run:write(folder)
  assert(os.execute(("mkdir -p '%s'"):format(folder)))
  for number in pairs(self.ranks) do
    local file <close> = assert(io.open(("%s/rank%d.json"):format(folder, number), "w"))
    file:write(self:text(number))
  end
  return folder
end

function Rank:time(value)
  return { raw = ("%.3f"):format(value * self.unit) }
end

function Rank:slice(category, name, from, to, args, tid)
  local on_device = category == "kernel" or category == "gpu_memcpy" or category == "cuda_sync"
  self.events[#self.events + 1] = {
    ph = "X",
    cat = category,
    name = name,
    pid = on_device and 0 or P.MAIN,
    tid = tid or self.thread or P.MAIN,
    ts = self:time(from + self.offset),
    dur = self:time(to - from),
    args = args,
  }
  return self
end

function Rank:range(name, from, to, args)
  return self:slice("user_annotation", name, from, to, args)
end

function Rank:op(name, from, to, args)
  return self:slice("cpu_op", name, from, to, args)
end

function Rank:call(name, from, to)
  self.correlation = self.correlation + 1
  return self:slice("cuda_runtime", name, from, to, { correlation = self.correlation })
end

-- Work for the latest call.
function Rank:work(name, from, to, stream, args)
  local all = { correlation = self.correlation }
  for key, value in pairs(args or {}) do
    all[key] = value
  end
  local category = name:find("^Memcpy") and "gpu_memcpy" or name:find(" Sync$") and "cuda_sync"
  category = category or name == "Stream Wait Event" and "cuda_sync" or "kernel"
  return self:slice(
    category,
    name,
    from,
    to,
    all,
    stream or (name:find("^nccl") and P.NCCL or P.COMPUTE)
  )
end

function Rank:kernel(name, launched, from, to, stream, args)
  return self:call("cudaLaunchKernel", launched, launched):work(name, from, to, stream, args)
end

-- A blocking collective of gloo's, which its thread runs from `from` to `to`.
function Rank:gloo(operation, from, to, root)
  local inputs = { "", "", tostring(root or ""), "0", "False", "-1" }
  self:op("c10d::" .. operation:gsub("_", "") .. "_", from, from, { ["Concrete Inputs"] = inputs })
  local shape = { ["Input Dims"] = { { 4, 8 } }, ["Input type"] = { "float" } }
  return self:slice("user_annotation", "gloo:" .. operation, from, to, shape, P.GLOO)
end

-- `kind` is "send" or "recv".
function Rank:message(kind, peer, from, to)
  local inputs = peer and { ["Concrete Inputs"] = { "", "", tostring(peer), "0" } }
  self:op(kind == "send" and "c10d::send" or "c10d::recv_", from, from, inputs)
  return self:range("gloo:" .. kind, from, to)
end

function Rank:flow(phase, id, time)
  self.events[#self.events + 1] = {
    ph = phase,
    cat = "fwdbwd",
    id = id,
    pid = P.MAIN,
    tid = self.thread or P.MAIN,
    ts = self:time(time + self.offset),
  }
  return self
end

-- Data-parallel training with a device, in milliseconds. In each step of 100 the last rank loads for
-- 50 and the others for 10; then come a forward kernel, a backward one, an all-reduce and .item().
function P.training(ranks, steps, options)
  local run = P.run(options or { unit = 1000 })
  for number = 0, ranks - 1 do
    local rank = run:rank(number)
    rank.offset = options and options.offsets and options.offsets[number] or 0
    for step = 1, steps do
      local start = 100 * (step - 1)
      local t, late = start + (number == ranks - 1 and 50 or 10), start + 80 + step % 3
      rank:range("ProfilerStep#" .. step, start, start + 100)
      rank:range("enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__", start, t)
      rank:op("aten::mm", t, t + 2, { ["Input Dims"] = { { 8, 4 }, { 4, 2 } } }):flow("s", step, t)
      rank:kernel("forward", t + 1, t + 1, t + 11)
      rank.thread = P.AUTOGRAD
      rank:op("autograd::engine::evaluate_function: MmBackward0", t + 3, t + 8)
      rank
        :op("MmBackward0", t + 4, t + 5)
        :flow("f", step, t + 4)
        :kernel("backward", t + 4.5, t + 11, t + 30)
      rank:op("c10d::allreduce_", t + 6, t + 7):call("cudaStreamWaitEvent", t + 6.1, t + 6.2)
      rank:kernel(P.ALL_REDUCE, t + 6.5, t + 30, late + 10)
      rank.thread = nil
      rank:op("aten::item", t + 9, late + 12):call("cudaStreamWaitEvent", t + 9, t + 9.1)
      rank
        :call("cudaMemcpyAsync", t + 9.2, t + 9.3)
        :work("Memcpy DtoH (Device -> Pinned)", late + 10, late + 11)
      rank:call("cudaStreamSynchronize", t + 10, late + 11)
    end
  end
  return run
end

-- A small run with everything that the reader knows.
function P.everything()
  local run = P.training(2, 3, { unit = 1000, groups = { { 0, 1 } } })
  for number = 0, 1 do
    local rank = run:rank(number)
    rank:slice("python_function", "train.py(3): main", 300, 400)
    rank:gloo("all_reduce", 300 + 5 * number, 310):gloo("broadcast", 311 + number, 315, 1)
    rank:message(number == 0 and "send" or "recv", 1 - number, 320 - number, 325)
    rank:call("cudaGraphLaunch", 330, 331):work("a", 331, 333):work("b", 332, 334)
    rank
      :call("cudaStreamSynchronize", 332, 335)
      :work("Stream Sync", 332, 335, P.COMPUTE, { stream = P.COMPUTE })
  end
  return run
end

return P
