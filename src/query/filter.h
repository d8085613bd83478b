/* A filter as it was built: conditions that still name their fields. */
#pragma once

#include "base/vec.h"

#include <earl/filter.h>

typedef enum {
  EARL_CONDITION_NUMBER,
  EARL_CONDITION_INTEGER,
  EARL_CONDITION_FIELDS,
  EARL_CONDITION_FLAG,
  EARL_CONDITION_TEXT,
  EARL_CONDITION_NAME,
  EARL_CONDITION_GROUP
} earl_condition_type;

typedef struct {
  earl_condition_type type;
  char *field; /* NULL for a group. */
  char *text;  /* The text to match, or the other field. */
  earl_comparison how;
  double number;
  int64_t integer;
  bool wanted;
  earl_junction junction;
  size_t inside; /* A group is followed by this many conditions, those of its own groups too. */
} earl_condition;

struct earl_filter {
  EARL_VEC(earl_condition) conditions;
  unsigned depth; /* Of its groups. */
};

static inline void earl_filter_destroyp(earl_filter **filter) { earl_filter_destroy(*filter); }
