/* The rules that give regions their roles. */
#pragma once

#include "store/definitions.h"

/** A rule applies to a region that meets all its conditions. The first that applies counts. */
typedef struct {
  uint64_t paradigms;  /* A bit for each of OTF2's; 0 for any. */
  uint64_t roles;      /* Likewise. */
  const char *prefix;  /* Of the name. */
  const char *pattern; /* A regular expression for all the rest of the name; NULL for any. */
  earl_roles result;
  const char *operation; /* NULL for none; "" for the name itself. */
} earl_rule_row;

/** earl's own, in store/dialects.c. MPI's calls reach them in the spelling of C. */
extern const earl_rule_row earl_dialects[];
extern const size_t earl_dialect_count;

/** Checks a user's rule: a regular expression, and words with commas between them.
 *  Errors: EARL_ERR_ARGUMENT. */
EARL_NODISCARD earl_error *earl_rule_check(const char *pattern, const char *words);

/** Fills the `roles` and `operation` of every region, by `defs->rules` and then by earl's own. */
EARL_NODISCARD earl_error *earl_assign_roles(earl_definitions *defs);
