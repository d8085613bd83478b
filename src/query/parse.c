/* Parses expressions, which are written like Lua's, by recursive descent. */
#include "base/suggest.h"
#include "query/typing.h"

#include <errno.h>
#include <locale.h>

enum { EITHER = 1, BOTH, NEGATION, COMPARISON, SUM, PRODUCT, SIGN }; /* How tightly they bind. */

/* A longer spelling comes before its own start. */
static const struct {
  const char *name;
  unsigned binding;
  earl_opcode code;
  earl_comparison how;
} operators[] = {
    {"or", EITHER, EARL_OP_OR, 0},
    {"and", BOTH, EARL_OP_AND, 0},
    {"==", COMPARISON, EARL_OP_COMPARE, EARL_EQ},
    {"~=", COMPARISON, EARL_OP_COMPARE, EARL_NE},
    {"!=", COMPARISON, EARL_OP_COMPARE, EARL_NE},
    {"<=", COMPARISON, EARL_OP_COMPARE, EARL_LE},
    {">=", COMPARISON, EARL_OP_COMPARE, EARL_GE},
    {"<", COMPARISON, EARL_OP_COMPARE, EARL_LT},
    {">", COMPARISON, EARL_OP_COMPARE, EARL_GT},
    {"+", SUM, EARL_OP_ADD, 0},
    {"-", SUM, EARL_OP_SUBTRACT, 0},
    {"*", PRODUCT, EARL_OP_MULTIPLY, 0},
    {"//", PRODUCT, EARL_OP_QUOTIENT, 0},
    {"/", PRODUCT, EARL_OP_DIVIDE, 0},
    {"%", PRODUCT, EARL_OP_REMAINDER, 0},
};

enum { TWO_OR_MORE = 0 };

static const struct {
  const char *name;
  earl_opcode code;
  unsigned arguments;
} functions[] = {{"abs", EARL_OP_ABS, 1},
                 {"floor", EARL_OP_FLOOR, 1},
                 {"sqrt", EARL_OP_SQRT, 1},
                 {"min", EARL_OP_MIN, TWO_OR_MORE},
                 {"max", EARL_OP_MAX, TWO_OR_MORE},
                 {"coalesce", EARL_OP_COALESCE, TWO_OR_MORE},
                 {"if", EARL_OP_IF, 3}};

typedef struct {
  earl_namespace names;
  const earl_type *type;
  earl_expression *made;
  const char *at;
  const char *blamed; /* Where an error is. */
} parser;

#define MISTAKE(p, place, ...)                                                                     \
  ((p)->blamed = (place), earl_error_create(EARL_ERR_ARGUMENT, __VA_ARGS__))

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static bool is_in_name(char c) {
  return is_digit(c) || c == '_' || c == '.' || ((c | 32) >= 'a' && (c | 32) <= 'z');
}

static const char *skip_space(parser *p) { return p->at += strspn(p->at, " \t\r\n"); }

static bool comes(parser *p, const char *word) {
  size_t length = strlen(word);
  return !strncmp(skip_space(p), word, length) && !(is_in_name(*word) && is_in_name(p->at[length]));
}

static bool accept(parser *p, const char *word) {
  bool is_there = comes(p, word);
  if (is_there) p->at += strlen(word);
  return is_there;
}

static earl_error *unexpected(parser *p, const char *wanted) {
  static const char *const guesses[][2] = {{"=", "=="}, {"&", "and"}, {"|", "or"}, {"!", "not"}};
  if (!*skip_space(p)) return MISTAKE(p, p->at, "it ends where %s should follow", wanted);
  for (size_t i = 0; i < EARL_COUNT(guesses); i++) {
    if (*p->at == *guesses[i][0])
      return MISTAKE(p, p->at, "there is no '%c'; write '%s'", *p->at, guesses[i][1]);
  }
  return MISTAKE(p, p->at, "expected %s", wanted);
}

static earl_error *apply(parser *p, const char *place, const char *name, earl_opcode code,
                         earl_comparison how, earl_operand *operands) {
  p->blamed = place;
  return earl_expression_apply(p->made, name, code, how, operands);
}

/* Terms. Each fills the operand `to`, whose slot is set. */

