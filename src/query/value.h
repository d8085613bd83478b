/* Values whose type is only known from the trace: attributes, properties and counters. */
#pragma once

#include "query/type.h"
#include "store/split.h"

/** The value of `bits`, which are of one of OTF2's types. */
earl_value earl_typed_value(const earl_trace *trace, uint64_t type, uint64_t bits);

/** The value at `index` of a Metric record, as an integer or a number. */
earl_value earl_metric_record_value(const earl_trace *trace, const earl_location *l, uint32_t event,
                                    size_t index);

/** The COUNTER index of that value in the records of the metric with this id, or EARL_NONE. */
uint32_t earl_metric_counter(const earl_definitions *defs, uint64_t metric, size_t index);

/* The members that take a name in brackets. */
earl_read_fn earl_read_attribute, earl_read_counter, earl_read_inclusive, earl_read_exclusive;
EARL_NODISCARD earl_error *earl_counters_prepare(earl_scope scope);

/** Finds the events in a range that are records of a METRIC index, once the counters are prepared.
 *  False if the location has none at all. */
bool earl_metric_records(const earl_trace *trace, earl_range range, uint32_t metric,
                         const uint32_t **first, const uint32_t **end);
