/* Hands a result to the writer of a format. */
#include "report/formats.h"

static earl_error *write_as(const earl_result *result, earl_format format, earl_screen *screen) {
  switch (format) {
  case EARL_FORMAT_TEXT:
    return earl_write_text(result, screen);
  case EARL_FORMAT_CSV:
    return earl_write_csv(result, screen->stream);
  case EARL_FORMAT_JSON:
    return earl_write_json(result, screen->stream);
  case EARL_FORMAT_HTML:
    return earl_write_html(result, screen->stream);
  case EARL_FORMAT_CUBEX:
    return earl_write_cubex(result, screen->stream);
  case EARL_FORMAT_FILTER:
    return earl_write_filter(result, screen->stream);
  default:
    return earl_format_refuse(format, "a result", "text, csv, json, html, cubex or filter");
  }
}

earl_error *earl_result_write(const earl_result *result, earl_format format, earl_style style,
                              FILE *stream) {
  EARL_USE_C_LOCALE;
  earl_screen screen = earl_screen_start(stream, style);
  EARL_TRY(write_as(result, format, &screen));
  return earl_screen_finish(&screen);
}
