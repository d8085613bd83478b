#include "kineto/arguments.h"

#include "kineto/json.h"

bool earl_argument_next(const earl_recording *r, uint32_t set, earl_argument *argument) {
  if (set == EARL_NONE) return false;
  const char *at =
      argument->value ? strchr(argument->value, 0) + 1 : earl_interner_at(&r->argument_sets, set);
  if (!*at) return false;
  *argument = (earl_argument){*at, at + 1, strchr(at, 0) + 1};
  return true;
}

const char *earl_argument_text(const earl_recording *r, uint32_t set, const char *key) {
  for (earl_argument argument = {0}; earl_argument_next(r, set, &argument);) {
    if (!strcmp(argument.key, key)) return argument.value;
  }
  return NULL;
}

int64_t earl_leading_number(const char *text) {
  int64_t number = 0;
  if (!text) return EARL_NIL;
  text += *text == '"';
  return earl_json_decimal(text, strspn(text, "-0123456789"), 0, &number) ? number : EARL_NIL;
}

static const char *next_item(const char *item) {
  const char *gap = strstr(item, "\", \"");
  return gap ? gap + 3 : NULL;
}

const char *earl_list_item(const char *list, int index) {
  if (!list || !earl_after(list, "[\"")) return NULL;
  const char *item = list + 1;
  if (index < 0) {
    for (const char *each = item; each; each = next_item(each)) index++;
  }
  for (; item && index > 0; index--) item = next_item(item);
  return index ? NULL : item;
}
