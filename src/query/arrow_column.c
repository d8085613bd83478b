#include "query/arrow_column.h"

#include "base/text.h"
#include "query/measure.h"

#include <math.h>

enum { VALIDITY, VALUES }; /* The buffers of a column. */

/* The batches share it, and may outlive the stream. */
typedef struct earl_arrow_dictionary {
  atomic_uint references;
  EARL_VEC(int32_t) offsets;
  earl_chars text;
} dictionary;

static void dictionary_release(dictionary *self) {
  if (!self || --self->references) return;
  earl_vec_free(&self->offsets);
  earl_vec_free(&self->text);
  free(self);
}

static earl_error *copy_as_utf8(const char *text, char **ret) {
  size_t length = strlen(text), size = earl_valid_text(NULL, 0, text, length) + 1;
  if (!(*ret = malloc(size))) return &earl_error_nomem;
  earl_valid_text(*ret, size, text, length);
  return NULL;
}

earl_error *earl_arrow_column_init(earl_arrow_column *column, earl_scope scope, const char *name,
                                   const char *unit, earl_cell_type type, const earl_type *target) {
  *column = (earl_arrow_column){.type = type, .target = target};
  EARL_TRY(copy_as_utf8(name, &column->name));
  EARL_TRY(copy_as_utf8(unit, &column->unit));
  return target == &earl_type_event
             ? earl_field_open((earl_namespace){0}, scope, target, "pos", &column->position)
             : NULL;
}

void earl_arrow_column_deinit(earl_arrow_column *column) {
  free(column->name);
  free(column->unit);
  earl_field_destroy(column->position);
  earl_map_free(&column->indices);
  dictionary_release(column->dictionary);
}

/* Dictionaries */

typedef struct {
  char *text;
  earl_map_slot *slot;
} entry;

typedef EARL_VEC(entry) entries;

static void free_entries(entries *all) {
  EARL_EACH (each, *all) free(each->text);
  earl_vec_free(all);
}

static int by_text(const void *left, const void *right) {
  const entry *a = left, *b = right;
  int order = strcmp(a->text, b->text);
  return order ? order : EARL_ORDER(a->slot, b->slot);
}

/* Lists the text of each distinct cell. An object without a name has none, and so stays null. */
static earl_error *list_texts(earl_arrow_column *column, earl_scope scope, entries *all) {
  EARL_TRY(earl_vec_reserve(all, column->indices.count));
  EARL_EACH (slot, column->indices.slots) {
    if (!slot->used) continue;
    slot->value = EARL_NONE;
    char buffer[EARL_DESCRIPTION_SIZE];
    earl_value label = {EARL_CELL_STRING, NULL, (int64_t)slot->a};
    if (column->target)
      EARL_TRY(earl_object_label(scope, column->target, label.cell, buffer, &label));
    if (label.cell == EARL_NIL) continue;
    all->at[all->count].slot = slot;
    EARL_TRY(copy_as_utf8(earl_cell_string(label.cell), &all->at[all->count].text));
    all->count++;
  }
  return NULL;
}

static earl_error *add_text(dictionary *self, const char *text, const char *column) {
  size_t length = strlen(text);
  if (self->text.count + length > INT32_MAX)
    return earl_error_create(EARL_ERR_LIMIT, "the distinct texts of '%s' exceed 2 GiB", column);
  EARL_TRY(earl_vec_reserve(&self->text, length));
  memcpy(self->text.at + self->text.count, text, length);
  self->text.count += length;
  return earl_vec_push(&self->offsets, (int32_t)self->text.count);
}

earl_error *earl_arrow_column_seal(earl_arrow_column *column, earl_scope scope) {
  dictionary *made = column->dictionary = calloc(1, sizeof *made);
  if (!made) return &earl_error_nomem;
  made->references = 1;
  EARL_TRY(earl_vec_push(&made->offsets, 0));
  EARL_TRY(earl_vec_reserve(&made->text, 1)); /* Even an empty buffer needs an address. */
  EARL_CLEANUP(free_entries) entries all = {0};
  EARL_TRY(list_texts(column, scope, &all));
  earl_vec_sort(&all, by_text);
  EARL_EACH (each, all) {
    if (each == all.at || strcmp(each[-1].text, each->text) != 0)
      EARL_TRY(add_text(made, each->text, column->name));
    each->slot->value = (uint32_t)made->offsets.count - 2;
  }
  return NULL;
}

