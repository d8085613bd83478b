/* What the names in a field may stand for, beyond the members of the event model: the columns that
 * a selection has been given, and its window. */
#pragma once

#include "query/type.h"

#include <earl/select.h>

/** A member that a selection adds to a type. Selections share their lists of them, in which the
 *  newest comes first. A name that starts with "(" is not shown to the user. */
typedef struct earl_added_column {
  atomic_uint references;
  struct earl_added_column *next;
  const earl_type *owner;
  char *name;
  char *text;        /* An expression over the columns after it. It is compiled at each use. */
  earl_field member; /* Without `text`. Its `data` is the column's, if that has a `release`. */
  void (*release)(void *data);
} earl_added_column;

/** Puts a copy of `column`, with copies of its name and text, before `*columns`. It takes over the
 *  member's data even if it fails. */
EARL_NODISCARD earl_error *earl_columns_add(earl_added_column **columns, earl_added_column column);

/** Each accepts NULL. */
earl_added_column *earl_columns_retain(const earl_added_column *columns);
void earl_columns_release(earl_added_column *columns);

static inline void earl_columns_releasep(earl_added_column **columns) {
  earl_columns_release(*columns);
}

/** The newest column of `owner` that is called like the first `length` bytes of `name`, or NULL. */
const earl_added_column *earl_column_find(const earl_added_column *columns, const earl_type *owner,
                                          const char *name, size_t length);

/** Makes a field for a call of a function that expressions do not know, or leaves `*ret` NULL. */
typedef earl_error *earl_call_fn(void *context, const char *function, char *const *arguments,
                                 size_t count, earl_field **ret);

/** All zeros stands for the members alone. */
typedef struct {
  const earl_added_column *columns;
  const earl_selection *window; /* The selection whose window cuts the times that are read. */
  earl_call_fn *call;           /* With this, calls are all that an expression may name. */
  void *context;

  unsigned depth; /* Of the columns and brackets around. */
  size_t *spent;  /* On the whole field so far; see EARL_EXPRESSION_TERMS. */
} earl_namespace;

/** Like earl_field_create(). The field must not outlast the columns or the selection. */
EARL_NODISCARD earl_error *earl_field_compile(earl_namespace names, const earl_type *type,
                                              const char *text, earl_field **ret);

/** The same for text that is known to be a chain of members. */
EARL_NODISCARD earl_error *earl_chain_compile(earl_namespace names, const earl_type *type,
                                              const char *path, earl_field **ret);

/** Makes a field of one step, which is a copy of `member`. It takes over that one's expression,
 *  even if it fails. */
EARL_NODISCARD earl_error *earl_field_wrap(const char *name, const earl_field *member,
                                           earl_field **ret);

/** Makes a field that yields objects yield one of their members instead. It works once. */
void earl_field_extend(earl_field *field, const earl_field *member);

/** Keeps a selection, and so its columns, for as long as the field. It works once. */
void earl_field_keep(earl_field *field, const earl_selection *selection);

/** The member that yields a field's cells in the end, past any other names for it. */
static inline const earl_field *earl_field_last(const earl_field *field) {
  while (field->step_count) field = field->steps[field->step_count - 1];
  return field;
}

/** Whether a field's text may be its own or a column's, and so not last as long as the scope. */
static inline bool earl_field_owns_text(const earl_field *field) {
  const earl_field *last = earl_field_last(field);
  return last->cell_type == EARL_CELL_STRING && (last->expression || last->data);
}

/** The member that holds the text by which objects of a type go, or NULL. */
const earl_field *earl_type_label(const earl_type *type);

/** "seconds", "bytes", another unit, or "". */
const char *earl_field_unit(const earl_field *field);

/** Compiles and prepares a field that is no list. `*ret` is the caller's even if this fails. */
EARL_NODISCARD earl_error *earl_field_open(earl_namespace names, earl_scope scope,
                                           const earl_type *type, const char *text,
                                           earl_field **ret);

/** If the selection's window cuts `*member` of its objects, makes that read the part inside. */
void earl_window_cut(const earl_selection *selection, earl_field *member);
