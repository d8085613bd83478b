/* Integers and times stay exact wherever the outcome is one too. All else is done in doubles, in
 * which a time is in seconds. */
#include "query/typing.h"

#include "base/suggest.h"

earl_error *earl_expression_add(earl_expression *expression, earl_op op) {
  if (op.slot >= expression->slots) expression->slots = op.slot + 1;
  earl_error *error = earl_vec_push(&expression->ops, op);
  if (!error) return NULL;
  earl_field_destroy(op.field);
  free(op.text);
  return error;
}

static earl_error *add(earl_expression *e, earl_opcode code, earl_comparison how,
                       earl_operand *to) {
  to->op = 0;
  return earl_expression_add(e, (earl_op){code, to->slot, to->type, .how = how});
}

static const char *noun(const earl_operand *a) {
  static const char *const nouns[] = {"nil", "a boolean", "a number", "a time", "a number", "text"};
  return a->target ? a->target->name : nouns[a->type];
}

static bool is_numeric(const earl_operand *a) { return a->type && a->type <= EARL_CELL_NUMBER; }

static earl_op *constant_of(const earl_expression *e, const earl_operand *a) {
  return a->op && e->ops.at[a->op - 1].code == EARL_OP_CONSTANT ? &e->ops.at[a->op - 1] : NULL;
}

/* A boolean counts as 0 or 1. */
static earl_error *need_number(const char *name, earl_operand *a) {
  if (a->type == EARL_CELL_BOOLEAN) a->type = EARL_CELL_INTEGER;
  if (is_numeric(a)) return NULL;
  return earl_error_create(EARL_ERR_ARGUMENT, "'%s' takes numbers, not %s%s", name,
                           a->target ? "the " : "", noun(a));
}

static earl_error *need_boolean(const char *name, const earl_operand *a) {
  if (a->type == EARL_CELL_BOOLEAN) return NULL;
  return earl_error_create(EARL_ERR_ARGUMENT,
                           "'%s' takes a condition, such as x > 0 or x ~= nil, not %s%s", name,
                           a->target ? "the " : "", noun(a));
}

static earl_error *to_number(earl_expression *e, earl_operand *a) {
  if (a->type != EARL_CELL_NUMBER) EARL_TRY(add(e, EARL_OP_TO_NUMBER, 0, a));
  a->type = EARL_CELL_NUMBER;
  return NULL;
}

static earl_error *to_label(earl_expression *e, earl_operand *a) {
  const earl_field *label = a->target ? earl_type_label(a->target) : NULL;
  if (!label) return NULL;
  *a = (earl_operand){a->slot, EARL_CELL_STRING, .unit = ""};
  return earl_expression_add(e, (earl_op){EARL_OP_MEMBER, a->slot, .member = label});
}

/* 0 is the same in ticks and in seconds, so max(late, 0) is still exact. */
static void adapt(const earl_expression *e, earl_operand *a, const earl_operand *other) {
  const earl_op *constant = constant_of(e, a);
  bool is_zero = constant && is_numeric(a) && constant->constant == 0;
  if (a->type && !(is_zero && other->type == EARL_CELL_SECONDS)) return;
  a->type = other->type;
  a->target = other->target;
}

/* Gives two operands one type, and the first their unit. */
static earl_error *unify(earl_expression *e, const char *name, earl_operand *a, earl_operand *b) {
  adapt(e, a, b);
  adapt(e, b, a);
  if (!*a->unit) a->unit = b->unit;
  else if (*b->unit && strcmp(a->unit, b->unit) != 0) a->unit = "";
  if (a->type == b->type && a->target == b->target) return NULL;
  if (!is_numeric(a) || !is_numeric(b))
    return earl_error_create(EARL_ERR_ARGUMENT, "'%s' cannot take %s%s with %s%s", name,
                             a->target ? "the " : "", noun(a), b->target ? "the " : "", noun(b));
  EARL_TRY(need_number(name, a));
  EARL_TRY(need_number(name, b));
  if (a->type == b->type) return NULL;
  EARL_TRY(to_number(e, a));
  return to_number(e, b);
}

static earl_error *check_kind(const char *text) {
  earl_suggestion suggestion = {.typed = text};
  for (unsigned kind = 0; kind < EARL_KIND_COUNT; kind++) {
    if (!strcmp(earl_event_schemas[kind].name, text)) return NULL;
    earl_suggestion_offer(&suggestion, earl_event_schemas[kind].name);
  }
  return earl_error_create(
      EARL_ERR_ARGUMENT,
      "'%s' is no kind of event (a family needs a filter's `kind`)" EARL_SUGGESTION_FORMAT, text,
      EARL_SUGGESTION(suggestion));
}

/* Text that a member can never equal is a mistake, and not just false. */
static earl_error *check_choice(const earl_expression *e, const earl_operand *field,
                                const earl_operand *text) {
  earl_op *constant = constant_of(e, text);
  const earl_field *chain = field->op ? e->ops.at[field->op - 1].field : NULL;
  if (!constant || !constant->text || !chain) return NULL;
  const earl_field *last = earl_field_last(chain);
  if (last->choice) constant->member = last;
  return last == earl_member_find(&earl_type_event, "kind") ? check_kind(constant->text) : NULL;
}

