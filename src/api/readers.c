/* The formats that earl reads. */
#include "api/open.h"
#include "kineto/reader.h"
#include "otf2/reader.h"

/* The first that claims a path reads it, so a folder with an anchor file is OTF2. The first also
 * explains what is wrong with a path that none claims. */
static const earl_trace_reader *const readers[] = {&earl_otf2_reader, &earl_kineto_reader};

const earl_trace_reader *earl_reader_of_path(const char *path) {
  for (size_t i = 0; i < EARL_COUNT(readers); i++) {
    if (readers[i]->claims(path)) return readers[i];
  }
  return readers[0];
}

earl_error *earl_list_trace_files(const earl_trace *trace, earl_paths *paths) {
  const char *format = earl_text(&trace->defs, trace->facts.format);
  for (size_t i = 0; i < EARL_COUNT(readers); i++) {
    if (!strcmp(readers[i]->format, format)) return readers[i]->list_files(trace, paths);
  }
  return earl_error_create(EARL_ERR_FORMAT, "its trace has the unknown format '%s'", format);
}
