/* `earl scaling` as text, CSV and JSON. */
#include "report/scaling.h"

#include <math.h>

earl_label earl_scaling_size(const earl_scaling *s, size_t index) {
  const earl_summary *run = s->runs.at[index];
  bool has_threads = false;
  EARL_EACH (other, s->runs) has_threads |= (*other)->threads > (*other)->processes;
  if (!has_threads) return earl_label_format("%u", run->processes);
  if (!run->processes || run->threads % run->processes)
    return earl_label_format("%u on %u", run->threads, run->processes);
  return earl_label_format("%u x %u", run->processes, run->threads / run->processes);
}

earl_label earl_scaling_cell(const earl_scaling_row *row, size_t run) {
  double value = row->values[run];
  if (isnan(value)) return earl_label_format("-");
  if (!strcmp(row->unit, "factor")) return earl_label_format("%.2f", value);
  if (!strcmp(row->unit, "count") && value >= 1e7) return earl_label_format("%.2e", value);
  return earl_label_value(value, row->unit);
}

const char *earl_scaling_premise(const earl_scaling *s) {
  return s->is_weak ? "The work is taken to grow with the threads."
                    : "The work is taken to be the same in all runs; if it grows, use --weak.";
}

size_t earl_scaling_notable(const earl_scaling *s) {
  enum { MOST = 8 };
  const double least = 0.01 * earl_scaling_find(s, "runtime")->values[s->runs.count - 1];
  size_t count = 0;
  while (count < MOST && count < s->regions.count && s->regions.at[count].row.lost >= least)
    count++;
  return count;
}

/* Text. Runs that do not fit beside each other go on in a further table. */

enum { TITLE_WIDTH = 28, CELL_WIDTH = 8, GAP = 2 };

typedef struct {
  const earl_scaling *scaling;
  earl_screen *screen;
  size_t first, end; /* The runs of this table. */
} table;

static void say_cells(const table *t, const earl_scaling_row *row) {
  for (size_t run = t->first; run < t->end; run++) {
    bool is_low = !strcmp(row->unit, "ratio") && row->values[run] < 0.8;
    earl_column(t->screen, is_low ? EARL_BAD : EARL_PLAIN, CELL_WIDTH,
                earl_scaling_cell(row, run).text);
  }
}

static void say_sizes(const table *t) {
  for (size_t run = t->first; run < t->end; run++)
    earl_column(t->screen, EARL_STRONG, CELL_WIDTH, earl_scaling_size(t->scaling, run).text);
}

static void say_figures(const table *t) {
  earl_heading(t->screen, "");
  earl_column(t->screen, EARL_FAINT, -TITLE_WIDTH,
              strchr(earl_scaling_size(t->scaling, 0).text, ' ') ? "Processes x threads"
                                                                 : "Processes");
  say_sizes(t);
  EARL_EACH (line, t->scaling->figures) {
    const earl_scaling_row *row = &line->row;
    if (!strcmp(row->name, "processes") || !strcmp(row->name, "threads")) continue;
    earl_line(t->screen, 0);
    earl_column(t->screen, line->depth > 0 ? EARL_PLAIN : EARL_STRONG, -TITLE_WIDTH,
                earl_label_format("%*s%s", 2 * (int)earl_max(0, line->depth), "", row->title).text);
    say_cells(t, row);
  }
}

/* The name stands last, so that it can take the rest of the line. */
static void say_regions(const table *t) {
  earl_line(t->screen, 0);
  earl_column(t->screen, EARL_STRONG, CELL_WIDTH, "lost");
  say_sizes(t);
  for (size_t i = 0; i < earl_scaling_notable(t->scaling); i++) {
    const earl_scaling_row *row = &t->scaling->regions.at[i].row;
    earl_line(t->screen, 0);
    earl_column(t->screen, EARL_STRONG, CELL_WIDTH, earl_label_seconds(row->lost).text);
    say_cells(t, row);
    size_t room = t->screen->width - t->screen->column - t->screen->spaces;
    earl_say(t->screen, EARL_NAME, "%s", earl_label_cut(row->name, room).text);
  }
}

static void say_tables(const earl_scaling *s, earl_screen *screen, void (*say)(const table *)) {
  size_t most = earl_max(1, ((int64_t)screen->width - TITLE_WIDTH - GAP) / (CELL_WIDTH + GAP));
  for (size_t first = 0; first < s->runs.count; first += most)
    say(&(table){s, screen, first, earl_min((int64_t)(first + most), (int64_t)s->runs.count)});
}

