/* The kinds of event and definition, and their fields: the tables that drive the readers, the
 * writer and the event model. Fields stand in the order of OTF2's records. */
#pragma once

#include "base/util.h"
#include "store/numbers.h"

// clang-format off

/* X(KIND, OTF2 record, name). The order is that of OTF2's record numbers, from 10. */
#define EARL_RECORDS(X) \
  X(BUFFER_FLUSH, BufferFlush, buffer_flush) \
  X(MEASUREMENT_ON_OFF, MeasurementOnOff, measurement_on_off) \
  X(ENTER, Enter, enter) \
  X(LEAVE, Leave, leave) \
  X(MPI_SEND, MpiSend, mpi_send) \
  X(MPI_ISEND, MpiIsend, mpi_isend) \
  X(MPI_ISEND_COMPLETE, MpiIsendComplete, mpi_isend_complete) \
  X(MPI_IRECV_REQUEST, MpiIrecvRequest, mpi_irecv_request) \
  X(MPI_RECV, MpiRecv, mpi_recv) \
  X(MPI_IRECV, MpiIrecv, mpi_irecv) \
  X(MPI_REQUEST_TEST, MpiRequestTest, mpi_request_test) \
  X(MPI_REQUEST_CANCELLED, MpiRequestCancelled, mpi_request_cancelled) \
  X(MPI_COLLECTIVE_BEGIN, MpiCollectiveBegin, mpi_collective_begin) \
  X(MPI_COLLECTIVE_END, MpiCollectiveEnd, mpi_collective_end) \
  X(OMP_FORK, OmpFork, omp_fork) \
  X(OMP_JOIN, OmpJoin, omp_join) \
  X(OMP_ACQUIRE_LOCK, OmpAcquireLock, omp_acquire_lock) \
  X(OMP_RELEASE_LOCK, OmpReleaseLock, omp_release_lock) \
  X(OMP_TASK_CREATE, OmpTaskCreate, omp_task_create) \
  X(OMP_TASK_SWITCH, OmpTaskSwitch, omp_task_switch) \
  X(OMP_TASK_COMPLETE, OmpTaskComplete, omp_task_complete) \
  X(METRIC, Metric, metric) \
  X(PARAMETER_STRING, ParameterString, parameter_string) \
  X(PARAMETER_INT, ParameterInt, parameter_int) \
  X(PARAMETER_UNSIGNED_INT, ParameterUnsignedInt, parameter_unsigned_int) \
  X(RMA_WIN_CREATE, RmaWinCreate, rma_win_create) \
  X(RMA_WIN_DESTROY, RmaWinDestroy, rma_win_destroy) \
  X(RMA_COLLECTIVE_BEGIN, RmaCollectiveBegin, rma_collective_begin) \
  X(RMA_COLLECTIVE_END, RmaCollectiveEnd, rma_collective_end) \
  X(RMA_GROUP_SYNC, RmaGroupSync, rma_group_sync) \
  X(RMA_REQUEST_LOCK, RmaRequestLock, rma_request_lock) \
  X(RMA_ACQUIRE_LOCK, RmaAcquireLock, rma_acquire_lock) \
  X(RMA_TRY_LOCK, RmaTryLock, rma_try_lock) \
  X(RMA_RELEASE_LOCK, RmaReleaseLock, rma_release_lock) \
  X(RMA_SYNC, RmaSync, rma_sync) \
  X(RMA_WAIT_CHANGE, RmaWaitChange, rma_wait_change) \
  X(RMA_PUT, RmaPut, rma_put) \
  X(RMA_GET, RmaGet, rma_get) \
  X(RMA_ATOMIC, RmaAtomic, rma_atomic) \
  X(RMA_OP_COMPLETE_BLOCKING, RmaOpCompleteBlocking, rma_op_complete_blocking) \
  X(RMA_OP_COMPLETE_NON_BLOCKING, RmaOpCompleteNonBlocking, rma_op_complete_non_blocking) \
  X(RMA_OP_TEST, RmaOpTest, rma_op_test) \
  X(RMA_OP_COMPLETE_REMOTE, RmaOpCompleteRemote, rma_op_complete_remote) \
  X(THREAD_FORK, ThreadFork, thread_fork) \
  X(THREAD_JOIN, ThreadJoin, thread_join) \
  X(THREAD_TEAM_BEGIN, ThreadTeamBegin, thread_team_begin) \
  X(THREAD_TEAM_END, ThreadTeamEnd, thread_team_end) \
  X(THREAD_ACQUIRE_LOCK, ThreadAcquireLock, thread_acquire_lock) \
  X(THREAD_RELEASE_LOCK, ThreadReleaseLock, thread_release_lock) \
  X(THREAD_TASK_CREATE, ThreadTaskCreate, thread_task_create) \
  X(THREAD_TASK_SWITCH, ThreadTaskSwitch, thread_task_switch) \
  X(THREAD_TASK_COMPLETE, ThreadTaskComplete, thread_task_complete) \
  X(THREAD_CREATE, ThreadCreate, thread_create) \
  X(THREAD_BEGIN, ThreadBegin, thread_begin) \
  X(THREAD_WAIT, ThreadWait, thread_wait) \
  X(THREAD_END, ThreadEnd, thread_end) \
  X(CALLING_CONTEXT_ENTER, CallingContextEnter, calling_context_enter) \
  X(CALLING_CONTEXT_LEAVE, CallingContextLeave, calling_context_leave) \
  X(CALLING_CONTEXT_SAMPLE, CallingContextSample, calling_context_sample) \
  X(IO_CREATE_HANDLE, IoCreateHandle, io_create_handle) \
  X(IO_DESTROY_HANDLE, IoDestroyHandle, io_destroy_handle) \
  X(IO_DUPLICATE_HANDLE, IoDuplicateHandle, io_duplicate_handle) \
  X(IO_SEEK, IoSeek, io_seek) \
  X(IO_CHANGE_STATUS_FLAGS, IoChangeStatusFlags, io_change_status_flags) \
  X(IO_DELETE_FILE, IoDeleteFile, io_delete_file) \
  X(IO_OPERATION_BEGIN, IoOperationBegin, io_operation_begin) \
  X(IO_OPERATION_TEST, IoOperationTest, io_operation_test) \
  X(IO_OPERATION_ISSUED, IoOperationIssued, io_operation_issued) \
  X(IO_OPERATION_COMPLETE, IoOperationComplete, io_operation_complete) \
  X(IO_OPERATION_CANCELLED, IoOperationCancelled, io_operation_cancelled) \
  X(IO_ACQUIRE_LOCK, IoAcquireLock, io_acquire_lock) \
  X(IO_RELEASE_LOCK, IoReleaseLock, io_release_lock) \
  X(IO_TRY_LOCK, IoTryLock, io_try_lock) \
  X(PROGRAM_BEGIN, ProgramBegin, program_begin) \
  X(PROGRAM_END, ProgramEnd, program_end) \
  X(NON_BLOCKING_COLLECTIVE_REQUEST, NonBlockingCollectiveRequest, non_blocking_collective_request) \
  X(NON_BLOCKING_COLLECTIVE_COMPLETE, NonBlockingCollectiveComplete, non_blocking_collective_complete) \
  X(COMM_CREATE, CommCreate, comm_create) \
  X(COMM_DESTROY, CommDestroy, comm_destroy)

