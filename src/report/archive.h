/* A part of a trace on its way into an OTF2 archive. The cut decides which events are written;
 * those from outside the window, which keep stacks, teams and requests whole, are moved to its
 * ends. The definitions are numbered afresh, from 0 and without gaps, as OTF2's tools want them. */
#pragma once

#include "otf2/writer.h"
#include "report/export.h"

typedef enum { EARL_UNDECIDED, EARL_KEPT, EARL_BARRED } earl_fate;

typedef EARL_VEC(uint8_t) earl_fates;
typedef EARL_VEC(uint32_t) earl_numbers;

typedef struct {
  earl_export part;
  bool has_window, has_all_processes;
  double tiny; /* Seconds. */

  EARL_VEC(earl_fates) fates; /* By location and event. Empty if everything is kept. */
  earl_cut_counts counts;

  earl_numbers ids[EARL_DEF_COUNT]; /* By index: the new id, or EARL_NONE if it is left out. */
  earl_numbers ranks;               /* The new one of each of the definitions' `members`. */
  EARL_VEC(uint64_t) written;       /* By location: the number of its events. */
} earl_derived;

/** Fills `fates` and `counts`. */
EARL_NODISCARD earl_error *earl_derived_cut(earl_derived *derived);

/** Fills `ids` and `ranks`. */
EARL_NODISCARD earl_error *earl_derived_number(earl_derived *derived);

/** The value of a field in the new archive. A location keeps its id. */
uint64_t earl_derived_value(const earl_derived *derived, earl_field_type type, uint64_t value);

/** The new rank for one that a record of `location` names in a communicator, which is an index. */
uint64_t earl_derived_rank(const earl_derived *derived, uint32_t comm, uint32_t location,
                           uint64_t rank);

EARL_NODISCARD earl_error *earl_derived_define(const earl_derived *derived, earl_writer *writer);

/** The number of the field in which an event names a rank, or EARL_NONE; and the communicator that
 *  the rank counts in. */
uint32_t earl_rank_field(const earl_trace *trace, const earl_location *l, uint32_t event,
                         uint32_t *comm);
