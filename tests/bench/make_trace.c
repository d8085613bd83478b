/* Writes the benchmark trace: a ring halo exchange with a reduction every fourth step, 29 events
 * per rank and step, with seeded imbalance so that wait states arise and propagate.
 *
 *   make_trace DIRECTORY RANKS STEPS [SCALE [RANK]]
 *
 * SCALE multiplies the time of `flux`, on RANK or on all: the real change behind a prediction.
 */
#include "archive.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAIN, EXCHANGE, UPDATE, FLUX, INIT, FINALIZE, IRECV, ISEND, WAITALL, ALLREDUCE, REGIONS };
enum { EMPTY = REGIONS, MPI_FILE, SOURCE_FILE, WORLD, NODE, THREAD, FIRST_RANK_NAME };
static const char *const STRINGS[] = {
    "main",      "exchange",       "update",      "flux",          "MPI_Init", "MPI_Finalize",
    "MPI_Irecv", "MPI_Isend",      "MPI_Waitall", "MPI_Allreduce", "",         "MPI",
    "ring.c",    "MPI_COMM_WORLD", "node",        "Master thread"};

/* Nanoseconds. Both sends of a step are under way SENT after its start. */
enum { GAP = 50, SENT = 13 * GAP, LATENCY = 600, STARTUP = 100000, BYTES = 128 };

static uint32_t ranks, steps;
static double scale = 1;
static long scaled_rank = -1;
static uint64_t *starts; /* when each rank begins each step; one row more than there are steps */

static uint64_t *start(uint32_t step, uint32_t rank) {
  return &starts[(size_t)step * ranks + rank];
}
static uint32_t up(uint32_t rank) { return (rank + 1) % ranks; }
static uint32_t down(uint32_t rank) { return (rank + ranks - 1) % ranks; }
static uint64_t later(uint64_t a, uint64_t b) { return a > b ? a : b; }
static int reduces(uint32_t step) { return step % 4 == 0; }

static uint64_t flux_time(uint32_t step, uint32_t rank) {
  uint64_t time = 100 + scramble(step, rank) % 1500;
  return scaled_rank < 0 || scaled_rank == rank ? (uint64_t)(scale * (double)time + 0.5) : time;
}

static uint64_t halo_arrives(uint32_t step, uint32_t rank) {
  uint64_t slowest = later(*start(step, up(rank)), *start(step, down(rank)));
  return later(slowest + LATENCY, *start(step, rank) + GAP) + SENT;
}

static uint64_t update_ends(uint32_t step, uint32_t rank) {
  return halo_arrives(step, rank) + 11 * GAP + 3 * flux_time(step, rank);
}

static void simulate(void) {
  for (uint32_t rank = 0; rank < ranks; rank++) *start(0, rank) = STARTUP + GAP;
  for (uint32_t step = 0; step < steps; step++) {
    uint64_t last = 0;
    for (uint32_t rank = 0; rank < ranks; rank++) last = later(last, update_ends(step, rank));
    for (uint32_t rank = 0; rank < ranks; rank++)
      *start(step + 1, rank) =
          (reduces(step) ? last + LATENCY + rank % 97 : update_ends(step, rank)) + 4 * GAP;
  }
}

static void write_step(OTF2_EvtWriter *w, uint32_t step, uint32_t rank) {
  const uint32_t from[2] = {down(rank), up(rank)}, to[2] = {up(rank), down(rank)};
  uint64_t t = *start(step, rank), request = 4 * (uint64_t)step;
  OTF2_EvtWriter_Enter(w, NULL, t, EXCHANGE);
  for (int i = 0; i < 2; i++) {
    OTF2_EvtWriter_Enter(w, NULL, t += GAP, IRECV);
    OTF2_EvtWriter_MpiIrecvRequest(w, NULL, t += GAP, request + i);
    OTF2_EvtWriter_Leave(w, NULL, t += GAP, IRECV);
  }
  for (int i = 0; i < 2; i++) {
    OTF2_EvtWriter_Enter(w, NULL, t += GAP, ISEND);
    OTF2_EvtWriter_MpiIsend(w, NULL, t += GAP, to[i], 0, i, BYTES, request + 2 + i);
    OTF2_EvtWriter_Leave(w, NULL, t += GAP, ISEND);
  }
  OTF2_EvtWriter_Enter(w, NULL, t + GAP, WAITALL);
  t = halo_arrives(step, rank);
  for (int i = 0; i < 2; i++) {
    OTF2_EvtWriter_MpiIrecv(w, NULL, t += GAP, from[i], 0, i, BYTES, request + i);
    OTF2_EvtWriter_MpiIsendComplete(w, NULL, t += GAP, request + 2 + i);
  }
  OTF2_EvtWriter_Leave(w, NULL, t += GAP, WAITALL);
  OTF2_EvtWriter_Leave(w, NULL, t += GAP, EXCHANGE);
  OTF2_EvtWriter_Enter(w, NULL, t += GAP, UPDATE);
  for (int i = 0; i < 3; i++) {
    OTF2_EvtWriter_Enter(w, NULL, t += GAP, FLUX);
    OTF2_EvtWriter_Leave(w, NULL, t += flux_time(step, rank), FLUX);
  }
  OTF2_EvtWriter_Leave(w, NULL, t += GAP, UPDATE);
  if (!reduces(step)) return;
  OTF2_EvtWriter_Enter(w, NULL, t += GAP, ALLREDUCE);
  OTF2_EvtWriter_MpiCollectiveBegin(w, NULL, t + GAP);
  t = *start(step + 1, rank) - 2 * GAP;
  OTF2_EvtWriter_MpiCollectiveEnd(w, NULL, t, OTF2_COLLECTIVE_OP_ALLREDUCE, 0,
                                  OTF2_UNDEFINED_UINT32, 8 * (uint64_t)ranks, 8 * (uint64_t)ranks);
  OTF2_EvtWriter_Leave(w, NULL, t + GAP, ALLREDUCE);
}

