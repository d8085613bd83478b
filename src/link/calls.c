/* Relations that OTF2 has no record for: a probe and its message, a launch and its kernel. */
#include "link/notes.h"

typedef enum { NO_PROBE, BLOCKING_PROBE, POLLING_PROBE } probe_type;

static probe_type probe_type_of(const earl_definitions *defs, uint32_t region) {
  const earl_roles roles = region == EARL_NONE ? (earl_roles){0} : defs->regions.at[region].roles;
  if (earl_call_is_between(roles, EARL_CALL_PROBE, EARL_CALL_MATCHED_PROBE)) return BLOCKING_PROBE;
  return earl_call_is_between(roles, EARL_CALL_IMMEDIATE_PROBE, EARL_CALL_IMMEDIATE_MATCHED_PROBE)
             ? POLLING_PROBE
             : NO_PROBE;
}

/* Only a matched receive takes what a matching probe has found. */
static bool may_find(const earl_trace *trace, const earl_location *l, uint32_t probe,
                     earl_id posting) {
  const unsigned call = earl_roles_around(trace, l, probe).call;
  return (call != EARL_CALL_MATCHED_PROBE && call != EARL_CALL_IMMEDIATE_MATCHED_PROBE) ||
         (posting != EARL_NIL &&
          earl_roles_around(trace, l, earl_id_index(posting)).call == EARL_CALL_MATCHED_RECEIVE);
}

/* A probe records neither source nor tag, so it is taken to find the message of the receive that is
 * posted next. Of several polls before that, only the last can have succeeded. */
earl_error *earl_link_probes(earl_trace *trace, uint32_t location, earl_worker *worker) {
  const earl_location *l = &trace->locations.at[location];
  if (!l->receives.count) return NULL;
  EARL_AUTOVEC(uint8_t) types = {0}; /* By node. */
  EARL_TRY(earl_vec_resize(&types, l->nodes.count));
  bool any = false;
  for (size_t node = 0; node < types.count; node++)
    any |= types.at[node] = probe_type_of(&trace->defs, l->nodes.at[node].region);

  earl_id posting = EARL_NIL;
  bool is_last = false;
  for (uint32_t done = 0, count = any ? earl_event_count(l) : 0; done < count; done++) {
    EARL_POLL_AT(worker, done, count);
    uint32_t i = count - 1 - done, kind = l->kind.at[i];
    if (kind == EARL_KIND_MPI_RECV || kind == EARL_KIND_MPI_IRECV_REQUEST) {
      posting = earl_id_make(location, i);
      is_last = true;
    } else if (earl_kind_is_enter(kind) && types.at[l->data.at[i]] != NO_PROBE) {
      if ((is_last || types.at[l->data.at[i]] == BLOCKING_PROBE) && may_find(trace, l, i, posting))
        EARL_TRY(earl_link_add(trace, earl_id_make(location, i), EARL_LINK_PROBED, posting));
      is_last = false;
    }
  }
  return NULL;
}

uint32_t earl_stream_named(const earl_trace *trace, const earl_location *l, uint32_t event) {
  const earl_definitions *defs = &trace->defs;
  uint32_t packed = earl_pair_find(&l->attributes, event);
  for (size_t i = 0; packed != EARL_NONE && i < earl_unpack(l, packed, 0); i++) {
    if (earl_unpack(l, packed, 2 + 3 * i) != EARL_VALUE_LOCATION) continue;
    uint32_t index = earl_def_find(defs, EARL_DEF_LOCATION, earl_unpack(l, packed, 3 + 3 * i));
    if (index == EARL_NONE) continue;
    uint32_t location = defs->location_numbers.at[index];
    if (defs->places.at[location].type == EARL_LOCATION_STREAM) return location;
  }
  return EARL_NONE;
}

static earl_roles roles_of(const earl_trace *trace, earl_id enter) {
  return earl_roles_around(trace, earl_location_of(trace, enter), earl_id_index(enter));
}

static bool is_launch(const earl_trace *trace, earl_id enter) {
  return roles_of(trace, enter).call == EARL_CALL_LAUNCH;
}

static bool is_kernel(const earl_trace *trace, earl_id enter) {
  const earl_roles roles = roles_of(trace, enter);
  return roles.call != EARL_CALL_FRAME && roles.call != EARL_CALL_TRANSFER &&
         roles.use < EARL_USE_IDLE;
}

static bool is_call_site(const earl_trace *trace, earl_id event) {
  const earl_definitions *defs = &trace->defs;
  uint32_t parameter = earl_def_find(defs, EARL_DEF_PARAMETER, earl_field_of(trace, event, 0));
  if (parameter == EARL_NONE) return false;
  const uint64_t *fields = earl_def_values(defs, EARL_DEF_PARAMETER, parameter);
  const char *name = earl_def_string(defs, fields[EARL_AT(PARAMETER, name)]);
  return name && !strcmp(name, "callsite id");
}

/* Score-P names either the stream, in an attribute of the launch, or the call site, in a parameter
 * on both sides. */
earl_error *earl_note_kernels(const earl_trace *trace, uint32_t location, earl_notes *notes,
                              earl_worker *worker) {
  enum { BY_STREAM, BY_CALL_SITE };
  const earl_location *l = &trace->locations.at[location];
  bool on_device = trace->defs.places.at[location].type == EARL_LOCATION_STREAM;
  for (uint32_t i = 0; i < earl_event_count(l); i++) {
    EARL_POLL_AT(worker, i, earl_event_count(l));
    earl_id event = earl_id_make(location, i);
    earl_note note = {EARL_TOPIC_KERNEL, on_device ? EARL_CLOSES : EARL_OPENS, BY_STREAM,
                      .event = earl_id_or_nil(location, earl_enter_of(l, i))};
    if (earl_kind_is_enter(l->kind.at[i])) {
      note.b = on_device ? location : earl_stream_named(trace, l, i);
      if (note.b == EARL_NONE || !(on_device ? is_kernel : is_launch)(trace, event)) continue;
    } else if (l->kind.at[i] == EARL_KIND_PARAMETER_UNSIGNED_INT && is_call_site(trace, event)) {
      note.a = BY_CALL_SITE;
      note.b = earl_field_of(trace, event, EARL_AT(ParameterUnsignedInt, value));
    } else continue;
    if (note.event != EARL_NIL) EARL_TRY(earl_note_add(trace, notes, note));
  }
  return NULL;
}

/* Kernels run in the order of their launches. If the numbers differ, no pair can be trusted. */
earl_error *earl_link_kernels(earl_trace *trace, earl_run run) {
  int64_t balance = 0;
  for (const earl_note *note = run.first; note < run.end; note++)
    balance += note->role == EARL_OPENS ? 1 : -1;
  return balance ? NULL : earl_link_in_turn(trace, run, EARL_LINK_KERNEL, EARL_LINK_LAUNCH);
}
