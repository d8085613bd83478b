#include "cause/pace.h"

typedef struct {
  earl_paced_fn run;
  void *context;
} call;

static earl_error *run_call(void *context, size_t task, earl_worker *worker) {
  (void)task;
  const call *wanted = context;
  return wanted->run(wanted->context, &(earl_pace){.worker = worker});
}

earl_error *earl_run_paced(const earl_job *job, const char *phase, earl_paced_fn run,
                           void *context) {
  return earl_parallel_for(job, phase, 1, run_call, &(call){run, context});
}
