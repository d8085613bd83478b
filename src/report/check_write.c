/* `earl check` as text, CSV and JSON. */
#include "report/check.h"

#include <math.h>

static const char *kind_name(const earl_limit *limit) {
  return limit->kind == EARL_LIMIT_MAX ? "max" : "min";
}

static void say_peak(earl_screen *screen, const earl_summary *run, const earl_quantity *q) {
  const earl_summary_place *place = &run->places.at[q->peak.location];
  earl_line(screen, screen->indent);
  earl_say(screen, EARL_PLAIN, "%s in ", earl_label_value(q->peak.sum, q->unit).text);
  earl_say(screen, EARL_NAME, "%s",
           earl_path_label(earl_tree_of_paths(&run->callpaths), q->peak.callpath,
                           earl_max(24, (int64_t)screen->width - 24))
               .text);
  earl_say(screen, EARL_PLAIN, ", most on process %u thread %u (%s)", place->process, place->thread,
           earl_label_value(q->peak.max, q->unit).text);
}

static void say_value(earl_screen *screen, const earl_summary *run, const earl_limit_verdict *v) {
  const earl_quantity *q = v->quantity;
  const bool is_max = v->limit->kind == EARL_LIMIT_MAX;
  const double whole = q->account ? q->account_total : run->total_time;
  earl_say(screen, EARL_PLAIN, " is %s", earl_label_value(q->total, q->unit).text);
  if (earl_quantity_is_sum(q) && !strcmp(q->unit, "seconds") && whole > 0)
    earl_say(screen, EARL_PLAIN, " (%s of %s)", earl_label_share(q->total / whole).text,
             q->account ? q->account : "all time");
  earl_say(screen, EARL_PLAIN, ", %s the %s of %s",
           !v->is_beyond ? "within"
           : is_max      ? "above"
                         : "below",
           is_max ? "limit" : "minimum", v->limit->written);
  if (v->limit->is_change)
    earl_say(screen, EARL_PLAIN, " on the baseline's %s", earl_label_value(v->base, q->unit).text);
  if (v->is_beyond && is_max && q->row_count) say_peak(screen, run, q);
}

static void say_verdict(earl_screen *screen, const earl_summary *run, const earl_limit_verdict *v) {
  earl_line(screen, 0);
  earl_column(screen, v->is_broken || v->unmeasured ? EARL_BAD : EARL_GOOD, -8,
              v->is_broken    ? "BROKEN"
              : v->unmeasured ? "UNKNOWN"
                              : "ok");
  earl_hang(screen);
  earl_say(screen, EARL_STRONG, "%s", v->quantity->name);
  if (v->unmeasured) {
    earl_say(screen, EARL_PLAIN, " is unmeasured%s: %s",
             v->is_baseline_unmeasured ? " in the baseline" : "", v->unmeasured);
    if (isnan(v->quantity->total) || isnan(v->bound)) return;
    earl_line(screen, screen->indent);
    earl_say(screen, EARL_PLAIN, "What was seen");
  }
  say_value(screen, run, v);
}

static void say_dilution(earl_screen *screen, const earl_checked *c) {
  size_t count = 0;
  EARL_EACH (v, c->verdicts) {
    if (!v->is_diluted) continue;
    if (!count++) {
      earl_line(screen, 0);
      earl_column(screen, EARL_BAD, -8, "Note");
      earl_hang(screen);
      earl_say(screen, EARL_PLAIN,
               "Start-up and shutdown are %s of this run, and dilute the share of",
               earl_label_share(1 - earl_summary_main_share(c->run)).text);
    }
    earl_say(screen, EARL_PLAIN, "%s %s", count > 1 ? "," : "", v->quantity->name);
  }
  if (count) earl_say(screen, EARL_PLAIN, ". --phase main leaves them out.");
}

static void write_text(const earl_checked *c, earl_screen *screen) {
  earl_say_summary(screen, "Run", c->run);
  if (c->baseline) {
    earl_say_summary(screen, "Baseline", c->baseline);
    if (earl_compares_per_location(c->run, c->baseline))
      earl_say(screen, EARL_PLAIN, "; its metrics are scaled from %u to %u locations",
               c->baseline->locations, c->run->locations);
    earl_say_unlike(screen, c->run, c->baseline);
  }
  EARL_EACH (v, c->verdicts) say_verdict(screen, c->run, v);
  say_dilution(screen, c);
}

static void write_csv(const earl_checked *c, FILE *stream) {
  fputs("metric,unit,kind,value,bound,baseline,broken,diluted,unmeasured\n", stream);
  EARL_EACH (v, c->verdicts) {
    const char *texts[] = {v->quantity->name, v->quantity->unit, kind_name(v->limit)};
    const double numbers[] = {v->quantity->total, v->bound,      v->base,
                              v->is_broken,       v->is_diluted, v->unmeasured != NULL};
    earl_put_csv_line(stream, texts, EARL_COUNT(texts), numbers, EARL_COUNT(numbers));
  }
}

static earl_error *json_verdict(earl_json *json, const earl_summary *run,
                                const earl_limit_verdict *v) {
  const earl_quantity *q = v->quantity;
  earl_json_record(json, NULL);
  earl_json_text(json, "metric", q->name);
  earl_json_text(json, "unit", q->unit);
  earl_json_text(json, "kind", kind_name(v->limit));
  earl_json_text(json, "limit", v->limit->written);
  earl_json_number(json, "bound", v->bound);
  earl_json_number(json, "baseline", v->base);
  earl_json_number(json, "value", q->total);
  earl_json_bool(json, "broken", v->is_broken);
  earl_json_bool(json, "diluted", v->is_diluted);
  earl_json_bool(json, "unmeasured", v->unmeasured);
  if (q->row_count) {
    EARL_CLEANUP(earl_vec_free) earl_chars path = {0};
    EARL_TRY(earl_path_text(earl_tree_of_paths(&run->callpaths), q->peak.callpath, &path));
    earl_json_text(json, "callpath", path.at);
    earl_json_number(json, "process", run->places.at[q->peak.location].process);
    earl_json_number(json, "thread", run->places.at[q->peak.location].thread);
  }
  earl_json_end(json);
  return NULL;
}

static earl_error *write_json(const earl_checked *c, FILE *stream) {
  earl_json json = {.stream = stream};
  earl_json_document(&json, "earl-check");
  earl_json_summary(&json, "run", c->run);
  if (c->baseline) earl_json_summary(&json, "baseline", c->baseline);
  earl_json_array(&json, "limits");
  EARL_EACH (v, c->verdicts) EARL_TRY(json_verdict(&json, c->run, v));
  earl_json_end(&json);
  earl_json_end(&json);
  return NULL;
}

earl_error *earl_checked_write(const earl_checked *checked, earl_format format, earl_style style,
                               FILE *stream) {
  EARL_USE_C_LOCALE;
  earl_screen screen = earl_screen_start(stream, style);
  if (format == EARL_FORMAT_TEXT) write_text(checked, &screen);
  else if (format == EARL_FORMAT_CSV) write_csv(checked, stream);
  else if (format == EARL_FORMAT_JSON) EARL_TRY(write_json(checked, stream));
  else return earl_format_refuse(format, "a check", "text, csv or json");
  return earl_screen_finish(&screen);
}
