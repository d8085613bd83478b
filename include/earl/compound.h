/* Compound events: a root, and parts that are linked to it or lie in sequence with it. Each part
 * becomes a field of a selection of roots, so later parts, filters and aggregates can name it. A
 * part that must occur is one that a filter requires with earl_filter_add_flag(). */
#ifndef EARL_COMPOUND_H
#define EARL_COMPOUND_H

#include <earl/select.h>

/** How to find one part. Threads: build on one thread, then share. */
typedef struct earl_part earl_part;

typedef enum {
  EARL_PART_LINK,  /**< It is the starting point itself. */
  EARL_PART_AFTER, /**< It is the first event after that, or after a visit's Leave. */
  EARL_PART_BEFORE /**< It is the last event before that, or before a visit's Enter. */
} earl_part_way;

/** Describes a part. `start` is a field of the root that yields an object, or "" for the root. All
 *  text is copied. Ownership: release `*ret` with earl_part_destroy(). */
EARL_API EARL_NODISCARD earl_error *earl_part_create(const char *name, earl_part_way way,
                                                     const char *start, earl_part **ret);

/** Releases a part. Accepts NULL. */
EARL_API void earl_part_destroy(earl_part *part);

typedef enum {
  EARL_PART_WHERE,      /**< The part passes it. */
  EARL_PART_WITHOUT,    /**< No event between passes it, of those that are the same as the start. */
  EARL_PART_WITHOUT_ANY /**< No event between passes it, be it the same or not. */
} earl_part_filter;

/** Adds a copy of a filter. Further ones for one use narrow it. */
EARL_API EARL_NODISCARD earl_error *earl_part_add_filter(earl_part *part, earl_part_filter use,
                                                         const earl_filter *filter);

/** Lets only events count that equal the starting point in this field.
 *  Errors: EARL_ERR_LIMIT past 15 fields. */
EARL_API EARL_NODISCARD earl_error *earl_part_add_same(earl_part *part, const char *field);

typedef enum { EARL_AMONG_LOCATION, EARL_AMONG_PROCESS, EARL_AMONG_TRACE } earl_among;

/** Says where events are sought, by default on the starting point's location; and how many seconds
 *  away, by default any. Errors: EARL_ERR_ARGUMENT if `within` is negative. */
EARL_API EARL_NODISCARD earl_error *earl_part_set_reach(earl_part *part, earl_among among,
                                                        double within);

/** Makes the part repeat: each event is found from the one before as the first is from the start,
 *  up to `most` times, and there is no part unless that succeeds `least` times. The fields
 * NAME_last and NAME_times hold the farthest event and their number. Errors: EARL_ERR_ARGUMENT
 * unless 1 <= `least` <= `most`. */
EARL_API EARL_NODISCARD earl_error *earl_part_set_times(earl_part *part, uint64_t least,
                                                        uint64_t most);

/** Selects the same roots, with the part as a field that is nil where it does not occur.
 *  Errors: EARL_ERR_ARGUMENT for a bad field or filter, or a link with more than EARL_PART_WHERE.
 */
EARL_API EARL_NODISCARD earl_error *
earl_selection_add_part(const earl_selection *roots, const earl_part *part, earl_selection **ret);

#endif
