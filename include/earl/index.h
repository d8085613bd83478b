/* Saving the index of a trace, which earl_trace_open() then maps in place of reading the trace. */
#ifndef EARL_INDEX_H
#define EARL_INDEX_H

#include <earl/trace.h>

/** Saves the index in `folder`, which must be new, empty or hold an earlier index. An index is a
 *  cache: it opens only while the trace's files keep their sizes and times.
 *  An open index is mapped. Saving over it, or removing it, is safe. If another program writes into
 *  its file or cuts it, the process may get SIGBUS or SIGSEGV, or wrong figures; the library
 * installs no handler of signals. Errors: EARL_ERR_IO; EARL_ERR_ARGUMENT for a view, or a folder
 * that holds something else. */
EARL_API EARL_NODISCARD earl_error *earl_trace_save_index(const earl_trace *trace,
                                                          const char *folder);

#endif
