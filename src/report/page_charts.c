/* The page's communication matrix, and its chart of iterations. */
#include "report/page.h"

enum { MOST_SIDE = 128, MOST_BARS = 1000 };

typedef struct {
  const earl_result *result;
  size_t group_size, side;
  EARL_VEC(double) messages, bytes; /* By the sender's group, then the receiver's. */
} matrix;

static void matrix_free(matrix *m) {
  earl_vec_free(&m->messages);
  earl_vec_free(&m->bytes);
}

/* A message counts where it is sent, as in the metrics. */
static bool is_counted(const earl_result *result, const earl_location *l, uint32_t send) {
  if (!earl_result_covers(result, earl_ticks(l, send))) return false;
  if (!result->within) return true;
  uint32_t callpath = earl_callpath_of(l, send);
  return callpath != EARL_NONE && !result->excluded.at[callpath];
}

/* Sums what one group of processes sends. */
static earl_error *sum_row(void *context, size_t group, earl_worker *worker) {
  matrix *m = context;
  const earl_trace *trace = m->result->trace;
  for (uint32_t location = 0; location < trace->locations.count; location++) {
    if (earl_process_of(trace, location) / m->group_size != group) continue;
    const earl_location *l = &trace->locations.at[location];
    for (uint32_t row = 0; row < l->sends.count; row++) {
      earl_id peer = l->send_peers.at[row];
      if (row % EARL_POLL_STRIDE == 0) EARL_TRY(earl_worker_poll(worker, 0));
      if (peer == EARL_NIL || !is_counted(m->result, l, l->sends.at[row].event)) continue;
      size_t cell =
          group * m->side + earl_process_of(trace, earl_id_location(peer)) / m->group_size;
      m->messages.at[cell]++;
      m->bytes.at[cell] +=
          (double)earl_plain_field(l, l->sends.at[row].event, EARL_AT(MpiSend, bytes));
    }
  }
  return NULL;
}

earl_error *earl_page_matrix(earl_page *page) {
  const earl_trace *trace = page->trace;
  if (!trace->facts.matched) return NULL;
  size_t processes = trace->defs.processes.count;
  EARL_CLEANUP(matrix_free)
  matrix m = {.result = page->result, .group_size = earl_divide_up(processes, MOST_SIDE)};
  m.side = earl_divide_up(processes, m.group_size);
  EARL_TRY(earl_vec_fill(&m.messages, m.side * m.side, 0));
  EARL_TRY(earl_vec_fill(&m.bytes, m.side * m.side, 0));
  EARL_TRY(earl_parallel_for(&trace->job, "writing", m.side, sum_row, &m));
  earl_json_record(&page->json, "matrix");
  earl_json_number(&page->json, "side", (double)m.side);
  earl_json_number(&page->json, "group_size", (double)m.group_size);
  earl_page_array(page, "messages", &m.messages);
  earl_page_array(page, "bytes", &m.bytes);
  earl_json_end(&page->json);
  if (m.group_size > 1)
    earl_page_note(page, earl_label_format("The matrix sums the %s in groups of %zu.",
                                           earl_process_noun(page->trace, 2), m.group_size));
  return NULL;
}

static size_t slowest_among(const earl_iterations *steps, size_t first, size_t count) {
  size_t slowest = first;
  for (size_t i = first; i < first + count; i++)
    if (earl_iterations_seconds(steps, i, EARL_ITERATION_DURATION) >
        earl_iterations_seconds(steps, slowest, EARL_ITERATION_DURATION))
      slowest = i;
  return slowest;
}

earl_error *earl_page_iterations(earl_page *page) {
  static const char *const figures[] = {"from", "to", "duration", "waiting", "excess"};
  EARL_CLEANUP(earl_iterations_destroyp) earl_iterations *steps = NULL;
  EARL_TRY(earl_find_iterations(page->result, &steps));
  if (!steps) return NULL;
  earl_json *json = &page->json;
  size_t count = earl_iterations_count(steps), stride = earl_divide_up(count, MOST_BARS);
  earl_json_record(json, "iterations");
  earl_json_number(json, "node", earl_page_node(page, earl_iterations_callpath(steps)));
  earl_json_number(json, "count", (double)count);
  earl_json_list(json, "steps");
  for (size_t first = 0; first < count; first += stride) {
    size_t step = slowest_among(steps, first, stride);
    earl_json_record(json, NULL);
    earl_json_number(json, "number", (double)step + 1);
    for (earl_iteration_figure figure = 0; figure < EARL_COUNT(figures); figure++)
      earl_json_number(json, figures[figure], earl_iterations_seconds(steps, step, figure));
    earl_json_end(json);
  }
  earl_json_end(json);
  earl_json_end(json);
  if (stride > 1)
    earl_page_note(page,
                   earl_label_format("Each bar of the iterations is the slowest of %zu.", stride));
  return NULL;
}
