/* What the streams of devices do. */
#pragma once

#include "store/trace.h"

typedef enum {
  EARL_COMMAND_KERNEL,
  EARL_COMMAND_COPY,
  EARL_COMMAND_COLLECTIVE /* A kernel that communicates. */
} earl_command_kind;

enum { EARL_ALL_COMMANDS = 7 }; /* A bit for each kind. */

/** A piece of a stream's work: an outermost visit, or a one-sided transfer up to its completion.
 *
 *    for (earl_command c = {0}; earl_command_next(trace, location, &c);) use(c.begin, c.end); */
typedef struct {
  uint32_t begin, end;
  earl_command_kind kind;
  uint32_t next; /* The event from which the search goes on. */
} earl_command;

bool earl_command_next(const earl_trace *trace, uint32_t location, earl_command *command);

typedef enum {
  EARL_COPY_TO_DEVICE,
  EARL_COPY_TO_HOST,
  EARL_COPY_ON_DEVICES,
  EARL_COPY_FILL,
  EARL_COPY_UNKNOWN,
  EARL_COPY_DIRECTIONS
} earl_copy_direction;

typedef struct {
  earl_copy_direction direction;
  bool is_pageable; /* Whether the trace says so of the host's memory. */
  bool has_size;
  uint64_t bytes;
} earl_copy;

/** Describes a command of the kind EARL_COMMAND_COPY. */
earl_copy earl_copy_of(const earl_trace *trace, uint32_t stream, const earl_command *command);
/** The last event of a command before `event`, or EARL_NONE. */
uint32_t earl_command_before(const earl_trace *trace, uint32_t location, uint32_t event);

/** What tells a stream's device from the others of its process: its location group. */
static inline uint32_t earl_device_of(const earl_trace *trace, uint32_t location) {
  return earl_def_follow(&trace->defs, EARL_DEF_LOCATION,
                         trace->defs.places.at[location].definition, EARL_AT(LOCATION, group));
}

typedef struct {
  int64_t from, to;
} earl_period;

typedef EARL_VEC(earl_period) earl_periods;

/** The number of periods, which are in order, that are over by a timestamp. */
size_t earl_periods_over(const earl_periods *periods, int64_t ticks);

/** The ticks between two timestamps that they cover. */
int64_t earl_periods_cover(const earl_periods *periods, int64_t from, int64_t to);

/** Fills the empty `ret`, in order, with the periods in which any of the streams runs a command of
 *  the given kinds. No two touch. */
EARL_NODISCARD earl_error *earl_busy_periods(const earl_trace *trace, const uint32_t *streams,
                                             size_t count, unsigned kinds, earl_periods *ret);
