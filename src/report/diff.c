/* Pairs the metrics and call paths of two runs by name, and ranks what changed. */
#include "report/diff.h"

#include "base/keys.h"

#include <math.h>

/* One quantity at one call path. */
typedef struct {
  double values[2]; /* Before and after. */
  bool is_listed;
} pair;

typedef struct {
  earl_diff *diff;
  const earl_summary *runs[2];
  earl_lexicon callpaths;       /* The names of diff->callpaths, under their parents. */
  EARL_VEC(uint32_t) merged[2]; /* By a run's call path: its number there. */
  EARL_VEC(uint32_t) parents;   /* By quantity. */
  EARL_VEC(size_t) firsts;      /* By quantity, and one more: its first difference. */
  EARL_VEC(pair) pairs;         /* By call path plus 1, so that EARL_EVERY comes first. */
  earl_keys listed;
} pairing;

static void pairing_free(pairing *p) {
  earl_lexicon_free(&p->callpaths);
  void *arrays[] = {&p->merged[0], &p->merged[1], &p->parents, &p->firsts, &p->pairs, &p->listed};
  for (size_t i = 0; i < EARL_COUNT(arrays); i++) earl_vec_free(arrays[i]);
}

static earl_error *merge_callpath(pairing *p, earl_named_path path, uint32_t *ret) {
  earl_named_paths *all = &p->diff->callpaths;
  if ((*ret = earl_lexicon_find(&p->callpaths, path.parent, path.name)) != EARL_NONE) return NULL;
  *ret = (uint32_t)all->count;
  EARL_TRY(earl_vec_push(all, path));
  return earl_lexicon_add(&p->callpaths, path.parent, path.name);
}

/* A quantity's number is its index in the earlier run, or follows those if it is new. */
static uint32_t number_of(const earl_diff *diff, const earl_summary *run, uint32_t index) {
  if (index == EARL_NONE) return index;
  const earl_quantity *own = &run->quantities.at[index];
  const earl_quantity *earlier = earl_summary_find(diff->before, own->name, own->is_figure);
  return earlier ? (uint32_t)(earlier - diff->before->quantities.at)
                 : (uint32_t)diff->before->quantities.count + index;
}

/* A metric that the other run lacks counts as 0 there, unless its whole tree was not measured. */
static bool is_comparable(const earl_summary *run, const earl_summary *other,
                          const earl_quantity *quantity) {
  const earl_quantity *twin = earl_summary_find(other, quantity->name, quantity->is_figure);
  if (quantity->account && (quantity->unmeasured || (twin && twin->unmeasured))) return false;
  if (twin) return !strcmp(twin->unit, quantity->unit);
  return earl_summary_find(other, run->quantities.at[quantity->root].name, quantity->is_figure);
}

static earl_error *merge_callpaths(pairing *p, bool is_after) {
  const earl_summary *run = p->runs[is_after], *other = p->runs[!is_after];
  EARL_TRY(earl_vec_resize(&p->merged[is_after], run->callpaths.count));
  uint32_t *merged = p->merged[is_after].at;
  for (size_t i = 0; i < run->callpaths.count; i++) {
    earl_named_path path = run->callpaths.at[i];
    if (path.parent != EARL_NONE) path.parent = merged[path.parent];
    else if (!i && earl_summary_has_program_root(run) && earl_summary_has_program_root(other))
      path.name = p->diff->after->program; // The program may have been renamed.
    EARL_TRY(merge_callpath(p, path, &merged[i]));
  }
  return NULL;
}

static earl_error *add(pairing *p, uint32_t callpath, bool is_after, double value) {
  pair *own = &p->pairs.at[(uint32_t)(callpath + 1)];
  own->values[is_after] += value;
  if (own->is_listed) return NULL;
  own->is_listed = true;
  return earl_vec_push(&p->listed, (uint32_t)(callpath + 1));
}

/* Adds one run's values. The first run that has any fills `blank`. */
static earl_error *add_values(pairing *p, bool is_after, const earl_quantity *q,
                              earl_difference *blank) {
  const earl_summary *run = p->runs[is_after];
  if (!q || !is_comparable(run, p->runs[!is_after], q)) return NULL;
  if (!p->listed.count) {
    const earl_quantity *execution = earl_summary_find(run, "execution", false);
    blank->change = (earl_change){q->name, q->title, q->unit, .is_figure = q->is_figure};
    blank->is_line = q->account;
    blank->is_time = !strcmp(q->unit, "seconds");
    blank->is_main = blank->is_time && !q->is_figure && (!execution || q->root == execution->root);
  }
  p->parents.at[blank->quantity] = number_of(p->diff, run, q->parent);
  const double divisor = earl_diff_is_per_location(p->diff) && run->locations ? run->locations : 1;
  EARL_TRY(add(p, EARL_EVERY, is_after, q->total / (earl_quantity_is_sum(q) ? divisor : 1)));
  for (size_t row = q->first_row; row < q->first_row + q->row_count; row++)
    EARL_TRY(add(p, p->merged[is_after].at[run->rows.at[row].callpath], is_after,
                 run->rows.at[row].sum / divisor));
  return NULL;
}

