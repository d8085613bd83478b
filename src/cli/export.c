#include "base/vec.h"
#include "cli/work.h"

#include <ctype.h>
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

earl_error *earl_cli_export(earl_cli *cli) {
  EARL_CLI_WORK(work, cli);
  bool with_waits =
      earl_cli_writes(cli, EARL_FORMAT_CHROME) && !earl_cli_value(cli, OPTION_NO_WAITS);
  EARL_TRY((with_waits ? earl_cli_analyze_trace : earl_cli_open)(&work, cli->operands[0]));
  EARL_CLEANUP(earl_vec_free) processes chosen = {0};
  for (const char **list = cli->values[OPTION_PROCESS]; *list; list++)
    EARL_TRY(add_processes(*list, earl_trace_process_count(work.trace), &chosen));
  EARL_TRY(earl_cli_warn(&work));
  return earl_cli_write(&work, write_events, &chosen);
}
