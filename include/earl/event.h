/* Events in time order, what they carry, and the state of the program at any of them. Links between
 * events are members; see earl/object.h. Every `event` must be an id that earl_type_has() accepts.
 * Threads: any, for all of these. The first call of some builds an index, on the trace's threads.
 */
#ifndef EARL_EVENT_H
#define EARL_EVENT_H

#include <earl/object.h>

/** Finds the event at `position`, from 1, in the order of time, then location, then recording.
 *  Errors: EARL_ERR_ARGUMENT unless it is from 1 to earl_trace_event_count(). */
EARL_API EARL_NODISCARD earl_error *earl_event_at(const earl_trace *trace, uint64_t position,
                                                  earl_id *ret);

/** Finds the position of an event in that order; the member "pos" does it for many. */
EARL_API EARL_NODISCARD earl_error *earl_event_position(const earl_trace *trace, earl_id event,
                                                        uint64_t *ret);

/** The timestamp nearest to `seconds` after the first event. `seconds` must not be NaN. */
EARL_API int64_t earl_trace_ticks_at(const earl_trace *trace, double seconds);

/** The last event at or before a timestamp, on a location or on EARL_EVERY; or EARL_NIL. The state
 *  at a time is the state after that event. */
EARL_API earl_id earl_event_before(const earl_trace *trace, uint32_t location, int64_t ticks);

/** The first event at or after a timestamp, on a location or on EARL_EVERY; or EARL_NIL. */
EARL_API earl_id earl_event_after(const earl_trace *trace, uint32_t location, int64_t ticks);

/** Tells whether an event is of a kind, such as "mpi_isend", or of a family, such as "send".
 *  Errors: EARL_ERR_ARGUMENT for an unknown name, with the nearest one. */
EARL_API EARL_NODISCARD earl_error *earl_event_is(const earl_trace *trace, earl_id event,
                                                  const char *name, bool *ret);

/** The name of the family of kinds at `index`, from 0, or NULL past the last. */
EARL_API const char *earl_family_at(size_t index);

/** The name of the kind of event at `index`, from 0, or NULL past the last. */
EARL_API const char *earl_kind_at(size_t index);

/** The member for the field at `index`, from 0, of the event's own record; or NULL past the last.
 */
EARL_API const earl_field *earl_event_field(const earl_trace *trace, earl_id event, size_t index);

/** Reads the event's attribute at `index`, from 0: its object of the type "attribute", or EARL_NIL
 *  if that is undefined, and its value. False past the last. */
EARL_API bool earl_event_attribute(const earl_trace *trace, earl_id event, size_t index,
                                   earl_id *attribute, earl_value *value);

/** Reads the value at `index`, from 0, of a "metric" event: its object of the type "counter", or
 *  EARL_NIL if that is undefined, and the value as recorded. False past the last. */
EARL_API bool earl_event_counter(const earl_trace *trace, earl_id event, size_t index,
                                 earl_id *counter, earl_value *value);

/* State. A function that lists objects yields their number. If that exceeds `capacity`, the ids are
 * unspecified and the caller tries again with more room. */

/** Lists the Enters that are open after `event` on its location, outermost first. */
EARL_API size_t earl_event_stack(const earl_trace *trace, earl_id event, size_t capacity,
                                 earl_id *enters);

/** The same, but on a team's worker it starts with the master's inherited stack at the fork, and on
 *  a created thread with its creator's at the creation. */
EARL_API size_t earl_event_inherited_stack(const earl_trace *trace, earl_id event, size_t capacity,
                                           earl_id *enters);

/** Lists, in time order, the sends at or before `event` whose receive is after it or missing. A
 *  send that is cancelled counts until then. `sender` and `receiver` are processes, or EARL_EVERY.
 */
EARL_API EARL_NODISCARD earl_error *earl_event_queue(const earl_trace *trace, earl_id event,
                                                     uint32_t sender, uint32_t receiver,
                                                     size_t capacity, earl_id *sends,
                                                     size_t *count);

/** Lists the objects of the type "collective" that some member has begun at or before `event`, and
 *  some member ends after it; in the order of their first arrivals. */
EARL_API EARL_NODISCARD earl_error *earl_event_under_way(const earl_trace *trace, earl_id event,
                                                         size_t capacity, earl_id *collectives,
                                                         size_t *count);

/** Reads the last value of `counter` that the event's location recorded up to the event's time. Its
 *  cell is EARL_NIL if there is none. */
EARL_API EARL_NODISCARD earl_error *earl_counter_value(const earl_trace *trace, earl_id counter,
                                                       earl_id event, earl_value *ret);

/** Finds by how much that value grows from a visit's Enter to its end, or NaN if there is none. The
 *  fields "inclusive[NAME]" and "exclusive[NAME]" do it for many visits. */
EARL_API EARL_NODISCARD earl_error *earl_counter_change(const earl_trace *trace, earl_id counter,
                                                        earl_id visit, double *ret);

#endif