static uint64_t write_rank(OTF2_Archive *archive, uint32_t rank, uint64_t end) {
  OTF2_EvtWriter *w = OTF2_Archive_GetEvtWriter(archive, rank);
  OTF2_EvtWriter_Enter(w, NULL, 1, MAIN);
  OTF2_EvtWriter_Enter(w, NULL, GAP, INIT);
  OTF2_EvtWriter_Leave(w, NULL, STARTUP, INIT);
  for (uint32_t step = 0; step < steps; step++) write_step(w, step, rank);
  OTF2_EvtWriter_Enter(w, NULL, *start(steps, rank), FINALIZE);
  OTF2_EvtWriter_Leave(w, NULL, end - GAP, FINALIZE);
  OTF2_EvtWriter_Leave(w, NULL, end, MAIN);
  return close_location(archive, w, end);
}

static void write_definitions(OTF2_GlobalDefWriter *w, uint64_t events_per_rank, uint64_t end) {
  OTF2_GlobalDefWriter_WriteClockProperties(w, 1000000000, 0, end, OTF2_UNDEFINED_TIMESTAMP);
  for (uint32_t i = 0; i < FIRST_RANK_NAME; i++) OTF2_GlobalDefWriter_WriteString(w, i, STRINGS[i]);
  for (uint32_t i = 0; i < REGIONS; i++) {
    OTF2_RegionRole role = i == ALLREDUCE             ? OTF2_REGION_ROLE_COLL_ALL2ALL
                           : i == IRECV || i == ISEND ? OTF2_REGION_ROLE_POINT2POINT
                                                      : OTF2_REGION_ROLE_FUNCTION;
    OTF2_GlobalDefWriter_WriteRegion(
        w, i, i, i, EMPTY, role, i < INIT ? OTF2_PARADIGM_COMPILER : OTF2_PARADIGM_MPI,
        OTF2_REGION_FLAG_NONE, i < INIT ? SOURCE_FILE : MPI_FILE, 0, 0);
  }
  OTF2_GlobalDefWriter_WriteSystemTreeNode(w, 0, NODE, NODE, OTF2_UNDEFINED_SYSTEM_TREE_NODE);
  uint64_t *members = calloc(ranks, sizeof *members);
  for (uint32_t rank = 0; rank < ranks; rank++) {
    char name[32];
    snprintf(name, sizeof name, "MPI Rank %u", rank);
    OTF2_GlobalDefWriter_WriteString(w, FIRST_RANK_NAME + rank, name);
    OTF2_GlobalDefWriter_WriteLocationGroup(w, rank, FIRST_RANK_NAME + rank,
                                            OTF2_LOCATION_GROUP_TYPE_PROCESS, 0,
                                            OTF2_UNDEFINED_LOCATION_GROUP);
    OTF2_GlobalDefWriter_WriteLocation(w, rank, THREAD, OTF2_LOCATION_TYPE_CPU_THREAD,
                                       events_per_rank, rank);
    members[rank] = rank;
  }
  OTF2_GlobalDefWriter_WriteGroup(w, 0, EMPTY, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI, 0,
                                  ranks, members);
  OTF2_GlobalDefWriter_WriteGroup(w, 1, EMPTY, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI, 0,
                                  ranks, members);
  OTF2_GlobalDefWriter_WriteComm(w, 0, WORLD, 1, OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
  free(members);
}

int main(int argc, char **argv) {
  if (argc > 4) scale = atof(argv[4]);
  if (argc > 5) scaled_rank = atoi(argv[5]);
  if (argc < 4 || argc > 6 || (ranks = atoi(argv[2])) < 2 || (steps = atoi(argv[3])) < 1 ||
      !(scale >= 0 && scale <= 1e6)) {
    fprintf(stderr, "usage: make_trace DIRECTORY RANKS STEPS [SCALE [RANK]]\n");
    return 2;
  }
  OTF2_Archive *archive = open_archive(argv[1], ranks);
  starts = calloc(((size_t)steps + 1) * ranks, sizeof *starts);
  if (!starts) return 1;

  simulate();
  uint64_t end = 0, events = 0;
  for (uint32_t rank = 0; rank < ranks; rank++) end = later(end, *start(steps, rank) + STARTUP);
  for (uint32_t rank = 0; rank < ranks; rank++) events = write_rank(archive, rank, end);
  write_definitions(OTF2_Archive_GetGlobalDefWriter(archive), events, end);
  free(starts);
  return OTF2_Archive_Close(archive) != OTF2_SUCCESS;
}
