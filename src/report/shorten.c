/* Shortens a call path so that it still differs from every other in its tree. What sets a text
 * apart from another is the first place at which the two differ, a "fork": a character of a name,
 * or a caller in a path. The forks are kept, and the room that is left goes to the start of a name
 * and the end of a path. A label that cannot keep them all ends in the call path's number. */
#include "report/names.h"

enum {
  LARGEST_TREE = 200000, /* A larger one is not searched for forks. */
  MOST_FORKS = 32,
  MOST_LEVELS = 32,
  WIDEST = 200,
  LEAST_NAME = 16,
  DOTS = 3,
};

static size_t width_of(const char *text) { return earl_printable_width(text, strlen(text)); }

/* Names */

typedef struct {
  const char *text;
  size_t length;            /* Without the parameters, if they set nothing apart. */
  size_t forks[MOST_FORKS]; /* Rising; the last ones if there are more. */
  size_t fork_count;
} name;

/* Where the parameters of a C++ function start, or else the end. */
static size_t parameters_of(const char *text) {
  size_t end = strlen(text), at = end, depth = 0;
  if (end > strlen(" const") && !strcmp(text + end - strlen(" const"), " const"))
    at -= strlen(" const");
  if (!at || text[at - 1] != ')') return end;
  do {
    at--;
    depth += (text[at] == ')') - (text[at] == '(');
  } while (at && depth);
  return at && text[at - 1] != ' ' ? at : end;
}

static void add_fork(name *n, size_t fork) {
  size_t at = 0;
  while (at < n->fork_count && n->forks[at] < fork) at++;
  if (at < n->fork_count && n->forks[at] == fork) return;
  if (n->fork_count < MOST_FORKS) {
    memmove(n->forks + at + 1, n->forks + at, (n->fork_count++ - at) * sizeof *n->forks);
    n->forks[at] = fork;
  } else if (at) {
    memmove(n->forks, n->forks + 1, (at - 1) * sizeof *n->forks);
    n->forks[at - 1] = fork;
  }
}

static name study_name(earl_tree tree, const char *text) {
  const size_t stem = parameters_of(text);
  name n = {.text = text, .length = stem};
  if (!text[stem] && stem <= LEAST_NAME) return n;
  for (uint32_t path = 0, parent; tree.count <= LARGEST_TREE && path < tree.count; path++) {
    const char *other = tree.step(tree.data, path, &parent);
    size_t fork = 0;
    while (other != text && text[fork] && text[fork] == other[fork]) fork++;
    if (other == text || text[fork] == other[fork]) continue;
    if (fork > stem || (fork == stem && !other[fork])) n.length = strlen(text);
    add_fork(&n, fork);
  }
  return n;
}

static size_t start_of_character(const char *text, size_t at) {
  while (at && (text[at] & 0xC0) == 0x80) at--;
  return at;
}

static void append(earl_label *label, const char *separator, const char *text, size_t length) {
  *label = earl_label_format("%s%s%.*s", label->text, separator, (int)length, text);
}

/* Keeps the start, and a window around each later fork. False if the forks need too many. */
static bool cut_name(const name *n, size_t width, earl_label *ret) {
  enum { LEAST_START = 6, WINDOW = 12, BEFORE_FORK = 6 };
  *ret = (earl_label){""};
  if (earl_printable_width(n->text, n->length) <= width) {
    append(ret, "", n->text, n->length);
    return true;
  }
  for (size_t windows = 0; windows * (WINDOW + DOTS) + LEAST_START + DOTS <= width; windows++) {
    size_t end =
        earl_printable_prefix(n->text, n->length, width - windows * (WINDOW + DOTS) - DOTS);
    size_t used = 0;
    *ret = earl_label_format("%.*s", (int)end, n->text);
    for (size_t i = 0; i < n->fork_count && end < n->length; i++) {
      if (n->forks[i] < end) continue;
      int64_t wanted = earl_min((int64_t)n->forks[i] - BEFORE_FORK, (int64_t)n->length - WINDOW);
      size_t start = start_of_character(n->text, earl_max((int64_t)end, wanted));
      const char *gap = start > end ? "..." : "";
      end = start_of_character(n->text, earl_min((int64_t)start + WINDOW, (int64_t)n->length));
      append(ret, gap, n->text + start, end - start);
      used++;
    }
    if (end < n->length) append(ret, "...", "", 0);
    if (used <= windows && width_of(ret->text) <= width) return true;
  }
  *ret = earl_label_cut(n->text, width);
  return false;
}

