#include "cli/work.h"

#include "cli/endings.h"
#include "cli/terminal.h"
#include "store/trace.h"

#include <earl/lua_patterns.h>
#include <earl/replay.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <math.h>
#include <unistd.h>

void earl_cli_work_deinit(earl_cli_work *work) {
  if (work->output) {
    earl_output_discard(work->output);
    earl_cli_release_signals();
  }
  earl_result_destroy(work->result);
  earl_analysis_destroy(work->analysis);
  earl_trace_close(work->trace);
}

/* Reading */

static earl_error *add_role(earl_options *options, const char *rule) {
  const char *equals = strrchr(rule, '=');
  if (!equals)
    return earl_error_create(EARL_ERR_ARGUMENT, "--role takes REGION=ROLE, not '%s'", rule);
  EARL_AUTOFREE char *pattern = strndup(rule, (size_t)(equals - rule));
  // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it overlooks the guard.
  return pattern ? earl_options_add_role(options, pattern, equals + 1) : &earl_error_nomem;
}

earl_error *earl_cli_configure(const earl_cli *cli, earl_options *options) {
  earl_options_set_threads(options, (unsigned)earl_cli_number(cli, OPTION_THREADS, 0));
  earl_options_set_memory(options, (uint64_t)earl_cli_number(cli, OPTION_MEMORY, 0));
  earl_options_set_salvage(options, earl_cli_value(cli, OPTION_SALVAGE));
  earl_options_set_progress(options, earl_cli_progress, NULL);
  if (earl_cli_is(cli, OPTION_READER, "libotf2"))
    earl_options_set_reader(options, EARL_READER_LIBOTF2);
  for (const char **rule = cli->values[OPTION_ROLE]; rule && *rule; rule++)
    EARL_TRY(add_role(options, *rule));
  const char *scratch = earl_cli_value(cli, OPTION_SCRATCH);
  if (scratch) EARL_TRY(earl_options_set_scratch(options, scratch));
  return cli->host->configure ? cli->host->configure(cli->host->data, options, scratch) : NULL;
}

static earl_error *fix_clocks(earl_trace **trace) {
  earl_trace *view;
  EARL_TRY(earl_trace_fix_clocks(*trace, &view));
  earl_trace_close(*trace);
  *trace = view;
  uint64_t moved;
  double largest, mean;
  EARL_TRY(earl_trace_shifts(view, &moved, &largest, &mean));
  char mean_text[32], largest_text[32];
  earl_format_quantity(mean_text, sizeof mean_text, mean, "seconds");
  earl_format_quantity(largest_text, sizeof largest_text, largest, "seconds");
  if (!moved) earl_cli_note("the repair of the clocks moved no event");
  else
    earl_cli_note("the repair of the clocks moved %" PRIu64 " of %" PRIu64
                  " events, by %s on average and %s at most",
                  moved, earl_trace_event_count(view), mean_text, largest_text);
  return NULL;
}

earl_error *earl_cli_open(earl_cli_work *work, const char *path) {
  EARL_TRY(earl_trace_open(path, work->cli->options, &work->trace));
  if (earl_cli_value(work->cli, OPTION_FIX_CLOCKS)) EARL_TRY(fix_clocks(&work->trace));
  return earl_cli_value(work->cli, OPTION_STRICT) ? earl_trace_check_sound(work->trace) : NULL;
}

/* Analysing */

static earl_error *select_metrics(earl_analysis *analysis, const char *list) {
  static const char GAPS[] = ", ";
  const char *at = list + strspn(list, GAPS);
  earl_error *error = *at ? NULL : earl_cli_misuse("--only takes NAME,..., not '%s'", list);
  for (size_t length; !error && (length = strcspn(at, GAPS)); at += strspn(at, GAPS)) {
    char *name = strndup(at, length);
    error = name ? earl_analysis_add_only(analysis, name) : &earl_error_nomem;
    free(name);
    at += length;
  }
  return error;
}

