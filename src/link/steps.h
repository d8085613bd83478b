/* The steps of linking, in the order in which link.c runs them. Most work on one location. */
#pragma once

#include "store/trace.h"

typedef earl_error *earl_link_step(earl_trace *trace, uint32_t location, earl_worker *worker);

/** Fills `teams`, but for their masters, and `team_roster`. */
earl_link_step earl_list_teams;

/** Finds the master of each team. */
earl_link_step earl_find_masters;

/** Nests all own locations. As each is done, `then` runs on it, while its columns are in cache. */
EARL_NODISCARD earl_error *earl_nest_regions(earl_trace *trace, earl_link_step *then);

/** Fills `sends`, `receives` and `requests`. */
earl_link_step earl_list_messages;

/** Links the requests that one thread starts and another ends, on a process's first location. */
earl_link_step earl_hand_over_requests;

/** Counts the offset of a process's clock as a defect, on its first location. */
earl_link_step earl_check_clock_offset;

/** Fills `meetings`, but for their numbers. */
earl_link_step earl_list_meetings;

/** Adds to `meetings` the collective calls that hold no records. */
earl_link_step earl_list_bare_meetings;

/** Fills `gaps`. */
earl_link_step earl_list_gaps;

/** Fills `stretches`. */
earl_link_step earl_stretch_teams;

/** Fills the rosters of messages, on a process's first location. */
earl_link_step earl_enrol_messages;

/** Fills `meeting_roster`, and numbers the parts in it. */
earl_link_step earl_enrol_meetings;

/** Builds the trace's call paths, and every location's `callpaths`. */
EARL_NODISCARD earl_error *earl_merge_call_trees(earl_trace *trace);

/** Fills `send_peers` and `receive_peers` for a process, on its first location. */
earl_link_step earl_match_messages;

/** Fills `overtaken`, and does what earl_check_message_clocks() does. */
earl_link_step earl_time_messages;

/** Lists the members of the instances that the location leads, and counts their defects. */
earl_link_step earl_gather_meetings;

/** Counts the defects of the teams that the location leads. */
earl_link_step earl_check_teams;

/** Counts the receives that precede their sends. */
earl_link_step earl_check_message_clocks;
