/* Selections: sets of objects of one type, which can be narrowed, listed, grouped and summed. The
 * work runs on the trace's threads, and its outcome does not depend on their number.
 *
 * A window cuts the visits and waits that cross its ends: wherever a selection reads their "time",
 * "duration" or "exclusive", it sees only the part inside. Filters see the whole object. Functions
 * that name a field return EARL_ERR_ARGUMENT if it is unknown, a list, or of an unfit type. */
#ifndef EARL_SELECT_H
#define EARL_SELECT_H

#include <earl/filter.h>
#include <earl/table.h>

/** A set of objects, in time order unless it was sorted or made from a list. It never changes, and
 *  any number of threads may use it. It keeps the memory of its trace and its result. Ownership:
 * release each with earl_selection_destroy(), in any order. */
typedef struct earl_selection earl_selection;

/** Selects a whole stream, without reading it yet: "event", a kind or family of events, "visit",
 *  "message", "collective", "team", or, in the scope of a result, "wait".
 *  Errors: EARL_ERR_ARGUMENT for an unknown stream. */
EARL_API EARL_NODISCARD earl_error *earl_selection_create(earl_scope scope, const char *stream,
                                                          earl_selection **ret);

/** Selects the objects in a list, which is copied and keeps its order.
 *  Errors: EARL_ERR_ARGUMENT for an id that names no object of `type`. */
EARL_API EARL_NODISCARD earl_error *earl_selection_create_list(earl_scope scope,
                                                               const earl_type *type,
                                                               const earl_id *ids, size_t count,
                                                               earl_selection **ret);

/** Selects a copy of a table's rows, in order. Their type is "row", and their fields are the
 *  columns; one whose name is no plain word stands between backticks in an expression. The field
 *  "(row)" is a row's number, from 0. */
EARL_API EARL_NODISCARD earl_error *earl_selection_create_rows(const earl_table *table,
                                                               earl_selection **ret);

/** Releases a selection. Accepts NULL. */
EARL_API void earl_selection_destroy(earl_selection *selection);

/** The type of its objects. */
EARL_API const earl_type *earl_selection_type(const earl_selection *selection);

/** Selects those that pass `filter`. Errors: EARL_ERR_ARGUMENT for a bad field or pattern. */
EARL_API EARL_NODISCARD earl_error *earl_selection_filter(const earl_selection *selection,
                                                          const earl_filter *filter,
                                                          earl_selection **ret);

/** Selects those whose time is at least `from` and below `to`, and the visits and waits that reach
 *  into that window. Both are seconds since the first event, and may be infinite. A window that
 *  ends with the trace includes the last events.
 *  Errors: EARL_ERR_ARGUMENT unless `from` <= `to` and the objects have a time. */
EARL_API EARL_NODISCARD earl_error *earl_selection_window(const earl_selection *selection,
                                                          double from, double to,
                                                          earl_selection **ret);

/** Selects those in regions whose name matches the PCRE2 pattern, and in their callees. A message
 *  counts where it is sent. Errors: EARL_ERR_ARGUMENT for a bad pattern. */
EARL_API EARL_NODISCARD earl_error *
earl_selection_within(const earl_selection *selection, const char *pattern, earl_selection **ret);

/** Selects those that lie in any of `visits`, their Enters and Leaves included, or in a team that
 *  was forked there. Errors: EARL_ERR_ARGUMENT unless those are visits of the same trace. */
EARL_API EARL_NODISCARD earl_error *earl_selection_inside(const earl_selection *selection,
                                                          const earl_selection *visits,
                                                          earl_selection **ret);

/** After earl_selection_filter() on a stream: a name or pattern of that filter which fits no region
 *  of the trace, and so may be a mistake; or NULL. The selection owns it. */
EARL_API const char *earl_selection_idle_name(const earl_selection *selection);

/* Further fields. Each of these selects the same objects, with fields that can be named wherever a
 * member can, in this selection and in all that are made from it. A field hides older ones of its
 * name. */

/** Adds a field that is computed whenever it is read. Errors: as earl_field_create(). */
EARL_API EARL_NODISCARD earl_error *earl_selection_add_field(const earl_selection *selection,
                                                             const char *name,
                                                             const char *expression,
                                                             earl_selection **ret);

