/* The sections of the text report that say the audit. */
#include "report/formats.h"
#include "report/text.h"

#include <ctype.h>
#include <math.h>

enum { MOST_DETAILED = 2, MOST_NAMED = 2, TITLE_WIDTH = 40 };

/* A loss below this share of the main phase gets no advice, and below the second no line. */
static const double LEAST_DETAILED = 0.02, LEAST_LISTED = 0.01;

void earl_say_verdict(const earl_report *r, const earl_audit *audit) {
  earl_line(r->screen, 0);
  earl_say(r->screen, audit->is_healthy ? EARL_GOOD : EARL_STRONG, "%s", audit->verdict.text);
}

static void say_fix(const earl_report *r, const earl_audit *audit, const earl_advice *advice) {
  earl_screen *screen = r->screen;
  const earl_fix *fix = advice->fix;
  const bool is_whole = earl_result_is_whole(r->result) || r->result->is_main_phase;
  const bool is_known = !advice->reason || (fix->seconds <= 0 && !r->trace->unseen.count);
  earl_line(screen, 0);
  earl_column(screen, advice->reason ? EARL_FAINT : EARL_GOOD, 9,
              !advice->reason ? earl_label_seconds(fix->seconds).text
              : is_known      ? "no gain"
                              : "unknown");
  earl_column(
      screen, EARL_PLAIN, 6,
      advice->reason || !is_whole ? "" : earl_label_share(fix->main_seconds / audit->length).text);
  earl_hang(screen);
  earl_say(screen, EARL_STRONG, "%s ", advice->action);
  if (fix->callpath != EARL_EVERY) earl_say_callpath(r, fix->callpath);
  earl_line(screen, screen->indent);
  const bool goes_on = !strncmp(advice->evidence.text, "which", strlen("which"));
  if (*advice->who.text)
    earl_say(screen, EARL_PLAIN, "on %s%s ", advice->who.text, goes_on ? "," : ";");
  earl_say(screen, EARL_PLAIN, "%s", advice->evidence.text);
  if (advice->reason) earl_say(screen, EARL_FAINT, "; %s", advice->reason);
}

void earl_say_fixes(const earl_report *r, const earl_audit *audit) {
  if (!r->result->has_fixes && !r->result->lacks_waits) {
    earl_line(r->screen, 0);
    earl_say(r->screen, EARL_FAINT, "No gains are predicted without root causes.");
  }
  if (!audit->advice_count) return;
  earl_heading(r->screen, audit->is_healthy ? "To go faster still" : "What to fix");
  earl_say(r->screen, EARL_FAINT, ", and the run time that it gains");
  for (size_t i = 0; i < audit->advice_count; i++) say_fix(r, audit, &audit->advice[i]);
}

static void say_side(const earl_report *r, earl_side side, const char *label) {
  const earl_account *account = earl_result_account(r->result);
  const double total = earl_account_seconds(account, side, EARL_EVERY, EARL_LINE_TOTAL);
  if (!(total > 0)) return;
  earl_line(r->screen, 2);
  earl_column(r->screen, EARL_PLAIN, -7, label);
  earl_hang(r->screen);
  earl_say(r->screen, EARL_PLAIN, "%s", earl_label_seconds(total).text);
  const char *separator = ":";
  for (earl_account_line line = 0; line < EARL_LINE_TOTAL; line++) {
    const double share = earl_account_seconds(account, side, EARL_EVERY, line) / total;
    const bool is_unmeasured = side == EARL_SIDE_HOST && line == EARL_LINE_WAITING &&
                               earl_result_is_unmeasured(r->result, earl_line_name(line));
    if (share < 0.0005 && line != EARL_LINE_USEFUL && !is_unmeasured) continue;
    const bool is_unknown = isnan(share) || (is_unmeasured && share < 0.0005);
    earl_say(r->screen, EARL_PLAIN, "%s %s %s%s", separator, earl_line_name(line),
             is_unmeasured && !is_unknown ? "at least " : "",
             is_unknown ? "unknown" : earl_label_share(share).text);
    separator = ",";
  }
}

void earl_say_account(const earl_report *r, const earl_audit *audit) {
  double from, to;
  earl_account_window(earl_result_account(r->result), &from, &to);
  if (!(to > from) || !(earl_account_count(r->result->account, EARL_SIDE_HOST) +
                        earl_account_count(r->result->account, EARL_SIDE_DEVICE)))
    return;
  earl_heading(r->screen, "Account");
  earl_say(r->screen, EARL_FAINT, " from %s", earl_label_span(from, to).text);
  say_side(r, EARL_SIDE_HOST, "Threads");
  say_side(r, EARL_SIDE_DEVICE, "Devices");
  double blocked = 0;
  EARL_EACH (metric, r->result->metrics)
    blocked += earl_is_wait_for_device(*metric) ? earl_metric_main_value(*metric, EARL_EVERY) : 0;
  if (blocked >= LEAST_DETAILED * r->total) {
    earl_line(r->screen, 2);
    earl_say(r->screen, EARL_FAINT,
             "%s of the threads' waiting is for a busy device, and no loss in itself.",
             earl_label_seconds(blocked).text);
  }
  const earl_label *notes[] = {&audit->master, &audit->fringe};
  for (size_t i = 0; i < EARL_COUNT(notes); i++) {
    if (!*notes[i]->text) continue;
    earl_line(r->screen, 2);
    earl_say(r->screen, EARL_FAINT, "%c%s.", toupper((unsigned char)*notes[i]->text),
             notes[i]->text + 1);
  }
}

