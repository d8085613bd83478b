/* What a stream's copy moves, and where to. Score-P records that in a one-sided transfer, and
 * PyTorch in the copy's name and an attribute. */
#include "store/streams.h"

static earl_copy of_transfer(const earl_trace *trace, uint32_t stream, uint32_t event) {
  const earl_definitions *defs = &trace->defs;
  const earl_location *l = &trace->locations.at[stream];
  const uint32_t window =
      earl_def_find(defs, EARL_DEF_RMA_WIN, earl_plain_field(l, event, EARL_AT(RmaPut, window)));
  const uint32_t peer = earl_comm_peer(
      defs, earl_def_follow(defs, EARL_DEF_RMA_WIN, window, EARL_AT(RMA_WIN, communicator)), stream,
      earl_plain_field(l, event, EARL_AT(RmaPut, peer_rank)));
  earl_copy copy = {l->kind.at[event] == EARL_KIND_RMA_PUT ? EARL_COPY_TO_HOST
                                                           : EARL_COPY_TO_DEVICE,
                    .has_size = true, .bytes = earl_plain_field(l, event, EARL_AT(RmaPut, bytes))};
  if (peer != EARL_NONE && earl_is_stream(trace, peer)) copy.direction = EARL_COPY_ON_DEVICES;
  return copy;
}

static earl_copy_direction direction_named(const char *name) {
  static const struct {
    const char *word;
    earl_copy_direction direction;
  } words[] = {{"HtoD", EARL_COPY_TO_DEVICE},
               {"HtoA", EARL_COPY_TO_DEVICE},
               {"HostToDevice", EARL_COPY_TO_DEVICE},
               {"DtoH", EARL_COPY_TO_HOST},
               {"AtoH", EARL_COPY_TO_HOST},
               {"DeviceToHost", EARL_COPY_TO_HOST},
               {"DtoD", EARL_COPY_ON_DEVICES},
               {"PtoP", EARL_COPY_ON_DEVICES},
               {"DeviceToDevice", EARL_COPY_ON_DEVICES},
               {"Memset", EARL_COPY_FILL},
               {"FillBuffer", EARL_COPY_FILL}};
  for (size_t i = 0; i < EARL_COUNT(words); i++)
    if (strstr(name, words[i].word)) return words[i].direction;
  return EARL_COPY_UNKNOWN;
}

static void read_size(const earl_definitions *defs, const earl_location *l, uint32_t event,
                      earl_copy *copy) {
  const uint32_t packed = earl_pair_find(&l->attributes, event);
  for (size_t i = 0; packed != EARL_NONE && i < earl_unpack(l, packed, 0); i++) {
    const uint32_t index =
        earl_def_find(defs, EARL_DEF_ATTRIBUTE, earl_unpack(l, packed, 1 + 3 * i));
    if (index == EARL_NONE || earl_unpack(l, packed, 2 + 3 * i) > EARL_VALUE_INT64) continue;
    const char *name = earl_def_string(
        defs, earl_def_values(defs, EARL_DEF_ATTRIBUTE, index)[EARL_AT(ATTRIBUTE, name)]);
    if (!name || strcmp(name, "bytes") != 0) continue;
    copy->bytes = earl_unpack(l, packed, 3 + 3 * i);
    copy->has_size = (int64_t)copy->bytes >= 0;
  }
}

earl_copy earl_copy_of(const earl_trace *trace, uint32_t stream, const earl_command *command) {
  const earl_location *l = &trace->locations.at[stream];
  for (uint32_t event = command->begin; event < command->end; event++) {
    if (l->kind.at[event] == EARL_KIND_RMA_PUT || l->kind.at[event] == EARL_KIND_RMA_GET)
      return of_transfer(trace, stream, event);
  }
  const char *name =
      earl_text(&trace->defs, trace->callpaths.at[earl_callpath_of(l, command->begin)].name);
  earl_copy copy = {direction_named(name), .is_pageable = strstr(name, "Pageable")};
  read_size(&trace->defs, l, command->begin, &copy);
  return copy;
}
