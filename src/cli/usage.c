/* --help. */
#include "cli/arguments.h"
#include "cli/terminal.h"

enum { WIDTH = 80, TERM_WIDTH = 28 };

/* Writes a paragraph from `column` on, breaking it at spaces and indenting further lines. */
static void write_wrapped(const char *text, int column, int indent) {
  for (const char *gap = ""; *text; text += strspn(text, " "), gap = " ") {
    int length = (int)strcspn(text, " ");
    if (*gap && column + 1 + length > WIDTH) column = printf("\n%*s", indent, "") - 1;
    else column += printf("%s", gap);
    column += printf("%.*s", length, text);
    text += length;
  }
  putchar('\n');
}

static void write_term(const char *term, const char *meaning, int indent) {
  int column = printf("  %s", term);
  if (column + 2 > indent) column = printf("\n") - 1;
  printf("%*s", indent - column, "");
  write_wrapped(meaning, indent, indent);
}

static void write_heading(const char *heading) {
  printf(earl_cli_has_color(stdout) ? "\n\033[1m%s\033[0m\n" : "\n%s\n", heading);
}

static void write_options(const char *heading, const earl_cli_command *command, uint64_t options) {
  if (options) write_heading(heading);
  for (earl_cli_option_id id = 0; id < OPTION_COUNT; id++)
    if (options >> id & 1)
      write_term(earl_cli_option_label(id, command).text, earl_cli_options[id].summary, TERM_WIDTH);
}

static void write_command_help(const char *program, const earl_cli_command *command) {
  uint64_t common = OPTIONS_ALWAYS | OPTIONS_READING;
  printf("Usage: %s %s %s [OPTION...]\n\n", program, command->name, command->operands);
  write_wrapped(command->description, 0, 0);
  write_options("Options:", command, command->options & ~common);
  write_options("Common options:", command, command->options & common);
  write_heading("Examples:");
  for (const earl_cli_example *example = command->examples; example->line; example++)
    printf("  %s %s\n      %s\n", program, example->line, example->meaning);
}

static void write_program_help(const char *program, const earl_cli *cli) {
  printf("Usage: %s COMMAND [ARGUMENT...] [OPTION...]\n", program);
  if (!cli->host->commands) printf("       %s TRACE\n", program);
  printf("\nearl %s.\n", earl_cli_about);
  write_heading("Commands:");
  for (const earl_cli_command *command = earl_cli_commands; command->name; command++)
    if (earl_cli_offers(cli, command))
      printf("  %-9s%-29s%s\n", command->name, command->operands, command->summary);
  putchar('\n');
  write_wrapped(earl_cli_about_traces, 0, 0);
  write_options("Common options:", NULL, OPTION(OUTPUT) | OPTIONS_READING | OPTIONS_ALWAYS);
  write_heading("Exit status:");
  for (const earl_cli_term *status = earl_cli_statuses; status->name; status++)
    write_term(status->name, status->meaning, 5);
  write_heading("Examples:");
  printf("  %s analyze examples/stencil\n      Where the run loses time.\n", program);
  printf("  %s analyze --help\n      The options of one command, with more examples.\n", program);
}

void earl_cli_write_help(const earl_cli *cli) {
  if (cli->command) write_command_help(earl_cli_program(), cli->command);
  else write_program_help(earl_cli_program(), cli);
}
