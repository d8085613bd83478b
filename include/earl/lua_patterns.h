/* Patterns written in Lua. Include <earl/lua.h>, and link with `pkg-config earl-lua`. */
#ifndef EARL_LUA_PATTERNS_H
#define EARL_LUA_PATTERNS_H

#include <earl/analysis.h>

struct lua_State;

/** Adds the standard library, the patterns on $EARL_PATTERN_PATH, and those in the files and
 * folders `paths`. `settings` are texts of the form "NAME.PARAMETER=VALUE". Both lists end with
 * NULL, or are NULL. Patterns are trusted code. The calling thread runs them in `L`, which must
 * outlast the analysis, or in a state of its own if that is NULL; other workers have their own
 * states. Errors: EARL_ERR_PATTERN, with the file and line. */
EARL_API EARL_NODISCARD earl_error *earl_lua_add_patterns(earl_analysis *analysis,
                                                          struct lua_State *L,
                                                          const char *const *paths,
                                                          const char *const *settings);

#endif