static double delta(const earl_difference *d) { return d->change.after - d->change.before; }

static double size_of(const earl_difference *d) {
  return fmax(fabs(d->change.before), fabs(d->change.after));
}

/* Lists the changes of a quantity, by call path. Saved values have 15 digits, so less is no change.
 */
static earl_error *compare_quantity(pairing *p, uint32_t number) {
  const earl_summary *before = p->runs[0], *after = p->runs[1];
  const bool is_new = number >= before->quantities.count;
  const earl_quantity *q = is_new ? &after->quantities.at[number - before->quantities.count]
                                  : &before->quantities.at[number];
  if (is_new && earl_summary_find(before, q->name, q->is_figure)) return NULL;
  earl_difference made = {.quantity = number};
  p->listed.count = 0;
  EARL_TRY(add_values(p, false, is_new ? NULL : q, &made));
  EARL_TRY(add_values(p, true, earl_summary_find(after, q->name, q->is_figure), &made));
  EARL_TRY(earl_keys_sort(&p->listed));
  EARL_EACH (place, p->listed) {
    made.change.callpath = (uint32_t)*place - 1;
    made.change.before = p->pairs.at[*place].values[0];
    made.change.after = p->pairs.at[*place].values[1];
    p->pairs.at[*place] = (pair){0};
    if (fabs(delta(&made)) > 1e-13 * size_of(&made))
      EARL_TRY(earl_vec_push(&p->diff->differences, made));
  }
  return NULL;
}

static void explain_parent(const pairing *p, uint32_t child, uint32_t parent) {
  earl_difference *all = p->diff->differences.at;
  size_t own = p->firsts.at[parent];
  const size_t end = p->firsts.at[parent + 1];
  for (size_t i = p->firsts.at[child]; i < p->firsts.at[child + 1]; i++) {
    while (own < end && all[own].change.callpath + 1 < all[i].change.callpath + 1) own++;
    if (own < end && all[own].change.callpath == all[i].change.callpath)
      all[own].explained += delta(&all[i]) / delta(&all[own]);
  }
}

static int class_of(const earl_difference *d) {
  return d->change.is_figure ? d->is_line : d->is_time ? 2 : 3;
}

static double weight_of(const earl_difference *d) {
  if (d->change.is_figure && !d->is_line) return 0;
  return d->is_time ? fabs(delta(d)) : fabs(delta(d)) / size_of(d);
}

static int by_rank(const void *a, const void *b) {
  const earl_difference *x = a, *y = b;
  int order = EARL_ORDER(class_of(x), class_of(y));
  if (!order) order = EARL_ORDER(weight_of(y), weight_of(x));
  if (!order) order = EARL_ORDER(x->quantity, y->quantity);
  return order ? order : EARL_ORDER(x->change.callpath + 1, y->change.callpath + 1);
}

static void destroyp(earl_diff **diff) { earl_diff_destroy(*diff); }

earl_error *earl_diff_create(const earl_summary *before, const earl_summary *after,
                             earl_diff **ret) {
  EARL_CLEANUP(destroyp) earl_diff *diff = calloc(1, sizeof *diff);
  if (!diff) return &earl_error_nomem;
  *diff = (earl_diff){.before = before, .after = after};
  EARL_TRY(earl_space_create_like(after->space ? after->space : before->space, &diff->space));
  diff->differences.space = diff->callpaths.space = diff->space;
  EARL_CLEANUP(pairing_free)
  pairing p = {diff, {before, after}, .callpaths.numbers.slots.space = diff->space};
  EARL_TRY(earl_vec_fill(&p.parents, before->quantities.count + after->quantities.count, 0xFF));
  EARL_TRY(merge_callpaths(&p, false));
  EARL_TRY(merge_callpaths(&p, true));
  EARL_TRY(earl_vec_fill(&p.pairs, diff->callpaths.count + 1, 0));
  for (uint32_t number = 0; number <= p.parents.count; number++) {
    EARL_TRY(earl_vec_push(&p.firsts, diff->differences.count));
    if (number < p.parents.count) EARL_TRY(compare_quantity(&p, number));
  }
  for (uint32_t number = 0; number < p.parents.count; number++) {
    if (p.parents.at[number] != EARL_NONE) explain_parent(&p, number, p.parents.at[number]);
  }
  earl_vec_sort(&diff->differences, by_rank);
  *ret = EARL_TAKE(diff);
  return NULL;
}

void earl_diff_destroy(earl_diff *diff) {
  if (!diff) return;
  earl_vec_free(&diff->callpaths);
  earl_vec_free(&diff->differences);
  earl_space_destroy(diff->space);
  free(diff);
}

bool earl_diff_is_per_location(const earl_diff *diff) {
  return earl_compares_per_location(diff->before, diff->after);
}

const earl_change *earl_diff_change(const earl_diff *diff, size_t index) {
  return index < diff->differences.count ? &diff->differences.at[index].change : NULL;
}

size_t earl_diff_callpath(const earl_diff *diff, uint32_t callpath, char *buffer, size_t size) {
  return earl_path_join(earl_tree_of_paths(&diff->callpaths),
                        callpath < diff->callpaths.count ? callpath : EARL_NONE, buffer, size);
}
