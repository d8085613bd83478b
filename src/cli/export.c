#include "base/vec.h"
#include "cli/terminal.h"
#include "cli/work.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>

typedef EARL_VEC(uint32_t) processes;

/* Reads the number at `*text` and moves past it. Returns false if there is none. */
static bool read_process(const char **text, uint64_t *number) {
  if (!isdigit((unsigned char)**text)) return false;
  char *end;
  *number = strtoull(*text, &end, 10);
  *text = end;
  return true;
}

/* Adds the processes of a list such as "0,4-7", which must be below `count`. */
static earl_error *add_processes(const char *list, uint32_t count, processes *chosen) {
  const char *at = list;
  do {
    uint64_t first = 0, last;
    bool sound = read_process(&at, &first);
    last = first;
    if (sound && *at == '-') at++, sound = read_process(&at, &last);
    if (!sound || first > last || (*at && *at != ','))
      return earl_cli_misuse("--process takes a list such as 0,4-7, not '%s'", list);
    if (last >= count)
      return earl_cli_misuse("--process %s: the trace has %u processes, numbered from 0", list,
                             count);
    for (uint64_t process = first; process <= last; process++)
      EARL_TRY(earl_vec_push(chosen, (uint32_t)process));
  } while (*at++);
  return NULL;
}

static earl_error *write_events(const earl_cli_work *work, const void *data) {
  const processes *chosen = data;
  double from = earl_cli_number(work->cli, OPTION_FROM, -INFINITY);
  double to = earl_cli_number(work->cli, OPTION_TO, INFINITY);
  return earl_trace_export(work->trace, work->result, work->format, from, to, chosen->at,
                           chosen->count, work->stream);
}

static earl_error *write_archive(const earl_cli_work *work, const processes *chosen) {
  const earl_cli *cli = work->cli;
  earl_cut_counts cut;
  earl_cli_hold_signals();
  earl_error *error = earl_trace_export_archive(
      work->trace, earl_cli_number(cli, OPTION_FROM, -INFINITY),
      earl_cli_number(cli, OPTION_TO, INFINITY), chosen->at, chosen->count,
      earl_cli_number(cli, OPTION_TINY, 0), earl_cli_value(cli, OPTION_OUTPUT), &cut);
  earl_cli_release_signals();
  if (!error && (cut.messages || cut.collectives))
    earl_cli_note("the cut parts %" PRIu64 " message%s and %" PRIu64
                  " collective operation%s; their calls "
                  "stay, but the archive cannot show what those waited for",
                  cut.messages, cut.messages == 1 ? "" : "s", cut.collectives,
                  cut.collectives == 1 ? "" : "s");
  return error;
}

earl_error *earl_cli_export(earl_cli *cli) {
  EARL_CLI_WORK(work, cli);
  const char **outputs = cli->values[OPTION_OUTPUT];
  const bool is_archive = earl_cli_writes(cli, EARL_FORMAT_OTF2);
  if (is_archive && (!outputs[0] || outputs[1] || !strcmp(outputs[0], "-")))
    return earl_cli_misuse("an archive is a folder: name it with one -o DIR");
  if (!is_archive && earl_cli_value(cli, OPTION_TINY))
    return earl_cli_misuse("--tiny goes with --format otf2");
  bool with_waits =
      earl_cli_writes(cli, EARL_FORMAT_CHROME) && !earl_cli_value(cli, OPTION_NO_WAITS);
  EARL_TRY((with_waits ? earl_cli_analyze_trace : earl_cli_open)(&work, cli->operands[0]));
  EARL_CLEANUP(earl_vec_free) processes chosen = {0};
  for (const char **list = cli->values[OPTION_PROCESS]; *list; list++)
    EARL_TRY(add_processes(*list, earl_trace_process_count(work.trace), &chosen));
  EARL_TRY(earl_cli_warn(&work));
  return is_archive ? write_archive(&work, &chosen) : earl_cli_write(&work, write_events, &chosen);
}
