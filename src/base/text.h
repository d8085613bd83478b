/* Writing text and numbers so that they stay what they are: on a terminal, in CSV, JSON and XML.
 * Bytes that are not UTF-8 become the four characters \xNN everywhere. Writers report no errors;
 * the stream remembers them for earl_flush(). */
#pragma once

#include "base/vec.h"

#include <earl/output.h>
#include <locale.h>

/** Writes text as earl_printable() shows it. */
void earl_put_printable(FILE *stream, const char *text);

/** The number of bytes of the longest start of `text` that is printed within `width` columns. */
size_t earl_printable_prefix(const char *text, size_t length, size_t width);

/** Writes one field of RFC 4180. Control characters other than line ends and tabs are escaped, and
 *  a leading = + - @, tab or carriage return, with which a spreadsheet could evaluate it, gets an
 *  apostrophe before it. */
void earl_put_csv(FILE *stream, const char *text);

/** Writes a line of texts and then numbers. A number that is not finite leaves its field empty. */
void earl_put_csv_line(FILE *stream, const char *const *texts, size_t text_count,
                       const double *numbers, size_t number_count);

/** Like earl_printable(), but it escapes only the bytes that are not UTF-8. */
size_t earl_valid_text(char *buffer, size_t size, const char *text, size_t length);

/** Writes a JSON string with its quotes. It is also safe inside HTML's script element. */
void earl_put_json(FILE *stream, const char *text);

/** Writes XML or HTML character data, which is also safe in a quoted attribute. */
void earl_put_xml(FILE *stream, const char *text);

enum { EARL_NUMBER_SIZE = 32 };

/** Stores a number with a NUL, and returns its length. Integers are exact, others have up to 15
 *  digits; the locale has no say. */
size_t earl_format_number(double value, char buffer[EARL_NUMBER_SIZE]);

void earl_put_number(FILE *stream, double value);

/** Flushes a stream, and fails with EARL_ERR_IO if any write to it did. */
EARL_NODISCARD earl_error *earl_flush(FILE *stream);

typedef EARL_VEC(char) earl_chars;

/** Opens a stream that appends to `text`. Unlike open_memstream(), it owns up to lost writes. */
EARL_NODISCARD earl_error *earl_memory_open(earl_chars *text, FILE **ret);

/** Closes such a stream, and passes `error` on; or else fails if memory ran out. */
EARL_NODISCARD earl_error *earl_memory_close(FILE *stream, earl_error *error);

/** Makes printf and strtod ignore the host's locale on this thread, until the scope ends. */
#define EARL_USE_C_LOCALE                                                                          \
  EARL_CLEANUP(earl_locale_restore)                                                                \
  __attribute__((unused)) locale_t host_locale_ = earl_locale_enter()

locale_t earl_locale_enter(void);
void earl_locale_restore(const locale_t *host);
