/* Finds an archive, and reads its anchor and global definitions. */
#include "otf2/anchor.h"

#include "otf2/bounds.h"
#include "otf2/global.h"
#include "otf2/screen.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

#define UNFINISHED                                                                                 \
  "This usually means that the run was killed or ran out of disk space before its measurement "    \
  "ended. Events cannot be read without it, not even with --salvage"

static bool has_suffix(const char *name, const char *suffix) {
  size_t length = strlen(name), wanted = strlen(suffix);
  return length > wanted && !strcmp(name + length - wanted, suffix);
}

static void close_folderp(DIR **folder) {
  if (*folder) closedir(*folder);
}

/* What to add to the message for a folder that has this entry but no anchor. */
static const char *hint_of(const char *name) {
  if (has_suffix(name, ".def") || has_suffix(name, ".evt") || !strcmp(name, "traces"))
    return ", but other parts of an archive. If it is the folder of the event files, name the one "
           "above it. Otherwise the anchor was never written. " UNFINISHED;
  return NULL;
}

static earl_error *find_in_folder(const char *path, char **ret) {
  EARL_CLEANUP(close_folderp) DIR *folder = opendir(path);
  if (!folder) return earl_error_errno("cannot read '%s'", path);
  EARL_AUTOFREE char *found = NULL;
  const char *hint = NULL, *slash = path[strlen(path) - 1] == '/' ? "" : "/";
  for (const struct dirent *entry; (entry = readdir(folder));) {
    if (!hint) hint = hint_of(entry->d_name);
    if (*entry->d_name == '.' || !has_suffix(entry->d_name, EARL_ANCHOR_SUFFIX)) continue;
    if (found)
      return earl_error_create(EARL_ERR_FORMAT,
                               "'%s' holds several anchor files (*.otf2); name one of them", path);
    if (asprintf(&found, "%s%s%s", path, slash, entry->d_name) < 0)
      return found = NULL, &earl_error_nomem;
  }
  if (!found)
    return earl_error_create(EARL_ERR_FORMAT, "'%s' holds no anchor file (*.otf2)%s", path,
                             hint ? hint : "");
  *ret = EARL_TAKE(found);
  return NULL;
}

earl_error *earl_archive_find(const char *path, char **ret) {
  struct stat status;
  if (stat(path, &status)) return earl_error_errno("cannot open '%s'", path);
  if (S_ISDIR(status.st_mode)) return find_in_folder(path, ret);
  char *copy = strdup(path);
  if (!copy) return &earl_error_nomem;
  *ret = copy;
  return NULL;
}

earl_error *earl_archive_file(const char *anchor, const uint64_t *location_id,
                              const char *extension, char **ret) {
  size_t stem =
      strlen(anchor) - (has_suffix(anchor, EARL_ANCHOR_SUFFIX) ? strlen(EARL_ANCHOR_SUFFIX) : 0);
  size_t size = stem + sizeof "/18446744073709551615." + strlen(extension);
  char *path = malloc(size);
  if (!path) return &earl_error_nomem;
  char *end = mempcpy(path, anchor, stem);
  if (location_id) snprintf(end, size - stem, "/%" PRIu64 ".%s", *location_id, extension);
  else snprintf(end, size - stem, ".%s", extension);
  *ret = path;
  return NULL;
}

static earl_error *screen_anchor(earl_archive *archive, const char **form) {
  EARL_CLEANUP(earl_file_free) earl_file file = {0};
  EARL_TRY(earl_file_open(&file, archive->anchor, EARL_ANCHOR_MOST_BYTES));
  *form = earl_screen_anchor(&file);
  archive->is_plain = !*form;
  if (!has_suffix(archive->anchor, EARL_ANCHOR_SUFFIX))
    earl_file_blame(&file, "is an anchor file, so its name must end in " EARL_ANCHOR_SUFFIX);
  return *file.damage ? earl_file_refuse(&file, archive->anchor, "") : NULL;
}

static bool is_chunk_size(uint64_t size) {
  return size >= OTF2_CHUNK_SIZE_MIN && size <= OTF2_CHUNK_SIZE_MAX;
}

static earl_error *check_location_count(const earl_archive *archive, uint64_t count) {
  if (count <= EARL_LOCATION_LIMIT) return NULL;
  return earl_error_create(EARL_ERR_LIMIT, "'%s' exceeds the limit of %" PRIu64 " locations",
                           archive->anchor, EARL_LOCATION_LIMIT);
}