/* F(field type, name). Two records go on after these fields. A Metric has its values' 64 bits, and
 * then their OTF2 types, four to a field, the first in the lowest byte. A ProgramBegin has the
 * string ids of its arguments. */
#define EARL_FIELDS_BufferFlush(F) F(TICKS, stop_ticks)
#define EARL_FIELDS_MeasurementOnOff(F) F(MEASUREMENT_MODE, mode)
#define EARL_FIELDS_Enter(F) F(REGION, recorded_region)
#define EARL_FIELDS_Leave(F) F(REGION, recorded_region)
#define EARL_FIELDS_MpiSend(F) F(RANK, peer_rank) F(COMM, communicator) F(U32, tag) F(U64, bytes)
#define EARL_FIELDS_MpiIsend(F) F(RANK, peer_rank) F(COMM, communicator) F(U32, tag) F(U64, bytes) \
  F(U64, request_id)
#define EARL_FIELDS_MpiIsendComplete(F) F(U64, request_id)
#define EARL_FIELDS_MpiIrecvRequest(F) F(U64, request_id)
#define EARL_FIELDS_MpiRecv(F) F(RANK, peer_rank) F(COMM, communicator) F(U32, tag) F(U64, bytes)
#define EARL_FIELDS_MpiIrecv(F) F(RANK, peer_rank) F(COMM, communicator) F(U32, tag) F(U64, bytes) \
  F(U64, request_id)