static earl_error *narrow(const earl_cli *cli, earl_analysis *analysis) {
  for (const char **list = cli->values[OPTION_ONLY]; *list; list++)
    EARL_TRY(select_metrics(analysis, *list));
  if (earl_cli_value(cli, OPTION_FROM) || earl_cli_value(cli, OPTION_TO))
    EARL_TRY(earl_analysis_set_window(analysis, earl_cli_number(cli, OPTION_FROM, -INFINITY),
                                      earl_cli_number(cli, OPTION_TO, INFINITY)));
  earl_analysis_set_main_phase(analysis, earl_cli_is(cli, OPTION_PHASE, "main") ||
                                             cli->command->run == earl_cli_scaling);
  const char *within = earl_cli_value(cli, OPTION_WITHIN);
  return within ? earl_analysis_set_within(analysis, within) : NULL;
}

bool earl_cli_skips_causes(const earl_cli *cli) {
  return earl_cli_value(cli, OPTION_NO_ROOT_CAUSE) || earl_cli_is(cli, OPTION_CAUSES, "none");
}

earl_error *earl_cli_load_patterns(earl_cli_work *work) {
  const earl_cli *cli = work->cli;
  EARL_TRY(earl_analysis_create(&work->analysis));
  if (earl_cli_is(cli, OPTION_CAUSES, "scalasca"))
    earl_analysis_set_causes(work->analysis, EARL_CAUSES_SCALASCA);
  if (earl_cli_skips_causes(cli)) earl_analysis_set_causes(work->analysis, EARL_CAUSES_NONE);
  EARL_TRY(narrow(cli, work->analysis));
  return earl_lua_add_patterns(work->analysis, NULL, cli->values[OPTION_PATTERN],
                               cli->values[OPTION_SET]);
}

earl_error *earl_cli_analyze_trace(earl_cli_work *work, const char *path) {
  EARL_TRY(earl_cli_load_patterns(work));
  EARL_TRY(earl_cli_open(work, path));
  return earl_analysis_run(work->analysis, work->trace, &work->result);
}

/* Writing */

static bool names_binary_format(const char *path) {
  static const char *const EXTENSIONS[] = {
      ".png", ".jpg",  ".jpeg", ".gif", ".webp", ".pdf", ".parquet", ".feather", ".xls", ".xlsx",
      ".ods", ".docx", ".pptx", ".h5",  ".hdf5", ".npy", ".npz",     ".sqlite",  ".zip", ".gz"};
  const char *dot = strrchr(path, '.');
  for (size_t i = 0; dot && i < EARL_COUNT(EXTENSIONS); i++)
    if (!strcasecmp(dot, EXTENSIONS[i])) return true;
  return false;
}

/* The format of the output `path`, which is NULL for stdout. Among several outputs, --format is
 * for those whose names imply none. */
static earl_error *format_of(const earl_cli *cli, const char *path, earl_format *ret) {
  const earl_cli_command *command = cli->command;
  const char *name = earl_cli_value(cli, OPTION_FORMAT);
  char names[64];
  snprintf(names, sizeof names, "%s", command->formats);
  char *rest = names;
  earl_format offered, asked;
  EARL_TRY(earl_format_find(strsep(&rest, "|"), &offered));
  asked = offered;
  if (name) EARL_TRY(earl_format_find(name, &asked));
  if (path && (!name || cli->values[OPTION_OUTPUT][1])) asked = earl_format_of_path(path, asked);
  // Perfetto's files are JSON, and are named so.
  while (offered != asked && !(offered == EARL_FORMAT_CHROME && asked == EARL_FORMAT_JSON)) {
    if (!rest)
      return earl_cli_misuse("'%s' writes %s, but the name '%s' implies another format",
                             command->name, command->formats, path);
    EARL_TRY(earl_format_find(strsep(&rest, "|"), &offered));
  }
  *ret = offered;
  return NULL;
}

