/* The definitions of processes, locations, regions and attributes. */
#include "kineto/arguments.h"
#include "kineto/json.h"
#include "kineto/run.h"

#include "base/text.h"

#include <stdio.h>

earl_error *earl_run_string(earl_run_source *run, const char *text, uint32_t *ret) {
  const uint32_t next = earl_interner_count(&run->strings);
  uint64_t offset = 0;
  EARL_TRY(earl_intern(&run->strings, text, strlen(text), ret));
  if (*ret < next) return NULL;
  EARL_TRY(earl_text_add(&run->source.trace->defs, text, &offset));
  return EARL_DEFINE(run, STRING, *ret, offset);
}

/* The string of a word and an id, unless the id has a word of its own. */
static earl_error *add_title(earl_run_source *run, const char *word, const char *id,
                             uint32_t *ret) {
  char title[256];
  snprintf(title, sizeof title, "%s %.200s", word, id);
  return earl_run_string(run, *id && !strchr("-0123456789", *id) ? id : title, ret);
}

static uint32_t next_id(const earl_run_source *run, earl_def_kind kind) {
  return (uint32_t)run->source.trace->defs.tables[kind].count;
}

/* Processes */

static int by_rank(const void *left, const void *right) {
  const earl_traced_process *a = left, *b = right;
  if (a->rank != b->rank) return EARL_ORDER(a->rank, b->rank);
  if (a->recording != b->recording) return EARL_ORDER(a->recording, b->recording);
  return EARL_ORDER(a->tracks.at[0], b->tracks.at[0]);
}

static earl_error *list_processes_of(earl_run_source *run, earl_recording *r) {
  earl_space *space = run->source.trace->job.space;
  earl_traced_process *p = NULL;
  for (uint32_t i = 0; i < r->tracks.count; i++) {
    const earl_track *track = &r->tracks.at[i];
    if (!track->count) continue;
    if (!p || earl_track_at(p, 0)->process != track->process) {
      EARL_TRY(earl_vec_push(&run->processes,
                             ((earl_traced_process){r, track->rank, .operations.space = space,
                                                    .pauses.space = space, .links.space = space})));
      p = &run->processes.at[run->processes.count - 1];
      r->processes++;
    }
    EARL_TRY(earl_vec_push(&p->tracks, i));
    p->threads += !track->is_stream;
  }
  return NULL;
}

static earl_error *list_processes(earl_run_source *run) {
  EARL_EACH (r, run->recordings) EARL_TRY(list_processes_of(run, r));
  earl_vec_sort(&run->processes, by_rank);
  for (size_t i = 1; i < run->processes.count; i++) {
    const earl_traced_process *p = &run->processes.at[i];
    if (p->rank == EARL_NONE || p->rank != p[-1].rank) continue;
    return earl_error_create(
        EARL_ERR_FORMAT, "'%s' and '%s' both hold rank %u; give each recording a folder of its own",
        p[-1].recording->path, p->recording->path, p->rank);
  }
  return NULL;
}

/* Locations */

typedef struct {
  earl_run_source *run;
  earl_map nodes; /* By the string of their name. */
  earl_interner regions;
} definer;

static void release(definer *d) {
  earl_map_free(&d->nodes);
  earl_interner_free(&d->regions);
}

static const char *label_of(const earl_recording *r, uint32_t label) {
  return earl_interner_at(&r->labels, label);
}

static earl_error *define_node(definer *d, const char *text, const char *class, uint32_t parent,
                               uint32_t *ret) {
  uint32_t name = 0, class_name = 0;
  EARL_TRY(earl_run_string(d->run, text, &name));
  if ((*ret = earl_map_get(&d->nodes, name, parent)) != EARL_NONE) return NULL;
  EARL_TRY(earl_run_string(d->run, class, &class_name));
  EARL_TRY(earl_map_put(&d->nodes, name, parent, *ret = next_id(d->run, EARL_DEF_SYSTEM_NODE)));
  return EARL_DEFINE(d->run, SYSTEM_NODE, *ret, name, class_name, parent);
}

static earl_error *name_process(earl_run_source *run, const earl_traced_process *p, uint32_t *ret) {
  const earl_recording *r = p->recording;
  const uint32_t pid = earl_track_at(p, 0)->pid, title = earl_map_get(&r->titles, pid, EARL_NONE);
  char rank[sizeof "4294967295"];
  snprintf(rank, sizeof rank, "%u", p->rank);
  if (p->rank != EARL_NONE) return add_title(run, "rank", rank, ret);
  if (title != EARL_NONE) return earl_run_string(run, label_of(r, title), ret);
  return add_title(run, "pid", label_of(r, pid), ret);
}