#define EARL_FIELDS_MpiRequestTest(F) F(U64, request_id)
#define EARL_FIELDS_MpiRequestCancelled(F) F(U64, request_id)
#define EARL_FIELDS_MpiCollectiveBegin(F)
#define EARL_FIELDS_MpiCollectiveEnd(F) F(COLLECTIVE_OP, operation) F(COMM, communicator) \
  F(RANK, root_rank) F(U64, bytes_sent) F(U64, bytes_received)
#define EARL_FIELDS_OmpFork(F) F(U32, threads)
#define EARL_FIELDS_OmpJoin(F)
#define EARL_FIELDS_OmpAcquireLock(F) F(U32, lock_id) F(U32, order)
#define EARL_FIELDS_OmpReleaseLock(F) F(U32, lock_id) F(U32, order)
#define EARL_FIELDS_OmpTaskCreate(F) F(U64, task_id)
#define EARL_FIELDS_OmpTaskSwitch(F) F(U64, task_id)
#define EARL_FIELDS_OmpTaskComplete(F) F(U64, task_id)
#define EARL_FIELDS_Metric(F) F(METRIC, metric) F(U8, value_count)
#define EARL_FIELDS_ParameterString(F) F(PARAMETER, parameter) F(STRING, text)
#define EARL_FIELDS_ParameterInt(F) F(PARAMETER, parameter) F(I64, value)
#define EARL_FIELDS_ParameterUnsignedInt(F) F(PARAMETER, parameter) F(U64, value)
#define EARL_FIELDS_RmaWinCreate(F) F(RMA_WIN, window)
#define EARL_FIELDS_RmaWinDestroy(F) F(RMA_WIN, window)
#define EARL_FIELDS_RmaCollectiveBegin(F)
#define EARL_FIELDS_RmaCollectiveEnd(F) F(COLLECTIVE_OP, operation) F(U32, sync_level) \
  F(RMA_WIN, window) F(RANK, root_rank) F(U64, bytes_sent) F(U64, bytes_received)
#define EARL_FIELDS_RmaGroupSync(F) F(U32, sync_level) F(RMA_WIN, window) F(GROUP, group)
#define EARL_FIELDS_RmaRequestLock(F) F(RMA_WIN, window) F(RANK, peer_rank) F(U64, lock_id) \
  F(LOCK_TYPE, lock_type)
#define EARL_FIELDS_RmaAcquireLock(F) F(RMA_WIN, window) F(RANK, peer_rank) F(U64, lock_id) \
  F(LOCK_TYPE, lock_type)
#define EARL_FIELDS_RmaTryLock(F) F(RMA_WIN, window) F(RANK, peer_rank) F(U64, lock_id) \
  F(LOCK_TYPE, lock_type)
#define EARL_FIELDS_RmaReleaseLock(F) F(RMA_WIN, window) F(RANK, peer_rank) F(U64, lock_id)
#define EARL_FIELDS_RmaSync(F) F(RMA_WIN, window) F(RANK, peer_rank) F(RMA_SYNC_TYPE, sync_type)
#define EARL_FIELDS_RmaWaitChange(F) F(RMA_WIN, window)
#define EARL_FIELDS_RmaPut(F) F(RMA_WIN, window) F(RANK, peer_rank) F(U64, bytes) \
  F(U64, matching_id)
#define EARL_FIELDS_RmaGet(F) F(RMA_WIN, window) F(RANK, peer_rank) F(U64, bytes) \
  F(U64, matching_id)
