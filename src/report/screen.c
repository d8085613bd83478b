#include "report/screen.h"

#include <math.h>
#include <stdarg.h>

enum { DEFAULT_WIDTH = 100, LEAST_WIDTH = 40, GAP = 2 };

earl_screen earl_screen_start(FILE *stream, earl_style style) {
  uint32_t width = style % EARL_STYLE_COLOR;
  return (earl_screen){.stream = stream,
                       .width = width ? earl_max(width, LEAST_WIDTH) : DEFAULT_WIDTH,
                       .color = style & EARL_STYLE_COLOR};
}

earl_error *earl_screen_finish(earl_screen *screen) {
  earl_line(screen, 0);
  return earl_flush(screen->stream);
}

void earl_line(earl_screen *screen, size_t indent) {
  if (screen->column) fputc('\n', screen->stream);
  screen->column = 0;
  screen->spaces = screen->indent = indent;
}

void earl_hang(earl_screen *screen) {
  screen->indent = earl_min((int64_t)(screen->column + screen->spaces), (int64_t)screen->width / 2);
}

void earl_heading(earl_screen *screen, const char *title) {
  earl_line(screen, 0);
  fputc('\n', screen->stream);
  earl_say(screen, EARL_STRONG, "%s", title);
}

/* Writes `length` bytes of `text` in one piece, on a new line if they do not fit this one. */
static void put_word(earl_screen *screen, earl_tone tone, char *text, size_t length) {
  static const char *const codes[] = {"", "1", "2", "36", "32", "1;31"};
  size_t width = earl_printable_width(text, length);
  if (screen->column && screen->column + screen->spaces + width > screen->width)
    earl_line(screen, screen->indent);
  fprintf(screen->stream, "%*s", (int)screen->spaces, "");
  bool colored = screen->color && tone != EARL_PLAIN;
  if (colored) fprintf(screen->stream, "\033[%sm", codes[tone]);
  char next = text[length];
  text[length] = '\0';
  earl_put_printable(screen->stream, text);
  text[length] = next;
  if (colored) fputs("\033[0m", screen->stream);
  screen->column += screen->spaces + width;
  screen->spaces = 0;
}

void earl_say(earl_screen *screen, earl_tone tone, const char *format, ...) {
  char text[8192];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  for (char *word = text; *word;) {
    size_t length = earl_printable_prefix(word, strcspn(word, " "), screen->width - screen->indent);
    if (length) put_word(screen, tone, word, length);
    size_t spaces = strspn(word + length, " ");
    screen->spaces += spaces;
    word += length + spaces;
  }
}

void earl_say_warning(earl_screen *screen, const char *sentence) {
  earl_line(screen, 0);
  earl_say(screen, EARL_BAD, "Warning: ");
  earl_hang(screen);
  earl_say(screen, EARL_PLAIN, "%s", sentence);
}

void earl_column(earl_screen *screen, earl_tone tone, int width, const char *text) {
  earl_label cut = earl_label_cut(text, abs(width));
  size_t length = strlen(cut.text), padding = abs(width) - earl_printable_width(cut.text, length);
  if (width > 0) screen->spaces += padding;
  if (length) put_word(screen, tone, cut.text, length);
  screen->spaces += (width < 0 ? padding : 0) + GAP;
}

earl_label earl_label_format(const char *format, ...) {
  earl_label label;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(label.text, sizeof label.text, format, arguments);
  va_end(arguments);
  return label;
}

earl_label earl_label_cut(const char *text, size_t width) {
  size_t length = strnlen(text, sizeof(earl_label) - sizeof "...");
  while (length && (text[length] & 0xC0) == 0x80) length--;
  if (!text[length] && earl_printable_width(text, length) <= width)
    return earl_label_format("%s", text);
  size_t dots = width < 3 ? width : 3;
  return earl_label_format("%.*s%.*s", (int)earl_printable_prefix(text, length, width - dots), text,
                           (int)dots, "...");
}

earl_label earl_label_value(double value, const char *unit) {
  earl_label label;
  earl_format_quantity(label.text, sizeof label.text, value, unit);
  return label;
}

earl_label earl_label_seconds(double seconds) { return earl_label_value(seconds, "seconds"); }
earl_label earl_label_count(double count) { return earl_label_value(count, "count"); }
earl_label earl_label_share(double share) { return earl_label_value(share, "ratio"); }

earl_label earl_label_plural(double count, const char *one, const char *many) {
  return earl_label_format("%s %s", earl_label_count(count).text, count == 1 ? one : many);
}

earl_label earl_label_span(double from, double to) {
  double length = to - from;
  if (!(length > 0 && length < fabs(to) / 10))
    return earl_label_format("%s to %s", earl_label_seconds(from).text,
                             earl_label_seconds(to).text);
  int decimals = (int)fmin(9, fmax(0, 1 - floor(log10(length)))); // Two digits of the length.
  return earl_label_format("%.*f s to %.*f s", decimals, from, decimals, to);
}
