/* A file of an archive, read one chunk at a time. What is wrong with a file is no error here but
 * its `damage`, since the caller may want to read on. */
#pragma once

#include "base/vec.h"
#include "otf2/format.h"

/** All zeros is a closed file. It keeps its buffer from one opening to the next. */
typedef struct {
  int descriptor;
  bool is_open;
  bool is_absent;
  bool is_cut; /* It does not end as a finished file does. */
  uint64_t size, chunk_size, chunk_count;
  uint64_t loaded; /* The chunk in `buffer`. */
  EARL_VEC(uint8_t) buffer;
  char damage[160]; /* The first thing found wrong, to follow the file's name; or empty. */
} earl_file;

typedef struct {
  earl_cursor items;
  uint64_t number;
  uint64_t first, last; /* Its events, counted from 1 in the file. */
} earl_chunk;

/** Opens a file, and looks at its end. One that cannot be read at all has no chunks. */
EARL_NODISCARD earl_error *earl_file_open(earl_file *file, const char *path, uint64_t chunk_size);

/** Whether a file can be read and ends as a finished one does. It reads only those few bytes. */
bool earl_file_is_finished(const char *path);

/** Closes the file. Its other members stay valid. */
void earl_file_close(earl_file *file);

/** Closes the file and frees its buffer. */
void earl_file_free(earl_file *file);

/** Says what is wrong with the file, unless something else already is. Returns false. */
bool earl_file_blame(earl_file *file, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/** Blames the bytes at `at`, in the loaded chunk, for being `what`. Returns false. */
bool earl_file_blame_at(earl_file *file, const uint8_t *at, const char *what);

/** The damage as an error, which names the file by `path` and ends in `advice`. */
EARL_NODISCARD earl_error *earl_file_refuse(const earl_file *file, const char *path,
                                            const char *advice);

/** Loads a chunk, whose bytes last until the next is loaded. False if it has no proper header. */
bool earl_file_load(earl_file *file, uint64_t number, earl_chunk *ret);

/** Checks that the chunk's items may stop at `at`. */
bool earl_file_check_stop(earl_file *file, const earl_chunk *chunk, const uint8_t *at);

/** Takes one definition record, and sets `*valid` to false if it is malformed. */
typedef earl_error *(*earl_record_fn)(void *context, unsigned mark, earl_cursor record,
                                      bool *valid);

/** Passes on each record of a file of definitions, up to the first damage. */
EARL_NODISCARD earl_error *earl_file_each_record(earl_file *file, earl_record_fn take,
                                                 void *context);
