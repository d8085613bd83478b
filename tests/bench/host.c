/* Runs a Lua file with earl, and with the two things that a benchmark needs and Lua lacks: the time
 * on the wall, and a command's peak memory. */
#include <earl/lua.h>
#include <lauxlib.h>
#include <lualib.h>
#include <pty.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double seconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static int now(lua_State *L) {
  lua_pushnumber(L, seconds());
  return 1;
}

static bool await_text(int terminal, const char *text) {
  char seen[1 << 14];
  size_t size = 0;
  for (ssize_t got; (got = read(terminal, seen + size, sizeof seen - size)) > 0;) {
    size += (size_t)got;
    if (memmem(seen, size, text, strlen(text))) return true;
  }
  return false;
}

/* measure(command [, prompt]) returns the seconds, peak bytes and CPU seconds of a shell command.
 * With a prompt, the command runs on a terminal until it prints that. */
static int measure(lua_State *L) {
  const char *command = luaL_checkstring(L, 1), *prompt = luaL_optstring(L, 2, NULL);
  int terminal = -1, status = 0;
  double start = seconds(), end = 0;
  pid_t child = prompt ? forkpty(&terminal, NULL, NULL, NULL) : fork();
  if (child < 0) return luaL_error(L, "cannot start %s", command);
  if (!child) _exit(execl("/bin/sh", "sh", "-c", command, NULL));
  if (prompt) {
    if (await_text(terminal, prompt)) end = seconds();
    kill(child, SIGKILL);
    close(terminal);
  }
  struct rusage usage;
  wait4(child, &status, 0, &usage);
  if (!prompt && status == 0) end = seconds();
  if (end == 0) return luaL_error(L, "this failed: %s", command);
  lua_pushnumber(L, end - start);
  lua_pushinteger(L, (lua_Integer)usage.ru_maxrss * 1024);
  lua_pushnumber(L, (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                        1e-6 * (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec));
  return 3;
}

int main(int argc, char **argv) {
  lua_State *L = argc > 1 ? luaL_newstate() : NULL;
  if (!L) return 2;
  luaL_openlibs(L);
  luaL_requiref(L, "earl", luaopen_earl, false);
  int status = luaL_loadfile(L, argv[1]);
  lua_pushcfunction(L, now);
  lua_pushcfunction(L, measure);
  for (int i = 2; i < argc; i++) lua_pushstring(L, argv[i]);
  if (status || lua_pcall(L, argc, 0, 0)) {
    fprintf(stderr, "%s\n", lua_tostring(L, status ? 2 : -1));
    return 1;
  }
  return 0;
}
