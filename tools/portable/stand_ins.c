/* What the portable program links in place of some library functions. The C library's own would
 * load the host's modules, which belong to another glibc. */
#include <pwd.h>
#include <stddef.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names.

/* Lua loads no modules that are written in C. */
void *__wrap_dlopen(const char *path, int flags) { return (void)path, (void)flags, NULL; }
const char *__wrap_dlerror(void) { return "the portable earl cannot load shared libraries"; }

/* Readline knows no users, so it expands ~ from $HOME and leaves ~user alone. */
struct passwd *__wrap_getpwnam(const char *name) {
  return (void)name, NULL;
}
struct passwd *__wrap_getpwuid(uid_t user) {
  return (void)user, NULL;
}
struct passwd *__wrap_getpwent(void) {
  return NULL;
}
void __wrap_setpwent(void) {}
void __wrap_endpwent(void) {}

// NOLINTEND(bugprone-reserved-identifier)

/* libmicrohttpd starts GnuTLS even if it serves no TLS. The link makes the rest of it abort(). */
int gnutls_global_init(void) { return 0; }
void gnutls_global_deinit(void) {}
