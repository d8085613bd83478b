/* What the files of the extension module earl._native share. */
#pragma once

#define Py_LIMITED_API 0x03090000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "userdata.h"

#include <earl/arrow.h>

/** On the main thread, lets Ctrl-C cancel the work that follows, and stop `shell` unless that is
 *  NULL. Python still gets the signal. Returns what earl_python_unwatch() takes. */
bool earl_python_watch(earl_shell *shell);

/** Ends what earl_python_watch() began, if it did. Returns whether Ctrl-C was pressed. */
bool earl_python_unwatch(bool is_watching);

/** An earl_configure_fn, which lets Ctrl-C cancel the work on a trace. */
void earl_python_configure(void *data, earl_options *options);

/** The Lua function stream(target, selection or rows, keys, units), which fills the
 *  ArrowArrayStream at the address `target`. */
int earl_python_stream(lua_State *L);

/** Moves a stream into a new capsule, as Arrow's PyCapsule interface asks. It releases the stream
 *  if it fails. */
PyObject *earl_python_capsule(struct ArrowArrayStream *stream);
