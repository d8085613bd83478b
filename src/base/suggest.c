#include "base/suggest.h"

#include "base/util.h"

#include <ctype.h>

enum { LONGEST = 63 };

static bool same(char a, char b) { return tolower((unsigned char)a) == tolower((unsigned char)b); }

/* Edits that turn `a` into `b`, where swapping two neighbours counts as one. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
  uint8_t cost[LONGEST + 1][LONGEST + 1];
  for (size_t i = 0; i <= a_length; i++) {
    for (size_t j = 0; j <= b_length; j++) {
      int64_t best = (int64_t)(i + j);
      if (i && j)
        best = earl_min(cost[i - 1][j - 1] + !same(a[i - 1], b[j - 1]),
                        earl_min(cost[i - 1][j], cost[i][j - 1]) + 1);
      if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1]))
        best = earl_min(best, cost[i - 2][j - 2] + 1);
      cost[i][j] = (uint8_t)best;
    }
  }
  return cost[a_length][b_length];
}

void earl_suggestion_offer(earl_suggestion *suggestion, const char *candidate) {
  size_t typed = strlen(suggestion->typed), length = strlen(candidate);
  if (typed > LONGEST || length > LONGEST) return;
  size_t tolerance = 1 + typed / 4;
  bool is_part = typed > 2 && strstr(candidate, suggestion->typed);
  if (!is_part && (length > typed + tolerance || typed > length + tolerance)) return;
  size_t distance = edit_distance(suggestion->typed, typed, candidate, length);
  bool close = is_part || distance <= tolerance;
  if (close && (!suggestion->best || distance < suggestion->distance))
    *suggestion = (earl_suggestion){suggestion->typed, candidate, distance};
}

const char *earl_nearest_name(const char *typed, const char *const *names, size_t count) {
  earl_suggestion suggestion = {.typed = typed};
  for (size_t i = 0; i < count; i++) earl_suggestion_offer(&suggestion, names[i]);
  return suggestion.best;
}
