/* A saved result, as far as comparisons need it. */
#pragma once

#include "base/lexicon.h"
#include "report/formats.h"

#include <earl/compare.h>

typedef struct {
  const char *name;
  uint32_t parent; /* An earlier one, or EARL_NONE. */
} earl_named_path;

typedef EARL_VEC(earl_named_path) earl_named_paths;

earl_tree earl_tree_of_paths(const earl_named_paths *paths);

typedef struct {
  uint32_t callpath;
  uint32_t process, thread; /* Where it is largest. */
  double sum, max;
} earl_summary_row;

/** A metric, or a figure, which has no rows. */
typedef struct {
  const char *name, *title, *unit;
  bool is_figure;
  uint32_t parent, root; /* Earlier quantities; a root has no parent, and is its own root. */
  double total;
  size_t first_row, row_count;
} earl_quantity;

struct earl_summary {
  struct json_t *document; /* It owns the texts. */
  const char *program, *path;
  const char *loss; /* The first thing that a salvage lost, or NULL. */
  uint32_t processes, locations;
  double total_time;
  earl_named_paths callpaths;
  EARL_VEC(earl_quantity) quantities; /* The figures, from "duration" on, and then the metrics. */
  EARL_VEC(earl_summary_row) rows;
  earl_lexicon by_name;
};

/** The figure or the metric called `name`, or NULL. */
const earl_quantity *earl_summary_find(const earl_summary *summary, const char *name,
                                       bool is_figure);

/** Says which run a summary is of, and whether it is partial, on a line that starts with `role`. */
void earl_say_summary(earl_screen *screen, const char *role, const earl_summary *summary);

/** The same as a member of a JSON object. */
void earl_json_summary(earl_json *json, const char *key, const earl_summary *summary);
