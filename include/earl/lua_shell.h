/* The evaluator behind earl's prompt and its scripts, for hosts that want the same. It reads no
 * terminal and writes none. Link with `pkg-config earl-lua`. */
#ifndef EARL_LUA_SHELL_H
#define EARL_LUA_SHELL_H

#include <earl/trace.h>

struct lua_State;

/** A Lua state with the globals `earl` and `help`. Threads: one at a time, but see interrupting.
 *  A function that runs Lua returns EARL_ERR_SCRIPT, with the user's line, if that raises an error,
 *  and EARL_ERR_CANCELLED if it is interrupted. The shell stays usable after both. */
typedef struct earl_shell earl_shell;

/** Takes `length` bytes of text, which last until it returns. */
typedef void (*earl_text_fn)(void *data, const char *text, size_t length);

/** Makes a shell, which hands `write` whatever it shows and whatever Lua's print() is given.
 *  Ownership: release `*ret` with earl_shell_destroy(). */
EARL_API EARL_NODISCARD earl_error *earl_shell_create(earl_text_fn write, void *data,
                                                      earl_shell **ret);

/** The shell's state, in which a host may set globals, or defaults with earl_lua_set_defaults(). */
EARL_API struct lua_State *earl_shell_state(const earl_shell *shell);

/** Releases a shell, and closes its traces. Accepts NULL. */
EARL_API void earl_shell_destroy(earl_shell *shell);

/** Makes `trace` the global `trace`. Ownership: the shell takes it, even if this fails. */
EARL_API EARL_NODISCARD earl_error *earl_shell_adopt_trace(earl_shell *shell, earl_trace *trace);

/** Cuts what is shown to a screen. A size of 0, the default, sets no limit. With `rows`, the text
 *  is for a terminal, and control characters in printed strings are escaped. */
EARL_API void earl_shell_set_screen(earl_shell *shell, unsigned columns, unsigned rows, bool color);

/** Hands `warn` each warning of a likely mistake, as one line without its end. By default they are
 *  Lua's warnings, which are off until a script calls warn("@on"). */
EARL_API void earl_shell_set_warner(earl_shell *shell, earl_text_fn warn, void *data);

/** Runs the script at `path`, or stdin for "-". `arguments` end with NULL, or are NULL. */
EARL_API EARL_NODISCARD earl_error *earl_shell_run(earl_shell *shell, const char *path,
                                                   const char *const *arguments);

/** Runs an expression or a chunk, and shows what it returns. */
EARL_API EARL_NODISCARD earl_error *earl_shell_eval(earl_shell *shell, const char *code);

/** Takes one or more lines as typed at a prompt: shows each expression's value and keeps it as `_`,
 *  and keeps locals for later lines. NULL ends the input, which fails if it is unfinished. */
EARL_API EARL_NODISCARD earl_error *earl_shell_enter(earl_shell *shell, const char *lines);

/** Whether the lines entered so far stop in the middle of a statement. */
EARL_API bool earl_shell_is_unfinished(const earl_shell *shell);

/** Forgets such lines. */
EARL_API void earl_shell_abandon(earl_shell *shell);

/** Finds what may stand in place of the end of `line`, from the byte `*start` on, and then calls
 *  `offer` with each candidate, in order. It calls none of the user's functions. */
EARL_API EARL_NODISCARD earl_error *earl_shell_complete(earl_shell *shell, const char *line,
                                                        size_t *start, earl_text_fn offer,
                                                        void *data);

/** Shows a summary of the trace, and things to try. */
EARL_API EARL_NODISCARD earl_error *earl_shell_greet(earl_shell *shell);

/** Stops the Lua code that is running, if any. It may be called from a signal handler on the
 *  shell's thread, and passes the word to the threads that run patterns with SIGURG, unless the
 * host handles that signal. A query in C stops when the trace's progress callback returns false. */
EARL_API void earl_shell_interrupt(earl_shell *shell);

/** Whether the code has called os.exit(), which ends only the code; if so, sets `*status`. */
EARL_API bool earl_shell_has_exited(const earl_shell *shell, int *status);

#endif
