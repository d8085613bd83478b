/* Finds the call of a one-sided epoch that waits for a lock or for a post. An implementation may
 * block in any of them. */
#include "graph/infer.h"

typedef struct {
  const earl_location *l;
  int64_t from, to; /* The source happens at some time between these. */
  uint32_t record;
  int64_t longest;
} choice;

/* The call that waits is the one that has lasted longest when the source comes. */
static void consider(choice *c, uint32_t record) {
  const uint32_t enter = c->l->link.at[record];
  if (enter == EARL_NONE) return;
  const int64_t left = earl_ticks(c->l, earl_end_of(c->l, enter)),
                waited = earl_min(left, c->to) - earl_ticks(c->l, enter);
  if (left < c->from || waited <= c->longest) return;
  c->record = record;
  c->longest = waited;
}

static earl_id call_of(const earl_trace *trace, earl_id record) {
  const uint32_t enter = earl_enter_of(earl_location_of(trace, record), earl_id_index(record));
  return enter == EARL_NONE ? record : earl_id_make(earl_id_location(record), enter);
}

/* Returns the record, among those of the epoch that `opening` opens, whose call waits; or
 * EARL_NONE. */
static uint32_t blocked_record(const earl_finder *f, uint32_t opening, int64_t from, int64_t to) {
  choice c = {f->l, from, to, EARL_NONE, 0};
  const earl_id id = earl_id_make(f->location, opening),
                closing = earl_related(f->trace, id, EARL_LINK_EPOCH_END);
  consider(&c, opening);
  size_t count = 0;
  const earl_link *transfers = earl_links_from(f->trace, id, EARL_LINK_TRANSFER, &count);
  for (size_t i = 0; i < count; i++)
    if (earl_id_location(transfers[i].target) == f->location)
      consider(&c, earl_id_index(transfers[i].target));
  if (closing != EARL_NIL && earl_id_location(closing) == f->location)
    consider(&c, earl_id_index(closing));
  return c.record;
}

/* A lock is handed over within the call that releases it, and so perhaps before that call's record.
 */
static earl_error *link_holder(earl_finder *f, const earl_link *link) {
  const int64_t released = earl_ticks_of(f->trace, link->target),
                from = earl_ticks_of(f->trace, call_of(f->trace, link->target));
  const uint32_t record = blocked_record(f, link->event, from, released);
  if (record != EARL_NONE) return earl_found(f, record, EARL_LINK_AWAITED, link->target);
  return released <= earl_ticks(f->l, link->event)
             ? earl_found(f, link->event, EARL_LINK_NEEDS, link->target)
             : NULL;
}

/* Of two partners, the start needs the post and the wait needs the complete. */
static earl_error *link_partners(earl_finder *f, const earl_link *links, size_t count) {
  const earl_trace *trace = f->trace;
  const uint32_t event = links->event, call = earl_roles_around(trace, f->l, event).call;
  if (call != EARL_CALL_WINDOW_START && call != EARL_CALL_WINDOW_WAIT &&
      call != EARL_CALL_WINDOW_TEST)
    return NULL;
  const earl_link *last = links;
  for (const earl_link *link = links; link < links + count; link++)
    if (earl_ticks_of(trace, call_of(trace, link->target)) >
        earl_ticks_of(trace, call_of(trace, last->target)))
      last = link;
  const int64_t came = earl_ticks_of(trace, call_of(trace, last->target));
  const uint32_t record =
      call == EARL_CALL_WINDOW_START ? blocked_record(f, event, came, came) : event;
  const uint32_t needy = record == EARL_NONE ? event : record;
  const int64_t left = earl_ticks(
      f->l, f->l->link.at[needy] == EARL_NONE ? needy : earl_end_of(f->l, f->l->link.at[needy]));
  for (const earl_link *link = links; link < links + count; link++) {
    const bool is_awaited = link == last && record != EARL_NONE;
    if (is_awaited || earl_ticks_of(trace, link->target) <= left)
      EARL_TRY(
          earl_found(f, needy, is_awaited ? EARL_LINK_AWAITED : EARL_LINK_NEEDS, link->target));
  }
  return NULL;
}

earl_error *earl_infer_epochs(earl_finder *f) {
  const earl_location *l = f->l;
  if (!earl_kind_count(l, EARL_KIND_RMA_GROUP_SYNC) &&
      !earl_kind_count(l, EARL_KIND_RMA_RELEASE_LOCK))
    return NULL;
  for (size_t row = 0, count = 1; row < l->links.count; row += count) {
    EARL_POLL_ROW(f->worker, row, l->links.count);
    const earl_link *link = &l->links.at[row];
    const unsigned kind = l->kind.at[link->event];
    for (count = 1; row + count < l->links.count && link[count].event == link->event &&
                    link[count].relation == link->relation;)
      count++;
    if (link->relation == EARL_LINK_PARTNER) EARL_TRY(link_partners(f, link, count));
    if (link->relation == EARL_LINK_PREVIOUS_HOLDER &&
        (kind == EARL_KIND_RMA_REQUEST_LOCK || kind == EARL_KIND_RMA_ACQUIRE_LOCK))
      EARL_TRY(link_holder(f, link));
  }
  return NULL;
}
