/* The data of the HTML report. page/data.js describes it for the scripts that show it. */
#pragma once

#include "report/formats.h"
#include "report/scene.h"

typedef struct {
  const earl_result *result;
  const earl_trace *trace;
  const earl_lane_index *lanes;
  bool is_served; /* By `earl view`, which the page then asks for its scenes. */
  earl_json json;
  unsigned thrift; /* Each step halves all budgets. */
  /* By call path: its node in the page's call tree, or that of the caller it is folded into. Node 0
   * stands above the roots. */
  EARL_VEC(uint32_t) nodes;
  bool is_exact;       /* Whether the timeline can show every event. */
  earl_label notes[8]; /* What was aggregated. */
  size_t note_count;
} earl_page;

/** How many of something the page may hold, given the number for a page that need not be thrifty.
 */
static inline size_t earl_page_budget(const earl_page *page, size_t most) {
  return most >> page->thrift ? most >> page->thrift : 1;
}

/** Long names are the last thing to give way. */
static inline bool earl_page_cuts_names(const earl_page *page) { return page->thrift >= 6; }

static inline void earl_page_note(earl_page *page, earl_label note) {
  if (page->note_count < EARL_COUNT(page->notes)) page->notes[page->note_count++] = note;
}

static inline uint32_t earl_page_node(const earl_page *page, uint32_t callpath) {
  return callpath == EARL_NONE ? callpath : page->nodes.at[callpath];
}

static inline size_t earl_divide_up(size_t a, size_t b) { return (a + b - 1) / b; }

/** Adds an array's bytes, in base64. */
#define earl_page_array(page, key, vec)                                                            \
  earl_page_bytes(page, key, (vec)->at, (vec)->count * sizeof *(vec)->at)
void earl_page_bytes(earl_page *page, const char *key, const void *bytes, size_t size);

/** Names the locations from `first` to `last`. */
earl_label earl_page_range_label(const earl_trace *trace, uint32_t first, uint32_t last);

/** Adds the three trees and their values, and fills `nodes`, which the others need. */
EARL_NODISCARD earl_error *earl_page_trees(earl_page *page);

/** Adds the timeline, and sets `is_exact`, which the findings need. */
EARL_NODISCARD earl_error *earl_page_timeline(earl_page *page);

EARL_NODISCARD earl_error *earl_page_findings(earl_page *page);
EARL_NODISCARD earl_error *earl_page_matrix(earl_page *page);
EARL_NODISCARD earl_error *earl_page_iterations(earl_page *page);

/** Adds the member "scene" for a window and its locations: with every event if there are at most
 *  `most_events`, and else with about `most_bins` bins in all. */
EARL_NODISCARD earl_error *earl_page_scene(earl_page *page, earl_scene scene, size_t most_events,
                                           size_t most_bins, bool *is_exact);

/** Writes the whole page. */
EARL_NODISCARD earl_error *earl_write_page(const earl_lane_index *lanes, bool is_served,
                                           FILE *stream);

/** The waits from one back to its origin. Start with all zeros. */
typedef struct {
  int64_t from, to;             /* What they span. */
  EARL_VEC(uint32_t) locations; /* Those that take part, ascending. */
} earl_chain;

static inline void earl_chain_deinit(earl_chain *chain) { earl_vec_free(&chain->locations); }

EARL_NODISCARD earl_error *earl_chain_add_location(earl_chain *chain, uint32_t location);

/** Adds the members "hops", "skipped" and "origin" for a wait, and fills `chain`. */
EARL_NODISCARD earl_error *earl_json_chain(earl_json *json, const earl_result *result, earl_id wait,
                                           earl_chain *chain);

/** Adds a call path as text for people, with its source line; null for EARL_NONE. */
void earl_json_place(earl_json *json, const char *key, const earl_trace *trace, uint32_t callpath);