/** Adds a field to the type of `objects`, with a copy of one cell for each of them, in their order.
 *  It is nil for all others. Errors: EARL_ERR_ARGUMENT unless there are `count` objects. */
EARL_API EARL_NODISCARD earl_error *
earl_selection_add_values(const earl_selection *selection, const char *name,
                          const earl_selection *objects, earl_cell_type type, const int64_t *cells,
                          size_t count, earl_selection **ret);

/** Adds two fields: the selected objects just before and after in time, among those that are equal
 *  in `keys`, which end with NULL. If `keys` is NULL that is the location; a message's is that of
 *  its send, and collective operations go by their communicator. */
EARL_API EARL_NODISCARD earl_error *
earl_selection_add_neighbours(const earl_selection *selection, const char *previous,
                              const char *following, const char *const *keys, earl_selection **ret);

/** The name of the added field at `index`, from 0 and the oldest, or NULL past the last. */
EARL_API const char *earl_selection_added_name(const earl_selection *selection, size_t index);

/** Like earl_field_create(), with the selection's added fields. It reads whole objects. */
EARL_API EARL_NODISCARD earl_error *earl_selection_field(const earl_selection *selection,
                                                         const char *text, earl_field **ret);

/** Yields a row for each value of the keys: the time that the selection's "own" objects cover, that
 *  of the "other", and what is "shared". A moment counts once, however many objects cover it. Both
 * keys may be NULL, for one row. With `exclusive`, a visit covers only the time outside its
 * callees. Errors: EARL_ERR_ARGUMENT for objects without a duration, or of different traces. */
EARL_API EARL_NODISCARD earl_error *earl_selection_overlap(const earl_selection *selection,
                                                           const char *key,
                                                           const earl_selection *other,
                                                           const char *other_key, bool exclusive,
                                                           earl_table **ret);

/** Like earl_selection_create_list(), but with the scope, type, fields and window of `selection`.
 */
EARL_API EARL_NODISCARD earl_error *earl_selection_keep(const earl_selection *selection,
                                                        const earl_id *ids, size_t count,
                                                        earl_selection **ret);

/** Selects the first `limit` in the order of a field; SIZE_MAX stands for all. Equals keep their
 *  order, and missing values come last. If `field` is NULL the order stays, and a small limit costs
 *  little however large the selection is. */
EARL_API EARL_NODISCARD earl_error *earl_selection_sort(const earl_selection *selection,
                                                        const char *field, bool descending,
                                                        size_t limit, earl_selection **ret);

/** The ids of a selection that was sorted or made from a list, which it owns; else NULL. */
EARL_API const earl_id *earl_selection_ids(const earl_selection *selection, size_t *count);

/** Counts the objects. */
EARL_API EARL_NODISCARD earl_error *earl_selection_count(const earl_selection *selection,
                                                         uint64_t *ret);

/** Makes a row for each object, with a column for each of `fields`, which end with NULL. */
EARL_API EARL_NODISCARD earl_error *
earl_selection_table(const earl_selection *selection, const char *const *fields, earl_table **ret);

/** Writes those rows as they are found, to a sheet with as many columns. */
EARL_API EARL_NODISCARD earl_error *
earl_selection_write(const earl_selection *selection, const char *const *fields, earl_sheet *sheet);

/** Goes through a selection in order, and reads no further ahead than it must. Threads: one. */
typedef struct earl_listing earl_listing;

/** Starts at the first object. Ownership: release `*ret` with earl_listing_destroy(). */
EARL_API EARL_NODISCARD earl_error *earl_listing_create(const earl_selection *selection,
                                                        earl_listing **ret);

/** Yields some further ids, which last until the next call. `*count` is 0 only at the end. */
EARL_API EARL_NODISCARD earl_error *earl_listing_next(earl_listing *listing, const earl_id **ids,
                                                      size_t *count);

/** Releases a listing. Accepts NULL. */
EARL_API void earl_listing_destroy(earl_listing *listing);

/** A selection, split into groups by keys. Its aggregates are tables with a row for each group that
 *  is not empty, in the order of the keys; without keys, there is always one row. The keys are the
 *  first columns. Threads: add keys on one thread, then share. */
typedef struct earl_grouping earl_grouping;

/** Makes a grouping without keys. Ownership: release `*ret` with earl_grouping_destroy(). */
EARL_API EARL_NODISCARD earl_error *earl_grouping_create(const earl_selection *selection,
                                                         earl_grouping **ret);

