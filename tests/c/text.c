/* Escaping, widths and numbers. */
#include "base/text.h"
#include "report/screen.h"
#include "support/check.h"
#include "support/random_trace.h"

#include <math.h>

static void assert_printable(const char *text, const char *expected, size_t width) {
  char buffer[64];
  assert_int_equal(earl_printable(buffer, sizeof buffer, text, strlen(text)), strlen(expected));
  assert_string_equal(buffer, expected);
  assert_int_equal(earl_printable_width(text, strlen(text)), width);
}

static void controls_and_invalid_bytes_are_spelt_out(void **state) {
  (void)state;
  assert_printable("a\n\033[0m\177", "a\\n\\x1b[0m\\x7f", 14);
  assert_printable("\xC2\x9B", "\\u009b", 6);
  assert_printable("\xC0\xAF", "\\xc0\\xaf", 8);                    // Too long a form.
  assert_printable("\xED\xA0\x80", "\\xed\\xa0\\x80", 12);          // A surrogate.
  assert_printable("\xF4\x90\x80\x80", "\\xf4\\x90\\x80\\x80", 16); // Past Unicode.
  assert_printable("\xE2\x82", "\\xe2\\x82", 8);                    // Cut short.
  assert_printable("\u00e9e\u0301\u6f22\U0001F600", "\u00e9e\u0301\u6f22\U0001F600", 6);
}

static void cuts_fall_between_characters(void **state) {
  (void)state;
  char buffer[4];
  assert_int_equal(earl_printable(buffer, sizeof buffer, "ab\u00e9c", 5), 5);
  assert_string_equal(buffer, "ab");
  assert_string_equal(earl_label_cut("\u6f22\u6f22\u6f22\u6f22", 6).text, "\u6f22...");
  assert_string_equal(earl_label_cut("abcdef", 6).text, "abcdef");
}

static void numbers_keep_their_digits(void **state) {
  (void)state;
  char text[EARL_NUMBER_SIZE];
  static const struct {
    double value;
    const char *text;
  } cases[] = {{0, "0"},
               {-0.0, "0"},
               {-12, "-12"},
               {0.1, "0.1"},
               {1.0 / 3, "0.333333333333333"},
               {0x1p53, "9007199254740992"},
               {2.5e-7, "0.00000025"},
               {1e-12, "1e-12"},
               {0.9999999999999999, "1"}};
  for (size_t i = 0; i < EARL_COUNT(cases); i++) {
    assert_int_equal(earl_format_number(cases[i].value, text), strlen(cases[i].text));
    assert_string_equal(text, cases[i].text);
  }
  uint64_t seed = 1;
  for (int i = 0; i < 20000; i++) {
    double value = ldexp((double)(int64_t)random_next(&seed), i % 160 - 120);
    earl_format_number(value, text);
    assert_true(fabs(strtod(text, NULL) - value) <= 6e-15 * fabs(value));
  }
}

static void labels_choose_their_unit(void **state) {
  (void)state;
  assert_string_equal(earl_label_seconds(0.99996).text, "1.00 s");
  assert_string_equal(earl_label_seconds(-0.0123).text, "-12.3 ms");
  assert_string_equal(earl_label_seconds(0).text, "0 s");
  assert_string_equal(earl_label_count(-123456).text, "-123,456");
  assert_string_equal(earl_label_value(1536, "bytes").text, "1.50 KiB");
  assert_string_equal(earl_label_value(1e-5, "ratio").text, "<0.1%");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(controls_and_invalid_bytes_are_spelt_out),
      cmocka_unit_test(cuts_fall_between_characters),
      cmocka_unit_test(numbers_keep_their_digits),
      cmocka_unit_test(labels_choose_their_unit),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
