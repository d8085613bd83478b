/* Follows the JSON's tokens through the header, the events and their arguments. */
#include "kineto/arguments.h"
#include "kineto/event.h"
#include "kineto/json.h"

/* What a value is, by its place. The first few hold further values. */
typedef enum {
  SKIPPED,
  ROOT,
  EVENTS,
  EVENT,
  ARGUMENTS,
  ARGUMENT,
  NESTED, /* Within an argument. */
  DISTRIBUTED,
  GROUPS,
  GROUP,
  GROUP_RANKS,

  GROUP_RANK,
  GROUP_NAME,
  RANK,
  WORLD_SIZE,
  BASE,
  HOST,
  PHASE,
  NAME,
  CATEGORY,
  PID,
  TID,
  TICKS,
  DURATION,
  ID,
  CORRELATION,
  EVENT_RANK
} place;

typedef struct {
  earl_json_state state;
  earl_recording *recording;
  earl_json_event event;
  place next; /* Of the value that comes next. */
  unsigned depth;
  struct {
    place own, items; /* `items` is SKIPPED in an object, whose keys decide. */
    bool is_list;
  } open[EARL_JSON_MOST_DEPTH + 1];
  size_t argument_start;
  bool needs_comma;
} parser;

static void release(parser *p) { earl_json_event_free(&p->event); }

#define KEY(word) earl_text_is(key, size, word)

static inline place place_in_event(const char *key, size_t size) {
  if (KEY("ph")) return PHASE;
  if (KEY("ts")) return TICKS;
  if (KEY("id")) return ID;
  if (KEY("cat")) return CATEGORY;
  if (KEY("pid")) return PID;
  if (KEY("tid")) return TID;
  if (KEY("dur")) return DURATION;
  if (KEY("name")) return NAME;
  return KEY("args") ? ARGUMENTS : SKIPPED;
}

/* Serial numbers would keep slices from sharing their arguments. Links take their place. */
static inline place place_in_arguments(const char *key, size_t size) {
  if (KEY("correlation")) return CORRELATION;
  if (KEY("rank")) return EVENT_RANK;
  const bool is_serial = KEY("External id") || KEY("Ev Idx") || KEY("Record function id") ||
                         KEY("Sequence number") || KEY("Python id") || KEY("Python parent id") ||
                         KEY("external id") || KEY("external ts") || KEY("correlation_raw") ||
                         KEY("pid_raw") || KEY("id_raw");
  return is_serial ? SKIPPED : ARGUMENT;
}

static place place_in_header(place object, const char *key, size_t size) {
  if (object == ROOT && KEY("traceEvents")) return EVENTS;
  if (object == ROOT && KEY("distributedInfo")) return DISTRIBUTED;
  if (object == ROOT && KEY("baseTimeNanoseconds")) return BASE;
  if (object == ROOT && KEY("host_name")) return HOST;
  if (object == DISTRIBUTED && KEY("rank")) return RANK;
  if (object == DISTRIBUTED && KEY("world_size")) return WORLD_SIZE;
  if (object == DISTRIBUTED && KEY("pg_config")) return GROUPS;
  if (object == GROUP && KEY("pg_name")) return GROUP_NAME;
  return object == GROUP && KEY("ranks") ? GROUP_RANKS : SKIPPED;
}

/* Arguments */

static inline earl_error *write_text(parser *p, const char *text, size_t size) {
  if (p->event.arguments.count + size > EARL_JSON_MOST_BYTES) return earl_json_too_long();
  return earl_chars_add(&p->event.arguments, text, size);
}

/* Only after write_text(), which leaves the room. */
static inline void write_byte(parser *p, char byte) {
  p->event.arguments.at[p->event.arguments.count++] = byte;
}

static inline earl_error *write_comma(parser *p) {
  const bool is_needed = p->needs_comma;
  p->needs_comma = true;
  return write_text(p, ", ", is_needed ? 2 : 0);
}

static earl_error *write_quoted(parser *p, const char *text, size_t size) {
  write_byte(p, '"');
  for (const char *end = text + size, *at = text;; text = at++) {
    while (at < end && *at != '"' && *at != '\\') at++;
    EARL_TRY(write_text(p, text, (size_t)(at - text)));
    write_byte(p, at == end ? '"' : '\\');
    if (at == end) return NULL;
  }
}

