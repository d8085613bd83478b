/* Counters on their own locations, as a section of the text report and as the JSON member
 * "counters". */
#include "report/meters.h"
#include "report/text.h"

#include <math.h>

static const char *text_of(const earl_trace *trace, const earl_meter *meter, unsigned field) {
  return earl_def_name(trace, EARL_DEF_COUNTER, meter->counter, field);
}

static const char *name_of(const earl_trace *trace, const earl_meter *meter) {
  return text_of(trace, meter, EARL_AT(COUNTER, name));
}

static const char *unit_of(const earl_trace *trace, const earl_meter *meter) {
  const char *unit = text_of(trace, meter, EARL_AT(COUNTER, unit));
  return !strcmp(unit, "#") ? "" : unit;
}

/* Text */

enum { MOST_METERS = 3, MOST_SHARES = 2 };

static bool is_energy(const earl_trace *trace, const earl_meter *meter) {
  return !strcmp(unit_of(trace, meter), "J") || strcasestr(name_of(trace, meter), "energy");
}

static bool is_energy_or_power(const earl_trace *trace, const earl_meter *meter) {
  return is_energy(trace, meter) || !strcmp(unit_of(trace, meter), "W") ||
         strcasestr(name_of(trace, meter), "power");
}

/* Energy comes before power, and then the larger amount. */
static bool precedes(const earl_trace *trace, const earl_meter *a, const earl_meter *b) {
  return is_energy(trace, a) != is_energy(trace, b) ? is_energy(trace, a) : a->amount > b->amount;
}

/* A meter that has been shown gets 0 seconds, and is passed over. */
static earl_meter *first_among(const earl_trace *trace, const earl_meters *meters) {
  earl_meter *best = NULL;
  EARL_EACH (meter, *meters) {
    if (meter->seconds > 0 && meter->amount > 0 && (!best || precedes(trace, meter, best)))
      best = meter;
  }
  return best;
}

static earl_label value_label(double value, const char *unit) {
  const earl_label number = fabs(value) < 1e7
                                ? earl_label_count(value >= 100 ? round(value) : value)
                                : earl_label_format("%.2e", value);
  return earl_label_format("%s%s%s", number.text, *unit ? " " : "", earl_label_cut(unit, 16).text);
}

/* "12 J at 3 W", or "3 W on average". */
static earl_label amount_label(const earl_trace *trace, const earl_meter *meter, double amount,
                               double seconds) {
  const char *unit = unit_of(trace, meter);
  if (!strcmp(unit, meter->is_level ? "W" : "J"))
    return earl_label_format("%s at %s", value_label(amount, "J").text,
                             value_label(amount / seconds, "W").text);
  if (meter->is_level)
    return earl_label_format("%s on average", value_label(amount / seconds, unit).text);
  return earl_label_format("%s at %s/s", value_label(amount, unit).text,
                           value_label(amount / seconds, unit).text);
}

static void say_share(const earl_report *r, const earl_meter *meter, const earl_meter_share *share,
                      const char *name, earl_tone tone) {
  earl_line(r->screen, 4);
  earl_column(r->screen, EARL_PLAIN, 8, earl_label_seconds(share->seconds).text);
  earl_column(r->screen, EARL_PLAIN, -26,
              amount_label(r->trace, meter, share->amount, share->seconds).text);
  earl_say(r->screen, tone, "%s",
           earl_label_cut(name, earl_max(24, (int64_t)r->screen->width - 42)).text);
}

static void say_meter(const earl_report *r, const earl_meter *meter) {
  earl_line(r->screen, 2);
  earl_say(r->screen, EARL_STRONG, "%s", earl_label_cut(name_of(r->trace, meter), 60).text);
  if (r->trace->defs.processes.count > 1 &&
      r->trace->defs.processes.at[earl_process_of(r->trace, meter->location)].rank != EARL_NONE)
    earl_say(r->screen, EARL_PLAIN, " of %s",
             earl_process_label(r->trace, earl_process_of(r->trace, meter->location)).text);
  earl_say(r->screen, EARL_PLAIN, ": %s",
           amount_label(r->trace, meter, meter->amount, meter->seconds).text);
  if (meter->interval > 0)
    earl_say(r->screen, EARL_FAINT, ", read every %s", earl_label_seconds(meter->interval).text);
  if (meter->is_mislabelled)
    earl_say(r->screen, EARL_FAINT, ", taken for a level as it often falls");
  if (meter->resets)
    earl_say(r->screen, EARL_FAINT, ", without the time before %s",
             earl_label_plural(meter->resets, "reset", "resets").text);
  const earl_side side = meter->sides[EARL_SIDE_DEVICE].exists ? EARL_SIDE_DEVICE : EARL_SIDE_HOST;
  if (!meter->sides[side].exists) return;
  const earl_meter_share *shares = meter->sides[side].shares, *rest = &meter->sides[side].rest;
  for (size_t i = 0; i < MOST_SHARES && shares[i].callpath != EARL_NONE; i++)
    say_share(r, meter, &shares[i], earl_callpath_name(r->trace, shares[i].callpath), EARL_NAME);
  if (rest->seconds > meter->seconds / 100)
    say_share(r, meter, rest, side == EARL_SIDE_DEVICE ? "no kernel" : "no region", EARL_PLAIN);
}

