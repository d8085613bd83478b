#include "link/relations.h"

earl_error *earl_link_relations(earl_trace *trace) {
  (void)trace;
  return NULL;
}
