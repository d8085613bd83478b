/* Indexes that are built on first use, and consist of arrays that can be filled independently. */
#pragma once

#include "store/trace.h"

/** Fills the array with this number, which starts empty and in the trace's space. */
typedef earl_error *earl_fill_fn(const earl_trace *trace, size_t number, void *vec,
                                 earl_worker *worker);

typedef struct {
  const earl_trace *trace;
  earl_fill_fn *fill;
  void (*release)(void *vec);
  EARL_VEC(earl_vec) arrays;
} earl_lazy_arrays;

/** Makes `count` arrays on the trace's threads, for a builder of earl_trace_build(). `release`
 * frees one of them, and earl_lazy_arrays_destroy() the whole. */
EARL_NODISCARD earl_error *earl_lazy_arrays_create(const earl_trace *trace, size_t count,
                                                   earl_fill_fn *fill, void (*release)(void *vec),
                                                   void **ret);

void earl_lazy_arrays_destroy(void *arrays);

/** One array of a slot, or NULL if that is not built. */
static inline const void *earl_lazy_array(const earl_trace *trace, earl_lazy_slot slot,
                                          size_t number) {
  const earl_lazy_arrays *all = trace->lazy[slot].data;
  return all ? &all->arrays.at[number] : NULL;
}
