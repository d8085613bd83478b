#include "kineto/event.h"

#include "kineto/arguments.h"
#include "store/trace.h"

#define IS(bytes, word) earl_text_is((bytes).at, (bytes).count, word)

static earl_slice_category category_of(const earl_json_event *e) {
  if (IS(e->category, "cpu_op") || IS(e->category, "Operator")) return EARL_SLICE_OPERATOR;
  if (IS(e->category, "python_function")) return EARL_SLICE_FRAME;
  if (IS(e->category, "kernel") || IS(e->category, "Kernel")) return EARL_SLICE_KERNEL;
  if (IS(e->category, "cuda_runtime") || IS(e->category, "cuda_driver") ||
      IS(e->category, "Runtime") || IS(e->category, "xpu_runtime"))
    return EARL_SLICE_CALL;
  if (IS(e->category, "user_annotation")) return EARL_SLICE_ANNOTATION;
  if (IS(e->category, "gpu_memcpy") || IS(e->category, "gpu_memset") || IS(e->category, "Memcpy") ||
      IS(e->category, "Memset"))
    return EARL_SLICE_COPY;
  if (IS(e->category, "cuda_sync")) return EARL_SLICE_SYNC;
  if (IS(e->category, "gpu_user_annotation") || IS(e->category, "Trace") ||
      IS(e->category, "overhead"))
    return EARL_SLICE_IGNORED;
  return EARL_SLICE_OTHER;
}

static earl_error *add_label(earl_recording *r, const earl_chars *text, uint32_t *ret) {
  return earl_intern(&r->labels, text->at, text->count, ret);
}

static earl_error *find_track(earl_recording *r, earl_json_event *e, bool is_stream,
                              uint32_t *ret) {
  earl_track track = {.rank = e->rank >= 0 && e->rank < INT32_MAX ? (uint32_t)e->rank : EARL_NONE,
                      .is_stream = is_stream,
                      .open = EARL_NONE,
                      .latest = INT64_MIN};
  EARL_TRY(add_label(r, &e->pid, &track.pid));
  EARL_TRY(add_label(r, &e->tid, &track.tid));
  if (e->phase == 'B' || e->phase == 'E') track.rank = EARL_NONE; /* An end has no arguments. */
  const uint64_t ids = (uint64_t)track.pid << 32 | track.tid,
                 kind = 2 * (uint64_t)track.rank + is_stream;
  if ((*ret = earl_map_get(&e->tracks, ids, kind)) != EARL_NONE) return NULL;
  EARL_TRY(earl_map_put(&e->tracks, ids, kind, *ret = (uint32_t)r->tracks.count));
  return earl_vec_push(&r->tracks, track);
}

static earl_error *add_arguments(earl_recording *r, const earl_json_event *e, uint32_t *ret) {
  *ret = EARL_NONE;
  if (!e->arguments.count) return NULL;
  return earl_intern(&r->argument_sets, e->arguments.at, e->arguments.count, ret);
}

/* All steps are one region, and a step's number is an argument. */
static earl_error *shorten_step(earl_json_event *e, bool *ret) {
  static const char prefix[] = "ProfilerStep#";
  const size_t length = sizeof prefix - 1;
  if (!(*ret = e->name.count > length && !memcmp(e->name.at, prefix, length))) return NULL;
  EARL_TRY(earl_chars_add(&e->arguments, (const char[]){EARL_ARGUMENT_NUMBER}, 1));
  EARL_TRY(earl_chars_add(&e->arguments, "step", 4));
  e->arguments.at[e->arguments.count++] = '\0';
  EARL_TRY(earl_chars_add(&e->arguments, e->name.at + length, e->name.count - length));
  e->arguments.at[e->arguments.count++] = '\0';
  e->name.count = length - 1;
  return NULL;
}

/* In "<built-in method add of Tensor object at 0x7f21>", the address differs from call to call. */
static void drop_address(earl_chars *name) {
  if (!name->count || name->at[name->count - 1] != '>') return;
  char *address = memmem(name->at, name->count, " at 0x", 6);
  if (!address) return;
  *address = '>';
  name->count = (size_t)(address + 1 - name->at);
}

static earl_error *add_name(earl_recording *r, earl_json_event *e, earl_slice_category category,
                            uint32_t *ret) {
  earl_chars *key = &e->scratch;
  key->count = 0;
  EARL_TRY(earl_vec_reserve(key, e->name.count + e->category.count + 2));
  key->at[key->count++] = (char)category;
  if (e->name.count) memcpy(key->at + key->count, e->name.at, e->name.count);
  key->count += e->name.count;
  key->at[key->count++] = '\0';
  if (e->category.count) memcpy(key->at + key->count, e->category.at, e->category.count);
  return earl_intern(&r->names, key->at, key->count + e->category.count, ret);
}

static earl_error *add_sync(earl_recording *r, earl_json_event *e) {
  earl_sync_record sync = {e->correlation, .blocks_stream = IS(e->name, "Stream Wait Event")};
  uint32_t set = EARL_NONE;
  EARL_TRY(find_track(r, e, true, &sync.track));
  EARL_TRY(add_arguments(r, e, &set));
  sync.record = earl_argument_number(r, set, "wait_on_cuda_event_record_corr_id");
  sync.stream = earl_argument_number(r, set, "stream");
  sync.awaited_stream =
      IS(e->name, "Stream Sync") ? sync.stream : earl_argument_number(r, set, "wait_on_stream");
  return sync.awaited_stream < 0 ? NULL : earl_vec_push(&r->syncs, sync);
}

