/* `earl check`: limits on metrics and figures, absolute or against a baseline. */
#include "report/summary.h"

#include <ctype.h>
#include <math.h>

typedef enum { PLAIN, SECONDS, PERCENT } notation;

typedef struct {
  char *name; /* It owns `written` too. */
  const char *written;
  earl_limit_kind kind;
  notation notation;
  bool is_change;
  double amount; /* Seconds, a fraction, or as written. */
} limit;

struct earl_check {
  EARL_VEC(limit) limits;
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

static bool parse_amount(const char *text, limit *l) {
  static const struct {
    const char *suffix;
    notation notation;
    double divisor;
  } units[] = {{"", PLAIN, 1},       {"s", SECONDS, 1},    {"ms", SECONDS, 1e3},
               {"us", SECONDS, 1e6}, {"ns", SECONDS, 1e9}, {"%", PERCENT, 100}};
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
  limit l = {.kind = kind};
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

typedef struct {
  const limit *limit;
  const earl_quantity *quantity;
  double bound, base; /* The base is NaN for an absolute limit. */
  bool is_broken;
  const earl_summary_row *where; /* The call path that holds the most, or NULL. */
} verdict;

static const earl_quantity *find(const earl_summary *summary, const char *name) {
  const earl_quantity *metric = earl_summary_find(summary, name, false);
  return metric ? metric : earl_summary_find(summary, name, true);
}

static earl_error *unknown(const earl_summary *summary, const char *run, const char *name) {
  EARL_AUTOVEC(const char *) names = {0};
  EARL_EACH (quantity, summary->quantities) EARL_TRY(earl_vec_push(&names, quantity->name));
  const char *nearest = earl_nearest_name(name, names.at, names.count);
  return earl_error_create(EARL_ERR_ARGUMENT, "%s has no metric or figure '%s'%s%s%s", run, name,
                           nearest ? "; did you mean '" : "", nearest ? nearest : "",
                           nearest ? "'?" : "");
}

static earl_error *check_notation(const limit *l, const earl_quantity *q) {
  bool is_time = !strcmp(q->unit, "seconds"), is_ratio = !strcmp(q->unit, "ratio");
  bool has_share = is_ratio || (is_time && !q->is_figure);
  const char *advice = NULL;
  if (l->notation == SECONDS && !is_time) advice = "is no time, so give a plain number";
  if (l->notation == PLAIN && is_time && l->amount != 0)
    advice = "is a time, so give a unit, as in 0.5s";
  if (l->notation == PLAIN && is_ratio && l->amount > 1)
    advice = "is a ratio, so give a percentage";
  if (l->notation == PERCENT && !l->is_change && !has_share)
    advice = "is no share of all time, so give an amount";
  return advice ? earl_error_create(EARL_ERR_ARGUMENT, "%s=%s: %s %s", l->name, l->written, l->name,
                                    advice)
                : NULL;
}

/* A baseline with another number of locations counts by its mean per location. */
static double baseline_scale(const earl_summary *summary, const earl_summary *baseline,
                             const earl_quantity *q) {
  return q->is_figure || !baseline->locations ? 1
                                              : (double)summary->locations / baseline->locations;
}

static const earl_summary_row *largest_row(const earl_summary *summary, const earl_quantity *q) {
  const earl_summary_row *largest = NULL;
  for (size_t i = q->first_row; i < q->first_row + q->row_count; i++)
    if (!largest || summary->rows.at[i].sum > largest->sum) largest = &summary->rows.at[i];
  return largest;
}

static earl_error *judge(const limit *l, const earl_summary *summary, const earl_summary *baseline,
                         verdict *ret) {
  const earl_quantity *q = find(summary, l->name);
  if (!q) return unknown(summary, "the result", l->name);
  EARL_TRY(check_notation(l, q));
  verdict v = {l, q, l->amount, NAN, .where = largest_row(summary, q)};
  if (l->is_change) {
    if (!baseline)
      return earl_error_create(EARL_ERR_ARGUMENT, "%s=%s is a change, which needs a baseline",
                               l->name, l->written);
    const earl_quantity *earlier = find(baseline, l->name);
    if (!earlier) return unknown(baseline, "the baseline", l->name);
    v.base = earlier->total * baseline_scale(summary, baseline, q);
    v.bound = v.base + (l->notation == PERCENT ? fabs(v.base) * l->amount : l->amount);
  } else if (l->notation == PERCENT && !strcmp(q->unit, "seconds")) {
    v.bound *= summary->total_time;
  }
  double excess = l->kind == EARL_LIMIT_MAX ? q->total - v.bound : v.bound - q->total;
  v.is_broken = excess > 1e-13 * fabs(v.bound); // Less is rounding.
  *ret = v;
  return NULL;
}

static void say_verdict(earl_screen *screen, const earl_summary *summary, const verdict *v) {
  const earl_quantity *q = v->quantity;
  bool is_max = v->limit->kind == EARL_LIMIT_MAX;
  earl_line(screen, 0);
  earl_column(screen, v->is_broken ? EARL_BAD : EARL_GOOD, -8, v->is_broken ? "BROKEN" : "ok");
  earl_hang(screen);
  earl_say(screen, EARL_STRONG, "%s", q->name);
  earl_say(screen, EARL_PLAIN, " is %s", earl_label_value(q->total, q->unit).text);
  if (!q->is_figure && !strcmp(q->unit, "seconds") && summary->total_time > 0)
    earl_say(screen, EARL_PLAIN, " (%s of all time)",
             earl_label_share(q->total / summary->total_time).text);
  earl_say(screen, EARL_PLAIN, ", %s the %s of %s",
           !v->is_broken ? "within"
           : is_max      ? "above"
                         : "below",
           is_max ? "limit" : "minimum", v->limit->written);
  if (v->limit->is_change)
    earl_say(screen, EARL_PLAIN, " on the baseline's %s", earl_label_value(v->base, q->unit).text);
  if (!v->is_broken || !is_max || !v->where) return;
  earl_line(screen, screen->indent);
  earl_say(screen, EARL_PLAIN, "%s in ", earl_label_value(v->where->sum, q->unit).text);
  earl_say(screen, EARL_NAME, "%s",
           earl_path_label(earl_tree_of_paths(&summary->callpaths), v->where->callpath,
                           earl_max(24, (int64_t)screen->width - 24))
               .text);
  earl_say(screen, EARL_PLAIN, ", most on rank %u thread %u (%s)", v->where->process,
           v->where->thread, earl_label_value(v->where->max, q->unit).text);
}

static earl_error *json_verdict(earl_json *json, const earl_summary *summary, const verdict *v) {
  earl_json_record(json, NULL);
  earl_json_text(json, "metric", v->quantity->name);
  earl_json_text(json, "unit", v->quantity->unit);
  earl_json_text(json, "kind", v->limit->kind == EARL_LIMIT_MAX ? "max" : "min");
  earl_json_text(json, "limit", v->limit->written);
  earl_json_number(json, "bound", v->bound);
  earl_json_number(json, "baseline", v->base);
  earl_json_number(json, "value", v->quantity->total);
  earl_json_bool(json, "broken", v->is_broken);
  if (v->where) {
    EARL_CLEANUP(earl_vec_free) earl_chars path = {0};
    EARL_TRY(earl_path_text(earl_tree_of_paths(&summary->callpaths), v->where->callpath, &path));
    earl_json_text(json, "callpath", path.at);
    earl_json_number(json, "process", v->where->process);
    earl_json_number(json, "thread", v->where->thread);
  }
  earl_json_end(json);
  return NULL;
}

typedef EARL_VEC(verdict) verdicts;

static earl_error *write_json(const verdicts *all, const earl_summary *summary,
                              const earl_summary *baseline, FILE *stream) {
  earl_json json = {.stream = stream};
  earl_json_document(&json, "earl-check");
  earl_json_summary(&json, "run", summary);
  if (baseline) earl_json_summary(&json, "baseline", baseline);
  earl_json_array(&json, "limits");
  EARL_EACH (v, *all) EARL_TRY(json_verdict(&json, summary, v));
  earl_json_end(&json);
  earl_json_end(&json);
  return NULL;
}

earl_error *earl_check_run(const earl_check *check, const earl_summary *summary,
                           const earl_summary *baseline, earl_format format, earl_style style,
                           FILE *stream, size_t *broken) {
  if (format != EARL_FORMAT_TEXT && format != EARL_FORMAT_JSON)
    return earl_format_refuse(format, "a check", "text or json");
  EARL_USE_C_LOCALE;
  EARL_CLEANUP(earl_vec_free) verdicts all = {0};
  EARL_TRY(earl_vec_fill(&all, check->limits.count, 0));
  size_t count = 0;
  for (size_t i = 0; i < all.count; i++) {
    EARL_TRY(judge(&check->limits.at[i], summary, baseline, &all.at[i]));
    count += all.at[i].is_broken;
  }
  earl_screen screen = earl_screen_start(stream, style);
  if (format == EARL_FORMAT_JSON) {
    EARL_TRY(write_json(&all, summary, baseline, stream));
  } else {
    earl_say_summary(&screen, "Run", summary);
    if (baseline) earl_say_summary(&screen, "Baseline", baseline);
    EARL_EACH (v, all) say_verdict(&screen, summary, v);
  }
  EARL_TRY(earl_screen_finish(&screen));
  *broken = count;
  return NULL;
}
