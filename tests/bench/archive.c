#include "archive.h"

#include <stdio.h>
#include <stdlib.h>

static OTF2_FlushType always_flush(void *data, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool last) {
  (void)data, (void)type, (void)location, (void)caller, (void)last;
  return OTF2_FLUSH;
}

OTF2_Archive *open_archive(const char *directory, uint32_t locations) {
  static const OTF2_FlushCallbacks flush = {always_flush, NULL};
  uint64_t chunk = locations > 1000 ? OTF2_CHUNK_SIZE_MIN : OTF2_CHUNK_SIZE_EVENTS_DEFAULT;
  OTF2_Archive *archive = OTF2_Archive_Open(directory, "traces", OTF2_FILEMODE_WRITE, chunk, chunk,
                                            OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
  if (!archive || OTF2_Archive_SetFlushCallbacks(archive, &flush, NULL) ||
      OTF2_Archive_SetSerialCollectiveCallbacks(archive) || OTF2_Archive_OpenEvtFiles(archive) ||
      OTF2_Archive_OpenDefFiles(archive)) {
    fprintf(stderr, "cannot write a trace in '%s'\n", directory);
    exit(1);
  }
  return archive;
}

uint64_t close_location(OTF2_Archive *archive, OTF2_EvtWriter *writer, uint64_t end) {
  uint64_t events = 0, location = 0;
  OTF2_EvtWriter_GetLocationID(writer, &location);
  OTF2_EvtWriter_GetNumberOfEvents(writer, &events);
  OTF2_Archive_CloseEvtWriter(archive, writer);
  OTF2_DefWriter *local = OTF2_Archive_GetDefWriter(archive, location);
  OTF2_DefWriter_WriteClockOffset(local, 0, 0, 0);
  OTF2_DefWriter_WriteClockOffset(local, end, 0, 0);
  OTF2_Archive_CloseDefWriter(archive, local);
  return events;
}
