#include "base/space.h"

#include "base/arena.h"
#include "base/budget.h"
#include "base/pool.h"
#include "base/vec.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
  COPIED_BYTES = 1 << 20, /* Between two looks at the budget. */
  EXTENT_BYTES = 8 << 20, /* The least by which the scratch file grows. */
  SMALL_BUDGET_BYTES = 1 << 30,
  SIZE_CLASSES = 64 * 4
};

typedef struct {
  char *start;
  size_t size;
} extent;

struct earl_space {
  bool is_packed;
  uint64_t budget_bytes;
  earl_arena arena;
  pthread_mutex_t lock;
  char *folder;
  int file;            /* Or -1. */
  earl_budget *budget; /* Or NULL. */
  uint64_t file_size;
  EARL_VEC(extent) extents;
  char *next; /* The unused end of the newest extent. */
  size_t left;
  void *free_blocks[SIZE_CLASSES]; /* Each free block starts with a pointer to the next. */
};

static earl_space *allocate(void) {
  earl_space *space = calloc(1, sizeof *space);
  if (!space) return NULL;
  pthread_mutex_init(&space->lock, NULL);
  space->file = -1;
  return space;
}

static earl_error *give_budget(earl_space *space, uint64_t bytes, earl_space **ret) {
  earl_error *error = earl_budget_create(bytes, &space->budget);
  if (error) earl_space_destroy(space);
  else *ret = space;
  return error;
}

earl_error *earl_space_create(const char *folder, uint64_t budget, earl_space **ret) {
  EARL_AUTOFREE char *name = NULL;
  if (asprintf(&name, "%s/earl-XXXXXX", folder) < 0) return name = NULL, &earl_error_nomem;
  earl_space *space = allocate();
  if (!space) return &earl_error_nomem;
  space->budget_bytes = budget;
  space->file = mkostemp(name, O_CLOEXEC);
  if (space->file < 0 || unlink(name) || !(space->folder = strdup(folder))) {
    earl_error *error = earl_error_errno("cannot make a scratch file in '%s'", folder);
    earl_space_destroy(space);
    return error;
  }
  return give_budget(space, budget, ret);
}

earl_error *earl_space_create_like(const earl_space *model, earl_space **ret) {
  return earl_space_is_file(model) ? earl_space_create(model->folder, model->budget_bytes, ret)
                                   : NULL;
}

earl_error *earl_space_create_packed(earl_space **ret) {
  if (!(*ret = allocate())) return &earl_error_nomem;
  (*ret)->is_packed = true;
  return NULL;
}

earl_error *earl_space_create_for_mappings(earl_space **ret) {
  earl_space *space = allocate();
  return space ? give_budget(space, 0, ret) : &earl_error_nomem;
}

bool earl_space_is_file(const earl_space *space) { return space && space->file >= 0; }

void earl_space_destroy(earl_space *space) {
  if (!space) return;
  earl_arena_free(&space->arena);
  earl_budget_destroy(space->budget);
  EARL_EACH (part, space->extents) munmap(part->start, part->size);
  earl_vec_free(&space->extents);
  if (space->file >= 0) close(space->file);
  pthread_mutex_destroy(&space->lock);
  free(space->folder);
  free(space);
}

/* Rounds `*size` up to one of four steps per power of two, and returns that step's number. */
static unsigned size_class(size_t *size) {
  size_t wanted = *size < 64 ? 64 : *size;
  unsigned shift = 61 - (unsigned)__builtin_clzll(wanted - 1);
  size_t steps = ((wanted - 1) >> shift) + 1;
  *size = steps << shift;
  return 4 * shift + (unsigned)steps - 5;
}

/* A fault maps a whole piece of the kernel's cache, which may be 2 MiB, and a few of those outrun a
 * small budget. The pieces are as large as the writes that made them. */
static void cache_in_small_pieces(int file, off_t offset, size_t size) {
  static char zeros[1 << 16];
  for (size_t done = 0; done < size && pwrite(file, zeros, sizeof zeros, offset + (off_t)done) > 0;)
    done += sizeof zeros;
}

/* Disk blocks are reserved first, since a full disk under a mapping would be a crash. */
static earl_error *add_extent(earl_space *space, size_t least) {
  size_t size = (size_t)earl_max((int64_t)least, (int64_t)space->file_size / 8);
  size = (size + EXTENT_BYTES - 1) / EXTENT_BYTES * EXTENT_BYTES;
  EARL_TRY(earl_vec_reserve(&space->extents, 1));
  off_t offset = (off_t)space->file_size;
  errno = posix_fallocate(space->file, offset, (off_t)size);
  char *start = errno ? MAP_FAILED
                      : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, space->file, offset);
  if (start == MAP_FAILED)
    return earl_error_errno("cannot grow the scratch file in '%s'", space->folder);
  if (space->budget_bytes < SMALL_BUDGET_BYTES) cache_in_small_pieces(space->file, offset, size);
  space->extents.at[space->extents.count++] = (extent){start, size};
  space->file_size += size;
  space->next = start;
  space->left = size;
  return earl_budget_add(space->budget, start, size);
}

