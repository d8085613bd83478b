/* The types and units of an expression's parts, and the operations that each operator needs. */
#pragma once

#include "query/expression.h"

/** A part whose operations have been laid out. */
typedef struct {
  unsigned slot;
  earl_cell_type type; /* 0 for the constant nil, which fits any. */
  const earl_type *target;
  const char *unit;
  size_t op; /* If it is one field or constant: its operation's number, from 1. */
} earl_operand;

/** Appends an operation, and takes over what that owns even if this fails. */
EARL_NODISCARD earl_error *earl_expression_add(earl_expression *expression, earl_op op);

/** Applies an operator to `operands`, which lie in neighbouring slots, and leaves the outcome in
 *  the first. `name` is for messages. Errors: EARL_ERR_ARGUMENT if their types do not fit. */
EARL_NODISCARD earl_error *earl_expression_apply(earl_expression *expression, const char *name,
                                                 earl_opcode code, earl_comparison how,
                                                 earl_operand *operands);
