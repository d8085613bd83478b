/* The audit, as a member of the JSON result and of the page's data. */
#include "report/audit.h"
#include "report/formats.h"

#include <math.h>

static const char *or_null(const earl_label *label) { return *label->text ? label->text : NULL; }

static void write_places(earl_json *json, const char *key, const earl_place_time *places,
                         size_t count) {
  earl_json_array(json, key);
  for (size_t i = 0; i < count; i++) {
    earl_json_record(json, NULL);
    earl_json_index(json, "callpath", places[i].callpath);
    earl_json_number(json, "seconds", places[i].seconds);
    earl_json_text(json, "note", or_null(&places[i].note));
    earl_json_end(json);
  }
  earl_json_end(json);
}

static void write_advice(earl_json *json, const earl_advice *advice) {
  earl_json_record(json, NULL);
  earl_json_text(json, "kind", earl_fix_kind_name(advice->fix->kind));
  earl_json_index(json, "callpath", advice->fix->callpath);
  earl_json_index(json, "location", advice->fix->workers ? advice->fix->slowest : EARL_NONE);
  earl_json_number(json, "gain", advice->reason ? NAN : advice->fix->seconds);
  earl_json_number(json, "main_gain", advice->reason ? NAN : advice->fix->main_seconds);
  earl_json_text(json, "action", advice->action);
  earl_json_text(json, "who", or_null(&advice->who));
  earl_json_text(json, "evidence", or_null(&advice->evidence));
  earl_json_text(json, "reason", advice->reason);
  earl_json_end(json);
}

static void write_loss(earl_json *json, const earl_loss *loss) {
  earl_json_record(json, NULL);
  earl_json_text(json, "title", loss->title);
  earl_json_text(json, "metric", loss->metric ? loss->metric->name : NULL);
  earl_json_number(json, "seconds", loss->seconds);
  earl_json_index(json, "callpath", loss->callpath);
  earl_json_bool(json, "inferred", loss->metric && loss->metric->has_inferred);
  earl_json_end(json);
}

earl_error *earl_json_audit(earl_json *json, const earl_result *result) {
  EARL_CLEANUP(earl_audit_deinit) earl_audit audit = {0};
  EARL_TRY(earl_audit_make(result, &audit));
  earl_json_object(json, "audit");
  earl_json_text(json, "verdict", audit.verdict.text);
  earl_json_bool(json, "healthy", audit.is_healthy);
  earl_json_number(json, "runtime", audit.length);
  earl_json_text(json, "master", or_null(&audit.master));
  earl_json_text(json, "fringe", or_null(&audit.fringe));
  earl_json_array(json, "fixes");
  for (size_t i = 0; i < audit.advice_count; i++) write_advice(json, &audit.advice[i]);
  earl_json_end(json);
  earl_json_array(json, "losses");
  EARL_EACH (loss, audit.losses) write_loss(json, loss);
  earl_json_end(json);
  earl_json_array(json, "unexplained");
  for (size_t i = 0; i < audit.unexplained_count; i++) {
    const earl_unexplained *own = &audit.unexplained[i];
    earl_json_object(json, NULL);
    earl_json_text(json, "line", earl_line_name(own->line));
    earl_json_number(json, "seconds", own->seconds);
    write_places(json, "callpaths", own->places, own->count);
    earl_json_end(json);
  }
  earl_json_end(json);
  write_places(json, "costliest", audit.costliest, audit.costliest_count);
  earl_json_end(json);
  return NULL;
}