#define EARL_FIELDS_RmaAtomic(F) F(RMA_WIN, window) F(RANK, peer_rank) \
  F(RMA_ATOMIC_TYPE, operation) F(U64, bytes_sent) F(U64, bytes_received) F(U64, matching_id)
#define EARL_FIELDS_RmaOpCompleteBlocking(F) F(RMA_WIN, window) F(U64, matching_id)
#define EARL_FIELDS_RmaOpCompleteNonBlocking(F) F(RMA_WIN, window) F(U64, matching_id)
#define EARL_FIELDS_RmaOpTest(F) F(RMA_WIN, window) F(U64, matching_id)
#define EARL_FIELDS_RmaOpCompleteRemote(F) F(RMA_WIN, window) F(U64, matching_id)
#define EARL_FIELDS_ThreadFork(F) F(PARADIGM, model) F(U32, threads)
#define EARL_FIELDS_ThreadJoin(F) F(PARADIGM, model)
#define EARL_FIELDS_ThreadTeamBegin(F) F(COMM, communicator)
#define EARL_FIELDS_ThreadTeamEnd(F) F(COMM, communicator)
#define EARL_FIELDS_ThreadAcquireLock(F) F(PARADIGM, model) F(U32, lock_id) F(U32, order)
#define EARL_FIELDS_ThreadReleaseLock(F) F(PARADIGM, model) F(U32, lock_id) F(U32, order)
#define EARL_FIELDS_ThreadTaskCreate(F) F(COMM, communicator) F(RANK, creator_rank) \
  F(U32, generation)
#define EARL_FIELDS_ThreadTaskSwitch(F) F(COMM, communicator) F(RANK, creator_rank) \
  F(U32, generation)
#define EARL_FIELDS_ThreadTaskComplete(F) F(COMM, communicator) F(RANK, creator_rank) \
  F(U32, generation)
#define EARL_FIELDS_ThreadCreate(F) F(COMM, communicator) F(U64, sequence)
#define EARL_FIELDS_ThreadBegin(F) F(COMM, communicator) F(U64, sequence)
#define EARL_FIELDS_ThreadWait(F) F(COMM, communicator) F(U64, sequence)
#define EARL_FIELDS_ThreadEnd(F) F(COMM, communicator) F(U64, sequence)
#define EARL_FIELDS_CallingContextEnter(F) F(CALLING_CONTEXT, context) F(U32, unwind_distance)
#define EARL_FIELDS_CallingContextLeave(F) F(CALLING_CONTEXT, context)
#define EARL_FIELDS_CallingContextSample(F) F(CALLING_CONTEXT, context) F(U32, unwind_distance) \
  F(INTERRUPT_GENERATOR, generator)
#define EARL_FIELDS_IoCreateHandle(F) F(IO_HANDLE, handle) F(IO_ACCESS_MODE, mode) \
  F(U32, creation_flags) F(U32, status_flags)
#define EARL_FIELDS_IoDestroyHandle(F) F(IO_HANDLE, handle)
#define EARL_FIELDS_IoDuplicateHandle(F) F(IO_HANDLE, old_handle) F(IO_HANDLE, handle) \
  F(U32, status_flags)
#define EARL_FIELDS_IoSeek(F) F(IO_HANDLE, handle) F(I64, requested_offset) \
  F(IO_SEEK_OPTION, whence) F(U64, offset)
#define EARL_FIELDS_IoChangeStatusFlags(F) F(IO_HANDLE, handle) F(U32, status_flags)
#define EARL_FIELDS_IoDeleteFile(F) F(IO_PARADIGM, io_paradigm) F(IO_FILE, file)
#define EARL_FIELDS_IoOperationBegin(F) F(IO_HANDLE, handle) F(IO_OPERATION_MODE, mode) \
  F(U32, operation_flags) F(U64, bytes) F(U64, matching_id)
