#include "query/test.h"

#include "query/callpath.h"
#include "query/expression.h"
#include "query/kinds.h"

static inline bool numbers_hold(earl_comparison how, double a, double b) {
  return __builtin_isunordered(a, b) ? how == EARL_NE : earl_order_holds(how, EARL_ORDER(a, b));
}

/* The judges. */

#define JUDGE(name)                                                                                \
  static inline bool name(const earl_test *test, int64_t cell);                                    \
  static earl_error *judge_##name(const earl_test *test, const int64_t *cells, size_t count,       \
                                  bool *restrict verdicts) {                                       \
    for (size_t i = 0; i < count; i++) verdicts[i] = cells[i] != EARL_NIL && name(test, cells[i]); \
    return NULL;                                                                                   \
  }                                                                                                \
  static inline bool name(const earl_test *test, int64_t cell)

JUDGE(range) { return ((cell >= test->low) & (cell <= test->high)) != test->outside; }
JUDGE(table) { return test->by_id.at[cell]; }

JUDGE(number) {
  return numbers_hold(test->how, earl_cell_number(NULL, EARL_CELL_NUMBER, cell), test->number);
}

JUDGE(kind) {
  return test->kinds[earl_location_of(test->scope.trace, cell)->kind.at[earl_id_index(cell)]];
}

/* For a kind that goes by another name, so that its event is not at hand. */
JUDGE(kind_name) {
  unsigned kind = 0;
  while (earl_event_schemas[kind].name != earl_cell_string(cell)) kind++;
  return test->kinds[kind];
}

static earl_error *judge_equal(const earl_test *test, const int64_t *cells, size_t count,
                               bool *verdicts) {
  for (size_t i = 0; i < count; i++) {
    if (i && cells[i] == cells[i - 1]) verdicts[i] = verdicts[i - 1];
    else
      verdicts[i] =
          cells[i] != EARL_NIL && !strcmp(earl_cell_string(cells[i]), test->text) != test->outside;
  }
  return NULL;
}

static int match(const pcre2_code *regex, pcre2_match_data *data, const char *text, size_t length,
                 uint32_t options) {
  int status = pcre2_match(regex, (PCRE2_SPTR)text, length, 0, options, data, NULL);
  if (status != PCRE2_ERROR_JIT_STACKLIMIT) return status;
  return pcre2_match(regex, (PCRE2_SPTR)text, length, 0, options | PCRE2_NO_JIT, data, NULL);
}

/* Bytes that are not UTF-8 match nothing, and the pieces between them are searched one by one.
 * PCRE2 can do that itself only from 10.34 on. */
static earl_error *search(const pcre2_code *regex, pcre2_match_data *data, const char *text,
                          bool *ret) {
  const char *piece = text, *end = text + strlen(text);
  int status;
  for (uint32_t options = 0;; options = PCRE2_NOTBOL) {
    status = match(regex, data, piece, end - piece, options);
    if (status > PCRE2_ERROR_UTF8_ERR1 || status < PCRE2_ERROR_UTF8_ERR21) break;
    size_t valid = pcre2_get_startchar(data);
    status = match(regex, data, piece, valid, options | PCRE2_NOTEOL);
    if (status != PCRE2_ERROR_NOMATCH) break;
    piece += valid + 1;
  }
  *ret = status >= 0;
  if (status >= 0 || status == PCRE2_ERROR_NOMATCH) return NULL;
  if (status == PCRE2_ERROR_NOMEMORY) return &earl_error_nomem;
  return earl_error_create(EARL_ERR_LIMIT, "a regular expression takes too long on '%.60s'", text);
}

static earl_error *judge_regex(const earl_test *test, const int64_t *cells, size_t count,
                               bool *verdicts) {
  pcre2_match_data *data = pcre2_match_data_create(1, NULL);
  earl_error *error = data ? NULL : &earl_error_nomem;
  for (size_t i = 0; i < count && !error; i++) {
    if (cells[i] == EARL_NIL) verdicts[i] = false;
    else if (i && cells[i] == cells[i - 1]) verdicts[i] = verdicts[i - 1];
    else error = search(test->regex, data, earl_cell_string(cells[i]), &verdicts[i]);
  }
  pcre2_match_data_free(data);
  return error;
}

