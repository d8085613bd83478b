/* Fields: chains of members. An expression is a chain of one, and so is each column within one. */
#include "query/expression.h"
#include "query/guess.h"
#include "query/selection.h"

#include <inttypes.h>

static const earl_field *find_in(const earl_field *members, const char *name, size_t length) {
  for (const earl_field *member = members; member && member->name; member++) {
    if (*member->name == *name && !strncmp(member->name, name, length) && !member->name[length])
      return member;
  }
  return NULL;
}

const earl_field *earl_member_named(const earl_type *type, const char *name, size_t length) {
  const earl_field *member = NULL;
  for (size_t table = 0; table < EARL_MEMBER_TABLES && !member; table++)
    member = find_in(type->members[table], name, length);
  return member;
}

/* One block holds a chain, its steps, and two copies of its path: whole, and split at the key. */
typedef struct {
  earl_field field;
  earl_field own[2];    /* A first step and a last step that are not static. */
  earl_field **inner;   /* By step: the field that a column stands for, or NULL. */
  earl_selection *kept; /* See earl_field_keep(). */
  const earl_field *steps[];
} chain;

static void destroy_chainp(chain **c) { earl_field_destroy(*c ? &(*c)->field : NULL); }

/* It has room for one more step than `steps`, for earl_field_extend(). */
static chain *allocate(const char *name, size_t steps) {
  size_t size = strlen(name) + 1, room = steps + 1;
  chain *c = calloc(1, sizeof *c + room * (sizeof *c->steps + sizeof *c->inner) + 2 * size);
  if (!c) return NULL;
  c->inner = (earl_field **)(c->steps + room);
  char *copies = memcpy(c->inner + room, name, size);
  memcpy(copies + size, name, size);
  c->field = (earl_field){copies, .steps = c->steps};
  return c;
}

void earl_field_extend(earl_field *field, const earl_field *member) {
  ((chain *)field)->steps[field->step_count++] = member;
  field->description = member->description;
  field->cell_type = member->cell_type;
  field->target = member->target;
}

void earl_field_keep(earl_field *field, const earl_selection *selection) {
  ((chain *)field)->kept = earl_selection_retain(selection);
}

static void read_chain(const earl_field *field, earl_scope scope, const earl_id *ids, size_t count,
                       int64_t *cells) {
  earl_steps_read(field->steps, field->step_count, scope, ids, count, cells);
}

static earl_error *add_column(chain *c, earl_namespace names, const earl_added_column *column) {
  const earl_field *step = &column->member;
  if (column->text) {
    earl_field **inner = &c->inner[c->field.step_count];
    names.columns = column->next;
    if (c->field.step_count) names.window = NULL;
    if (++names.depth > EARL_EXPRESSION_DEPTH || ++*names.spent > EARL_EXPRESSION_TERMS)
      return earl_error_create(EARL_ERR_LIMIT, "'%s' is computed from too many others",
                               column->name);
    EARL_TRY(earl_field_compile(names, column->owner, column->text, inner));
    if (earl_field_is_list(*inner))
      return earl_error_create(EARL_ERR_ARGUMENT, "'%s' is a list, and a single value is needed",
                               column->text);
    (*inner)->read = read_chain;
    step = *inner;
  }
  earl_field_extend(&c->field, step);
  return NULL;
}

/* A column's name may hold dots, so the longest that fits counts. */
static const earl_added_column *column_at(earl_namespace names, const earl_type *type,
                                          const char *name, size_t *length) {
  for (size_t end = names.columns ? strlen(name) : 0; end; end--) {
    if (name[end] && name[end] != '.') continue;
    const earl_added_column *column = earl_column_find(names.columns, type, name, end);
    if (column) return *length = end, column;
  }
  return NULL;
}

/* `key` is NULL unless this is the last step, and has one. */
static earl_error *add_member(chain *c, earl_namespace names, const earl_type *type,
                              const char *name, size_t length, const char *key) {
  const earl_field *member =
      key ? find_in(type->keyed, name, length) : earl_member_named(type, name, length);
  if (!member && key)
    return earl_error_create(EARL_ERR_ARGUMENT, "%s has no member '%s[...]'", type->name, name);
  if (!member) return earl_no_such_member(names.columns, type, name, length);
  if (member->list && earl_field_is_list(&c->field))
    return earl_error_create(EARL_ERR_ARGUMENT, "'%s' leads through more than one list",
                             c->field.name);
  if (key) {
    c->own[1] = *member;
    c->own[1].key = key;
    member = &c->own[1];
  } else if (names.window && !c->field.step_count) {
    c->own[0] = *member;
    earl_window_cut(names.window, &c->own[0]);
    if (c->own[0].data) member = &c->own[0];
  }
  earl_field_extend(&c->field, member);
  return NULL;
}

earl_error *earl_chain_compile(earl_namespace names, const earl_type *type, const char *path,
                               earl_field **ret) {
  size_t count = 1, size = strlen(path), plain = strcspn(path, "[");
  for (size_t i = 0; i < size; i++) count += path[i] == '.';
  EARL_CLEANUP(destroy_chainp) chain *c = allocate(path, count);
  if (!c) return &earl_error_nomem;
  char *name = (char *)c->field.name + size + 1, *key = NULL;
  if (path[plain] && path[size - 1] == ']' && !earl_column_find(names.columns, type, path, size)) {
    name[plain] = name[size - 1] = '\0';
    key = name + plain + 1;
  }
  for (size_t length;; name += length + 1, type = c->field.target) {
    if (!type)
      return earl_error_create(EARL_ERR_ARGUMENT, "in '%s', '%s' is a plain value without members",
                               path, c->steps[c->field.step_count - 1]->name);
    length = strcspn(name, ".");
    const char *own_key = name[length] ? NULL : key;
    const earl_added_column *column = own_key ? NULL : column_at(names, type, name, &length);
    EARL_TRY(column ? add_column(c, names, column)
                    : add_member(c, names, type, name, length, own_key));
    if (!name[length]) break;
  }
  *ret = &EARL_TAKE(c)->field;
  return NULL;
}

