-- Tells a region's paradigm and role from its name, as a measurement system would set them.

---Lua patterns and the role that each implies. The first match counts.
---@type table<string, string[][]>
local roles = {
  mpi = {
    { "^MPI_I?[Bb]arrier", "barrier" },
    { "^MPI_File_.*read", "file_io" },
    { "^MPI_File_.*write", "file_io" },
    { "^MPI_File_", "file_io_metadata" },
    { "[Aa]ccumulate$", "atomic" },
    { "^MPI_Fetch_and_op", "atomic" },
    { "^MPI_Compare_and_swap", "atomic" },
    { "^MPI_R?[Pp]ut$", "rma" },
    { "^MPI_R?[Gg]et$", "rma" },
    { "^MPI_I?[Aa]ll[rgt]", "coll_all2all" },
    { "^MPI_I?[Rr]educe_scatter", "coll_all2all" },
    { "^MPI_I?[Bb]cast", "coll_one2all" },
    { "^MPI_I?[Ss]catter", "coll_one2all" },
    { "^MPI_I?[Rr]educe$", "coll_all2one" },
    { "^MPI_I?[Gg]ather", "coll_all2one" },
    { "[Ss]can$", "coll_other" },
    { "[Ss]end", "point2point" },
    { "[Rr]ecv", "point2point" },
    { "[Pp]robe", "point2point" },
    { "^MPI_Start", "point2point" },
  },
  openmp = {
    { "implicit barrier", "implicit_barrier" },
    { "barrier", "barrier" },
    { "parallel", "parallel" },
    { "critical sblock", "critical_sblock" },
    { "critical", "critical" },
    { "atomic", "atomic" },
    { "ordered sblock", "ordered_sblock" },
    { "ordered", "ordered" },
    { "create task", "task_create" },
    { "taskwait", "task_wait" },
    { "task", "task" },
    { "single", "single" },
    { "master", "master" },
    { " for", "loop" },
    { " do", "loop" },
    { "^omp_", "wrapper" },
  },
  pthread = { { "_create$", "thread_create" }, { "_join$", "thread_wait" }, { "", "wrapper" } },
  shmem = { { "barrier", "barrier" }, { "put", "rma" }, { "get", "rma" }, { "atomic", "atomic" } },
  none = { { "read", "file_io" }, { "write", "file_io" }, { "", "file_io_metadata" } },
}

local paradigms = {
  { "^MPI_", "mpi" },
  { "^!%$omp", "openmp" },
  { "^omp_", "openmp" },
  { "^pthread_", "pthread" },
  { "^shmem_", "shmem" },
  { "^cu%u", "cuda" },
  { "^cuda%u", "cuda" },
  { "^hip%u", "hip" },
  { "^cl%u", "opencl" },
  { "^[fp]?read$", "none" },
  { "^[fp]?write$", "none" },
  { "^f?open$", "none" },
  { "^f?close$", "none" },
}

---@param name string
---@param rules? string[][]
---@return string?
local function first_match(name, rules)
  for _, rule in ipairs(rules or {}) do
    if name:find(rule[1]) then return rule[2] end
  end
end

---@param name string
---@param on_device? boolean Whether a device runs it, which makes it a kernel.
---@return string paradigm
---@return string role
return function(name, on_device)
  if on_device then return "cuda", "function" end
  local paradigm = first_match(name, paradigms) or "user"
  local is_wrapper = paradigm == "cuda" or paradigm == "hip" or paradigm == "opencl"
  return paradigm, first_match(name, roles[paradigm]) or is_wrapper and "wrapper" or "function"
end
