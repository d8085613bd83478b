/* Pairs the metrics and call paths of two runs by name, and ranks what changed. */
#include "report/diff.h"

#include <math.h>

typedef struct {
  earl_diff *diff;
  earl_lexicon callpaths;     /* The names of diff->callpaths, under their parents. */
  earl_map differences;       /* A quantity and a call path, to one of diff->differences. */
  EARL_VEC(uint32_t) parents; /* By quantity. */
} pairing;

static void pairing_free(pairing *p) {
  earl_lexicon_free(&p->callpaths);
  earl_map_free(&p->differences);
  earl_vec_free(&p->parents);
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

static earl_error *add(pairing *p, earl_difference blank, uint32_t callpath, bool is_after,
                       double value) {
  uint32_t index = earl_map_get(&p->differences, blank.quantity, callpath);
  if (index == EARL_NONE) {
    index = (uint32_t)p->diff->differences.count;
    blank.change.callpath = callpath;
    EARL_TRY(earl_vec_push(&p->diff->differences, blank));
    EARL_TRY(earl_map_put(&p->differences, blank.quantity, callpath, index));
  }
  earl_change *change = &p->diff->differences.at[index].change;
  *(is_after ? &change->after : &change->before) += value;
  return NULL;
}

static earl_error *add_run(pairing *p, bool is_after) {
  const earl_summary *run = is_after ? p->diff->after : p->diff->before;
  const earl_summary *other = is_after ? p->diff->before : p->diff->after;
  EARL_AUTOVEC(uint32_t) merged = {0};
  EARL_TRY(earl_vec_resize(&merged, run->callpaths.count));
  for (size_t i = 0; i < merged.count; i++) {
    earl_named_path path = run->callpaths.at[i];
    if (path.parent != EARL_NONE) path.parent = merged.at[path.parent];
    else if (!i && earl_summary_has_program_root(run) && earl_summary_has_program_root(other))
      path.name = p->diff->after->program; // The program may have been renamed.
    EARL_TRY(merge_callpath(p, path, &merged.at[i]));
  }
  const earl_quantity *execution = earl_summary_find(run, "execution", false);
  double divisor = earl_diff_is_per_location(p->diff) && run->locations ? run->locations : 1;
  for (uint32_t i = 0; i < run->quantities.count; i++) {
    const earl_quantity *q = &run->quantities.at[i];
    if (!is_comparable(run, other, q)) continue;
    earl_difference blank = {.change = {q->name, q->title, q->unit, .is_figure = q->is_figure},
                             .quantity = number_of(p->diff, run, i),
                             .is_line = q->account,
                             .is_time = !strcmp(q->unit, "seconds")};
    blank.is_main = blank.is_time && !q->is_figure && (!execution || q->root == execution->root);
    p->parents.at[blank.quantity] = number_of(p->diff, run, q->parent);
    EARL_TRY(
        add(p, blank, EARL_EVERY, is_after, q->total / (earl_quantity_is_sum(q) ? divisor : 1)));
    for (size_t row = q->first_row; row < q->first_row + q->row_count; row++)
      EARL_TRY(add(p, blank, merged.at[run->rows.at[row].callpath], is_after,
                   run->rows.at[row].sum / divisor));
  }
  return NULL;
}

static double delta(const earl_difference *d) { return d->change.after - d->change.before; }

static void explain_parents(pairing *p) {
  EARL_EACH (child, p->diff->differences) {
    uint32_t index =
        earl_map_get(&p->differences, p->parents.at[child->quantity], child->change.callpath);
    if (index == EARL_NONE) continue;
    earl_difference *parent = &p->diff->differences.at[index];
    if (delta(parent) != 0) parent->explained += delta(child) / delta(parent);
  }
}

static double size_of(const earl_difference *d) {
  return fmax(fabs(d->change.before), fabs(d->change.after));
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
  EARL_CLEANUP(pairing_free) pairing p = {.diff = diff};
  EARL_TRY(earl_vec_fill(&p.parents, before->quantities.count + after->quantities.count, 0xFF));
  EARL_TRY(add_run(&p, false));
  EARL_TRY(add_run(&p, true));
  explain_parents(&p);
  size_t kept = 0; // Saved values have 15 digits, so less is no change.
  EARL_EACH (d, diff->differences) {
    if (fabs(delta(d)) > 1e-13 * size_of(d)) diff->differences.at[kept++] = *d;
  }
  diff->differences.count = kept;
  earl_vec_sort(&diff->differences, by_rank);
  *ret = EARL_TAKE(diff);
  return NULL;
}

void earl_diff_destroy(earl_diff *diff) {
  if (!diff) return;
  earl_vec_free(&diff->callpaths);
  earl_vec_free(&diff->differences);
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
