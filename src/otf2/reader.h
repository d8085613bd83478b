/* Reads OTF2 archives. */
#pragma once

#include "store/reader.h"

extern const earl_trace_reader earl_otf2_reader;
