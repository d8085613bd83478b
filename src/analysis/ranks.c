#include "analysis/ranks.h"

#include "store/cluster.h"

earl_error *earl_plan_compare_ranks(const earl_plan *plan) {
  if (!plan->result->cluster) return NULL;
  uint64_t own = 0;
  EARL_EACH (step, plan->steps) own = own * 31 + earl_hash_text(step->metric->name);
  EARL_MAIL(mail);
  EARL_TRY(earl_mail_init(&mail, plan->result->cluster, NULL));
  EARL_TRY(earl_mail_put(&mail, 0, &own, 1));
  EARL_TRY(earl_mail_broadcast(&mail));
  for (unsigned rank = 0; rank < mail.in.count; rank++) {
    if (memcmp(mail.in.at[rank].at, &own, sizeof own) != 0)
      return earl_error_create(EARL_ERR_PATTERN,
                               "rank %u has other patterns, or has them in another order", rank);
  }
  return NULL;
}

/* Precedes `run.count` instances. */
typedef struct {
  uint64_t yield;
  earl_instance_run run;
} instances_header;

static earl_error *send_instances(earl_mail *mail, earl_yield *yield, size_t number) {
  size_t kept = 0;
  EARL_EACH (run, yield->runs) {
    const unsigned owner = earl_cluster_owner(mail->cluster, run->location);
    if (owner == mail->cluster->rank) {
      yield->runs.at[kept++] = *run;
      continue;
    }
    EARL_TRY(earl_mail_put(mail, owner, (&(instances_header){number, *run}), 1));
    EARL_TRY(earl_mail_put(mail, owner, yield->instances.at + run->first, run->count));
  }
  yield->runs.count = kept;
  return NULL;
}

static earl_error *receive_instances(earl_letter *letter, earl_yields *yields) {
  instances_header header = *earl_letter_take(letter, instances_header, 1);
  earl_yield *yield = &yields->at[header.yield];
  header.run.first = (uint32_t)yield->instances.count;
  EARL_TRY(earl_vec_push(&yield->runs, header.run));
  return earl_vec_append(&yield->instances,
                         earl_letter_take(letter, earl_instance, header.run.count),
                         header.run.count);
}

earl_error *earl_route_instances(const earl_result *result, earl_yields *yields, size_t first) {
  if (!result->cluster) return NULL;
  earl_space *space = result->trace->job.space;
  EARL_MAIL(mail);
  EARL_TRY(earl_mail_init(&mail, result->cluster, space));
  for (size_t i = first; i < yields->count; i++) {
    EARL_TRY(send_instances(&mail, &yields->at[i], i));
    earl_space_trim(space);
  }
  EARL_TRY(earl_mail_deliver(&mail));
  EARL_EACH (bytes, mail.in) {
    for (earl_letter letter = earl_letter_of(bytes); !earl_letter_is_read(&letter);)
      EARL_TRY(receive_instances(&letter, yields));
    earl_space_trim(space);
  }
  return NULL;
}

static earl_error *pass_waits(earl_segment *segment, unsigned rank, void *context) {
  earl_result *result = context;
  const uint32_t end = earl_cluster_first(result->cluster, result->trace, rank + 1);
  for (uint32_t i = earl_cluster_first(result->cluster, result->trace, rank); i < end; i++) {
    if (rank != result->cluster->rank) earl_vec_free(&result->waits.at[i]);
    EARL_TRY(earl_segment_pass(segment, &result->waits.at[i]));
  }
  return NULL;
}

typedef struct {
  uint32_t pattern, has_waits, has_edges, has_inferred;
} tidings;

earl_error *earl_publish_waits(earl_result *result) {
  if (!result->cluster) return NULL;
  EARL_TRY(earl_cluster_publish(result->cluster, result->trace, pass_waits, result));
  EARL_MAIL(mail);
  EARL_TRY(earl_mail_init(&mail, result->cluster, NULL));
  EARL_EACH (metric, result->patterns) {
    const tidings own = {(*metric)->pattern, (*metric)->has_waits, (*metric)->has_edges,
                         (*metric)->has_inferred};
    if (own.has_waits || own.has_edges) EARL_TRY(earl_mail_put(&mail, 0, &own, 1));
  }
  EARL_TRY(earl_mail_broadcast(&mail));
  EARL_EACH (bytes, mail.in) {
    EARL_EACH_IN (tidings, other, bytes) {
      earl_metric *metric = result->patterns.at[other->pattern];
      metric->has_waits |= other->has_waits;
      metric->has_edges |= other->has_edges;
      metric->has_inferred |= other->has_inferred;
    }
  }
  return NULL;
}

/* Precedes `count` entries. */
typedef struct {
  uint64_t yield, count;
} entries_header;

earl_error *earl_collect_entries(const earl_result *result, earl_yields *yields) {
  if (!result->cluster) return NULL;
  earl_space *space = result->trace->job.space;
  EARL_MAIL(mail);
  EARL_TRY(earl_mail_init(&mail, result->cluster, space));
  for (size_t i = 0; result->cluster->rank && i < yields->count; i++) {
    earl_yield *yield = &yields->at[i];
    if (!yield->entries.count) continue;
    EARL_TRY(earl_mail_put(&mail, 0, (&(entries_header){i, yield->entries.count}), 1));
    EARL_TRY(earl_mail_put(&mail, 0, yield->entries.at, yield->entries.count));
    earl_vec_free(&yield->entries);
    earl_space_trim(space);
  }
  EARL_TRY(earl_mail_deliver(&mail));
  EARL_EACH (bytes, mail.in) {
    for (earl_letter letter = earl_letter_of(bytes); !earl_letter_is_read(&letter);) {
      const entries_header *header = earl_letter_take(&letter, entries_header, 1);
      EARL_TRY(earl_vec_append(&yields->at[header->yield].entries,
                               earl_letter_take(&letter, earl_yield_entry, header->count),
                               header->count));
      earl_space_trim(space);
    }
    earl_vec_free(bytes);
  }
  return NULL;
}
