/* Spells figures with their units, for people. Reports and Lua's displays all come here. */
#include "base/text.h"

#include <math.h>

enum { DIGITS_SIZE = 40 };

static void spell_three_digits(long double value, char digits[DIGITS_SIZE]) {
  long double size = fabsl(value);
  snprintf(digits, DIGITS_SIZE, "%.*Lf",
           size >= 99.95 || size == 0 ? 0
           : size >= 9.995            ? 1
                                      : 2,
           value);
}

/* Whole, with commas between the thousands. A small fraction or a vast number has four digits. */
static void spell_count(long double value, char digits[DIGITS_SIZE]) {
  if (fabsl(value) > 0x1p64 || (fabsl(value) < 1000 && value != floorl(value))) {
    snprintf(digits, DIGITS_SIZE, "%.4Lg", value);
    return;
  }
  char plain[DIGITS_SIZE];
  int length = snprintf(plain, sizeof plain, "%.0Lf", roundl(fabsl(value)));
  if (value < 0) *digits++ = '-';
  for (int i = 0; i <= length; i++) {
    if (i && i < length && (length - i) % 3 == 0) *digits++ = ',';
    *digits++ = plain[i];
  }
}

/* This and the next return the symbol of the unit that they chose. */
static const char *spell_seconds(long double value, char digits[DIGITS_SIZE]) {
  static const char *const symbols[] = {"s", "ms", "µs", "ns"};
  size_t unit = 0;
  for (; value != 0 && fabsl(value) < 0.9995 && unit + 1 < EARL_COUNT(symbols); unit++)
    value *= 1000;
  if (fabsl(value) >= 999.5) spell_count(roundl(value), digits);
  else spell_three_digits(value, digits);
  return symbols[unit];
}

static const char *spell_bytes(long double value, char digits[DIGITS_SIZE]) {
  static const char *const symbols[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  size_t unit = 0;
  for (; fabsl(value) >= 1023.5 && unit + 1 < EARL_COUNT(symbols); unit++) value /= 1024;
  if (unit && fabsl(value) < 1024) spell_three_digits(value, digits);
  else snprintf(digits, DIGITS_SIZE, "%.4Lg", value);
  return symbols[unit];
}

size_t earl_format_quantity(char *buffer, size_t size, long double value, const char *unit) {
  EARL_USE_C_LOCALE;
  if (isnan(value)) return snprintf(buffer, size, "nan");
  if (isinf(value)) return snprintf(buffer, size, value < 0 ? "-inf" : "inf");
  if (!strcmp(unit, "ratio"))
    return value > 0 && value < 0.0005 ? snprintf(buffer, size, "<0.1%%")
                                       : snprintf(buffer, size, "%.1Lf%%", 100 * value);
  char digits[DIGITS_SIZE];
  const char *symbol = strcmp(unit, "count") ? unit : "";
  if (!strcmp(unit, "seconds")) symbol = spell_seconds(value, digits);
  else if (!strcmp(unit, "bytes")) symbol = spell_bytes(value, digits);
  else spell_count(value, digits);
  return snprintf(buffer, size, "%s%s%s", digits, *symbol ? " " : "", symbol);
}
