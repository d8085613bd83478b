/* The writer in terms of the schema: records are arrays of numbers, laid out as in the store. */
#pragma once

#include "base/vec.h"
#include "otf2/library.h"

#include <earl/writer.h>

struct earl_writer {
  const earl_writer *parent; /* For one that only writes events, in its parent's archive. */
  char *folder;
  OTF2_Archive *archive;
  OTF2_GlobalDefWriter *definitions;
  OTF2_EvtWriter *events; /* Of the current location, or NULL. */
  OTF2_DefWriter *local;  /* Its own definitions. Readers expect their file, even if it is empty. */
  OTF2_AttributeList *attributes;
  uint64_t resolution, first_ticks, last_ticks;
  uint32_t string_count;
  EARL_VEC(uint64_t) values; /* Room for the record in hand. */
};

/** Like earl_writer_create(), with a name for the producer, and room for groups of `members`. */
EARL_NODISCARD earl_error *earl_writer_open(const char *folder, uint64_t resolution,
                                            const char *producer, size_t members,
                                            earl_writer **ret);

/** Makes a writer of events for another thread. End its last location and destroy it before
 *  `parent` is finished. */
EARL_NODISCARD earl_error *earl_writer_fork(const earl_writer *parent, earl_writer **ret);

EARL_NODISCARD earl_error *earl_writer_end_location(earl_writer *writer);

/** Defines a string, whose id is the number of those before it. */
EARL_NODISCARD earl_error *earl_write_string(earl_writer *writer, const char *text, uint64_t *ret);

/** Writes any other definition, whose `count` values are its fields and then its list. That
 *  of an I/O paradigm is a key, a type and a value for each property. */
EARL_NODISCARD earl_error *earl_write_definition(earl_writer *writer, earl_def_kind kind,
                                                 uint64_t id, const uint64_t *values, size_t count);

EARL_NODISCARD earl_error *earl_write_attribute(earl_writer *writer, uint32_t id, OTF2_Type type,
                                                uint64_t bits);

/** Writes an event of the current location. */
EARL_NODISCARD earl_error *earl_write_event(earl_writer *writer, earl_kind kind, uint64_t ticks,
                                            const uint64_t *fields);