/* Paths. Level 0 is the call path's own name, and each caller is one higher. */

typedef struct {
  earl_tree tree;
  const char *texts[MOST_LEVELS];
  name names[MOST_LEVELS]; /* Those that are shown. */
  size_t levels;
  bool has_more;  /* Above the last level. */
  uint64_t shown; /* A bit for each level. */
} path;

static bool is_shown(const path *p, size_t level) { return p->shown >> level & 1; }

static void show(path *p, size_t level) {
  if (!p->names[level].text) p->names[level] = study_name(p->tree, p->texts[level]);
  p->shown |= UINT64_C(1) << level;
}

/* Gets the levels at which other paths with the same end part from this one. False if unknown. */
static bool find_forks(const path *p, uint32_t callpath, uint64_t *forks) {
  if (p->tree.count > LARGEST_TREE) return false;
  for (uint32_t other = 0; other < p->tree.count; other++) {
    size_t level = 0;
    for (uint32_t at = other; other != callpath && at != EARL_NONE && level < p->levels; level++)
      if (strcmp(p->tree.step(p->tree.data, at, &at), p->texts[level]) != 0) break;
    if (level == p->levels && p->has_more) return false;
    if (level < p->levels) *forks |= UINT64_C(1) << level;
  }
  return true;
}

/* A caller gets up to `most` columns, and the path's own name twice as many. */
static bool spell(const path *p, size_t most, earl_label *ret) {
  bool is_distinct = true, is_skipping = p->has_more;
  *ret = (earl_label){""};
  for (size_t level = p->levels; level--;) {
    if (!is_shown(p, level)) {
      is_skipping = true;
      continue;
    }
    earl_label part;
    is_distinct &= cut_name(&p->names[level], level ? most : 2 * most, &part);
    append(ret, is_skipping ? ".../" : "", part.text, strlen(part.text));
    if (level) append(ret, "/", "", 0);
    is_skipping = false;
  }
  return is_distinct;
}

static bool fits(const earl_label *label, size_t width) {
  return strlen(label->text) + 1 < sizeof *label && width_of(label->text) <= width;
}

/* Cuts the names that must be shown until they fit; or adds callers, which are never cut. */
static bool fill(path *p, size_t width, earl_label *ret) {
  const size_t least = p->shown == 1 ? LEAST_NAME / 4 : LEAST_NAME;
  size_t most = WIDEST;
  bool is_distinct = spell(p, most, ret);
  if (!fits(ret, width)) {
    for (most = width; most >= least && !fits(ret, width); most--)
      is_distinct = spell(p, most, ret);
    return is_distinct && fits(ret, width);
  }
  for (size_t level = 1; level < p->levels; level++) {
    earl_label longer;
    show(p, level);
    spell(p, most, &longer);
    if (!fits(&longer, width)) break;
    *ret = longer;
  }
  return is_distinct;
}

earl_label earl_path_label(earl_tree tree, uint32_t callpath, size_t width) {
  earl_label label;
  earl_path_join(tree, callpath, label.text, sizeof label);
  width = earl_min((int64_t)width, WIDEST);
  if (fits(&label, width)) return label;
  path p = {.tree = tree};
  uint32_t at = callpath;
  do p.texts[p.levels++] = tree.step(tree.data, at, &at);
  while (at != EARL_NONE && p.levels < MOST_LEVELS);
  p.has_more = at != EARL_NONE;
  uint64_t forks = 1;
  if (find_forks(&p, callpath, &forks)) {
    for (size_t level = 0; level < p.levels; level++)
      if (forks >> level & 1) show(&p, level);
    if (fill(&p, width, &label)) return label;
  }
  const earl_label number = earl_label_format(" #%u", callpath);
  const size_t room = earl_max(1, (int64_t)width - (int64_t)strlen(number.text));
  p.shown = 0;
  show(&p, 0);
  fill(&p, room, &label);
  return earl_label_format("%s%s", earl_label_cut(label.text, room).text, number.text);
}
