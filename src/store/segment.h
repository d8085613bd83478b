/* Segment files: arrays that one process writes once, and any may then map. A writer and its
 * readers pass the same arrays in the same order, so one function serves for both. The layout is
 *
 *    the arrays that are not empty, each at a multiple of 8 bytes
 *    a directory: for each, its number in the order of passing, its offset and its size
 *    a trailer, with the format version and a checksum of all that
 */
#pragma once

#include "store/trace.h"

#include <stdio.h>

typedef struct earl_segment earl_segment;

/** Passes the arrays of a segment. */
typedef earl_error *(*earl_segment_fn)(earl_segment *segment, void *context);

/** Writes an array. When reading, replaces it with the mapped one, if that is not empty. */
#define earl_segment_pass(segment, vec)                                                            \
  earl_segment_pass_raw(segment, &(vec)->raw, sizeof *(vec)->at)

EARL_NODISCARD earl_error *earl_segment_pass_raw(earl_segment *segment, earl_vec *vec,
                                                 size_t item_size);

/** Passes the columns of some stages (store/columns.h), for the locations `first` to `end` - 1. */
EARL_NODISCARD earl_error *earl_segment_pass_locations(earl_segment *segment, earl_trace *trace,
                                                       uint32_t first, uint32_t end,
                                                       unsigned stages);

/** Writes a segment to `stream`, which is still unused. The caller checks that stream for errors.
 */
EARL_NODISCARD earl_error *earl_segment_write(FILE *stream, bool with_checksum, const earl_job *job,
                                              earl_segment_fn pass, void *context);

/** Maps the segment in the open `file`, for as long as `trace` lasts. With `verify`, it first reads
 *  all of it to test the checksum. Errors: EARL_ERR_FORMAT, with the cause but no file name. */
EARL_NODISCARD earl_error *earl_segment_read(int file, bool verify, earl_trace *trace,
                                             earl_segment_fn pass, void *context);
