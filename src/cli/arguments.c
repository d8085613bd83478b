#include "cli/arguments.h"

#include "base/suggest.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>

enum { MOST_THREADS = 4096 };

/* Values */

typedef struct {
  const char *suffix;
  double factor;
} unit;

static const unit TIME_UNITS[] = {{"", 1}, {"s", 1}, {"ms", 1e-3}, {"us", 1e-6}, {"ns", 1e-9}};

/* What the suffix of a size, such as "M", "MB" or "MiB", multiplies by; NaN for other text. */
static double size_factor(const char *suffix) {
  static const char PREFIXES[] = "KMGT";
  const char *prefix = *suffix ? strchr(PREFIXES, toupper((unsigned char)*suffix)) : NULL;
  const char *rest = suffix + !!prefix;
  if (*rest && strcasecmp(rest, "B") != 0 && !(prefix && !strcasecmp(rest, "iB"))) return NAN;
  return prefix ? pow(1024, (double)(prefix - PREFIXES + 1)) : 1;
}

/* The number that `text` stands for, or NaN if it is no value of that kind. */
static double read_number(earl_cli_value_kind kind, const char *text) {
  char *suffix;
  double number = strtod(text, &suffix);
  if (suffix == text) return NAN;
  if (kind == VALUE_COUNT)
    return !*suffix && number >= 1 && number <= MOST_THREADS && number == floor(number) ? number
                                                                                        : NAN;
  if (kind == VALUE_PORT)
    return !*suffix && number >= 0 && number <= UINT16_MAX && number == floor(number) ? number
                                                                                      : NAN;
  if (kind == VALUE_SIZE) {
    double bytes = number * size_factor(suffix);
    return bytes >= 1 && bytes < 0x1p63 ? bytes : NAN;
  }
  for (size_t i = 0; i < EARL_COUNT(TIME_UNITS); i++)
    if (!strcmp(suffix, TIME_UNITS[i].suffix)) return number * TIME_UNITS[i].factor;
  return NAN;
}

/* Whether `word` is one of those in `list`, which has `separator` between them. */
static bool lists(const char *list, const char *separator, const char *word) {
  for (size_t length; *list; list += length + !!list[length]) {
    length = strcspn(list, separator);
    if (length == strlen(word) && !strncmp(list, word, length)) return true;
  }
  return false;
}

static earl_error *check_value(const earl_cli *cli, earl_cli_option_id id, const char *value) {
  static const char *const EXPECTED[] = {
      [VALUE_SECONDS] = "a time such as 1.5 or 250ms",
      [VALUE_COUNT] = "a whole number from 1 to 4096",
      [VALUE_PORT] = "a whole number from 0 to 65535",
      [VALUE_SIZE] = "a size such as 512M or 2G",
  };
  const earl_cli_option *option = &earl_cli_options[id];
  const char *expected = EXPECTED[option->kind];
  bool fits = option->kind == VALUE_NONE || *value;
  if (expected) fits = !isnan(read_number(option->kind, value));
  else expected = earl_cli_option_value(id, cli->command);
  if (option->kind == VALUE_CHOICE) fits = lists(expected, "|", value);
  return fits ? NULL : earl_cli_misuse("--%s takes %s, not '%s'", option->name, expected, value);
}

const char *earl_cli_value(const earl_cli *cli, earl_cli_option_id id) {
  const char *last = NULL;
  for (const char **value = cli->values[id]; *value; value++) last = *value;
  return last;
}

bool earl_cli_is(const earl_cli *cli, earl_cli_option_id id, const char *value) {
  const char *given = earl_cli_value(cli, id);
  return given && !strcmp(given, value);
}

double earl_cli_number(const earl_cli *cli, earl_cli_option_id id, double otherwise) {
  const char *value = earl_cli_value(cli, id);
  return value ? read_number(earl_cli_options[id].kind, value) : otherwise;
}

/* Commands */