static earl_error *take_block(earl_space *space, size_t size, void **ret) {
  void **list = &space->free_blocks[size_class(&size)];
  if (*list) {
    *ret = *list;
    *list = *(void **)*list;
    return NULL;
  }
  if (size > space->left) EARL_TRY(add_extent(space, size));
  *ret = space->next;
  space->next += size;
  space->left -= size;
  return NULL;
}

static earl_error *resize_in_file(earl_space *space, void **block, size_t old_size, size_t used,
                                  size_t size) {
  if (size && size <= old_size) return NULL; /* Spare room costs only disk. */
  void *moved = NULL;
  pthread_mutex_lock(&space->lock);
  earl_error *error = size ? take_block(space, size, &moved) : NULL;
  pthread_mutex_unlock(&space->lock);
  if (error) return error;
  for (size_t done = 0; moved && done < used; done += COPIED_BYTES) {
    if (done) earl_space_trim(space);
    size_t piece = (size_t)earl_min(COPIED_BYTES, (int64_t)(used - done));
    memcpy((char *)moved + done, (char *)*block + done, piece);
  }
  if (*block) {
    pthread_mutex_lock(&space->lock);
    void **list = &space->free_blocks[size_class(&old_size)];
    *(void **)*block = *list;
    *list = *block;
    pthread_mutex_unlock(&space->lock);
  }
  *block = moved;
  return NULL;
}

typedef enum { NOWHERE, ARENA, HEAP, POOL, OWN_MAPPING } home;

/* Where an anonymous block lives. Sanitizers can follow only those from malloc, and the thread
 * sanitizer those of the arena. */
static home home_of(__attribute__((unused)) const earl_space *packed, size_t size) {
#ifndef EARL_SANITIZE
  if (size >= EARL_POOL_LEAST) return size <= EARL_POOL_MOST ? POOL : OWN_MAPPING;
#endif
#if !defined EARL_SANITIZE || defined __SANITIZE_THREAD__
  if (packed && packed->is_packed && size && size <= EARL_ARENA_MOST) return ARENA;
#endif
  return size ? HEAP : NOWHERE;
}

bool earl_space_owns(const earl_space *space, size_t size) {
  return earl_space_is_file(space) || home_of(space, size) == ARENA;
}

static void *take_anonymous(earl_space *packed, size_t size) {
  const home where = home_of(packed, size);
  if (where == ARENA) return earl_arena_take(&packed->arena, size);
  if (where != OWN_MAPPING) return where == POOL ? earl_pool_take(size) : malloc(size);
  void *block = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (block == MAP_FAILED) return NULL;
  madvise(block, size, MADV_HUGEPAGE);
  return block;
}

static void *remap(void *block, size_t old_size, size_t size) {
  void *moved = mremap(block, old_size, size, MREMAP_MAYMOVE);
  return moved == MAP_FAILED ? NULL : moved;
}

static bool is_outside_pool(home where) { return where == HEAP || where == OWN_MAPPING; }

/* As the memory outside the pool reaches new heights, the pool gives up pages that it has no use
 * for. */
static void balance_pool(int64_t more) {
  static _Atomic int64_t outside, highest;
  const int64_t least = 512, step = 4 << 20;
  if (llabs(more) < least) return;
  const int64_t now = atomic_fetch_add(&outside, more) + more, before = highest;
  if (now < before + step && now > before - 64 * step) return;
  highest = now;
  if (now > before) earl_pool_give_back((size_t)(now - before));
}

static earl_error *resize_anonymous(earl_space *packed, void **block, size_t old_size, size_t used,
                                    size_t size) {
  home from = home_of(packed, old_size), to = home_of(packed, size);
  if (from == ARENA && to == ARENA && earl_arena_resize(&packed->arena, *block, old_size, size))
    return NULL;
  if (from == POOL && to == POOL && earl_pool_resize(*block, old_size, size)) return NULL;
  balance_pool((is_outside_pool(to) ? (int64_t)size : 0) -
               (is_outside_pool(from) ? (int64_t)old_size : 0));
  if (from == to && (to == HEAP || to == OWN_MAPPING)) {
    void *moved = to == HEAP ? realloc(*block, size) : remap(*block, old_size, size);
    if (!moved) return &earl_error_nomem;
    *block = moved;
    return NULL;
  }
  void *moved = size ? take_anonymous(packed, size) : NULL;
  if (size && !moved) return &earl_error_nomem;
  if (moved && used) memcpy(moved, *block, used);
  if (from == ARENA) earl_arena_resize(&packed->arena, *block, old_size, 0);
  if (from == HEAP) free(*block);
  if (from == POOL) earl_pool_resize(*block, old_size, 0);
  if (from == OWN_MAPPING) munmap(*block, old_size);
  *block = moved;
  return NULL;
}

earl_error *earl_space_resize(earl_space *space, void **block, size_t old_size, size_t used,
                              size_t size) {
  return earl_space_is_file(space) ? resize_in_file(space, block, old_size, used, size)
                                   : resize_anonymous(space, block, old_size, used, size);
}

earl_error *earl_space_adopt(earl_space *space, void *mapping, size_t size) {
  return space && space->budget ? earl_budget_add(space->budget, mapping, size) : NULL;
}

void earl_space_trim(earl_space *space) {
  if (space && space->budget) earl_budget_keep(space->budget);
}
