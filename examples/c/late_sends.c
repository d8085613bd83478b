/* Walks the links of a trace: finds the receive that waited longest for its send, and shows what
 * both sides were doing.
 *
 *    cc late_sends.c $(pkg-config --cflags --libs earl) -o late_sends
 *    ./late_sends TRACE
 */
#include <earl/earl.h>
#include <stdio.h>
#include <stdlib.h>

enum { BATCH = 512, DEEPEST = 64 };

static void check(earl_error *error) {
  if (!error) return;
  fprintf(stderr, "late_sends: %s\n", earl_error_message(error));
  earl_error_destroy(error);
  exit(1);
}

static earl_field *compile(earl_scope scope, const char *path) {
  earl_field *field = NULL;
  check(earl_field_create(earl_type_find("message"), path, &field));
  check(earl_field_prepare(field, scope));
  return field;
}

/* The message whose send began longest after the call that receives it, or EARL_NIL. */
static earl_id find_latest(earl_scope scope, int64_t *delay) {
  earl_field *sent = compile(scope, "send.enter.ticks");
  earl_field *awaited = compile(scope, "recv.enter.ticks");
  earl_selection *messages = NULL;
  earl_listing *listing = NULL;
  check(earl_selection_create(scope, "message", &messages));
  check(earl_listing_create(messages, &listing));

  earl_id latest = EARL_NIL;
  const earl_id *ids = NULL;
  for (size_t left = 0, count = 0;; ids += count, left -= count) {
    if (!left) check(earl_listing_next(listing, &ids, &left));
    if (!left) break;
    int64_t from[BATCH], to[BATCH];
    count = left < BATCH ? left : BATCH;
    earl_field_read(awaited, scope, ids, count, from);
    earl_field_read(sent, scope, ids, count, to);
    for (size_t i = 0; i < count; i++) {
      /* A record outside every region has no Enter. */
      if (from[i] == EARL_NIL || to[i] == EARL_NIL || to[i] - from[i] <= *delay) continue;
      *delay = to[i] - from[i];
      latest = ids[i];
    }
  }
  earl_listing_destroy(listing);
  earl_selection_destroy(messages);
  earl_field_destroy(awaited);
  earl_field_destroy(sent);
  return latest;
}

static void show(earl_scope scope, const char *label, const earl_type *type, earl_id id) {
  char text[EARL_DESCRIPTION_SIZE];
  earl_describe(scope, type, id, text, sizeof text);
  printf("%s%s\n", label, text);
}

/* Shows one end of the message, and the calls around it. */
static void show_end(earl_scope scope, earl_id message, const char *end) {
  earl_value event;
  check(earl_get(scope, earl_type_find("message"), message, end, &event));
  show(scope, "", event.target, event.cell);
  earl_id enters[DEEPEST];
  size_t depth = earl_event_stack(scope.trace, event.cell, DEEPEST, enters);
  while (depth && depth <= DEEPEST) show(scope, "  ", earl_type_find("visit"), enters[--depth]);
}

int main(int argc, char **argv) {
  if (argc != 2) return fputs("usage: late_sends TRACE\n", stderr), 2;
  earl_trace *trace = NULL;
  check(earl_trace_open(argv[1], NULL, &trace));
  earl_scope scope = {trace, NULL};

  int64_t delay = 0;
  earl_id message = find_latest(scope, &delay);
  if (message == EARL_NIL) {
    puts("No send is late.");
  } else {
    printf("The latest send is %.6f s late.\n", (double)delay / earl_trace_resolution(trace));
    show_end(scope, message, "send");
    show_end(scope, message, "recv");
  }
  earl_trace_close(trace);
  return 0;
}
