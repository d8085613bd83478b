/* The audit of devices, as a section of the text report and as the JSON member "gpu". */
#include "report/gpu.h"
#include "report/text.h"

#include <math.h>

static const struct {
  const char *name, *words;
} host_states[EARL_HOST_STATES] = {{"computing", "computes"},
                                   {"device_calls", "calls the device's runtime"},
                                   {"synchronising", "synchronises with the device"},
                                   {"communicating", "communicates"},
                                   {"thread_runtime", "is in a threading runtime"},
                                   {"io", "does I/O"},
                                   {"elsewhere", "is in no region of the program"}},
  directions[EARL_COPY_DIRECTIONS] = {{"to_device", "to the device"},
                                      {"to_host", "to the host"},
                                      {"on_devices", "on or between devices"},
                                      {"fill", "that fill memory"},
                                      {"unknown", "of unknown direction"}};

static double seconds_of(const earl_gpu_audit *audit, int64_t ticks) {
  return earl_seconds(audit->result->trace, (double)ticks);
}

static double bandwidth_of(const earl_gpu_audit *audit, const earl_copies *copies) {
  return copies->sized_ticks ? (double)copies->bytes / seconds_of(audit, copies->sized_ticks) : NAN;
}

/* Text */

enum { MOST_DEVICES = 8, MOST_PATHS = 3, MOST_KERNELS = 5, TITLE_WIDTH = 9, SHARE_WIDTH = 11 };

static earl_label time_label(const earl_gpu_audit *audit, int64_t ticks) {
  return earl_label_seconds(seconds_of(audit, ticks));
}

static earl_label share_label(int64_t part, int64_t whole) {
  return whole ? earl_label_share((double)part / (double)whole) : (earl_label){"-"};
}

static void say_title(earl_screen *screen, const char *title) {
  earl_line(screen, 2);
  earl_column(screen, EARL_STRONG, -TITLE_WIDTH, title);
  earl_hang(screen);
}

static void say_device(earl_screen *screen, const earl_device_use *use, bool has_collectives,
                       const char *name) {
  earl_line(screen, 2);
  earl_column(screen, EARL_STRONG, TITLE_WIDTH, share_label(use->busy, use->total).text);
  for (size_t kind = 0; kind < EARL_COUNT(use->by_kind) - !has_collectives; kind++)
    earl_column(screen, EARL_PLAIN, SHARE_WIDTH, share_label(use->by_kind[kind], use->total).text);
  earl_hang(screen);
  earl_say(screen, EARL_PLAIN, "%s", name);
}

static void say_devices(earl_screen *screen, const earl_gpu_audit *audit) {
  static const char *const kinds[] = {"kernels", "copies", "collectives"};
  const earl_device_use *uses = audit->devices.at;
  const bool has_collectives = audit->all.by_kind[EARL_COMMAND_COLLECTIVE];
  earl_line(screen, 2);
  earl_column(screen, EARL_FAINT, TITLE_WIDTH, "busy");
  for (size_t kind = 0; kind < EARL_COUNT(kinds) - !has_collectives; kind++)
    earl_column(screen, EARL_FAINT, SHARE_WIDTH, kinds[kind]);
  size_t least = 0, most = 0;
  for (size_t i = 0; i < audit->devices.count; i++) {
    if (audit->devices.count <= MOST_DEVICES)
      say_device(screen, &uses[i], has_collectives, earl_device_label(audit, i).text);
    if (uses[i].by_kind[EARL_COMMAND_KERNEL] < uses[least].by_kind[EARL_COMMAND_KERNEL]) least = i;
    if (uses[i].by_kind[EARL_COMMAND_KERNEL] > uses[most].by_kind[EARL_COMMAND_KERNEL]) most = i;
  }
  if (audit->devices.count <= MOST_DEVICES) return;
  say_device(screen, &audit->all, has_collectives,
             earl_label_format("all %zu devices", audit->devices.count).text);
  say_device(
      screen, &uses[most], has_collectives,
      earl_label_format("%s, which computes most", earl_device_label(audit, most).text).text);
  say_device(
      screen, &uses[least], has_collectives,
      earl_label_format("%s, which computes least", earl_device_label(audit, least).text).text);
}

