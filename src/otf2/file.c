#include "otf2/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

bool earl_file_blame(earl_file *file, const char *format, ...) {
  if (*file->damage) return false;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(file->damage, sizeof file->damage, format, arguments);
  va_end(arguments);
  return false;
}

bool earl_file_blame_at(earl_file *file, const uint8_t *at, const char *what) {
  uint64_t offset = file->loaded * file->chunk_size + (uint64_t)(at - file->buffer.at);
  return earl_file_blame(file, "is damaged: it has %s at byte %" PRIu64, what, offset);
}

earl_error *earl_file_refuse(const earl_file *file, const char *path, const char *advice) {
  earl_error_code code = file->is_open || file->size ? EARL_ERR_FORMAT : EARL_ERR_IO;
  return earl_error_create(code, "'%s' %s%s", path, file->damage, advice);
}

static bool blame_errno(earl_file *file) {
  char text[128];
  file->is_absent = errno == ENOENT;
  if (file->is_absent) return earl_file_blame(file, "is missing");
  return earl_file_blame(file, "cannot be read: %s", strerror_r(errno, text, sizeof text));
}

static bool fill_buffer(earl_file *file, uint64_t number) {
  if (file->loaded == number) return true;
  uint64_t start = number * file->chunk_size;
  size_t size = (size_t)earl_min((int64_t)file->chunk_size, (int64_t)(file->size - start));
  file->loaded = UINT64_MAX;
  for (size_t done = 0; done < size;) {
    ssize_t got =
        pread(file->descriptor, file->buffer.at + done, size - done, (off_t)(start + done));
    if (got > 0) done += (size_t)got;
    else if (!got) return earl_file_blame(file, "shrank while it was read");
    else if (errno != EINTR) return blame_errno(file);
  }
  memset(file->buffer.at + size, 0, EARL_CURSOR_SLACK);
  file->buffer.count = size;
  file->loaded = number;
  return true;
}

/* Where the marks that end a file stand in its last bytes, or NULL. A newline may follow them. */
static const uint8_t *end_marks(const uint8_t *bytes, size_t size) {
  size -= bytes[size - 1] == '\n';
  if (size < 2) return NULL;
  const uint8_t *end = bytes + size - 2;
  return end[0] == EARL_MARK_FILE_END && end[1] == EARL_MARK_BUFFER_END ? end : NULL;
}

static const uint8_t *find_end(const earl_file *file) {
  return end_marks(file->buffer.at, file->buffer.count);
}

static bool starts_chunk(const uint8_t *bytes) {
  return bytes[0] == EARL_MARK_CHUNK && bytes[1] == EARL_LITTLE_ENDIAN;
}

static bool open_regular(earl_file *file, const char *path) {
  struct stat status;
  file->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* A pipe must not block. */
  file->is_open = file->descriptor >= 0;
  if (!file->is_open || fstat(file->descriptor, &status)) return blame_errno(file);
  if (!S_ISREG(status.st_mode)) return earl_file_blame(file, "is not a regular file");
  file->size = (uint64_t)status.st_size;
  return file->size || earl_file_blame(file, "is empty");
}

earl_error *earl_file_open(earl_file *file, const char *path, uint64_t chunk_size) {
  earl_file_close(file);
  *file = (earl_file){.chunk_size = chunk_size, .loaded = UINT64_MAX, .buffer = file->buffer};
  if (!open_regular(file, path)) return NULL;
  size_t largest = (size_t)earl_min((int64_t)chunk_size, (int64_t)file->size);
  file->buffer.count = 0;
  EARL_TRY(earl_vec_reserve(&file->buffer, largest + EARL_CURSOR_SLACK));
  file->chunk_count = (file->size - 1) / chunk_size + 1;
  file->is_cut = fill_buffer(file, file->chunk_count - 1) && !find_end(file);
  if (!file->is_cut) return NULL;
  if (file->size > 1 && fill_buffer(file, 0) && !starts_chunk(file->buffer.at))
    earl_file_blame(file, "is not an OTF2 file");
  earl_file_blame(file, "is cut short: it stops at byte %" PRIu64 " with no end mark", file->size);
  return NULL;
}

bool earl_file_is_finished(const char *path) {
  EARL_CLEANUP(earl_file_close) earl_file file = {0};
  uint8_t last[3];
  return open_regular(&file, path) && file.size > sizeof last &&
         pread(file.descriptor, last, sizeof last, (off_t)(file.size - sizeof last)) ==
             sizeof last &&
         end_marks(last, sizeof last);
}

void earl_file_close(earl_file *file) {
  if (file->is_open) close(file->descriptor);
  file->is_open = false;
}

void earl_file_free(earl_file *file) {
  earl_file_close(file);
  earl_vec_free(&file->buffer);
}

bool earl_file_load(earl_file *file, uint64_t number, earl_chunk *ret) {
  if (!fill_buffer(file, number)) return false;
  const uint8_t *bytes = file->buffer.at;
  if (file->buffer.count < EARL_CHUNK_HEADER_BYTES || !starts_chunk(bytes)) {
    earl_file_blame_at(file, bytes, "no chunk header");
    return false;
  }
  *ret = (earl_chunk){{bytes + 2, bytes + file->buffer.count, false}, .number = number};
  ret->first = earl_read_raw(&ret->items, 8);
  ret->last = earl_read_raw(&ret->items, 8);
  return true;
}

bool earl_file_check_stop(earl_file *file, const earl_chunk *chunk, const uint8_t *at) {
  bool is_last = chunk->number + 1 == file->chunk_count;
  if (is_last ? at == find_end(file) : at < chunk->items.end && *at == EARL_MARK_CHUNK_END)
    return true;
  return earl_file_blame_at(file, at, "a malformed record");
}

earl_error *earl_file_each_record(earl_file *file, earl_record_fn take, void *context) {
  earl_chunk chunk;
  for (uint64_t i = 0; i < file->chunk_count && earl_file_load(file, i, &chunk); i++) {
    earl_cursor items = chunk.items;
    const uint8_t *start = items.at;
    for (bool valid = true; valid && *start > EARL_MARK_CHUNK;) {
      unsigned mark = (unsigned)earl_read_raw(&items, 1);
      earl_cursor record = earl_read_record(&items);
      valid = earl_cursor_ok(&record);
      if (valid) EARL_TRY(take(context, mark, record, &valid));
      if (valid) start = items.at;
    }
    if (!earl_file_check_stop(file, &chunk, start)) break;
  }
  return NULL;
}
