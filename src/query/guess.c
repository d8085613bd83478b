#include "query/guess.h"

#include "base/suggest.h"

/* Other tools' words, and the members that they may mean. The first that a type has is offered. */
static const char *const synonyms[][4] = {
    {"op", "operation"},
    {"rank", "process", "sender"},
    {"pid", "process"},
    {"tid", "thread"},
    {"name", "region", "operation", "pattern"},
    {"function", "region"},
    {"comm", "communicator"},
    {"size", "bytes"},
    {"length", "bytes", "duration"},
    {"latency", "duration"},
    {"dur", "duration"},
    {"inclusive", "duration"},
    {"self", "exclusive"},
    {"start", "time"},
    {"ts", "time"},
    {"timestamp", "time"},
    {"type", "kind", "operation"},
    {"parent", "caller"},
    {"source", "sender"},
    {"src", "sender"},
    {"dest", "receiver"},
    {"dst", "receiver"},
    {"destination", "receiver"},
};

/* The links through which a member is sought that a type lacks, the likeliest first. */
static const char *const detours[] = {"region",      "enter",        "send",         "event",
                                      "start",       "visit",        "location",     "callpath",
                                      "send.region", "leader.start", "start.region", "send.visit"};

static const char *synonym_of(const earl_type *type, const char *typed) {
  for (size_t i = 0; i < EARL_COUNT(synonyms); i++) {
    for (size_t n = 1; !strcmp(synonyms[i][0], typed) && n < 4 && synonyms[i][n]; n++)
      if (earl_member_find(type, synonyms[i][n])) return synonyms[i][n];
  }
  return NULL;
}

static const char *detour_to(const earl_type *type, const char *typed) {
  for (size_t i = 0; i < EARL_COUNT(detours); i++) {
    const earl_type *reached = type;
    for (const char *step = detours[i]; reached && *step; step += *step == '.') {
      size_t length = strcspn(step, ".");
      const earl_field *link = earl_member_named(reached, step, length);
      reached = link ? link->target : NULL;
      step += length;
    }
    if (reached && earl_member_find(reached, typed)) return detours[i];
  }
  return NULL;
}

earl_error *earl_no_such_member(const earl_added_column *columns, const earl_type *type,
                                const char *name, size_t length) {
  EARL_AUTOFREE char *typed = strndup(name, length);
  if (!typed) return &earl_error_nomem;
  earl_suggestion suggestion = {typed, synonym_of(type, typed), 0};
  const char *detour = suggestion.best ? NULL : detour_to(type, typed);
  if (detour)
    return earl_error_create(EARL_ERR_ARGUMENT, "%s has no member '%s'; did you mean '%s.%s'?",
                             type->name, typed, detour, typed);
  for (; columns; columns = columns->next)
    if (columns->owner == type && *columns->name != '(')
      earl_suggestion_offer(&suggestion, columns->name);
  const earl_field *member;
  for (size_t i = 0; (member = earl_type_member(type, i)); i++)
    earl_suggestion_offer(&suggestion, member->name);
  return earl_error_create(EARL_ERR_ARGUMENT, "%s has no member '%s'" EARL_SUGGESTION_FORMAT,
                           type->name, typed, EARL_SUGGESTION(suggestion));
}