void earl_say_place(const earl_report *r, const earl_metric *metric, uint32_t callpath,
                    double value, earl_label who) {
  earl_screen *screen = r->screen;
  earl_line(screen, screen->indent);
  if (metric && !isnan(value))
    earl_say(screen, EARL_PLAIN, "%s ", earl_label_value(value, metric->unit).text);
  earl_say(screen, EARL_PLAIN, "in ");
  const bool is_transfer =
      metric && !metric->has_waits && !strncmp(metric->name, "mpi", strlen("mpi"));
  earl_say_noted_callpath(r, callpath,
                          is_transfer ? earl_transfer_label(r->result, callpath).text : "");
  earl_line(screen, screen->indent);
  if (*who.text) earl_say(screen, EARL_PLAIN, "on %s", who.text);
  if (!metric || !*metric->advice) return;
  earl_line(screen, screen->indent);
  earl_say(screen, EARL_GOOD, "Try: ");
  earl_say(screen, EARL_PLAIN, "%s", metric->advice);
}

static void say_loss(const earl_report *r, const earl_loss *loss, bool is_detailed) {
  earl_say_cost(r, loss->seconds);
  earl_say(r->screen, EARL_STRONG, "%s",
           is_detailed ? loss->title : earl_label_cut(loss->title, TITLE_WIDTH).text);
  if (loss->metric && loss->metric->has_inferred) earl_say(r->screen, EARL_FAINT, " (inferred)");
  if (loss->is_useful) earl_say(r->screen, EARL_FAINT, " (useful in the account)");
  if (is_detailed) {
    earl_line(r->screen, r->screen->indent);
    earl_say(r->screen, EARL_FAINT, "%s", loss->text);
  }
  if (loss->callpath == EARL_EVERY) return;
  if (is_detailed)
    return earl_say_place(r, loss->metric, loss->callpath, loss->at_callpath, loss->who);
  earl_say(r->screen, EARL_PLAIN,
           loss->metric && loss->metric->is_time && loss->at_callpath < 0.9 * loss->seconds
               ? ", most in "
               : " in ");
  earl_say_callpath(r, loss->callpath);
}

static void say_unexplained(const earl_report *r, const earl_unexplained *own) {
  earl_say_cost(r, own->seconds);
  earl_say(r->screen, EARL_STRONG, "Unexplained %s",
           own->line == EARL_LINE_IO     ? "I/O"
           : own->line == EARL_LINE_IDLE ? "idleness"
                                         : earl_line_name(own->line));
  for (size_t i = 0; i < own->count; i++) {
    const earl_place_time *place = &own->places[i];
    earl_line(r->screen, r->screen->indent);
    earl_say(r->screen, EARL_PLAIN, "%s ", earl_label_seconds(place->seconds).text);
    if (place->callpath == EARL_EVERY) {
      earl_say(r->screen, EARL_PLAIN, "in no region%s",
               own->line == EARL_LINE_IDLE ? ": threads between their work, or before and after it"
                                           : "");
      continue;
    }
    earl_say(r->screen, EARL_PLAIN, "in ");
    earl_say_noted_callpath(r, place->callpath, place->note.text);
  }
}

/* Findings and unexplained time stand in one order. */
void earl_say_losses(const earl_report *r, const earl_audit *audit) {
  size_t count = 0, listed = 0;
  if (!audit->losses.count && !audit->unexplained_count) return;
  earl_heading(r->screen, "Where time is lost");
  while (listed < audit->losses.count &&
         audit->losses.at[listed].seconds >= LEAST_LISTED * r->total)
    listed++;
  for (size_t next = 0; count < listed || next < audit->unexplained_count;) {
    const earl_loss *loss = count < listed ? &audit->losses.at[count] : NULL;
    if (next < audit->unexplained_count &&
        (!loss || audit->unexplained[next].seconds > loss->seconds))
      say_unexplained(r, &audit->unexplained[next++]);
    else if (loss)
      say_loss(r, loss,
               ++count <= MOST_DETAILED && !audit->is_healthy &&
                   loss->seconds >= LEAST_DETAILED * r->total);
  }
  earl_line(r->screen, 2);
  for (; count < audit->losses.count && count < listed + MOST_NAMED; count++)
    earl_say(r->screen, EARL_FAINT, "%s%s %s", count > listed ? ", " : "Under 1% each: ",
             earl_label_cut(audit->losses.at[count].title, TITLE_WIDTH).text,
             earl_label_seconds(audit->losses.at[count].seconds).text);
  if (count < audit->losses.count)
    earl_say(r->screen, EARL_FAINT, ", and %zu more", audit->losses.count - count);
}

void earl_say_costliest(const earl_report *r, const earl_audit *audit) {
  if (audit->costliest_count) earl_heading(r->screen, "Where time is spent");
  for (size_t i = 0; i < audit->costliest_count; i++) {
    earl_say_cost(r, audit->costliest[i].seconds);
    earl_say_noted_callpath(r, audit->costliest[i].callpath, audit->costliest[i].note.text);
  }
}
