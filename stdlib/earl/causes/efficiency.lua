-- The POP efficiencies, from the account. In a hybrid run, each OpenMP part is what MPI's leaves of
-- the whole. Those of devices follow TALP's model.

local native = require "earl.native.replay"

local efficiency = {}

---@class earl.Efficiency
---@field from number The start of the window, in seconds since the first event.
---@field to number Its end.
---@field parallel_efficiency? number The mean share of the window that a thread spends on useful work.
---@field load_balance? number The mean useful time over the greatest.
---@field communication_efficiency? number The greatest useful time over the window's length.
---@field serialisation_efficiency? number The greatest useful time over the length on an instant network.
---@field transfer_efficiency? number The length on an instant network over the real one.
---@field [string] number In a hybrid run, the same with "mpi_" or "omp_" in front; with devices, those that start with "device_".

local factors = {
  { "parallel_efficiency", "Parallel efficiency" },
  { "load_balance", "Load balance" },
  { "communication_efficiency", "Communication efficiency" },
  { "serialisation_efficiency", "Serialisation efficiency" },
  { "transfer_efficiency", "Transfer efficiency" },
}

---The figures, each before those that it is the product of.
---@type earl.Column[]
efficiency.columns = {}
for _, part in ipairs({ { "", "", 5 }, { "mpi_", "MPI ", 5 }, { "omp_", "OpenMP ", 3 } }) do
  for i = 1, part[3] do
    local title = part[2] == "" and factors[i][2] or part[2] .. factors[i][2]:lower()
    table.insert(
      efficiency.columns,
      { key = part[1] .. factors[i][1], title = title, unit = "ratio" }
    )
  end
end

for _, factor in ipairs({
  { "offload_efficiency", "offload efficiency" },
  { "parallel_efficiency", "parallel efficiency" },
  { "load_balance", "load balance" },
  { "communication_efficiency", "communication efficiency" },
  { "orchestration_efficiency", "orchestration efficiency" },
}) do
  table.insert(
    efficiency.columns,
    { key = "device_" .. factor[1], title = "Device " .. factor[2], unit = "ratio" }
  )
end

---@param figures earl.Efficiency
---@param prefix string
---@param mean number Of the useful time.
---@param most number
---@param length number
---@param ideal? number
local function add_factors(figures, prefix, mean, most, length, ideal)
  most = math.min(most, length) -- Seconds are rounded, and ticks were not.
  figures[prefix .. "parallel_efficiency"] = math.min(mean, most) / length
  figures[prefix .. "load_balance"] = math.min(mean, most) / most
  figures[prefix .. "communication_efficiency"] = most / length
  if not ideal then return end
  ideal = math.max(most, math.min(ideal, length))
  figures[prefix .. "serialisation_efficiency"] = most / ideal
  figures[prefix .. "transfer_efficiency"] = ideal / length
end

---@param trace earl.Trace
---@return boolean
local function uses_openmp(trace)
  return #trace:visits({ ["region.runtime"] = "openmp" }):head(1) > 0
end

---@param figures earl.Efficiency
---@param trace earl.Trace
---@param account earl.native.Account
local function add_devices(figures, trace, account)
  local host, device = account.host.lines, account.device
  local on_host = host.useful + (uses_openmp(trace) and account.in_openmp + host.idle or 0)
  if on_host + account.in_device_calls > 0 then
    figures.device_offload_efficiency = on_host / (on_host + account.in_device_calls)
  end
  local mean, length = device.lines.useful / device.count, device.lines.total / device.count
  if length == 0 then return end
  figures.device_parallel_efficiency = mean / length
  figures.device_orchestration_efficiency = math.min(1, device.most_busy / length)
  if device.most_useful == 0 then return end
  figures.device_load_balance = math.min(1, mean / device.most_useful)
  figures.device_communication_efficiency = math.min(1, device.most_useful / device.most_busy)
end

---Returns the efficiencies of an account's window; none of the host's if it holds no useful work.
---@param trace earl.Trace
---@param account earl.native.Account
---@param replays boolean Whether to split communication, which takes a replay.
---@param length? number That of the account of a region, in which each thread has another time.
---@return earl.Efficiency
function efficiency.measure(trace, account, replays, length)
  local figures, host, outside =
    { from = account.from, to = account.to }, account.host, account.outside_mpi
  if account.device.count > 0 then add_devices(figures, trace, account) end
  if host.most_useful == 0 then return figures end
  length = length or host.lines.total / host.count
  local unrecorded = account.to - account.from - length
  local ideal = replays
      and (account.ideal or native.ideal_runtime(trace, account.from, account.to)) - unrecorded
    or nil
  add_factors(figures, "", host.lines.useful / host.count, host.most_useful, length, ideal)
  if
    outside.count < 2
    or host.count == outside.count
    or outside.most == 0
    or account.in_mpi == 0
  then
    return figures
  end
  add_factors(figures, "mpi_", outside.sum / outside.count, outside.most, length, ideal)
  for i = 1, uses_openmp(trace) and 3 or 0 do
    local name = factors[i][1]
    figures["omp_" .. name] = figures[name] / figures["mpi_" .. name]
  end
  return figures
end

return efficiency
