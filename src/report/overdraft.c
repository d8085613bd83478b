/* Warns of a user's pattern that takes more than its parent metric has left. */
#include "report/formats.h"

/* The first call path at which the parent's children, the metric among them, exceed it; or NULL. */
static const earl_row *overdrawn_row(const earl_metric *metric) {
  EARL_EACH (row, metric->rows) {
    const earl_row *whole = earl_metric_row(metric->parent, row->callpath);
    double parts = 0;
    EARL_EACH (other, metric->result->metrics) {
      const earl_row *part =
          (*other)->parent == metric->parent ? earl_metric_row(*other, row->callpath) : NULL;
      parts += part ? part->sum : 0;
    }
    if (parts > (whole ? whole->sum : 0) * (1 + 1e-9)) return row;
  }
  return NULL;
}

bool earl_next_overdraft(const earl_result *result, size_t *next, char *buffer, size_t size) {
  while (*next < result->metrics.count) {
    const earl_metric *metric = result->metrics.at[(*next)++];
    const bool is_users = metric->parent && metric->is_detected && !earl_metric_is_standard(metric);
    const earl_row *row = is_users ? overdrawn_row(metric) : NULL;
    if (!row) continue;
    snprintf(buffer, size,
             "the pattern '%.80s' exceeds what is left of its parent '%.80s' in %s, so that "
             "the parent's remainder is negative; give it another parent, or none",
             metric->name, metric->parent->name,
             earl_path_label(earl_tree_of(result->trace), row->callpath, 60).text);
    return true;
  }
  return false;
}

earl_error *earl_result_write_warnings(const earl_result *result, const char *prefix,
                                       FILE *stream) {
  EARL_TRY(earl_trace_write_warnings(result->trace, prefix, stream));
  char warning[EARL_WARNING_SIZE];
  for (size_t next = 0; earl_next_overdraft(result, &next, warning, sizeof warning);) {
    fputs(prefix, stream);
    earl_put_printable(stream, warning);
    fputc('\n', stream);
  }
  return earl_flush(stream);
}
