#include "cause/choice.h"

#include "query/filter.h"
#include "query/matcher.h"
#include "query/type.h"

static earl_error *apply(const earl_matcher *matcher, earl_choice *choice, size_t *passed) {
  earl_id ids[EARL_BATCH];
  for (size_t next = 0; next < choice->count;) {
    size_t count = 0;
    while (count < EARL_BATCH && next < choice->count) ids[count++] = (earl_id)next++;
    EARL_TRY(earl_matcher_apply(matcher, ids, &count));
    for (size_t i = 0; i < count; i++) choice->at[ids[i]] = true;
    *passed += count;
  }
  return NULL;
}

/* The text that a filter of one condition asks for, or NULL. */
static const char *only_text(const earl_filter *filter) {
  const earl_condition *only = NULL;
  EARL_EACH (condition, filter->conditions) {
    if (condition->type == EARL_CONDITION_GROUP && condition->junction != EARL_NOT_ALL_OF) continue;
    if (only) return NULL;
    only = condition;
  }
  return only && only->type == EARL_CONDITION_TEXT ? only->text : NULL;
}

earl_error *earl_choose(const earl_trace *trace, const earl_type *type, const earl_filter *filter,
                        earl_choice *ret) {
  bool of_locations = type == &earl_type_location;
  EARL_TRY(
      earl_vec_fill(ret, of_locations ? trace->locations.count : trace->callpaths.count, !filter));
  if (!filter) return NULL;
  EARL_CLEANUP(earl_matcher_destroyp) earl_matcher *matcher = NULL;
  EARL_TRY(earl_matcher_create(filter, type, (earl_scope){trace, NULL}, &matcher));
  size_t passed = 0;
  EARL_TRY(apply(matcher, ret, &passed));
  if (passed) return NULL;
  const char *noun = of_locations ? "location" : "call path", *text = only_text(filter);
  if (text) return earl_error_create(EARL_ERR_ARGUMENT, "no %s matches '%s'", noun, text);
  return earl_error_create(EARL_ERR_ARGUMENT, "no %s matches", noun);
}