static earl_error *judge_cells(const earl_test *test, const int64_t *cells, size_t count,
                               bool *verdicts) {
  EARL_TRY(test->judge(test, cells, count, verdicts));
  for (size_t i = 0; test->passes_nil && i < count; i++) verdicts[i] |= cells[i] == EARL_NIL;
  return NULL;
}

/* Judges the objects that the steps from `first` on lead to. */
static earl_error *judge_objects(const earl_test *test, size_t first, const earl_id *ids,
                                 size_t count, bool *verdicts) {
  int64_t cells[EARL_BATCH];
  earl_steps_read(test->field->steps + first, test->step_count - first, test->scope, ids, count,
                  cells);
  return judge_cells(test, cells, count, verdicts);
}

static void compare_fields(const earl_test *test, const earl_id *ids, size_t count,
                           bool *verdicts) {
  int64_t left[EARL_BATCH], right[EARL_BATCH];
  earl_field_read(test->field, test->scope, ids, count, left);
  earl_field_read(test->other, test->scope, ids, count, right);
  const earl_cell_type type = test->field->cell_type;
  const earl_comparison how = test->how;
  const bool is_plain = type != EARL_CELL_NUMBER && type != EARL_CELL_STRING;
  for (size_t i = 0; i < count; i++) {
    int64_t a = left[i], b = right[i];
    if (a == EARL_NIL || b == EARL_NIL) verdicts[i] = false;
    else if (EARL_LIKELY(is_plain)) verdicts[i] = earl_order_holds(how, EARL_ORDER(a, b));
    else if (type == EARL_CELL_NUMBER)
      verdicts[i] =
          numbers_hold(how, earl_cell_number(NULL, type, a), earl_cell_number(NULL, type, b));
    else
      verdicts[i] =
          earl_order_holds(how, EARL_ORDER(strcmp(earl_cell_string(a), earl_cell_string(b)), 0));
  }
}

static size_t keep_passed(earl_id *ids, size_t count, const bool *verdicts) {
  size_t kept = 0;
  for (size_t i = 0; i < count; i++) {
    ids[kept] = ids[i];
    kept += verdicts[i];
  }
  return kept;
}

earl_error *earl_test_apply(const earl_test *test, earl_id *ids, size_t *count) {
  bool verdicts[EARL_BATCH], others[EARL_BATCH];
  int64_t cells[EARL_BATCH];
  const size_t all = *count;
  if (test->judge) {
    earl_steps_read(test->field->steps, test->step_count, test->scope, ids, all, cells);
    EARL_TRY(judge_cells(test, cells, all, verdicts));
  } else {
    compare_fields(test, ids, all, verdicts);
  }
  for (const earl_test *other = test->alternative; other; other = other->alternative) {
    EARL_TRY(judge_cells(other, cells, all, others));
    for (size_t i = 0; i < all; i++) verdicts[i] |= others[i];
  }
  if (memchr(verdicts, false, all)) *count = keep_passed(ids, all, verdicts);
  return NULL;
}

bool earl_test_join(earl_test *test, const earl_test *other) {
  if (!test->judge || !other->judge || test->step_count != other->step_count ||
      strcmp(test->field->name, other->field->name) != 0)
    return false;
  test->alternative = other;
  return true;
}

/* Compiling. */

static earl_error *open_field(const earl_added_column *columns, const earl_type *type,
                              const char *path, earl_scope scope, earl_field **ret) {
  EARL_TRY(earl_field_compile((earl_namespace){.columns = columns}, type, path, ret));
  if (earl_field_is_list(*ret))
    return earl_error_create(EARL_ERR_ARGUMENT, "a filter cannot test the list '%s'", path);
  return earl_field_prepare(*ret, scope);
}

/* The least cell whose number is above `number`, or at least equal to it; or INT64_MAX. Comparing
 * cells with it agrees with comparing the numbers that users see. */
static int64_t least_cell(const earl_test *test, double number, earl_comparison how) {
  earl_cell_type type =
      test->field->cell_type == EARL_CELL_SECONDS ? EARL_CELL_SECONDS : EARL_CELL_INTEGER;
  int64_t low = EARL_NIL + 1, high = INT64_MAX;
  while (low < high) {
    int64_t middle = low + (int64_t)(((uint64_t)high - (uint64_t)low) / 2);
    if (numbers_hold(how, earl_cell_number(test->scope.trace, type, middle), number)) high = middle;
    else low = middle + 1;
  }
  return low;
}