static earl_error *compare(earl_expression *e, const char *name, earl_comparison how,
                           earl_operand *a, earl_operand *b) {
  bool is_equality = how == EARL_EQ || how == EARL_NE;
  if (!a->type || !b->type) {
    if (!is_equality) return earl_error_create(EARL_ERR_ARGUMENT, "nil has no order");
    EARL_TRY(add(e, EARL_OP_COALESCE, 0, a));
    EARL_TRY(add(e, EARL_OP_IS_NIL, how, a));
  } else {
    if (is_equality) EARL_TRY(check_choice(e, a, b));
    if (is_equality) EARL_TRY(check_choice(e, b, a));
    if (a->type == EARL_CELL_STRING || b->type == EARL_CELL_STRING ||
        (a->target == &earl_type_region && b->target == a->target)) {
      EARL_TRY(to_label(e, a));
      EARL_TRY(to_label(e, b));
    }
    EARL_TRY(unify(e, name, a, b));
    if (a->target && !is_equality)
      return earl_error_create(EARL_ERR_ARGUMENT, "'%s' cannot order objects; compare a member",
                               name);
    EARL_TRY(add(e, EARL_OP_COMPARE, how, a));
  }
  *a = (earl_operand){a->slot, EARL_CELL_BOOLEAN, .unit = ""};
  return NULL;
}

static bool is_plain(const char *unit) { return !*unit || !strcmp(unit, "count"); }

static earl_error *multiply(earl_expression *e, earl_operand *a, earl_operand *b) {
  a->unit = is_plain(a->unit) ? b->unit : is_plain(b->unit) ? a->unit : "";
  bool is_exact = (a->type == EARL_CELL_INTEGER && b->type != EARL_CELL_NUMBER) ||
                  (b->type == EARL_CELL_INTEGER && a->type != EARL_CELL_NUMBER);
  if (!is_exact) EARL_TRY(to_number(e, a));
  if (!is_exact) EARL_TRY(to_number(e, b));
  if (b->type == EARL_CELL_SECONDS) a->type = b->type;
  if (a->type == EARL_CELL_SECONDS) a->unit = "seconds";
  return add(e, EARL_OP_MULTIPLY, 0, a);
}

static earl_error *divide(earl_expression *e, earl_operand *a, earl_operand *b) {
  bool is_rate = !strcmp(a->unit, "bytes") && !strcmp(b->unit, "seconds");
  a->unit = is_rate ? "bytes/s" : is_plain(b->unit) && !is_plain(a->unit) ? a->unit : "";
  if (a->type == EARL_CELL_SECONDS && b->type == a->type) a->type = b->type = EARL_CELL_INTEGER;
  EARL_TRY(to_number(e, a));
  EARL_TRY(to_number(e, b));
  return add(e, EARL_OP_DIVIDE, 0, a);
}

static earl_error *calculate(earl_expression *e, const char *name, earl_opcode code,
                             earl_operand *a, earl_operand *b) {
  EARL_TRY(need_number(name, a));
  EARL_TRY(need_number(name, b));
  /* A constant factor may well change the unit, as in bytes / 1024. */
  if ((code == EARL_OP_MULTIPLY || code == EARL_OP_DIVIDE) &&
      (constant_of(e, a) || constant_of(e, b)))
    a->unit = b->unit = "";
  if (code == EARL_OP_MULTIPLY) return multiply(e, a, b);
  if (code == EARL_OP_DIVIDE) return divide(e, a, b);
  EARL_TRY(unify(e, name, a, b));
  EARL_TRY(add(e, code, 0, a));
  if (code != EARL_OP_QUOTIENT) return NULL;
  a->unit = "";
  if (a->type == EARL_CELL_SECONDS) a->type = EARL_CELL_INTEGER;
  return NULL;
}

static earl_error *transform(earl_expression *e, const char *name, earl_opcode code,
                             earl_operand *a) {
  EARL_TRY(need_number(name, a));
  if (code == EARL_OP_NEGATE || code == EARL_OP_ABS) return add(e, code, 0, a);
  if (code == EARL_OP_FLOOR && a->type == EARL_CELL_INTEGER) return NULL;
  EARL_TRY(to_number(e, a));
  EARL_TRY(add(e, code, 0, a));
  *a = (earl_operand){a->slot, code == EARL_OP_FLOOR ? EARL_CELL_INTEGER : a->type, .unit = ""};
  return NULL;
}

earl_error *earl_expression_apply(earl_expression *e, const char *name, earl_opcode code,
                                  earl_comparison how, earl_operand *operands) {
  earl_operand *a = operands, *b = operands + 1;
  switch (code) {
  case EARL_OP_COMPARE:
    return compare(e, name, how, a, b);
  case EARL_OP_AND:
  case EARL_OP_OR:
    EARL_TRY(need_boolean(name, b)); /* fallthrough */
  case EARL_OP_NOT:
    EARL_TRY(need_boolean(name, a));
    return add(e, code, 0, a);
  case EARL_OP_COALESCE:
    EARL_TRY(unify(e, name, a, b));
    return add(e, code, 0, a);
  case EARL_OP_IF:
    EARL_TRY(need_boolean(name, a));
    EARL_TRY(unify(e, name, b, b + 1));
    *a = (earl_operand){a->slot, b->type, b->target, .unit = b->unit};
    return add(e, code, 0, a);
  default:
    return code < EARL_OP_ADD ? transform(e, name, code, a) : calculate(e, name, code, a, b);
  }
}
