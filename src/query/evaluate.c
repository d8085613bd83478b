/* Runs an expression for a batch of objects. A result that does not exist is nil: that of a missing
 * operand, of a division by zero, and an integer beyond 64 bits. */
#include "base/suggest.h"
#include "query/expression.h"

#include <math.h>

enum { LANES = 256 }; /* Objects at a time: the slots stay in the first cache. */

static inline double real(int64_t cell) {
  double value;
  memcpy(&value, &cell, sizeof value);
  return value;
}

/* Adding 0 turns -0 into 0, so that the two make one group. */
static inline int64_t real_cell(double value) {
  return isnan(value) ? EARL_NIL : earl_number_cell(value + 0.0);
}

static inline int64_t floor_cell(double value) {
  return fabs(value) < 0x1p63 ? (int64_t)floor(value) : EARL_NIL;
}

#define CHECKED(operation, x, y)                                                                   \
  ({                                                                                               \
    int64_t exact_;                                                                                \
    __builtin_##operation##_overflow(x, y, &exact_) ? EARL_NIL : exact_;                           \
  })

/* Both round towards minus infinity, as Lua's do. */
static inline int64_t quotient(int64_t x, int64_t y) {
  if (y == 0 || y == -1) return y ? CHECKED(sub, (int64_t)0, x) : EARL_NIL;
  return x / y - (x % y != 0 && (x < 0) != (y < 0));
}

static inline int64_t remainder_of(int64_t x, int64_t y) {
  if (y == 0 || y == -1) return y ? 0 : EARL_NIL;
  return x % y + (x % y != 0 && (x < 0) != (y < 0) ? y : 0);
}

static inline double real_remainder(double x, double y) {
  double rest = fmod(x, y);
  return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
}

static inline int text_order(int64_t x, int64_t y) {
  int order = x == y ? 0 : strcmp(earl_cell_string(x), earl_cell_string(y));
  return EARL_ORDER(order, 0);
}

/* Each sets every cell `x` of the slot `a`, with the cell `y` of the next slot, and returns. */
#define MAP(value)                                                                                 \
  for (size_t i = 0; i < count; i++) {                                                             \
    __attribute__((unused)) const int64_t x = a[i];                                                \
    a[i] = (value);                                                                                \
  }                                                                                                \
  return
#define y (a[LANES + i])
#define UNARY(value) MAP(x == EARL_NIL ? EARL_NIL : (value))
#define BINARY(value) MAP(x == EARL_NIL || y == EARL_NIL ? EARL_NIL : (value))

static void run_on_reals(const earl_op *op, int64_t *a, size_t count) {
  switch (op->code) {
  case EARL_OP_NEGATE:
    UNARY(real_cell(-real(x)));
  case EARL_OP_ABS:
    UNARY(real_cell(fabs(real(x))));
  case EARL_OP_FLOOR:
    UNARY(floor_cell(real(x)));
  case EARL_OP_SQRT:
    UNARY(real_cell(sqrt(real(x))));
  case EARL_OP_ADD:
    BINARY(real_cell(real(x) + real(y)));
  case EARL_OP_SUBTRACT:
    BINARY(real_cell(real(x) - real(y)));
  case EARL_OP_MULTIPLY:
    BINARY(real_cell(real(x) * real(y)));
  case EARL_OP_DIVIDE:
    BINARY(real(y) == 0 ? EARL_NIL : real_cell(real(x) / real(y)));
  case EARL_OP_QUOTIENT:
    BINARY(real(y) == 0 ? EARL_NIL : real_cell(floor(real(x) / real(y))));
  case EARL_OP_REMAINDER:
    BINARY(real_cell(real_remainder(real(x), real(y))));
  case EARL_OP_MIN:
    BINARY(real(y) < real(x) ? y : x);
  case EARL_OP_MAX:
    BINARY(real(y) > real(x) ? y : x);
  default:
    BINARY(earl_order_holds(op->how, EARL_ORDER(real(x), real(y))));
  }
}

