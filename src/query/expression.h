/* Expressions over fields. The parser checks their types and lays them out as operations on a stack
 * of slots, each of which holds the cells of many objects. So every operation is one tight loop. */
#pragma once

#include "query/names.h"

typedef enum {
  EARL_OP_FIELD,
  EARL_OP_CONSTANT,
  /* These change one slot. */
  EARL_OP_MEMBER,
  EARL_OP_TO_NUMBER,
  EARL_OP_NEGATE,
  EARL_OP_ABS,
  EARL_OP_FLOOR,
  EARL_OP_SQRT,
  EARL_OP_NOT,
  EARL_OP_IS_NIL,
  /* These take in the next slot too, */
  EARL_OP_ADD,
  EARL_OP_SUBTRACT,
  EARL_OP_MULTIPLY,
  EARL_OP_DIVIDE,
  EARL_OP_QUOTIENT,
  EARL_OP_REMAINDER,
  EARL_OP_MIN,
  EARL_OP_MAX,
  EARL_OP_COMPARE,
  EARL_OP_AND,
  EARL_OP_OR,
  EARL_OP_COALESCE,
  /* and this the next two. */
  EARL_OP_IF
} earl_opcode;

typedef struct {
  earl_opcode code;
  unsigned slot;
  earl_cell_type type; /* Of the operands. */
  earl_comparison how;
  int64_t constant;
  const earl_field *member; /* To read; for a constant, one that must have it among its choices. */
  earl_field *field;        /* Owned, like `text`. */
  char *text;
} earl_op;

typedef struct earl_expression {
  EARL_VEC(earl_op) ops;
  unsigned slots;
} earl_expression;

/** Whether text is a chain of members, and no more. */
bool earl_is_chain(const char *text);

/** Fills `*member`, whose `expression` the caller then owns. */
EARL_NODISCARD earl_error *earl_expression_parse(earl_namespace names, const earl_type *type,
                                                 const char *text, earl_field *member);

/** Accepts NULL. */
void earl_expression_destroy(earl_expression *expression);

EARL_NODISCARD earl_error *earl_expression_prepare(const earl_expression *expression,
                                                   earl_scope scope);

earl_read_fn earl_expression_read;

/** Whether `order`, which is -1, 0 or 1, satisfies a comparison. */
static inline bool earl_order_holds(earl_comparison how, int order) {
  static const uint8_t accepted[] = {
      [EARL_EQ] = 2, [EARL_NE] = 5, [EARL_LT] = 1, [EARL_LE] = 3, [EARL_GT] = 4, [EARL_GE] = 6};
  return accepted[how] >> (order + 1) & 1;
}

/** Errors: EARL_ERR_ARGUMENT, with the nearest, unless `text` is among the member's choices. */
EARL_NODISCARD earl_error *earl_choice_check(const earl_field *member, earl_scope scope,
                                             const char *text);