static earl_error *read_layout(earl_archive *archive, OTF2_Reader *reader) {
  uint64_t locations = 0;
  OTF2_Reader_GetNumberOfLocations(reader, &locations);
  OTF2_Reader_GetChunkSize(reader, &archive->event_chunk_size, &archive->definition_chunk_size);
  if (!is_chunk_size(archive->event_chunk_size) || !is_chunk_size(archive->definition_chunk_size))
    return earl_error_create(EARL_ERR_FORMAT, "'%s' is damaged: it has an impossible chunk size",
                             archive->anchor);
  return check_location_count(archive, locations);
}

static earl_error *read_origin(const earl_archive *archive, OTF2_Reader *reader) {
  earl_trace *trace = archive->trace;
  EARL_AUTOFREE char *producer = NULL;
  uint8_t major = 0, minor = 0, patch = 0;
  char version[sizeof "255.255.255"];
  OTF2_Reader_GetCreator(reader, &producer);
  OTF2_Reader_GetVersion(reader, &major, &minor, &patch);
  snprintf(version, sizeof version, "%u.%u.%u", major, minor, patch);
  EARL_TRY(earl_text_add(&trace->defs, archive->anchor, &trace->facts.path));
  EARL_TRY(earl_text_add(&trace->defs, producer ? producer : "", &trace->facts.producer));
  return earl_text_add(&trace->defs, version, &trace->facts.otf2_version);
}

static earl_error *screen_definitions(const earl_archive *archive, const char *path) {
  EARL_CLEANUP(earl_file_free) earl_file file = {0};
  EARL_TRY(earl_file_open(&file, path, archive->definition_chunk_size));
  if (*file.damage)
    return earl_file_refuse(&file, path, ". It holds the global definitions. " UNFINISHED);
  EARL_TRY(earl_screen_definitions(&file));
  return *file.damage ? earl_file_refuse(&file, path, "") : NULL;
}

static earl_error *read_definitions(const earl_archive *archive, OTF2_Reader *reader) {
  EARL_AUTOFREE char *path = NULL;
  EARL_TRY(earl_archive_file(archive->anchor, NULL, "def", &path));
  if (archive->is_plain) EARL_TRY(screen_definitions(archive, path));
  uint64_t count = 0;
  OTF2_Reader_GetNumberOfGlobalDefinitions(reader, &count);
  earl_error *error = earl_global_read(reader, count, archive->trace);
  if (error) return earl_error_wrap(error, "'%s'", path);
  return check_location_count(archive, archive->trace->defs.tables[EARL_DEF_LOCATION].count);
}

static earl_error *read_globals(earl_archive *archive) {
  EARL_CLEANUP(earl_otf2_closep) OTF2_Reader *reader = earl_otf2_open(archive->anchor);
  if (!reader)
    return earl_error_create(EARL_ERR_FORMAT, "libotf2 cannot open '%s': %s", archive->anchor,
                             earl_otf2_cause());
  EARL_TRY(read_layout(archive, reader));
  EARL_TRY(read_origin(archive, reader));
  return read_definitions(archive, reader);
}

static earl_error *load(earl_archive *archive, earl_reader reader) {
  const char *form = NULL;
  EARL_TRY(screen_anchor(archive, &form));
  archive->uses_libotf2 = form || (reader == EARL_READER_LIBOTF2 && !archive->salvage);
  earl_error *error = read_globals(archive);
  if (!error) return earl_trace_add_locations(archive->trace);
  return form ? earl_error_wrap(error, "a %s archive needs a libotf2 that supports it", form)
              : error;
}

earl_error *earl_archive_open(const char *anchor, earl_reader reader, bool salvage,
                              earl_trace *trace, earl_archive **ret) {
  earl_archive *archive = malloc(sizeof *archive);
  if (!archive) return &earl_error_nomem;
  *archive = (earl_archive){trace, strdup(anchor), .salvage = salvage};
  earl_error *error = archive->anchor ? load(archive, reader) : &earl_error_nomem;
  if (error) earl_archive_close(archive);
  else *ret = archive;
  return error;
}

void earl_archive_close(earl_archive *archive) {
  if (archive) free(archive->anchor);
  free(archive);
}