/** Releases a grouping. Accepts NULL. */
EARL_API void earl_grouping_destroy(earl_grouping *grouping);

/** Splits the groups by the value of a field. Regions merge by name, which is then the key.
 *  Errors: EARL_ERR_LIMIT past 16 keys. */
EARL_API EARL_NODISCARD earl_error *earl_grouping_add_key(earl_grouping *grouping,
                                                          const char *field);

typedef enum {
  EARL_BINS_COUNT, /**< At most `size` equal bins. */
  EARL_BINS_WIDTH, /**< Bins of the width `size`, at its multiples. */
  EARL_BINS_LOG    /**< Bins at powers of two for integers, and else at 1, 2, 5, 10, and so on. */
} earl_binning;

/** Splits the groups by ranges of a numeric field; the key is where a range starts. The ranges span
 *  the selection's values, or for "time" its window. A sum of "duration" or "exclusive" is shared
 *  out among the ranges of "time" that each visit or wait covers.
 *  Errors: EARL_ERR_ARGUMENT unless `size` is positive; EARL_ERR_LIMIT past a million bins. */
EARL_API EARL_NODISCARD earl_error *
earl_grouping_add_bins(earl_grouping *grouping, const char *field, earl_binning how, double size);

/** Where the bin at `index` of the key at `key` starts, both from 0; one further is where the last
 *  ends. NaN past that, and for a key without bins. */
EARL_API double earl_grouping_edge(const earl_grouping *grouping, size_t key, size_t index);

/** Yields the column "count". */
EARL_API EARL_NODISCARD earl_error *earl_grouping_count(const earl_grouping *grouping,
                                                        earl_table **ret);

/** Yields the column "sum". Integers and times add up exactly; missing values are left out. */
EARL_API EARL_NODISCARD earl_error *earl_grouping_sum(const earl_grouping *grouping,
                                                      const char *field, earl_table **ret);

/** Yields the columns "count", "sum", "min", "max", "mean", "variance", "q1", "median" and "q3", of
 *  the values that are not missing. The variance is that of a sample, and 0 for one value. The
 *  quartiles interpolate between neighbours. Without values, all but the first two are missing. */
EARL_API EARL_NODISCARD earl_error *earl_grouping_stats(const earl_grouping *grouping,
                                                        const char *field, earl_table **ret);

/** Yields a column for each of `expressions`, which end with NULL, in one pass. Each is an
 *  expression over the aggregates count(), count(x), sum(x), mean(x), min(x), max(x), variance(x),
 *  stddev(x), median(x), quantile(x, share) and distinct(x), as in "sum(bytes) / sum(duration)".
 *  They leave out missing values, and count(x) false ones too. `names` has one for each.
 *  Errors: EARL_ERR_ARGUMENT for a mistake, with its column; EARL_ERR_LIMIT past 256 aggregates. */
EARL_API EARL_NODISCARD earl_error *earl_grouping_aggregate(const earl_grouping *grouping,
                                                            const char *const *names,
                                                            const char *const *expressions,
                                                            earl_table **ret);

/** Selects the `limit` objects of each group with the largest values of a field: group by group,
 *  and the largest first. Equals keep their order, and missing values come last. */
EARL_API EARL_NODISCARD earl_error *earl_grouping_top(const earl_grouping *grouping,
                                                      const char *field, size_t limit,
                                                      earl_selection **ret);

typedef enum {
  EARL_PROFILE_TREE = 1,    /**< A row for each call path in preorder, in place of each region. */
  EARL_PROFILE_COUNTERS = 2 /**< Adds the columns "NAME" and "NAME exclusive" for each counter. */
} earl_profile_flag;

/** Profiles a selection of visits, or of events such as samples, in the columns "region" (a name),
 *  "visits", "inclusive" and "exclusive". For events the last two count them, and there are no
 *  visits. A flat profile counts a recursion once, and starts with the largest exclusive value. A
 *  tree also has "callpath" and "depth", and the callers of what is selected; its inclusive values
 *  take in the threads that were forked. A counter is profiled if it accumulates, on a location
 *  that has visits.
 *  Errors: EARL_ERR_ARGUMENT for another type of object. */
EARL_API EARL_NODISCARD earl_error *earl_selection_profile(const earl_selection *selection,
                                                           unsigned flags, earl_table **ret);

#endif
