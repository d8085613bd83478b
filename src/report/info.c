/* `earl info`: what a trace holds, and what is wrong with it. */
#include "report/formats.h"

#include <inttypes.h>

typedef struct {
  const char *name;
  uint64_t value;
} named_count;

typedef struct {
  named_count at[10];
} sizes;

static sizes sizes_of(const earl_trace *trace) {
  const uint64_t *kinds = trace->facts.kind_counts;
  return (sizes){{{"processes", trace->defs.processes.count},
                  {"locations", trace->locations.count},
                  {"events", trace->facts.event_count},
                  {"enters", kinds[EARL_KIND_ENTER]},
                  {"leaves", kinds[EARL_KIND_LEAVE]},
                  {"sends", kinds[EARL_KIND_MPI_SEND] + kinds[EARL_KIND_MPI_ISEND]},
                  {"receives", kinds[EARL_KIND_MPI_RECV] + kinds[EARL_KIND_MPI_IRECV]},
                  {"matched", trace->facts.matched},
                  {"regions", trace->defs.regions.count},
                  {"callpaths", trace->callpaths.count}}};
}

static double duration_of(const earl_trace *trace) {
  return earl_time_at(trace, trace->facts.last_ticks);
}

static uint64_t defect_count(const earl_trace *trace, size_t kind) {
  EARL_EACH (defect, trace->defects)
    if (defect->kind == kind) return defect->count;
  return 0;
}

/* The names of the programming models. Other paradigms only tell how a region was
 * instrumented. */
static const char *const paradigm_names[] = {[EARL_PARADIGM_OPENMP] = "OpenMP",
                                             [EARL_PARADIGM_MPI] = "MPI",
                                             [EARL_PARADIGM_CUDA] = "CUDA",
                                             [EARL_PARADIGM_PTHREAD] = "Pthread",
                                             [EARL_PARADIGM_HMPP] = "HMPP",
                                             [EARL_PARADIGM_OMPSS] = "OmpSs",
                                             [EARL_PARADIGM_GASPI] = "GASPI",
                                             [EARL_PARADIGM_UPC] = "UPC",
                                             [EARL_PARADIGM_SHMEM] = "SHMEM",
                                             [EARL_PARADIGM_WINTHREAD] = "WinThread",
                                             [EARL_PARADIGM_QTTHREAD] = "QtThread",
                                             [EARL_PARADIGM_ACETHREAD] = "ACEThread",
                                             [EARL_PARADIGM_TBBTHREAD] = "TBBThread",
                                             [EARL_PARADIGM_OPENACC] = "OpenACC",
                                             [EARL_PARADIGM_OPENCL] = "OpenCL",
                                             [EARL_PARADIGM_MTAPI] = "MTAPI",
                                             [EARL_PARADIGM_HIP] = "HIP",
                                             [EARL_PARADIGM_KOKKOS] = "Kokkos"};

typedef struct {
  const char *at[EARL_KIND_COUNT];
  size_t count;
} name_list;

/* The programming models whose regions were visited. */
static name_list paradigms_of(const earl_trace *trace) {
  bool seen[UINT8_MAX + 1] = {0};
  for (uint32_t callpath = 0; callpath < trace->callpaths.count; callpath++) {
    const earl_region *region = earl_callpath_region(trace, callpath);
    seen[region->roles.runtime == EARL_RUNTIME_MPI ? EARL_PARADIGM_MPI : region->paradigm] = true;
  }
  name_list list = {0};
  for (size_t i = 0; i < EARL_COUNT(paradigm_names); i++)
    if (seen[i] && paradigm_names[i]) list.at[list.count++] = paradigm_names[i];
  return list;
}

static earl_error *list_unused(const earl_trace *trace, earl_analysis *analysis, name_list *list) {
  bool used[EARL_KIND_COUNT] = {0};
  EARL_TRY(earl_kinds_used(analysis, trace, used));
  for (size_t kind = 0; kind < EARL_KIND_COUNT; kind++)
    if (trace->facts.kind_counts[kind] && !used[kind])
      list->at[list->count++] = earl_event_schemas[kind].name;
  return NULL;
}

/* The event at which a defect first shows, or EARL_NONE if it concerns more than an event. */
static uint32_t first_event(const earl_trace *trace, const earl_defect *defect) {
  if (defect->first == EARL_NIL) return EARL_NONE;
  uint32_t event = earl_id_index(defect->first);
  return event < earl_event_count(earl_location_of(trace, defect->first)) ? event : EARL_NONE;
}

