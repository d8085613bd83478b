/* The regions that are open at an event. */
#include "link/relations.h"
#include "query/team.h"
#include "query/type.h"

#include <earl/event.h>

/* Adds, innermost first, the Enters that are open after `event` and lie at or after `floor`. */
static void add_open(const earl_trace *trace, earl_id event, uint32_t floor, earl_list *list) {
  const earl_location *l = earl_location_of(trace, event);
  for (uint32_t enter = earl_open_after(l, earl_id_index(event));
       enter != EARL_NONE && enter >= floor; enter = earl_caller_of(l, enter))
    earl_list_add(list, earl_id_make(earl_id_location(event), enter));
}

static size_t reverse(const earl_list *list) {
  for (size_t i = 0; list->count <= list->capacity && i < list->count / 2; i++) {
    earl_id swapped = list->cells[i];
    list->cells[i] = list->cells[list->count - 1 - i];
    list->cells[list->count - 1 - i] = swapped;
  }
  return list->count;
}

size_t earl_event_stack(const earl_trace *trace, earl_id event, size_t capacity, earl_id *enters) {
  earl_list list = {enters, capacity, 0};
  add_open(trace, event, 0, &list);
  return reverse(&list);
}

/* The fork or the creation on another location that the work at `event` stems from, or EARL_NIL.
 * `*begin` is where that work begins. */
static earl_id origin_of(const earl_trace *trace, earl_id event, uint32_t *begin) {
  const earl_location *l = earl_location_of(trace, event);
  uint32_t location = earl_id_location(event), index = earl_id_index(event);
  for (earl_id part = earl_team_around(trace, event); part != EARL_NIL;) {
    const earl_team_part *own = earl_team_at(trace, part);
    if (own->master != part && own->master != EARL_NIL && index < own->end) {
      *begin = own->begin;
      return earl_team_fork(trace, part);
    }
    part = earl_id_or_nil(location, own->outer);
  }
  /* A created thread's base is set by its ThreadBegin, until the ThreadEnd or a team sets another.
   */
  for (uint32_t row = earl_rows_before(&l->bases, index + 1); row--;) {
    uint32_t start = l->bases.at[row].event, node = l->bases.at[row].value;
    if (l->kind.at[start] == EARL_KIND_THREAD_BEGIN) {
      *begin = start;
      return earl_related(trace, earl_id_make(location, start), EARL_LINK_CREATION);
    }
    if (node == EARL_NONE || l->nodes.at[node].type == EARL_NODE_PROGRAM) break;
  }
  return EARL_NIL;
}

size_t earl_event_inherited_stack(const earl_trace *trace, earl_id event, size_t capacity,
                                  earl_id *enters) {
  earl_list list = {enters, capacity, 0};
  /* Only a damaged trace leads through more origins than it has locations. */
  for (size_t hops = 0; event != EARL_NIL && hops < trace->locations.count; hops++) {
    uint32_t begin = 0;
    earl_id origin = origin_of(trace, event, &begin);
    add_open(trace, event, origin == EARL_NIL ? 0 : begin, &list);
    event = origin;
  }
  return reverse(&list);
}
