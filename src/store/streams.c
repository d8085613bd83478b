#include "store/streams.h"

/* A stream does one thing at a time, so the next completion is that of the transfer. */
static uint32_t completion_after(const earl_location *l, uint32_t event) {
  while (++event < earl_event_count(l)) {
    const unsigned kind = l->kind.at[event];
    if (kind == EARL_KIND_RMA_OP_COMPLETE_BLOCKING ||
        kind == EARL_KIND_RMA_OP_COMPLETE_NON_BLOCKING)
      return event;
    if (kind == EARL_KIND_RMA_PUT || kind == EARL_KIND_RMA_GET) break;
  }
  return EARL_NONE;
}

bool earl_command_next(const earl_trace *trace, uint32_t location, earl_command *command) {
  const earl_location *l = &trace->locations.at[location];
  for (uint32_t event = command->next; event < earl_event_count(l); event++) {
    const unsigned kind = l->kind.at[event];
    if (kind == EARL_KIND_RMA_PUT || kind == EARL_KIND_RMA_GET) {
      const uint32_t end = completion_after(l, event);
      if (end == EARL_NONE) continue;
      *command = (earl_command){event, end, EARL_COMMAND_COPY, event + 1};
      return true;
    }
    if (!earl_kind_is_enter(kind)) continue;
    const earl_roles roles = earl_node_roles(trace, l, l->data.at[event]);
    if (roles.call == EARL_CALL_FRAME || roles.use >= EARL_USE_IDLE) continue;
    *command = (earl_command){event, earl_end_of(l, event), EARL_COMMAND_KERNEL,
                              earl_end_of(l, event) + 1};
    if (roles.use == EARL_USE_COMMUNICATION)
      command->kind =
          roles.call == EARL_CALL_TRANSFER ? EARL_COMMAND_COPY : EARL_COMMAND_COLLECTIVE;
    return true;
  }
  return false;
}

size_t earl_periods_over(const earl_periods *periods, int64_t ticks) {
  size_t low = 0, high = periods->count;
  while (low < high) {
    const size_t middle = low + (high - low) / 2;
    if (periods->at[middle].to <= ticks) low = middle + 1;
    else high = middle;
  }
  return low;
}

int64_t earl_periods_cover(const earl_periods *periods, int64_t from, int64_t to) {
  int64_t sum = 0;
  for (size_t i = earl_periods_over(periods, from); i < periods->count && periods->at[i].from < to;
       i++)
    sum += earl_min(to, periods->at[i].to) - earl_max(from, periods->at[i].from);
  return sum;
}

uint32_t earl_command_before(const earl_trace *trace, uint32_t location, uint32_t event) {
  const earl_location *l = &trace->locations.at[location];
  while (event--) {
    const unsigned kind = l->kind.at[event];
    if (kind >= EARL_KIND_RMA_PUT && kind <= EARL_KIND_RMA_OP_COMPLETE_REMOTE) break;
    if (!earl_kind_is_enter(kind) && !earl_kind_is_leave(kind)) continue;
    const earl_roles roles = earl_roles_around(trace, l, event);
    if (roles.call != EARL_CALL_FRAME && roles.use < EARL_USE_IDLE) break;
  }
  return event;
}

/* There is room for it. */
static inline void append(earl_periods *periods, earl_period added) {
  earl_period *last = periods->count ? &periods->at[periods->count - 1] : NULL;
  if (last && last->to >= added.from) last->to = earl_max(last->to, added.to);
  else periods->at[periods->count++] = added; // NOLINT(clang-analyzer-core.NullDereference)
}

static earl_error *list_periods(const earl_trace *trace, uint32_t stream, unsigned kinds,
                                earl_periods *ret) {
  const earl_location *l = &trace->locations.at[stream];
  for (earl_command c = {0}; earl_command_next(trace, stream, &c);) {
    if (!(kinds >> c.kind & 1)) continue;
    EARL_TRY(earl_vec_reserve(ret, 1));
    append(ret, (earl_period){earl_ticks(l, c.begin), earl_ticks(l, c.end)});
  }
  return NULL;
}

earl_error *earl_busy_periods(const earl_trace *trace, const uint32_t *streams, size_t count,
                              unsigned kinds, earl_periods *ret) {
  if (count < 2) return count ? list_periods(trace, *streams, kinds, ret) : NULL;
  EARL_CLEANUP(earl_vec_free) earl_periods left = {.space = ret->space};
  EARL_CLEANUP(earl_vec_free) earl_periods right = {.space = ret->space};
  EARL_TRY(earl_busy_periods(trace, streams, count / 2, kinds, &left));
  EARL_TRY(earl_busy_periods(trace, streams + count / 2, count - count / 2, kinds, &right));
  if (!left.count && !right.count) return NULL;
  EARL_TRY(earl_vec_reserve(ret, left.count + right.count));
  for (size_t i = 0, j = 0; i < left.count || j < right.count;) {
    const bool is_left =
        j == right.count || (i < left.count && left.at[i].from <= right.at[j].from);
    append(ret, is_left ? left.at[i++] : right.at[j++]);
  }
  return NULL;
}