static void say_idling(const earl_report *r, const earl_gpu_audit *audit) {
  const int64_t idle = audit->all.total - audit->all.busy;
  if (!idle) return;
  say_title(r->screen, "Idle");
  earl_say(r->screen, EARL_PLAIN, "%s (%s), while the host", time_label(audit, idle).text,
           share_label(idle, audit->all.total).text);
  int64_t left[EARL_HOST_STATES];
  memcpy(left, audit->all.idle, sizeof left);
  for (const char *separator = "";; separator = ",") {
    size_t longest = 0;
    for (size_t state = 0; state < EARL_HOST_STATES; state++)
      if (left[state] > left[longest]) longest = state;
    if (left[longest] <= idle / 1000) break;
    earl_say(r->screen, EARL_PLAIN, "%s %s (%s)", separator, host_states[longest].words,
             time_label(audit, left[longest]).text);
    left[longest] = 0;
  }
  const size_t indent = r->screen->indent;
  for (size_t i = 0; i < MOST_PATHS && i < audit->idle_paths.count; i++) {
    if (i && audit->idle_paths.at[i].ticks < idle / 50) break;
    earl_line(r->screen, indent);
    earl_column(r->screen, EARL_PLAIN, 8, time_label(audit, audit->idle_paths.at[i].ticks).text);
    earl_say_callpath(r, audit->idle_paths.at[i].callpath);
  }
  if (audit->all.launched_idle <= idle / 10) return;
  earl_line(r->screen, indent);
  earl_say(r->screen, EARL_PLAIN, "For %s of it, the next work had been launched already.",
           time_label(audit, audit->all.launched_idle).text);
}

static void say_launches(earl_screen *screen, const earl_gpu_audit *audit) {
  const earl_device_use *all = &audit->all;
  if (!all->kernels) return;
  earl_label prompt = {""}, queued = {""}, unknown = {""};
  if (audit->prompt_launches)
    prompt =
        earl_label_format("; %s found an empty stream, with a median latency of %s (at most %s)",
                          earl_label_count((double)audit->prompt_launches).text,
                          time_label(audit, audit->median_latency).text,
                          time_label(audit, audit->longest_latency).text);
  if (all->queued)
    queued = earl_label_format("; %s queued", earl_label_count((double)all->queued).text);
  if (all->unlaunched)
    unknown = earl_label_format("; the trace does not tell the launch of %s",
                                all->unlaunched == all->kernels
                                    ? "any, so the latency is unknown"
                                    : earl_label_count((double)all->unlaunched).text);
  say_title(screen, "Launches");
  earl_say(screen, EARL_PLAIN, "%s%s%s%s",
           earl_label_plural((double)all->kernels, "kernel", "kernels").text, prompt.text,
           queued.text, unknown.text);
}

static void say_copies(earl_screen *screen, const earl_gpu_audit *audit) {
  const char *title = "Copies";
  for (size_t i = 0; i < 2 * (size_t)EARL_COPY_DIRECTIONS; i++) {
    const earl_copies *copies = &audit->all.copies[i / 2][i % 2];
    if (!copies->count) continue;
    say_title(screen, title);
    title = "";
    earl_column(screen, EARL_PLAIN, 8, time_label(audit, copies->ticks).text);
    earl_say(screen, EARL_PLAIN, "%s %s%s: ", earl_label_count((double)copies->count).text,
             directions[i / 2].words, i % 2 ? ", with pageable memory" : "");
    if (!copies->sized_count) {
      earl_say(screen, EARL_PLAIN, "size not recorded");
      continue;
    }
    earl_say(screen, EARL_PLAIN, "%s", earl_label_value((double)copies->bytes, "bytes").text);
    if (copies->sized_count < copies->count)
      earl_say(screen, EARL_PLAIN, " in %s of them",
               earl_label_count((double)copies->sized_count).text);
    if (copies->sized_ticks)
      earl_say(screen, EARL_PLAIN, " at %s/s",
               earl_label_value(bandwidth_of(audit, copies), "bytes").text);
  }
}

