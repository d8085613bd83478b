#pragma once

#include "result/result.h"

#include <earl/account.h>

/** The ticks of one thread or device. */
typedef struct {
  uint32_t location;
  int64_t lines[EARL_LINE_TOTAL];
  int64_t runtimes[EARL_RUNTIME_COUNT]; /* A thread's, whatever their lines. */
} earl_account_row;

/** The ticks of one call path, on all locations. All but `waiting` and `runtime` are in the line
 *  that its roles give. */
typedef struct {
  _Atomic int64_t rest, waiting, runtime;
} earl_path_ticks;

struct earl_account {
  earl_trace *trace;
  int64_t from, to;
  bool knows_waits;
  const uint8_t *excluded; /* By call path, in the account of `within`; else NULL. */
  EARL_VEC(earl_account_row) sides[EARL_SIDE_DEVICE + 1];
  double sums[EARL_SIDE_DEVICE + 1][EARL_LINE_TOTAL];
  EARL_VEC(earl_path_ticks) paths;
  _Atomic int64_t outside[EARL_LINE_TOTAL]; /* The threads' time in no call path. */
};

static inline void earl_account_destroyp(earl_account **account) { earl_account_destroy(*account); }

/** Like earl_account_create(), between timestamps. Without a result it knows no waits. */
EARL_NODISCARD earl_error *earl_account_draw(const earl_trace *trace, const earl_result *result,
                                             int64_t from, int64_t to, earl_account **ret);

/** Attaches the account of the efficiencies' window, and that of `within`, to a result whose waits
 *  are settled. */
EARL_NODISCARD earl_error *earl_result_draw_account(earl_result *result);

/** The line that a call path's time is in, apart from waits. */
earl_account_line earl_line_of(earl_roles roles);
