/* `earl check`: limits on metrics and figures, absolute or against a baseline. */
#include "report/check.h"

#include <ctype.h>
#include <math.h>

struct earl_check {
  EARL_VEC(earl_limit) limits;
  bool is_strict;
};

earl_error *earl_check_create(earl_check **ret) {
  earl_check *check = calloc(1, sizeof *check);
  if (!check) return &earl_error_nomem;
  *ret = check;
  return NULL;
}

void earl_check_destroy(earl_check *check) {
  if (!check) return;
  EARL_EACH (l, check->limits) free(l->name);
  earl_vec_free(&check->limits);
  free(check);
}

void earl_check_set_strict(earl_check *check, bool is_strict) { check->is_strict = is_strict; }

static bool parse_amount(const char *text, earl_limit *l) {
  static const struct {
    const char *suffix;
    earl_notation notation;
    double divisor;
  } units[] = {{"", EARL_AS_PLAIN, 1},       {"s", EARL_AS_SECONDS, 1},
               {"ms", EARL_AS_SECONDS, 1e3}, {"us", EARL_AS_SECONDS, 1e6},
               {"ns", EARL_AS_SECONDS, 1e9}, {"%", EARL_AS_PERCENT, 100}};
  EARL_USE_C_LOCALE;
  l->is_change = *text == '+' || *text == '-';
  char first = text[l->is_change], *suffix;
  double amount = strtod(text, &suffix);
  if ((!isdigit((unsigned char)first) && first != '.') || suffix == text || !isfinite(amount))
    return false;
  for (size_t i = 0; i < EARL_COUNT(units); i++) {
    if (strcmp(suffix, units[i].suffix) != 0) continue;
    l->notation = units[i].notation;
    l->amount = amount / units[i].divisor;
    return true;
  }
  return false;
}

earl_error *earl_check_add(earl_check *check, earl_limit_kind kind, const char *text) {
  earl_limit l = {.kind = kind};
  const char *equals = strchr(text, '=');
  if (!equals || equals == text || !parse_amount(equals + 1, &l))
    return earl_error_create(EARL_ERR_ARGUMENT,
                             "'%s' is no limit: write NAME=LIMIT, such as mpi_latesender=0.5s, "
                             "mpi=20%% or, against a baseline, time=+10%%",
                             text);
  EARL_TRY(earl_vec_reserve(&check->limits, 1));
  l.name = strdup(text);
  if (!l.name) return &earl_error_nomem;
  l.name[equals - text] = '\0';
  l.written = l.name + (equals - text) + 1;
  check->limits.at[check->limits.count++] = l;
  return NULL;
}

static const earl_quantity *find(const earl_summary *summary, const char *name) {
  const earl_quantity *metric = earl_summary_find(summary, name, false);
  return metric ? metric : earl_summary_find(summary, name, true);
}

static earl_error *unknown(const earl_summary *summary, const char *run, const char *name) {
  for (earl_account_line line = 0; line < EARL_LINE_TOTAL; line++) {
    if (!strcmp(name, earl_line_name(line)))
      return earl_error_create(EARL_ERR_ARGUMENT,
                               "%s has no '%s': the release that saved it kept no account", run,
                               name);
  }
  EARL_AUTOVEC(const char *) names = {0};
  EARL_EACH (quantity, summary->quantities) EARL_TRY(earl_vec_push(&names, quantity->name));
  const char *nearest = earl_nearest_name(name, names.at, names.count);
  return earl_error_create(EARL_ERR_ARGUMENT, "%s has no metric or figure '%s'%s%s%s", run, name,
                           nearest ? "; did you mean '" : "", nearest ? nearest : "",
                           nearest ? "'?" : "");
}

static earl_error *check_notation(const earl_limit *l, const earl_quantity *q) {
  bool is_time = !strcmp(q->unit, "seconds"), is_ratio = !strcmp(q->unit, "ratio");
  bool has_share = is_ratio || (is_time && earl_quantity_is_sum(q));
  const char *advice = NULL;
  if (l->notation == EARL_AS_SECONDS && !is_time) advice = "is no time, so give a plain number";
  if (l->notation == EARL_AS_PLAIN && is_time && l->amount != 0)
    advice = "is a time, so give a unit, as in 0.5s";
  if (l->notation == EARL_AS_PLAIN && is_ratio && l->amount > 1)
    advice = "is a ratio, so give a percentage";
  if (l->notation == EARL_AS_PERCENT && !l->is_change && !has_share)
    advice = "is no share of all time, so give an amount";
  return advice ? earl_error_create(EARL_ERR_ARGUMENT, "%s=%s: %s %s", l->name, l->written, l->name,
                                    advice)
                : NULL;
}

static double baseline_scale(const earl_checked *c, const earl_quantity *q) {
  bool is_scaled = earl_quantity_is_sum(q) && c->baseline->locations &&
                   earl_compares_per_location(c->run, c->baseline);
  return is_scaled ? (double)c->run->locations / c->baseline->locations : 1;
}

static earl_error *judge(earl_checked *c, const earl_limit *l, bool is_strict) {
  const double least_main_share = 0.9;
  const earl_quantity *q = find(c->run, l->name);
  if (!q) return unknown(c->run, "the result", l->name);
  EARL_TRY(check_notation(l, q));
  earl_limit_verdict v = {l, q, l->amount, .base = NAN, .unmeasured = q->unmeasured};
  if (l->is_change) {
    if (!c->baseline)
      return earl_error_create(EARL_ERR_ARGUMENT, "%s=%s is a change, which needs a baseline",
                               l->name, l->written);
    const earl_quantity *earlier = find(c->baseline, l->name);
    if (!earlier) return unknown(c->baseline, "the baseline", l->name);
    v.is_baseline_unmeasured = !v.unmeasured && earlier->unmeasured;
    if (!v.unmeasured) v.unmeasured = earlier->unmeasured;
    v.base = earlier->total * baseline_scale(c, q);
    v.bound = v.base + (l->notation == EARL_AS_PERCENT ? fabs(v.base) * l->amount : l->amount);
  } else if (l->notation == EARL_AS_PERCENT && q->account) {
    v.bound *= q->account_total;
  } else if (l->notation == EARL_AS_PERCENT && !strcmp(q->unit, "seconds")) {
    v.bound *= c->run->total_time;
    v.is_diluted = !c->run->within && earl_summary_main_share(c->run) < least_main_share;
  }
  double excess = l->kind == EARL_LIMIT_MAX ? q->total - v.bound : v.bound - q->total;
  v.is_beyond = excess > 1e-13 * fabs(v.bound); // Less is rounding.
  v.is_broken = v.is_beyond || (is_strict && v.unmeasured);
  return earl_vec_push(&c->verdicts, v);
}

static void checked_free(earl_checked *c) { earl_vec_free(&c->verdicts); }

earl_error *earl_check_run(const earl_check *check, const earl_summary *summary,
                           const earl_summary *baseline, earl_format format, earl_style style,
                           FILE *stream, size_t *broken) {
  EARL_CLEANUP(checked_free) earl_checked checked = {.run = summary, .baseline = baseline};
  EARL_EACH (l, check->limits) EARL_TRY(judge(&checked, l, check->is_strict));
  EARL_TRY(earl_checked_write(&checked, format, style, stream));
  *broken = 0;
  EARL_EACH (v, checked.verdicts) *broken += v->is_broken;
  return NULL;
}