static void say_overlap(earl_screen *screen, const earl_gpu_audit *audit) {
  const earl_device_use *all = &audit->all;
  if (!all->transferring) return;
  say_title(screen, "Overlap");
  earl_say(screen, EARL_PLAIN, "Kernels hide %s of the %s of %s; %s are exposed",
           share_label(earl_hidden_ticks(all), all->transferring).text,
           time_label(audit, all->transferring).text,
           !all->by_kind[EARL_COMMAND_COLLECTIVE] ? "copies"
           : all->by_kind[EARL_COMMAND_COPY]      ? "copies and collectives"
                                                  : "collectives",
           time_label(audit, all->transferring - earl_hidden_ticks(all)).text);
}

static void say_kernels(const earl_report *r, const earl_gpu_audit *audit) {
  earl_screen *screen = r->screen;
  if (!audit->kernels.count) return;
  say_title(screen, "Kernels");
  earl_column(screen, EARL_FAINT, 8, "time");
  earl_column(screen, EARL_FAINT, 7, "calls");
  earl_say(screen, EARL_FAINT, "gain in run time if twice as fast");
  for (size_t i = 0; i < MOST_KERNELS && i < audit->kernels.count; i++) {
    const earl_gpu_path *kernel = &audit->kernels.at[i];
    say_title(screen, "");
    earl_column(screen, EARL_PLAIN, 8, time_label(audit, kernel->ticks).text);
    earl_column(screen, EARL_PLAIN, 7, earl_label_count((double)kernel->count).text);
    earl_column(screen, kernel->gain > 0 ? EARL_GOOD : EARL_FAINT, -8,
                isnan(kernel->gain) ? "-"
                : kernel->gain > 0  ? earl_label_seconds(kernel->gain).text
                                    : "none");
    earl_say_callpath(r, kernel->callpath);
  }
}

earl_error *earl_say_gpus(const earl_report *r) {
  EARL_CLEANUP(earl_gpu_audit_deinit) earl_gpu_audit audit = {0};
  EARL_TRY(earl_audit_gpus(r->result, &audit));
  if (!audit.all.total) return NULL;
  earl_heading(r->screen, "Devices");
  earl_say(r->screen, EARL_FAINT, ", with %s in all%s", time_label(&audit, audit.all.total).text,
           r->result->within ? " within the region" : "");
  say_devices(r->screen, &audit);
  say_idling(r, &audit);
  say_launches(r->screen, &audit);
  say_copies(r->screen, &audit);
  say_overlap(r->screen, &audit);
  say_kernels(r, &audit);
  return NULL;
}

/* JSON */

static void write_use(earl_json *json, const earl_gpu_audit *audit, const earl_device_use *use) {
  static const char *const kinds[] = {"computing", "copying", "in_collectives"};
  earl_json_number(json, "total", seconds_of(audit, use->total));
  earl_json_number(json, "busy", seconds_of(audit, use->busy));
  for (size_t kind = 0; kind < EARL_COUNT(kinds); kind++)
    earl_json_number(json, kinds[kind], seconds_of(audit, use->by_kind[kind]));
  earl_json_number(json, "overlapped", seconds_of(audit, earl_hidden_ticks(use)));
  earl_json_number(json, "exposed", seconds_of(audit, use->transferring - earl_hidden_ticks(use)));
  earl_json_number(json, "idle", seconds_of(audit, use->total - use->busy));
  earl_json_record(json, "idle_by_host");
  for (size_t state = 0; state < EARL_HOST_STATES; state++)
    earl_json_number(json, host_states[state].name, seconds_of(audit, use->idle[state]));
  earl_json_end(json);
  earl_json_number(json, "idle_after_launch", seconds_of(audit, use->launched_idle));
}

