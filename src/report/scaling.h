/* A scaling study: runs of one program at several sizes. */
#pragma once

#include "report/summary.h"

typedef struct {
  earl_scaling_row row;
  double *values;
  int depth; /* Among the factors of the global efficiency; -1 for a figure that is none. */
} earl_scaling_line;

typedef EARL_VEC(earl_scaling_line) earl_scaling_lines;

struct earl_scaling {
  EARL_VEC(const earl_summary *) runs; /* By rising threads. The first is the base. */
  bool is_weak;
  earl_scaling_lines figures, regions;
  EARL_VEC(char *) notes; /* Sentences on what a run does not hold. */
};

/** The figure called `name`, or NULL if no run has it. */
const earl_scaling_row *earl_scaling_find(const earl_scaling *scaling, const char *name);

/** A run's size, as "8" or, with threads, as "4 x 4". */
earl_label earl_scaling_size(const earl_scaling *scaling, size_t index);

/** A figure's value in a run, or "-" if it is unknown. */
earl_label earl_scaling_cell(const earl_scaling_row *row, size_t run);

/** What the study assumes about the work. */
const char *earl_scaling_premise(const earl_scaling *scaling);

/** The number of regions, from the first, that lose enough to be shown to people. */
size_t earl_scaling_notable(const earl_scaling *scaling);

void earl_scaling_write_page(const earl_scaling *scaling, FILE *stream);
