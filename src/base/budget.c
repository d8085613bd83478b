#include "base/budget.h"

#include "base/vec.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum {
  LEAST_MAPPED_BYTES = 64 << 20,
  LOOK_NS = 200000, /* Between two looks at the memory in use. */
  LOOSE_LOOK_NS = 1000000,
  SHORTEST_SLEEP_NS = 500000,
  LONGEST_SLEEP_NS = 8000000
};

typedef struct {
  void *start;
  size_t size;
} mapping;

struct earl_budget {
  uint64_t bytes;
  bool is_loose; /* `bytes` is for the mapped pages alone, and may grow. */
  int statm;
  _Atomic int64_t next_look_ns;
  atomic_bool is_over;
  pid_t watcher_process; /* 0 without a watcher. A child of fork() has none. */
  pthread_t watcher;

  pthread_mutex_t lock;
  EARL_VEC(mapping) mappings;
  int64_t dropped_ns;        /* When pages were last dropped. */
  _Atomic uint64_t resident; /* At the last look. */
};

static int64_t now_ns(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

static bool is_exceeded(earl_budget *budget) {
  char text[128] = "";
  if (pread(budget->statm, text, sizeof text - 1, 0) <= 0) return false;
  char *rest = strchr(text, ' '); /* Pages: all, resident, resident and backed by a file. */
  if (!rest) return false;
  const uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
  const uint64_t resident = strtoull(rest, &rest, 10) * page,
                 backed = strtoull(rest, NULL, 10) * page;
  budget->resident = resident;
  if (budget->is_loose) return backed > budget->bytes && backed > (resident - backed) / 3;
  return resident >= budget->bytes / 8 * 7 && backed >= budget->bytes / 4;
}

/* Nobody has asked for a loose budget, so it grows rather than let this take much of the time. */
static void drop_pages(earl_budget *budget) {
  const int64_t start = now_ns();
  EARL_EACH (one, budget->mappings) madvise(one->start, one->size, MADV_DONTNEED);
  const int64_t end = now_ns();
  if (budget->is_loose && start - budget->dropped_ns < 4 * (end - start))
    budget->bytes += budget->bytes / 8;
  budget->dropped_ns = end;
}

/* While one thread drops pages, the others wait here, and so bring in no more. */
void earl_budget_keep(earl_budget *budget) {
  if (now_ns() < budget->next_look_ns) return;
  pthread_mutex_lock(&budget->lock);
  if (now_ns() >= budget->next_look_ns) {
    if (is_exceeded(budget)) drop_pages(budget);
    budget->next_look_ns = now_ns() + (budget->is_loose ? LOOSE_LOOK_NS : LOOK_NS);
  }
  pthread_mutex_unlock(&budget->lock);
}

static void *watch(void *data) {
  earl_budget *budget = data;
  for (long ns = SHORTEST_SLEEP_NS; !budget->is_over;) {
    const uint64_t before = budget->resident;
    nanosleep(&(struct timespec){.tv_nsec = ns}, NULL);
    earl_budget_keep(budget);
    ns = budget->resident == before ? earl_min(LONGEST_SLEEP_NS, ns + ns / 8) : SHORTEST_SLEEP_NS;
  }
  return NULL;
}

/* Signals are for the program's own threads. */
static void start_watcher(earl_budget *budget) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  if (!pthread_create(&budget->watcher, NULL, watch, budget)) budget->watcher_process = getpid();
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

earl_error *earl_budget_create(uint64_t bytes, earl_budget **ret) {
  earl_budget *budget = calloc(1, sizeof *budget);
  if (!budget) return &earl_error_nomem;
  budget->is_loose = !bytes;
  budget->bytes = bytes ? bytes : LEAST_MAPPED_BYTES;
  budget->statm = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
  pthread_mutex_init(&budget->lock, NULL);
  if (bytes) start_watcher(budget);
  *ret = budget;
  return NULL;
}

void earl_budget_destroy(earl_budget *budget) {
  if (!budget) return;
  budget->is_over = true;
  if (budget->watcher_process == getpid()) pthread_join(budget->watcher, NULL);
  if (budget->statm >= 0) close(budget->statm);
  earl_vec_free(&budget->mappings);
  pthread_mutex_destroy(&budget->lock);
  free(budget);
}

earl_error *earl_budget_add(earl_budget *budget, void *start, size_t size) {
  pthread_mutex_lock(&budget->lock);
  earl_error *error = earl_vec_push(&budget->mappings, ((mapping){start, size}));
  pthread_mutex_unlock(&budget->lock);
  return error;
}
