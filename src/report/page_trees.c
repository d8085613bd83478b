/* The page's trees of metrics, call paths and locations, and the values that link them. */
#include "report/page.h"

#include <math.h>

enum { MOST_NODES = 3000, MOST_GROUPS = 4096, MOST_CELLS = 600000 };

typedef struct {
  double weight;
  uint32_t callpath;
} candidate;

static int by_weight(const void *a, const void *b) {
  const candidate *first = a, *second = b;
  int order = EARL_ORDER(second->weight, first->weight);
  return order ? order : EARL_ORDER(first->callpath, second->callpath);
}

/* Marks in `nodes` the call paths that hold, or lead to, the largest shares of any metric. */
static earl_error *choose_callpaths(earl_page *page, size_t most) {
  const earl_trace *trace = page->trace;
  EARL_AUTOVEC(candidate) all = {.space = trace->job.space};
  EARL_TRY(earl_vec_fill(&all, trace->callpaths.count, 0));
  EARL_EACH (metric, page->result->metrics) {
    double total = 0;
    EARL_EACH (row, (*metric)->rows) total += fabs(row->sum);
    EARL_EACH (row, (*metric)->rows)
      all.at[row->callpath].weight = fmax(all.at[row->callpath].weight, fabs(row->sum) / total);
  }
  for (uint32_t i = (uint32_t)all.count; i--;) {
    uint32_t parent = trace->callpaths.at[i].parent;
    all.at[i].callpath = i;
    if (parent != EARL_NONE) all.at[parent].weight = fmax(all.at[parent].weight, all.at[i].weight);
  }
  earl_vec_sort(&all, by_weight);
  EARL_TRY(earl_vec_fill(&page->nodes, all.count, 0));
  for (size_t i = 0; i < all.count && i < most; i++) page->nodes.at[all.at[i].callpath] = true;
  if (all.count > most)
    earl_page_note(
        page, earl_label_format("The call tree shows the %s call paths that matter most, of %s. "
                                "The others count as part of their callers.",
                                earl_label_count((double)most).text,
                                earl_label_count((double)all.count).text));
  return NULL;
}

/* Numbers the marked call paths from 1, and returns the number of nodes. */
static uint32_t write_nodes(earl_page *page) {
  const earl_trace *trace = page->trace;
  earl_json *json = &page->json;
  uint32_t count = 1;
  earl_json_list(json, "nodes");
  for (uint32_t i = 0; i < trace->callpaths.count; i++) {
    uint32_t caller = trace->callpaths.at[i].parent;
    uint32_t parent = caller == EARL_NONE ? 0 : page->nodes.at[caller];
    if (page->nodes.at[i]) {
      earl_json_record(json, NULL);
      earl_json_number(json, "callpath", i);
      earl_json_callpath(json, page->lanes, i, earl_page_cuts_names(page));
      earl_json_number(json, "parent", parent);
      earl_json_end(json);
    }
    page->nodes.at[i] = page->nodes.at[i] ? count++ : parent;
  }
  earl_json_end(json);
  if (earl_page_cuts_names(page))
    earl_page_note(page,
                   earl_label_format("Long names are cut, and the search misses their ends."));
  return count;
}

/* The system tree's leaves: runs of `size` locations. */
static void write_groups(earl_page *page, size_t size) {
  const earl_trace *trace = page->trace;
  earl_json *json = &page->json;
  earl_json_list(json, "groups");
  for (uint32_t first = 0; first < trace->locations.count; first += size) {
    uint32_t last = (uint32_t)earl_min(first + (int64_t)size, (int64_t)trace->locations.count) - 1;
    uint32_t process = earl_process_of(trace, first);
    const char *host = earl_def_name(trace, EARL_DEF_SYSTEM_NODE, earl_process_node(trace, process),
                                     EARL_AT(SYSTEM_NODE, name));
    earl_json_record(json, NULL);
    earl_json_text(json, "label", earl_page_range_label(trace, first, last).text);
    if (size == 1) {
      earl_json_text(json, "name", earl_label_cut(earl_location_name(trace, first), 40).text);
      earl_json_text(json, "host", earl_label_cut(host, 40).text);
    }
    earl_json_number(json, "process", process);
    earl_json_end(json);
  }
  earl_json_end(json);
  if (size > 1)
    earl_page_note(page,
                   earl_label_format("The system tree sums the locations in groups of %zu.", size));
}

