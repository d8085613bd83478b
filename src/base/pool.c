#include "base/pool.h"

#include <pthread.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

enum { SLAB_BYTES = 256 << 20, UNIT = 4096, UNITS = SLAB_BYTES / UNIT, SLABS_TRIED = 8 };
enum { HUGE_UNITS = (2 << 20) / UNIT, HUGE_PAGES = UNITS / HUGE_UNITS };

/* It stands at the start of its memory, whose address is a multiple of its size. */
typedef struct slab {
  struct slab *next, *previous;
  size_t used_units;
  bool is_touched[HUGE_PAGES]; /* Whether a block in the huge page was freed since it was given
                                  back. */
  bool is_used[UNITS];
} slab;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static slab *slabs; /* The newest, or the latest to gain room, comes first. */

static size_t units_for(size_t bytes) { return (bytes + UNIT - 1) / UNIT; }

static void put_first(slab *s) {
  s->previous = NULL;
  s->next = slabs;
  if (slabs) slabs->previous = s;
  slabs = s;
}

static void unlink_slab(const slab *s) {
  *(s->previous ? &s->previous->next : &slabs) = s->next;
  if (s->next) s->next->previous = s->previous;
}

static slab *add_slab(void) {
  const size_t room = (size_t)2 * SLAB_BYTES;
  char *wide =
      mmap(NULL, room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (wide == MAP_FAILED) return NULL;
  size_t before = -(uintptr_t)wide % SLAB_BYTES;
  if (before) munmap(wide, before);
  munmap(wide + before + SLAB_BYTES, SLAB_BYTES - before);
  madvise(wide + before, SLAB_BYTES, MADV_HUGEPAGE);
  slab *s = (slab *)(wide + before);
  memset(s->is_used, true, units_for(sizeof *s));
  put_first(s);
  return s;
}

/* The first run of that many free units, which it marks as used; or NULL. */
static void *take_from(slab *s, size_t units) {
  bool *end = s->is_used + UNITS;
  for (bool *run = s->is_used;
       (run = memchr(run, false, (size_t)(end - run))) && run + units <= end;) {
    bool *obstacle = memrchr(run, true, units);
    if (!obstacle) {
      memset(run, true, units);
      s->used_units += units;
      return (char *)s + (run - s->is_used) * UNIT;
    }
    run = obstacle;
  }
  return NULL;
}

void *earl_pool_take(size_t size) {
  void *block = NULL;
  pthread_mutex_lock(&lock);
  slab *s = slabs;
  for (int tried = 0; s && !block && tried < SLABS_TRIED; tried++, s = s->next)
    block = take_from(s, units_for(size));
  if (!block && (s = add_slab())) block = take_from(s, units_for(size));
  pthread_mutex_unlock(&lock);
  return block;
}

bool earl_pool_resize(void *block, size_t old_size, size_t size) {
  size_t offset = (uintptr_t)block % SLAB_BYTES, had = units_for(old_size),
         wanted = units_for(size);
  slab *s = (slab *)((char *)block - offset);
  bool *first = s->is_used + offset / UNIT;
  pthread_mutex_lock(&lock);
  bool fits = wanted <= had ||
              (offset / UNIT + wanted <= UNITS && !memchr(first + had, true, wanted - had));
  if (fits) {
    memset(first + (wanted < had ? wanted : had), wanted > had,
           wanted < had ? had - wanted : wanted - had);
    s->used_units += wanted - had;
    for (size_t unit = offset / UNIT + wanted; unit < offset / UNIT + had;
         unit += HUGE_UNITS - unit % HUGE_UNITS)
      s->is_touched[unit / HUGE_UNITS] = true;
  }
  bool is_empty = !s->used_units;
  if (wanted < had) unlink_slab(s);
  if (wanted < had && !is_empty) put_first(s);
  pthread_mutex_unlock(&lock);
  if (is_empty) munmap(s, SLAB_BYTES);
  return fits;
}

void earl_pool_give_back(size_t bytes) {
  pthread_mutex_lock(&lock);
  for (slab *s = slabs; s; s = s->next) {
    for (size_t page = HUGE_PAGES; bytes >= (size_t)HUGE_UNITS * UNIT && page--;) {
      if (!s->is_touched[page] || memchr(s->is_used + page * HUGE_UNITS, true, HUGE_UNITS))
        continue;
      madvise((char *)s + page * HUGE_UNITS * UNIT, (size_t)HUGE_UNITS * UNIT, MADV_DONTNEED);
      s->is_touched[page] = false;
      bytes -= (size_t)HUGE_UNITS * UNIT;
    }
  }
  pthread_mutex_unlock(&lock);
}