/* Schemas. A consumer may move a child out of its parent, so each owns its own memory. */

static void release_schema(struct ArrowSchema *schema) {
  for (int64_t i = 0; i < schema->n_children; i++)
    if (schema->children[i]->release) schema->children[i]->release(schema->children[i]);
  if (schema->dictionary && schema->dictionary->release)
    schema->dictionary->release(schema->dictionary);
  free(schema->private_data);
  schema->release = NULL;
}

static const char *format_of(const earl_arrow_column *column) {
  if (earl_arrow_column_is_text(column)) return "i";
  if (column->type == EARL_CELL_BOOLEAN) return "b";
  return column->type == EARL_CELL_SECONDS || column->type == EARL_CELL_NUMBER ? "g" : "l";
}

static char *put_length(char *to, size_t length) {
  return mempcpy(to, &(int32_t){(int32_t)length}, sizeof(int32_t));
}

static char *put_counted(char *to, const char *text) {
  return mempcpy(put_length(to, strlen(text)), text, strlen(text));
}

static earl_error *describe_column(const earl_arrow_column *column, struct ArrowSchema *ret) {
  size_t metadata_size = 3 * sizeof(int32_t) + strlen("unit") + strlen(column->unit);
  struct {
    struct ArrowSchema dictionary;
    char metadata[]; /* And then the name. */
  } *own = malloc(sizeof *own + metadata_size + strlen(column->name) + 1);
  if (!own) return &earl_error_nomem;
  own->dictionary = (struct ArrowSchema){.format = "u", .name = "", .release = release_schema};
  char *name = put_counted(put_counted(put_length(own->metadata, 1), "unit"), column->unit);
  *ret = (struct ArrowSchema){.format = format_of(column),
                              .name = memcpy(name, column->name, strlen(column->name) + 1),
                              .metadata = *column->unit ? own->metadata : NULL,
                              .flags = ARROW_FLAG_NULLABLE,
                              .dictionary =
                                  earl_arrow_column_is_text(column) ? &own->dictionary : NULL,
                              .release = release_schema,
                              .private_data = own};
  return NULL;
}

earl_error *earl_arrow_schema_create(const earl_arrow_column *columns, size_t count,
                                     struct ArrowSchema *ret) {
  struct ArrowSchema **children = calloc(count, sizeof *children + sizeof **children);
  if (!children) return &earl_error_nomem;
  struct ArrowSchema made = {"+s", "", .children = children, .release = release_schema,
                             .private_data = children};
  for (size_t i = 0; i < count; i++, made.n_children++) {
    children[i] = (struct ArrowSchema *)(children + count) + i;
    earl_error *error = describe_column(&columns[i], children[i]);
    if (error) return release_schema(&made), error;
  }
  *ret = made;
  return NULL;
}

/* Arrays */

typedef struct {
  const void *buffers[3];
  dictionary *shared;            /* For the array of a dictionary: what holds its buffers. */
  struct ArrowArray dictionary;  /* For a column of text. */
  struct ArrowArray *children[]; /* For a batch; the children themselves follow. */
} array_parts;

static void release_array(struct ArrowArray *array) {
  array_parts *parts = array->private_data;
  for (int64_t i = 0; i < array->n_children; i++) earl_arrow_array_release(array->children[i]);
  earl_arrow_array_release(&parts->dictionary);
  for (int64_t i = 0; !parts->shared && i < array->n_buffers; i++) free((void *)parts->buffers[i]);
  dictionary_release(parts->shared);
  free(parts);
  array->release = NULL;
}

static earl_error *start_array(size_t length, int buffers, size_t children,
                               struct ArrowArray *ret) {
  array_parts *parts = calloc(1, sizeof *parts + children * (sizeof ret + sizeof *ret));
  if (!parts) return &earl_error_nomem;
  for (size_t i = 0; i < children; i++)
    parts->children[i] = (struct ArrowArray *)(parts->children + children) + i;
  *ret = (struct ArrowArray){.length = (int64_t)length,
                             .n_buffers = buffers,
                             .n_children = (int64_t)children,
                             .buffers = parts->buffers,
                             .children = parts->children,
                             .release = release_array,
                             .private_data = parts};
  return NULL;
}

