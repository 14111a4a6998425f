/* Frames as spans: from the event after one frame's end to the next end. */
#include "index/spans/walk.h"

struct framing {
	struct open_list open;
	uint32_t name;
	bool is_between; /* the next event begins a frame */
	bool has_gap;
	uint64_t calls, draws, bytes; /* of the open frame */
};

static struct error *begin(struct span_walk *walk)
{
	struct framing *framing = walk->own = xcalloc(1, sizeof(*framing));

	framing->name = catalog_add_string(walk->set->catalog, walk->request->kind->name);
	framing->is_between = !walk->start;
	return NULL;
}

static bool wants(const struct span_walk *walk, const struct summary *summary)
{
	(void)summary;
	return walk->whole.frames;
}

static void end_frame(struct span_walk *walk, const struct piece *piece, size_t at)
{
	struct framing *framing = walk->own;
	struct open_span *open = LIST_FIRST(&framing->open);
	const uint64_t ordinal = piece->slice->first + at;
	const struct value extra[] = {
		{ VALUE_UNSIGNED, .name = "calls", .integer = framing->calls },
		{ VALUE_UNSIGNED, .name = "draws", .integer = framing->draws },
		{ VALUE_UNSIGNED, .name = "bytes", .integer = framing->bytes },
	};
	struct trace_span span;

	framing->is_between = true;
	if (!open) {
		walk_count_unpaired(walk, TASK_NONE, ordinal, ordinal);
		return;
	}
	walk_describe(walk, open, piece, at, &span);
	span.row.extra = extra;
	span.row.extra_count = COUNT_OF(extra);
	walk_close(walk, open, &span, framing->has_gap);
}

static void follow(struct span_walk *walk, const struct piece *piece)
{
	struct framing *framing = walk->own;
	uint64_t frame = piece->slice->first_frame;

	for (size_t at = 0; at < piece->end && !walk->stopped; at++) {
		const struct event *event = &piece->slice->events.items[at];
		const bool is_whole = event->flags & EVENT_WHOLE_CALL;

		if (at >= piece->begin && framing->is_between) {
			*framing = (struct framing){ .name = framing->name };

			struct open_span *open =
				walk_open(walk, &framing->open, piece, at, span_from(""));

			open->name = framing->name;
			open->frame = frame;
		}
		framing->calls += is_whole || event->kind == EVENT_ENTER;
		framing->draws += event->role == ROLE_DRAW;
		framing->bytes += is_whole ? event->amount : 0;
		framing->has_gap |= event->kind == EVENT_LOST;
		frame += event->role == ROLE_FRAME_END;
		if (at >= piece->begin && event->role == ROLE_FRAME_END)
			end_frame(walk, piece, at);
	}
}

static struct error *end(struct span_walk *walk)
{
	free(walk->own);
	return NULL;
}

const struct span_method frame_method = { begin, wants, NULL, follow, end };
