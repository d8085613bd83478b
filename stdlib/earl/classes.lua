-- Sorts the operations of MPI, OpenMP and POSIX threads into the classes of the metric tree.

local earl = require "earl"

local M = {}

---Each class with the Lua patterns of its operations. The first that matches counts.
local classes = {
  { "mpi_init_exit", "MPI_Init", "MPI_Init_thread", "MPI_Initialized", "MPI_Finalized?" },
  { "mpi_mgmt_comm", "MPI_Comm_.*", "MPI_Intercomm_.*", "MPI_Cart.*", "MPI_Graph.*" },
  { "mpi_mgmt_comm", "MPI_Dist_graph_.*", "MPI_Dims_.*", "MPI_Topo_.*" },
  { "mpi_rma_sync_active", "MPI_Win_fence", "MPI_Win_post", "MPI_Win_start", "MPI_Win_complete" },
  { "mpi_rma_sync_active", "MPI_Win_wait", "MPI_Win_test" },
  { "mpi_rma_sync_passive", "MPI_Win_u?n?lock.*", "MPI_Win_flush.*", "MPI_Win_sync" },
  { "mpi_mgmt_win", "MPI_Win_.*" },
  { "mpi_rma_communication", "MPI_R?[Pp]ut", "MPI_R?[Gg]et", "MPI_.*[Aa]ccumulate" },
  { "mpi_rma_communication", "MPI_Fetch_and_op", "MPI_Compare_and_swap" },
  { "mpi_io_collective", "MPI_File_i?read.*_all.*", "MPI_File_read_ordered.*" },
  { "mpi_io_collective", "MPI_File_i?write.*_all.*", "MPI_File_write_ordered.*" },
  { "mpi_io_individual", "MPI_File_i?read.*", "MPI_File_i?write.*" },
  { "mpi_mgmt_file", "MPI_File_.*" },
  { "mpi_point2point", "MPI_Wait%l*", "MPI_Test%l*", "MPI_%a*[Ss]end", "MPI_%a*[Rr]ecv" },
  {
    "mpi_point2point",
    "MPI_%a*endrecv_replace",
    "MPI_%a*[Ss]end_init",
    "MPI_%a*[Rr]ecv_init",
    "MPI_%a*[Pp]robe",
  },
  { "mpi_sync_collective", "MPI_I?[Bb]arrier" },
  {
    "mpi_collective",
    "MPI_I?[Bb]cast",
    "MPI_%a*[Gg]atherv?",
    "MPI_I?[Ss]catterv?",
    "MPI_%a*[Ss]can",
  },
  { "mpi_collective", "MPI_I?[Aa]lltoall[vw]?", "MPI_%a*[Rr]educe", "MPI_I?[Rr]educe_scatter.*" },
  { "mpi_collective", "MPI_I?[Nn]eighbor_.*" },
  { "mpi", "MPI_Start%l*" }, -- Scalasca gives these no class either.
  { "omp_ebarrier", "barrier" },
  { "omp_ibarrier", "implicit_barrier" },
  { "omp_critical", "critical", "atomic" },
  { "omp_ordered", "ordered" },
  { "omp_lock_api", "omp_.*_lock" },
  { "pthread_management", "pthread_create", "pthread_join", "pthread_detach" },
  { "pthread_management", "pthread_exit", "pthread_cancel" },
  { "pthread_lock_api", "pthread_mutex_.*" },
  { "pthread_conditional", "pthread_cond_.*" },
}

---@type table<string, string|false>
local class_of = setmetatable({}, {
  __index = function(known, operation)
    known[operation] = false
    for _, class in ipairs(classes) do
      for i = 2, #class do
        known[operation] = known[operation]
          or operation:find("^" .. class[i] .. "$") and class[1]
          or false
      end
    end
    return known[operation]
  end,
})

---An MPI call of no known class takes that of the records inside it.
---@param path earl.Callpath
---@return string|false
local function classify(path)
  return class_of[path.operation or ""]
    or path.holds_messages and "mpi_point2point"
    or path.holds_collectives and "mpi_collective"
end

local runtimes = { mpi = "mpi", omp = "openmp", pthread = "threads" }

---Completes a declaration as the metric for the time in the class of its name. The class "mpi" holds
---all of MPI's.
---@param metric earl.MetricDeclaration
---@return earl.MetricDeclaration
function M.time(metric)
  local name = metric.name
  metric.of, metric.where = "execution", { runtime = runtimes[name:match("^%a+")] }
  metric.class = name ~= "mpi" and function(path)
    return classify(path) == name
  end or nil
  return earl.metric(metric)
end

---Returns a PCRE2 pattern for the operations of some MPI calls.
---@param calls string A pattern for their names, less "MPI_".
---@return string
function M.mpi(calls)
  return "(?i)^MPI_(" .. calls .. ")$"
end

---Returns the filter for the call paths that end in such a call.
---@param calls string
---@return table
function M.mpi_calls(calls)
  return { ["region.operation"] = M.mpi(calls) }
end

return M
