/* Conditions on the fields of objects, shared by selections and patterns. */
#ifndef EARL_FILTER_H
#define EARL_FILTER_H

#include <earl/object.h>

/** Conditions that must all hold. It names fields and belongs to no type or trace, so an unknown
 *  field is reported, as EARL_ERR_ARGUMENT, by the function that applies the filter. A missing
 *  value fails every condition but earl_filter_add_flag(..., false). An object compares by its
 *  "name" with text. All text is copied. Threads: build on one thread, then share. */
typedef struct earl_filter earl_filter;

typedef enum { EARL_EQ, EARL_NE, EARL_LT, EARL_LE, EARL_GT, EARL_GE } earl_comparison;

/** Makes a filter that passes everything. Ownership: release it with earl_filter_destroy(). */
EARL_API EARL_NODISCARD earl_error *earl_filter_create(earl_filter **ret);

/** Releases a filter. Accepts NULL. */
EARL_API void earl_filter_destroy(earl_filter *filter);

/** Compares a numeric field with `value`, which is in seconds for a time. */
EARL_API EARL_NODISCARD earl_error *earl_filter_add_number(earl_filter *filter, const char *field,
                                                           earl_comparison how, double value);

/** The same without rounding, for timestamps and ids. It also compares an object's id. */
EARL_API EARL_NODISCARD earl_error *earl_filter_add_integer(earl_filter *filter, const char *field,
                                                            earl_comparison how, int64_t value);

/** Compares two fields of one object, which must have cells of one type. If `field` is text
 *  or has a name, and `other` is no other field like it, EARL_EQ and EARL_NE take `other` as text.
 */
EARL_API EARL_NODISCARD earl_error *earl_filter_add_fields(earl_filter *filter, const char *field,
                                                           earl_comparison how, const char *other);

/** Requires a field to be present and not false; or, if `wanted` is false, the opposite. */
EARL_API EARL_NODISCARD earl_error *earl_filter_add_flag(earl_filter *filter, const char *field,
                                                         bool wanted);

/** Requires text to match. A name is searched for the PCRE2 pattern `text`. A member with a fixed
 *  set of values, such as "kind", "paradigm" or "operation", must equal it (the "pattern" of a wait
 * may do either); "kind" also takes a family of kinds. Applying the filter reports a bad pattern
 * with its offset. */
EARL_API EARL_NODISCARD earl_error *earl_filter_add_text(earl_filter *filter, const char *field,
                                                         const char *text);

/** Requires text, or an object's name, to equal `name`, whatever that holds. */
EARL_API EARL_NODISCARD earl_error *earl_filter_add_name(earl_filter *filter, const char *field,
                                                         const char *name);

typedef enum { EARL_ALL_OF, EARL_ANY_OF, EARL_NOT_ALL_OF } earl_junction;

/** Adds a copy of `group` as one condition, with its conditions joined as `how` says. */
EARL_API EARL_NODISCARD earl_error *earl_filter_add_group(earl_filter *filter, earl_junction how,
                                                          const earl_filter *group);

#endif
