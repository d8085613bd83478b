/* The audit of a run's main phase: what every report says first, in figures and in words. */
#pragma once

#include "report/losses.h"

enum { EARL_MOST_FIXES = 3, EARL_MOST_PLACES = 3, EARL_MOST_COSTLIEST = 5 };

typedef struct {
  const earl_fix *fix;
  const char *action; /* Such as "Balance". The call path follows it, if there is one. */
  earl_label who;     /* Where the work is, or "". */
  earl_label evidence;
  const char *reason; /* Why it has no gain; NULL if it has one. */
} earl_advice;

typedef struct {
  uint32_t callpath; /* EARL_EVERY for the time outside all. */
  double seconds;
  earl_label note; /* What that time is, or "". */
} earl_place_time;

/** What the losses leave of one line of the account. */
typedef struct {
  earl_account_line line;
  double seconds;
  earl_place_time places[EARL_MOST_PLACES];
  size_t count;
} earl_unexplained;

typedef struct {
  const earl_result *result;
  double length, total; /* Of the account's window: its seconds, and those of all threads. */
  bool is_healthy;
  earl_label verdict;
  earl_label master; /* A sentence on a dedicated master, or "". */
  earl_label fringe; /* One on start-up and shutdown, or "". */
  earl_advice advice[EARL_MOST_FIXES];
  size_t advice_count;
  earl_losses losses;
  earl_unexplained unexplained[EARL_LINE_TOTAL]; /* The largest first. */
  size_t unexplained_count;
  earl_place_time costliest[EARL_MOST_COSTLIEST];
  size_t costliest_count;
} earl_audit;

/** Fills `*audit`, which starts as all zeros and needs releasing even if this fails. */
EARL_NODISCARD earl_error *earl_audit_make(const earl_result *result, earl_audit *audit);

static inline void earl_audit_deinit(earl_audit *audit) { earl_vec_free(&audit->losses); }

/** Puts a fix into words. */
earl_advice earl_advise(const earl_result *result, const earl_fix *fix);

/** For a call of MPI or SHMEM, "transfer: 120 calls, 4 KiB each" or the like; for any other, "". */
earl_label earl_transfer_label(const earl_result *result, uint32_t callpath);