bool earl_cli_offers(const earl_cli *cli, const earl_cli_command *command) {
  return !cli->host->commands || lists(cli->host->commands, " ", command->name);
}

static const earl_cli_command *find_command(const earl_cli *cli, const char *name) {
  for (const earl_cli_command *command = earl_cli_commands; command->name; command++)
    if (!strcmp(command->name, name) && earl_cli_offers(cli, command)) return command;
  return NULL;
}

/* Whether `path` is a Lua script, as when the system runs one for its #! line. */
static bool is_script(const char *path) {
  struct stat status;
  if (stat(path, &status) || !S_ISREG(status.st_mode)) return false;
  const char *extension = strrchr(path, '.');
  if (extension && !strcmp(extension, ".lua")) return true;
  FILE *file = fopen(path, "rb");
  if (!file) return false;
  char start[2];
  bool marked = fread(start, sizeof start, 1, file) && !memcmp(start, "#!", sizeof start);
  fclose(file);
  return marked;
}

static earl_error *unknown_command(const earl_cli *cli, const char *word) {
  earl_suggestion nearest = {.typed = word};
  for (const earl_cli_command *command = earl_cli_commands; command->name; command++)
    if (earl_cli_offers(cli, command)) earl_suggestion_offer(&nearest, command->name);
  return earl_cli_misuse("'%s' is neither a command nor a trace" EARL_SUGGESTION_FORMAT, word,
                         EARL_SUGGESTION(nearest));
}

static void add(const char **list, const char *word) {
  while (*list) list++;
  *list = word;
}

/* The first word names the command, unless it is a path: that of a script, or of a trace. */
static earl_error *take_word(earl_cli *cli, const char *word) {
  if (!cli->command) {
    if (!strcmp(word, "help")) return add(cli->values[OPTION_HELP], ""), NULL;
    cli->command = find_command(cli, word);
    if (cli->command) return NULL;
    struct stat status;
    if (strpbrk(word, "/.") || !stat(word, &status))
      cli->command = find_command(cli, is_script(word) ? "run" : "repl");
    if (!cli->command) return unknown_command(cli, word);
  }
  cli->operands[cli->operand_count++] = word;
  return NULL;
}

/* Options */

static bool is_option(const char *word) {
  if (word[0] != '-') return false;
  const char *name = word + (word[1] == '-' ? 2 : 1);
  return isalpha((unsigned char)*name) && !isspace((unsigned char)name[strcspn(name, "= \n")]);
}

static bool takes(const earl_cli *cli, earl_cli_option_id id) {
  return !cli->command || cli->command->options >> id & 1;
}

/* The option that `word` names, or OPTION_COUNT. `*attached` is the value in the word, or NULL. */
static earl_cli_option_id find_option(const char *word, const char **attached) {
  size_t length = strcspn(word, "=");
  for (earl_cli_option_id id = 0; id < OPTION_COUNT; id++) {
    const earl_cli_option *option = &earl_cli_options[id];
    if (word[1] == option->letter && (!word[2] || option->kind != VALUE_NONE)) {
      *attached = word[2] ? word + 2 + (word[2] == '=') : NULL;
      return id;
    }
    if (word[1] == '-' && length == 2 + strlen(option->name) &&
        !strncmp(word + 2, option->name, length - 2)) {
      *attached = word[length] ? word + length + 1 : NULL;
      return id;
    }
  }
  return OPTION_COUNT;
}

static earl_error *unknown_option(const earl_cli *cli, const char *word) {
  EARL_AUTOFREE char *name = strndup(word, strcspn(word, "="));
  if (!name) return &earl_error_nomem;
  earl_suggestion nearest = {.typed = name + strspn(name, "-")};
  for (earl_cli_option_id id = 0; id < OPTION_COUNT; id++)
    if (takes(cli, id)) earl_suggestion_offer(&nearest, earl_cli_options[id].name);
  if (!nearest.best) return earl_cli_misuse("unknown option '%s'", name);
  return earl_cli_misuse("unknown option '%s'; did you mean '--%s'?", name, nearest.best);
}