static earl_error *push(parser *p, earl_op op, earl_operand *to) {
  op.slot = to->slot;
  EARL_TRY(earl_expression_add(p->made, op));
  const earl_field *field = op.field;
  *to = (earl_operand){to->slot, field ? field->cell_type : op.type, field ? field->target : NULL,
                       field ? earl_field_unit(field) : "", p->made->ops.count};
  return NULL;
}

static earl_error *push_constant(parser *p, earl_cell_type type, int64_t cell, earl_operand *to) {
  return push(p, (earl_op){EARL_OP_CONSTANT, .type = type, .constant = cell}, to);
}

static earl_error *parse_number(parser *p, earl_operand *to) {
  const char *start = p->at;
  char *end;
  errno = 0;
  int64_t cell = strtoll(start, &end, 10);
  bool is_integer = !errno && !is_in_name(*end);
  if (!is_integer) { /* The host may have chosen a locale with a decimal comma. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) return &earl_error_nomem;
    cell = earl_number_cell(strtod_l(start, &end, plain));
    freelocale(plain);
  }
  if (is_in_name(*end)) return MISTAKE(p, start, "this is no number; times are in seconds");
  p->at = end;
  return push_constant(p, is_integer ? EARL_CELL_INTEGER : EARL_CELL_NUMBER, cell, to);
}

/* Reads up to the next quote like the first. Two in a row stand for one. */
static earl_error *parse_quoted(parser *p, char **ret) {
  const char *start = p->at++;
  char *out = *ret = malloc(strlen(start));
  if (!out) return &earl_error_nomem;
  for (; *p->at != *start || *++p->at == *start; p->at++) {
    if (!*p->at) return MISTAKE(p, start, "the quote is never closed");
    *out++ = *p->at;
  }
  *out = '\0';
  return NULL;
}

static earl_error *parse_text(parser *p, earl_operand *to) {
  EARL_AUTOFREE char *text = NULL;
  EARL_TRY(parse_quoted(p, &text));
  earl_op op = {EARL_OP_CONSTANT, .type = EARL_CELL_STRING, .constant = earl_string_cell(text)};
  op.text = EARL_TAKE(text);
  return push(p, op, to);
}

/* Past the bracket that closes the one at `open`, or NULL. */
static const char *skip_key(const char *open) {
  for (size_t depth = 0; *open; open++) {
    depth += (size_t)(*open == '[') - (*open == ']');
    if (!depth) return open + 1;
  }
  return NULL;
}

/* A chain of members, whose first may be a column's name between backticks. */
static earl_error *parse_chain(parser *p, earl_operand *to) {
  const char *start = p->at;
  EARL_AUTOFREE char *quoted = NULL;
  if (*start == '`') EARL_TRY(parse_quoted(p, &quoted));
  const char *rest = p->at;
  while (is_in_name(*p->at)) p->at++;
  const char *end = *p->at == '[' ? skip_key(p->at) : p->at;
  if (!end) return MISTAKE(p, p->at, "the '[' is never closed");
  p->at = end;
  char *joined;
  if (asprintf(&joined, "%s%.*s", quoted ? quoted : "", (int)(end - rest), rest) < 0)
    return &earl_error_nomem;
  EARL_AUTOFREE char *path = joined;
  if (p->names.call && !strcmp(path, "count")) return MISTAKE(p, start, "write count()");
  if (p->names.call)
    return MISTAKE(p, start, "'%s' must stand inside an aggregate, as in sum(%s)", path, path);
  p->blamed = start;
  EARL_CLEANUP(earl_field_destroyp) earl_field *field = NULL;
  EARL_TRY(earl_chain_compile(p->names, p->type, path, &field));
  if (earl_field_is_list(field))
    return MISTAKE(p, start, "'%s' is a list, and a single value is needed", path);
  return push(p, (earl_op){EARL_OP_FIELD, .field = EARL_TAKE(field)}, to);
}

static earl_error *parse(parser *p, unsigned binding, earl_operand *to);

/* Where the argument at `text` ends: at a comma, at the call's closing bracket, or at the end. */
static char *end_of_argument(char *text) {
  for (size_t depth = 0; *text && (depth || (*text != ',' && *text != ')')); text++) {
    const char *last = strchr("'\"`", *text) ? strchr(text + 1, *text) : NULL;
    const char *past = *text == '[' ? skip_key(text) : last ? last + 1 : NULL;
    if (past) text += past - text - 1;
    else depth += (size_t)(*text == '(') - (*text == ')');
  }
  return text;
}

/* Offers a call to the owner of the names, with its arguments as text. */
static earl_error *offer_call(parser *p, const char *name, earl_field **ret) {
  enum { MOST_ARGUMENTS = 8 };
  EARL_AUTOFREE char *copy = strdup(skip_space(p));
  if (!copy) return &earl_error_nomem;
  char *arguments[MOST_ARGUMENTS], *end = copy;
  size_t count = 0;
  for (int closer = *copy == ')' ? (unsigned char)*end++ : ','; closer != ')'; *end++ = '\0') {
    if (count == MOST_ARGUMENTS) return NULL;
    arguments[count] = end + strspn(end, " \t\r\n");
    end = end_of_argument(arguments[count++]);
    if (!(closer = (unsigned char)*end))
      return MISTAKE(p, p->at + (end - copy), "it ends where ')' should follow");
  }
  // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it overlooks the guard.
  EARL_TRY(p->names.call(p->names.context, name, arguments, count, ret));
  if (*ret) p->at += end - copy;
  return NULL;
}

static earl_error *no_such_function(parser *p, const char *start, const char *name) {
  return MISTAKE(p, start, "there is no function '%s'; %s", name,
                 p->names.call ? "the aggregates are count, sum, mean, min, max, variance, stddev, "
                                 "median, quantile and distinct"
                               : "there are abs, floor, sqrt, min, max, coalesce and if, and "
                                 "aggregates such as sum(x) stand in `agg`");
}

static earl_error *parse_call(parser *p, const char *start, const char *name, earl_operand *to) {
  earl_field *field = NULL;
  p->blamed = start;
  if (p->names.call) EARL_TRY(offer_call(p, name, &field));
  if (field) return push(p, (earl_op){EARL_OP_FIELD, .field = field}, to);
  size_t f = 0;
  while (f < EARL_COUNT(functions) && strcmp(functions[f].name, name) != 0) f++;
  if (f == EARL_COUNT(functions)) return no_such_function(p, start, name);

  const unsigned wanted = functions[f].arguments;
  earl_operand operands[3] = {{to->slot, .unit = ""}};
  unsigned count = 0;
  for (bool more = !comes(p, ")"); more && (!wanted || count < wanted); count++) {
    unsigned place = wanted ? count : count > 0;
    operands[place].slot = to->slot + place;
    EARL_TRY(parse(p, EITHER, &operands[place]));
    if (!wanted && count) EARL_TRY(apply(p, start, name, functions[f].code, 0, operands));
    more = count + 1 != wanted && accept(p, ",");
  }
  if (!comes(p, ",") && !comes(p, ")")) return unexpected(p, "')'");
  if (!accept(p, ")") || (wanted ? count != wanted : count < 2))
    return MISTAKE(p, start, "'%s' takes %s", name,
                   wanted == 1 ? "one argument"
                   : wanted    ? "a condition and two values"
                               : "two or more arguments");
  if (wanted) EARL_TRY(apply(p, start, name, functions[f].code, 0, operands));
  *to = operands[0];
  return NULL;
}

static earl_error *parse_term(parser *p, earl_operand *to) {
  const char *start = p->blamed = skip_space(p);
  if (++*p->names.spent > EARL_EXPRESSION_TERMS)
    return earl_error_create(EARL_ERR_LIMIT, "an expression has at most %d terms",
                             EARL_EXPRESSION_TERMS);
  if (accept(p, "(")) {
    EARL_TRY(parse(p, EITHER, to));
    return accept(p, ")") ? NULL : unexpected(p, "')'");
  }
  if (accept(p, "-") || accept(p, "not")) {
    bool is_sign = *start == '-';
    EARL_TRY(parse(p, is_sign ? SIGN : NEGATION, to));
    return apply(p, start, is_sign ? "-" : "not", is_sign ? EARL_OP_NEGATE : EARL_OP_NOT, 0, to);
  }
  if (accept(p, "nil")) return push_constant(p, 0, EARL_NIL, to);
  if (accept(p, "true") || accept(p, "false"))
    return push_constant(p, EARL_CELL_BOOLEAN, *start == 't', to);
  if (is_digit(*start) || (*start == '.' && is_digit(start[1]))) return parse_number(p, to);
  if (*start == '\'' || *start == '"') return parse_text(p, to);
  if (*start != '`' && !is_in_name(*start)) return unexpected(p, "a value");

  while (is_in_name(*p->at)) p->at++;
  EARL_AUTOFREE char *name = strndup(start, (size_t)(p->at - start));
  if (!name) return &earl_error_nomem;
  if (accept(p, "(")) return parse_call(p, start, name, to);
  // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it overlooks the guard.
  p->at = start;
  return parse_chain(p, to);
}

/* Parses terms and the operators between them that bind at least as tightly as `binding`. */
static earl_error *parse(parser *p, unsigned binding, earl_operand *to) {
  p->blamed = p->at;
  if (++p->names.depth > EARL_EXPRESSION_DEPTH)
    return earl_error_create(EARL_ERR_LIMIT, "an expression nests at most %d deep",
                             EARL_EXPRESSION_DEPTH);
  earl_operand pair[2] = {{to->slot, .unit = ""}, {to->slot + 1, .unit = ""}};
  EARL_TRY(parse_term(p, pair));
  for (bool has_compared = false;;) {
    size_t o = 0;
    while (o < EARL_COUNT(operators) && !comes(p, operators[o].name)) o++;
    if (o == EARL_COUNT(operators) || operators[o].binding < binding) break;
    const char *place = p->at;
    if (has_compared && operators[o].binding == COMPARISON)
      return MISTAKE(p, place, "comparisons do not chain; join them with 'and'");
    has_compared = operators[o].binding == COMPARISON;
    p->at += strlen(operators[o].name);
    EARL_TRY(parse(p, operators[o].binding + 1, pair + 1));
    EARL_TRY(apply(p, place, operators[o].name, operators[o].code, operators[o].how, pair));
  }
  p->names.depth--;
  *to = pair[0];
  return NULL;
}

static earl_error *parse_all(parser *p, earl_operand *whole) {
  EARL_TRY(parse(p, EITHER, whole));
  if (*skip_space(p)) return unexpected(p, "an operator");
  return whole->type ? NULL : MISTAKE(p, p->blamed, "it is always nil");
}

earl_error *earl_expression_parse(earl_namespace names, const earl_type *type, const char *text,
                                  earl_field *member) {
  enum { QUOTED = 200 };
  if (strnlen(text, EARL_EXPRESSION_BYTES + 1) > EARL_EXPRESSION_BYTES)
    return earl_error_create(EARL_ERR_LIMIT, "an expression has at most %d bytes",
                             EARL_EXPRESSION_BYTES);
  parser p = {names, type, calloc(1, sizeof *p.made), text, text};
  if (!p.made) return &earl_error_nomem;
  earl_operand whole = {.unit = ""};
  earl_error *error = parse_all(&p, &whole);
  if (error) {
    earl_expression_destroy(p.made);
    if (names.depth && earl_error_get_code(error) == EARL_ERR_LIMIT) return error;
    return earl_error_wrap(error, "in '%.*s%s' at column %td", QUOTED, text,
                           strlen(text) > QUOTED ? "..." : "", p.blamed - text + 1);
  }
  *member =
      (earl_field){"(expression)",       "A computed field.", whole.type,          whole.target,
                   earl_expression_read, .unit = whole.unit,  .expression = p.made};
  return NULL;
}

/* A key may hold any text, so one whose brackets do not pair is still a key. */
bool earl_is_chain(const char *text) {
  if (is_digit(*text) || (*text == '.' && is_digit(text[1])) || !strcmp(text, "true") ||
      !strcmp(text, "false"))
    return false;
  while (is_in_name(*text)) text++;
  if (*text != '[') return !*text;
  ptrdiff_t depth = 0;
  for (const char *c = text; *c; c++) depth += (*c == '[') - (*c == ']');
  return depth ? text[strlen(text) - 1] == ']' : !*skip_key(text);
}