static inline earl_error *start_argument(parser *p, const char *key, size_t size) {
  p->argument_start = p->event.arguments.count;
  EARL_TRY(earl_vec_push(&p->event.arguments, EARL_ARGUMENT_STRING));
  EARL_TRY(write_text(p, key, size));
  write_byte(p, '\0');
  p->needs_comma = false;
  return NULL;
}

/* Values */

static inline earl_error *set_text(earl_chars *to, const char *text, size_t size) {
  to->count = 0;
  return earl_chars_add(to, text, size);
}

static inline earl_error *set_time(int64_t *to, const char *text, size_t size, int decimals) {
  if (earl_json_decimal(text, size, decimals, to)) return NULL;
  return earl_error_create(EARL_ERR_FORMAT, "'%.*s' is no time within 2^62 nanoseconds",
                           (int)earl_min(40, (int64_t)size), text);
}

static inline int64_t number_or_nil(const char *text, size_t size) {
  int64_t number = 0;
  return earl_json_decimal(text, size, 0, &number) ? number : EARL_NIL;
}

static uint32_t rank_or_none(const char *text, size_t size) {
  const int64_t number = number_or_nil(text, size);
  return number >= 0 && number < INT32_MAX ? (uint32_t)number : EARL_NONE;
}

static earl_error *take_header(earl_recording *r, place where, const char *text, size_t size) {
  switch (where) {
  case ROOT:
    return earl_error_create(EARL_ERR_FORMAT, "a trace is an object or a list");
  case EVENTS:
    return earl_error_create(EARL_ERR_FORMAT, "traceEvents is not a list");
  case EVENT:
    return earl_error_create(EARL_ERR_FORMAT, "an event is not an object");
  case BASE:
    return set_time(&r->base, text, size, 0);
  case HOST:
    return earl_intern(&r->labels, text, size, &r->host);
  case RANK:
    return r->rank = rank_or_none(text, size), NULL;
  case WORLD_SIZE:
    return r->world_size = rank_or_none(text, size) == EARL_NONE ? 0 : rank_or_none(text, size),
           NULL;
  case GROUP_NAME:
    return earl_intern(&r->labels, text, size, &r->groups.at[r->groups.count - 1].name);
  case GROUP_RANK:
    EARL_TRY(earl_vec_push(&r->group_ranks, rank_or_none(text, size)));
    return r->groups.at[r->groups.count - 1].count++, NULL;
  default:
    return NULL;
  }
}

typedef enum { STRING, NUMBER, WORD } token;

EARL_INLINE earl_error *take_value(parser *p, token type, const char *text, size_t size) {
  earl_json_event *e = &p->event;
  if (size > EARL_JSON_MOST_BYTES) return earl_json_too_long();
  switch (p->next) {
  case SKIPPED:
    return NULL;
  case PHASE:
    return e->phase = (char)(size == 1 ? *text : 0), NULL;
  case NAME:
    return set_text(&e->name, text, size);
  case CATEGORY:
    return set_text(&e->category, text, size);
  case PID:
    return set_text(&e->pid, text, size);
  case TID:
    return set_text(&e->tid, text, size);
  case TICKS:
    return type == WORD ? NULL : set_time(&e->ticks, text, size, 3);
  case DURATION:
    return type == WORD ? NULL : set_time(&e->duration, text, size, 3);
  case ID:
    return e->id = number_or_nil(text, size), NULL;
  case CORRELATION:
    return e->correlation = number_or_nil(text, size), NULL;
  case EVENT_RANK:
    return e->rank = number_or_nil(text, size), NULL;
  case ARGUMENT:
    if (type == NUMBER) e->arguments.at[p->argument_start] = EARL_ARGUMENT_NUMBER;
    EARL_TRY(write_text(p, text, size));
    return write_byte(p, '\0'), NULL;
  case NESTED:
    EARL_TRY(write_comma(p));
    return type == STRING ? write_quoted(p, text, size) : write_text(p, text, size);
  default:
    return type == WORD && p->next > EVENT ? NULL : take_header(p->recording, p->next, text, size);
  }
}

