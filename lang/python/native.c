/* The extension module earl._native. It carries texts between earl/_bridge.py and
 * stdlib/earl/python/bridge.lua, so Lua runs without the GIL, and its errors jump past no Python
 * object. The caller makes one call at a time. */
#include "native.h"

static earl_shell *shell;
static PyObject *error_class;

/* The function that answers requests is in the registry, under the address of this. */
static const char BRIDGE = 0;

typedef struct {
  const char *request;
  Py_ssize_t length;
  PyObject *serve; /* Answers Lua's requests. */
  char *response;
  struct ArrowArrayStream stream;
} exchange;

static exchange *current;

/* Python's side. An exception stays set while Lua unwinds, and then takes the place of its error.
 */

static void write_text(void *data, const char *text, size_t length) {
  (void)data;
  PyGILState_STATE gil = PyGILState_Ensure();
  if (!PyErr_Occurred()) {
    PyObject *decoded = PyUnicode_DecodeUTF8(text, (Py_ssize_t)length, "backslashreplace");
    if (decoded) PySys_FormatStdout("%U", decoded);
    Py_XDECREF(decoded);
  }
  PyGILState_Release(gil);
}

static void warn(void *data, const char *text, size_t length) {
  enum { USERS_FRAME = 4 }; /* Above ask(), _call() and the method. */
  (void)data, (void)length;
  PyGILState_STATE gil = PyGILState_Ensure();
  if (!PyErr_Occurred()) PyErr_WarnFormat(PyExc_UserWarning, USERS_FRAME, "%s", text);
  PyGILState_Release(gil);
}

static int l_ask_python(lua_State *L) {
  const char *request = luaL_checkstring(L, 1);
  void **response = earl_lua_push_box(L, free);
  lua_toclose(L, -1);
  PyGILState_STATE gil = PyGILState_Ensure();
  PyObject *answer = PyErr_Occurred() ? NULL : PyObject_CallFunction(current->serve, "y", request);
  const char *text = answer ? PyBytes_AsString(answer) : NULL;
  *response = text ? strdup(text) : NULL;
  Py_XDECREF(answer);
  PyGILState_Release(gil);
  if (!*response) return luaL_error(L, "a Python function failed");
  lua_pushstring(L, *response);
  return 1;
}

/* Lua's side */

static int start_bridge(lua_State *L) {
  static const luaL_Reg host[] = {{"ask", l_ask_python}, {"stream", earl_python_stream}, {0}};
  earl_lua_set_defaults(L, earl_python_configure, NULL);
  lua_getglobal(L, "require");
  lua_pushliteral(L, "earl.python.bridge");
  lua_call(L, 1, 1);
  luaL_newlib(L, host);
  lua_call(L, 1, 1);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &BRIDGE);
  return 0;
}

static int ask_lua(lua_State *L) {
  exchange *self = lua_touserdata(L, 1);
  lua_rawgetp(L, LUA_REGISTRYINDEX, &BRIDGE);
  lua_pushlstring(L, self->request, (size_t)self->length);
  lua_pushlightuserdata(L, &self->stream);
  lua_call(L, 2, 1);
  self->response = strdup(luaL_checkstring(L, -1));
  return 0;
}

/* Sets the exception for a call, if it has one, and destroys `error`. */
static bool has_failed(earl_error *error) {
  if (error && !PyErr_Occurred()) {
    const char *text = earl_error_message(error);
    PyObject *message = PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "backslashreplace");
    bool is_memory = earl_error_get_code(error) == EARL_ERR_NOMEM;
    if (message) PyErr_SetObject(is_memory ? PyExc_MemoryError : error_class, message);
    Py_XDECREF(message);
  }
  earl_error_destroy(error);
  return PyErr_Occurred();
}

static PyObject *ask(PyObject *module, PyObject *arguments) {
  (void)module;
  exchange self = {0}, *outer = current;
  if (!PyArg_ParseTuple(arguments, "y#O", &self.request, &self.length, &self.serve)) return NULL;
  current = &self;
  PyThreadState *thread = PyEval_SaveThread();
  bool is_watching = earl_python_watch(shell);
  earl_error *error = earl_shell_protect(shell, ask_lua, &self);
  bool is_interrupted = earl_python_unwatch(is_watching);
  PyEval_RestoreThread(thread);
  current = outer;

  int status;
  if (is_interrupted && !PyErr_Occurred() && !PyErr_CheckSignals() && error)
    PyErr_SetNone(PyExc_KeyboardInterrupt);
  if (earl_shell_has_exited(shell, &status) && !PyErr_Occurred())
    PyErr_Format(error_class, "Lua code called os.exit(%d)", status);
  PyObject *answer = NULL;
  if (has_failed(error)) {
    if (self.stream.release) self.stream.release(&self.stream);
  } else if (self.stream.release) answer = earl_python_capsule(&self.stream);
  else answer = self.response ? PyBytes_FromString(self.response) : PyErr_NoMemory();
  free(self.response);
  return answer;
}

__attribute__((visibility("default"))) PyObject *PyInit__native(void) {
  static PyMethodDef functions[] = {{"ask", ask, METH_VARARGS, NULL}, {0}};
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "earl._native", .m_size = -1,
                                   .m_methods = functions};
  error_class = PyErr_NewExceptionWithDoc("earl.Error", "A failure that earl reports.", NULL, NULL);
  if (!error_class || has_failed(earl_shell_create(write_text, NULL, &shell)) ||
      has_failed(earl_shell_protect(shell, start_bridge, NULL)))
    return NULL;
  earl_shell_set_warner(shell, warn, NULL);
  PyObject *module = PyModule_Create(&definition);
  if (module && PyObject_SetAttrString(module, "Error", error_class)) Py_CLEAR(module);
  return module;
}
