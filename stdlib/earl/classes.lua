-- Sorts the calls of MPI, OpenMP and POSIX threads into the classes of the profile. Some producers
-- give a region no paradigm or a meaningless role, so the name decides first, then the events inside
-- it, and then the role.

local core = require "earl.core"

local M = {}

---Pairs of a class and the Lua patterns of the names in it, of which the first that matches counts.
---@alias earl.NameRules string[][]

---@type earl.NameRules
local mpi_names = {
  { "mpi_init_exit", "init", "init_thread", "initialized", "finalize", "finalized" },
  { "mpi_mgmt_comm", "comm_.*", "intercomm_.*", "cart.*", "graph.*", "dist_graph_.*" },
  { "mpi_mgmt_comm", "dims_.*", "topo_.*" },
  { "mpi_rma_sync_active", "win_fence", "win_post", "win_start", "win_complete", "win_wait" },
  { "mpi_rma_sync_active", "win_test" },
  { "mpi_rma_sync_passive", "win_lock.*", "win_unlock.*", "win_flush.*", "win_sync" },
  { "mpi_mgmt_win", "win_.*" },
  { "mpi_rma_communication", "r?put", "r?get", "r?accumulate", "r?get_accumulate" },
  { "mpi_rma_communication", "fetch_and_op", "compare_and_swap" },
  { "mpi_io_collective", "file_i?read.*_all.*", "file_read_ordered.*" },
  { "mpi_io_collective", "file_i?write.*_all.*", "file_write_ordered.*" },
  { "mpi_io_individual", "file_i?read.*", "file_i?write.*" },
  { "mpi_mgmt_file", "file_.*" },
  { "mpi_point2point", "wait", "waitall", "waitany", "waitsome" },
  { "mpi_point2point", "test", "testall", "testany", "testsome" },
  { "mpi_point2point", "i?[bsr]?send", "i?m?recv", "i?sendrecv.*", "i?m?probe" },
  { "mpi_sync_collective", "i?barrier" },
  { "mpi_collective", "i?bcast", "i?gatherv?", "i?scatterv?", "i?allgatherv?", "i?alltoall[vw]?" },
  { "mpi_collective", "i?allreduce", "i?reduce", "i?reduce_scatter.*", "i?scan", "i?exscan" },
}

local mpi_roles = {
  barrier = "mpi_sync_collective",
  coll_one2all = "mpi_collective",
  coll_all2one = "mpi_collective",
  coll_all2all = "mpi_collective",
  coll_other = "mpi_collective",
  point2point = "mpi_point2point",
  rma = "mpi_rma_communication",
  atomic = "mpi_rma_communication",
}

local openmp_roles = {
  barrier = "omp_ebarrier",
  implicit_barrier = "omp_ibarrier",
  critical = "omp_critical",
  atomic = "omp_critical",
  ordered = "omp_ordered",
}

---@type earl.NameRules
local thread_names = {
  { "omp_lock_api", "omp_.*_lock" },
  { "pthread_management", "pthread_create", "pthread_join", "pthread_detach" },
  { "pthread_management", "pthread_exit", "pthread_cancel" },
  { "pthread_lock_api", "pthread_mutex_.*" },
  { "pthread_conditional", "pthread_cond_.*" },
}

---@param rules earl.NameRules
---@return fun(name: string): string|false
local function by_name(rules)
  local known = {}
  return function(name)
    if known[name] ~= nil then return known[name] end
    known[name] = false
    for _, rule in ipairs(rules) do
      for i = 2, #rule do
        known[name] = known[name] or name:find("^" .. rule[i] .. "$") and rule[1] or false
      end
    end
    return known[name]
  end
end

local mpi_class, thread_class = by_name(mpi_names), by_name(thread_names)

---A function of the user's that holds messages itself stands for the MPI call that its producer left
---out, but only if it calls nothing.
---@param path earl.Callpath
---@param region earl.Region
---@return string|false
local function classify_mpi(path, region)
  local inside = path.holds_messages and "mpi_point2point"
  local collective = path.holds_collectives and "mpi_collective"
  if not region.is_mpi then
    return (inside or collective) and #path.children == 0 and (inside or collective)
  end
  local name = path.name:lower():match("^p?mpi_(.-)_*$") or ""
  if name:find("^start") then return "mpi" end -- Scalasca gives MPI_Start no class either.
  return mpi_class(name) or inside or mpi_roles[region.role] or collective or "mpi"
end

---@param path earl.Callpath
---@return string|false
local function classify(path)
  local region, name = path.region, path.name
  if not region then return false end
  local class = classify_mpi(path, region)
    or region.paradigm == "openmp" and openmp_roles[region.role]
  return class or (name:find("^omp_") or name:find("^pthread_")) and thread_class(name) or false
end

---Returns the class of the call in which a path ends, such as "mpi_point2point", "omp_critical" or
---just "mpi"; false for computation.
---@param path earl.Callpath
---@return string|false
function M.of(path)
  local cache, id = core.cache(core.owner(path)), core.id(path)
  cache.classes = cache.classes or {}
  if cache.classes[id] == nil then cache.classes[id] = classify(path) end
  return cache.classes[id]
end

---Filters that let C pass over the call paths which cannot be in a paradigm's classes.
local candidates = {
  mpi = {
    any = { { ["region.is_mpi"] = true }, { holds_messages = true }, { holds_collectives = true } },
  },
  omp = { any = { { ["region.paradigm"] = "openmp" }, { name = "^omp_" } } },
  pthread = { name = "^pthread_" },
}

---Completes a declaration as the metric for the time in the class of its name. The class "mpi" holds
---all of MPI's.
---@param metric earl.MetricDeclaration
---@return earl.MetricDeclaration
function M.time(metric)
  local name = metric.name
  metric.of, metric.where = "execution", candidates[name:match("^%a+")]
  metric.class = function(path)
    local class = M.of(path)
    return class == name or name == "mpi" and class and class:find("^mpi")
  end
  return core.earl.metric(metric)
end

---Returns the filter for the call paths that end in an MPI call whose name, less "MPI_", matches.
---@param calls string A PCRE2 pattern.
---@return table
function M.mpi_calls(calls)
  return { ["region.is_mpi"] = true, name = M.mpi_name(calls) }
end

---Returns a PCRE2 pattern for those calls' whole names, in the spelling of C or Fortran.
---@param calls string
---@return string
function M.mpi_name(calls)
  return "(?i)^P?MPI_(" .. calls .. ")_*$"
end

return M