static earl_error *define_location(earl_run_source *run, const earl_recording *r,
                                   const earl_track *track, uint32_t group) {
  const uint32_t title = earl_map_get(&r->titles, track->pid, track->tid);
  uint32_t name = 0;
  EARL_TRY(title != EARL_NONE ? earl_run_string(run, label_of(r, title), &name)
                              : add_title(run, track->is_stream ? "stream" : "thread",
                                          label_of(r, track->tid), &name));
  return EARL_DEFINE(run, LOCATION, next_id(run, EARL_DEF_LOCATION), name,
                     track->is_stream ? EARL_LOCATION_STREAM : EARL_LOCATION_THREAD,
                     EARL_UNDECLARED_EVENTS, group);
}

static earl_error *define_process(definer *d, earl_traced_process *p) {
  earl_run_source *run = d->run;
  const earl_recording *r = p->recording;
  const uint32_t own = next_id(run, EARL_DEF_LOCATION_GROUP);
  uint32_t node = 0, name = 0, group = own;
  EARL_TRY(define_node(d, "machine", "machine", EARL_NONE, &node));
  if (r->host != EARL_NONE) EARL_TRY(define_node(d, label_of(r, r->host), "node", node, &node));
  EARL_TRY(name_process(run, p, &name));
  EARL_TRY(
      EARL_DEFINE(run, LOCATION_GROUP, own, name, EARL_LOCATION_GROUP_PROCESS, node, EARL_NONE));
  if (p->rank != EARL_NONE) {
    EARL_TRY(earl_run_string(run, EARL_RANK_PROPERTY, &name));
    EARL_TRY(EARL_DEFINE(run, PROPERTY, 0, EARL_DEF_LOCATION_GROUP, own, name, EARL_VALUE_UINT64,
                         p->rank));
  }
  p->first_location = next_id(run, EARL_DEF_LOCATION);
  for (uint32_t i = 0; i < p->tracks.count; i++) {
    earl_track *track = earl_track_at(p, i);
    track->location = p->first_location + i;
    if (track->is_stream && (i == p->threads || track->pid != earl_track_at(p, i - 1)->pid)) {
      EARL_TRY(add_title(run, "GPU", label_of(r, track->pid), &name));
      group = next_id(run, EARL_DEF_LOCATION_GROUP);
      EARL_TRY(EARL_DEFINE(run, LOCATION_GROUP, group, name, EARL_LOCATION_GROUP_ACCELERATOR, node,
                           own));
    }
    EARL_TRY(define_location(run, r, track, group));
  }
  return NULL;
}

/* Regions */

/* A Python frame is called "FILE(LINE): FUNCTION". */
static earl_error *find_source(earl_run_source *run, const char *name, uint32_t *file,
                               uint32_t *line) {
  const char *end = strstr(name, "): "),
             *open = end ? memrchr(name, '(', (size_t)(end - name)) : NULL;
  int64_t number = 0;
  if (!open || !earl_json_decimal(open + 1, (size_t)(end - open - 1), 0, &number)) return NULL;
  char *path = strndup(name, (size_t)(open - name));
  *line = (uint32_t)number;
  earl_error *error = path ? earl_run_string(run, path, file) : &earl_error_nomem;
  free(path);
  return error;
}

static earl_error *define_region(earl_run_source *run, const char *text, const char *description,
                                 unsigned role, unsigned paradigm) {
  uint32_t name = 0, about = 0, file = EARL_NONE, line = 0;
  EARL_TRY(earl_run_string(run, text, &name));
  EARL_TRY(earl_run_string(run, description, &about));
  if (paradigm == EARL_PARADIGM_COMPILER) EARL_TRY(find_source(run, text, &file, &line));
  return EARL_DEFINE(run, REGION, next_id(run, EARL_DEF_REGION), name, name, about, role, paradigm,
                     0, file, line, 0);
}

