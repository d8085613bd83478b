/* Where a sampled run spends its time, which its few visits do not tell. */
#include "report/text.h"

#include "result/result.h"

void earl_say_samples(const earl_report *r) {
  enum { COUNT = 5 };
  const earl_metric *samples = earl_result_find_metric(r->result, "samples");
  if (!samples || !samples->rows.count) return;
  const earl_row *top[COUNT + 1] = {0};
  EARL_EACH (row, samples->rows) {
    size_t place = COUNT;
    for (; place && (!top[place - 1] || top[place - 1]->sum < row->sum); place--)
      top[place] = top[place - 1];
    top[place] = row;
  }
  const double total = earl_metric_value(samples, EARL_EVERY, EARL_EVERY);
  earl_heading(r->screen, "Where the samples fall");
  for (size_t i = 0; i < COUNT && top[i]; i++) {
    const double count = earl_metric_scale(samples, top[i]->sum);
    earl_line(r->screen, 0);
    earl_column(r->screen, EARL_STRONG, 9, earl_label_count(count).text);
    earl_column(r->screen, EARL_PLAIN, 6, earl_label_share(count / total).text);
    earl_hang(r->screen);
    earl_say_callpath(r, top[i]->callpath);
  }
}