#define EARL_FIELDS_IoOperationTest(F) F(IO_HANDLE, handle) F(U64, matching_id)
#define EARL_FIELDS_IoOperationIssued(F) F(IO_HANDLE, handle) F(U64, matching_id)
#define EARL_FIELDS_IoOperationComplete(F) F(IO_HANDLE, handle) F(U64, bytes) F(U64, matching_id)
#define EARL_FIELDS_IoOperationCancelled(F) F(IO_HANDLE, handle) F(U64, matching_id)
#define EARL_FIELDS_IoAcquireLock(F) F(IO_HANDLE, handle) F(LOCK_TYPE, lock_type)
#define EARL_FIELDS_IoReleaseLock(F) F(IO_HANDLE, handle) F(LOCK_TYPE, lock_type)
#define EARL_FIELDS_IoTryLock(F) F(IO_HANDLE, handle) F(LOCK_TYPE, lock_type)
#define EARL_FIELDS_ProgramBegin(F) F(STRING, program) F(U32, argument_count)
#define EARL_FIELDS_ProgramEnd(F) F(I64, exit_status)
#define EARL_FIELDS_NonBlockingCollectiveRequest(F) F(U64, request_id)
#define EARL_FIELDS_NonBlockingCollectiveComplete(F) F(COLLECTIVE_OP, operation) \
  F(COMM, communicator) F(RANK, root_rank) F(U64, bytes_sent) F(U64, bytes_received) \
  F(U64, request_id)
#define EARL_FIELDS_CommCreate(F) F(COMM, communicator)
#define EARL_FIELDS_CommDestroy(F) F(COMM, communicator)

/* X(KIND, name, whether OTF2 gives it an id, field type of the list that follows its fields).
 * OTF2 records that share their ids are one kind here, with the other's fields undefined:
 * MetricClass and MetricInstance, Comm and InterComm (whose common communicator is the parent),
 * IoRegularFile and IoDirectory. A PROPERTY is any of OTF2's property records or a
 * CallpathParameter; its key is a string id, or else the paradigm's property number or the
 * parameter's id. An IO_PARADIGM's properties are PROPERTY definitions too. */
#define EARL_DEFINITIONS(X) \
  X(STRING, string, true, NONE) \
  X(ATTRIBUTE, attribute, true, NONE) \
  X(PARADIGM, paradigm, false, NONE) \
  X(IO_PARADIGM, io_paradigm, true, NONE) \
  X(SYSTEM_NODE, system_node, true, NONE) \
  X(SYSTEM_DOMAIN, system_domain, false, NONE) \
  X(LOCATION_GROUP, location_group, true, NONE) \
  X(LOCATION, location, true, NONE) \
  X(REGION, region, true, NONE) \
  X(CALLSITE, callsite, true, NONE) \
  X(RECORDED_PATH, recorded_path, true, NONE) \
  X(GROUP, group, true, U64) \
  X(COUNTER, counter, true, NONE) \
  X(METRIC, metric, true, COUNTER) \
  X(METRIC_RECORDER, metric_recorder, false, NONE) \
  X(COMM, communicator, true, NONE) \
  X(PARAMETER, parameter, true, NONE) \
  X(RMA_WIN, window, true, NONE) \
  X(DIMENSION, dimension, true, NONE) \
  X(TOPOLOGY, topology, true, DIMENSION) \
  X(COORDINATE, coordinate, false, U32) \
  X(SOURCE_POSITION, source_position, true, NONE) \
  X(CALLING_CONTEXT, calling_context, true, NONE) \
  X(INTERRUPT_GENERATOR, interrupt_generator, true, NONE) \
  X(IO_FILE, io_file, true, NONE) \
  X(IO_HANDLE, io_handle, true, NONE) \
  X(IO_HANDLE_STATE, io_handle_state, false, NONE) \
  X(PROPERTY, property, false, NONE)

#define EARL_DEF_FIELDS_STRING(F) F(U64, text_offset)
#define EARL_DEF_FIELDS_ATTRIBUTE(F) F(STRING, name) F(STRING, description) F(VALUE_TYPE, type)
#define EARL_DEF_FIELDS_PARADIGM(F) F(PARADIGM, paradigm) F(STRING, name) F(PARADIGM_CLASS, class)
#define EARL_DEF_FIELDS_IO_PARADIGM(F) F(STRING, identification) F(STRING, name) \
  F(IO_PARADIGM_CLASS, class) F(U32, flags)
