/* CUBE4: a tar archive of anchor.xml, which holds the three trees, and of an index and a data file
 * for each metric with values. Readers expect one root in the call tree and one in the system. */
#include "report/formats.h"

#include <archive.h>
#include <archive_entry.h>

/* A process and the SYSTEM_NODE that it runs on. */
typedef struct {
  uint32_t node, process;
} placement;

typedef struct {
  const earl_result *result;
  const earl_trace *trace;
  FILE *stream;
  struct archive *archive;
  uint32_t shift;                /* 1 if a root is put above the trace's call paths, and else 0. */
  EARL_VEC(placement) processes; /* By node. */
  EARL_VEC(uint32_t) columns;    /* By location: its id in the system tree. */
  earl_chars anchor;
} cube;

static void cube_free(cube *c) {
  archive_write_free(c->archive);
  earl_vec_free(&c->processes);
  earl_vec_free(&c->columns);
  earl_vec_free(&c->anchor);
}

static void element(FILE *xml, const char *tag, const char *text) {
  fprintf(xml, "<%s>", tag);
  earl_put_xml(xml, text);
  fprintf(xml, "</%s>\n", tag);
}

static void attribute(FILE *xml, const char *key, const char *text) {
  fprintf(xml, "<attr key=\"%s\" value=\"", key);
  earl_put_xml(xml, text);
  fputs("\"/>\n", xml);
}

static void write_attributes(const cube *c, FILE *xml) {
  attribute(xml, "CUBE_CT_AGGR", "SUM");
  attribute(xml, "Creator", "earl " EARL_VERSION);
  attribute(xml, "earl::trace", earl_trace_path(c->trace));
  char warning[EARL_WARNING_SIZE];
  for (size_t i = 0; earl_warning(c->trace, i, warning, sizeof warning); i++)
    attribute(xml, earl_label_format("earl::warning %zu", i + 1).text, warning);
}

static void write_metric_tree(const cube *c, FILE *xml) {
  fputs("<metrics>\n", xml);
  size_t count = c->result->metrics.count;
  for (size_t i = 0; i < count; i++) {
    const earl_metric *metric = c->result->metrics.at[i];
    fprintf(xml, "<metric id=\"%zu\" type=\"EXCLUSIVE\">\n<disp_name>", i);
    earl_put_xml(xml, metric->title);
    fprintf(xml, "%s</disp_name>\n", c->trace->losses.count && !metric->parent ? " (partial)" : "");
    element(xml, "uniq_name", metric->name);
    element(xml, "dtype", "DOUBLE");
    element(xml, "uom",
            metric->is_time                 ? "sec"
            : strcmp(metric->unit, "count") ? metric->unit
                                            : "occ");
    fputs("<url></url>\n<descr>", xml);
    earl_put_xml(xml, metric->description);
    if (*metric->advice) fputs(" Try: ", xml);
    earl_put_xml(xml, metric->advice);
    fputs("</descr>\n", xml);
    uint32_t next_depth = i + 1 < count ? c->result->metrics.at[i + 1]->depth : 0;
    for (uint32_t depth = next_depth; depth <= metric->depth; depth++) fputs("</metric>\n", xml);
  }
  fputs("</metrics>\n", xml);
}

static void write_region(const cube *c, FILE *xml, uint32_t id, const char *name,
                         const earl_region *region) {
  bool has_line = region->line && region->line <= INT32_MAX;
  fprintf(xml, "<region id=\"%u\" mod=\"", id);
  earl_put_xml(xml, earl_text(&c->trace->defs, region->file));
  fprintf(xml, "\" begin=\"%d\" end=\"-1\">\n", has_line ? (int)region->line : -1);
  element(xml, "name", name);
  element(xml, "mangled_name", name);
  element(xml, "paradigm",
          region->roles.runtime == EARL_RUNTIME_MPI      ? "mpi"
          : region->roles.runtime == EARL_RUNTIME_OPENMP ? "openmp"
                                                         : "user");
  fputs("<role>function</role>\n<url></url>\n<descr></descr>\n</region>\n", xml);
}