static void write_text(const earl_scaling *s, earl_screen *screen) {
  earl_say(screen, EARL_STRONG, "%s", s->runs.at[0]->program);
  earl_say(screen, EARL_PLAIN, ": %s scaling of the main phase, against the smallest of %s",
           s->is_weak ? "weak" : "strong",
           earl_label_plural((double)s->runs.count, "run", "runs").text);
  earl_line(screen, 0);
  earl_say(screen, EARL_FAINT, "%s", earl_scaling_premise(s));
  EARL_EACH (note, s->notes) earl_say_warning(screen, *note);
  say_tables(s, screen, say_figures);
  if (!s->regions.count || s->runs.count < 2) return;
  if (!earl_scaling_notable(s)) {
    earl_heading(screen, "No region loses 1% of the largest run's time against perfect scaling.");
    return;
  }
  earl_heading(screen, "Regions that stop scaling");
  earl_line(screen, 0);
  earl_say(screen, EARL_FAINT,
           "Their own time on the slowest location, without waiting, and what the largest run "
           "loses to it.");
  say_tables(s, screen, say_regions);
}

/* Data */

static void write_csv(const earl_scaling *s, FILE *stream) {
  fputs("kind,name,unit", stream);
  EARL_EACH (run, s->runs) {
    fputc(',', stream);
    earl_put_csv(stream, (*run)->path);
  }
  fputc('\n', stream);
  const earl_scaling_lines *parts[] = {&s->figures, &s->regions};
  for (size_t i = 0; i < EARL_COUNT(parts); i++) {
    EARL_EACH (line, *parts[i]) {
      const char *texts[] = {i ? "region" : "figure", line->row.name, line->row.unit};
      earl_put_csv_line(stream, texts, EARL_COUNT(texts), line->values, s->runs.count);
    }
  }
}

static void json_run(earl_json *json, const earl_scaling *s, size_t run) {
  static const char *const promised[] = {"speedup", "global_efficiency", "computation_scalability"};
  earl_json_object(json, NULL);
  earl_json_run(json, s->runs.at[run]);
  EARL_EACH (line, s->figures) {
    if (strcmp(line->row.name, "processes") != 0 && strcmp(line->row.name, "threads") != 0)
      earl_json_number(json, line->row.name, line->values[run]);
  }
  for (size_t i = 0; i < EARL_COUNT(promised); i++)
    if (!earl_scaling_find(s, promised[i])) earl_json_number(json, promised[i], NAN);
  earl_json_end(json);
}

static void write_json(const earl_scaling *s, FILE *stream) {
  earl_json json = {.stream = stream};
  earl_json_document(&json, "earl-scaling");
  earl_json_text(&json, "kind", s->is_weak ? "weak" : "strong");
  earl_json_array(&json, "warnings");
  EARL_EACH (note, s->notes) earl_json_text(&json, NULL, *note);
  earl_json_end(&json);
  earl_json_array(&json, "runs");
  for (size_t run = 0; run < s->runs.count; run++) json_run(&json, s, run);
  earl_json_end(&json);
  earl_json_array(&json, "regions");
  EARL_EACH (line, s->regions) {
    earl_json_record(&json, NULL);
    earl_json_text(&json, "name", line->row.name);
    earl_json_number(&json, "lost", line->row.lost);
    earl_json_list(&json, "times");
    for (size_t run = 0; run < s->runs.count; run++)
      earl_json_number(&json, NULL, line->values[run]);
    earl_json_end(&json);
    earl_json_end(&json);
  }
  earl_json_end(&json);
  earl_json_end(&json);
}

earl_error *earl_scaling_write(const earl_scaling *scaling, earl_format format, earl_style style,
                               FILE *stream) {
  EARL_USE_C_LOCALE;
  earl_screen screen = earl_screen_start(stream, style);
  if (format == EARL_FORMAT_TEXT) write_text(scaling, &screen);
  else if (format == EARL_FORMAT_CSV) write_csv(scaling, stream);
  else if (format == EARL_FORMAT_JSON) write_json(scaling, stream);
  else if (format == EARL_FORMAT_HTML) earl_scaling_write_page(scaling, stream);
  else return earl_format_refuse(format, "a scaling study", "text, csv, json or html");
  return earl_screen_finish(&screen);
}
