#include "base/parallel.h"

#include "base/vec.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <time.h>

typedef struct earl_loop {
  const earl_job *job;
  const char *phase;
  size_t count;
  earl_task_fn run;
  void *context;
  atomic_size_t next, finished;
  atomic_size_t limit; /* Tasks from here on are no longer wanted. */
  pthread_mutex_t lock;
  pthread_cond_t idle;
  unsigned running;
  earl_error *error;
} earl_loop;

typedef struct {
  earl_worker worker;
  pthread_t thread;
} helper;

/* A loop that a helper starts runs on that helper alone, and reports no progress. */
static _Thread_local bool is_helper;

/* Keeps `error` if no earlier task has failed. */
static void fail(earl_loop *loop, size_t task, earl_error *error) {
  pthread_mutex_lock(&loop->lock);
  if (task < loop->limit) {
    earl_error_destroy(loop->error);
    loop->error = EARL_TAKE(error);
    loop->limit = task;
  }
  pthread_mutex_unlock(&loop->lock);
  earl_error_destroy(error);
}

static earl_error *cancelled(void) { return earl_error_create(EARL_ERR_CANCELLED, "interrupted"); }

static void report(earl_loop *loop, double fraction) {
  const earl_job *job = loop->job;
  double done = ((double)loop->finished + fraction) / (double)loop->count;
  if (job->progress && loop->limit && !job->progress(job->progress_data, loop->phase, done))
    fail(loop, 0, cancelled());
}

earl_error *earl_worker_poll(earl_worker *worker, double fraction) {
  earl_loop *loop = worker->loop;
  earl_space_trim(loop->job->space);
  if (!is_helper) report(loop, fraction);
  return worker->task < loop->limit ? NULL : cancelled();
}

static void work(earl_worker *worker) {
  earl_loop *loop = worker->loop;
  while ((worker->task = loop->next++) < loop->limit) {
    earl_error *error = earl_worker_poll(worker, 0);
    if (!error) error = loop->run(loop->context, worker->task, worker);
    if (error) fail(loop, worker->task, error);
    loop->finished++;
  }
}

static void *helper_main(void *data) {
  earl_worker *worker = data;
  is_helper = true;
  work(worker);
  pthread_mutex_lock(&worker->loop->lock);
  worker->loop->running--;
  pthread_cond_signal(&worker->loop->idle);
  pthread_mutex_unlock(&worker->loop->lock);
  return NULL;
}

/* The calling thread goes on reporting, so that a long last task can still be cancelled. */
static void await_helpers(earl_loop *loop) {
  const long interval = 50000000, second = 1000000000;
  pthread_mutex_lock(&loop->lock);
  while (loop->running) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    long later = now.tv_nsec + interval;
    struct timespec until = {now.tv_sec + later / second, later % second};
    if (!pthread_cond_timedwait(&loop->idle, &loop->lock, &until)) continue;
    pthread_mutex_unlock(&loop->lock);
    report(loop, 0);
    pthread_mutex_lock(&loop->lock);
  }
  pthread_mutex_unlock(&loop->lock);
}

earl_error *earl_parallel_for(const earl_job *job, const char *phase, size_t count,
                              earl_task_fn run, void *context) {
  if (!count) return NULL;
  earl_loop loop = {job,
                    phase,
                    count,
                    run,
                    context,
                    .limit = count,
                    .lock = PTHREAD_MUTEX_INITIALIZER,
                    .idle = PTHREAD_COND_INITIALIZER};
  unsigned wanted = count < job->threads ? (unsigned)count : job->threads, started = 1;
  if (is_helper) wanted = 1;
  helper *helpers = calloc(wanted, sizeof *helpers);
  if (!helpers) return &earl_error_nomem;
  pthread_mutex_lock(&loop.lock);
  for (; started < wanted; started++, loop.running++) { /* Fewer threads do the same work. */
    helper *added = &helpers[started];
    added->worker = (earl_worker){.index = started, .loop = &loop};
    if (pthread_create(&added->thread, NULL, helper_main, &added->worker)) break;
  }
  pthread_mutex_unlock(&loop.lock);
  work(&(earl_worker){.loop = &loop});
  await_helpers(&loop);
  for (unsigned i = 1; i < started; i++) pthread_join(helpers[i].thread, NULL);
  free(helpers);
  return loop.error;
}

typedef struct {
  const size_t *ends; /* By task. */
  earl_task_fn run;
  void *context;
} items;

static earl_error *run_items(void *context, size_t task, earl_worker *worker) {
  const items *all = context;
  for (size_t i = task ? all->ends[task - 1] : 0; i < all->ends[task]; i++)
    EARL_TRY(all->run(all->context, i, worker));
  return NULL;
}

earl_error *earl_parallel_each(const earl_job *job, const char *phase, size_t count,
                               earl_weigh_fn weigh, earl_task_fn run, void *context) {
  const uint64_t cost_of_an_item = 128, task_weight = EARL_POLL_STRIDE / 2;
  const size_t fewest_tasks = 64;
  EARL_AUTOVEC(size_t) ends = {0};
  uint64_t weight = 0;
  for (size_t i = 0; i < count; i++) {
    if (i % 4096 == 4095) earl_space_trim(job->space);
    weight += weigh(context, i) + cost_of_an_item;
    if (weight < task_weight && i + fewest_tasks < count) continue;
    EARL_TRY(earl_vec_push(&ends, i + 1));
    weight = 0;
  }
  return earl_parallel_for(job, phase, ends.count, run_items, &(items){ends.at, run, context});
}

unsigned earl_cpu_count(void) {
  cpu_set_t allowed[8]; /* Room for 8,192 CPUs. */
  if (sched_getaffinity(0, sizeof allowed, allowed)) return 1;
  return (unsigned)CPU_COUNT_S(sizeof allowed, allowed);
}
