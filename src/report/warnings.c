/* Says why a trace's figures may not be trusted. */
#include "report/formats.h"

#include <inttypes.h>

enum { MOST_LOSSES = 10 };

earl_label earl_defect_file(const earl_trace *trace, const earl_defect *defect) {
  if (defect->kind != EARL_DEFECT_MISSING_LOCAL_DEFINITIONS || defect->first == EARL_NIL)
    return (earl_label){""};
  uint32_t definition = trace->defs.places.at[earl_id_location(defect->first)].definition;
  return earl_label_format(", such as '%" PRIu64 ".def'",
                           trace->defs.tables[EARL_DEF_LOCATION].at[definition].id);
}

static void describe_defect(const earl_trace *trace, const earl_defect *defect, char *buffer,
                            size_t size) {
  const earl_defect_schema *schema = &earl_defect_schemas[defect->kind];
  earl_label worst = {""};
  if (defect->worst_ticks)
    worst = earl_label_format(
        ", by up to %s", earl_label_seconds(earl_seconds(trace, (double)defect->worst_ticks)).text);
  snprintf(
      buffer, size, "%s%s (%s%s): %s", schema->description, earl_defect_file(trace, defect).text,
      earl_label_plural((double)defect->count, "time", "times").text, worst.text, schema->effect);
}

bool earl_warning(const earl_trace *trace, size_t index, char *buffer, size_t size) {
  size_t losses = trace->losses.count, told = losses > MOST_LOSSES ? MOST_LOSSES + 1 : losses;
  if (index < told) {
    if (index == MOST_LOSSES)
      snprintf(buffer, size, "partial result: `earl info --salvage` lists all %zu losses", losses);
    else
      snprintf(buffer, size, "partial result: %s",
               earl_text(&trace->defs, trace->losses.at[index]));
    return true;
  }
  EARL_EACH (defect, trace->defects) {
    bool is_told = losses && defect->kind == EARL_DEFECT_LOST_DATA;
    if (!defect->count || !earl_defect_schemas[defect->kind].doubtful || is_told) continue;
    if (told++ < index) continue;
    describe_defect(trace, defect, buffer, size);
    return true;
  }
  if (strstr(earl_trace_producer(trace), ", from PyTorch") && told++ == index) {
    snprintf(buffer, size,
             "this archive was exported from PyTorch's trace, and lacks its links between threads "
             "and its warnings: the account, causes and gains may be wrong; analyse the JSON");
    return true;
  }
  if (earl_trace_unseen(trace, buffer, size) && told++ == index) return true;
  EARL_EACH (rule, trace->defs.rules) {
    if (rule->regions || told++ < index) continue;
    snprintf(buffer, size, "the role '%.80s' goes to no region: '%.200s' matches none that is left",
             earl_text(&trace->defs, rule->words), earl_text(&trace->defs, rule->pattern));
    return true;
  }
  const int64_t flushed = trace->facts.flush_ticks;
  if (!flushed || told < index) return false;
  snprintf(
      buffer, size,
      "the measurement flushes its buffers for %s in all: that is no function's time, but others "
      "wait for it; record with larger buffers, or filter",
      earl_label_seconds(earl_seconds(trace, (double)flushed)).text);
  return true;
}

earl_error *earl_trace_check_sound(const earl_trace *trace) {
  char list[EARL_DEFECT_COUNT * 64];
  size_t length = 0;
  EARL_EACH (defect, trace->defects) {
    if (!defect->count || earl_defect_is_usual(defect->kind)) continue;
    length +=
        (size_t)snprintf(list + length, sizeof list - length, "%s%s %" PRIu64, length ? ", " : "",
                         earl_defect_schemas[defect->kind].name, defect->count);
  }
  if (!length) return NULL;
  return earl_error_create(EARL_ERR_FORMAT, "'%s' has defects, which `earl info` explains: %s",
                           earl_trace_path(trace), list);
}

earl_error *earl_trace_write_warnings(const earl_trace *trace, const char *prefix, FILE *stream) {
  EARL_USE_C_LOCALE;
  char warning[EARL_WARNING_SIZE];
  for (size_t i = 0; earl_warning(trace, i, warning, sizeof warning); i++) {
    fputs(prefix, stream);
    earl_put_printable(stream, warning);
    fputc('\n', stream);
  }
  return earl_flush(stream);
}
