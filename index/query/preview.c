#include "index/query/preview.h"

#define EVENTS_BEFORE 200
#define EVENTS_AFTER 400
#define MOST_EVENTS 16384
#define FIRST_REACH 4096
#define MOST_TRIES 16

/* Reads from @from until enough events follow @time. Returns false if too many come before it. */
static bool read_around(struct preview *preview, struct pass *pass, int64_t time)
{
	struct slice *slice = &preview->slice;

	slice_clear(slice);
	preview->at = 0;
	while (merger_peek(&pass->merger) && slice->events.count < preview->at + EVENTS_AFTER &&
	       slice->events.count < MOST_EVENTS) {
		merger_take(&pass->merger, slice, EVENTS_AFTER, SIZE_MAX, NULL);
		while (preview->at < slice->events.count &&
		       slice->events.items[preview->at].time < time)
			preview->at++;
	}
	merger_end_slice(&pass->merger, slice, NULL);
	tracker_run(&pass->tracker, slice, 0, slice->events.count);
	preview->at_end = !merger_peek(&pass->merger);
	return preview->at_end || slice->events.count >= preview->at + EVENTS_AFTER;
}

bool preview_load(struct preview *preview, const struct trace_set *set, int64_t start, int64_t time)
{
	/* How far back in time those events lie is found by trial; too_far bounds it from above. */
	int64_t reach = FIRST_REACH, too_near = 0, too_far = 0;

	for (uint32_t tries = 1;; tries++) {
		const int64_t from = time - MIN(reach, MAX(time - start, 0));
		struct pass pass;

		if (!pass_start_at(&pass, set, from))
			return false;

		const bool fits = read_around(preview, &pass, time);

		pass_free(&pass);
		preview->at_start = from <= start;
		if (fits &&
		    (preview->at >= EVENTS_BEFORE || preview->at_start || tries >= MOST_TRIES))
			break;
		*(fits ? &too_near : &too_far) = reach;
		if (tries >= MOST_TRIES)
			reach = tries == MOST_TRIES ? too_near : 0;
		else if (too_far)
			reach = too_near + (too_far - too_near) / 2;
		else
			reach *= (int64_t)MIN(EVENTS_BEFORE * 2 / (preview->at + 1) + 1,
					      MIN(64, (uint64_t)(INT64_MAX / MAX(reach, 1))));
	}
	if (!preview->slice.events.count)
		return false;
	preview->at = MIN(preview->at, preview->slice.events.count - 1);
	return true;
}