/* Call paths with one REGION share a region, so that Cube's flat view can sum them. */
static earl_error *write_program(const cube *c, FILE *xml) {
  const earl_trace *trace = c->trace;
  size_t count = trace->callpaths.count;
  EARL_AUTOVEC(uint32_t) by_region = {0};
  EARL_AUTOVEC(uint32_t) callees = {0};
  EARL_TRY(earl_vec_fill(&by_region, trace->defs.regions.count, 0xFF));
  EARL_TRY(earl_vec_resize(&callees, count));
  fputs("<program>\n", xml);
  uint32_t regions = c->shift;
  if (c->shift) write_region(c, xml, 0, "(all)", &(earl_region){.file = EARL_TEXT_EMPTY});
  for (uint32_t i = 0; i < count; i++) {
    uint32_t region = trace->callpaths.at[i].region, alone = EARL_NONE;
    uint32_t *id = region == EARL_NONE ? &alone : &by_region.at[region];
    if (*id == EARL_NONE)
      write_region(c, xml, *id = regions++, earl_callpath_name(trace, i),
                   earl_callpath_region(trace, i));
    callees.at[i] = *id;
  }
  if (c->shift) fputs("<cnode id=\"0\" calleeId=\"0\">\n", xml);
  for (uint32_t i = 0; i < count; i++) {
    fprintf(xml, "<cnode id=\"%u\" calleeId=\"%u\">\n", i + c->shift, callees.at[i]);
    uint32_t next_depth = i + 1 < count ? trace->callpaths.at[i + 1].depth : 0;
    for (uint32_t depth = next_depth; depth <= trace->callpaths.at[i].depth; depth++)
      fputs("</cnode>\n", xml);
  }
  fprintf(xml, "%s</program>\n", c->shift ? "</cnode>\n" : "");
  return NULL;
}

static void write_process(cube *c, FILE *xml, size_t id, uint32_t number, uint32_t *next_column) {
  const earl_process *process = &c->trace->defs.processes.at[number];
  const char *name = earl_def_name(c->trace, EARL_DEF_LOCATION_GROUP, process->group,
                                   EARL_AT(LOCATION_GROUP, name));
  fprintf(xml, "<locationgroup Id=\"%zu\">\n", id);
  element(xml, "name", *name ? name : earl_label_format("Process %u", number).text);
  fprintf(xml, "<rank>%u</rank>\n<type>process</type>\n", number);
  for (uint32_t location = process->first; location < process->first + process->count; location++) {
    const earl_place *place = &c->trace->defs.places.at[location];
    c->columns.at[location] = *next_column;
    fprintf(xml, "<location Id=\"%u\">\n", (*next_column)++);
    element(xml, "name", earl_location_name(c->trace, location));
    fprintf(xml, "<rank>%u</rank>\n<type>%s</type>\n</location>\n", place->thread,
            place->type == EARL_LOCATION_STREAM   ? "gpu"
            : place->type == EARL_LOCATION_METRIC ? "metric"
                                                  : "thread");
  }
  fputs("</locationgroup>\n", xml);
}

static int by_node(const void *a, const void *b) {
  const placement *first = a, *second = b;
  int order = EARL_ORDER(first->node, second->node);
  return order ? order : EARL_ORDER(first->process, second->process);
}

static earl_error *write_system(cube *c, FILE *xml) {
  const earl_trace *trace = c->trace;
  EARL_TRY(earl_vec_resize(&c->columns, trace->locations.count));
  for (uint32_t i = 0; i < trace->defs.processes.count; i++)
    if (trace->defs.processes.at[i].count)
      EARL_TRY(earl_vec_push(&c->processes, ((placement){earl_process_node(trace, i), i})));
  earl_vec_sort(&c->processes, by_node);
  fputs("<system>\n<systemtreenode Id=\"0\">\n<name>machine</name>\n<class>machine</class>\n", xml);
  uint32_t nodes = 0, column = 0;
  for (size_t i = 0; i < c->processes.count; i++) {
    const placement *at = &c->processes.at[i];
    if (!i || at->node != at[-1].node) {
      fprintf(xml, "%s<systemtreenode Id=\"%u\">\n", i ? "</systemtreenode>\n" : "", ++nodes);
      element(xml, "name",
              earl_def_name(trace, EARL_DEF_SYSTEM_NODE, at->node, EARL_AT(SYSTEM_NODE, name)));
      element(xml, "class", "node");
    }
    write_process(c, xml, i, at->process, &column);
  }
  fprintf(xml, "%s</systemtreenode>\n<topologies>\n</topologies>\n</system>\n",
          nodes ? "</systemtreenode>\n" : "");
  return NULL;
}

static earl_error *make_anchor(cube *c) {
  FILE *xml;
  EARL_TRY(earl_memory_open(&c->anchor, &xml));
  fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\n<cube version=\"4.4\">\n", xml);
  write_attributes(c, xml);
  fputs("<doc>\n<mirrors>\n</mirrors>\n</doc>\n", xml);
  write_metric_tree(c, xml);
  earl_error *error = write_program(c, xml);
  if (!error) error = write_system(c, xml);
  fputs("</cube>\n", xml);
  return earl_memory_close(xml, error);
}