static void json_names(earl_json *json, const char *key, const name_list *list) {
  earl_json_list(json, key);
  for (size_t i = 0; i < list->count; i++) earl_json_text(json, NULL, list->at[i]);
  earl_json_end(json);
}

static void json_defect(earl_json *json, const earl_trace *trace, const earl_defect *defect) {
  const earl_defect_schema *schema = &earl_defect_schemas[defect->kind];
  earl_json_object(json, schema->name);
  earl_json_text(json, "description", schema->description);
  earl_json_text(json, "effect", schema->effect);
  earl_json_bool(json, "doubtful", schema->doubtful);
  if (defect->worst_ticks)
    earl_json_number(json, "worst", earl_seconds(trace, (double)defect->worst_ticks));
  if (defect->first != EARL_NIL) {
    const earl_place *place = &trace->defs.places.at[earl_id_location(defect->first)];
    earl_json_number(json, "process", place->process);
    earl_json_number(json, "thread", place->thread);
  }
  if (first_event(trace, defect) != EARL_NONE)
    earl_json_number(json, "time", earl_time_at(trace, earl_ticks_of(trace, defect->first)));
  earl_json_end(json);
}

void earl_json_document(earl_json *json, const char *format) {
  earl_json_object(json, NULL);
  earl_json_text(json, "format", format);
  earl_json_number(json, "version", EARL_JSON_VERSION);
  earl_json_text(json, "earl", EARL_VERSION);
}

void earl_json_trace(earl_json *json, const earl_trace *trace) {
  earl_json_text(json, "path", earl_trace_path(trace));
  earl_json_text(json, "program", earl_trace_label(trace).text);
  earl_json_text(json, "producer", earl_trace_producer(trace));
  earl_json_text(json, "otf2_version", earl_text(&trace->defs, trace->facts.otf2_version));
  earl_json_number(json, "duration", duration_of(trace));
  earl_json_number(json, "resolution", earl_trace_resolution(trace));
  sizes counts = sizes_of(trace);
  for (size_t i = 0; i < EARL_COUNT(counts.at); i++)
    earl_json_number(json, counts.at[i].name, (double)counts.at[i].value);
  name_list paradigms = paradigms_of(trace);
  json_names(json, "paradigms", &paradigms);
  if (trace->losses.count) {
    earl_json_array(json, "partial");
    EARL_EACH (loss, trace->losses) earl_json_text(json, NULL, earl_text(&trace->defs, *loss));
    earl_json_end(json);
  }
  earl_unseen_call unseen[EARL_MOST_UNSEEN];
  earl_json_array(json, "unseen");
  for (size_t i = 0, count = earl_list_unseen(trace, unseen); i < count; i++) {
    earl_json_record(json, NULL);
    earl_json_text(json, "call", unseen[i].name);
    earl_json_number(json, "count", (double)unseen[i].count);
    earl_json_number(json, "seconds", unseen[i].seconds);
    earl_json_end(json);
  }
  earl_json_end(json);
  earl_json_array(json, "roles");
  EARL_EACH (rule, trace->defs.rules) {
    earl_json_record(json, NULL);
    earl_json_text(json, "region", earl_text(&trace->defs, rule->pattern));
    earl_json_text(json, "role", earl_text(&trace->defs, rule->words));
    earl_json_number(json, "regions", (double)rule->regions);
    earl_json_end(json);
  }
  earl_json_end(json);
  earl_json_object(json, "defects");
  for (size_t kind = 0; kind < EARL_DEFECT_COUNT; kind++)
    earl_json_number(json, earl_defect_schemas[kind].name, (double)defect_count(trace, kind));
  earl_json_end(json);
  earl_json_array(json, "warnings");
  char warning[EARL_WARNING_SIZE];
  for (size_t i = 0; earl_warning(trace, i, warning, sizeof warning); i++)
    earl_json_text(json, NULL, warning);
  earl_json_end(json);
}

static void write_json(const earl_trace *trace, const name_list *unused, FILE *stream) {
  earl_json json = {.stream = stream};
  earl_json_document(&json, "earl-info");
  earl_json_trace(&json, trace);
  earl_json_object(&json, "defect_details");
  EARL_EACH (defect, trace->defects)
    if (defect->count) json_defect(&json, trace, defect);
  earl_json_end(&json);
  earl_json_object(&json, "kinds");
  for (size_t kind = 0; kind < EARL_KIND_COUNT; kind++)
    if (trace->facts.kind_counts[kind])
      earl_json_number(&json, earl_event_schemas[kind].name,
                       (double)trace->facts.kind_counts[kind]);
  earl_json_end(&json);
  json_names(&json, "unused_kinds", unused);
  earl_json_end(&json);
}

