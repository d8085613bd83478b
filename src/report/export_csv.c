/* One line per event, for pandas and R. Visits that cross an end of the window get an enter or a
 * leave there, marked as cut, so that every stack is whole. */
#include "query/message.h"
#include "query/recorded.h"
#include "report/export.h"

#include <inttypes.h>

typedef struct {
  FILE *scratch; /* It gathers `fields`, the last column, which must be quoted as a whole. */
  earl_chars fields;
} table;

static void table_free(table *t) {
  if (t->scratch) fclose(t->scratch);
  earl_vec_free(&t->fields);
}

static void put_cell(FILE *stream, double value) {
  earl_put_number(stream, value);
  putc_unlocked(',', stream);
}

/* The columns up to `cut`. */
static void put_start(const earl_export *e, uint32_t location, uint32_t event, int64_t ticks,
                      const char *kind, bool is_cut) {
  const earl_location *l = &e->trace->locations.at[location];
  const earl_place *place = &e->trace->defs.places.at[location];
  uint32_t callpath = earl_callpath_of(l, event);
  put_cell(e->stream, earl_time_at(e->trace, ticks));
  put_cell(e->stream, place->process);
  put_cell(e->stream, place->thread);
  fputs_unlocked(kind, e->stream);
  putc_unlocked(',', e->stream);
  earl_put_csv(e->stream, earl_region_name_at(e->trace, l, event));
  putc_unlocked(',', e->stream);
  if (callpath != EARL_NONE) earl_put_number(e->stream, e->trace->callpaths.at[callpath].depth);
  fputs_unlocked(is_cut ? ",1," : ",0,", e->stream);
}

static void put_cut(const earl_export *e, uint32_t location, uint32_t enter, bool is_leave) {
  bool is_context = e->trace->locations.at[location].kind.at[enter] != EARL_KIND_ENTER;
  unsigned kind = (is_context ? EARL_KIND_CALLING_CONTEXT_ENTER : EARL_KIND_ENTER) + is_leave;
  put_start(e, location, enter, is_leave ? e->to : e->from, earl_event_schemas[kind].name, true);
  fputs_unlocked(",,,\n", e->stream);
}

/* The columns `peer`, `tag` and `bytes`. Sends and receives lay these fields out alike. */
static void put_message(const earl_export *e, uint32_t location, uint32_t event) {
  const earl_location *l = &e->trace->locations.at[location];
  const earl_definitions *defs = &e->trace->defs;
  uint32_t comm = earl_def_find(defs, EARL_DEF_COMM,
                                earl_plain_field(l, event, EARL_AT(MpiSend, communicator)));
  uint32_t peer =
      earl_comm_peer(defs, comm, location, earl_plain_field(l, event, EARL_AT(MpiSend, peer_rank)));
  if (peer != EARL_NONE) earl_put_number(e->stream, earl_process_of(e->trace, peer));
  fprintf(e->stream, ",%" PRIu64 ",%" PRIu64 ",", earl_plain_field(l, event, EARL_AT(MpiSend, tag)),
          earl_plain_field(l, event, EARL_AT(MpiSend, bytes)));
}

static void gather_fields(const earl_trace *trace, earl_id id, unsigned first, FILE *out) {
  const earl_location *l = earl_location_of(trace, id);
  const earl_schema *schema = &earl_event_schemas[l->kind.at[earl_id_index(id)]];
  for (unsigned i = first; i < schema->field_count; i++) {
    earl_field_type type = schema->fields[i].type;
    uint64_t value = earl_any_field(l, earl_id_index(id), i);
    if (type == EARL_FIELD_RANK && value == UINT32_MAX) continue;
    const char *text = earl_field_types[type].is_enum ? earl_enum_name(type, value)
                       : type == EARL_FIELD_STRING    ? earl_def_string(&trace->defs, value)
                                                      : NULL;
    fprintf(out, ";%s=", schema->fields[i].name);
    if (text) fputs(text, out);
    else fprintf(out, type == EARL_FIELD_I64 ? "%" PRId64 : "%" PRIu64, value);
  }
}

static void gather_counters(const earl_trace *trace, earl_id event, FILE *out) {
  const char *name;
  double value;
  for (size_t i = 0; earl_counter_at(trace, event, i, &name, &value); i++) {
    fprintf(out, ";%s=", name);
    earl_put_number(out, value);
  }
}

static earl_error *put_event(const earl_export *e, table *t, uint32_t location, uint32_t event) {
  const earl_location *l = &e->trace->locations.at[location];
  unsigned kind = l->kind.at[event];
  bool is_message = earl_kind_is_send(kind) || earl_kind_is_receive(kind);
  put_start(e, location, event, earl_ticks(l, event), earl_event_schemas[kind].name, false);
  if (is_message) put_message(e, location, event);
  else fputs_unlocked(",,,", e->stream);
  if (kind != EARL_KIND_ENTER && kind != EARL_KIND_LEAVE) {
    earl_id id = earl_id_make(location, event);
    t->fields.count = 0;
    if (kind == EARL_KIND_METRIC) gather_counters(e->trace, id, t->scratch);
    else gather_fields(e->trace, id, is_message ? EARL_AT(MpiSend, end_) : 0, t->scratch);
    if (fputc('\0', t->scratch) == EOF || fflush(t->scratch) != 0 || ferror(t->scratch))
      return &earl_error_nomem;
    if (*t->fields.at) earl_put_csv(e->stream, t->fields.at + 1);
  }
  putc_unlocked('\n', e->stream);
  return NULL;
}

static earl_error *write_location(const earl_export *e, const earl_excerpt *part, void *data) {
  const earl_location *l = &e->trace->locations.at[part->location];
  for (size_t i = part->open.count; i--;) put_cut(e, part->location, part->open.at[i], false);
  for (uint32_t event = part->first; event < part->end; event++) {
    EARL_TRY(put_event(e, data, part->location, event));
    EARL_TRY(earl_export_poll(e, part->location, event));
  }
  if (part->end == earl_event_count(l)) return NULL;
  for (uint32_t enter = earl_open_after(l, part->end - 1); enter != EARL_NONE;
       enter = earl_caller_of(l, enter))
    put_cut(e, part->location, enter, true);
  return NULL;
}

earl_error *earl_export_csv(const earl_export *e) {
  EARL_CLEANUP(table_free) table t = {0};
  EARL_TRY(earl_memory_open(&t.fields, &t.scratch));
  fputs("time,process,thread,kind,region,depth,cut,peer,tag,bytes,fields\n", e->stream);
  return earl_export_locations(e, write_location, &t);
}
