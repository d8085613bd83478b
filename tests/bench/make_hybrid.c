/* Writes a benchmark trace of another shape: MPI with OpenMP, thousands of regions, and a deep call
 * tree. Each step descends into one of many modules, swaps a halo with blocking calls, runs a
 * parallel loop, and ends in a reduction.
 *
 *   make_hybrid DIRECTORY RANKS THREADS STEPS
 */
#include "archive.h"

#include <stdio.h>
#include <stdlib.h>

enum { MODULES = 200, DEPTH = 16, KERNELS = 800, CALLS = 24 };
enum { MAIN, INIT, FINALIZE, SEND, RECV, ALLREDUCE, PARALLEL, BARRIER, FIRST_FUNCTION };
enum { FIRST_KERNEL = FIRST_FUNCTION + MODULES * DEPTH, REGIONS = FIRST_KERNEL + KERNELS };
enum { EMPTY = REGIONS, PLACE }; /* Strings, after the regions' names. */

/* Nanoseconds. Each part of a step has a slot that is long enough for the slowest. */
enum { GAP = 50, STARTUP = 100000, LATENCY = 600, SETUP = 3000, KERNEL = 400, BYTES = 4096 };
enum { FORK_AT = 6000, PERIOD = FORK_AT + CALLS * (KERNEL + 2 * GAP) + 4000 };

static const struct {
  const char *name;
  OTF2_RegionRole role;
  OTF2_Paradigm paradigm;
} fixed_regions[FIRST_FUNCTION] = {
    {"main", OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_COMPILER},
    {"MPI_Init_thread", OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_MPI},
    {"MPI_Finalize", OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_MPI},
    {"MPI_Send", OTF2_REGION_ROLE_POINT2POINT, OTF2_PARADIGM_MPI},
    {"MPI_Recv", OTF2_REGION_ROLE_POINT2POINT, OTF2_PARADIGM_MPI},
    {"MPI_Allreduce", OTF2_REGION_ROLE_COLL_ALL2ALL, OTF2_PARADIGM_MPI},
    {"!$omp parallel", OTF2_REGION_ROLE_PARALLEL, OTF2_PARADIGM_OPENMP},
    {"!$omp implicit barrier", OTF2_REGION_ROLE_IMPLICIT_BARRIER, OTF2_PARADIGM_OPENMP}};

static uint32_t ranks, threads, steps;

static uint64_t later(uint64_t a, uint64_t b) { return a > b ? a : b; }
static uint64_t step_start(uint32_t step) { return STARTUP + GAP + (uint64_t)step * PERIOD; }
static uint32_t module_of(uint32_t step) { return scramble(step, UINT32_MAX) % MODULES; }

static uint64_t sends_at(uint32_t step, uint32_t rank) {
  return step_start(step) + (uint64_t)DEPTH * GAP + scramble(step, rank) % SETUP;
}

static uint64_t kernel_time(uint32_t step, uint32_t location) {
  return KERNEL / 2 + scramble(step, ranks + location) % (KERNEL / 2);
}

/* Writes a thread's part in the team, and returns when the team is through. */
static uint64_t write_team(OTF2_EvtWriter *w, uint32_t step, uint32_t rank, uint32_t thread) {
  uint64_t t = step_start(step) + FORK_AT + GAP, slowest = 0;
  for (uint32_t i = 0; i < threads; i++)
    slowest = later(slowest, kernel_time(step, rank * threads + i));
  uint64_t through = t + CALLS * (slowest + GAP) + (uint64_t)4 * GAP;
  OTF2_EvtWriter_ThreadTeamBegin(w, NULL, t, 1 + rank);
  OTF2_EvtWriter_Enter(w, NULL, t += GAP, PARALLEL);
  for (uint32_t i = 0; i < CALLS; i++) {
    uint32_t kernel = FIRST_KERNEL + (module_of(step) * 7 + i % 12) % KERNELS;
    OTF2_EvtWriter_Enter(w, NULL, t += GAP, kernel);
    OTF2_EvtWriter_Leave(w, NULL, t += kernel_time(step, rank * threads + thread), kernel);
  }
  OTF2_EvtWriter_Enter(w, NULL, t + GAP, BARRIER);
  OTF2_EvtWriter_Leave(w, NULL, through - GAP, BARRIER);
  OTF2_EvtWriter_Leave(w, NULL, through, PARALLEL);
  OTF2_EvtWriter_ThreadTeamEnd(w, NULL, through, 1 + rank);
  return through;
}

static void write_step(OTF2_EvtWriter *w, uint32_t step, uint32_t rank) {
  uint32_t from = (rank + ranks - 1) % ranks, first = FIRST_FUNCTION + module_of(step) * DEPTH;
  for (uint32_t i = 0; i < DEPTH; i++)
    OTF2_EvtWriter_Enter(w, NULL, step_start(step) + (uint64_t)i * GAP, first + i);
  uint64_t t = sends_at(step, rank);
  OTF2_EvtWriter_Enter(w, NULL, t, SEND);
  OTF2_EvtWriter_MpiSend(w, NULL, t += GAP, (rank + 1) % ranks, 0, 0, BYTES);
  OTF2_EvtWriter_Leave(w, NULL, t += GAP, SEND);
  OTF2_EvtWriter_Enter(w, NULL, t += GAP, RECV);
  t = later(t + GAP, sends_at(step, from) + LATENCY);
  OTF2_EvtWriter_MpiRecv(w, NULL, t, from, 0, 0, BYTES);
  OTF2_EvtWriter_Leave(w, NULL, t + GAP, RECV);

  OTF2_EvtWriter_ThreadFork(w, NULL, step_start(step) + FORK_AT, OTF2_PARADIGM_OPENMP, threads);
  t = write_team(w, step, rank, 0);
  OTF2_EvtWriter_ThreadJoin(w, NULL, t += GAP, OTF2_PARADIGM_OPENMP);
  for (uint32_t i = DEPTH; i-- > 0;) OTF2_EvtWriter_Leave(w, NULL, t += GAP, first + i);

  OTF2_EvtWriter_Enter(w, NULL, t += GAP, ALLREDUCE);
  OTF2_EvtWriter_MpiCollectiveBegin(w, NULL, t + GAP);
  t = step_start(step + 1) - (uint64_t)2 * GAP;
  OTF2_EvtWriter_MpiCollectiveEnd(w, NULL, t, OTF2_COLLECTIVE_OP_ALLREDUCE, 0,
                                  OTF2_UNDEFINED_UINT32, 8, 8);
  OTF2_EvtWriter_Leave(w, NULL, t + GAP, ALLREDUCE);
}

