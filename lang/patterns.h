/* Lua patterns as one kind of detector: what the files of that job share. */
#pragma once

#include "binding.h"
#include "followers.h"

#include <earl/pattern.h>
#include <pthread.h>

/** What the functions that a pattern reports with may use. It is a userdata, since a script can
 *  keep those functions for longer than the analysis lasts. */
typedef struct {
  earl_batch *batch;                /* While a detector runs. */
  earl_result *result;              /* While conclusions are drawn. */
  struct earl_lua_library *library; /* While patterns are declared. */
} earl_lua_context;

/** A worker's Lua state. The registry has a table under the worker's address, with these keys, and
 *  with each pattern's own table under the address of its earl_lua_pattern. */
typedef struct earl_lua_worker {
  lua_State *L;
  earl_lua_context *context;
  unsigned index;
  struct earl_lua_worker *next;
  earl_lua_follower follower; /* Once it has a state, unless it is the first. */
} earl_lua_worker;

enum { EARL_LUA_CONTEXT = 1, EARL_LUA_TRACE, EARL_LUA_RESULT, EARL_LUA_DECLARATIONS };

/** The texts belong to the first worker's state, and tell the others how to load the pattern. */
typedef struct earl_lua_pattern {
  struct earl_lua_library *library;
  const char *name, *chunk_name, *source, *constructors;
  size_t source_size, field_count, input_count;
  bool has_state;
  struct earl_lua_pattern *next;
} earl_lua_pattern;

/** The Lua patterns of one analysis, which owns it. */
typedef struct earl_lua_library {
  earl_analysis *analysis;
  earl_lua_worker first; /* The calling thread's. */
  bool owns_state;
  pthread_mutex_t lock; /* Guards the list of workers. */
  earl_lua_pattern *patterns;
  earl_lua_followers *followers; /* Those of the first worker's state, or NULL. */
} earl_lua_library;

/** Makes a library whose first worker runs in `L`, or in a new state if that is NULL. */
EARL_NODISCARD earl_error *earl_lua_library_create(earl_analysis *analysis, lua_State *L,
                                                   earl_lua_library **ret);

/** Pops a table with `patterns` and `set`, as trace:analyze() takes them, and declares the standard
 *  patterns and those. Raises on a mistake. */
void earl_lua_install(lua_State *L, earl_lua_library *library);

/** Calls `function` in the state of the worker with this index, which is made on first use. Its
 *  stack starts with `data`, the worker's table, and the worker. */
EARL_NODISCARD earl_error *earl_lua_call_on(earl_lua_library *library, unsigned index,
                                            lua_CFunction function, void *data);

/** Pushes the worker's owner for a scope, which lasts until the end of the run; or, if it has a
 *  result, until the end of the current earl_lua_call_on(). */
void earl_lua_push_lent(lua_State *L, earl_scope scope);

/** Pushes a function of a module of the standard library. */
void earl_lua_push_function(lua_State *L, const char *module, const char *name);

/** Takes a table that earl.analysis.lower made, and declares its pattern. Its one upvalue is the
 *  context. */
int earl_lua_declare(lua_State *L);

earl_error *earl_lua_detect(void *pattern, earl_batch *batch);
earl_error *earl_lua_classify(void *pattern, earl_scope scope, uint32_t callpath, bool *ret);
earl_error *earl_lua_compute(void *pattern, earl_scope scope, uint32_t callpath,
                             const double *const *inputs, double *values);
earl_error *earl_lua_conclude(earl_lua_library *library, earl_result *result);

/* The stack of a function that earl_lua_call_on() calls. */
enum { EARL_LUA_DATA = 1, EARL_LUA_TABLE, EARL_LUA_WORKER };
