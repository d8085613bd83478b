/* A scaling study as one page without scripts: three plots, and the two tables. */
#include "report/scaling.h"

#include <math.h>

/* The series' colours come from Okabe and Ito's palette for colour-blind readers. */
static const char head[] =
    "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<link rel=\"icon\" href=\"data:,\">\n<style>\n"
    ":root { color-scheme: light dark; --page: #f5f6f8; --card: #fff; --ink: #18202b;\n"
    "  --faint: #5d6877; --line: #e0e4ea; }\n"
    "@media (prefers-color-scheme: dark) { :root { --page: #0f1319; --card: #181e27;\n"
    "  --ink: #e6ebf2; --faint: #98a4b5; --line: #2a3340; } }\n"
    "body { max-width: 1280px; margin: auto; padding: 12px 24px 40px; background: var(--page);\n"
    "  color: var(--ink); font: 14px/1.45 system-ui, sans-serif; overflow-wrap: anywhere; }\n"
    "h1 { font-size: 22px; margin-bottom: 0; } h2 { font-size: 15px; margin: 0 0 8px; }\n"
    "p { color: var(--faint); margin: 4px 0 12px; } .warning { color: #d55e00; }\n"
    ".plots { display: grid; gap: 0 16px;\n"
    "  grid-template-columns: repeat(auto-fit, minmax(300px, 1fr)); }\n"
    "section { background: var(--card); border: 1px solid var(--line); border-radius: 8px;\n"
    "  padding: 14px 16px; margin-bottom: 16px; overflow-x: auto; }\n"
    "table { border-collapse: collapse; font-variant-numeric: tabular-nums; }\n"
    "th, td { padding: 3px 14px; text-align: right; white-space: nowrap; }\n"
    "th:first-child { text-align: left; white-space: normal; min-width: 220px; }\n"
    "thead th { border-bottom: 1px solid var(--line); } .part { font-weight: normal; }\n"
    ".good { background: #009e7326; } .fair { background: #e69f0038; }\n"
    ".poor { background: #d55e0047; }\n"
    "svg text { fill: var(--faint); font-size: 11px; } svg line { stroke: var(--line); }\n"
    "svg path { fill: none; stroke: currentColor; stroke-width: 2; }\n"
    "circle { fill: currentColor; } ul { list-style: none; margin: 4px 0 0; padding: 0; }\n"
    "li span { color: var(--ink); } li::before { content: '\\25cf  '; }\n"
    ".s0 { color: #0072b2; } .s1 { color: #e69f00; } .s2 { color: #009e73; }\n"
    ".s3 { color: #cc79a7; } .s4 { color: #56b4e9; }\n</style>\n";

enum { MOST_SERIES = 5, WIDTH = 380, HEIGHT = 230, LEFT = 56, RIGHT = 24, TOP = 10, BOTTOM = 26 };

typedef struct {
  const earl_scaling *scaling;
  FILE *stream;
  const earl_scaling_row *series[MOST_SERIES];
  size_t count;
  double top; /* The value at the upper edge. */
} plot;

static void put_element(FILE *stream, const char *tag, const char *attributes, const char *text) {
  fprintf(stream, "<%s%s>", tag, attributes);
  earl_put_xml(stream, text);
  fprintf(stream, "</%s>", tag);
}

/* The runs stand at equal distances, as they mostly double. */
static double x_of(const plot *p, size_t run) {
  size_t gaps = p->scaling->runs.count - 1;
  return LEFT + (WIDTH - LEFT - RIGHT) * (gaps ? (double)run / (double)gaps : 0.5);
}

static double y_of(const plot *p, double value) {
  return TOP + (HEIGHT - TOP - BOTTOM) * (1 - fmax(0, value) / p->top);
}

/* Sets the upper edge to a multiple of a round step, and draws a line at each. */
static void put_axes(plot *p) {
  enum { MOST_STEPS = 5, MOST_SIZES = 7 };
  const size_t runs = p->scaling->runs.count;
  double largest = 1e-12;
  for (size_t i = 0; i < p->count; i++)
    for (size_t run = 0; run < runs; run++) largest = fmax(largest, p->series[i]->values[run]);
  double step = pow(10, floor(log10(largest / MOST_STEPS)));
  for (int i = 0; largest / step > MOST_STEPS * 1.001; i++) step *= i == 1 ? 2.5 : 2;
  int steps = (int)ceil(largest / step - 0.01);
  p->top = steps * step;
  for (int i = 0; i <= steps; i++) {
    double value = i * step, y = y_of(p, value);
    const char *unit = strcmp(p->series[0]->unit, "factor") ? p->series[0]->unit : "";
    fprintf(p->stream, "<line x1=\"%d\" x2=\"%d\" y1=\"%.1f\" y2=\"%.1f\"/>", LEFT, WIDTH - RIGHT,
            y, y);
    put_element(p->stream, "text",
                earl_label_format(" x=\"%d\" y=\"%.1f\" text-anchor=\"end\"", LEFT - 8, y + 4).text,
                earl_label_value(value, unit).text);
  }
  for (size_t run = 0; run < runs; run += (runs - 1) / MOST_SIZES + 1)
    put_element(
        p->stream, "text",
        earl_label_format(" x=\"%.1f\" y=\"%d\" text-anchor=\"middle\"", x_of(p, run), HEIGHT - 6)
            .text,
        earl_scaling_size(p->scaling, run).text);
}

