/* What every format of trace offers. src/api/ calls these functions in their order here, and knows
 * nothing else of a format. A reader adds definitions with store/definitions.h, and events with
 * store/builder.h. */
#pragma once

#include "store/trace.h"

typedef struct {
  earl_reader decoder;
  bool salvage;
} earl_read_options;

/** Paths, each with its NUL. */
typedef struct {
  EARL_VEC(char) text;
  EARL_VEC(size_t) starts;
} earl_paths;

EARL_NODISCARD earl_error *earl_paths_add(earl_paths *paths, const char *path);

static inline const char *earl_paths_at(const earl_paths *paths, size_t index) {
  return paths->text.at + paths->starts.at[index];
}

void earl_paths_free(earl_paths *paths);

/** The files of one trace while they are read. Each reader's own state starts with this. */
typedef struct {
  const struct earl_trace_reader *reader;
  earl_trace *trace;
} earl_source;

typedef struct earl_trace_reader {
  const char *format; /* Its name for users, by which an index remembers it. */

  /** Whether `path`, a file or a folder, looks like a trace of this format. */
  bool (*claims)(const char *path);

  /** Finds the files for an empty trace, and sets its `path`. It takes little memory, and says in
   *  `*needed_bytes` about how much the store and an analysis will. The caller closes
   *  `*ret` if it is set, even after an error. */
  earl_error *(*open)(const char *path, earl_read_options options, earl_trace *trace,
                      uint64_t *needed_bytes, earl_source **ret);

  /** Completes the definitions and adds the locations, now that the trace has its space. NULL if
   *  `open` has done that. */
  earl_error *(*define)(earl_source *source);

  /** The cost of reading a location, in bytes of input. */
  earl_error *(*weigh)(earl_source *source, uint32_t location, uint64_t *ret);

  /** Fills the reader's columns of the trace's own locations, on its threads, and its `losses`. */
  earl_error *(*read)(earl_source *source);

  void (*close)(earl_source *source);

  /** Lists, always in the same order, the files on which an open trace depends. Some may be absent.
   */
  earl_error *(*list_files)(const earl_trace *trace, earl_paths *paths);
} earl_trace_reader;

static inline void earl_source_closep(earl_source **source) {
  if (*source) (*source)->reader->close(*source);
}
