/* The fields that a selection is given: computed ones, and values of the user's own. */
#include "query/lanes.h"

#include <math.h>

earl_added_column *earl_columns_retain(const earl_added_column *columns) {
  earl_added_column *shared = (earl_added_column *)columns;
  if (shared) shared->references++;
  return shared;
}

void earl_columns_release(earl_added_column *columns) {
  while (columns && !--columns->references) {
    earl_added_column *next = columns->next;
    if (columns->release) columns->release((void *)columns->member.data);
    free(columns);
    columns = next;
  }
}

earl_error *earl_columns_add(earl_added_column **columns, earl_added_column column) {
  size_t name_size = strlen(column.name) + 1, text_size = column.text ? strlen(column.text) + 1 : 0;
  earl_added_column *made = name_size > 1 ? malloc(sizeof *made + name_size + text_size) : NULL;
  if (!made) {
    if (column.release) column.release((void *)column.member.data);
    return name_size > 1 ? &earl_error_nomem
                         : earl_error_create(EARL_ERR_ARGUMENT, "a field needs a name");
  }
  *made = column;
  made->references = 1;
  made->next = *columns;
  made->member.name = made->name = memcpy(made + 1, column.name, name_size);
  made->member.description = "A field that a selection was given.";
  if (text_size) made->text = memcpy(made->name + name_size, column.text, text_size);
  *columns = made;
  return NULL;
}

const earl_added_column *earl_column_find(const earl_added_column *columns, const earl_type *owner,
                                          const char *name, size_t length) {
  for (; columns; columns = columns->next)
    if (columns->owner == owner && !strncmp(columns->name, name, length) && !columns->name[length])
      break;
  return columns;
}

earl_error *earl_selection_add_column(const earl_selection *selection, earl_added_column column,
                                      earl_selection **ret) {
  EARL_CLEANUP(earl_columns_releasep)
  earl_added_column *columns = earl_columns_retain(selection->columns);
  EARL_TRY(earl_columns_add(&columns, column));
  return earl_selection_copy(selection, columns, ret);
}

earl_error *earl_selection_add_field(const earl_selection *selection, const char *name,
                                     const char *expression, earl_selection **ret) {
  EARL_CLEANUP(earl_field_destroyp) earl_field *trial = NULL;
  EARL_TRY(earl_selection_open(selection, expression, &trial));
  return earl_selection_add_column(
      selection, (earl_added_column){.owner = selection->type, (char *)name, (char *)expression},
      ret);
}

earl_error *earl_selection_field(const earl_selection *selection, const char *text,
                                 earl_field **ret) {
  EARL_TRY(earl_field_compile((earl_namespace){.columns = selection->columns}, selection->type,
                              text, ret));
  earl_field_keep(*ret, selection);
  return NULL;
}

const char *earl_selection_added_name(const earl_selection *selection, size_t index) {
  const char *found = NULL;
  /* The first round counts them, since the list starts with the newest. */
  for (size_t round = 0, left = 0; round < 2; round++) {
    for (const earl_added_column *c = selection->columns; c; c = c->next) {
      if (*c->name == '(' ||
          earl_column_find(selection->columns, selection->type, c->name, strlen(c->name)) != c)
        continue;
      if (!round) left++;
      else if (--left == index) found = c->name;
    }
  }
  return found;
}

typedef struct {
  earl_id id;
  int64_t cell;
} entry;

typedef struct {
  EARL_VEC(entry) entries; /* By id. */
  earl_texts texts;
} attachment;

static void destroy_attachment(void *data) {
  attachment *self = data;
  if (!self) return;
  earl_vec_free(&self->entries);
  earl_texts_free(&self->texts);
  free(self);
}

static void destroy_attachmentp(attachment **self) { destroy_attachment(*self); }

static void read_attached(const earl_field *member, earl_scope scope, const earl_id *ids,
                          size_t count, int64_t *cells) {
  (void)scope;
  const attachment *self = member->data;
  const entry *all = self->entries.at;
  for (size_t i = 0, at = 0; i < count; i++, at++) {
    if (at >= self->entries.count || all[at].id != ids[i])
      at = EARL_FIRST_NOT(n, 0, self->entries.count, all[n].id < ids[i]);
    cells[i] = at < self->entries.count && all[at].id == ids[i] ? all[at].cell : EARL_NIL;
  }
}

static int by_id(const void *a, const void *b) {
  return EARL_ORDER(((const entry *)a)->id, ((const entry *)b)->id);
}

static earl_error *fill(attachment *self, const earl_selection *objects, earl_cell_type type,
                        const int64_t *cells, size_t count) {
  EARL_CLEANUP(earl_selection_destroyp) earl_selection *listed = NULL;
  EARL_TRY(earl_selection_sort(objects, NULL, false, SIZE_MAX, &listed));
  if (listed->ids.count != count)
    return earl_error_create(EARL_ERR_ARGUMENT, "there are %zu values for %zu objects", count,
                             listed->ids.count);
  EARL_TRY(earl_vec_resize(&self->entries, count));
  for (size_t i = 0; i < count; i++) {
    self->entries.at[i] = (entry){listed->ids.at[i], earl_cell_tidy(type, cells[i])};
    if (type == EARL_CELL_STRING)
      EARL_TRY(earl_texts_keep(&self->texts, &self->entries.at[i].cell));
  }
  earl_vec_sort(&self->entries, by_id);
  for (size_t i = 1; i < count; i++) {
    const entry *e = &self->entries.at[i];
    if (e[-1].id == e->id && e[-1].cell != e->cell)
      return earl_error_create(EARL_ERR_ARGUMENT, "one %s is given two values",
                               objects->type->name);
  }
  return NULL;
}

earl_error *earl_selection_add_values(const earl_selection *selection, const char *name,
                                      const earl_selection *objects, earl_cell_type type,
                                      const int64_t *cells, size_t count, earl_selection **ret) {
  EARL_TRY(earl_selection_check_related(selection, objects));
  if (type < EARL_CELL_BOOLEAN || type > EARL_CELL_STRING)
    return earl_error_create(EARL_ERR_ARGUMENT, "the values must be booleans, numbers or text");
  EARL_CLEANUP(destroy_attachmentp) attachment *made = calloc(1, sizeof *made);
  if (!made) return &earl_error_nomem;
  made->entries.space = selection->scope.trace->job.space;
  // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it overlooks the guard.
  EARL_TRY(fill(made, objects, type, cells, count));
  earl_field member = {.cell_type = type, .read = read_attached, .data = EARL_TAKE(made)};
  return earl_selection_add_column(
      selection,
      (earl_added_column){.owner = objects->type, (char *)name, NULL, member, destroy_attachment},
      ret);
}
