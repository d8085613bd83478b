/* The reader of Trace Event JSON, as PyTorch's profiler (Kineto) and other tools write it. */
#pragma once

#include "store/reader.h"

extern const earl_trace_reader earl_kineto_reader;