static earl_error *check_output(const earl_cli *cli, const char *path) {
  const earl_cli_command *command = cli->command;
  // A script may write any bytes, and an index is a folder.
  bool is_any_name = command->run == earl_cli_run || command->run == earl_cli_index;
  if (!is_any_name && !earl_cli_value(cli, OPTION_FORMAT) && names_binary_format(path))
    return earl_cli_misuse("'%s' cannot write the format that the name '%s' implies%s%s",
                           command->name, path, command->formats ? "; it writes " : "",
                           command->formats ? command->formats : "");
  earl_format format;
  if (command->formats) EARL_TRY(format_of(cli, path, &format));
  if (cli->host->silent || !strcmp(path, "-") || !access(path, F_OK)) return NULL;
  char folder[PATH_MAX];
  snprintf(folder, sizeof folder, "%s", path);
  return access(dirname(folder), W_OK) ? earl_error_errno("cannot write '%s'", path) : NULL;
}

earl_error *earl_cli_check_outputs(const earl_cli *cli) {
  const char **paths = cli->values[OPTION_OUTPUT];
  for (const char **path = paths; *path; path++) EARL_TRY(check_output(cli, *path));
  if (paths[0] && paths[1] && !cli->command->formats)
    earl_cli_note("'%s' writes only the last -o", cli->command->name);
  return NULL;
}

/* The number of outputs; without -o, stdout is the one. */
static size_t output_count(const earl_cli *cli) {
  size_t count = 0;
  while (cli->values[OPTION_OUTPUT][count]) count++;
  return count ? count : 1;
}

static bool is_stdout(const char *path) { return !path || !strcmp(path, "-"); }

static bool has_output(const earl_cli *cli, earl_format format, bool only_stdout) {
  for (size_t i = 0; i < output_count(cli); i++) {
    const char *path = cli->values[OPTION_OUTPUT][i];
    earl_format found = format;
    earl_error_destroy(format_of(cli, path, &found)); // earl_cli_check_outputs() has passed.
    if (found == format && (!only_stdout || is_stdout(path))) return true;
  }
  return false;
}

bool earl_cli_writes(const earl_cli *cli, earl_format format) {
  return has_output(cli, format, false);
}

bool earl_cli_shows(const earl_cli *cli, earl_format format) {
  return has_output(cli, format, true);
}

earl_error *earl_cli_write(earl_cli_work *work, earl_cli_writer write, const void *data) {
  for (size_t i = 0; i < output_count(work->cli); i++) {
    work->path = work->cli->values[OPTION_OUTPUT][i];
    EARL_TRY(format_of(work->cli, work->path, &work->format));
    EARL_TRY(earl_cli_start_output(work));
    EARL_TRY(earl_cli_finish_output(work, write(work, data)));
  }
  return NULL;
}

earl_error *earl_cli_start_output(earl_cli_work *work) {
  earl_cli_clear_progress();
  earl_cli_check_indexes();
  if (!work->path) work->path = earl_cli_value(work->cli, OPTION_OUTPUT);
  const char *path = is_stdout(work->path) ? NULL : work->path;
  if (path) {
    const char *anchor = work->trace ? earl_trace_path(work->trace) : NULL;
    EARL_TRY(earl_output_open(path, anchor, &work->output));
    earl_cli_hold_signals();
  }
  work->stream = path ? earl_output_stream(work->output) : stdout;
  work->style = earl_cli_style_of(work->stream);
  return NULL;
}

earl_error *earl_cli_finish_output(earl_cli_work *work, earl_error *error) {
  earl_cli_check_indexes();
  if (!work->output) return error;
  if (error && earl_error_get_code(error) == EARL_ERR_IO)
    return earl_error_wrap(error, "'%s'", work->path);
  if (error) return error;
  error = earl_output_commit(EARL_TAKE(work->output));
  earl_cli_release_signals();
  return error;
}

earl_error *earl_cli_warn(const earl_cli_work *work) {
  const earl_cli *cli = work->cli;
  bool quiet = earl_cli_value(cli, OPTION_QUIET) && !work->trace->losses.count;
  if (quiet || cli->host->silent) return NULL;
  earl_cli_clear_progress();
  char prefix[64];
  snprintf(prefix, sizeof prefix, "%s: warning: ", earl_cli_program());
  if (work->result) return earl_result_write_warnings(work->result, prefix, stderr);
  return earl_trace_write_warnings(work->trace, prefix, stderr);
}
