/* Lists the columns of the store, for code that treats them all alike: freeing, views and files. */
#pragma once

#include "store/trace.h"

/** When a location's column is complete. */
typedef enum {
  EARL_STAGE_WITHIN = 1,  /* After reading, and the links within a process. */
  EARL_STAGE_BETWEEN = 2, /* After the links between processes. */
  EARL_STAGE_COMMON = 4   /* Likewise, but every process of a cluster works it out for all. */
} earl_stage;

typedef struct {
  size_t offset, item_size; /* Of `length` neighbouring arrays in their structure. */
  unsigned length, stages;
} earl_column;

/** Both end with an entry of length 0. */
extern const earl_column earl_location_columns[], earl_trace_columns[];

/** Loops over the arrays of `owner`, as `earl_vec *vec` and its `const earl_column *column`. */
#define EARL_EACH_COLUMN(vec, column, columns, owner)                                              \
  for (const earl_column *(column) = (columns); (column)->length; (column)++)                      \
    for (earl_vec * (vec) = (earl_vec *)((char *)(owner) + (column)->offset),                      \
                    *vec##_end_ = (vec) + (column)->length;                                        \
         (vec) != vec##_end_; (vec)++)