static earl_error *share_dictionary(dictionary *shared, struct ArrowArray *ret) {
  EARL_TRY(start_array(shared->offsets.count - 1, 3, 0, ret));
  ((array_parts *)ret->private_data)->shared = shared;
  shared->references++;
  ret->buffers[1] = shared->offsets.at;
  ret->buffers[2] = shared->text.at;
  return NULL;
}

static size_t bitmap_size(size_t rows) { return (rows + 63) / 64 * sizeof(uint64_t); }

/* Sets `*ret` even if it fails. */
static earl_error *start_column(const earl_arrow_column *column, size_t rows,
                                struct ArrowArray *ret) {
  EARL_TRY(start_array(rows, 2, 0, ret));
  bool is_text = earl_arrow_column_is_text(column);
  ret->buffers[VALIDITY] = calloc(1, bitmap_size(rows));
  ret->buffers[VALUES] = column->type == EARL_CELL_BOOLEAN
                             ? calloc(1, bitmap_size(rows))
                             : malloc(rows * (is_text ? sizeof(int32_t) : sizeof(int64_t)));
  if (!ret->buffers[VALIDITY] || !ret->buffers[VALUES]) return &earl_error_nomem;
  if (!is_text) return NULL;
  ret->dictionary = &((array_parts *)ret->private_data)->dictionary;
  return share_dictionary(column->dictionary, ret->dictionary);
}

earl_error *earl_arrow_batch_create(const earl_arrow_column *columns, size_t count, size_t rows,
                                    struct ArrowArray *ret) {
  EARL_CLEANUP(earl_arrow_array_release) struct ArrowArray made = {0};
  EARL_TRY(start_array(rows, 1, count, &made));
  for (size_t i = 0; i < count; i++) EARL_TRY(start_column(&columns[i], rows, made.children[i]));
  *ret = made;
  made.release = NULL;
  return NULL;
}

/* Sets a bit for each cell that differs from `clear`. */
static void pack_bits(const int64_t *cells, size_t count, int64_t clear, uint8_t *bits) {
  memset(bits, UINT8_MAX, count / 8);
  if (count % 8) bits[count / 8] = (uint8_t)((1U << count % 8) - 1);
  for (size_t i = 0; i < count; i++)
    if (cells[i] == clear) bits[i / 8] &= (uint8_t) ~(1U << i % 8);
}

static void fill_indices(const earl_map *indices, int64_t *cells, size_t count, int32_t *values) {
  for (size_t i = 0; i < count; i++) {
    uint32_t index = earl_map_get(indices, (uint64_t)cells[i], 0);
    if (index == EARL_NONE) cells[i] = EARL_NIL;
    values[i] = index == EARL_NONE ? 0 : (int32_t)index;
  }
}

static void fill_numbers(int64_t *cells, size_t count, double *values) {
  memcpy(values, cells, count * sizeof *values);
  for (size_t i = 0; i < count; i++)
    if (isnan(values[i])) cells[i] = EARL_NIL;
}

void earl_arrow_fill(const earl_arrow_column *column, earl_scope scope, int64_t *cells,
                     size_t count, size_t first, struct ArrowArray *array) {
  void *values = (void *)array->buffers[VALUES];
  if (column->position) earl_field_read(column->position, scope, cells, count, cells);
  if (column->dictionary) fill_indices(&column->indices, cells, count, (int32_t *)values + first);
  else if (column->type == EARL_CELL_BOOLEAN)
    pack_bits(cells, count, false, (uint8_t *)values + first / 8);
  else if (column->type == EARL_CELL_NUMBER) fill_numbers(cells, count, (double *)values + first);
  else if (column->type == EARL_CELL_SECONDS) {
    for (size_t i = 0; i < count; i++)
      ((double *)values)[first + i] = earl_seconds(scope.trace, (double)cells[i]);
  } else memcpy((int64_t *)values + first, cells, count * sizeof *cells);
  pack_bits(cells, count, EARL_NIL, (uint8_t *)array->buffers[VALIDITY] + first / 8);
}

void earl_arrow_batch_finish(struct ArrowArray *batch) {
  for (int64_t i = 0; i < batch->n_children; i++) {
    struct ArrowArray *array = batch->children[i];
    const uint64_t *words = array->buffers[VALIDITY];
    array->null_count = array->length;
    for (size_t w = 0; w < bitmap_size((size_t)array->length) / sizeof *words; w++)
      array->null_count -= __builtin_popcountll(words[w]);
    if (!array->null_count) free((void *)EARL_TAKE(array->buffers[VALIDITY]));
  }
}
