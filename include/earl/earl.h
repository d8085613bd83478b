/* The whole core of earl, which links no Lua. Link with `pkg-config earl`. */
#ifndef EARL_EARL_H
#define EARL_EARL_H

#include <earl/account.h>
#include <earl/analysis.h>
#include <earl/arrow.h>
#include <earl/base.h>
#include <earl/cause.h>
#include <earl/compare.h>
#include <earl/compound.h>
#include <earl/definition.h>
#include <earl/event.h>
#include <earl/filter.h>
#include <earl/findings.h>
#include <earl/fix.h>
#include <earl/index.h>
#include <earl/object.h>
#include <earl/output.h>
#include <earl/pattern.h>
#include <earl/replay.h>
#include <earl/report.h>
#include <earl/result.h>
#include <earl/select.h>
#include <earl/table.h>
#include <earl/timeline.h>
#include <earl/trace.h>
#include <earl/writer.h>

#endif
