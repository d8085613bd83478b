/* The commands and options. The parser, --help, the manual and bash completion all read these. */
#pragma once

#include <earl/base.h>

typedef struct earl_cli earl_cli;

typedef enum {
  OPTION_FORMAT,
  OPTION_OUTPUT,
  OPTION_MAX,
  OPTION_MIN,
  OPTION_BASELINE,
  OPTION_WEAK,
  OPTION_PATTERN,
  OPTION_SET,
  OPTION_ONLY,
  OPTION_FROM,
  OPTION_TO,
  OPTION_PHASE,
  OPTION_WITHIN,
  OPTION_PROCESS,
  OPTION_TINY,
  OPTION_NO_WAITS,
  OPTION_NO_ROOT_CAUSE,
  OPTION_CAUSES,
  OPTION_PREDICT,
  OPTION_PORT,
  OPTION_FIX_CLOCKS,
  OPTION_ROLE,
  OPTION_SALVAGE,
  OPTION_STRICT,
  OPTION_THREADS,
  OPTION_MEMORY,
  OPTION_SCRATCH,
  OPTION_READER,
  OPTION_QUIET,
  OPTION_HELP,
  OPTION_VERSION,
  OPTION_COUNT
} earl_cli_option_id;

/** The set that holds one option. */
#define OPTION(ID) (UINT64_C(1) << OPTION_##ID)

/** The options of every command, and those of every command that reads a trace. */
#define OPTIONS_ALWAYS (OPTION(QUIET) | OPTION(HELP) | OPTION(VERSION))
#define OPTIONS_READING                                                                            \
  (OPTION(FIX_CLOCKS) | OPTION(SALVAGE) | OPTION(STRICT) | OPTION(THREADS) | OPTION(MEMORY) |      \
   OPTION(SCRATCH) | OPTION(READER) | OPTION(ROLE))

typedef enum {
  VALUE_NONE,
  VALUE_TEXT,
  VALUE_FILE,
  VALUE_FOLDER,
  VALUE_CHOICE,
  VALUE_SECONDS,
  VALUE_COUNT,
  VALUE_PORT,
  VALUE_SIZE
} earl_cli_value_kind;

typedef struct {
  const char *name; /* Without the dashes. */
  char letter;      /* Its short form, or 0. */
  earl_cli_value_kind kind;
  const char *value; /* How help shows the value; for a choice, the words with "|" between them. */
  const char *summary;
} earl_cli_option;

typedef struct {
  const char *line, *meaning;
} earl_cli_example;

typedef struct {
  const char *name, *operands;
  size_t fewest, most; /* Operands. */
  const char *summary, *description;
  const char *formats; /* The choices of --format. The first is the default. */
  uint64_t options;
  earl_cli_example examples[5]; /* Up to one without a line. */
  earl_error *(*run)(earl_cli *cli);
} earl_cli_command;

typedef struct {
  const char *name, *meaning;
} earl_cli_term;

extern const earl_cli_option earl_cli_options[OPTION_COUNT];

/** These end with a row that has no name. */
extern const earl_cli_command earl_cli_commands[];
extern const earl_cli_term earl_cli_statuses[], earl_cli_environment[];

/** What earl is, and what TRACE stands for. */
extern const char earl_cli_about[], earl_cli_about_traces[];

/** How an option's value is shown for `command`, which may be NULL; NULL if it takes none. */
const char *earl_cli_option_value(earl_cli_option_id id, const earl_cli_command *command);

/** Spells an option as help does, such as "-j, --threads N". */
typedef struct {
  char text[64];
} earl_cli_label;
earl_cli_label earl_cli_option_label(earl_cli_option_id id, const earl_cli_command *command);

earl_error *earl_cli_analyze(earl_cli *cli);
earl_error *earl_cli_view(earl_cli *cli);
earl_error *earl_cli_info(earl_cli *cli);
earl_error *earl_cli_repl(earl_cli *cli);
earl_error *earl_cli_run(earl_cli *cli);
earl_error *earl_cli_eval(earl_cli *cli);
earl_error *earl_cli_patterns(earl_cli *cli);
earl_error *earl_cli_export(earl_cli *cli);
earl_error *earl_cli_diff(earl_cli *cli);
earl_error *earl_cli_check(earl_cli *cli);
earl_error *earl_cli_scaling(earl_cli *cli);
earl_error *earl_cli_index(earl_cli *cli);
