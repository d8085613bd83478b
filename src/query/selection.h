/* The inside of a selection, and the scan that every query of it runs on. */
#pragma once

#include "query/matcher.h"
#include "query/names.h"

#include <earl/select.h>

/** A condition that selections share. */
typedef struct earl_gate earl_gate;

/** The fields that place an object in time; NULL where its type has none. */
typedef struct {
  earl_field *time;
  earl_field *start, *stop; /* Timestamps, of the objects that a window cuts. */
} earl_timing;

struct earl_selection {
  atomic_uint references;
  earl_scope scope; /* It is retained. */
  const earl_type *type;
  earl_timing timing;
  earl_added_column *columns;
  int64_t from, to; /* The window, in timestamps. Without one they are -+EARL_TICKS_LIMIT. */

  /* Either a list, to which every condition has been applied already, */
  bool is_list;
  earl_ids ids;

  /* or the objects of a stream that lie in the window and pass the gates. */
  earl_stream stream;
  bool in_step; /* Whether an object's time is that of its anchor. */
  earl_gate *gates;
};

struct earl_gate {
  atomic_uint references;
  earl_gate *next;
  earl_matcher *matcher;
  earl_field *callpath;   /* Without a matcher: where an object is, */
  EARL_VEC(bool) allowed; /* and whether that passes, by call path. */
};

/** Selects all of a stream, which is copied; it may be one of a later layer. If its type has the
 *  members "from_ticks" and "to_ticks", windows cut its objects. */
EARL_NODISCARD earl_error *earl_selection_from_stream(earl_scope scope, const earl_stream *stream,
                                                      earl_selection **ret);

/** Makes an empty list with the scope, type, columns and window of `model`. */
EARL_NODISCARD earl_error *earl_selection_empty_like(const earl_selection *model,
                                                     earl_selection **ret);

/** Selects the same objects, with `columns`, which must end in the selection's own. */
EARL_NODISCARD earl_error *earl_selection_copy(const earl_selection *selection,
                                               const earl_added_column *columns,
                                               earl_selection **ret);

/** Selects the same objects, with one more column; see earl_columns_add(). */
EARL_NODISCARD earl_error *earl_selection_add_column(const earl_selection *selection,
                                                     earl_added_column column,
                                                     earl_selection **ret);

/** Like earl_field_open(), with the selection's columns. It reads whole objects. */
EARL_NODISCARD static inline earl_error *earl_selection_open(const earl_selection *selection,
                                                             const char *text, earl_field **ret) {
  return earl_field_open((earl_namespace){.columns = selection->columns}, selection->scope,
                         selection->type, text, ret);
}

/** Errors: EARL_ERR_ARGUMENT unless the two are of one trace. */
EARL_NODISCARD earl_error *earl_selection_check_related(const earl_selection *a,
                                                        const earl_selection *b);

/** Keeps the selection until one more earl_selection_destroy(). */
earl_selection *earl_selection_retain(const earl_selection *selection);

static inline void earl_selection_destroyp(earl_selection **selection) {
  earl_selection_destroy(*selection);
}

static inline void earl_listing_destroyp(earl_listing **listing) { earl_listing_destroy(*listing); }

static inline bool earl_selection_has_window(const earl_selection *selection) {
  return selection->from > -EARL_TICKS_LIMIT || selection->to < EARL_TICKS_LIMIT;
}

/** Keeps, in order, those of at most EARL_BATCH ids that lie in the window and pass the gates. */
EARL_NODISCARD earl_error *earl_selection_sift(const earl_selection *selection, earl_id *ids,
                                               size_t *count);

/** Some objects of a selection. */
typedef struct {
  const earl_id *ids;
  size_t count;    /* From 1 to EARL_BATCH. */
  size_t position; /* Of the first in a list. */
  size_t task;
  unsigned worker;
} earl_lot;

/** A pass over a selection, in tasks that depend on the trace alone. A task sees the objects of a
 *  list in order, and those of a stream by location and anchor. */
typedef struct {
  const earl_selection *selection;
  int64_t from, to; /* Only the anchors between these timestamps are looked at. */
  earl_shares shares;
  size_t tasks;
  void *context;
  earl_error *(*visit)(void *context, const earl_lot *lot);
  earl_error *(*finish)(void *context, size_t task); /* Ends each task; may be NULL. */
} earl_scan;

/** Plans a scan of everything; with `whole`, no location is cut. The caller sets the callbacks. */
EARL_NODISCARD earl_error *earl_scan_init(earl_scan *scan, const earl_selection *selection,
                                          bool whole);

EARL_NODISCARD earl_error *earl_scan_run(earl_scan *scan);

void earl_scan_deinit(earl_scan *scan);
