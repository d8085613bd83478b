/* `earl diff` as text, CSV and JSON. */
#include "report/diff.h"

#include <math.h>

typedef enum { FIGURES, LINES, TIMES, CALLPATHS, OTHERS } section;

static bool belongs(const earl_difference *d, section s) {
  const earl_change *c = &d->change;
  if (d->is_line) return s == LINES;
  if (c->is_figure)
    return s == FIGURES && strcmp(c->name, "efficiency_from") != 0 &&
           strcmp(c->name, "efficiency_to") != 0;
  if (d->explained >= 0.8) return false; // It would only repeat its children.
  if (c->callpath != EARL_EVERY) return s == CALLPATHS && d->is_main;
  return d->is_main ? s == TIMES : s == OTHERS && !d->is_time;
}

static earl_label with_sign(double value, earl_label label) {
  return earl_label_format("%s%s", value > 0 ? "+" : "", label.text);
}

static bool has_other_threads(const earl_diff *diff) {
  return diff->before->processes == diff->after->processes && diff->after->processes &&
         diff->before->locations != diff->after->locations;
}

static void say_change(earl_screen *screen, const earl_diff *diff, const earl_difference *d) {
  earl_change shown = d->change, *c = &shown;
  if ((!c->is_figure || d->is_line) && has_other_threads(diff)) {
    c->before /= diff->before->processes;
    c->after /= diff->after->processes;
  }
  double delta = c->after - c->before, ratio = delta / fabs(c->before);
  bool is_ratio = !strcmp(c->unit, "ratio");
  earl_tone tone = !is_ratio && !d->is_time  ? EARL_STRONG
                   : (delta > 0) == is_ratio ? EARL_GOOD
                                             : EARL_BAD;
  earl_line(screen, 0);
  earl_column(screen, tone, 11, with_sign(delta, earl_label_value(delta, c->unit)).text);
  earl_column(screen, EARL_PLAIN, 7,
              is_ratio         ? ""
              : c->before == 0 ? "new"
                               : earl_label_format(fabs(ratio) < 9.995 ? "%+.1f%%" : "x%.3g",
                                                   fabs(ratio) < 9.995 ? 100 * ratio : ratio + 1)
                                     .text);
  earl_column(screen, EARL_FAINT, 10, earl_label_value(c->before, c->unit).text);
  earl_column(screen, EARL_PLAIN, 10, earl_label_value(c->after, c->unit).text);
  earl_hang(screen);
  earl_say(screen, EARL_STRONG, "%s", c->title);
  if (c->callpath == EARL_EVERY) return;
  earl_say(screen, EARL_PLAIN, " in ");
  size_t room = earl_max(24, (int64_t)screen->width - (int64_t)(screen->column + screen->spaces));
  earl_say(screen, EARL_NAME, "%s",
           earl_path_label(earl_tree_of_paths(&diff->callpaths), c->callpath, room).text);
}

static void write_text(const earl_diff *diff, earl_screen *screen) {
  static const struct {
    const char *title;
    size_t most;
  } sections[] = {{"The run", 6},
                  {"The account", 8},
                  {"Time by metric", 6},
                  {"Time by call path", 10},
                  {"Other metrics", 5}};
  earl_say_summary(screen, "Before", diff->before);
  earl_say_summary(screen, "After", diff->after);
  earl_say_unlike(screen, diff->before, diff->after);
  earl_line(screen, 0);
  if (has_other_threads(diff))
    earl_say(screen, EARL_PLAIN, "Only the threads differ, so metrics are means per process.");
  if (earl_diff_is_per_location(diff))
    earl_say(screen, EARL_PLAIN,
             "The runs have %u and %u locations, so metrics are means per location.",
             diff->before->locations, diff->after->locations);
  if (!diff->differences.count) earl_heading(screen, "Nothing changed.");
  for (section s = FIGURES; s <= OTHERS; s++) {
    size_t shown = 0;
    EARL_EACH (d, diff->differences) {
      if (!belongs(d, s) || shown == sections[s].most) continue;
      if (!shown++) earl_heading(screen, sections[s].title);
      say_change(screen, diff, d);
    }
  }
}

static earl_error *write_csv(const earl_diff *diff, FILE *stream) {
  EARL_CLEANUP(earl_vec_free) earl_chars path = {0};
  fputs("metric,callpath,unit,before,after,change\n", stream);
  EARL_EACH (d, diff->differences) {
    const earl_change *c = &d->change;
    EARL_TRY(earl_path_text(earl_tree_of_paths(&diff->callpaths), c->callpath, &path));
    const char *texts[] = {c->name, path.at, c->unit};
    const double numbers[] = {c->before, c->after, c->after - c->before};
    earl_put_csv_line(stream, texts, EARL_COUNT(texts), numbers, EARL_COUNT(numbers));
  }
  return NULL;
}

static earl_error *write_json(const earl_diff *diff, FILE *stream) {
  EARL_CLEANUP(earl_vec_free) earl_chars path = {0};
  earl_json json = {.stream = stream};
  earl_json_document(&json, "earl-diff");
  earl_json_summary(&json, "before", diff->before);
  earl_json_summary(&json, "after", diff->after);
  earl_json_bool(&json, "per_location", earl_diff_is_per_location(diff));
  earl_json_array(&json, "changes");
  EARL_EACH (d, diff->differences) {
    const earl_change *c = &d->change;
    EARL_TRY(earl_path_text(earl_tree_of_paths(&diff->callpaths), c->callpath, &path));
    earl_json_record(&json, NULL);
    earl_json_text(&json, "metric", c->name);
    earl_json_text(&json, "callpath", c->callpath == EARL_EVERY ? NULL : path.at);
    earl_json_text(&json, "unit", c->unit);
    earl_json_number(&json, "before", c->before);
    earl_json_number(&json, "after", c->after);
    earl_json_number(&json, "change", c->after - c->before);
    earl_json_end(&json);
  }
  earl_json_end(&json);
  earl_json_end(&json);
  return NULL;
}

static earl_error *check_depth(const earl_named_paths *paths) {
  EARL_AUTOVEC(uint32_t) depths = {0};
  EARL_EACH (path, *paths) {
    uint32_t depth = path->parent == EARL_NONE ? 0 : depths.at[path->parent] + 1;
    EARL_TRY(earl_check_spelt_depth(depth));
    EARL_TRY(earl_vec_push(&depths, depth));
  }
  return NULL;
}

earl_error *earl_diff_write(const earl_diff *diff, earl_format format, earl_style style,
                            FILE *stream) {
  EARL_USE_C_LOCALE;
  earl_screen screen = earl_screen_start(stream, style);
  if (format == EARL_FORMAT_TEXT) {
    write_text(diff, &screen);
    return earl_screen_finish(&screen);
  }
  if (format != EARL_FORMAT_CSV && format != EARL_FORMAT_JSON)
    return earl_format_refuse(format, "a diff", "text, csv or json");
  EARL_TRY(check_depth(&diff->callpaths));
  EARL_TRY(format == EARL_FORMAT_CSV ? write_csv(diff, stream) : write_json(diff, stream));
  return earl_flush(stream);
}