/* Scripts had --pattern and --set to themselves first, so earl takes only what looks like its own.
 */
static bool suits_earl(earl_cli_option_id id, const char *value) {
  struct stat status;
  if (id == OPTION_PATTERN)
    return value && (is_script(value) || (!stat(value, &status) && S_ISDIR(status.st_mode)));
  return id != OPTION_SET || (value && value[strcspn(value, ".=")] == '.' && strchr(value, '='));
}

/* Takes the option at `*words`, and moves on to its value if that is the next word. */
static earl_error *take_option(earl_cli *cli, char ***words) {
  const char *word = **words, *value = NULL;
  earl_cli_option_id id = find_option(word, &value);
  bool for_script = cli->command && cli->command->most == SIZE_MAX && cli->operand_count >= 2;
  if (for_script &&
      (id == OPTION_COUNT || !takes(cli, id) || !suits_earl(id, value ? value : (*words)[1])))
    return take_word(cli, word);
  if (id == OPTION_COUNT) return unknown_option(cli, word);
  const earl_cli_option *option = &earl_cli_options[id];
  if (option->kind == VALUE_NONE) {
    if (value) return earl_cli_misuse("--%s takes no value", option->name);
    value = "";
  }
  if (!value) value = *++*words;
  if (!value)
    return earl_cli_misuse("%s needs a value: %s", word, earl_cli_option_value(id, cli->command));
  add(cli->values[id], value);
  return NULL;
}

/* The whole line */

static earl_error *check_line(const earl_cli *cli) {
  const earl_cli_command *command = cli->command;
  for (earl_cli_option_id id = 0; id < OPTION_COUNT; id++) {
    if (*cli->values[id] && !takes(cli, id))
      return earl_cli_misuse("--%s is not an option of '%s'", earl_cli_options[id].name,
                             command->name);
    for (const char **value = cli->values[id]; *value; value++)
      EARL_TRY(check_value(cli, id, *value));
  }
  if (cli->operand_count < command->fewest)
    return earl_cli_misuse("'%s' needs %s", command->name, command->operands);
  if (cli->operand_count > command->most)
    return earl_cli_misuse("'%s' takes %s, so '%s' is one argument too many", command->name,
                           command->operands, cli->operands[command->most]);
  if (command->most == SIZE_MAX && cli->operand_count > 1 && is_script(cli->operands[1]))
    return earl_cli_misuse("'%s' is a script, where the trace belongs: '%s' takes %s",
                           cli->operands[1], command->name, command->operands);
  if (earl_cli_number(cli, OPTION_FROM, -INFINITY) > earl_cli_number(cli, OPTION_TO, INFINITY))
    return earl_cli_misuse("--from lies after --to");
  return NULL;
}

earl_error *earl_cli_parse(earl_cli *cli, int argc, char **argv) {
  size_t room = (size_t)argc + 1;
  cli->operands = calloc((OPTION_COUNT + 1) * room, sizeof *cli->operands);
  if (!cli->operands) return &earl_error_nomem;
  for (size_t id = 0; id < OPTION_COUNT; id++) cli->values[id] = cli->operands + (id + 1) * room;

  bool options_ended = false;
  for (char **words = argv + !!argc; *words; words++) {
    if (!options_ended && !strcmp(*words, "--")) options_ended = true;
    else if (!options_ended && is_option(*words)) EARL_TRY(take_option(cli, &words));
    else EARL_TRY(take_word(cli, *words));
  }
  if (*cli->values[OPTION_HELP] || *cli->values[OPTION_VERSION]) return NULL;
  return cli->command ? check_line(cli) : earl_cli_misuse("name a command or a trace");
}

void earl_cli_deinit(earl_cli *cli) {
  earl_options_destroy(cli->options);
  free(cli->operands);
}
