#include "base/text.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>

/* One character, or one byte that starts none. */
typedef struct {
  uint32_t code;
  unsigned size;
  bool valid;
} character;

static character decode(const char *text, size_t length) {
  static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
  unsigned char lead = text[0];
  if (lead < 0x80) return (character){lead, 1, true};
  const character invalid = {lead, 1, false};
  unsigned size = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
  if (lead < 0xC0 || lead > 0xF4 || size > length) return invalid;
  uint32_t code = lead & (0x7F >> size);
  for (unsigned i = 1; i < size; i++) {
    if ((text[i] & 0xC0) != 0x80) return invalid;
    code = code << 6 | (text[i] & 0x3F);
  }
  if (code < least[size] || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) return invalid;
  return (character){code, size, true};
}

typedef struct {
  uint32_t first, last;
} code_range;

/* Those that a terminal obeys, that reorder or break lines, or that XML forbids. */
static const code_range controls[] = {{0, 0x1F},        {0x7F, 0x9F},     {0x2028, 0x202E},
                                      {0x2066, 0x2069}, {0xFFFE, 0xFFFF}, {0}};
static const code_range combining[] = {{0x300, 0x36F},   {0x1AB0, 0x1AFF}, {0x1DC0, 0x1DFF},
                                       {0x200B, 0x200F}, {0x20D0, 0x20FF}, {0xFE00, 0xFE0F},
                                       {0xFE20, 0xFE2F}, {0xFEFF, 0xFEFF}, {0}};
static const code_range wide[] = {{0x1100, 0x115F},
                                  {0x2E80, 0xA4CF},
                                  {0xAC00, 0xD7A3},
                                  {0xF900, 0xFAFF},
                                  {0xFE30, 0xFE6F},
                                  {0xFF00, 0xFF60},
                                  {0xFFE0, 0xFFE6},
                                  {0x1F300, 0x1F6FF},
                                  {0x1F900, 0x1FAFF},
                                  {0x20000, 0x3FFFD},
                                  {0}};

static bool is_among(uint32_t code, const code_range *ranges) {
  for (; ranges->last && code >= ranges->first; ranges++)
    if (code <= ranges->last) return true;
  return false;
}

enum { ESCAPE_SIZE = 8 };

/* Stores the escape for a character and returns true, unless it may stand as it is. */
typedef bool (*escape_fn)(character c, char escape[ESCAPE_SIZE]);

static bool escape_as(char escape[ESCAPE_SIZE], const char *text) {
  snprintf(escape, ESCAPE_SIZE, "%s", text);
  return true;
}

static bool escape_printable(character c, char escape[ESCAPE_SIZE]) {
  if (c.valid && !is_among(c.code, controls)) return false;
  if (c.code == '\n') return escape_as(escape, "\\n");
  if (c.code == '\r') return escape_as(escape, "\\r");
  if (c.code == '\t') return escape_as(escape, "\\t");
  snprintf(escape, ESCAPE_SIZE, c.size == 1 ? "\\x%02x" : "\\u%04x", c.code & 0xFFFF);
  return true;
}

static bool escape_csv(character c, char escape[ESCAPE_SIZE]) {
  if (c.code == '"') return escape_as(escape, "\"\"");
  return c.code != '\n' && c.code != '\r' && c.code != '\t' && escape_printable(c, escape);
}

static bool escape_json(character c, char escape[ESCAPE_SIZE]) {
  if (c.code == '"') return escape_as(escape, "\\\"");
  if (c.code == '\\') return escape_as(escape, "\\\\");
  if (c.valid && c.code != '<' && !is_among(c.code, controls)) return false;
  snprintf(escape, ESCAPE_SIZE, c.valid ? "\\u%04x" : "\\\\x%02x", c.code & 0xFFFF);
  return true;
}

static bool escape_xml(character c, char escape[ESCAPE_SIZE]) {
  if (!c.code || c.code >= 0x80 || !strchr("<>&\"'\n\r\t", (int)c.code))
    return escape_printable(c, escape);
  snprintf(escape, ESCAPE_SIZE, "&#%u;", c.code & 0x7F);
  return true;
}

static void put_escaped(FILE *stream, const char *text, escape_fn escape_of) {
  const char *end = text + strlen(text), *pending = text;
  while (text < end) {
    character c = decode(text, end - text);
    char escape[ESCAPE_SIZE];
    if (escape_of(c, escape)) {
      fwrite_unlocked(pending, 1, text - pending, stream);
      fputs_unlocked(escape, stream);
      pending = text + c.size;
    }
    text += c.size;
  }
  fwrite_unlocked(pending, 1, end - pending, stream);
}

void earl_put_printable(FILE *stream, const char *text) {
  put_escaped(stream, text, escape_printable);
}

void earl_put_csv(FILE *stream, const char *text) {
  bool quoted = strpbrk(text, ",\"\n\r");
  if (quoted) putc_unlocked('"', stream);
  if (*text && strchr("=+-@\t\r", *text)) putc_unlocked('\'', stream);
  put_escaped(stream, text, escape_csv);
  if (quoted) putc_unlocked('"', stream);
}

void earl_put_csv_line(FILE *stream, const char *const *texts, size_t text_count,
                       const double *numbers, size_t number_count) {
  for (size_t i = 0; i < text_count + number_count; i++) {
    if (i) putc_unlocked(',', stream);
    if (i < text_count) earl_put_csv(stream, texts[i]);
    else if (isfinite(numbers[i - text_count])) earl_put_number(stream, numbers[i - text_count]);
  }
  putc_unlocked('\n', stream);
}

