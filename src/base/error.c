#include "base/util.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

struct earl_error {
  earl_error_code code;
  char *message;
};

earl_error earl_error_nomem = {EARL_ERR_NOMEM, "out of memory"};

const char *earl_version(void) { return EARL_VERSION; }

/* Formats a message, followed by ": `cause`" unless that is NULL. */
__attribute__((format(printf, 3, 0))) static earl_error *
compose(earl_error_code code, const char *cause, const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  size_t length = (size_t)earl_max(0, vsnprintf(NULL, 0, format, again));
  va_end(again);
  size_t size = length + (cause ? 2 + strlen(cause) : 0) + 1;
  earl_error *error = malloc(sizeof *error + size);
  if (!error) return &earl_error_nomem;
  *error = (earl_error){code, (char *)(error + 1)};
  vsnprintf(error->message, size, format, arguments);
  if (cause) snprintf(error->message + length, size - length, ": %s", cause);
  return error;
}

earl_error *earl_error_create(earl_error_code code, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  earl_error *error = compose(code, NULL, format, arguments);
  va_end(arguments);
  return error;
}

earl_error *earl_error_wrap(earl_error *error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  earl_error *wrapped = compose(error->code, error->message, format, arguments);
  va_end(arguments);
  earl_error_destroy(error);
  return wrapped;
}

earl_error *earl_error_errno(const char *format, ...) {
  if (errno == ENOMEM) return &earl_error_nomem;
  char buffer[128];
  const char *cause = strerror_r(errno, buffer, sizeof buffer);
  va_list arguments;
  va_start(arguments, format);
  earl_error *error = compose(EARL_ERR_IO, cause, format, arguments);
  va_end(arguments);
  return error;
}

earl_error_code earl_error_get_code(const earl_error *error) { return error->code; }

const char *earl_error_message(const earl_error *error) { return error->message; }

void earl_error_destroy(earl_error *error) {
  if (error != &earl_error_nomem) free(error);
}
