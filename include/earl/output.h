/* Writing files whole or not at all, and showing a trace's text safely. */
#ifndef EARL_OUTPUT_H
#define EARL_OUTPUT_H

#include <earl/base.h>
#include <stdio.h>

/** A file that is being written. It takes its name only when it is committed. Until then it is a
 *  hidden file beside its place. If a signal ends the process, that stays until the next output in
 *  the same folder. */
typedef struct earl_output earl_output;

/** Starts to write `path`. A device, a pipe or /dev/stdout is written directly. `anchor` is NULL or
 *  an earl_trace_path(), whose files are then refused.
 *  Ownership: end `*ret` with earl_output_commit() or earl_output_discard().
 *  Errors: EARL_ERR_IO; EARL_ERR_ARGUMENT for a file of the trace. */
EARL_API EARL_NODISCARD earl_error *earl_output_open(const char *path, const char *anchor,
                                                     earl_output **ret);

/** The stream to write to, which the output owns. */
EARL_API FILE *earl_output_stream(const earl_output *output);

/** Puts the file in place and releases `output`, even if it fails.
 *  Errors: EARL_ERR_IO if any write failed; an earlier file of that name is then intact. */
EARL_API EARL_NODISCARD earl_error *earl_output_commit(earl_output *output);

/** Releases an output, and leaves an earlier file of that name intact. Accepts NULL. */
EARL_API void earl_output_discard(earl_output *output);

/** Copies `length` bytes of text so that a terminal shows them and obeys none: control characters
 *  and invalid UTF-8 become escapes such as \n and \x1b. Like snprintf, it stores at most `size`
 *  bytes with the NUL, and returns the length of the whole, which is at most 4 times `length`. */
EARL_API size_t earl_printable(char *buffer, size_t size, const char *text, size_t length);

/** The number of terminal columns that the printable form of the text takes. */
EARL_API size_t earl_printable_width(const char *text, size_t length);

/** Spells a figure for people, as "12.3 ms", "1.50 MiB", "4.2%" or "12,345". `unit` is "seconds",
 *  "bytes", "ratio", "count" or "", or else a word to put after the number. Like snprintf, it
 * stores at most `size` bytes with the NUL, and returns the length of the whole. */
EARL_API size_t earl_format_quantity(char *buffer, size_t size, long double value,
                                     const char *unit);

#endif
