#include "store/reader.h"

earl_error *earl_paths_add(earl_paths *paths, const char *path) {
  const size_t size = strlen(path) + 1;
  EARL_TRY(earl_vec_reserve(&paths->text, size));
  EARL_TRY(earl_vec_push(&paths->starts, paths->text.count));
  memcpy(paths->text.at + paths->text.count, path, size);
  paths->text.count += size;
  return NULL;
}

void earl_paths_free(earl_paths *paths) {
  earl_vec_free(&paths->text);
  earl_vec_free(&paths->starts);
}