/* A run that lacks the value breaks the line. */
static void put_series(const plot *p, size_t index) {
  const earl_scaling_row *row = p->series[index];
  const size_t runs = p->scaling->runs.count;
  fprintf(p->stream, "\n<g class=\"s%zu\"><path d=\"", index);
  for (size_t run = 0; run < runs; run++) {
    if (isnan(row->values[run])) continue;
    fprintf(p->stream, "%c%.1f %.1f", !run || isnan(row->values[run - 1]) ? 'M' : 'L', x_of(p, run),
            y_of(p, row->values[run]));
  }
  fputs("\"/>", p->stream);
  for (size_t run = 0; run < runs; run++) {
    if (isnan(row->values[run])) continue;
    fprintf(p->stream, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3.5\">", x_of(p, run),
            y_of(p, row->values[run]));
    put_element(p->stream, "title", "", earl_scaling_cell(row, run).text);
    fputs("</circle>", p->stream);
  }
  fputs("</g>", p->stream);
}

static void put_plot(plot *p, const char *title) {
  if (!p->count) return;
  fprintf(p->stream,
          "<section><h2>%s</h2><svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\">", title,
          WIDTH, HEIGHT, title);
  put_axes(p);
  for (size_t i = p->count; i--;) put_series(p, i);
  fputs("</svg><ul>", p->stream);
  for (size_t i = 0; i < p->count; i++) {
    fprintf(p->stream, "<li class=\"s%zu\">", i);
    put_element(p->stream, "span", "", earl_label_cut(p->series[i]->title, 80).text);
    fputs("</li>", p->stream);
  }
  fputs("</ul></section>\n", p->stream);
}

/* `names` ends with NULL. */
static void plot_figures(const earl_scaling *s, const char *title, const char *const *names,
                         FILE *stream) {
  plot p = {.scaling = s, .stream = stream};
  for (; *names; names++)
    if ((p.series[p.count] = earl_scaling_find(s, *names))) p.count++;
  put_plot(&p, title);
}

static void start_table(const earl_scaling *s, const char *extra, FILE *stream) {
  fputs("<table><thead><tr><th></th>", stream);
  for (size_t run = 0; run < s->runs.count; run++) {
    fputs("<th title=\"", stream);
    earl_put_xml(stream, s->runs.at[run]->path);
    fprintf(stream, "\">%s</th>", earl_scaling_size(s, run).text);
  }
  fprintf(stream, "%s</tr></thead>\n", extra);
}

static void put_line(const earl_scaling *s, const earl_scaling_line *line, FILE *stream) {
  const earl_scaling_row *row = &line->row;
  earl_label indent =
      earl_label_format(" class=\"part\" style=\"padding-left: %dpx\"", 14 + 16 * line->depth);
  fputs("<tr>", stream);
  put_element(stream, "th", line->depth > 0 ? indent.text : "", row->title);
  for (size_t run = 0; run < s->runs.count; run++) {
    double value = strcmp(row->unit, "ratio") ? NAN : row->values[run];
    const char *grade = value >= 0.8 ? "good" : value >= 0.6 ? "fair" : "poor";
    put_element(stream, "td", isnan(value) ? "" : earl_label_format(" class=\"%s\"", grade).text,
                earl_scaling_cell(row, run).text);
  }
  if (!isnan(row->lost)) put_element(stream, "td", "", earl_label_seconds(row->lost).text);
  fputs("</tr>\n", stream);
}

void earl_scaling_write_page(const earl_scaling *s, FILE *stream) {
  const earl_label title =
      earl_label_format("%s: %s scaling", s->runs.at[0]->program, s->is_weak ? "weak" : "strong");
  const size_t notable = earl_scaling_notable(s);
  fputs(head, stream);
  put_element(stream, "title", "", title.text);
  put_element(stream, "h1", "", title.text);
  fprintf(stream, "<p>The main phase of each run, against the smallest. %s</p>\n",
          earl_scaling_premise(s));
  EARL_EACH (note, s->notes) put_element(stream, "p", " class=\"warning\"", *note);
  fputs("<div class=\"plots\">\n", stream);
  plot_figures(s, "Speed-up", (const char *[]){"speedup", "ideal_speedup", NULL}, stream);
  plot_figures(s, "Efficiencies",
               (const char *[]){"global_efficiency", "computation_scalability", "load_balance",
                                "communication_efficiency", NULL},
               stream);
  plot regions = {s, stream, .count = earl_min((int64_t)notable, MOST_SERIES)};
  for (size_t i = 0; i < regions.count; i++) regions.series[i] = &s->regions.at[i].row;
  put_plot(&regions, "Regions that stop scaling");
  fputs("</div>\n<section><h2>Figures</h2>", stream);
  start_table(s, "", stream);
  EARL_EACH (line, s->figures) put_line(s, line, stream);
  fputs("</table></section>\n", stream);
  if (!notable) return;
  fputs("<section><h2>Regions that stop scaling</h2><p>Their own time on the slowest location, "
        "without waiting, and what the largest run loses to it.</p>",
        stream);
  start_table(s, "<th>Lost</th>", stream);
  for (size_t i = 0; i < notable; i++) put_line(s, &s->regions.at[i], stream);
  fputs("</table></section>\n", stream);
}
