/* Prints a form of the manual of the command line, from the table that the program itself uses:
 * manual man|markdown|bash. */
#include "cli/table.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define COMMON (OPTIONS_ALWAYS | OPTIONS_READING)

/* The parts of a document, in one markup. */
typedef struct {
  const char *preamble, *section, *subsection, *paragraph;
  const char *list_start, *term, *meaning;
  const char *examples_start, *example_meaning, *example, *examples_end;
  const char *special; /* The characters that take a backslash in a term. */
} markup;

static const markup MAN = {
    .preamble = ".\\\" Written by `make docs` from src/cli/table.c.\n"
                ".TH EARL 1 \"\" \"earl\" \"User Commands\"\n.nh\n.ad l\n.SH NAME\nearl \\- @\n"
                ".SH SYNOPSIS\n.B earl\n.I COMMAND\n.RI [ ARGUMENT \"...] [\" OPTION ...]\n.br\n"
                ".B earl\n.I TRACE\n",
    .section = ".SH \"@\"\n",
    .subsection = ".SS \"@\"\n",
    .paragraph = ".PP\n@\n",
    .list_start = "",
    .term = ".TP\n.B @\n",
    .meaning = "@\n",
    .examples_start = ".PP\n.RS 4\n.EX\n",
    .example_meaning = "# @\n",
    .example = "earl @\n",
    .examples_end = ".EE\n.RE\n",
    .special = "-\\'",
};

static const markup MARKDOWN = {
    .preamble = "<!-- Written by `make docs` from src/cli/table.c. -->\n# Commands\n\nearl @.\n",
    .section = "\n## @\n",
    .subsection = "\n### @\n",
    .paragraph = "\n@\n",
    .list_start = "\n| @ | Meaning |\n| --- | --- |\n",
    .term = "| `@` |",
    .meaning = " @ |\n",
    .examples_start = "\n```sh\n",
    .example_meaning = "# @\n",
    .example = "earl @\n",
    .examples_end = "```\n",
    .special = "|",
};

/* Writes `form` with `text` in place of its "@", if it has one. A man page's sections shout. */
static void put(const markup *style, const char *form, const char *text) {
  size_t before = strcspn(form, "@");
  printf("%.*s", (int)before, form);
  if (!form[before]) return;
  for (; *text; text++) {
    if (!strchr(style->special, *text)) putchar(form == MAN.section ? toupper(*text) : *text);
    else printf(*text == '\'' ? "\\(aq" : "\\%c", *text);
  }
  fputs(form + before + 1, stdout);
}

static void put_options(const markup *style, const earl_cli_command *command, uint64_t options) {
  if (options) put(style, style->list_start, "Option");
  for (earl_cli_option_id id = 0; id < OPTION_COUNT; id++) {
    if (!(options >> id & 1)) continue;
    put(style, style->term, earl_cli_option_label(id, command).text);
    put(style, style->meaning, earl_cli_options[id].summary);
  }
}

static void put_terms(const markup *style, const char *heading, const char *column,
                      const earl_cli_term *terms) {
  put(style, style->section, heading);
  put(style, style->list_start, column);
  for (; terms->name; terms++) {
    put(style, style->term, terms->name);
    put(style, style->meaning, terms->meaning);
  }
}

static void put_command(const markup *style, const earl_cli_command *command) {
  char synopsis[128];
  snprintf(synopsis, sizeof synopsis, "earl %s %s", command->name, command->operands);
  put(style, style->subsection, synopsis);
  put(style, style->paragraph, command->description);
  put_options(style, command, command->options & ~COMMON);
  put(style, style->examples_start, "");
  for (const earl_cli_example *example = command->examples; example->line; example++) {
    put(style, style->example_meaning, example->meaning);
    put(style, style->example, example->line);
  }
  put(style, style->examples_end, "");
}