static void write_master(OTF2_EvtWriter *w, uint32_t rank, uint64_t end) {
  OTF2_EvtWriter_Enter(w, NULL, 1, MAIN);
  OTF2_EvtWriter_Enter(w, NULL, GAP, INIT);
  OTF2_EvtWriter_Leave(w, NULL, STARTUP, INIT);
  for (uint32_t step = 0; step < steps; step++) write_step(w, step, rank);
  OTF2_EvtWriter_Enter(w, NULL, step_start(steps), FINALIZE);
  OTF2_EvtWriter_Leave(w, NULL, end - GAP, FINALIZE);
  OTF2_EvtWriter_Leave(w, NULL, end, MAIN);
}

static void define_regions(OTF2_GlobalDefWriter *w) {
  OTF2_GlobalDefWriter_WriteString(w, EMPTY, "");
  OTF2_GlobalDefWriter_WriteString(w, PLACE, "place");
  for (uint32_t i = 0; i < REGIONS; i++) {
    char name[32];
    snprintf(name, sizeof name, "%s_%u", i < FIRST_KERNEL ? "function" : "kernel", i);
    uint32_t like = i < FIRST_FUNCTION ? i : MAIN;
    OTF2_GlobalDefWriter_WriteString(w, i, i == like ? fixed_regions[i].name : name);
    OTF2_GlobalDefWriter_WriteRegion(w, i, i, i, EMPTY, fixed_regions[like].role,
                                     fixed_regions[like].paradigm, 0, EMPTY, 0, 0);
  }
}

/* Defines the `count` ids from `first`, `stride` apart, as a group. */
static void define_group(OTF2_GlobalDefWriter *w, uint32_t id, OTF2_GroupType type,
                         OTF2_Paradigm paradigm, uint64_t first, uint64_t stride, uint32_t count) {
  uint64_t *members = calloc(count, sizeof *members);
  if (!members) exit(1);
  for (uint32_t i = 0; i < count; i++) members[i] = first + i * stride;
  OTF2_GlobalDefWriter_WriteGroup(w, id, EMPTY, type, paradigm, 0, count, members);
  free(members);
}

static void define_communicators(OTF2_GlobalDefWriter *w) {
  define_group(w, 0, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI, 0, threads, ranks);
  define_group(w, 1, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_OPENMP, 0, 1, ranks * threads);
  define_group(w, 2, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI, 0, 1, ranks);
  for (uint32_t rank = 0; rank < ranks; rank++)
    define_group(w, 3 + rank, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_OPENMP,
                 (uint64_t)rank * threads, 1, threads);
  for (uint32_t i = 0; i <= ranks; i++)
    OTF2_GlobalDefWriter_WriteComm(w, i, EMPTY, 2 + i, OTF2_UNDEFINED_COMM, 0);
}

int main(int argc, char **argv) {
  uint32_t *const counts[] = {&ranks, &threads, &steps};
  for (int i = 0; argc == 5 && i < 3; i++) *counts[i] = (uint32_t)strtoul(argv[2 + i], NULL, 10);
  if (!ranks || !threads || !steps) {
    fprintf(stderr, "usage: make_hybrid DIRECTORY RANKS THREADS STEPS\n");
    return 2;
  }
  OTF2_Archive *archive = open_archive(argv[1], ranks * threads);
  OTF2_GlobalDefWriter *defs = OTF2_Archive_GetGlobalDefWriter(archive);
  uint64_t end = step_start(steps) + STARTUP;
  OTF2_GlobalDefWriter_WriteClockProperties(defs, 1000000000, 0, end, OTF2_UNDEFINED_TIMESTAMP);
  define_regions(defs);
  OTF2_GlobalDefWriter_WriteSystemTreeNode(defs, 0, PLACE, PLACE, OTF2_UNDEFINED_SYSTEM_TREE_NODE);
  for (uint32_t location = 0; location < ranks * threads; location++) {
    uint32_t rank = location / threads, thread = location % threads;
    OTF2_EvtWriter *w = OTF2_Archive_GetEvtWriter(archive, location);
    if (!thread) {
      OTF2_GlobalDefWriter_WriteLocationGroup(defs, rank, PLACE, OTF2_LOCATION_GROUP_TYPE_PROCESS,
                                              0, OTF2_UNDEFINED_LOCATION_GROUP);
      write_master(w, rank, end);
    }
    for (uint32_t step = 0; thread && step < steps; step++) write_team(w, step, rank, thread);
    OTF2_GlobalDefWriter_WriteLocation(defs, location, PLACE, OTF2_LOCATION_TYPE_CPU_THREAD,
                                       close_location(archive, w, end), rank);
  }
  define_communicators(defs);
  return OTF2_Archive_Close(archive) != OTF2_SUCCESS;
}
