#include "link/topology.h"

/* Producers also define topologies of their own, such as that of processes and threads. */
static uint32_t comm_of(const earl_definitions *defs, uint32_t topology) {
  const uint32_t comm =
      earl_def_follow(defs, EARL_DEF_TOPOLOGY, topology, EARL_AT(TOPOLOGY, communicator));
  const uint32_t group = earl_def_follow(defs, EARL_DEF_COMM, comm, EARL_AT(COMM, group));
  if (group == EARL_NONE) return group;
  const uint64_t paradigm = earl_def_values(defs, EARL_DEF_GROUP, group)[EARL_AT(GROUP, paradigm)];
  return paradigm == EARL_PARADIGM_MPI ? comm : EARL_NONE;
}

uint32_t earl_only_topology(const earl_definitions *defs, uint32_t location) {
  uint32_t only = EARL_NONE;
  for (uint32_t topology = 0; topology < defs->tables[EARL_DEF_TOPOLOGY].count; topology++) {
    const uint32_t comm = comm_of(defs, topology);
    if (comm == EARL_NONE || earl_comm_position(defs, comm, location) == EARL_NONE) continue;
    if (only != EARL_NONE) return EARL_NONE;
    only = comm;
  }
  return only;
}

/* MPI numbers the ranks of a grid row by row. */
uint32_t earl_neighbours(const earl_definitions *defs, uint32_t comm, uint32_t rank,
                         uint32_t ret[EARL_MOST_NEIGHBOURS]) {
  uint32_t topology = 0, count = 0;
  const size_t topologies = comm == EARL_NONE ? 0 : defs->tables[EARL_DEF_TOPOLOGY].count;
  while (topology < topologies && comm_of(defs, topology) != comm) topology++;
  if (topology == topologies) return EARL_NONE;
  size_t dimensions = 0;
  const uint64_t *ids = earl_def_list(defs, EARL_DEF_TOPOLOGY, topology, &dimensions);
  const uint64_t ranks = earl_comm_size(defs, comm);
  uint64_t stride = 1;
  if (2 * dimensions > EARL_MOST_NEIGHBOURS) return EARL_NONE;
  while (dimensions--) {
    const uint32_t index = earl_def_find(defs, EARL_DEF_DIMENSION, ids[dimensions]);
    if (index == EARL_NONE) return EARL_NONE;
    const uint64_t *fields = earl_def_values(defs, EARL_DEF_DIMENSION, index);
    const uint64_t size = fields[EARL_AT(DIMENSION, size)],
                   wraps = fields[EARL_AT(DIMENSION, periodic)];
    if (!size || size > ranks / stride) return EARL_NONE;
    const uint64_t place = rank / stride % size, row = rank - place * stride;
    if (place || wraps) ret[count++] = (uint32_t)(row + (place + size - 1) % size * stride);
    if (place + 1 < size || wraps) ret[count++] = (uint32_t)(row + (place + 1) % size * stride);
    stride *= size;
  }
  return stride == ranks ? count : EARL_NONE;
}