#define EARL_DEF_FIELDS_SYSTEM_NODE(F) F(STRING, name) F(STRING, class) F(SYSTEM_NODE, parent)
#define EARL_DEF_FIELDS_SYSTEM_DOMAIN(F) F(SYSTEM_NODE, node) F(DOMAIN, domain)
#define EARL_DEF_FIELDS_LOCATION_GROUP(F) F(STRING, name) F(LOCATION_GROUP_TYPE, type) \
  F(SYSTEM_NODE, node) F(LOCATION_GROUP, creator)
#define EARL_DEF_FIELDS_LOCATION(F) F(STRING, name) F(LOCATION_TYPE, type) F(U64, declared_events) \
  F(LOCATION_GROUP, group)
#define EARL_DEF_FIELDS_REGION(F) F(STRING, name) F(STRING, canonical_name) F(STRING, description) \
  F(REGION_ROLE, role) F(PARADIGM, paradigm) F(U32, flags) F(STRING, file) F(U32, line) \
  F(U32, end_line)
#define EARL_DEF_FIELDS_CALLSITE(F) F(STRING, file) F(U32, line) F(REGION, entered_region) \
  F(REGION, left_region)
#define EARL_DEF_FIELDS_RECORDED_PATH(F) F(RECORDED_PATH, parent) F(REGION, region)
#define EARL_DEF_FIELDS_GROUP(F) F(STRING, name) F(GROUP_TYPE, type) F(PARADIGM, paradigm) \
  F(U32, flags)
#define EARL_DEF_FIELDS_COUNTER(F) F(STRING, name) F(STRING, description) F(METRIC_TYPE, source) \
  F(METRIC_MODE, mode) F(VALUE_TYPE, type) F(BASE, base) F(I64, exponent) F(STRING, unit)
#define EARL_DEF_FIELDS_METRIC(F) F(METRIC_OCCURRENCE, occurrence) F(RECORDER_KIND, recorder_kind) \
  F(METRIC, class) F(LOCATION, recorder) F(METRIC_SCOPE, scope_type) F(U64, scope_id)
#define EARL_DEF_FIELDS_METRIC_RECORDER(F) F(METRIC, metric) F(LOCATION, recorder)
#define EARL_DEF_FIELDS_COMM(F) F(STRING, name) F(GROUP, group) F(COMM, parent) F(U32, flags) \
  F(GROUP, other_group)
#define EARL_DEF_FIELDS_PARAMETER(F) F(STRING, name) F(PARAMETER_TYPE, type)
#define EARL_DEF_FIELDS_RMA_WIN(F) F(STRING, name) F(COMM, communicator) F(U32, flags)
#define EARL_DEF_FIELDS_DIMENSION(F) F(STRING, name) F(U32, size) F(FLAG, periodic)
#define EARL_DEF_FIELDS_TOPOLOGY(F) F(STRING, name) F(COMM, communicator)
#define EARL_DEF_FIELDS_COORDINATE(F) F(TOPOLOGY, topology) F(RANK, rank)
#define EARL_DEF_FIELDS_SOURCE_POSITION(F) F(STRING, file) F(U32, line)
#define EARL_DEF_FIELDS_CALLING_CONTEXT(F) F(REGION, region) F(SOURCE_POSITION, position) \
  F(CALLING_CONTEXT, parent)
#define EARL_DEF_FIELDS_INTERRUPT_GENERATOR(F) F(STRING, name) F(GENERATOR_MODE, mode) \
  F(BASE, base) F(I64, exponent) F(U64, period)
#define EARL_DEF_FIELDS_IO_FILE(F) F(STRING, name) F(SYSTEM_NODE, scope) F(FLAG, is_directory)
#define EARL_DEF_FIELDS_IO_HANDLE(F) F(STRING, name) F(IO_FILE, file) F(IO_PARADIGM, io_paradigm) \
  F(U32, flags) F(COMM, communicator) F(IO_HANDLE, parent)
