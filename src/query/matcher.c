/* Joins the tests of a filter. Each test sees only the objects that are still undecided. */
#include "query/matcher.h"

#include "query/test.h"

/* A test, or a group that is followed by `inside` further nodes. */
typedef struct {
  bool is_group;
  bool is_joined; /* The test before it applies this one too. */
  earl_junction junction;
  size_t inside;
  earl_test test;
} node;

struct earl_matcher {
  EARL_VEC(node) nodes; /* The first is the group of the whole filter. */
};

static const node *after(const node *n) { return n + 1 + n->inside; }

/* A list of values for one field is the commonest choice. */
static void join_alternatives(node *group) {
  for (node *n = group + 1; n + 1 < after(group); n += 1 + n->inside) {
    if (!n->is_group && !n[1].is_group) n[1].is_joined = earl_test_join(&n->test, &n[1].test);
  }
}

earl_error *earl_matcher_create(const earl_filter *filter, const earl_type *type, earl_scope scope,
                                earl_matcher **ret) {
  return earl_matcher_compile(filter, NULL, type, scope, ret);
}

const char *earl_matcher_idle_name(const earl_matcher *matcher) {
  EARL_EACH (n, matcher->nodes) {
    if (n->test.is_idle) return n->test.text;
  }
  return NULL;
}

earl_error *earl_matcher_compile(const earl_filter *filter, const earl_added_column *columns,
                                 const earl_type *type, earl_scope scope, earl_matcher **ret) {
  EARL_CLEANUP(earl_matcher_destroyp) earl_matcher *matcher = calloc(1, sizeof *matcher);
  if (!matcher) return &earl_error_nomem;
  size_t count = filter ? filter->conditions.count : 0;
  EARL_TRY(earl_vec_fill(&matcher->nodes, 1 + count, 0));
  matcher->nodes.at[0] = (node){true, false, EARL_ALL_OF, .inside = count};
  for (size_t i = 0; i < count; i++) {
    const earl_condition *condition = &filter->conditions.at[i];
    node *n = &matcher->nodes.at[1 + i];
    if (condition->type != EARL_CONDITION_GROUP)
      EARL_TRY(earl_test_init(&n->test, condition, columns, type, scope));
    else *n = (node){true, false, condition->junction, .inside = condition->inside};
  }
  EARL_EACH (n, matcher->nodes) {
    if (n->is_group && n->junction == EARL_ANY_OF) join_alternatives(n);
  }
  *ret = EARL_TAKE(matcher);
  return NULL;
}

void earl_matcher_destroy(earl_matcher *matcher) {
  if (!matcher) return;
  EARL_EACH (n, matcher->nodes) earl_test_deinit(&n->test);
  earl_vec_free(&matcher->nodes);
  free(matcher);
}

/* Removes from `ids` those in `some`, which holds a part of them in their order. */
static void remove_ids(earl_id *ids, size_t *count, const earl_id *some, size_t some_count) {
  size_t kept = 0, removed = 0;
  for (size_t i = 0; i < *count; i++) {
    if (removed < some_count && some[removed] == ids[i]) removed++;
    else ids[kept++] = ids[i];
  }
  *count = kept;
}

typedef earl_error *keep_fn(const node *n, earl_id *ids, size_t *count);
static keep_fn keep;
static bool may_pass(const node *group, unsigned kind);

/* Whether the group excepts something that the trace cannot hold. */
static bool is_needless(const node *group) {
  if (group->junction != EARL_NOT_ALL_OF) return false;
  for (const node *n = group + 1; n < after(group); n = after(n)) {
    if (!may_pass(n, EARL_NONE)) return true;
  }
  return false;
}

/* Keeps the objects that `keeper` would not. */
static earl_error *keep_others(keep_fn *keeper, const node *n, earl_id *ids, size_t *count) {
  earl_id passed[EARL_BATCH];
  size_t passed_count = *count;
  memcpy(passed, ids, passed_count * sizeof *ids);
  EARL_TRY(keeper(n, passed, &passed_count));
  if (passed_count == *count) *count = 0;
  else if (passed_count) remove_ids(ids, count, passed, passed_count);
  return NULL;
}

static earl_error *keep_all_of(const node *group, earl_id *ids, size_t *count) {
  for (const node *n = group + 1; n < after(group) && *count; n = after(n))
    EARL_TRY(keep(n, ids, count));
  return NULL;
}

static earl_error *keep_none_of(const node *group, earl_id *ids, size_t *count) {
  for (const node *n = group + 1; n < after(group) && *count; n = after(n)) {
    if (!n->is_joined) EARL_TRY(keep_others(keep, n, ids, count));
  }
  return NULL;
}

static earl_error *keep(const node *n, earl_id *ids, size_t *count) {
  if (!n->is_group) return earl_test_apply(&n->test, ids, count);
  if (n->junction == EARL_ALL_OF) return keep_all_of(n, ids, count);
  if (is_needless(n)) return NULL;
  return keep_others(n->junction == EARL_ANY_OF ? keep_none_of : keep_all_of, n, ids, count);
}

earl_error *earl_matcher_apply(const earl_matcher *matcher, earl_id *ids, size_t *count) {
  return keep_all_of(matcher->nodes.at, ids, count);
}

/* Whether anything may pass; or, unless `kind` is EARL_NONE, any event of that kind. */
static bool may_pass(const node *group, unsigned kind) {
  const earl_test *test = &group->test;
  if (!group->is_group)
    return test->may_pass && (kind == EARL_NONE || !test->tests_own_kind || test->kinds[kind]);
  if (group->junction == EARL_NOT_ALL_OF) return true;
  bool decisive = group->junction == EARL_ANY_OF;
  for (const node *n = group + 1; n < after(group); n = after(n)) {
    if (may_pass(n, kind) == decisive) return decisive;
  }
  return !decisive;
}

bool earl_matcher_may_pass(const earl_matcher *matcher) {
  return may_pass(matcher->nodes.at, EARL_NONE);
}

void earl_matcher_narrow(const earl_matcher *matcher, earl_stream *stream) {
  for (unsigned kind = 0; stream->type == &earl_type_event && kind < EARL_KIND_COUNT; kind++)
    stream->kinds[kind] = stream->kinds[kind] && may_pass(matcher->nodes.at, kind);
}

/* Whether an event may pass whose member `metric` is this one. */
static bool may_pass_metric(const node *group, const earl_field *member, int64_t metric) {
  const earl_test *test = &group->test;
  bool passes = true;
  if (!group->is_group) {
    if (test->judge && test->step_count == 1 && test->field->steps[0] == member)
      earl_error_destroy(test->judge(test, &metric, 1, &passes));
    return passes;
  }
  if (group->junction == EARL_NOT_ALL_OF) return true;
  const bool decisive = group->junction == EARL_ANY_OF;
  for (const node *n = group + 1; n < after(group); n = after(n)) {
    if (may_pass_metric(n, member, metric) == decisive) return decisive;
  }
  return !decisive;
}

earl_error *earl_matcher_list_metrics(const earl_matcher *matcher, const earl_trace *trace,
                                      earl_ids *ret) {
  const earl_field *member = earl_member_find(&earl_type_event, "metric");
  for (size_t i = 0; i < trace->defs.tables[EARL_DEF_METRIC].count; i++) {
    if (may_pass_metric(matcher->nodes.at, member, (int64_t)i))
      EARL_TRY(earl_vec_push(ret, (earl_id)i));
  }
  return NULL;
}