static void put_document(const markup *style) {
  put(style, style->preamble, earl_cli_about);
  put(style, style->section, "Description");
  put(style, style->paragraph, earl_cli_about_traces);
  put(style, style->list_start, "Command");
  for (const earl_cli_command *command = earl_cli_commands; command->name; command++) {
    put(style, style->term, command->name);
    put(style, style->meaning, command->summary);
  }
  put(style, style->paragraph,
      "Where MPI is present, earl-mpi takes the commands analyze and index under mpirun.");
  put(style, style->section, "Common options");
  put(style, style->paragraph, "All but the last three are for the commands that read a trace.");
  put_options(style, NULL, COMMON);
  put(style, style->section, "Each command");
  for (const earl_cli_command *command = earl_cli_commands; command->name; command++)
    put_command(style, command);
  put_terms(style, "Exit status", "Status", earl_cli_statuses);
  put_terms(style, "Environment", "Variable", earl_cli_environment);
}

/* Bash completion */

static void put_words(const char *list) {
  for (; *list; list++) putchar(*list == '|' ? ' ' : *list);
}

static void put_command_case(const earl_cli_command *command) {
  printf("      %s) formats='", command->name);
  put_words(command->formats ? command->formats : "");
  printf("' words='");
  for (earl_cli_option_id id = 0; id < OPTION_COUNT; id++)
    if (command->options >> id & 1) printf(" --%s", earl_cli_options[id].name);
  printf("' ;;\n");
}

static void put_option_case(earl_cli_option_id id) {
  const earl_cli_option *option = &earl_cli_options[id];
  printf("    --%s", option->name);
  if (option->letter) printf(" | -%c", option->letter);
  printf(") ");
  if (id == OPTION_FORMAT) printf("words=$formats");
  else if (option->kind == VALUE_CHOICE) printf("words='"), put_words(option->value), printf("'");
  else if (option->kind == VALUE_FILE) printf("words='' paths=default");
  else if (option->kind == VALUE_FOLDER) printf("words='' paths=dirnames");
  else printf("words=''");
  printf(" ;;\n");
}

static void put_completion(void) {
  puts("# shellcheck shell=bash\n"
       "# Bash completion for earl. Written by `make docs` from src/cli/table.c.\n"
       "_earl() {\n"
       "  local typed=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}\n"
       "  local word words formats paths\n"
       "  [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}\n"
       "  [[ $typed == = ]] && typed=\n"
       "  for word in \"${COMP_WORDS[@]:1:COMP_CWORD-1}\"; do\n"
       "    case $word in");
  for (const earl_cli_command *command = earl_cli_commands; command->name; command++)
    put_command_case(command);
  printf("      *) continue ;;\n"
         "    esac\n"
         "    break\n"
         "  done\n"
         "  case $before in\n");
  for (earl_cli_option_id id = 0; id < OPTION_COUNT; id++)
    if (earl_cli_options[id].kind != VALUE_NONE) put_option_case(id);
  printf("    *)\n"
         "      [[ $typed == -* ]] || paths=default\n"
         "      [[ $words && $typed != -* ]] && words=' '\n"
         "      [[ $words ]] || words='");
  for (const earl_cli_command *command = earl_cli_commands; command->name; command++)
    printf("%s ", command->name);
  puts("--help --version'\n"
       "      ;;\n"
       "  esac\n"
       "  mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$typed\")\n"
       "  [[ -z $paths ]] || compopt -o \"$paths\" 2>/dev/null\n"
       "  return 0\n"
       "}\n"
       "complete -F _earl earl earl-mpi");
}

int main(int argc, char **argv) {
  const char *form = argc == 2 ? argv[1] : "";
  if (!strcmp(form, "man")) put_document(&MAN);
  else if (!strcmp(form, "markdown")) put_document(&MARKDOWN);
  else if (!strcmp(form, "bash")) put_completion();
  else return fputs("usage: manual man|markdown|bash\n", stderr), 2;
  return fflush(stdout) != 0;
}
