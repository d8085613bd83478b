/* Finds an archive, and reads its anchor and global definitions. */
#include "otf2/archive.h"

#include "otf2/global.h"
#include "otf2/screen.h"
#include "store/bounds.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

#define UNFINISHED                                                                                 \
  "This usually means that the run was killed or ran out of disk space before its measurement "    \
  "ended. Events cannot be read without it, not even with --salvage"

enum {
  SAMPLED_FILES = 256,
  BYTES_PER_FILE_BYTE = 6, /* Of the store and an analysis, for each byte of event files. */
  BYTES_PER_LOCATION = 8192
};

static bool has_suffix(const char *name, const char *suffix) {
  // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): it takes an error for NULL.
  size_t length = strlen(name), wanted = strlen(suffix);
  return length > wanted && !strcmp(name + length - wanted, suffix);
}

static bool is_anchor(const char *name) {
  return *name != '.' && has_suffix(name, EARL_ANCHOR_SUFFIX);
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
    if (!is_anchor(entry->d_name)) continue;
    if (found)
      return earl_error_create(EARL_ERR_FORMAT,
                               "'%s' holds several anchor files (*.otf2); name one of them", path);
    if (asprintf(&found, "%s%s%s", path, slash, entry->d_name) < 0)
      return found = NULL, &earl_error_nomem;
  }
  if (!found)
    return earl_error_create(EARL_ERR_FORMAT, "'%s' holds no anchor file (*.otf2)%s", path,
                             hint ? hint : ", and no trace in JSON (*.json, *.json.gz)");
  *ret = EARL_TAKE(found);
  return NULL;
}

/* The anchor file that `path` means: itself, or the only one in that folder. */
static earl_error *find_anchor(const char *path, char **ret) {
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
  earl_trace *trace = archive->source.trace;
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
  earl_error *error = earl_global_read(reader, count, archive->source.trace);
  if (error) return earl_error_wrap(error, "'%s'", path);
  return check_location_count(archive, archive->source.trace->defs.tables[EARL_DEF_LOCATION].count);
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
  if (!error) return earl_trace_add_locations(archive->source.trace);
  return form ? earl_error_wrap(error, "a %s archive needs a libotf2 that supports it", form)
              : error;
}

static bool claims(const char *path) {
  EARL_CLEANUP(close_folderp) DIR *folder = opendir(path);
  if (!folder) return has_suffix(path, EARL_ANCHOR_SUFFIX);
  for (const struct dirent *entry; (entry = readdir(folder));) {
    if (is_anchor(entry->d_name)) return true;
  }
  return false;
}

/* The size of a location's event file, or 0 if it is absent. */
static earl_error *weigh(earl_source *source, uint32_t location, uint64_t *ret) {
  EARL_AUTOFREE char *path = NULL;
  EARL_TRY(earl_archive_file(((const earl_archive *)source)->anchor,
                             earl_location_id(source->trace, location), "evt", &path));
  struct stat status;
  *ret = stat(path, &status) ? 0 : (uint64_t)status.st_size;
  return NULL;
}

static earl_error *estimate_memory(earl_source *source, uint64_t *ret) {
  /* An odd stride meets every thread number of an even team. */
  uint32_t count = (uint32_t)source->trace->locations.count, stride = count / SAMPLED_FILES | 1;
  *ret = (uint64_t)count * BYTES_PER_LOCATION;
  for (uint32_t location = 0; location < count; location += stride) {
    uint64_t size = 0;
    EARL_TRY(weigh(source, location, &size));
    *ret += size * stride * BYTES_PER_FILE_BYTE;
  }
  return NULL;
}

static earl_error *open_archive(const char *path, earl_read_options options, earl_trace *trace,
                                uint64_t *needed_bytes, earl_source **ret) {
  earl_archive *archive = malloc(sizeof *archive);
  if (!archive) return &earl_error_nomem;
  *archive = (earl_archive){{&earl_otf2_reader, trace}, .salvage = options.salvage};
  EARL_CLEANUP(earl_source_closep) earl_source *source = &archive->source;
  // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it overlooks the guard.
  EARL_TRY(find_anchor(path, &archive->anchor));
  EARL_TRY(load(archive, options.decoder));
  EARL_TRY(estimate_memory(source, needed_bytes));
  *ret = EARL_TAKE(source);
  return NULL;
}

static void close_archive(earl_source *source) {
  free(((earl_archive *)source)->anchor);
  free(source);
}

static earl_error *list_file(const earl_trace *trace, const uint64_t *location_id,
                             const char *extension, earl_paths *paths) {
  EARL_AUTOFREE char *path = NULL;
  EARL_TRY(earl_archive_file(earl_trace_path(trace), location_id, extension, &path));
  return earl_paths_add(paths, path);
}

static earl_error *list_files(const earl_trace *trace, earl_paths *paths) {
  EARL_TRY(earl_paths_add(paths, earl_trace_path(trace)));
  EARL_TRY(list_file(trace, NULL, "def", paths));
  for (uint32_t location = 0; location < trace->locations.count; location++) {
    EARL_TRY(list_file(trace, earl_location_id(trace, location), "evt", paths));
    EARL_TRY(list_file(trace, earl_location_id(trace, location), "def", paths));
  }
  return NULL;
}

const earl_trace_reader earl_otf2_reader = {.format = "OTF2",
                                            .claims = claims,
                                            .open = open_archive,
                                            .weigh = weigh,
                                            .read = earl_archive_read,
                                            .close = close_archive,
                                            .list_files = list_files};
