local earl = require "earl"
local files = require "earl.files"
local format = require "earl.format"

local advice = "Gather the data in a buffer and move it in large pieces, or use collective I/O."

---Makes the time in the calls that hold a small operation, for MPI or for the other interfaces.
---@param pattern table
---@param is_mpi boolean
---@return earl.Pattern
local function time_in_calls(pattern, is_mpi)
  pattern.advice, pattern.on = advice, "io_small_operations"
  pattern.where = { ["region.operation"] = is_mpi and "^MPI_File_i?(read|write)" or "^file_io$" }
  pattern.tally = { at = "event", value = "event.visit.exclusive" }
  pattern.keep = { per = "call", largest = "first" }
  return earl.pattern(pattern)
end

---@param property table
---@return earl.PropertyDeclaration
local function many(property)
  property.needs, property.parameters = "io_small_operations", { threshold = 0.01, count = 100 }
  property.condition = function(facts)
    local limits = facts.parameters
    return facts.rest >= limits.threshold and facts:value("io_small_operations") >= limits.count
  end
  property.explain = function(facts)
    local count = format.count(facts:value("io_small_operations"))
    return ("The run makes %s small reads and writes."):format(count)
  end
  return earl.property(property)
end

return {
  earl.pattern {
    name = "io_small_operations",
    title = "Small File Operations",
    unit = "count",
    description = "Reads and writes of fewer than `bytes` that a process makes alone.",
    advice = advice,
    parameters = { bytes = 4096 },
    on = "io_operation_begin",
    where = function(parameters)
      local filter = files.operations()
      filter.bytes, filter.operation_flags = { min = 0, below = parameters.bytes }, { 0, 1 }
      return filter
    end,
    tally = {},
  },
  time_in_calls({
    name = "io_small_time",
    title = "Small File I/O",
    parent = "io_time",
    description = "Time in small reads and writes outside MPI.",
  }, false),
  time_in_calls({
    name = "mpi_io_small_time",
    title = "Small MPI File I/O",
    parent = "mpi_io_individual",
    description = "Time in MPI's small individual reads and writes.",
  }, true),
  many {
    name = "small_file_io",
    title = "Many Small File Operations",
    metric = "io_small_time",
    description = "At least `count` small operations take a notable part of the run.",
  },
  many {
    name = "small_mpi_file_io",
    title = "Many Small MPI File Operations",
    metric = "mpi_io_small_time",
    description = "The same in MPI.",
  },
}
