/* Applies the user's rules and earl's own to the regions. */
#include "store/rules.h"

#include "base/map.h"
#include "base/suggest.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#define AS_NAME(NAME, name) #name,
const char *const earl_runtime_names[] = {EARL_RUNTIMES(AS_NAME)};
const char *const earl_use_names[] = {EARL_USES(AS_NAME)};

enum { LONGEST_OPERATION = 64 };

typedef struct {
  earl_roles roles;
  char operation[LONGEST_OPERATION]; /* Empty for none. */
} verdict;

typedef struct {
  pcre2_code *regex;
  verdict result;
} user_rule;

typedef struct {
  EARL_VEC(pcre2_code *) regexes; /* By row of earl_dialects; compiled on first use. */
  EARL_VEC(user_rule) users;
  pcre2_match_data *match;
} judge;

static void judge_deinit(judge *j) {
  EARL_EACH (regex, j->regexes) pcre2_code_free(*regex);
  EARL_EACH (rule, j->users) pcre2_code_free(rule->regex);
  earl_vec_free(&j->regexes);
  earl_vec_free(&j->users);
  pcre2_match_data_free(j->match);
}

static earl_error *judge_init(judge *j) {
  EARL_TRY(earl_vec_fill(&j->regexes, earl_dialect_count, 0));
  return (j->match = pcre2_match_data_create(1, NULL)) ? NULL : &earl_error_nomem;
}

static earl_error *compile(const char *pattern, uint32_t options, pcre2_code **ret) {
  int status = 0;
  PCRE2_SIZE offset = 0;
  *ret = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, options, &status, &offset, NULL);
  if (*ret) return NULL;
  if (status == PCRE2_ERROR_HEAP_FAILED) return &earl_error_nomem;
  PCRE2_UCHAR reason[128];
  pcre2_get_error_message(status, reason, sizeof reason);
  return earl_error_create(EARL_ERR_ARGUMENT, "bad regular expression '%s' at offset %zu: %s",
                           pattern, (size_t)offset, (const char *)reason);
}

