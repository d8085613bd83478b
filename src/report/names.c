#include "report/names.h"

#include <strings.h>

enum { NAME_WIDTH = 32 };

static const char *step_in_trace(const void *data, uint32_t callpath, uint32_t *parent) {
  const earl_trace *trace = data;
  *parent = trace->callpaths.at[callpath].parent;
  return earl_callpath_name(trace, callpath);
}

earl_tree earl_tree_of(const earl_trace *trace) {
  return (earl_tree){trace, step_in_trace, trace->callpaths.count};
}

size_t earl_path_join(earl_tree tree, uint32_t callpath, char *buffer, size_t size) {
  size_t total = 0;
  for (uint32_t at = callpath; at != EARL_NONE;) {
    total += strlen(tree.step(tree.data, at, &at));
    total += at != EARL_NONE;
  }
  if (!size) return total;
  size_t stored = total < size ? total : size - 1, start = total;
  buffer[stored] = '\0';
  for (uint32_t at = callpath; at != EARL_NONE;) {
    const char *name = tree.step(tree.data, at, &at);
    size_t length = strlen(name);
    start -= length;
    if (start < stored)
      memcpy(buffer + start, name, start + length < stored ? length : stored - start);
    if (at != EARL_NONE && --start < stored) buffer[start] = '/';
  }
  return total;
}

earl_error *earl_path_text(earl_tree tree, uint32_t callpath, earl_chars *text) {
  size_t size = earl_path_join(tree, callpath, text->at, text->count) + 1;
  if (size <= text->count) return NULL;
  EARL_TRY(earl_vec_resize(text, 2 * size));
  earl_path_join(tree, callpath, text->at, text->count);
  return NULL;
}

earl_error *earl_check_spelt_depth(uint32_t depth) {
  enum { DEEPEST = 10000 };
  if (depth < DEEPEST) return NULL;
  return earl_error_create(EARL_ERR_LIMIT,
                           "this format spells out call paths, up to the limit of %d calls deep, "
                           "and one is deeper; the text format has no such limit",
                           DEEPEST);
}

const earl_region *earl_callpath_region(const earl_trace *trace, uint32_t callpath) {
  static const earl_region none = {.name = EARL_TEXT_EMPTY, .file = EARL_TEXT_EMPTY};
  uint32_t region = trace->callpaths.at[callpath].region;
  return region == EARL_NONE ? &none : &trace->defs.regions.at[region];
}

earl_label earl_source_label(const earl_trace *trace, uint32_t callpath) {
  enum { FURTHEST_CALLER = 3, WIDTH = 30 };
  const char *name = earl_callpath_name(trace, callpath);
  for (int up = 0; up <= FURTHEST_CALLER && callpath != EARL_NONE; up++) {
    const earl_region *region = earl_callpath_region(trace, callpath);
    const char *file = basename(earl_text(&trace->defs, region->file));
    if (region->line && region->line != UINT32_MAX && *file) {
      if (up)
        return strstr(name, file) ? (earl_label){""}
                                  : earl_label_format("in %s", earl_label_cut(file, WIDTH).text);
      earl_label source =
          earl_label_format("%s:%u", earl_label_cut(file, WIDTH).text, region->line);
      const earl_label in_python = earl_label_format("%s(%u)", file, region->line);
      return strstr(name, source.text) || strstr(name, in_python.text) ? (earl_label){""} : source;
    }
    callpath = trace->callpaths.at[callpath].parent;
  }
  return (earl_label){""};
}

const char *earl_def_name(const earl_trace *trace, earl_def_kind kind, uint32_t index,
                          unsigned field) {
  if (index == EARL_NONE) return "";
  const char *text =
      earl_def_string(&trace->defs, earl_def_values(&trace->defs, kind, index)[field]);
  return text ? text : "";
}

const char *earl_location_name(const earl_trace *trace, uint32_t location) {
  return earl_def_name(trace, EARL_DEF_LOCATION, trace->defs.places.at[location].definition,
                       EARL_AT(LOCATION, name));
}

uint32_t earl_process_node(const earl_trace *trace, uint32_t process) {
  return earl_def_follow(&trace->defs, EARL_DEF_LOCATION_GROUP,
                         trace->defs.processes.at[process].group, EARL_AT(LOCATION_GROUP, node));
}

