/* Rows as a stream of the Arrow C interface, which pandas, Polars, DuckDB and Parquet writers read.
 * It needs no Arrow library.
 *
 * Booleans are booleans, integers are int64, and times in seconds and other numbers are float64.
 * Text is a dictionary with int32 indices, which is sorted and the same in every batch; a byte that
 * is not UTF-8 becomes \xNN. An object stands as earl_object_label() gives it. A missing value or
 * NaN is null. A column with a unit has it in its metadata, under the key "unit". */
#ifndef EARL_ARROW_H
#define EARL_ARROW_H

#include <earl/select.h>

/* Arrow's specification fixes these layouts, and the guards that let several headers hold them. */
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
  const char *format, *name, *metadata;
  int64_t flags, n_children;
  struct ArrowSchema **children, *dictionary;
  void (*release)(struct ArrowSchema *);
  void *private_data;
};

struct ArrowArray {
  int64_t length, null_count, offset, n_buffers, n_children;
  const void **buffers;
  struct ArrowArray **children, *dictionary;
  void (*release)(struct ArrowArray *);
  void *private_data;
};

#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
  int (*get_schema)(struct ArrowArrayStream *, struct ArrowSchema *);
  int (*get_next)(struct ArrowArrayStream *, struct ArrowArray *);
  const char *(*get_last_error)(struct ArrowArrayStream *);
  void (*release)(struct ArrowArrayStream *);
  void *private_data;
};

#endif

/** Streams a row for each object, in order, with a column for each of `fields`, which end with
 *  NULL. Each batch is read when it is asked for, on the trace's threads; if that is cancelled,
 *  `get_next` returns EINTR. Ownership: call the stream's `release`. The stream keeps the
 * selection, and its batches need nothing else. Threads: one at a time. Errors: EARL_ERR_ARGUMENT
 * for a field that is unknown or a list. */
EARL_API EARL_NODISCARD earl_error *earl_selection_to_arrow(const earl_selection *selection,
                                                            const char *const *fields,
                                                            struct ArrowArrayStream *ret);

/** Streams a copy of a table. Ownership: call the stream's `release`. */
EARL_API EARL_NODISCARD earl_error *earl_table_to_arrow(const earl_table *table,
                                                        struct ArrowArrayStream *ret);

/** Streams a copy of rows that the caller has made. `names` end with NULL, `units` has a text for
 *  each, and `values` go row by row; the cell of a text is its address. Integers may stand among
 *  other numbers. A column without any value holds numbers if it has a unit, and else text.
 *  Ownership: call the stream's `release`.
 *  Errors: EARL_ERR_ARGUMENT for an object, a time in ticks, or a column of several types. */
EARL_API EARL_NODISCARD earl_error *earl_values_to_arrow(const char *const *names,
                                                         const char *const *units,
                                                         const earl_value *values, size_t row_count,
                                                         struct ArrowArrayStream *ret);

#endif
