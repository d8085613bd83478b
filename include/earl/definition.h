/* What a trace says about itself, beyond the members of its definitions and of the type "trace". */
#ifndef EARL_DEFINITION_H
#define EARL_DEFINITION_H

#include <earl/object.h>

/** The first definition of `type` whose "name" equals `name`, or EARL_NIL. */
EARL_API earl_id earl_definition_find(const earl_trace *trace, const earl_type *type,
                                      const char *name);

/** The location of a communicator's rank, or EARL_NIL; also for a self communicator. An
 *  intercommunicator's second group follows its first. */
EARL_API earl_id earl_communicator_location(const earl_trace *trace, earl_id communicator,
                                            int64_t rank);

/** The rank of a location, or else of its process, in a communicator; or EARL_NIL. */
EARL_API int64_t earl_communicator_rank(const earl_trace *trace, earl_id communicator,
                                        earl_id location);

/** Reads the value of an object of the type "property", and the definition that it is attached to.
 */
EARL_API void earl_property_read(const earl_trace *trace, earl_id property, earl_value *owner,
                                 earl_value *value);

/** The number of events of a kind or family, or -1 if the name is neither. */
EARL_API int64_t earl_trace_kind_count(const earl_trace *trace, const char *name);

#endif