static void csv_text(FILE *stream, const char *key, const char *text) {
  fprintf(stream, "%s,", key);
  earl_put_csv(stream, text);
  fputc('\n', stream);
}

static void write_csv(const earl_trace *trace, const name_list *unused, FILE *stream) {
  fputs("key,value\n", stream);
  csv_text(stream, "path", earl_trace_path(trace));
  csv_text(stream, "producer", earl_trace_producer(trace));
  fprintf(stream, "duration,%.15g\nresolution,%" PRIu64 "\n", duration_of(trace),
          trace->facts.resolution);
  sizes counts = sizes_of(trace);
  for (size_t i = 0; i < EARL_COUNT(counts.at); i++)
    fprintf(stream, "%s,%" PRIu64 "\n", counts.at[i].name, counts.at[i].value);
  name_list paradigms = paradigms_of(trace);
  for (size_t i = 0; i < paradigms.count; i++) csv_text(stream, "paradigm", paradigms.at[i]);
  EARL_EACH (loss, trace->losses) csv_text(stream, "partial", earl_text(&trace->defs, *loss));
  for (size_t kind = 0; kind < EARL_DEFECT_COUNT; kind++)
    fprintf(stream, "defects.%s,%" PRIu64 "\n", earl_defect_schemas[kind].name,
            defect_count(trace, kind));
  for (size_t kind = 0; kind < EARL_KIND_COUNT; kind++)
    if (trace->facts.kind_counts[kind])
      fprintf(stream, "kinds.%s,%" PRIu64 "\n", earl_event_schemas[kind].name,
              trace->facts.kind_counts[kind]);
  for (size_t i = 0; i < unused->count; i++) csv_text(stream, "unused_kind", unused->at[i]);
}

static void start_fact(earl_screen *screen, size_t indent, const char *name) {
  earl_line(screen, indent);
  earl_column(screen, EARL_FAINT, -9, name);
  earl_hang(screen);
}

static void say_names(earl_screen *screen, const name_list *list) {
  for (size_t i = 0; i < list->count; i++)
    earl_say(screen, EARL_PLAIN, "%s%s", list->at[i], i + 1 < list->count ? ", " : "");
}

static void say_sizes(earl_screen *screen, const earl_trace *trace) {
  const char *producer = earl_trace_producer(trace);
  const char *version = earl_text(&trace->defs, trace->facts.otf2_version);
  start_fact(screen, 0, "Trace");
  earl_say(screen, EARL_STRONG, "%s", earl_trace_path(trace));
  if (trace->losses.count) earl_say(screen, EARL_BAD, " (partial)");
  start_fact(screen, 0, "Producer");
  earl_say(screen, EARL_PLAIN, "%s, in %s%s%s", *producer ? producer : "unknown",
           earl_text(&trace->defs, trace->facts.format), *version ? " " : "", version);
  start_fact(screen, 0, "Duration");
  earl_say(screen, EARL_PLAIN, "%s, at %s ticks a second",
           earl_label_seconds(duration_of(trace)).text,
           earl_label_count(earl_trace_resolution(trace)).text);
  name_list paradigms = paradigms_of(trace);
  start_fact(screen, 0, "Paradigms");
  if (!paradigms.count) earl_say(screen, EARL_PLAIN, "none");
  say_names(screen, &paradigms);
  start_fact(screen, 0, "Sizes");
  sizes counts = sizes_of(trace);
  for (size_t i = 0; i < EARL_COUNT(counts.at); i++) {
    if (i % 5 == 0 && i) earl_line(screen, screen->indent);
    earl_say(screen, EARL_PLAIN, "%s %s%s", counts.at[i].name,
             earl_label_count((double)counts.at[i].value).text, i % 5 < 4 ? ", " : "");
  }
}

