/* What producers call things: one row for each rule. doc/roles.md lists the operations. */
#include "store/rules.h"

// clang-format off

#define IN(PARADIGM) (UINT32_C(1) << EARL_PARADIGM_##PARADIGM)
#define AS(ROLE) (UINT64_C(1) << EARL_ROLE_##ROLE)
#define IS(RUNTIME, USE, CALL) {EARL_RUNTIME_##RUNTIME, EARL_USE_##USE, EARL_CALL_##CALL, 0}

enum { ANY = 0 };
#define OWN_NAME ""

#define MPI(pattern, USE, CALL) {IN(MPI), ANY, "MPI_", pattern, IS(MPI, USE, CALL), OWN_NAME}
#define MPI_MEETING(pattern, USE, CALL, OP) {IN(MPI), ANY, "MPI_", pattern, \
  {EARL_RUNTIME_MPI, EARL_USE_##USE, EARL_CALL_##CALL, EARL_OP_##OP}, OWN_NAME}
#define MPI_COLLECTIVE(blocking, immediate, USE, OP) MPI_MEETING(blocking, USE, COLLECTIVE, OP), \
  MPI_MEETING(immediate, USE, COLLECTIVE_START, OP)
#define MPI_NEIGHBOURS(name, OP) MPI_MEETING("Neighbor_" name, COMMUNICATION, NEIGHBOURS, OP), \
  MPI_MEETING("Ineighbor_" name, COMMUNICATION, NEIGHBOURS_START, OP)

#define OPENMP(roles, USE, CALL, operation) \
  {IN(OPENMP), roles, "", NULL, IS(OPENMP, USE, CALL), operation}

#define DEVICES (IN(CUDA) | IN(HIP) | IN(OPENCL) | IN(OPENACC) | IN(HMPP) | IN(OPENMP_TARGET))
/* CUDA's runtime and driver, and HIP, share their names but for the prefix. */
#define CUDA_LIKE(pattern, USE, CALL, operation) \
  {ANY, ANY, "", "(?:cuda|cu|hip)(?:" pattern ")(?:_v\\d+)?(?:_pt[sd][sz])?", \
   IS(DEVICE, USE, CALL), operation}
#define DEVICE_COLLECTIVE(pattern, OP, operation) \
  {DEVICES, AS(UNKNOWN) | AS(FUNCTION) | AS(KERNEL), "", "(?i)(?!triton_|acc_).*(?:" pattern ").*", \
   {EARL_RUNTIME_DEVICE, EARL_USE_COMMUNICATION, EARL_CALL_DEVICE_COLLECTIVE, EARL_OP_##OP}, operation}

const earl_rule_row earl_dialects[] = {
  /* The measurement itself. */
  {ANY, ANY, "TRACE BUFFER FLUSH", NULL, IS(MEASUREMENT, MEASUREMENT, OTHER), "buffer_flush"},
  {ANY, AS(ARTIFICIAL), "", "BUFFER FLUSH|flush_cupti_.*", IS(MEASUREMENT, MEASUREMENT, OTHER), "buffer_flush"},
  {IN(MEASUREMENT_SYSTEM), AS(FLUSH), "", NULL, IS(MEASUREMENT, MEASUREMENT, OTHER), "buffer_flush"},
  {ANY, AS(ARTIFICIAL), "MEASUREMENT OFF", NULL, IS(MEASUREMENT, MEASUREMENT, OTHER), NULL},
  {ANY, ANY, "EZTrace finalize", NULL, IS(MEASUREMENT, MEASUREMENT, OTHER), NULL},
  {ANY, AS(ARTIFICIAL), "", "COMPUTE IDLE|!\\$omp idle", IS(NONE, IDLE, OTHER), "idle"},
  {ANY, ANY, "<idle>", NULL, IS(NONE, IDLE, OTHER), "idle"},
  {ANY, AS(ARTIFICIAL), "WAIT FOR COMMAND QUEUE", NULL, IS(DEVICE, SYNCHRONISATION, STREAM_SYNC), "stream_sync"},
  {ANY, AS(ARTIFICIAL), "<waits for gloo>", NULL, IS(GLOO, COMMUNICATION, WAITING), "gloo_wait"},
  {ANY, AS(ARTIFICIAL), "<waits for autograd>", NULL, IS(NONE, IDLE, WAITING), "autograd_wait"},
  {ANY, AS(ARTIFICIAL), "", NULL, IS(NONE, WORK, FRAME), NULL},

  /* PyTorch. A send of gloo's lasts until its receive is posted. */
  {ANY, ANY, "ProfilerStep", "", IS(NONE, WORK, STEP), "step"},
  {ANY, ANY, "enumerate(DataLoader)#", NULL, IS(NONE, WORK, OTHER), "load_data"},
  {ANY, ANY, "aten::", "item|_local_scalar_dense|nonzero|is_nonzero|equal", IS(NONE, WORK, OTHER), "read_value"},
  {IN(NONE), ANY, "c10d::send", "", IS(NONE, WORK, SYNCHRONOUS_SEND), NULL},
  {IN(USER), ANY, "gloo:send", NULL, IS(GLOO, COMMUNICATION, OTHER), "send"},
  {IN(USER), ANY, "gloo:recv", NULL, IS(GLOO, COMMUNICATION, OTHER), "receive"},
  {IN(USER), ANY, "gloo:", NULL, IS(GLOO, COMMUNICATION, OTHER), "collective"},

  /* MPI. */
  MPI("Init|Init_thread", MANAGEMENT, INIT),
  MPI("Finalize", MANAGEMENT, FINALIZE),
  MPI("Ssend|Issend", COMMUNICATION, SYNCHRONOUS_SEND),
  MPI("[BR]send|Send|I[br]?send", COMMUNICATION, SEND),
  MPI("Recv|(Sendrecv|Isendrecv)(_replace)?", COMMUNICATION, RECEIVE),
  MPI("Mrecv|Imrecv", COMMUNICATION, MATCHED_RECEIVE),
  MPI("Wait|Waitany", COMMUNICATION, WAIT),
  MPI("Waitall|Waitsome", COMMUNICATION, WAIT_ALL),
  MPI("Test(any|all|some)?", COMMUNICATION, TEST),
  MPI("Probe", COMMUNICATION, PROBE),
  MPI("Mprobe", COMMUNICATION, MATCHED_PROBE),
  MPI("Iprobe", COMMUNICATION, IMMEDIATE_PROBE),
  MPI("Improbe", COMMUNICATION, IMMEDIATE_MATCHED_PROBE),
  MPI("Irecv|Start|Startall", COMMUNICATION, OTHER),
  MPI_COLLECTIVE("Barrier", "Ibarrier", SYNCHRONISATION, BARRIER),
  MPI_COLLECTIVE("Bcast", "Ibcast", COMMUNICATION, BCAST),
  MPI_COLLECTIVE("Gather", "Igather", COMMUNICATION, GATHER),
  MPI_COLLECTIVE("Gatherv", "Igatherv", COMMUNICATION, GATHERV),
  MPI_COLLECTIVE("Scatter", "Iscatter", COMMUNICATION, SCATTER),
  MPI_COLLECTIVE("Scatterv", "Iscatterv", COMMUNICATION, SCATTERV),
  MPI_COLLECTIVE("Allgather", "Iallgather", COMMUNICATION, ALLGATHER),
  MPI_COLLECTIVE("Allgatherv", "Iallgatherv", COMMUNICATION, ALLGATHERV),
  MPI_COLLECTIVE("Alltoall", "Ialltoall", COMMUNICATION, ALLTOALL),
  MPI_COLLECTIVE("Alltoallv", "Ialltoallv", COMMUNICATION, ALLTOALLV),
  MPI_COLLECTIVE("Alltoallw", "Ialltoallw", COMMUNICATION, ALLTOALLW),
  MPI_COLLECTIVE("Allreduce", "Iallreduce", COMMUNICATION, ALLREDUCE),
  MPI_COLLECTIVE("Reduce", "Ireduce", COMMUNICATION, REDUCE),
  MPI_COLLECTIVE("Reduce_scatter", "Ireduce_scatter", COMMUNICATION, REDUCE_SCATTER),
  MPI_COLLECTIVE("Reduce_scatter_block", "Ireduce_scatter_block", COMMUNICATION, REDUCE_SCATTER_BLOCK),
  MPI_COLLECTIVE("Scan", "Iscan", COMMUNICATION, SCAN),
  MPI_COLLECTIVE("Exscan", "Iexscan", COMMUNICATION, EXSCAN),
  MPI_NEIGHBOURS("allgather", ALLGATHER),
  MPI_NEIGHBOURS("allgatherv", ALLGATHERV),
  MPI_NEIGHBOURS("alltoall", ALLTOALL),
  MPI_NEIGHBOURS("alltoallv", ALLTOALLV),
  MPI_NEIGHBOURS("alltoallw", ALLTOALLW),
  MPI_MEETING("Comm_(dup|dup_with_info|create|split|split_type)|Intercomm_(create|merge)|Cart_(create|sub)|"
              "Graph_create|Dist_graph_create(_adjacent)?|Win_(create|allocate)(_dynamic|_shared)?",
              MANAGEMENT, HANDLE_COLLECTIVE, CREATE_HANDLE),
  MPI_MEETING("Win_free", MANAGEMENT, HANDLE_COLLECTIVE, DESTROY_HANDLE),
  MPI_MEETING("Win_fence", SYNCHRONISATION, HANDLE_COLLECTIVE, BARRIER),
  MPI("Win_start", SYNCHRONISATION, WINDOW_START),
  MPI("Win_post", SYNCHRONISATION, WINDOW_POST),
  MPI("Win_complete", SYNCHRONISATION, WINDOW_COMPLETE),
  MPI("Win_wait", SYNCHRONISATION, WINDOW_WAIT),
  MPI("Win_test", SYNCHRONISATION, WINDOW_TEST),
  MPI("Win_(un)?lock(_all)?", SYNCHRONISATION, WINDOW_SYNC),
  MPI("Win_(flush.*|sync)", SYNCHRONISATION, OTHER),
  MPI("Put|Get|Accumulate|Get_accumulate|R(put|get|accumulate|get_accumulate)|Fetch_and_op|Compare_and_swap",
      COMMUNICATION, OTHER),
  MPI_MEETING("File_open", IO, FILE_COLLECTIVE, CREATE_HANDLE),
  MPI_MEETING("File_close", IO, FILE_COLLECTIVE, DESTROY_HANDLE),
  MPI_MEETING("File_(set_(view|size|info|atomicity)|sync|preallocate|seek_shared|i?(read|write)_(all|at_all|ordered)(_begin)?)",
              IO, FILE_COLLECTIVE, BARRIER),
  MPI("File_.*", IO, OTHER),
  {IN(MPI), ANY, "MPI_", "[A-Z][a-z0-9_]*", IS(MPI, MANAGEMENT, OTHER), OWN_NAME},
  {IN(MPI), ANY, "", NULL, IS(MPI, COMMUNICATION, OTHER), NULL},

  /* SHMEM, and the other libraries with a global address space. */
  {ANY, ANY, "shmem_", "(barrier|sync|wait|fence|quiet|(set|clear|test)_lock).*", IS(SHMEM, SYNCHRONISATION, OTHER), OWN_NAME},
  {ANY, ANY, "shmem_", "(init|finalize|malloc|calloc|align|realloc|free|my_pe|n_pes).*", IS(SHMEM, MANAGEMENT, OTHER), OWN_NAME},
  {ANY, ANY, "shmem_", NULL, IS(SHMEM, COMMUNICATION, OTHER), OWN_NAME},
  {ANY, ANY, "sh", "malloc|memalign|realloc|free", IS(SHMEM, MANAGEMENT, OTHER), OWN_NAME},
  {ANY, ANY, "start_pes", "", IS(SHMEM, MANAGEMENT, OTHER), OWN_NAME},
  {IN(SHMEM) | IN(GASPI) | IN(UPC), ANY, "", NULL, IS(SHMEM, COMMUNICATION, OTHER), OWN_NAME},

  /* Files. */
  {ANY, AS(FILE_IO), "", NULL, IS(IO, IO, OTHER), "file_io"},
  {ANY, AS(FILE_IO_METADATA), "", NULL, IS(IO, IO, OTHER), "file_metadata"},
  {IN(NONE), AS(WRAPPER), "", "aio_.*|f(getpos|tello?)|p?select", IS(IO, IO, OTHER), "file_metadata"},

  /* OpenMP. A taskgroup has a barrier's role, but encloses the code of one thread. */
  {IN(OPENMP), ANY, "!$omp wait_", NULL, IS(OPENMP, SYNCHRONISATION, WAITING), "waiting"},
  {IN(OPENMP), ANY, "!$omp taskgroup", NULL, IS(OPENMP, WORK, TASKWAIT), "taskgroup"},
  {IN(OPENMP) | IN(OPENMP_TARGET), AS(TASK_WAIT) | AS(CODE), "!$omp target", NULL,
   IS(DEVICE, SYNCHRONISATION, DEVICE_SYNC), "target"},
  {ANY, AS(PARALLEL), "", NULL, IS(OPENMP, WORK, PARALLEL), "parallel"},
  OPENMP(AS(BARRIER), SYNCHRONISATION, TEAM_BARRIER, "barrier"),
  OPENMP(AS(IMPLICIT_BARRIER), SYNCHRONISATION, TEAM_BARRIER, "implicit_barrier"),
  OPENMP(AS(CRITICAL), SYNCHRONISATION, OTHER, "critical"),
  OPENMP(AS(ATOMIC), SYNCHRONISATION, OTHER, "atomic"),
  OPENMP(AS(ORDERED), SYNCHRONISATION, OTHER, "ordered"),
  OPENMP(AS(FLUSH), SYNCHRONISATION, OTHER, "flush"),
  {ANY, AS(TASK_WAIT), "", NULL, IS(OPENMP, SYNCHRONISATION, TASKWAIT), "taskwait"},
  {ANY, AS(TASK_CREATE), "", NULL, IS(OPENMP, MANAGEMENT, OTHER), "task_create"},
  OPENMP(AS(TASK) | AS(TASK_UNTIED), WORK, OTHER, "task"),
  {ANY, ANY, "omp_", "(un)?set_.*lock|test_.*lock", IS(OPENMP, SYNCHRONISATION, OTHER), OWN_NAME},
  {ANY, ANY, "omp_", ".*_lock(_with_hint)?", IS(OPENMP, MANAGEMENT, OTHER), OWN_NAME},
  {IN(OPENMP), AS(WRAPPER), "", NULL, IS(OPENMP, MANAGEMENT, OTHER), OWN_NAME},
  OPENMP(ANY, WORK, OTHER, NULL),

  /* Other threads. */
  {ANY, ANY, "pthread_cond_", "(timed|clock)?wait", IS(THREADS, SYNCHRONISATION, CONDITION_WAIT), OWN_NAME},
  {ANY, ANY, "pthread_cond_", "signal|broadcast", IS(THREADS, SYNCHRONISATION, CONDITION_SIGNAL), OWN_NAME},
  {ANY, ANY, "pthread_", "join|barrier_wait|(mutex|rwlock|spin)_.*lock", IS(THREADS, SYNCHRONISATION, OTHER), OWN_NAME},
  {ANY, ANY, "pthread_", "create|detach|exit|cancel|(mutex|cond|rwlock|spin|barrier)_.*", IS(THREADS, MANAGEMENT, OTHER), OWN_NAME},
  {IN(PTHREAD) | IN(WINTHREAD) | IN(QTTHREAD) | IN(ACETHREAD) | IN(TBBTHREAD), ~AS(FUNCTION), "", NULL,
   IS(THREADS, MANAGEMENT, OTHER), OWN_NAME},

  /* The host's calls to devices. */
  {DEVICES, AS(IMPLICIT_BARRIER), "", NULL, IS(DEVICE, SYNCHRONISATION, DEVICE_SYNC), "device_sync"},
  CUDA_LIKE("(Device|Ctx|Thread)Synchronize", SYNCHRONISATION, DEVICE_SYNC, "device_sync"),
  CUDA_LIKE("[A-Z]\\w*Synchronize", SYNCHRONISATION, STREAM_SYNC, "stream_sync"),
  CUDA_LIKE("(Ext|Module|ExtModule|Graph)?Launch\\w*", MANAGEMENT, LAUNCH, "launch"),
  CUDA_LIKE("Mem(cpy|set|Prefetch)\\w*Async", MANAGEMENT, COPY_START, "copy_start"),
  CUDA_LIKE("Memcpy\\w*", MANAGEMENT, COPY, "copy"),
  CUDA_LIKE("Free|MemFree", MANAGEMENT, COPY, "free"),
  {IN(OPENCL), ANY, "cl", "Finish|WaitForEvents", IS(DEVICE, SYNCHRONISATION, STREAM_SYNC), "stream_sync"},
  {IN(OPENCL), ANY, "clEnqueue", "NDRangeKernel|Task", IS(DEVICE, MANAGEMENT, LAUNCH), "launch"},
  {IN(OPENCL), ANY, "clEnqueue", "(Read|Write|Map).*", IS(DEVICE, MANAGEMENT, COPY), "copy"},
  {IN(OPENACC), ANY, "acc_wait", NULL, IS(DEVICE, SYNCHRONISATION, STREAM_SYNC), "stream_sync"},
  {IN(OPENMP_TARGET), AS(WRAPPER), "!$omp target submit", NULL, IS(DEVICE, MANAGEMENT, LAUNCH), "launch"},
  {IN(OPENACC) | IN(HMPP), ~(AS(KERNEL) | AS(DATA_TRANSFER)), "", NULL, IS(DEVICE, MANAGEMENT, OTHER), NULL},
  {DEVICES, AS(WRAPPER) | AS(ALLOCATE) | AS(DEALLOCATE) | AS(REALLOCATE), "", NULL, IS(DEVICE, MANAGEMENT, OTHER), NULL},

  /* On a device. A region with a device's paradigm and a function's role is a kernel on a stream,
   * and a range that the user marked, as with NVTX, on the host. */
  {DEVICES, AS(DATA_TRANSFER), "", NULL, IS(DEVICE, COMMUNICATION, TRANSFER), "transfer"},
  DEVICE_COLLECTIVE("(?<!sm)all_?reduce|cross_?device_?reduce", ALLREDUCE, "all_reduce"),
  DEVICE_COLLECTIVE("(?<!sm)all_?gather", ALLGATHER, "all_gather"),
  DEVICE_COLLECTIVE("(?<!sm)all_?to_?all", ALLTOALL, "all_to_all"),
  DEVICE_COLLECTIVE("reduce_?scatter", REDUCE_SCATTER, "reduce_scatter"),
  DEVICE_COLLECTIVE("[nr]ccl.*broadcast", BCAST, "broadcast"),
  DEVICE_COLLECTIVE("[nr]ccl", BARRIER, "collective"),
  {ANY, AS(KERNEL), "", NULL, IS(DEVICE, WORK, OTHER), "kernel"},
};

// clang-format on

const size_t earl_dialect_count = EARL_COUNT(earl_dialects);