#define EARL_DEF_FIELDS_IO_HANDLE_STATE(F) F(IO_HANDLE, handle) F(IO_ACCESS_MODE, mode) \
  F(U32, status_flags)
#define EARL_DEF_FIELDS_PROPERTY(F) F(U8, owner_kind) F(U64, owner_id) F(U32, key) \
  F(VALUE_TYPE, type) F(U64, value)

/* Field types. Plain ones are X(TYPE, bytes). A RANK counts in a communicator, and a FLAG is 0 or 1.
 * All bits set means "undefined" in a RANK or a reference. */
#define EARL_PLAIN_TYPES(X) \
  X(NONE, 0) X(FLAG, 1) X(U8, 1) X(U32, 4) X(U64, 8) X(I64, 8) X(RANK, 4) X(TICKS, 8)

/* References hold the id of a definition of the same name: X(TYPE, bytes). */
#define EARL_REFERENCE_TYPES(X) X(STRING, 4) X(ATTRIBUTE, 4) X(IO_PARADIGM, 1) X(SYSTEM_NODE, 4) \
  X(LOCATION_GROUP, 4) X(LOCATION, 8) X(REGION, 4) X(CALLSITE, 4) X(RECORDED_PATH, 4) X(GROUP, 4) \
  X(COUNTER, 4) X(METRIC, 4) X(COMM, 4) X(PARAMETER, 4) X(RMA_WIN, 4) X(DIMENSION, 4) \
  X(TOPOLOGY, 4) X(SOURCE_POSITION, 4) X(CALLING_CONTEXT, 4) X(INTERRUPT_GENERATOR, 4) \
  X(IO_FILE, 4) X(IO_HANDLE, 4)

/* Enumerations take one byte, and hold OTF2's numbers: X(TYPE). */
#define EARL_ENUM_TYPES(X) X(MEASUREMENT_MODE) X(COLLECTIVE_OP) X(LOCK_TYPE) X(RMA_SYNC_TYPE) \
  X(RMA_ATOMIC_TYPE) X(PARADIGM) X(IO_ACCESS_MODE) X(IO_SEEK_OPTION) X(IO_OPERATION_MODE) \
  X(VALUE_TYPE) X(PARADIGM_CLASS) X(IO_PARADIGM_CLASS) X(DOMAIN) X(LOCATION_GROUP_TYPE) \
  X(LOCATION_TYPE) X(REGION_ROLE) X(GROUP_TYPE) X(METRIC_TYPE) X(METRIC_MODE) X(BASE) \
  X(METRIC_OCCURRENCE) X(RECORDER_KIND) X(METRIC_SCOPE) X(PARAMETER_TYPE) X(GENERATOR_MODE)

#define EARL_AS_KIND(KIND, ...) EARL_KIND_##KIND,
typedef enum { EARL_KIND_UNKNOWN, EARL_RECORDS(EARL_AS_KIND) EARL_KIND_COUNT } earl_kind;

#define EARL_AS_DEF(KIND, ...) EARL_DEF_##KIND,
typedef enum { EARL_DEFINITIONS(EARL_AS_DEF) EARL_DEF_COUNT } earl_def_kind;

#define EARL_AS_FIELD_TYPE(TYPE, ...) EARL_FIELD_##TYPE,
typedef enum {
  EARL_PLAIN_TYPES(EARL_AS_FIELD_TYPE)
  EARL_REFERENCE_TYPES(EARL_AS_FIELD_TYPE)
  EARL_ENUM_TYPES(EARL_AS_FIELD_TYPE)
  EARL_FIELD_TYPE_COUNT
} earl_field_type;

/* Structures of one byte per field, whose offsets number the fields. */
#define EARL_AS_BYTE(TYPE, name) char name;
#define EARL_AS_RECORD_LAYOUT(KIND, Record, name) \
  struct earl_layout_##Record { EARL_FIELDS_##Record(EARL_AS_BYTE) char end_; };