earl_error *earl_field_wrap(const char *name, const earl_field *member, earl_field **ret) {
  chain *c = allocate(name, 1);
  if (!c) return earl_expression_destroy(member->expression), &earl_error_nomem;
  c->own[0] = *member;
  earl_field_extend(&c->field, &c->own[0]);
  *ret = &c->field;
  return NULL;
}

earl_error *earl_field_compile(earl_namespace names, const earl_type *type, const char *text,
                               earl_field **ret) {
  size_t spent = 0;
  if (!names.spent) names.spent = &spent;
  if (!names.call &&
      (earl_is_chain(text) || earl_column_find(names.columns, type, text, strlen(text))))
    return earl_chain_compile(names, type, text, ret);
  earl_field member;
  EARL_TRY(earl_expression_parse(names, type, text, &member));
  return earl_field_wrap(text, &member, ret);
}

earl_error *earl_field_create(const earl_type *type, const char *path, earl_field **ret) {
  return earl_field_compile((earl_namespace){0}, type, path, ret);
}

earl_error *earl_field_open(earl_namespace names, earl_scope scope, const earl_type *type,
                            const char *text, earl_field **ret) {
  EARL_TRY(earl_field_compile(names, type, text, ret));
  if (earl_field_is_list(*ret))
    return earl_error_create(EARL_ERR_ARGUMENT, "'%s' is a list, and a single value is needed",
                             text);
  return earl_field_prepare(*ret, scope);
}

void earl_field_destroy(earl_field *field) {
  if (!field) return;
  chain *c = (chain *)field;
  for (size_t i = 0; i < field->step_count; i++) earl_field_destroy(c->inner[i]);
  earl_expression_destroy(c->own[0].expression);
  earl_selection_destroy(c->kept);
  free(c);
}

const earl_field *earl_type_label(const earl_type *type) {
  return earl_member_find(type, type == &earl_type_callpath ? "path" : "name");
}

const char *earl_field_unit(const earl_field *field) {
  field = earl_field_last(field);
  if (field->cell_type == EARL_CELL_SECONDS) return "seconds";
  if (field->unit) return field->unit;
  return strstr(field->key ? field->key : field->name, "bytes") ? "bytes" : "";
}

const char *earl_field_name(const earl_field *field) { return field->name; }

const char *earl_field_description(const earl_field *field) { return field->description; }

earl_cell_type earl_field_cell_type(const earl_field *field) { return field->cell_type; }

const earl_type *earl_field_target(const earl_field *field) { return field->target; }

bool earl_field_is_list(const earl_field *field) {
  // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a field was made.
  for (size_t i = 0; i < field->step_count; i++) {
    if (field->steps[i]->list) return true;
  }
  return field->list;
}

earl_error *earl_field_prepare(const earl_field *field, earl_scope scope) {
  for (size_t i = 0; i < field->step_count; i++)
    EARL_TRY(earl_field_prepare(field->steps[i], scope));
  if (field->expression) return earl_expression_prepare(field->expression, scope);
  return field->prepare ? field->prepare(scope) : NULL;
}

void earl_steps_read(const earl_field *const *steps, size_t step_count, earl_scope scope,
                     const earl_id *ids, size_t count, int64_t *cells) {
  if (!step_count && count) memmove(cells, ids, count * sizeof *ids);
  for (size_t i = 0; i < step_count; i++)
    steps[i]->read(steps[i], scope, i ? cells : ids, count, cells);
}

void earl_field_read(const earl_field *field, earl_scope scope, const earl_id *ids, size_t count,
                     int64_t *cells) {
  if (field->read) field->read(field, scope, ids, count, cells);
  else earl_steps_read(field->steps, field->step_count, scope, ids, count, cells);
}

size_t earl_field_read_list(const earl_field *field, earl_scope scope, earl_id id, size_t capacity,
                            int64_t *cells) {
  const earl_field *const *steps = field->steps ? field->steps : &field;
  size_t before = 0, step_count = field->steps ? field->step_count : 1;
  while (!steps[before]->list) before++;
  earl_steps_read(steps, before, scope, &id, 1, &id);
  if (id == EARL_NIL) return 0;

  earl_reading at = earl_reading_start(steps[before], scope);
  earl_reading_move(&at, id);
  earl_list list = {cells, capacity, 0};
  steps[before]->list(&at, &list);
  size_t after = step_count - before - 1;
  if (after && list.count <= capacity)
    earl_steps_read(steps + before + 1, after, scope, cells, list.count, cells);
  return list.count;
}

earl_error *earl_get(earl_scope scope, const earl_type *type, earl_id id, const char *path,
                     earl_value *ret) {
  EARL_CLEANUP(earl_field_destroyp) earl_field *field = NULL;
  EARL_TRY(earl_field_create(type, path, &field));
  if (earl_field_is_list(field))
    return earl_error_create(EARL_ERR_ARGUMENT, "'%s' is a list, not one value", path);
  if (id != EARL_NIL && !earl_type_has(type, scope, id))
    return earl_error_create(EARL_ERR_ARGUMENT, "no %s has the id %" PRId64, type->name, id);
  EARL_TRY(earl_field_prepare(field, scope));
  // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a field was made.
  *ret = (earl_value){field->cell_type, field->target, EARL_NIL};
  earl_field_read(field, scope, &id, 1, &ret->cell);
  return NULL;
}
