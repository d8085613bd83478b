/* The HTML report: page/index.html, with its style sheet, scripts and data put in place. */
#include "base/embedded.h"
#include "report/page.h"

extern const earl_embedded earl_page_files[];

enum { MOST_DATA_BYTES = 9500000, MOST_THRIFT = 20, OVERVIEW_BUDGET = 300000 };

void earl_page_bytes(earl_page *page, const char *key, const void *bytes, size_t size) {
  static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  const unsigned char *in = bytes;
  FILE *stream = page->json.stream;
  earl_json_key(&page->json, key);
  putc_unlocked('"', stream);
  for (size_t at = 0; at < size; at += 3) {
    uint32_t group = 0;
    for (size_t i = 0; i < 3; i++) group = group << 8 | (at + i < size ? in[at + i] : 0);
    for (size_t i = 0; i < 4; i++)
      putc_unlocked(at + i <= size ? digits[group >> (18 - 6 * i) & 63] : '=', stream);
  }
  putc_unlocked('"', stream);
}

earl_label earl_page_range_label(const earl_trace *trace, uint32_t first, uint32_t last) {
  const earl_place *a = &trace->defs.places.at[first], *b = &trace->defs.places.at[last];
  if (first == last) return earl_location_label(trace, first);
  if (a->process != b->process)
    return earl_label_format("%s %u-%u", earl_process_noun(trace, 2),
                             earl_process_numeral(trace, a->process),
                             earl_process_numeral(trace, b->process));
  return earl_label_format("%s threads %u-%u", earl_process_label(trace, a->process).text,
                           a->thread, b->thread);
}

static earl_error *write_overview(earl_page *page) {
  const earl_trace *trace = page->trace;
  EARL_AUTOVEC(uint32_t) locations = {0};
  for (uint32_t i = 0; i < trace->locations.count; i++)
    if (trace->locations.at[i].nodes.count) EARL_TRY(earl_vec_push(&locations, i));
  earl_scene scene = {earl_max(page->result->from, trace->facts.first_ticks),
                      earl_min(page->result->to, trace->facts.last_ticks), locations.at,
                      locations.count, earl_page_budget(page, OVERVIEW_BUDGET)};
  EARL_TRY(earl_page_scene(page, "timeline", &scene, &page->is_exact));
  if (!page->is_exact)
    earl_page_note(
        page, earl_label_format("The timeline of the run shows what dominates each bin of time "
                                "and a sample of the messages. The worst instance of each finding "
                                "has a close-up of its own."));
  return NULL;
}

static earl_error *write_data(earl_page *page) {
  earl_json *json = &page->json;
  earl_json_document(json, "earl-page");
  earl_json_scope(json, page->result);
  earl_json_figures(json, page->result);
  EARL_TRY(earl_page_trees(page));
  EARL_TRY(write_overview(page));
  EARL_TRY(earl_page_findings(page));
  EARL_TRY(earl_page_matrix(page));
  EARL_TRY(earl_page_iterations(page));
  earl_json_list(json, "notes");
  for (size_t i = 0; i < page->note_count; i++) earl_json_text(json, NULL, page->notes[i].text);
  earl_json_end(json);
  earl_json_end(json);
  return NULL;
}

static earl_error *make_data(const earl_result *result, earl_chars *data) {
  for (unsigned thrift = 0; thrift < MOST_THRIFT; thrift++) {
    earl_page page = {result, result->trace, {.compact = true}, .thrift = thrift};
    data->count = 0;
    EARL_TRY(earl_memory_open(data, &page.json.stream));
    earl_error *error = earl_memory_close(page.json.stream, write_data(&page));
    earl_vec_free(&page.nodes);
    if (error || data->count <= MOST_DATA_BYTES) return error;
  }
  return earl_error_create(EARL_ERR_LIMIT, "the result's texts exceed the page's limit of 10 MB");
}

static bool mentions(const char *line, size_t length, const char *name) {
  earl_label quoted = earl_label_format("\"%s\"", name);
  return memmem(line, length, quoted.text, strlen(quoted.text));
}

/* A line that refers to one of the page's files gives way to that file. */
static void put_line(const char *line, size_t length, const earl_chars *data, FILE *stream) {
  for (const earl_embedded *file = earl_page_files; file->path; file++) {
    if (!mentions(line, length, basename(file->path))) continue;
    const char *tag = strstr(file->path, ".css") ? "style" : "script";
    fprintf(stream, "<%s>\n%s</%s>\n", tag, file->text, tag);
    return;
  }
  if (!mentions(line, length, "application/json")) {
    fwrite(line, 1, length, stream);
    return;
  }
  fputs("<script id=\"data\" type=\"application/json\">", stream);
  fwrite(data->at, 1, data->count, stream);
  fputs("</script>\n", stream);
}

earl_error *earl_write_html(const earl_result *result, FILE *stream) {
  EARL_CLEANUP(earl_vec_free) earl_chars data = {0};
  EARL_TRY(make_data(result, &data));
  const earl_embedded *index = earl_page_files;
  while (strcmp(basename(index->path), "index.html") != 0) index++;
  for (const char *line = index->text; *line;) {
    size_t length = strcspn(line, "\n");
    length += line[length] == '\n';
    put_line(line, length, &data, stream);
    line += length;
  }
  return NULL;
}
