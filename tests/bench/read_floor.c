/* The cost of merely reading a trace through libotf2 on one thread: every event of every
 * location is decoded, counted and dropped. Speed targets are stated as multiples of this.
 *
 *   read_floor traces.otf2
 */
#include <inttypes.h>
#include <otf2/otf2.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  OTF2_LocationRef *ids;
  size_t count;
} Locations;

static void require(int ok, const char *what) {
  if (ok) return;
  fprintf(stderr, "read_floor: cannot %s\n", what);
  exit(1);
}

static OTF2_CallbackCode on_location(void *data, OTF2_LocationRef self, OTF2_StringRef name,
                                     OTF2_LocationType type, uint64_t events,
                                     OTF2_LocationGroupRef group) {
  Locations *locations = data;
  (void)name, (void)type, (void)events, (void)group;
  locations->ids[locations->count++] = self;
  return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_region(OTF2_LocationRef location, OTF2_TimeStamp time,
                                   uint64_t position, void *data, OTF2_AttributeList *attributes,
                                   OTF2_RegionRef region) {
  (void)location, (void)position, (void)attributes;
  *(uint64_t *)data += time ^ region;
  return OTF2_CALLBACK_SUCCESS;
}

static Locations read_locations(OTF2_Reader *reader) {
  uint64_t count = 0, read = 0;
  OTF2_Reader_GetNumberOfLocations(reader, &count);
  Locations locations = {calloc(count + 1, sizeof *locations.ids), 0};
  OTF2_GlobalDefReader *definitions = OTF2_Reader_GetGlobalDefReader(reader);
  require(locations.ids && definitions, "read the definitions");
  OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New();
  OTF2_GlobalDefReaderCallbacks_SetLocationCallback(callbacks, on_location);
  OTF2_Reader_RegisterGlobalDefCallbacks(reader, definitions, callbacks, &locations);
  OTF2_Reader_ReadAllGlobalDefinitions(reader, definitions, &read);
  OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
  return locations;
}

int main(int argc, char **argv) {
  require(argc == 2, "run without one anchor file");
  OTF2_Reader *reader = OTF2_Reader_Open(argv[1]);
  require(reader != NULL, "open the trace");
  OTF2_Reader_SetSerialCollectiveCallbacks(reader);
  Locations locations = read_locations(reader);
  for (size_t i = 0; i < locations.count; i++) OTF2_Reader_SelectLocation(reader, locations.ids[i]);
  OTF2_Reader_OpenDefFiles(reader);
  OTF2_Reader_OpenEvtFiles(reader);

  OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
  OTF2_EvtReaderCallbacks_SetEnterCallback(callbacks, on_region);
  OTF2_EvtReaderCallbacks_SetLeaveCallback(callbacks, on_region);
  uint64_t total = 0, checksum = 0, read = 0;
  for (size_t i = 0; i < locations.count; i++) {
    OTF2_EvtReader *events = OTF2_Reader_GetEvtReader(reader, locations.ids[i]);
    require(events != NULL, "open an event file");
    OTF2_DefReader *mappings = OTF2_Reader_GetDefReader(reader, locations.ids[i]);
    if (mappings) {
      OTF2_Reader_ReadAllLocalDefinitions(reader, mappings, &read);
      OTF2_Reader_CloseDefReader(reader, mappings);
    }
    OTF2_Reader_RegisterEvtCallbacks(reader, events, callbacks, &checksum);
    require(OTF2_Reader_ReadAllLocalEvents(reader, events, &read) == OTF2_SUCCESS,
            "read an event file");
    OTF2_Reader_CloseEvtReader(reader, events);
    total += read;
  }
  OTF2_EvtReaderCallbacks_Delete(callbacks);
  OTF2_Reader_Close(reader);
  printf("%" PRIu64 " events, %zu locations, checksum %016" PRIx64 "\n", total, locations.count,
         checksum);
  free(locations.ids);
  return 0;
}