typedef struct {
  size_t group_size, groups;
  EARL_VEC(uint32_t) slots; /* By node: its place in the following, or EARL_NONE. */
  EARL_VEC(uint32_t) nodes;
  EARL_VEC(double) sums;
  EARL_VEC(float) cells; /* By place, then group. */
} values;

static void values_free(values *v) {
  earl_vec_free(&v->slots);
  earl_vec_free(&v->nodes);
  earl_vec_free(&v->sums);
  earl_vec_free(&v->cells);
}

/* Gives a place to each node at which the metric has values. */
static earl_error *place_nodes(const earl_page *page, const earl_metric *metric, values *v) {
  EARL_EACH (node, v->nodes) v->slots.at[*node] = EARL_NONE;
  v->nodes.count = 0;
  EARL_EACH (row, metric->rows) {
    uint32_t node = page->nodes.at[row->callpath];
    if (v->slots.at[node] != EARL_NONE) continue;
    v->slots.at[node] = (uint32_t)v->nodes.count;
    EARL_TRY(earl_vec_push(&v->nodes, node));
  }
  return NULL;
}

static earl_error *write_metric(earl_page *page, const earl_metric *metric, values *v) {
  EARL_TRY(place_nodes(page, metric, v));
  EARL_TRY(earl_vec_fill(&v->sums, v->nodes.count, 0));
  EARL_TRY(earl_vec_fill(&v->cells, v->nodes.count * v->groups, 0));
  EARL_EACH (row, metric->rows) {
    uint32_t slot = v->slots.at[page->nodes.at[row->callpath]];
    v->sums.at[slot] += earl_metric_scale(metric, row->sum);
    EARL_EACH_CELL (cell, row)
      v->cells.at[slot * v->groups + cell.location / v->group_size] +=
          (float)earl_metric_scale(metric, cell.value);
  }
  earl_space_trim(page->trace->job.space);
  earl_json_record(&page->json, NULL);
  earl_json_metric(&page->json, metric);
  earl_json_bool(&page->json, "inferred", metric->has_inferred);
  earl_page_array(page, "nodes", &v->nodes);
  earl_page_array(page, "sums", &v->sums);
  earl_page_array(page, "cells", &v->cells);
  earl_json_end(&page->json);
  return NULL;
}

earl_error *earl_page_trees(earl_page *page) {
  EARL_CLEANUP(values_free) values v = {0};
  EARL_TRY(choose_callpaths(page, earl_page_budget(page, MOST_NODES)));
  EARL_TRY(earl_vec_fill(&v.slots, write_nodes(page), 0xFF));
  size_t rows = 1, locations = page->trace->locations.count;
  EARL_EACH (metric, page->result->metrics) {
    EARL_TRY(place_nodes(page, *metric, &v));
    rows += v.nodes.count;
  }
  size_t most = earl_divide_up(earl_page_budget(page, MOST_CELLS), rows);
  if (most > earl_page_budget(page, MOST_GROUPS)) most = earl_page_budget(page, MOST_GROUPS);
  for (v.group_size = 1; v.group_size * most < locations;) v.group_size *= 2;
  v.groups = earl_divide_up(locations, v.group_size);
  write_groups(page, v.group_size);
  earl_json_list(&page->json, "metrics");
  EARL_EACH (metric, page->result->metrics) EARL_TRY(write_metric(page, *metric, &v));
  earl_json_end(&page->json);
  return NULL;
}