static void say_kinds(earl_screen *screen, const earl_trace *trace, const name_list *unused) {
  enum { COUNT = 13, NAME = 32, ENTRY = COUNT + NAME + 4 };
  if (trace->facts.event_count) earl_heading(screen, "Records");
  size_t shown = 0, per_line = earl_max(1, (int64_t)(screen->width + 2) / ENTRY);
  for (size_t kind = 0; kind < EARL_KIND_COUNT; kind++) {
    if (!trace->facts.kind_counts[kind]) continue;
    if (shown++ % per_line == 0) earl_line(screen, 0);
    earl_column(screen, EARL_PLAIN, COUNT,
                earl_label_count((double)trace->facts.kind_counts[kind]).text);
    earl_column(screen, EARL_NAME, -NAME, earl_event_schemas[kind].name);
  }
  if (!unused->count) return;
  earl_line(screen, 2);
  earl_say(screen, EARL_FAINT, "No pattern uses: ");
  say_names(screen, unused);
}

static void say_first(earl_screen *screen, const earl_trace *trace, const earl_defect *defect) {
  start_fact(screen, 4, "First");
  earl_say(screen, EARL_PLAIN, "on %s",
           earl_location_label(trace, earl_id_location(defect->first)).text);
  uint32_t event = first_event(trace, defect);
  if (event == EARL_NONE) return;
  const earl_location *l = earl_location_of(trace, defect->first);
  earl_say(screen, EARL_PLAIN, ", at the %s at %.9f s", earl_event_schemas[l->kind.at[event]].name,
           earl_time_at(trace, earl_ticks(l, event)));
  uint32_t callpath = earl_callpath_of(l, event);
  if (callpath == EARL_NONE) return;
  earl_say(screen, EARL_PLAIN, " in %s",
           earl_path_label(earl_tree_of(trace), callpath, screen->width - screen->indent).text);
}

static void say_defects(earl_screen *screen, const earl_trace *trace) {
  bool any = false;
  EARL_EACH (defect, trace->defects) {
    if (!defect->count) continue;
    if (!any) earl_heading(screen, "Defects");
    any = true;
    const earl_defect_schema *schema = &earl_defect_schemas[defect->kind];
    earl_line(screen, 2);
    earl_say(screen, schema->doubtful ? EARL_BAD : EARL_STRONG, "%s %s: ", schema->name,
             earl_label_count((double)defect->count).text);
    screen->indent = 4;
    earl_say(screen, EARL_PLAIN, "%s%s", schema->description, earl_defect_file(trace, defect).text);
    if (defect->worst_ticks)
      earl_say(screen, EARL_PLAIN, ", by up to %s",
               earl_label_seconds(earl_seconds(trace, (double)defect->worst_ticks)).text);
    if (defect->first != EARL_NIL) say_first(screen, trace, defect);
    start_fact(screen, 4, "Effect");
    earl_say(screen, EARL_PLAIN, "%s", schema->effect);
  }
  if (!any) earl_heading(screen, "No defects.");
  earl_unseen_call unseen[EARL_MOST_UNSEEN];
  for (size_t i = 0, count = earl_list_unseen(trace, unseen); i < count; i++) {
    if (!i) earl_heading(screen, "Calls without records, whose waiting is unmeasured");
    earl_line(screen, 2);
    earl_say(screen, EARL_PLAIN, "%s: %s in %s", unseen[i].name,
             earl_label_seconds(unseen[i].seconds).text,
             earl_label_plural((double)unseen[i].count, "call", "calls").text);
  }
  if (trace->losses.count) earl_heading(screen, "Lost, so that every result is partial");
  EARL_EACH (loss, trace->losses) {
    earl_line(screen, 2);
    earl_say(screen, EARL_PLAIN, "%s", earl_text(&trace->defs, *loss));
  }
}

earl_error *earl_trace_write_info(const earl_trace *trace, earl_analysis *analysis,
                                  earl_format format, earl_style style, FILE *stream) {
  name_list unused = {0};
  if (analysis) EARL_TRY(list_unused(trace, analysis, &unused));
  EARL_USE_C_LOCALE;
  earl_screen screen = earl_screen_start(stream, style);
  switch (format) {
  case EARL_FORMAT_TEXT:
    say_sizes(&screen, trace);
    say_kinds(&screen, trace, &unused);
    say_defects(&screen, trace);
    break;
  case EARL_FORMAT_CSV:
    write_csv(trace, &unused, stream);
    break;
  case EARL_FORMAT_JSON:
    write_json(trace, &unused, stream);
    break;
  default:
    return earl_format_refuse(format, "a trace's description", "text, csv or json");
  }
  return earl_screen_finish(&screen);
}
