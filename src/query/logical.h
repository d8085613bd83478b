/* Logical time: the members `logical_time` and `lateness` of an event. */
#pragma once

#include "query/type.h"

EARL_NODISCARD earl_error *earl_logical_prepare(earl_scope scope);

earl_read_fn earl_read_logical_time, earl_read_lateness;
