#include "query/lazy.h"

static earl_error *fill_array(void *context, size_t task, earl_worker *worker) {
  const earl_lazy_arrays *all = context;
  all->arrays.at[task].space = all->trace->job.space;
  return all->fill(all->trace, task, &all->arrays.at[task], worker);
}

earl_error *earl_lazy_arrays_create(const earl_trace *trace, size_t count, earl_fill_fn *fill,
                                    void (*release)(void *vec), void **ret) {
  earl_lazy_arrays *all = malloc(sizeof *all);
  if (!all) return &earl_error_nomem;
  *all = (earl_lazy_arrays){trace, fill, .release = release};
  earl_error *error = earl_vec_fill(&all->arrays, count, 0);
  if (!error) error = earl_parallel_for(&trace->job, "indexing", count, fill_array, all);
  if (error) return earl_lazy_arrays_destroy(all), error;
  *ret = all;
  return NULL;
}

void earl_lazy_arrays_destroy(void *arrays) {
  earl_lazy_arrays *all = arrays;
  EARL_EACH (vec, all->arrays) all->release(vec);
  earl_vec_free(&all->arrays);
  free(all);
}
