#include "cli/session.h"

#include "cli/terminal.h"

#include <earl/lua.h>
#include <unistd.h>

static earl_shell *running;

static void interrupt_shell(void) { earl_shell_interrupt(running); }

static void write_stdout(void *data, const char *text, size_t length) {
  (void)data;
  earl_cli_clear_progress();
  fwrite(text, 1, length, stdout);
}

static void write_warning(void *data, const char *text, size_t length) {
  (void)data;
  earl_cli_note("warning: %.*s", (int)length, text);
}

static void configure(void *cli, earl_options *options) {
  earl_error *error = earl_cli_configure(cli, options);
  if (error) earl_cli_report(error);
}

void earl_cli_fit_shell(earl_shell *shell) {
  earl_cli_size size = earl_cli_size_of(stdout);
  earl_shell_set_screen(shell, size.columns, size.rows, earl_cli_has_color(stdout));
}

earl_error *earl_cli_start_shell(earl_cli_work *work, const char *path, earl_shell **ret) {
  if (path) {
    EARL_TRY(earl_cli_open(work, path));
    EARL_TRY(earl_cli_warn(work));
  }
  EARL_TRY(earl_cli_start_output(work));
  if (work->stream != stdout && dup2(fileno(work->stream), STDOUT_FILENO) < 0)
    return earl_error_errno("cannot redirect the output");
  EARL_TRY(earl_shell_create(write_stdout, NULL, &running));
  earl_lua_set_defaults(earl_shell_state(running), configure, work->cli);
  earl_shell_set_warner(running, write_warning, NULL);
  *ret = running;
  earl_cli_on_signal(interrupt_shell);
  earl_cli_fit_shell(running);
  return path ? earl_shell_adopt_trace(running, EARL_TAKE(work->trace)) : NULL;
}

static void write_array(const char **list, FILE *stream) {
  fputc('{', stream);
  for (; *list; list++) {
    fputc('"', stream);
    for (const char *at = *list; *at; at++) fprintf(stream, "\\%03u", (unsigned char)*at);
    fputs("\",", stream);
  }
  fputc('}', stream);
}

earl_error *earl_cli_call(earl_shell *shell, const char *function, const char **const *lists) {
  EARL_AUTOFREE char *code = NULL;
  size_t size;
  FILE *stream = open_memstream(&code, &size);
  if (!stream) return &earl_error_nomem;
  // A tail call, so that an error does not quote this code.
  fprintf(stream, "return %s(", function);
  for (; *lists; lists++) {
    write_array(*lists, stream);
    fputc(lists[1] ? ',' : ')', stream);
  }
  bool failed = ferror(stream);
  return fclose(stream) || failed ? &earl_error_nomem : earl_shell_eval(shell, code);
}

void earl_cli_end_shell(earl_shell **shell) {
  earl_cli_on_signal(NULL);
  earl_shell_destroy(*shell);
}

earl_error *earl_cli_run_batch(earl_cli *cli, const char *trace_path,
                               earl_error *(*body)(earl_cli *, earl_shell *)) {
  EARL_CLI_WORK(work, cli);
  EARL_CLEANUP(earl_cli_end_shell) earl_shell *shell = NULL;
  EARL_TRY(earl_cli_start_shell(&work, trace_path, &shell));
  const char **lists[] = {cli->values[OPTION_PATTERN], cli->values[OPTION_SET], NULL};
  if (cli->command->run != earl_cli_patterns && (*lists[0] || *lists[1]))
    EARL_TRY(earl_cli_call(shell, "require('earl.analysis.library').always", lists));
  EARL_TRY(body(cli, shell));
  if (earl_shell_has_exited(shell, &cli->status) && cli->status) return NULL;
  return earl_cli_finish_output(&work, earl_cli_flush());
}
