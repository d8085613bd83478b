-- The POP efficiencies. In a hybrid run, each OpenMP part is what MPI's leaves of the whole.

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
---@field [string] number In a hybrid run, the same with "mpi_" or "omp_" in front.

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

---@param figures earl.Efficiency
---@param prefix string
---@param times earl.native.Times
---@param ideal? number
local function add_factors(figures, prefix, times, ideal)
  local length, mean = figures.to - figures.from, times.sum / times.count
  local most = math.min(times.max, length) -- Seconds are rounded, and ticks were not.
  figures[prefix .. "parallel_efficiency"] = math.min(mean, most) / length
  figures[prefix .. "load_balance"] = math.min(mean, most) / most
  figures[prefix .. "communication_efficiency"] = most / length
  if not ideal then return end
  ideal = math.max(most, math.min(ideal, length))
  figures[prefix .. "serialisation_efficiency"] = most / ideal
  figures[prefix .. "transfer_efficiency"] = ideal / length
end

---Returns the efficiencies of a window; none if it holds no useful work.
---@param trace earl.Trace
---@param from number
---@param to number
---@param replays boolean Whether to split communication, which takes a replay.
---@return earl.Efficiency
function efficiency.measure(trace, from, to, replays)
  local useful, outside_mpi = native.useful_time(trace, from, to)
  local length = select(3, native.windows(trace))
  local figures =
    { from = math.max(0, math.min(from, length)), to = math.max(0, math.min(to, length)) }
  if useful.max == 0 then return figures end
  local ideal = replays and native.ideal_runtime(trace, from, to) or nil
  add_factors(figures, "", useful, ideal)
  if outside_mpi.count < 2 or useful.count == outside_mpi.count or outside_mpi.max == 0 then
    return figures
  end
  add_factors(figures, "mpi_", outside_mpi, ideal)
  for i = 1, 3 do
    local name = factors[i][1]
    figures["omp_" .. name] = figures[name] / figures["mpi_" .. name]
  end
  return figures
end

return efficiency
