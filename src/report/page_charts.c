/* The page's communication matrix, and its chart of iterations. */
#include "query/message.h"
#include "report/page.h"

enum { MOST_SIDE = 128, MOST_BARS = 1000 };

typedef struct {
  const earl_result *result;
  size_t group_size, side;
  EARL_VEC(double) messages, bytes; /* By the sender's group, then the receiver's. */
  /* Sends that meet no receive, and among them those whose receiver is unknown too. */
  atomic_size_t unmatched, unaddressed;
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

static bool is_cancelled(const earl_location *l, const earl_end *send) {
  return send->request != EARL_NONE && l->kind.at[send->request] == EARL_KIND_MPI_REQUEST_CANCELLED;
}

/* A send without a receive counts for the rank that it names. */
static void add_send(matrix *m, size_t group, uint32_t location, uint32_t row) {
  const earl_trace *trace = m->result->trace;
  const earl_location *l = &trace->locations.at[location];
  const earl_end *send = &l->sends.at[row];
  if (!is_counted(m->result, l, send->event)) return;
  uint32_t peer = earl_id_location(l->send_peers.at[row]);
  if (l->send_peers.at[row] == EARL_NIL) {
    if (is_cancelled(l, send)) return;
    peer = earl_peer_of(trace, earl_id_make(location, send->event));
    m->unmatched++;
    m->unaddressed += peer == EARL_NONE;
    if (peer == EARL_NONE) return;
  }
  size_t cell = group * m->side + earl_process_of(trace, peer) / m->group_size;
  m->messages.at[cell]++;
  m->bytes.at[cell] += (double)earl_plain_field(l, send->event, EARL_AT(MpiSend, bytes));
}

/* Sums what one group of processes sends. */
static earl_error *sum_row(void *context, size_t group, earl_worker *worker) {
  matrix *m = context;
  const earl_trace *trace = m->result->trace;
  size_t first = group * m->group_size;
  for (size_t i = first; i < first + m->group_size && i < trace->defs.processes.count; i++) {
    const earl_process *process = &trace->defs.processes.at[i];
    for (uint32_t at = process->first; at < process->first + process->count; at++) {
      size_t count = trace->locations.at[at].sends.count;
      for (uint32_t row = 0; row < count; row++) {
        EARL_POLL_ROW(worker, row, count);
        add_send(m, group, at, row);
      }
    }
  }
  return NULL;
}

earl_error *earl_page_matrix(earl_page *page) {
  const earl_trace *trace = page->trace;
  const uint64_t *kinds = trace->facts.kind_counts;
  if (!kinds[EARL_KIND_MPI_SEND] && !kinds[EARL_KIND_MPI_ISEND]) return NULL;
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
  earl_json_number(&page->json, "unmatched", (double)m.unmatched);
  earl_json_number(&page->json, "unaddressed", (double)m.unaddressed);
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

/* The visits of the marking call path before the window, on the location that is the first to have
 * one in it. So an iteration has the same number in any window. */
static size_t visits_before(const earl_result *result, const earl_iterations *steps) {
  const earl_trace *trace = result->trace;
  uint32_t marker = earl_iterations_callpath(steps);
  int64_t start = earl_ticks_at(trace, earl_iterations_seconds(steps, 0, EARL_ITERATION_FROM));
  if (result->from <= trace->facts.first_ticks) return 0;
  EARL_EACH (l, trace->locations) {
    uint32_t end = earl_clock_search(&l->clock, start + 1);
    bool is_first = false;
    for (uint32_t event = earl_clock_search(&l->clock, start); event < end; event++)
      is_first |= earl_kind_is_enter(l->kind.at[event]) && earl_callpath_of(l, event) == marker;
    if (!is_first) continue;
    size_t count = 0;
    for (uint32_t event = earl_clock_search(&l->clock, start); event--;)
      count += earl_kind_is_enter(l->kind.at[event]) && earl_callpath_of(l, event) == marker;
    return count;
  }
  return 0;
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
  earl_json_number(json, "locations", (double)page->lanes->active);
  size_t before = visits_before(page->result, steps);
  earl_json_list(json, "steps");
  for (size_t first = 0; first < count; first += stride) {
    size_t step = slowest_among(steps, first, stride);
    earl_json_record(json, NULL);
    earl_json_number(json, "number", (double)(before + step + 1));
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
