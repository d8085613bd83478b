/* The chain of causes behind a wait, for a finding's instance and for a wait that is clicked. */
#include "report/page.h"

enum { MOST_HOPS = 8, PATH_WIDTH = 56 };

earl_error *earl_chain_add_location(earl_chain *chain, uint32_t location) {
  size_t place = earl_rows_before(&chain->locations, location);
  if (place < chain->locations.count && chain->locations.at[place] == location) return NULL;
  EARL_TRY(earl_vec_push(&chain->locations, location));
  uint32_t *at = chain->locations.at + place;
  memmove(at + 1, at, (chain->locations.count - 1 - place) * sizeof *at);
  *at = location;
  return NULL;
}

void earl_json_place(earl_json *json, const char *key, const earl_trace *trace, uint32_t callpath) {
  if (callpath == EARL_NONE) return earl_json_text(json, key, NULL);
  earl_json_record(json, key);
  earl_json_number(json, "callpath", callpath);
  earl_json_text(json, "path", earl_path_label(earl_tree_of(trace), callpath, PATH_WIDTH).text);
  earl_json_text(json, "source", earl_source_label(trace, callpath).text);
  earl_json_end(json);
}

static void write_whereabouts(earl_json *json, const earl_trace *trace, earl_id event) {
  earl_json_number(json, "location", earl_id_location(event));
  earl_json_text(json, "label", earl_location_label(trace, earl_id_location(event)).text);
  earl_json_place(json, "place", trace,
                  earl_callpath_of(earl_location_of(trace, event), earl_id_index(event)));
}

static void write_cause(earl_json *json, const char *key, const earl_trace *trace, earl_id cause,
                        const earl_hop *hop) {
  earl_id delayed = hop ? earl_hop_id(hop, EARL_HOP_DELAYED_CALLPATH) : EARL_NIL;
  earl_json_record(json, key);
  write_whereabouts(json, trace, cause);
  earl_json_place(json, "delayed", trace, delayed == EARL_NIL ? EARL_NONE : (uint32_t)delayed);
  earl_json_number(json, "work", hop ? earl_hop_seconds(hop, EARL_HOP_CAUSE_WORK) : 0);
  earl_json_number(json, "waiter_work", hop ? earl_hop_seconds(hop, EARL_HOP_WAITER_WORK) : 0);
  earl_json_number(json, "waited", hop ? earl_hop_seconds(hop, EARL_HOP_CAUSE_WAITED) : 0);
  earl_json_end(json);
}

/* `hop` is NULL in a result without root causes. */
static earl_error *write_hop(earl_json *json, const earl_result *result, earl_id id,
                             const earl_hop *hop, earl_chain *chain) {
  const earl_trace *trace = result->trace;
  const earl_wait *wait = earl_wait_at(result, id);
  uint32_t location = earl_id_location(id);
  earl_json_record(json, NULL);
  earl_json_text(json, "title", earl_wait_metric(result, wait)->title);
  write_whereabouts(json, trace, earl_id_make(location, wait->event));
  earl_json_bool(json, "inferred", wait->flags & EARL_WAIT_INFERRED);
  earl_json_number(json, "row", earl_id_index(id));
  earl_json_number(json, "from", earl_time_at(trace, wait->from));
  earl_json_number(json, "to", earl_time_at(trace, wait->to));
  if (wait->cause != EARL_NIL) write_cause(json, "cause", trace, wait->cause, hop);
  earl_json_end(json);
  bool is_first = !chain->locations.count;
  chain->from = is_first ? wait->from : earl_min(chain->from, wait->from);
  chain->to = is_first ? wait->to : earl_max(chain->to, wait->to);
  if (wait->cause != EARL_NIL)
    EARL_TRY(earl_chain_add_location(chain, earl_id_location(wait->cause)));
  return earl_chain_add_location(chain, location);
}

static void explanation_destroyp(earl_explanation **e) { earl_explanation_destroy(*e); }

/* A long chain keeps its first hops and its last. The origin is the hop that is charged most. */
earl_error *earl_json_chain(earl_json *json, const earl_result *result, earl_id wait,
                            earl_chain *chain) {
  EARL_CLEANUP(explanation_destroyp) earl_explanation *explanation = NULL;
  if (earl_result_has_causes(result)) EARL_TRY(earl_result_explain(result, wait, &explanation));
  size_t count = 0;
  while (explanation && earl_explanation_hop(explanation, count)) count++;
  earl_json_number(json, "skipped", count > MOST_HOPS ? (double)count - MOST_HOPS : 0);
  earl_json_list(json, "hops");
  const earl_hop *origin = NULL;
  if (!explanation) EARL_TRY(write_hop(json, result, wait, NULL, chain));
  for (size_t i = 0; i < count; i++) {
    const earl_hop *hop = earl_explanation_hop(explanation, i);
    if (earl_hop_seconds(hop, EARL_HOP_CHARGED) >
        (origin ? earl_hop_seconds(origin, EARL_HOP_CHARGED) : 0))
      origin = hop;
    if (i + 1 < MOST_HOPS || i + 1 == count)
      EARL_TRY(write_hop(json, result, earl_hop_id(hop, EARL_HOP_WAIT), hop, chain));
  }
  earl_json_end(json);
  if (origin)
    write_cause(json, "origin", result->trace,
                earl_wait_at(result, earl_hop_id(origin, EARL_HOP_WAIT))->cause, origin);
  return NULL;
}