static inline earl_error *take_key(parser *p, const char *key, size_t size) {
  const place object = p->open[p->depth].own;
  if (object == EVENT) return p->next = place_in_event(key, size), NULL;
  if (object == ARGUMENTS) {
    p->next = place_in_arguments(key, size);
    return p->next == ARGUMENT ? start_argument(p, key, size) : NULL;
  }
  if (object != ARGUMENT && object != NESTED)
    return p->next = place_in_header(object, key, size), NULL;
  p->next = NESTED;
  EARL_TRY(write_comma(p));
  EARL_TRY(write_quoted(p, key, size));
  p->needs_comma = false;
  return write_text(p, ": ", 2);
}

static inline void clear_event(earl_json_event *e) {
  e->phase = 0;
  e->name.count = e->category.count = e->pid.count = e->tid.count = e->arguments.count = 0;
  e->ticks = e->duration = e->id = e->correlation = e->rank = EARL_NIL;
}

EARL_INLINE earl_error *open_value(parser *p, bool is_list) {
  earl_recording *r = p->recording;
  if (p->depth == EARL_JSON_MOST_DEPTH)
    return earl_error_create(EARL_ERR_LIMIT, "it nests deeper than the limit of %d",
                             EARL_JSON_MOST_DEPTH);
  place own = p->next == ROOT && is_list ? EVENTS : p->next, items = SKIPPED;
  if (own == ARGUMENT || own == NESTED) {
    EARL_TRY(write_comma(p));
    write_byte(p, is_list ? '[' : '{');
    p->needs_comma = false;
    items = NESTED;
  } else if (own == EVENT || own == EVENTS) {
    if (is_list != (own == EVENTS)) return take_header(r, own, "", 0);
    if (own == EVENTS) items = EVENT;
    clear_event(&p->event);
    r->is_trace = true;
  } else if (own > GROUP_RANKS || is_list != (own == GROUPS || own == GROUP_RANKS)) {
    own = SKIPPED;
  } else if (own == GROUP) {
    EARL_TRY(earl_vec_push(&r->groups,
                           ((earl_listed_group){EARL_NONE, (uint32_t)r->group_ranks.count, 0})));
  } else if (is_list) {
    items = own == GROUPS ? GROUP : GROUP_RANK;
  }
  p->depth++;
  p->open[p->depth].own = own;
  p->open[p->depth].items = p->next = items;
  p->open[p->depth].is_list = is_list;
  p->state.may_end = false;
  return NULL;
}

static inline earl_error *close_value(parser *p) {
  const __auto_type closed = p->open[p->depth--];
  p->next = p->open[p->depth].items;
  /* The format lets a writer leave out the end of a bare list. */
  p->state.may_end = p->depth == 1 && closed.own == EVENT;
  if (closed.own == EVENT) return earl_recording_add(p->recording, &p->event);
  if (closed.own != ARGUMENT && closed.own != NESTED) return NULL;
  EARL_TRY(write_text(p, closed.is_list ? "]" : "}", 1));
  if (closed.own == ARGUMENT) write_byte(p, '\0');
  p->needs_comma = true;
  return NULL;
}

/* yajl's callbacks */

static inline int proceed(parser *p, earl_error *error) {
  p->state.tokens++;
  p->state.error = error;
  return !error;
}

static int on_word(parser *p, const char *word) {
  return proceed(p, take_value(p, WORD, word, strlen(word)));
}
static int on_null(void *p) { return on_word(p, "null"); }
static int on_boolean(void *p, int value) { return on_word(p, value ? "true" : "false"); }
static int on_number(void *p, const char *text, size_t size) {
  return proceed(p, take_value(p, NUMBER, text, size));
}
static int on_string(void *p, const unsigned char *text, size_t size) {
  return proceed(p, take_value(p, STRING, (const char *)text, size));
}
static int on_key(void *p, const unsigned char *text, size_t size) {
  return proceed(p, take_key(p, (const char *)text, size));
}
static int on_object(void *p) { return proceed(p, open_value(p, false)); }
static int on_list(void *p) { return proceed(p, open_value(p, true)); }
static int on_end(void *p) { return proceed(p, close_value(p)); }

earl_error *earl_recording_parse(earl_recording *recording, earl_worker *worker) {
  static const yajl_callbacks callbacks = {on_null,   on_boolean, NULL,      NULL,
                                           on_number, on_string,  on_object, on_key,
                                           on_end,    on_list,    on_end};
  EARL_CLEANUP(release) parser p = {.recording = recording, .next = ROOT};
  return earl_json_stream(recording->path, &callbacks, &p.state, worker);
}