static earl_error *add_slice(earl_recording *r, earl_json_event *e) {
  earl_slice_category category = category_of(e);
  if (category == EARL_SLICE_IGNORED) return NULL;
  if (e->phase == 'B') category = EARL_SLICE_OTHER; /* PyTorch writes none. */
  if (category == EARL_SLICE_SYNC) return add_sync(r, e);
  if (e->ticks == EARL_NIL || (e->phase == 'X' && e->duration < 0))
    return earl_defects_note(&r->defects, EARL_DEFECT_UNTIMED_SLICE, EARL_NIL);
  if (r->slices.count == INT32_MAX)
    return earl_error_create(EARL_ERR_LIMIT, "it exceeds the limit of 2^31 slices a file");
  earl_slice slice = {e->ticks, e->phase == 'X' ? e->ticks + e->duration : EARL_NIL,
                      .correlation = e->correlation, .parent = EARL_NONE,
                      .position = (uint32_t)r->slices.count};
  bool is_step = false;
  EARL_TRY(shorten_step(e, &is_step));
  slice.category = category = is_step ? EARL_SLICE_ANNOTATION : category;
  if (category == EARL_SLICE_FRAME) drop_address(&e->name);
  EARL_TRY(find_track(r, e, category >= EARL_SLICE_KERNEL, &slice.track));
  EARL_TRY(add_name(r, e, category, &slice.name));
  EARL_TRY(add_arguments(r, e, &slice.arguments));
  earl_track *track = &r->tracks.at[slice.track];
  if (slice.start < track->latest)
    EARL_TRY(earl_defects_note(&r->defects, EARL_DEFECT_UNSORTED_SLICE, EARL_NIL));
  EARL_TRY(earl_vec_reserve(&r->slices, 1));
  track->latest = slice.start;
  track->has_steps |= is_step;
  track->has_operators |= category == EARL_SLICE_OPERATOR;
  r->is_pytorch |= category != EARL_SLICE_OTHER;
  r->is_rocm |= category == EARL_SLICE_CALL && e->name.count > 3 && !memcmp(e->name.at, "hip", 3);
  if (e->phase == 'B') {
    slice.parent = track->open;
    track->open = slice.position;
  }
  r->slices.at[r->slices.count++] = slice;
  return NULL;
}

static earl_error *end_slice(earl_recording *r, earl_json_event *e) {
  uint32_t number = 0;
  if (category_of(e) == EARL_SLICE_IGNORED) return NULL;
  EARL_TRY(find_track(r, e, false, &number));
  earl_track *track = &r->tracks.at[number];
  if (track->open == EARL_NONE)
    return earl_defects_note(&r->defects, EARL_DEFECT_STRAY_LEAVE, EARL_NIL);
  earl_slice *slice = &r->slices.at[track->open];
  track->open = slice->parent;
  slice->stop = earl_max(slice->start, e->ticks);
  if (e->ticks >= slice->start) return NULL;
  return earl_defects_note(&r->defects, EARL_DEFECT_TIME_BACKWARDS, EARL_NIL);
}

static earl_error *add_flow(earl_recording *r, earl_json_event *e) {
  if (!IS(e->category, "fwdbwd") && !IS(e->category, "forward_backward")) return NULL;
  earl_flow flow = {e->id, e->ticks, .is_backward = e->phase == 'f'};
  if (flow.id == EARL_NIL || flow.ticks == EARL_NIL) return NULL;
  EARL_TRY(find_track(r, e, false, &flow.track));
  return earl_vec_push(&r->flows, flow);
}

static earl_error *add_title(earl_recording *r, earl_json_event *e) {
  if (!IS(e->name, "thread_name") && !IS(e->name, "process_name")) return NULL;
  uint32_t set = EARL_NONE, pid = 0, tid = EARL_NONE, title = 0;
  EARL_TRY(add_arguments(r, e, &set));
  const char *text = earl_argument_text(r, set, "name");
  size_t size = text ? strlen(text) : 0;
  while (size && text[size - 1] == ' ') size--;
  if (!size) return NULL;
  EARL_TRY(add_label(r, &e->pid, &pid));
  if (IS(e->name, "thread_name")) EARL_TRY(add_label(r, &e->tid, &tid));
  EARL_TRY(earl_intern(&r->labels, text, size, &title));
  return earl_map_put(&r->titles, pid, tid, title);
}

earl_error *earl_recording_add(earl_recording *r, earl_json_event *e) {
  switch (e->phase) {
  case 'X':
  case 'B':
    return add_slice(r, e);
  case 'E':
    return end_slice(r, e);
  case 's':
  case 'f':
    return add_flow(r, e);
  case 'M':
    return add_title(r, e);
  default:
    return NULL;
  }
}

void earl_json_event_free(earl_json_event *e) {
  earl_chars *all[] = {&e->name, &e->category, &e->pid, &e->tid, &e->arguments, &e->scratch};
  for (size_t i = 0; i < EARL_COUNT(all); i++) earl_vec_free(all[i]);
  earl_map_free(&e->tracks);
}