static earl_error *compile_comparison(earl_test *test, const earl_condition *condition) {
  earl_cell_type type = test->field->cell_type;
  if (type == EARL_CELL_STRING)
    return earl_error_create(EARL_ERR_ARGUMENT, "'%s' is text, not a number", condition->field);
  test->judge = type == EARL_CELL_NUMBER ? judge_number : judge_range;
  test->number = condition->number;
  test->low = test->high = condition->integer;
  if (condition->type == EARL_CONDITION_NUMBER || type == EARL_CELL_SECONDS) {
    int64_t above = least_cell(test, test->number, EARL_GT);
    test->low = least_cell(test, test->number, EARL_GE);
    test->high = above - 1;
  }
  /* So far the range holds the equal cells. */
  earl_comparison how = test->how;
  if (how == EARL_LT || how == EARL_GE) test->high = INT64_MAX;
  if (how == EARL_GT || how == EARL_LE) test->low = INT64_MIN;
  test->outside = how == EARL_NE || how == EARL_LT || how == EARL_GT;
  return NULL;
}

static void compile_flag(earl_test *test, bool wanted) {
  test->judge = judge_range;
  test->low = test->field->cell_type == EARL_CELL_BOOLEAN ? 1 : INT64_MIN;
  test->high = INT64_MAX;
  test->outside = test->passes_nil = !wanted;
}

