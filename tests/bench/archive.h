/* What the generators of benchmark traces share. */
#pragma once

#include <otf2/otf2.h>

/** Opens DIRECTORY/traces.otf2 for writing the events of `locations`. Exits if it cannot. */
OTF2_Archive *open_archive(const char *directory, uint32_t locations);

/** Ends a location's files, and returns its number of events. */
uint64_t close_location(OTF2_Archive *archive, OTF2_EvtWriter *writer, uint64_t end);

/** A seeded number, the same on every machine. */
static inline uint32_t scramble(uint32_t step, uint32_t rank) {
  uint64_t x = (((uint64_t)step << 32) + rank + 1) * 0x9E3779B97F4A7C15U;
  return (uint32_t)(((x ^ x >> 29) * 0xBF58476D1CE4E5B9U) >> 32);
}
