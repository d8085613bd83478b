#include "cli/session.h"

/* Writes `text` as a Lua string. */
static void write_quoted(const char *text, FILE *stream) {
  fputc('"', stream);
  for (; *text; text++) fprintf(stream, "\\%03u", (unsigned char)*text);
  fputc('"', stream);
}

static void write_list(const char *key, const char **list, FILE *stream) {
  fprintf(stream, "%s = {", key);
  for (; *list; list++) write_quoted(*list, stream), fputc(',', stream);
  fputs("},", stream);
}

static earl_error *show_catalog(earl_cli *cli, earl_shell *shell) {
  EARL_AUTOFREE char *code = NULL;
  size_t size;
  FILE *stream = open_memstream(&code, &size);
  if (!stream) return &earl_error_nomem;
  // A tail call, so that an error does not quote this code.
  fputs("return require('earl.shell.patterns') {", stream);
  write_list("names", cli->operands, stream);
  write_list("paths", cli->values[OPTION_PATTERN], stream);
  write_list("settings", cli->values[OPTION_SET], stream);
  fputc('}', stream);
  bool failed = ferror(stream);
  return fclose(stream) || failed ? &earl_error_nomem : earl_shell_eval(shell, code);
}

earl_error *earl_cli_patterns(earl_cli *cli) { return earl_cli_run_batch(cli, NULL, show_catalog); }
