/* Writes OTF2 archives through libotf2, to test patterns with. Kinds of record, their fields and
 * the values of enumerations have the names that the event model gives them. */
#ifndef EARL_WRITER_H
#define EARL_WRITER_H

#include <earl/base.h>

/** An archive that is being written, by one thread at a time. */
typedef struct earl_writer earl_writer;

/** One field of a record. A field that is left out is undefined if it is a reference or a rank,
 *  and else 0. Those without a name are, in order, the record's list: a group's members, a
 *  program's arguments, or a metric's values, whose `text` names their type. */
typedef struct {
  const char *name;
  const char *text; /**< A string, or the name of an enumeration's value; else NULL. */
  uint64_t number;  /**< Used if there is no text: an integer, an id, or the bits of a double. */
} earl_writer_field;

/** Starts the archive `folder`/traces.otf2, whose clock has `resolution` ticks per second. With 0
 *  it defines no clock. Ownership: release `*ret` with earl_writer_destroy().
 *  Errors: EARL_ERR_IO, also if the folder already holds such an archive. */
EARL_API EARL_NODISCARD earl_error *earl_writer_create(const char *folder, uint64_t resolution,
                                                       earl_writer **ret);

/** Writes a definition, such as a "region". Kinds that have no id ignore `id`.
 *  Errors: EARL_ERR_ARGUMENT for an unknown name, or a number that is too wide; EARL_ERR_IO. */
EARL_API EARL_NODISCARD earl_error *earl_writer_define(earl_writer *writer, const char *kind,
                                                       uint64_t id, const earl_writer_field *fields,
                                                       size_t count);

/** Ends the events of the previous location, and starts those of another. Call it once for each
 *  location that is defined, even one without events. Errors: EARL_ERR_IO. */
EARL_API EARL_NODISCARD earl_error *earl_writer_start_location(earl_writer *writer, uint64_t id);

/** Gives the next event the attribute with this id. The `name` of `value` is its type, such as
 *  "uint64", "double" or "string". Errors: as for earl_writer_define(). */
EARL_API EARL_NODISCARD earl_error *earl_writer_attribute(earl_writer *writer, uint32_t id,
                                                          const earl_writer_field *value);

/** Writes an event, such as an "mpi_send", no earlier than the one before it on the location.
 *  Errors: as for earl_writer_define(). */
EARL_API EARL_NODISCARD earl_error *earl_writer_event(earl_writer *writer, const char *kind,
                                                      uint64_t ticks,
                                                      const earl_writer_field *fields,
                                                      size_t count);

/** Completes the archive. After that the writer can only be destroyed. Errors: EARL_ERR_IO. */
EARL_API EARL_NODISCARD earl_error *earl_writer_finish(earl_writer *writer);

/** Releases a writer. The files of an unfinished archive stay. Accepts NULL. */
EARL_API void earl_writer_destroy(earl_writer *writer);

#endif
