/* What the fuzz targets share. Each is linked with libFuzzer, which calls the first function. */
#pragma once

#include "store/trace.h"

#include <stdio.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/** Ends the program if there is an error, since it is none of the input's. */
void fuzz_require(earl_error *error);

/** A stream that drops what is written to it. */
FILE *fuzz_nowhere(void);

/** Spreads an input over the files that match a glob pattern, in order of their names. Its parts
 *  are separated by "@@@@", and the files beyond them are left empty. */
void fuzz_spread(const char *pattern, const uint8_t *data, size_t size);

/** Reads the archive in the folder "archive" with and without salvage, and uses what it gets. */
void fuzz_read_archive(void);

/** Analyses a trace, and reads every member of its events. */
void fuzz_use(const earl_trace *trace);
