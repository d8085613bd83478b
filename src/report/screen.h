/* Lays out text for people: words wrap at the screen's width, and nothing that is said, whatever it
 * holds, can act on a terminal. Use it under EARL_USE_C_LOCALE. */
#pragma once

#include "base/text.h"

#include <earl/report.h>

typedef struct {
  FILE *stream;
  size_t width;
  bool color;
  size_t column, indent;
  size_t spaces; /* Those that are owed before the next word. */
} earl_screen;

typedef enum { EARL_PLAIN, EARL_STRONG, EARL_FAINT, EARL_NAME, EARL_GOOD, EARL_BAD } earl_tone;

earl_screen earl_screen_start(FILE *stream, earl_style style);

/** Ends the last line, and flushes. */
EARL_NODISCARD earl_error *earl_screen_finish(earl_screen *screen);

/** Starts a line at `indent`, where wrapped words go on too. */
void earl_line(earl_screen *screen, size_t indent);

/** Makes wrapped words go on at the present column. */
void earl_hang(earl_screen *screen);

/** Leaves an empty line, and says a title. */
void earl_heading(earl_screen *screen, const char *title);

/** Adds words to the line; at most a few thousand bytes. */
void earl_say(earl_screen *screen, earl_tone tone, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/** Says "Warning: " and a sentence, on a line of their own. */
void earl_say_warning(earl_screen *screen, const char *sentence);

/** Adds text that is cut or padded to `width` columns, and a gap. As in printf, it stands to the
 *  right unless `width` is negative. */
void earl_column(earl_screen *screen, earl_tone tone, int width, const char *text);

/** A short text that is passed by value. */
typedef struct {
  char text[256];
} earl_label;

earl_label earl_label_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

/** The text, ending in "..." if it was cut to `width` columns. */
earl_label earl_label_cut(const char *text, size_t width);

earl_label earl_label_seconds(double seconds); /* "12.3 ms" */
earl_label earl_label_count(double count);     /* "12,345" */
earl_label earl_label_share(double share);     /* "12.3%" */

/** "1 rank" or "2 ranks". */
earl_label earl_label_plural(double count, const char *one, const char *many);

/** A value of a metric or a figure, in its unit. */
earl_label earl_label_value(double value, const char *unit);

/** "1.20 s to 3.45 s", with as many digits as tell the two moments apart. */
earl_label earl_label_span(double from, double to);