earl_error *earl_say_meters(const earl_report *r) {
  EARL_CLEANUP(earl_vec_free) earl_meters meters = {0};
  EARL_TRY(earl_read_meters(r->result, is_energy_or_power, &meters));
  for (size_t shown = 0;; shown++) {
    earl_meter *best = first_among(r->trace, &meters);
    if (!best) return NULL;
    if (shown == MOST_METERS) break;
    if (!shown) {
      earl_heading(r->screen, "Energy");
      earl_say(r->screen, EARL_FAINT, ", shared among what ran between the readings");
    }
    say_meter(r, best);
    best->seconds = 0;
  }
  earl_line(r->screen, 2);
  earl_say(r->screen, EARL_FAINT, "The JSON has the other counters.");
  return NULL;
}

/* JSON */

static void write_amount(earl_json *json, double amount, double seconds) {
  earl_json_number(json, "amount", seconds > 0 ? amount : NAN);
  earl_json_number(json, "seconds", seconds);
  earl_json_number(json, "mean", amount / seconds);
}

static void write_side(earl_json *json, const earl_trace *trace, const earl_meter *meter,
                       earl_side side) {
  const earl_meter_share *shares = meter->sides[side].shares, *rest = &meter->sides[side].rest;
  if (!meter->sides[side].exists) return;
  earl_json_array(json, side == EARL_SIDE_HOST ? "regions" : "kernels");
  for (size_t i = 0; i < EARL_METER_SHARES && shares[i].callpath != EARL_NONE; i++) {
    earl_json_record(json, NULL);
    earl_json_text(json, "name", earl_callpath_name(trace, shares[i].callpath));
    write_amount(json, shares[i].amount, shares[i].seconds);
    earl_json_end(json);
  }
  earl_json_end(json);
  earl_json_record(json, side == EARL_SIDE_HOST ? "no_region" : "no_kernel");
  write_amount(json, rest->amount, rest->seconds);
  earl_json_end(json);
}

static void write_meter(earl_json *json, const earl_trace *trace, const earl_meter *meter) {
  earl_json_object(json, NULL);
  earl_json_text(json, "name", name_of(trace, meter));
  earl_json_text(json, "unit", unit_of(trace, meter));
  earl_json_index(json, "location", meter->location);
  earl_json_bool(json, "level", meter->is_level);
  earl_json_number(json, "interval", meter->readings > 1 ? meter->interval : NAN);
  earl_json_number(json, "resets", meter->resets);
  write_amount(json, meter->amount, meter->seconds);
  write_side(json, trace, meter, EARL_SIDE_HOST);
  write_side(json, trace, meter, EARL_SIDE_DEVICE);
  earl_json_end(json);
}

earl_error *earl_json_meters(earl_json *json, const earl_result *result, size_t most) {
  EARL_CLEANUP(earl_vec_free) earl_meters meters = {0};
  EARL_TRY(earl_read_meters(result, NULL, &meters));
  if (!meters.count) return NULL;
  earl_json_array(json, "counters");
  for (size_t i = 0; i < most && i < meters.count; i++)
    write_meter(json, result->trace, &meters.at[i]);
  earl_json_end(json);
  return NULL;
}

earl_error *earl_json_energy(earl_json *json, const earl_result *result) {
  EARL_CLEANUP(earl_vec_free) earl_meters meters = {0};
  EARL_TRY(earl_read_meters(result, is_energy_or_power, &meters));
  earl_json_array(json, "counters");
  earl_meter *meter;
  for (size_t i = 0; i < MOST_METERS && (meter = first_among(result->trace, &meters)); i++) {
    write_meter(json, result->trace, meter);
    meter->seconds = 0;
  }
  earl_json_end(json);
  return NULL;
}
