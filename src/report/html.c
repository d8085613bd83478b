/* The HTML report: page/index.html, with its style sheet, scripts and data put in place. */
#include "base/embedded.h"
#include "report/page.h"

extern const earl_embedded earl_page_files[];

enum { MOST_DATA_BYTES = 9500000, MOST_THRIFT = 20, MOST_AUDITED = 8 };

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

static earl_error *write_data(earl_page *page) {
  earl_json *json = &page->json;
  earl_json_document(json, "earl-page");
  earl_json_bool(json, "served", page->is_served);
  earl_json_list(json, "activities");
  for (size_t i = 0; i < EARL_USE_COUNT; i++) earl_json_text(json, NULL, earl_use_names[i]);
  earl_json_end(json);
  earl_json_scope(json, page->result);
  EARL_TRY(earl_json_audit(json, page->result));
  earl_json_unmeasured(json, page->result);
  earl_json_account(json, "account", earl_result_account(page->result));
  if (earl_result_within_account(page->result))
    earl_json_account(json, "within_account", earl_result_within_account(page->result));
  earl_json_figures(json, page->result);
  EARL_TRY(earl_page_trees(page));
  EARL_TRY(earl_page_timeline(page));
  EARL_TRY(earl_page_findings(page));
  EARL_TRY(earl_json_gpus(json, page->result, MOST_AUDITED));
  EARL_TRY(earl_json_energy(json, page->result));
  EARL_TRY(earl_json_measurement(json, page->result, MOST_AUDITED));
  EARL_TRY(earl_page_matrix(page));
  EARL_TRY(earl_page_iterations(page));
  earl_json_list(json, "notes");
  for (size_t i = 0; i < page->note_count; i++) earl_json_text(json, NULL, page->notes[i].text);
  earl_json_end(json);
  earl_json_end(json);
  return NULL;
}

static earl_error *make_data(const earl_lane_index *lanes, bool is_served, earl_chars *data) {
  for (unsigned thrift = 0; thrift < MOST_THRIFT; thrift++) {
    earl_page page = {lanes->result, lanes->trace,      lanes,
                      is_served,     {.compact = true}, .thrift = thrift};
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

earl_error *earl_write_page(const earl_lane_index *lanes, bool is_served, FILE *stream) {
  EARL_CLEANUP(earl_vec_free) earl_chars data = {0};
  EARL_TRY(make_data(lanes, is_served, &data));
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

earl_error *earl_write_html(const earl_result *result, FILE *stream) {
  EARL_CLEANUP(earl_lane_index_deinit) earl_lane_index lanes = {0};
  EARL_TRY(earl_lane_index_init(&lanes, result));
  return earl_write_page(&lanes, false, stream);
}
