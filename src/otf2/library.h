/* What the users of libotf2 share. */
#pragma once

#include "otf2/format.h"

#include <otf2/otf2.h>

/* earl_c_TYPE is the C type that libotf2 has for a field type. */
typedef uint8_t earl_bytes_0, earl_bytes_1;
typedef uint32_t earl_bytes_4;
typedef uint64_t earl_bytes_8;
#define EARL_AS_C_TYPE(TYPE, bytes)                                                                \
  typedef __typeof__(__builtin_choose_expr(EARL_FIELD_##TYPE == EARL_FIELD_I64, (int64_t)0,        \
                                           (earl_bytes_##bytes)0)) earl_c_##TYPE;
#define EARL_AS_C_ENUM(TYPE) typedef uint8_t earl_c_##TYPE;
EARL_PLAIN_TYPES(EARL_AS_C_TYPE)
EARL_REFERENCE_TYPES(EARL_AS_C_TYPE)
EARL_ENUM_TYPES(EARL_AS_C_ENUM)

#define EARL_AS_PARAMETER(TYPE, name) , earl_c_##TYPE name

/** Picks an expression by the kind of event, for the two whose parameters go beyond the schema. */
#define EARL_BY_KIND(KIND, metric, program_begin, other)                                           \
  __builtin_choose_expr(                                                                           \
      EARL_KIND_##KIND == EARL_KIND_METRIC, metric,                                                \
      __builtin_choose_expr(EARL_KIND_##KIND == EARL_KIND_PROGRAM_BEGIN, program_begin, other))

// clang-format off

/* X(KIND, OTF2 record, whether it has an id) for the definitions that are one record, whose
 * parameters are just the id and the fields of their schema. */
#define EARL_PLAIN_DEFINITIONS(X) \
  X(ATTRIBUTE, Attribute, ID) X(PARADIGM, Paradigm, NO_ID) X(SYSTEM_NODE, SystemTreeNode, ID) \
  X(SYSTEM_DOMAIN, SystemTreeNodeDomain, NO_ID) X(LOCATION_GROUP, LocationGroup, ID) \
  X(LOCATION, Location, ID) X(REGION, Region, ID) X(CALLSITE, Callsite, ID) \
  X(RECORDED_PATH, Callpath, ID) X(COUNTER, MetricMember, ID) \
  X(METRIC_RECORDER, MetricClassRecorder, NO_ID) X(PARAMETER, Parameter, ID) \
  X(RMA_WIN, RmaWin, ID) X(DIMENSION, CartDimension, ID) \
  X(SOURCE_POSITION, SourceCodeLocation, ID) X(CALLING_CONTEXT, CallingContext, ID) \
  X(INTERRUPT_GENERATOR, InterruptGenerator, ID) X(IO_HANDLE, IoHandle, ID) \
  X(IO_HANDLE_STATE, IoPreCreatedHandleState, NO_ID)

/* X(the owner's KIND, OTF2 record, field type of the key) for the records that are a PROPERTY. */
#define EARL_PROPERTY_RECORDS(X) \
  X(PARADIGM, ParadigmProperty, U8) X(SYSTEM_NODE, SystemTreeNodeProperty, STRING) \
  X(LOCATION_GROUP, LocationGroupProperty, STRING) X(LOCATION, LocationProperty, STRING) \
  X(CALLING_CONTEXT, CallingContextProperty, STRING) X(IO_FILE, IoFileProperty, STRING) \
  X(RECORDED_PATH, CallpathParameter, PARAMETER)

// clang-format on

/** Keeps libotf2 from printing, and forgets this thread's earlier failures. */
void earl_otf2_listen(void);

/** The first failure that libotf2 reported on this thread since earl_otf2_listen(). */
const char *earl_otf2_cause(void);

/** Opens an archive for reading on one thread; NULL on failure. */
OTF2_Reader *earl_otf2_open(const char *anchor);

/** Closes the reader, if there is one, and sets it to NULL. */
void earl_otf2_closep(OTF2_Reader **reader);

/** A typed value as the low bits of an integer. */
uint64_t earl_otf2_bits(OTF2_Type type, OTF2_AttributeValue value);
