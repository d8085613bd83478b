/* A filter, compiled for one type and scope. */
#pragma once

#include "query/names.h"
#include "query/stream.h"

#include <earl/filter.h>

/** Immutable, so all workers share one. */
typedef struct earl_matcher earl_matcher;

/** `filter` may be NULL. Errors: EARL_ERR_ARGUMENT for an unknown field or a bad pattern. */
EARL_NODISCARD earl_error *earl_matcher_create(const earl_filter *filter, const earl_type *type,
                                               earl_scope scope, earl_matcher **ret);

/** The same for a filter that may name `columns`, which the matcher must not outlast. */
EARL_NODISCARD earl_error *earl_matcher_compile(const earl_filter *filter,
                                                const earl_added_column *columns,
                                                const earl_type *type, earl_scope scope,
                                                earl_matcher **ret);

/** The first text that it compares with the names of regions, and that fits none; or NULL. */
const char *earl_matcher_idle_name(const earl_matcher *matcher);

/** Accepts NULL. */
void earl_matcher_destroy(earl_matcher *matcher);

static inline void earl_matcher_destroyp(earl_matcher **matcher) { earl_matcher_destroy(*matcher); }

/** Keeps, in order, those of at most EARL_BATCH ids that pass, and updates `*count`. */
EARL_NODISCARD earl_error *earl_matcher_apply(const earl_matcher *matcher, earl_id *ids,
                                              size_t *count);

/** False if nothing can pass, as when a name matches no definition; it may err towards true. */
bool earl_matcher_may_pass(const earl_matcher *matcher);

/** Takes out of a stream of events the kinds that cannot pass, so that it skips them quickly. */
void earl_matcher_narrow(const earl_matcher *matcher, earl_stream *stream);

/** Appends the METRIC indices whose records may pass a filter on events. */
EARL_NODISCARD earl_error *earl_matcher_list_metrics(const earl_matcher *matcher,
                                                     const earl_trace *trace, earl_ids *ret);