static earl_error *compile_regex(earl_test *test, const char *text) {
  int status = 0;
  PCRE2_SIZE offset = 0;
  test->judge = judge_regex;
  test->regex =
      pcre2_compile((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, PCRE2_UTF, &status, &offset, NULL);
  if (test->regex) return pcre2_jit_compile(test->regex, PCRE2_JIT_COMPLETE), NULL;
  if (status == PCRE2_ERROR_HEAP_FAILED) return &earl_error_nomem;
  PCRE2_UCHAR reason[128];
  pcre2_get_error_message(status, reason, sizeof reason);
  return earl_error_create(EARL_ERR_ARGUMENT, "bad regular expression '%s' at offset %zu: %s", text,
                           (size_t)offset, (const char *)reason);
}

static earl_error *compile_text(earl_test *test, const char *text, bool is_exact) {
  const earl_field *label = test->field->target ? earl_type_label(test->field->target) : NULL;
  if (label) {
    earl_field_extend(test->field, label);
    test->step_count++;
    EARL_TRY(earl_field_prepare(label, test->scope));
  }
  if (test->field->cell_type != EARL_CELL_STRING)
    return earl_error_create(EARL_ERR_ARGUMENT, "'%s' is no text, so it cannot match '%s'",
                             test->field->name, text);
  if (!(test->text = strdup(text))) return &earl_error_nomem;
  const earl_field *last = earl_field_last(test->field);
  const bool is_kind = last == earl_member_find(&earl_type_event, "kind");
  /* A pattern's name means itself alone, and not the longer ones that start with it. */
  if (!is_exact && last == earl_member_find(&earl_type_wait, "pattern") &&
      strpbrk(text, "^$.*+?|([\\"))
    return compile_regex(test, text);
  if (!is_exact && !last->choice && !is_kind) return compile_regex(test, text);
  test->judge = judge_equal;
  test->outside = test->how == EARL_NE;
  if (!is_kind) return last->choice ? earl_choice_check(last, test->scope, text) : NULL;
  EARL_TRY(earl_kinds_find(text, test->kinds));
  for (unsigned kind = 0; kind < EARL_KIND_COUNT; kind++) test->kinds[kind] ^= test->outside;
  test->may_pass = earl_kinds_occur(test->kinds, test->scope.trace);
  test->judge = test->field->steps[test->step_count - 1] == last ? judge_kind : judge_kind_name;
  if (test->judge == judge_kind) test->tests_own_kind = --test->step_count == 0;
  return NULL;
}

static earl_error *compile_fields(earl_test *test, const earl_added_column *columns,
                                  const earl_type *type, const char *other) {
  const earl_field *field = test->field;
  const bool may_be_name = (test->how == EARL_EQ || test->how == EARL_NE) &&
                           (field->target ? earl_type_label(field->target) != NULL
                                          : field->cell_type == EARL_CELL_STRING);
  if (may_be_name && (!earl_is_chain(other) || !strcmp(other, field->name)))
    return compile_text(test, other, true);
  earl_error *error = open_field(columns, type, other, test->scope, &test->other);
  if (!error &&
      (field->cell_type != test->other->cell_type || field->target != test->other->target))
    error = earl_error_create(EARL_ERR_ARGUMENT, "'%s' and '%s' hold different types of value",
                              field->name, other);
  if (!may_be_name || !error || earl_error_get_code(error) != EARL_ERR_ARGUMENT) return error;
  earl_error_destroy(error);
  return compile_text(test, other, true);
}

/* Producers define every region that they know, so only the call trees tell which ones occur. */
static bool some_visited(const earl_trace *trace, const bool *regions) {
  EARL_EACH (l, trace->locations) {
    EARL_EACH (node, l->nodes) {
      if (node->region != EARL_NONE && regions[node->region]) return true;
    }
  }
  return false;
}

static earl_error *judge_path(void *context, uint32_t callpath, const char *text) {
  const earl_test *test = context;
  return judge_cells(test, &(int64_t){earl_string_cell(text)}, 1, &test->by_id.at[callpath]);
}

/* Judges every definition of the type that the first `steps` steps lead to, once and for all. */
static earl_error *tabulate(earl_test *test, const earl_type *type, size_t steps) {
  size_t count = type->count(type, test->scope.trace);
  EARL_TRY(earl_vec_resize(&test->by_id, count));
  const bool is_path = test->field->steps[steps] == earl_member_find(&earl_type_callpath, "path");
  if (is_path) EARL_TRY(earl_each_path(test->scope.trace, judge_path, test));
  for (size_t first = 0; !is_path && first < count; first += EARL_BATCH) {
    earl_id ids[EARL_BATCH];
    size_t batch = count - first < EARL_BATCH ? count - first : EARL_BATCH;
    for (size_t i = 0; i < batch; i++) ids[i] = (earl_id)(first + i);
    EARL_TRY(judge_objects(test, steps, ids, batch, test->by_id.at + first));
  }
  test->judge = judge_table;
  test->step_count = steps;
  if (test->passes_nil) return NULL;
  test->may_pass = count && memchr(test->by_id.at, true, count);
  test->is_idle = !test->may_pass && test->text && !test->outside && type == &earl_type_region &&
                  earl_field_last(test->field) == earl_type_label(type);
  /* No definition comes earlier in the chain, so this is the region of an event, visit or wait. */
  const earl_field *link = steps ? test->field->steps[steps - 1] : NULL;
  if (test->may_pass && link && !link->data && !link->step_count && !strcmp(link->name, "region"))
    test->may_pass = some_visited(test->scope.trace, test->by_id.at);
  return NULL;
}

earl_error *earl_test_init(earl_test *test, const earl_condition *condition,
                           const earl_added_column *columns, const earl_type *type,
                           earl_scope scope) {
  test->scope = scope;
  test->how = condition->how;
  test->may_pass = true;
  EARL_TRY(open_field(columns, type, condition->field, scope, &test->field));
  test->step_count = test->field->step_count;
  if (condition->type == EARL_CONDITION_FIELDS)
    EARL_TRY(compile_fields(test, columns, type, condition->text));
  else if (condition->type == EARL_CONDITION_FLAG) compile_flag(test, condition->wanted);
  else if (condition->text)
    EARL_TRY(compile_text(test, condition->text, condition->type == EARL_CONDITION_NAME));
  else EARL_TRY(compile_comparison(test, condition));

  for (size_t steps = 0; test->judge && steps < test->step_count;
       type = test->field->steps[steps++]->target) {
    if (type->count) return tabulate(test, type, steps);
  }
  return NULL;
}

void earl_test_deinit(earl_test *test) {
  earl_field_destroy(test->field);
  earl_field_destroy(test->other);
  free(test->text);
  pcre2_code_free(test->regex);
  earl_vec_free(&test->by_id);
}
