/* Fuzzes the parser of expressions, and runs what it accepts as a field, a filter and an aggregate.
 */
#include "fuzz/fuzz.h"

#include <earl/select.h>

static void use(const earl_selection *selection, const char *text) {
  const char *const texts[] = {text, NULL};
  earl_selection *extended = NULL, *passed = NULL;
  earl_grouping *grouping = NULL;
  earl_filter *filter = NULL;
  earl_table *tables[2] = {0};
  fuzz_require(earl_filter_create(&filter));
  fuzz_require(earl_filter_add_flag(filter, "x", true));
  earl_error_destroy(earl_selection_add_field(selection, "x", text, &extended));
  if (extended) {
    fuzz_require(earl_selection_table(selection, texts, &tables[0]));
    earl_error_destroy(earl_selection_filter(extended, filter, &passed));
  }
  fuzz_require(earl_grouping_create(passed ? passed : selection, &grouping));
  if (passed) earl_error_destroy(earl_grouping_add_key(grouping, "x"));
  earl_error_destroy(earl_grouping_aggregate(grouping, (const char *[]){"y"}, texts, &tables[1]));
  earl_table_destroy(tables[0]);
  earl_table_destroy(tables[1]);
  earl_filter_destroy(filter);
  earl_grouping_destroy(grouping);
  earl_selection_destroy(passed);
  earl_selection_destroy(extended);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const char *const streams[] = {"message", "visit", "event"};
  static earl_selection *selections[EARL_COUNT(streams)];
  static earl_trace *trace;
  if (!trace) fuzz_require(earl_trace_open("archive", NULL, &trace));
  EARL_AUTOFREE char *text = strndup((const char *)data, size);
  for (size_t i = 0; text && i < EARL_COUNT(streams); i++) {
    if (!selections[i]) {
      earl_selection *all = NULL;
      fuzz_require(earl_selection_create((earl_scope){trace, NULL}, streams[i], &all));
      fuzz_require(earl_selection_sort(all, NULL, false, 20, &selections[i]));
      earl_selection_destroy(all);
    }
    use(selections[i], text);
  }
  return 0;
}