static void run_on_integers(const earl_op *op, int64_t *a, size_t count) {
  switch (op->code) {
  case EARL_OP_NEGATE:
    UNARY(CHECKED(sub, (int64_t)0, x));
  case EARL_OP_ABS:
    UNARY(x < 0 ? CHECKED(sub, (int64_t)0, x) : x);
  case EARL_OP_ADD:
    BINARY(CHECKED(add, x, y));
  case EARL_OP_SUBTRACT:
    BINARY(CHECKED(sub, x, y));
  case EARL_OP_MULTIPLY:
    BINARY(CHECKED(mul, x, y));
  case EARL_OP_QUOTIENT:
    BINARY(quotient(x, y));
  case EARL_OP_REMAINDER:
    BINARY(remainder_of(x, y));
  case EARL_OP_MIN:
    BINARY(earl_min(x, y));
  case EARL_OP_MAX:
    BINARY(earl_max(x, y));
  default:
    BINARY(earl_order_holds(op->how, EARL_ORDER(x, y)));
  }
}

static void read_field(const earl_field *field, earl_scope scope, const earl_id *ids, int64_t *a,
                       size_t count) {
  earl_field_read(field, scope, ids, count, a);
  if (field->cell_type != EARL_CELL_NUMBER) return;
  UNARY(real_cell(real(x)));
}

static void run(const earl_op *op, earl_scope scope, const earl_id *ids, int64_t *a, size_t count) {
  switch (op->code) {
  case EARL_OP_FIELD:
    read_field(op->field, scope, ids, a, count);
    return;
  case EARL_OP_MEMBER:
    earl_field_read(op->member, scope, a, count, a);
    return;
  case EARL_OP_CONSTANT:
    for (size_t i = 0; i < count; i++) a[i] = op->constant;
    return;
  case EARL_OP_TO_NUMBER:
    UNARY(earl_number_cell(op->type == EARL_CELL_SECONDS ? earl_seconds(scope.trace, (double)x)
                                                         : (double)x));
  case EARL_OP_NOT:
    UNARY(!x);
  case EARL_OP_IS_NIL:
    MAP((x == EARL_NIL) == (op->how == EARL_EQ));
  case EARL_OP_AND:
    MAP(x == 0 || y == 0 ? 0 : x == EARL_NIL ? x : y);
  case EARL_OP_OR:
    MAP(x == 1 || y == 1 ? 1 : x == EARL_NIL ? x : y);
  case EARL_OP_COALESCE:
    MAP(x == EARL_NIL ? y : x);
  case EARL_OP_IF:
    UNARY(x ? y : a[(size_t)2 * LANES + i]);
  default:
    break;
  }
  if (op->type == EARL_CELL_STRING) {
    BINARY(earl_order_holds(op->how, text_order(x, y)));
  }
  (op->type == EARL_CELL_NUMBER ? run_on_reals : run_on_integers)(op, a, count);
}

#undef y

void earl_expression_read(const earl_field *member, earl_scope scope, const earl_id *ids,
                          size_t count, int64_t *cells) {
  const earl_expression *expression = member->expression;
  int64_t slots[expression->slots * LANES];
  for (size_t first = 0; first < count; first += LANES) {
    size_t some = count - first < LANES ? count - first : LANES;
    EARL_EACH (op, expression->ops)
      run(op, scope, ids + first, slots + (size_t)op->slot * LANES, some);
    for (size_t i = 0; i < some; i++)
      // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): an operation fills it.
      cells[first + i] = ids[first + i] == EARL_NIL ? EARL_NIL : slots[i];
  }
}

earl_error *earl_choice_check(const earl_field *member, earl_scope scope, const char *text) {
  earl_suggestion suggestion = {.typed = text};
  const char *choice;
  for (size_t i = 0; (choice = member->choice(member, scope, i)); i++) {
    if (!strcmp(choice, text)) return NULL;
    earl_suggestion_offer(&suggestion, choice);
  }
  return earl_error_create(EARL_ERR_ARGUMENT, "'%s' is no value of '%s'" EARL_SUGGESTION_FORMAT,
                           text, member->name, EARL_SUGGESTION(suggestion));
}

earl_error *earl_expression_prepare(const earl_expression *expression, earl_scope scope) {
  EARL_EACH (op, expression->ops) {
    if (op->field) EARL_TRY(earl_field_prepare(op->field, scope));
    if (op->code == EARL_OP_MEMBER) EARL_TRY(earl_field_prepare(op->member, scope));
    else if (op->member) EARL_TRY(earl_choice_check(op->member, scope, op->text));
  }
  return NULL;
}

void earl_expression_destroy(earl_expression *expression) {
  if (!expression) return;
  EARL_EACH (op, expression->ops) {
    earl_field_destroy(op->field);
    free(op->text);
  }
  earl_vec_free(&expression->ops);
  free(expression);
}
