#include "src/dump_cut.h"

#include "lib/bisect.h"

#define BATCH_EVENTS 128

static bool is_printed(const struct piece *piece, const struct cut_step *step)
{
	return step->kept && step->at >= piece->begin && step->at < piece->end &&
	       piece->selected[step->at];
}

static struct event moved_up(const struct event *event, uint16_t depth)
{
	struct event moved = *event;

	/* A level below the depth tells a layout that calls of another domain are open around it.
	 */
	if (moved.level < moved.depth)
		moved.level = LEVEL_NONE;
	moved.depth = depth;
	return moved;
}

static struct event event_of(const struct piece *piece, const struct cut_step *step)
{
	return moved_up(&piece->slice->events.items[step->at], step->depth);
}

/* The first step that @piece prints, if it is an exit, or the @last if an entry; or NULL. */
static const struct cut_step *step_at_seam(const struct piece *piece, bool last)
{
	for (size_t i = 0; i < piece->step_count; i++) {
		const struct cut_step *step = &piece->steps[last ? piece->step_count - 1 - i : i];

		if (is_printed(piece, step))
			return event_of(piece, step).kind == (last ? EVENT_ENTER : EVENT_EXIT)
				       ? step
				       : NULL;
	}
	return NULL;
}

void cut_piece_format(const struct trace_set *set, struct piece *piece)
{
	const struct cut_step *head = step_at_seam(piece, false), *tail = step_at_seam(piece, true);

	while (piece->next < piece->end && piece->text.length < PRINT_BYTES) {
		size_t next = BISECT(i, piece->step_count, piece->steps[i].at < piece->next);
		struct event events[BATCH_EVENTS];
		size_t places[BATCH_EVENTS + 1], count = 0;

		for (; next < piece->step_count && count < BATCH_EVENTS; next++) {
			const struct cut_step *step = &piece->steps[next];

			if (step != head && step != tail && is_printed(piece, step)) {
				places[count] = step->at;
				events[count++] = event_of(piece, step);
			}
		}
		places[count] = count < BATCH_EVENTS ? piece->end : places[count - 1] + 1;
		/* A full batch leaves a last entry for the next, which may start with its exit. */
		count -= count == BATCH_EVENTS && events[count - 1].kind == EVENT_ENTER;
		piece->next = places[events_print(set, events, count, &piece->text)];
	}
}

static void print_all(const struct trace_set *set, const struct event *events, size_t count,
		      struct text *out)
{
	struct text part = { 0 };

	for (size_t at = 0; at < count; part.length = 0) {
		at += events_print(set, events + at, count - at, &part);
		text_append(out, part.data, part.length);
	}
	text_free(&part);
}

void cut_seam_join(struct cut_seam *seam, const struct piece *piece, struct text *out)
{
	const struct trace_set *set = index_set(seam->reader.index);
	const struct cut_step *head = step_at_seam(piece, false), *tail = step_at_seam(piece, true);
	struct event pair[2] = { [1] = head ? event_of(piece, head) : EVENT_BLANK };
	const struct event *entry = head && seam->held.length && seam->task == pair[1].task
					    ? event_at(&seam->reader, seam->ordinal)
					    : NULL;

	if (entry) {
		pair[0] = moved_up(entry, seam->depth);
		print_all(set, pair, 2, out);
	} else {
		text_append(out, seam->held.data, seam->held.length);
		print_all(set, pair + 1, head ? 1 : 0, out);
	}
	seam->held.length = 0;
	if (!tail)
		return;
	pair[0] = event_of(piece, tail);
	print_all(set, pair, 1, &seam->held);
	seam->ordinal = piece->slice->first + tail->at;
	seam->task = pair[0].task;
	seam->depth = tail->depth;
}

void cut_seam_finish(struct cut_seam *seam, struct text *out)
{
	text_append(out, seam->held.data, seam->held.length);
	text_free(&seam->held);
	event_reader_release(&seam->reader);
}
