#include "query/filter.h"

#include <math.h>

enum { DEEPEST = 64 }; /* Groups are matched by recursion. */

earl_error *earl_filter_create(earl_filter **ret) {
  earl_filter *filter = calloc(1, sizeof *filter);
  if (!filter) return &earl_error_nomem;
  *ret = filter;
  return NULL;
}

static void truncate_to(earl_filter *filter, size_t count) {
  while (filter->conditions.count > count) {
    earl_condition *last = &filter->conditions.at[--filter->conditions.count];
    free(last->field);
    free(last->text);
  }
}

void earl_filter_destroy(earl_filter *filter) {
  if (!filter) return;
  truncate_to(filter, 0);
  earl_vec_free(&filter->conditions);
  free(filter);
}

/* Adds `condition` with copies of `field` and `text`, each of which may be NULL. */
static earl_error *add(earl_filter *filter, const char *field, const char *text,
                       earl_condition condition) {
  if ((unsigned)condition.how > EARL_GE || (unsigned)condition.junction > EARL_NOT_ALL_OF)
    return earl_error_create(EARL_ERR_ARGUMENT, "unknown comparison or junction");
  EARL_TRY(earl_vec_reserve(&filter->conditions, 1));
  condition.field = field ? strdup(field) : NULL;
  condition.text = text ? strdup(text) : NULL;
  filter->conditions.at[filter->conditions.count++] = condition;
  if ((!field || condition.field) && (!text || condition.text)) return NULL;
  truncate_to(filter, filter->conditions.count - 1);
  return &earl_error_nomem;
}

earl_error *earl_filter_add_number(earl_filter *filter, const char *field, earl_comparison how,
                                   double value) {
  if (isnan(value)) return earl_error_create(EARL_ERR_ARGUMENT, "'%s' is compared with NaN", field);
  return add(filter, field, NULL,
             (earl_condition){EARL_CONDITION_NUMBER, .how = how, .number = value});
}

earl_error *earl_filter_add_integer(earl_filter *filter, const char *field, earl_comparison how,
                                    int64_t value) {
  return add(filter, field, NULL,
             (earl_condition){EARL_CONDITION_INTEGER, .how = how, .number = (double)value,
                              .integer = value});
}

earl_error *earl_filter_add_fields(earl_filter *filter, const char *field, earl_comparison how,
                                   const char *other) {
  return add(filter, field, other, (earl_condition){EARL_CONDITION_FIELDS, .how = how});
}

earl_error *earl_filter_add_flag(earl_filter *filter, const char *field, bool wanted) {
  return add(filter, field, NULL, (earl_condition){EARL_CONDITION_FLAG, .wanted = wanted});
}

earl_error *earl_filter_add_text(earl_filter *filter, const char *field, const char *text) {
  return add(filter, field, text, (earl_condition){.type = EARL_CONDITION_TEXT});
}

earl_error *earl_filter_add_name(earl_filter *filter, const char *field, const char *name) {
  return add(filter, field, name, (earl_condition){.type = EARL_CONDITION_NAME});
}

earl_error *earl_filter_add_group(earl_filter *filter, earl_junction how,
                                  const earl_filter *group) {
  if (group->depth >= DEEPEST)
    return earl_error_create(EARL_ERR_LIMIT, "a filter nests more than %d groups", DEEPEST);
  size_t before = filter->conditions.count, inside = group->conditions.count;
  earl_error *error =
      add(filter, NULL, NULL,
          (earl_condition){EARL_CONDITION_GROUP, .junction = how, .inside = inside});
  for (size_t i = 0; i < inside && !error; i++) {
    earl_condition condition = group->conditions.at[i];
    error = add(filter, condition.field, condition.text, condition);
  }
  if (error) truncate_to(filter, before);
  else if (filter->depth <= group->depth) filter->depth = group->depth + 1;
  return error;
}
