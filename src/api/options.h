#pragma once

#include "base/vec.h"

#include <earl/trace.h>

struct earl_options {
  unsigned threads;
  earl_reader reader;
  bool salvage;
  uint64_t memory;
  char *scratch;
  EARL_VEC(char *) rules; /* For each, its pattern and then its words. */
  earl_progress_fn progress;
  void *progress_data;
  struct earl_cluster *cluster;
};
