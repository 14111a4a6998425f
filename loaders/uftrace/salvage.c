#include "loaders/uftrace/salvage.h"

#include "loaders/uftrace/notes.h"

/* Whether @next is what can come straight after the entry or exit @call. */
static bool continues(struct uftrace_record call, struct uftrace_record next)
{
	const uint32_t height = record_depth(call) + (record_type(call) == RECORD_ENTRY);

	if (!may_follow(call.time, next))
		return false;
	if (!record_is_call(next))
		return record_type(next) == RECORD_LOST || record_address(next) >= NOTE_FIRST_ID;
	return (record_depth(next) + (record_type(next) == RECORD_EXIT)) % DEPTH_MODULUS ==
	       height % DEPTH_MODULUS;
}

size_t uftrace_find_successor(const struct record_view *view, struct uftrace_record call,
			      bool strictly)
{
	const uint8_t *payload = view->at + RECORD_BYTES;
	const size_t room = (size_t)(view->end - payload);

	for (size_t size = 0; size <= LIMIT_UFTRACE_PAYLOAD_BYTES && size + RECORD_BYTES <= room;
	     size += RECORD_ALIGNMENT) {
		const struct uftrace_record next = record_at(payload + size, view->big_endian);

		/* A value of 0 and the time after it can pass for a loss, which has no time. */
		if (record_type(next) == RECORD_LOST && size + 2 * RECORD_BYTES <= room &&
		    !may_follow(call.time,
				record_at(payload + size + RECORD_BYTES, view->big_endian)))
			continue;
		if (strictly ? continues(call, next) : may_follow(call.time, next))
			return size;
	}
	return UNKNOWN_SIZE;
}

bool uftrace_is_landing(const struct record_view *view, int64_t last)
{
	const struct uftrace_record record = record_at(view->at, view->big_endian);
	const size_t left = (size_t)(view->end - view->at) - RECORD_BYTES;

	if (!record_is_call(record) || !may_follow(last, record))
		return false;
	if (!left)
		return last;
	if (record_has_payload(record))
		return uftrace_find_successor(view, record, true) != UNKNOWN_SIZE;
	return left >= RECORD_BYTES &&
	       continues(record, record_at(view->at + RECORD_BYTES, view->big_endian));
}

bool uftrace_time_is_spoiled(const struct record_view *view, int64_t last,
			     struct uftrace_record record)
{
	const size_t room = (size_t)(view->end - view->at) - RECORD_BYTES;
	const size_t most = record_has_payload(record) ? LIMIT_UFTRACE_PAYLOAD_BYTES : 0;

	for (size_t size = 0; size <= most && size + RECORD_BYTES <= room;
	     size += RECORD_ALIGNMENT) {
		const struct uftrace_record next =
			record_at(view->at + RECORD_BYTES + size, view->big_endian);

		if (record_type(next) == RECORD_LOST || !may_follow(last, next))
			continue;
		if (record.time < last)
			return true;
		if (next.time >= record.time - TIME_SLACK)
			return false;
		/* Within a payload, only the record that fits in depth is more than chance. */
		if (!most || continues((struct uftrace_record){ last, record.word }, next))
			return last || record.time - next.time > TIME_SLACK;
	}
	return last && record.time - last >= LONGEST_SILENCE;
}

bool uftrace_hides_records(const struct record_view *view, struct uftrace_record call,
			   const uint8_t *at, const uint8_t *end)
{
	const int64_t latest = record_at(end, view->big_endian).time;
	size_t zeros = 0;

	for (; at < end; at += RECORD_ALIGNMENT) {
		const int64_t time = (int64_t)load_u64(at, view->big_endian);

		zeros = time ? 0 : zeros + RECORD_ALIGNMENT;
		if ((time >= call.time && time <= latest) || zeros >= 2 * RECORD_BYTES)
			return true;
	}
	return false;
}