earl_label earl_process_label(const earl_trace *trace, uint32_t process) {
  return earl_label_cut(earl_text(&trace->defs, trace->defs.processes.at[process].label),
                        NAME_WIDTH);
}

const char *earl_process_noun(const earl_trace *trace, size_t count) {
  const bool has_ranks = trace->defs.processes.count && trace->defs.processes.at->rank != EARL_NONE;
  if (count == 1) return has_ranks ? "rank" : "process";
  return has_ranks ? "ranks" : "processes";
}

uint32_t earl_process_numeral(const earl_trace *trace, uint32_t process) {
  const uint32_t rank = trace->defs.processes.at[process].rank;
  return rank == EARL_NONE ? process : rank;
}

static bool is_only_thread(const earl_trace *trace, uint32_t location) {
  const earl_process *process = &trace->defs.processes.at[earl_process_of(trace, location)];
  for (uint32_t other = process->first; other < process->first + process->count; other++)
    if (other != location && trace->defs.places.at[other].type == EARL_LOCATION_THREAD)
      return false;
  return true;
}

earl_label earl_location_label(const earl_trace *trace, uint32_t location) {
  const earl_place *place = &trace->defs.places.at[location];
  const earl_label process = earl_process_label(trace, place->process);
  const char *name = earl_location_name(trace, location);
  if (!strcmp(name, process.text)) return process;
  const bool is_stream = place->type == EARL_LOCATION_STREAM;
  const char *kind = is_stream                             ? "stream"
                     : place->type == EARL_LOCATION_METRIC ? "counters"
                                                           : "thread";
  earl_label own = earl_label_format("%s %u", kind, place->thread);
  /* A name such as "stream 7" would contradict any other number. */
  if (*name && (place->type == EARL_LOCATION_METRIC || (is_stream && strstr(name, "stream "))))
    own = earl_label_cut(name, NAME_WIDTH);
  if (trace->defs.processes.count == 1) return own;
  if (place->type == EARL_LOCATION_THREAD && is_only_thread(trace, location)) return process;
  return earl_label_format("%s %s", process.text, own.text);
}

earl_label earl_trace_label(const earl_trace *trace) {
  enum { WIDTH = 40 };
  const earl_callpath *root = trace->callpaths.at;
  if (trace->callpaths.count && root->region == EARL_NONE && root->name != EARL_TEXT_THREADS)
    return earl_label_cut(earl_callpath_name(trace, 0), WIDTH);
  const char *path = earl_trace_path(trace), *end = strrchr(path, '/'), *start = end;
  if (!end) return earl_label_cut(path, WIDTH);
  if (end[1] && !strstr(end, ".otf2")) return earl_label_cut(end + 1, WIDTH);
  while (start > path && start[-1] != '/') start--;
  if (start == end || *start == '.') return earl_label_cut(end + 1, WIDTH);
  return earl_label_cut(earl_label_format("%.*s", (int)(end - start), start).text, WIDTH);
}

static const char *const format_names[] = {"text",  "csv",    "json",   "html",
                                           "cubex", "chrome", "filter", "otf2"};

earl_error *earl_format_find(const char *name, earl_format *ret) {
  for (size_t i = 0; i < EARL_COUNT(format_names); i++) {
    if (strcmp(name, format_names[i]) != 0) continue;
    *ret = (earl_format)i;
    return NULL;
  }
  return earl_error_create(
      EARL_ERR_ARGUMENT,
      "unknown format '%s': use text, csv, json, html, cubex, chrome, filter or otf2", name);
}

earl_format earl_format_of_path(const char *path, earl_format otherwise) {
  static const char *const extensions[] = {".txt", ".csv", ".json", ".html", ".cubex"};
  const char *dot = strrchr(path, '.');
  if (!dot) return otherwise;
  if (!strcmp(dot, ".otf2")) return EARL_FORMAT_OTF2;
  for (size_t i = 0; i < EARL_COUNT(extensions); i++)
    if (!strcasecmp(dot, extensions[i])) return (earl_format)i;
  return strcasecmp(dot, ".htm") ? otherwise : EARL_FORMAT_HTML;
}

earl_error *earl_format_refuse(earl_format format, const char *what, const char *offered) {
  return earl_error_create(EARL_ERR_ARGUMENT, "%s is written as %s, not as %s", what, offered,
                           (size_t)format < EARL_COUNT(format_names) ? format_names[format]
                                                                     : "that");
}