static earl_error *define_regions(definer *d, earl_recording *r) {
  const uint8_t device = r->is_rocm ? EARL_PARADIGM_HIP : EARL_PARADIGM_CUDA;
  const struct {
    uint8_t role, paradigm;
  } kinds[] = {[EARL_SLICE_OTHER] = {EARL_ROLE_FUNCTION, EARL_PARADIGM_USER},
               [EARL_SLICE_ANNOTATION] = {EARL_ROLE_CODE, EARL_PARADIGM_USER},
               [EARL_SLICE_FRAME] = {EARL_ROLE_FUNCTION, EARL_PARADIGM_COMPILER},
               [EARL_SLICE_OPERATOR] = {EARL_ROLE_FUNCTION, EARL_PARADIGM_NONE},
               [EARL_SLICE_CALL] = {EARL_ROLE_WRAPPER, device},
               [EARL_SLICE_KERNEL] = {EARL_ROLE_KERNEL, device},
               [EARL_SLICE_COPY] = {EARL_ROLE_DATA_TRANSFER, device}};
  for (uint32_t i = 0; i < earl_interner_count(&r->names); i++) {
    const char *key = earl_interner_at(&r->names, i);
    uint32_t region = 0;
    EARL_TRY(earl_intern(&d->regions, key, earl_interner_size(&r->names, i), &region));
    EARL_TRY(earl_vec_push(&r->regions, region));
    if (region < next_id(d->run, EARL_DEF_REGION)) continue;
    EARL_TRY(define_region(d->run, key + 1, strchr(key + 1, 0) + 1, kinds[(int)*key].role,
                           kinds[(int)*key].paradigm));
  }
  return NULL;
}

/* Defines the region of a kind of pause, if the name of any other holds `sign`. */
static earl_error *define_pause(definer *d, const char *name, const char *sign, uint32_t *ret) {
  *ret = EARL_NONE;
  for (uint32_t i = 0; i < earl_interner_count(&d->regions); i++) {
    if (!strstr(earl_interner_at(&d->regions, i) + 1, sign)) continue;
    *ret = next_id(d->run, EARL_DEF_REGION);
    return define_region(d->run, name, "inferred", EARL_ROLE_ARTIFICIAL, EARL_PARADIGM_NONE);
  }
  return NULL;
}

/* Attributes */

unsigned earl_argument_value(char type, const char *text, uint64_t *bits) {
  if (type != EARL_ARGUMENT_NUMBER) return EARL_VALUE_STRING;
  if (text[strspn(text, "-0123456789")]) {
    EARL_USE_C_LOCALE;
    const double number = strtod(text, NULL);
    return memcpy(bits, &number, sizeof number), EARL_VALUE_DOUBLE;
  }
  /* A larger number is a hash or an address, of which every digit matters. */
  return earl_json_decimal(text, strlen(text), 0, (int64_t *)bits) ? EARL_VALUE_INT64
                                                                   : EARL_VALUE_STRING;
}

static earl_error *define_attributes(earl_run_source *run, const earl_recording *r, uint32_t set) {
  for (earl_argument argument = {0}; earl_argument_next(r, set, &argument);) {
    const unsigned type = earl_argument_value(argument.type, argument.value, &(uint64_t){0});
    const uint32_t id = next_id(run, EARL_DEF_ATTRIBUTE);
    uint32_t string = 0;
    if (type == EARL_VALUE_STRING) EARL_TRY(earl_run_string(run, argument.value, &string));
    EARL_TRY(earl_run_string(run, argument.key, &string));
    if (earl_map_get(&run->attributes, string, type) != EARL_NONE) continue;
    EARL_TRY(earl_map_put(&run->attributes, string, type, id));
    EARL_TRY(EARL_DEFINE(run, ATTRIBUTE, id, string, 0, type));
  }
  return NULL;
}

earl_error *earl_run_define(earl_run_source *run) {
  EARL_CLEANUP(release) definer d = {.run = run};
  EARL_TRY(list_processes(run));
  EARL_TRY(earl_run_string(run, "", &(uint32_t){0}));
  EARL_EACH (p, run->processes) {
    EARL_TRY(define_process(&d, p));
    earl_recording *r = p->recording;
    if (r->regions.count) continue;
    EARL_TRY(define_regions(&d, r));
    for (uint32_t set = 0; set < earl_interner_count(&r->argument_sets); set++)
      EARL_TRY(define_attributes(run, r, set));
    earl_space_trim(run->source.trace->job.space);
  }
  EARL_TRY(define_pause(&d, "<waits for gloo>", "gloo:", &run->gloo_pause));
  return define_pause(&d, "<waits for autograd>", "autograd::", &run->autograd_pause);
}