static earl_error *search(judge *j, const pcre2_code *regex, const char *text, bool *ret) {
  int status = pcre2_match(regex, (PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, 0, 0, j->match, NULL);
  *ret = status >= 0;
  if (*ret || status == PCRE2_ERROR_NOMATCH) return NULL;
  if (status == PCRE2_ERROR_NOMEMORY) return &earl_error_nomem;
  return earl_error_create(EARL_ERR_LIMIT, "a rule for roles takes too long on the name '%.80s'",
                           text);
}

/* Writes an MPI call's name as C has it. Producers add PMPI's "P", TAU's "()" and " C", Fortran's
 * case and underscores, or the suffix of a binding. Fortran's form alone could be a user's
 * function, such as mpi_setup_, so it counts only if the producer does not say that it is one. */
static bool spell_mpi(const char *name, unsigned paradigm, char ret[LONGEST_OPERATION]) {
  name += (*name == 'P' || *name == 'p') && !strncasecmp(name + 1, "mpi_", 4);
  if (strncasecmp(name, "mpi_", 4) != 0) return false;
  size_t length = 4;
  while (isalnum((unsigned char)name[length]) || name[length] == '_') length++;
  const bool is_fortran = name[length - 1] == '_' && paradigm <= EARL_PARADIGM_USER;
  if (paradigm != EARL_PARADIGM_MPI && strncmp(name, "MPI_", 4) != 0 && !is_fortran) return false;
  if ((name[length] && strncmp(name + length, "()", 2) != 0) || length >= LONGEST_OPERATION)
    return false;
  while (name[length - 1] == '_') length--;
  static const char *const bindings[] = {"_f08ts", "_f08", "_c"};
  for (size_t i = 0; i < EARL_COUNT(bindings); i++) {
    const size_t size = strlen(bindings[i]);
    if (length > 4 + size && !strncasecmp(name + length - size, bindings[i], size)) length -= size;
  }
  for (size_t i = 0; i < length; i++)
    ret[i] = (char)(i < 5 ? toupper((unsigned char)name[i]) : tolower((unsigned char)name[i]));
  ret[length] = '\0';
  return length > 4;
}

static earl_error *applies(judge *j, size_t row, const char *name, unsigned paradigm, unsigned role,
                           bool *ret) {
  const earl_rule_row *rule = &earl_dialects[row];
  *ret = (!rule->paradigms || (paradigm < 32 && rule->paradigms >> paradigm & 1)) &&
         (!rule->roles || (role < 64 && rule->roles >> role & 1)) &&
         (!*rule->prefix ||
          (*rule->prefix == *name && !strncmp(name, rule->prefix, strlen(rule->prefix))));
  if (!*ret || !rule->pattern) return NULL;
  if (!j->regexes.at[row])
    EARL_TRY(compile(rule->pattern, PCRE2_ANCHORED | PCRE2_ENDANCHORED, &j->regexes.at[row]));
  return search(j, j->regexes.at[row], name + strlen(rule->prefix), ret);
}

static earl_error *judge_by_dialect(judge *j, const char *name, unsigned paradigm, unsigned role,
                                    verdict *ret) {
  char spelled[LONGEST_OPERATION];
  if (spell_mpi(name, paradigm, spelled)) {
    name = spelled;
    paradigm = EARL_PARADIGM_MPI;
    role = EARL_ROLE_WRAPPER;
  } else if (!strncmp(name, "MPI_", 4) || !strcmp(name, "MPI Collective Sync")) {
    paradigm = EARL_PARADIGM_MPI;
  }
  ret->roles = (earl_roles){0};
  ret->operation[0] = '\0';
  for (size_t row = 0; row < earl_dialect_count; row++) {
    bool found = false;
    EARL_TRY(applies(j, row, name, paradigm, role, &found));
    if (!found) continue;
    const char *operation = earl_dialects[row].operation;
    ret->roles = earl_dialects[row].result;
    if (!operation) break;
    const size_t length = *operation ? strlen(operation) : strcspn(name, "( ");
    snprintf(ret->operation, sizeof ret->operation, "%.*s", (int)length,
             *operation ? operation : name);
    break;
  }
  return NULL;
}

static size_t find_word(const char *const *words, size_t count, const char *word) {
  size_t index = 0;
  while (index < count && strcmp(words[index], word) != 0) index++;
  return index;
}

/* An operation brings its runtime and its activity with it. */
static earl_error *read_operation(judge *j, const char *word, verdict *ret) {
  earl_suggestion suggestion = {.typed = word};
  for (size_t row = 0; row < earl_dialect_count; row++) {
    const char *operation = earl_dialects[row].operation;
    if (!operation || !*operation) continue;
    earl_suggestion_offer(&suggestion, operation);
    if (strcmp(operation, word) != 0) continue;
    ret->roles = earl_dialects[row].result;
    snprintf(ret->operation, sizeof ret->operation, "%s", word);
    return NULL;
  }
  EARL_TRY(judge_by_dialect(j, word, EARL_PARADIGM_UNKNOWN, EARL_ROLE_FUNCTION, ret));
  if (*ret->operation) return NULL;
  for (size_t i = 0; i < EARL_RUNTIME_COUNT; i++)
    earl_suggestion_offer(&suggestion, earl_runtime_names[i]);
  for (size_t i = 0; i < EARL_USE_COUNT; i++) earl_suggestion_offer(&suggestion, earl_use_names[i]);
  return earl_error_create(EARL_ERR_ARGUMENT,
                           "'%s' is no activity, runtime or operation" EARL_SUGGESTION_FORMAT, word,
                           EARL_SUGGESTION(suggestion));
}

/* Words that name a runtime or an activity overrule the operation's, in whatever order. */
static earl_error *read_words(judge *j, const char *words, verdict *ret) {
  size_t runtime = EARL_RUNTIME_COUNT, use = EARL_USE_COUNT;
  do {
    char word[LONGEST_OPERATION];
    const size_t length = strcspn(words += strspn(words, ", "), ", ");
    snprintf(word, sizeof word, "%.*s", (int)length, words);
    words += length;
    const size_t as_runtime = find_word(earl_runtime_names, EARL_RUNTIME_COUNT, word);
    const size_t as_use = find_word(earl_use_names, EARL_USE_COUNT, word);
    if (as_runtime < EARL_RUNTIME_COUNT) runtime = as_runtime;
    if (as_use < EARL_USE_COUNT) use = as_use;
    if (as_runtime == EARL_RUNTIME_COUNT && as_use == EARL_USE_COUNT)
      EARL_TRY(read_operation(j, word, ret));
  } while (*words);
  if (runtime < EARL_RUNTIME_COUNT) ret->roles.runtime = (uint8_t)runtime;
  if (use < EARL_USE_COUNT) ret->roles.use = (uint8_t)use;
  else if (!*ret->operation && runtime != EARL_RUNTIME_NONE) ret->roles.use = EARL_USE_MANAGEMENT;
  return NULL;
}

static earl_error *add_user_rule(judge *j, const char *pattern, const char *words) {
  EARL_TRY(earl_vec_push(&j->users, (user_rule){0}));
  user_rule *rule = &j->users.at[j->users.count - 1];
  EARL_TRY(compile(pattern, 0, &rule->regex));
  return read_words(j, words, &rule->result);
}

earl_error *earl_rule_check(const char *pattern, const char *words) {
  EARL_CLEANUP(judge_deinit) judge j = {0};
  EARL_TRY(judge_init(&j));
  return add_user_rule(&j, pattern, words);
}

static earl_error *judge_region(judge *j, earl_definitions *defs, const earl_region *region,
                                verdict *ret) {
  const char *name = earl_text(defs, region->name);
  for (size_t i = 0; i < j->users.count; i++) {
    bool found = false;
    EARL_TRY(search(j, j->users.at[i].regex, name, &found));
    if (!found) continue;
    defs->rules.at[i].regions++;
    *ret = j->users.at[i].result;
    return NULL;
  }
  return judge_by_dialect(j, name, region->paradigm, region->role, ret);
}

earl_error *earl_assign_roles(earl_definitions *defs) {
  EARL_CLEANUP(judge_deinit) judge j = {0};
  EARL_AUTOMAP known = {0}; /* By an operation's hash: its first region. */
  EARL_TRY(judge_init(&j));
  EARL_EACH (rule, defs->rules)
    EARL_TRY(add_user_rule(&j, earl_text(defs, rule->pattern), earl_text(defs, rule->words)));
  for (uint32_t i = 0; i < defs->regions.count; i++) {
    earl_region *region = &defs->regions.at[i];
    verdict found;
    EARL_TRY(judge_region(&j, defs, region, &found));
    region->roles = found.roles;
    if (!*found.operation) continue;
    const uint64_t hash = earl_hash_text(found.operation);
    const uint32_t first = earl_map_get(&known, hash, 0);
    if (first != EARL_NONE) region->operation = defs->regions.at[first].operation;
    if (!strcmp(earl_text(defs, region->operation), found.operation)) continue;
    EARL_TRY(earl_text_add(defs, found.operation, &region->operation));
    EARL_TRY(earl_map_put(&known, hash, 0, i));
  }
  return NULL;
}
