/* Names the calls whose waiting earl cannot see. */
#include "result/unseen.h"

#include "report/formats.h"

static const char *name_of(const earl_trace *trace, uint32_t callpath) {
  const earl_callpath *path = &trace->callpaths.at[callpath];
  const bool is_mpi = path->roles.runtime == EARL_RUNTIME_MPI && path->operation;
  return earl_text(&trace->defs, is_mpi ? path->operation : path->name);
}

size_t earl_list_unseen(const earl_trace *trace, earl_unseen_call ret[EARL_MOST_UNSEEN]) {
  size_t count = 0;
  EARL_EACH (row, trace->unseen) {
    const char *name = name_of(trace, row->callpath);
    size_t place = 0;
    while (place < count && strcmp(ret[place].name, name) != 0) place++;
    if (place == EARL_MOST_UNSEEN) ret[--place].name = "other calls";
    else if (place == count) ret[count++] = (earl_unseen_call){name, 0, 0};
    ret[place].count += row->count;
    ret[place].seconds += earl_seconds(trace, (double)row->ticks);
    for (; place && ret[place].seconds > ret[place - 1].seconds; place--) {
      const earl_unseen_call other = ret[place - 1];
      ret[place - 1] = ret[place];
      ret[place] = other;
    }
  }
  return count;
}

bool earl_trace_unseen(const earl_trace *trace, char *buffer, size_t size) {
  enum { MOST_NAMED = 4 };
  if (!earl_unseen_is_notable(trace)) return false;
  earl_unseen_call calls[EARL_MOST_UNSEEN];
  const size_t count = earl_list_unseen(trace, calls);
  earl_label list = {""};
  for (size_t i = 0; i < count && i < MOST_NAMED; i++)
    list = earl_label_format("%s%s%s (%s)", list.text, i ? ", " : "",
                             earl_label_cut(calls[i].name, 32).text,
                             earl_label_seconds(calls[i].seconds).text);
  snprintf(buffer, size,
           "no record says whom these calls wait for: %s%s. Their waiting is unmeasured, and root "
           "causes and gains leave it out",
           list.text, count > MOST_NAMED ? " and more" : "");
  return true;
}