/* The stream remembers a failed write. */
static la_ssize_t pass_on(struct archive *archive, void *stream, const void *bytes, size_t size) {
  (void)archive;
  fwrite(bytes, 1, size, stream);
  return (la_ssize_t)size;
}

static earl_error *failure(const cube *c) {
  const char *cause = archive_error_string(c->archive);
  return earl_error_create(EARL_ERR_IO, "cannot write the cubex archive: %s",
                           cause ? cause : "unknown cause");
}

static earl_error *start_file(const cube *c, const char *name, size_t size) {
  struct archive_entry *entry = archive_entry_new();
  if (!entry) return &earl_error_nomem;
  archive_entry_set_pathname(entry, name);
  archive_entry_set_size(entry, (la_int64_t)size);
  archive_entry_set_mode(entry, AE_IFREG | 0644);
  int status = archive_write_header(c->archive, entry);
  archive_entry_free(entry);
  return status == ARCHIVE_OK ? NULL : failure(c);
}

static earl_error *put(const cube *c, const void *bytes, size_t size) {
  return archive_write_data(c->archive, bytes, size) == (la_ssize_t)size ? NULL : failure(c);
}

static earl_error *write_index(const cube *c, size_t id, const earl_metric *metric) {
  enum { SPARSE = 1 };
  struct __attribute__((packed)) {
    char magic[11];
    uint32_t one; /* It tells the byte order. */
    uint16_t version;
    uint8_t layout;
    uint32_t count;
  } header = {"CUBEX.INDEX", 1, 0, SPARSE, (uint32_t)metric->rows.count};
  EARL_TRY(start_file(c, earl_label_format("%zu.index", id).text,
                      sizeof header + metric->rows.count * sizeof(uint32_t)));
  EARL_TRY(put(c, &header, sizeof header));
  EARL_EACH (row, metric->rows)
    EARL_TRY(put(c, &(uint32_t){row->callpath + c->shift}, sizeof(uint32_t)));
  return NULL;
}

static earl_error *write_data(const cube *c, size_t id, const earl_metric *metric,
                              earl_worker *worker) {
  static const char magic[] = "CUBEX.DATA";
  EARL_AUTOVEC(double) values = {0};
  size_t row_size = c->columns.count * sizeof(double);
  EARL_TRY(start_file(c, earl_label_format("%zu.data", id).text,
                      strlen(magic) + metric->rows.count * row_size));
  EARL_TRY(put(c, magic, strlen(magic)));
  EARL_EACH (row, metric->rows) {
    EARL_TRY(earl_vec_fill(&values, c->columns.count, 0));
    EARL_EACH_CELL (cell, row)
      values.at[c->columns.at[cell.location]] = earl_metric_scale(metric, cell.value);
    EARL_TRY(put(c, values.at, row_size));
    EARL_TRY(earl_worker_poll(worker, (double)id / (double)c->result->metrics.count));
  }
  return ferror(c->stream) ? earl_flush(c->stream) : NULL;
}

static earl_error *write_archive(void *context, size_t task, earl_worker *worker) {
  (void)task;
  cube *c = context;
  if (archive_write_set_format_ustar(c->archive) != ARCHIVE_OK ||
      archive_write_open(c->archive, c->stream, NULL, pass_on, NULL) != ARCHIVE_OK)
    return failure(c);
  EARL_TRY(start_file(c, "anchor.xml", c->anchor.count));
  EARL_TRY(put(c, c->anchor.at, c->anchor.count));
  for (size_t id = 0; id < c->result->metrics.count; id++) {
    const earl_metric *metric = c->result->metrics.at[id];
    if (!metric->rows.count) continue;
    EARL_TRY(write_index(c, id, metric));
    EARL_TRY(write_data(c, id, metric, worker));
  }
  return archive_write_close(c->archive) == ARCHIVE_OK ? NULL : failure(c);
}

earl_error *earl_write_cubex(const earl_result *result, FILE *stream) {
  const earl_trace *trace = result->trace;
  bool has_one_root =
      trace->callpaths.count && trace->callpaths.at[0].end == trace->callpaths.count;
  EARL_CLEANUP(cube_free)
  cube c = {result, trace, stream, archive_write_new(), .shift = !has_one_root};
  if (!c.archive) return &earl_error_nomem;
  EARL_TRY(make_anchor(&c));
  return earl_parallel_for(&trace->job, "writing", 1, write_archive, &c);
}
