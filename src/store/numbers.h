/* OTF2's enumerations, which the store keeps whatever format a trace came in. Each list is in the
 * order of its numbers, from 0, and gives a constant and the name that users see. */
#pragma once

#include <stdbool.h>

// clang-format off

#define EARL_COLLECTIVE_OPS(X) \
  X(BARRIER, barrier) X(BCAST, bcast) X(GATHER, gather) X(GATHERV, gatherv) X(SCATTER, scatter) \
  X(SCATTERV, scatterv) X(ALLGATHER, allgather) X(ALLGATHERV, allgatherv) X(ALLTOALL, alltoall) \
  X(ALLTOALLV, alltoallv) X(ALLTOALLW, alltoallw) X(ALLREDUCE, allreduce) X(REDUCE, reduce) \
  X(REDUCE_SCATTER, reduce_scatter) X(SCAN, scan) X(EXSCAN, exscan) \
  X(REDUCE_SCATTER_BLOCK, reduce_scatter_block) X(CREATE_HANDLE, create_handle) \
  X(DESTROY_HANDLE, destroy_handle) X(ALLOCATE, allocate) X(DEALLOCATE, deallocate) \
  X(CREATE_HANDLE_AND_ALLOCATE, create_handle_and_allocate) \
  X(DESTROY_HANDLE_AND_DEALLOCATE, destroy_handle_and_deallocate)

#define EARL_PARADIGMS(X) \
  X(UNKNOWN, unknown) X(USER, user) X(COMPILER, compiler) X(OPENMP, openmp) X(MPI, mpi) \
  X(CUDA, cuda) X(MEASUREMENT_SYSTEM, measurement_system) X(PTHREAD, pthread) X(HMPP, hmpp) \
  X(OMPSS, ompss) X(HARDWARE, hardware) X(GASPI, gaspi) X(UPC, upc) X(SHMEM, shmem) \
  X(WINTHREAD, winthread) X(QTTHREAD, qtthread) X(ACETHREAD, acethread) X(TBBTHREAD, tbbthread) \
  X(OPENACC, openacc) X(OPENCL, opencl) X(MTAPI, mtapi) X(SAMPLING, sampling) X(NONE, none) \
  X(HIP, hip) X(KOKKOS, kokkos) X(OPENMP_TARGET, openmp_target)

#define EARL_REGION_ROLES(X) \
  X(UNKNOWN, unknown) X(FUNCTION, function) X(WRAPPER, wrapper) X(LOOP, loop) X(CODE, code) \
  X(PARALLEL, parallel) X(SECTIONS, sections) X(SECTION, section) X(WORKSHARE, workshare) \
  X(SINGLE, single) X(SINGLE_SBLOCK, single_sblock) X(MASTER, master) X(CRITICAL, critical) \
  X(CRITICAL_SBLOCK, critical_sblock) X(ATOMIC, atomic) X(BARRIER, barrier) \
  X(IMPLICIT_BARRIER, implicit_barrier) X(FLUSH, flush) X(ORDERED, ordered) \
  X(ORDERED_SBLOCK, ordered_sblock) X(TASK, task) X(TASK_CREATE, task_create) \
  X(TASK_WAIT, task_wait) X(COLL_ONE2ALL, coll_one2all) X(COLL_ALL2ONE, coll_all2one) \
  X(COLL_ALL2ALL, coll_all2all) X(COLL_OTHER, coll_other) X(FILE_IO, file_io) \
  X(POINT2POINT, point2point) X(RMA, rma) X(DATA_TRANSFER, data_transfer) \
  X(ARTIFICIAL, artificial) X(THREAD_CREATE, thread_create) X(THREAD_WAIT, thread_wait) \
  X(TASK_UNTIED, task_untied) X(ALLOCATE, allocate) X(DEALLOCATE, deallocate) \
  X(REALLOCATE, reallocate) X(FILE_IO_METADATA, file_io_metadata) X(CANCEL, cancel) \
  X(KERNEL, kernel)

#define EARL_AS_OP(NAME, name) EARL_OP_##NAME,
typedef enum { EARL_COLLECTIVE_OPS(EARL_AS_OP) EARL_OP_COUNT } earl_collective_op;
#define EARL_AS_PARADIGM(NAME, name) EARL_PARADIGM_##NAME,
typedef enum { EARL_PARADIGMS(EARL_AS_PARADIGM) EARL_PARADIGM_COUNT } earl_paradigm;
#define EARL_AS_ROLE(NAME, name) EARL_ROLE_##NAME,
typedef enum { EARL_REGION_ROLES(EARL_AS_ROLE) EARL_ROLE_COUNT } earl_region_role;

// clang-format on

/** Whether no member of such an operation can finish before all have started. */
static inline bool earl_op_synchronises(unsigned op) {
  return op == EARL_OP_BARRIER || (op >= EARL_OP_ALLGATHER && op <= EARL_OP_ALLREDUCE) ||
         op == EARL_OP_REDUCE_SCATTER || op == EARL_OP_REDUCE_SCATTER_BLOCK;
}

enum { EARL_OP_FIRST_ON_HANDLE = EARL_OP_CREATE_HANDLE };
enum { EARL_GROUP_COMM_LOCATIONS = 4, EARL_GROUP_COMM_GROUP = 5, EARL_GROUP_COMM_SELF = 6 };
enum { EARL_LOCATION_THREAD = 1, EARL_LOCATION_STREAM = 2, EARL_LOCATION_METRIC = 3 };
enum { EARL_LOCATION_GROUP_PROCESS = 1, EARL_LOCATION_GROUP_ACCELERATOR = 2 };
enum { EARL_GROUP_GLOBAL_MEMBERS = 1 };
enum { EARL_MEASUREMENT_ON = 1, EARL_MEASUREMENT_OFF = 2 };
enum { EARL_LOCK_EXCLUSIVE = 0 };

/* The types of attributes, properties and counters. All from STRING on are references. */
enum {
  EARL_VALUE_UINT64 = 4,
  EARL_VALUE_INT8,
  EARL_VALUE_INT16,
  EARL_VALUE_INT32,
  EARL_VALUE_INT64,
  EARL_VALUE_FLOAT,
  EARL_VALUE_DOUBLE,
  EARL_VALUE_STRING,
  EARL_VALUE_ATTRIBUTE,
  EARL_VALUE_LOCATION,
  EARL_VALUE_FIRST_REFERENCE = EARL_VALUE_STRING
};

/* On an intercommunicator, the root and the rest of its group record these in place of a rank. */
#define EARL_ROOT_SELF (UINT32_MAX - 1)
#define EARL_ROOT_IN_OWN_GROUP (UINT32_MAX - 2)