static void write_launches(earl_json *json, const earl_gpu_audit *audit) {
  const double known = audit->prompt_launches ? 1 : NAN;
  earl_json_record(json, "launches");
  earl_json_number(json, "count", (double)audit->all.kernels);
  earl_json_number(json, "prompt", (double)audit->prompt_launches);
  earl_json_number(json, "queued", (double)audit->all.queued);
  earl_json_number(json, "unknown", (double)audit->all.unlaunched);
  earl_json_number(json, "median_latency", known * seconds_of(audit, audit->median_latency));
  earl_json_number(json, "longest_latency", known * seconds_of(audit, audit->longest_latency));
  earl_json_end(json);
}

static void write_copies(earl_json *json, const earl_gpu_audit *audit) {
  earl_json_array(json, "copies");
  for (size_t i = 0; i < 2 * (size_t)EARL_COPY_DIRECTIONS; i++) {
    const earl_copies *copies = &audit->all.copies[i / 2][i % 2];
    if (!copies->count) continue;
    earl_json_record(json, NULL);
    earl_json_text(json, "direction", directions[i / 2].name);
    earl_json_bool(json, "pageable", i % 2);
    earl_json_number(json, "count", (double)copies->count);
    earl_json_number(json, "seconds", seconds_of(audit, copies->ticks));
    earl_json_number(json, "sized", (double)copies->sized_count);
    earl_json_number(json, "bytes", copies->sized_count ? (double)copies->bytes : NAN);
    earl_json_number(json, "bandwidth", bandwidth_of(audit, copies));
    earl_json_end(json);
  }
  earl_json_end(json);
}

static void write_paths(earl_json *json, const char *key, const earl_gpu_audit *audit,
                        const earl_gpu_paths *paths, size_t most) {
  earl_json_array(json, key);
  for (size_t i = 0; i < most && i < paths->count; i++) {
    const earl_gpu_path *path = &paths->at[i];
    earl_json_record(json, NULL);
    earl_json_index(json, "callpath", path->callpath);
    earl_json_text(json, "name", earl_callpath_name(audit->result->trace, path->callpath));
    earl_json_number(json, "seconds", seconds_of(audit, path->ticks));
    if (paths == &audit->kernels) {
      earl_json_number(json, "count", (double)path->count);
      earl_json_number(json, "gain_halved", path->gain);
    }
    earl_json_end(json);
  }
  earl_json_end(json);
}

earl_error *earl_json_gpus(earl_json *json, const earl_result *result, size_t most) {
  EARL_CLEANUP(earl_gpu_audit_deinit) earl_gpu_audit audit = {0};
  EARL_TRY(earl_audit_gpus(result, &audit));
  if (!audit.devices.count) return NULL;
  earl_json_object(json, "gpu");
  write_use(json, &audit, &audit.all);
  earl_json_array(json, "devices");
  for (size_t i = 0; i < most && i < audit.devices.count; i++) {
    earl_json_record(json, NULL);
    earl_json_text(json, "name", earl_device_label(&audit, i).text);
    earl_json_index(json, "process", earl_process_of(result->trace, audit.devices.at[i].location));
    earl_json_index(json, "location", audit.devices.at[i].location);
    write_use(json, &audit, &audit.devices.at[i]);
    earl_json_end(json);
  }
  earl_json_end(json);
  write_paths(json, "idle_callpaths", &audit, &audit.idle_paths, most);
  write_launches(json, &audit);
  write_copies(json, &audit);
  write_paths(json, "kernels", &audit, &audit.kernels, most);
  earl_json_end(json);
  return NULL;
}
