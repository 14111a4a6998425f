/*
 * Tells records from junk. TID.dat has no blocks or sync marks, and a payload does not tell its
 * length, so the evidence is how neighbouring records fit together in time and depth. `last` is the
 * time of the last good record, or 0.
 */
#pragma once

#include "lib/limits.h"
#include "lib/number.h"
#include "loaders/uftrace/record.h"

/* A record is judged only with this much in view, so that the result never depends on a read. */
#define LOOKAHEAD (LIMIT_UFTRACE_PAYLOAD_BYTES + 3 * RECORD_BYTES)

/* Time may step back a little (signal handlers, delayed events). A longer step gets a check. */
#define TIME_SLACK (NANOSECONDS_PER_SECOND / 100)

/* What looks like a record, but is further from the last good one than this, is taken for junk. */
#define LONGEST_SILENCE (NANOSECONDS_PER_SECOND * 86400 * 30)

#define UNKNOWN_SIZE SIZE_MAX

/* A whole record at `at`, and at least LOOKAHEAD bytes before `end` unless the file ends there. */
struct record_view {
	const uint8_t *at, *end;
	bool big_endian;
};

/* Whether @record is believable after one at the time @earlier, which may be 0 for none. */
static inline bool may_follow(int64_t earlier, struct uftrace_record record)
{
	if (!record_has_magic(record))
		return false;
	if (record_type(record) == RECORD_LOST)
		return !record.time && !record_has_payload(record);
	return record.time > 0 && (!earlier || (record.time >= earlier - TIME_SLACK &&
						record.time - earlier < LONGEST_SILENCE));
}

/*
 * Where the record that continues @call starts, from the start of its payload; or UNKNOWN_SIZE.
 * If @strictly, it must fit in depth as well as in time.
 */
size_t uftrace_find_successor(const struct record_view *view, struct uftrace_record call,
			      bool strictly);

/* Whether decoding can start again here: a believable record, which the next one bears out. */
bool uftrace_is_landing(const struct record_view *view, int64_t last);

/* A time far from the last is spoiled if the next record goes on from the last instead. */
bool uftrace_time_is_spoiled(const struct record_view *view, int64_t last,
			     struct uftrace_record record);

/* Whether the bytes from @at to the record at @end look more like spoiled records than values. */
bool uftrace_hides_records(const struct record_view *view, struct uftrace_record call,
			   const uint8_t *at, const uint8_t *end);