#define EARL_AS_DEF_LAYOUT(KIND, ...) \
  struct earl_layout_##KIND { EARL_DEF_FIELDS_##KIND(EARL_AS_BYTE) char end_; };
EARL_RECORDS(EARL_AS_RECORD_LAYOUT)
EARL_DEFINITIONS(EARL_AS_DEF_LAYOUT)

// clang-format on

/** The number of a field: EARL_AT(MpiIsend, tag), or EARL_AT(REGION, role) for a definition. */
#define EARL_AT(Record, name) ((unsigned)offsetof(struct earl_layout_##Record, name))

enum { EARL_MOST_FIELDS = 9 };

typedef struct {
  const char *name;
  earl_field_type type;
} earl_field_schema;

/** A kind of event or definition. */
typedef struct {
  const char *name;
  unsigned field_count;
  earl_field_schema fields[EARL_MOST_FIELDS];
  bool has_id;               /* Definitions only. */
  earl_field_type list_type; /* Definitions only. */
} earl_schema;

typedef struct {
  uint8_t bytes;
  bool is_enum;
  earl_def_kind target; /* EARL_DEF_COUNT unless the type is a reference. */
} earl_field_type_schema;

extern const earl_schema earl_event_schemas[EARL_KIND_COUNT];
extern const earl_schema earl_def_schemas[EARL_DEF_COUNT];
extern const earl_field_type_schema earl_field_types[EARL_FIELD_TYPE_COUNT];

static inline bool earl_kind_is_enter(unsigned kind) {
  return kind == EARL_KIND_ENTER || kind == EARL_KIND_CALLING_CONTEXT_ENTER;
}

static inline bool earl_kind_is_leave(unsigned kind) {
  return kind == EARL_KIND_LEAVE || kind == EARL_KIND_CALLING_CONTEXT_LEAVE;
}

/* X(KIND) for the references that id maps translate. The order is that of OTF2_MappingType, and of
 * OTF2_Type from EARL_VALUE_FIRST_REFERENCE. */
// clang-format off
#define EARL_MAPPED_KINDS(X) X(STRING) X(ATTRIBUTE) X(LOCATION) X(REGION) X(GROUP) X(METRIC) X(COMM) \
  X(PARAMETER) X(RMA_WIN) X(SOURCE_POSITION) X(CALLING_CONTEXT) X(INTERRUPT_GENERATOR) X(IO_FILE) \
  X(IO_HANDLE) X(LOCATION_GROUP)
// clang-format on

/** The field type of the references that a kind of id map translates; NONE for a newer kind. */
static inline earl_field_type earl_mapped_type(unsigned map_kind) {
  static const earl_field_type types[] = {EARL_MAPPED_KINDS(EARL_AS_FIELD_TYPE)};
  return map_kind < EARL_COUNT(types) ? types[map_kind] : EARL_FIELD_NONE;
}

/** The field type of a value of an OTF2_Type, if that is a reference, or else NONE. */
static inline earl_field_type earl_value_reference(unsigned type) {
  return earl_mapped_type(type - EARL_VALUE_FIRST_REFERENCE);
}

/** What earl_field_types[] holds, in a form that folds for a constant `type`. */
EARL_INLINE earl_field_type_schema earl_field_type_facts(earl_field_type type) {
#define AS_PLAIN(TYPE, bytes) [EARL_FIELD_##TYPE] = {bytes, false, EARL_DEF_COUNT},
#define AS_REFERENCE(TYPE, bytes) [EARL_FIELD_##TYPE] = {bytes, false, EARL_DEF_##TYPE},
  static const earl_field_type_schema facts[] = {EARL_PLAIN_TYPES(AS_PLAIN)
                                                     EARL_REFERENCE_TYPES(AS_REFERENCE)};
#undef AS_PLAIN
#undef AS_REFERENCE
  return type < EARL_COUNT(facts) ? facts[type] : (earl_field_type_schema){1, true, EARL_DEF_COUNT};
}

/** The value of `bytes` bytes, from 1 to 8, with every bit set. */
EARL_INLINE uint64_t earl_all_bits(unsigned bytes) { return UINT64_MAX >> (64 - 8 * bytes); }
