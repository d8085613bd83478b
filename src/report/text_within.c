/* The section of the text report on the regions of --within. */
#include "report/losses.h"
#include "report/text.h"

#include <earl/account.h>

static void say_lines(const earl_report *r, const earl_account *account, earl_side side) {
  const double total = earl_account_seconds(account, side, EARL_EVERY, EARL_LINE_TOTAL);
  if (!(total > 0)) return;
  earl_line(r->screen, 2);
  earl_column(r->screen, EARL_PLAIN, -10, side == EARL_SIDE_HOST ? "Threads" : "Devices");
  earl_hang(r->screen);
  earl_say(r->screen, EARL_PLAIN, "%s in all", earl_label_seconds(total).text);
  const char *separator = ":";
  for (earl_account_line line = 0; line < EARL_LINE_TOTAL; line++) {
    const double share = earl_account_seconds(account, side, EARL_EVERY, line) / total;
    if (!(share >= 0.0005)) continue;
    earl_say(r->screen, EARL_PLAIN, "%s %s %s", separator, earl_line_name(line),
             earl_label_share(share).text);
    separator = ",";
  }
}

void earl_say_within(const earl_report *r) {
  const earl_account *account = earl_result_within_account(r->result);
  const earl_figure *longest = earl_find_figure(r->result, "within_duration");
  if (!account || !longest) return;
  earl_heading(r->screen, "Within ");
  earl_say(r->screen, EARL_NAME, "%s", r->result->within);
  earl_say(r->screen, EARL_FAINT, ", which takes %s on the slowest thread",
           earl_label_seconds(longest->value).text);
  say_lines(r, account, EARL_SIDE_HOST);
  say_lines(r, account, EARL_SIDE_DEVICE);
  const earl_figure *parallel = earl_find_figure(r->result, "within_parallel_efficiency");
  const earl_figure *balance = earl_find_figure(r->result, "within_load_balance");
  if (!parallel || !balance) return;
  earl_line(r->screen, 2);
  earl_column(r->screen, EARL_PLAIN, -10, "Efficiency");
  earl_hang(r->screen);
  earl_say(r->screen, EARL_PLAIN, "parallel %s = load balance %s x communication %s",
           earl_label_share(parallel->value).text, earl_label_share(balance->value).text,
           earl_label_share(parallel->value / balance->value).text);
}
