/* Translates between ranks in a communicator and locations. */
#include "store/definitions.h"

static const earl_party *party_of(const earl_definitions *defs, uint32_t comm, unsigned side) {
  static const earl_party nobody = {.addressing = EARL_NONE};
  uint32_t group = comm == EARL_NONE ? comm : defs->comm_groups.at[comm][side];
  return group == EARL_NONE ? &nobody : &defs->parties.at[group];
}

static const earl_party *first_party(const earl_definitions *defs, uint32_t comm) {
  return party_of(defs, comm, 0);
}

static const earl_party *second_party(const earl_definitions *defs, uint32_t comm) {
  return party_of(defs, comm, 1);
}

static uint32_t member(const earl_definitions *defs, const earl_party *party, uint32_t own,
                       uint64_t rank) {
  if (rank >= party->count) return EARL_NONE;
  return party->is_self ? own : defs->members.at[party->first + rank];
}

/* The rank of the first member among the `count` locations from `first`, or EARL_NONE. */
static uint32_t rank_among(const earl_definitions *defs, const earl_party *party, uint32_t first,
                           uint32_t count) {
  const uint32_t *ranks = defs->ranks_by_location.at + party->first;
  const uint32_t *members = defs->members.at + party->first;
  uint32_t low = 0, high = party->count;
  while (low < high) {
    uint32_t middle = low + (high - low) / 2;
    if (members[ranks[middle]] < first) low = middle + 1;
    else high = middle;
  }
  return low < party->count && members[ranks[low]] - first < count ? ranks[low] : EARL_NONE;
}

static uint32_t rank_of(const earl_definitions *defs, const earl_party *party, uint32_t own) {
  if (party->is_self || !party->count) return party->is_self ? 0 : EARL_NONE;
  const earl_process *process = &defs->processes.at[defs->places.at[own].process];
  uint32_t rank = rank_among(defs, party, own, 1);
  return rank != EARL_NONE ? rank : rank_among(defs, party, process->first, process->count);
}

bool earl_comm_is_inter(const earl_definitions *defs, uint32_t comm) {
  return second_party(defs, comm)->count > 0;
}

uint32_t earl_comm_size(const earl_definitions *defs, uint32_t comm) {
  return first_party(defs, comm)->count + second_party(defs, comm)->count;
}

uint32_t earl_comm_member(const earl_definitions *defs, uint32_t comm, uint32_t own,
                          uint32_t position) {
  const earl_party *first = first_party(defs, comm);
  if (position < first->count) return member(defs, first, own, position);
  return member(defs, second_party(defs, comm), own, position - first->count);
}

uint32_t earl_comm_position(const earl_definitions *defs, uint32_t comm, uint32_t own) {
  const earl_party *first = first_party(defs, comm);
  uint32_t rank = rank_of(defs, first, own);
  if (rank != EARL_NONE) return rank;
  rank = rank_of(defs, second_party(defs, comm), own);
  return rank == EARL_NONE ? rank : first->count + rank;
}

uint32_t earl_comm_peer(const earl_definitions *defs, uint32_t comm, uint32_t own, uint64_t rank) {
  const earl_party *party = first_party(defs, comm), *second = second_party(defs, comm);
  /* On an intercommunicator, a rank counts in the other group. */
  if (second->count && (second->is_self || rank_of(defs, second, own) == EARL_NONE)) {
    if (rank_of(defs, party, own) != EARL_NONE) party = second;
  }
  if (party->addressing == EARL_NONE) return EARL_NONE;
  return member(defs, &defs->parties.at[party->addressing], own, rank);
}
