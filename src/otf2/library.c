#include "otf2/library.h"

#include <pthread.h>
#include <stdio.h>

static _Thread_local char cause[120];

/* libotf2 reports one failure several times, the cause first. Warnings have negative codes. */
__attribute__((format(printf, 6, 0))) static OTF2_ErrorCode
keep_cause(void *data, const char *file, uint64_t line, const char *function, OTF2_ErrorCode code,
           const char *format, va_list arguments) {
  (void)data, (void)file, (void)line, (void)function;
  if (*cause || code <= OTF2_SUCCESS) return code;
  size_t used = (size_t)snprintf(cause, sizeof cause, "%.60s: ", OTF2_Error_GetDescription(code));
  vsnprintf(cause + used, sizeof cause - used, format, arguments);
  return code;
}

static void register_callback(void) { OTF2_Error_RegisterCallback(keep_cause, NULL); }

void earl_otf2_listen(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, register_callback);
  *cause = 0;
}

const char *earl_otf2_cause(void) { return *cause ? cause : "it gives no reason"; }

OTF2_Reader *earl_otf2_open(const char *anchor) {
  earl_otf2_listen();
  OTF2_Reader *reader = OTF2_Reader_Open(anchor);
  if (reader && OTF2_Reader_SetSerialCollectiveCallbacks(reader)) earl_otf2_closep(&reader);
  return reader;
}

void earl_otf2_closep(OTF2_Reader **reader) {
  if (*reader) OTF2_Reader_Close(EARL_TAKE(*reader));
}

uint64_t earl_otf2_bits(OTF2_Type type, OTF2_AttributeValue value) {
  unsigned bytes = earl_value_bytes(type);
  if (bytes < 4) return bytes == 1 ? value.uint8 : value.uint16;
  return bytes == 4 ? value.uint32 : value.uint64;
}