void earl_put_json(FILE *stream, const char *text) {
  putc_unlocked('"', stream);
  put_escaped(stream, text, escape_json);
  putc_unlocked('"', stream);
}

void earl_put_xml(FILE *stream, const char *text) { put_escaped(stream, text, escape_xml); }

static size_t copy_escaped(char *buffer, size_t size, const char *text, size_t length,
                           escape_fn escape_of) {
  size_t total = 0, stored = 0;
  for (size_t at = 0; at < length;) {
    character c = decode(text + at, length - at);
    char escape[ESCAPE_SIZE];
    bool escaped = escape_of(c, escape);
    size_t bytes = escaped ? strlen(escape) : c.size;
    if (total + bytes < size) {
      memcpy(buffer + total, escaped ? escape : text + at, bytes);
      stored = total + bytes;
    }
    total += bytes;
    at += c.size;
  }
  if (size) buffer[stored] = '\0';
  return total;
}

size_t earl_printable(char *buffer, size_t size, const char *text, size_t length) {
  return copy_escaped(buffer, size, text, length, escape_printable);
}

static bool escape_invalid(character c, char escape[ESCAPE_SIZE]) {
  return !c.valid && escape_printable(c, escape);
}

size_t earl_valid_text(char *buffer, size_t size, const char *text, size_t length) {
  return copy_escaped(buffer, size, text, length, escape_invalid);
}

static size_t columns_of(character c) {
  char escape[ESCAPE_SIZE];
  if (escape_printable(c, escape)) return strlen(escape);
  return is_among(c.code, combining) ? 0 : is_among(c.code, wide) ? 2 : 1;
}

size_t earl_printable_width(const char *text, size_t length) {
  size_t width = 0;
  for (size_t at = 0; at < length;) {
    character c = decode(text + at, length - at);
    width += columns_of(c);
    at += c.size;
  }
  return width;
}

size_t earl_printable_prefix(const char *text, size_t length, size_t width) {
  size_t at = 0;
  while (at < length) {
    character c = decode(text + at, length - at);
    if (columns_of(c) > width) break;
    width -= columns_of(c);
    at += c.size;
  }
  return at;
}

/* Stores digits / 10^decimals. */
static size_t format_fixed(bool negative, uint64_t digits, int decimals, char *buffer) {
  for (; decimals && digits % 10 == 0; decimals--) digits /= 10;
  char reversed[EARL_NUMBER_SIZE];
  size_t length = 0;
  for (int place = 0; digits || place <= decimals; place++, digits /= 10) {
    if (place && place == decimals) reversed[length++] = '.';
    reversed[length++] = (char)('0' + digits % 10);
  }
  if (negative) reversed[length++] = '-';
  for (size_t i = 0; i < length; i++) buffer[i] = reversed[length - 1 - i];
  buffer[length] = '\0';
  return length;
}

size_t earl_format_number(double value, char buffer[EARL_NUMBER_SIZE]) {
  double size = fabs(value);
  if (size < 0x1p63 && size == (double)(int64_t)size)
    return format_fixed(value < 0, (uint64_t)size, 0, buffer);
  if (size >= 1e-8 && size < 1e14) { // Ten times as fast as printf; powers of ten are exact here.
    int decimals = 0;
    double scale = 1;
    for (; size * scale < 1e14 && decimals < 22; decimals++) scale *= 10;
    return format_fixed(value < 0, (uint64_t)llround(size * scale), decimals, buffer);
  }
  EARL_USE_C_LOCALE;
  return (size_t)snprintf(buffer, EARL_NUMBER_SIZE, "%.15g", value);
}

void earl_put_number(FILE *stream, double value) {
  char buffer[EARL_NUMBER_SIZE];
  fwrite_unlocked(buffer, 1, earl_format_number(value, buffer), stream);
}

earl_error *earl_flush(FILE *stream) {
  if (fflush(stream) == 0 && !ferror(stream)) return NULL;
  if (!errno) errno = EIO;
  return earl_error_errno("cannot write the output");
}

static ssize_t append(void *cookie, const char *bytes, size_t size) {
  earl_chars *text = cookie;
  earl_error *error = earl_vec_reserve(text, size);
  if (error) {
    earl_error_destroy(error);
    errno = ENOMEM;
    return 0;
  }
  memcpy(text->at + text->count, bytes, size);
  text->count += size;
  return (ssize_t)size;
}

earl_error *earl_memory_open(earl_chars *text, FILE **ret) {
  FILE *stream = fopencookie(text, "w", (cookie_io_functions_t){.write = append});
  if (!stream) return &earl_error_nomem;
  *ret = stream;
  return NULL;
}

earl_error *earl_memory_close(FILE *stream, earl_error *error) {
  bool failed = ferror(stream);
  failed |= fclose(stream) != 0;
  return error || !failed ? error : &earl_error_nomem;
}

static locale_t c_locale;

static void make_c_locale(void) { c_locale = newlocale(LC_ALL_MASK, "C", NULL); }

locale_t earl_locale_enter(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, make_c_locale);
  return uselocale(c_locale);
}

void earl_locale_restore(const locale_t *host) { uselocale(*host); }
