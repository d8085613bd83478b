#include "result/unseen.h"

#include "result/account.h"
#include "store/landmarks.h"

static double least_ticks(const earl_trace *trace) {
  int64_t from, to;
  earl_main_phase(trace, &from, &to);
  double threads = 0;
  for (uint32_t location = 0; location < trace->locations.count; location++)
    threads += earl_is_thread(trace, location);
  return (double)(to - from) * threads / 1000;
}

bool earl_unseen_is_notable(const earl_trace *trace) {
  double ticks = 0;
  EARL_EACH (row, trace->unseen) ticks += (double)row->ticks;
  return ticks > 0 && ticks >= least_ticks(trace);
}

/* A metric that comes from records is unmeasured if the time that it is a part of holds such calls.
 */
bool earl_result_is_unmeasured(const earl_result *result, const char *name) {
  if (!earl_unseen_is_notable(result->trace)) return false;
  const earl_metric *metric = earl_result_find_pattern(result, name);
  if (!metric)
    return !strcmp(name, earl_line_name(EARL_LINE_WAITING)) ||
           !strcmp(name, earl_line_name(EARL_LINE_COMMUNICATION)) ||
           strstr(name, "serialisation_efficiency") || strstr(name, "transfer_efficiency");
  if (!metric->source)
    return !strncmp(name, "delay", strlen("delay")) ||
           !strncmp(name, "critical_path", strlen("critical_path"));
  if (!metric->is_detected) return false;
  while (metric && metric->is_detected) metric = metric->parent;
  double ticks = 0;
  EARL_EACH (row, result->trace->unseen) {
    if (metric && metric->is_time && earl_metric_row(metric, row->callpath))
      ticks += (double)row->ticks;
  }
  return ticks > 0 && 10 * ticks >= least_ticks(result->trace);
}
