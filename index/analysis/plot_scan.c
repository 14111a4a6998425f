#include "index/analysis/plot_scan.h"

#include <math.h>

#include "index/select/group_key.h"

enum finding_kind {
	FINDING_VALUE,
	FINDING_GAP,
	FINDING_FRAME_END,
};

/* What the threads note in a piece's text. The bytes of the key follow it. */
struct finding {
	long double value;
	int64_t time;
	uint32_t at; /* in the slice */
	uint16_t key_length;
	uint8_t kind;
};

struct sample_walk {
	struct scan scan;
	struct plot_scan *request;
	uint64_t to;
	/* The frame that is being summed, if `in_frame`. */
	bool in_frame;
	uint64_t frame_first;
	int64_t frame_start;
	long double sums[LIMIT_PLOT_LINES];
};

static bool wants_node(struct scan *scan, const struct visit *visit)
{
	const struct plot *plot = CONTAINER_OF(scan, struct sample_walk, scan)->request->plot;
	const struct summary *summary = visit->summary;

	return (plot->holds && summary->gaps) ||
	       ((!plot->name || name_filter_has(&summary->names, plot->name)) &&
		(!plot->role || summary_has_role(summary, plot->role)));
}

/* A call counts at its entry. The pop of a debug group is a call of its own. */
static bool is_sample(const struct plot *plot, const struct event *event)
{
	return event->kind != EVENT_LOST &&
	       (event->kind != EVENT_EXIT || event->flags & (EVENT_UNPAIRED | EVENT_WHOLE_CALL)) &&
	       (!plot->name || event->name == plot->name) &&
	       (!plot->role || event->role == plot->role);
}

/* Returns false if the row of @source has no finite number, or lacks a key. */
static bool evaluate(const struct plot *plot, struct field_source *source, long double *number,
		     struct text *key)
{
	struct value value;

	if (!formula_evaluate(plot->value, source, &value))
		return false;
	if (value.kind == VALUE_SIGNED)
		*number = (int64_t)value.integer;
	else if (value.kind == VALUE_UNSIGNED || value.kind == VALUE_BOOLEAN)
		*number = value.integer;
	else if (value.kind == VALUE_REAL && isfinite(value.real))
		*number = value.real;
	else
		return false;
	key->length = 0;
	for (size_t i = 0; i < plot->keys.count; i++) {
		if (!formula_evaluate(plot->keys.items[i], source, &value))
			return false;
		group_key_add(key, &value, true);
	}
	return key->length <= UINT16_MAX;
}

static void note_findings(struct scan *scan, struct piece *piece)
{
	const struct plot *plot = CONTAINER_OF(scan, struct sample_walk, scan)->request->plot;
	struct field_source source;
	struct text key = { 0 };

	field_source_init(&source, plot->index);
	field_source_enter(&source, piece->slice);
	for (size_t at = piece->begin; at < piece->end; at++) {
		const struct event *event = &piece->slice->events.items[at];
		struct finding finding = { .time = event->time, .at = (uint32_t)at };

		source.at = at;
		if (piece->matches && (!piece->selected || piece->selected[at]) &&
		    is_sample(plot, event) && evaluate(plot, &source, &finding.value, &key)) {
			finding.key_length = (uint16_t)key.length;
			text_append(&piece->text, &finding, sizeof(finding));
			if (key.length)
				text_append(&piece->text, key.data, key.length);
		}
		if (plot->per_frame ? event->role == ROLE_FRAME_END
				    : plot->holds && event->kind == EVENT_LOST) {
			finding.kind = plot->per_frame ? FINDING_FRAME_END : FINDING_GAP;
			finding.key_length = 0;
			text_append(&piece->text, &finding, sizeof(finding));
		}
	}
	field_source_leave(&source);
	field_source_free(&source);
	text_free(&key);
}

/* Finds or adds the line of @key. Returns false if it has none. */
static bool find_line(struct sample_walk *walk, struct span key, uint64_t ordinal, size_t *line)
{
	struct plot_scan *request = walk->request;
	const size_t count = request->plot->lines.count;
	size_t low = 0;

	for (size_t high = count; low < high;) {
		const struct text *known =
			&request->plot->lines.items[ *line = (low + high) / 2].key;
		const size_t common = MIN(known->length, key.length);
		int order = common ? memcmp(known->data, key.data, common) : 0;

		order = order ? order : COMPARE(known->length, key.length);
		if (!order)
			return true;
		if (order < 0)
			low = *line + 1;
		else
			high = *line;
	}
	if (!request->add_line || !request->add_line(request, low, key, ordinal))
		return false;
	memmove(walk->sums + low + 1, walk->sums + low, (count - low) * sizeof(*walk->sums));
	walk->sums[ *line = low] = 0;
	return true;
}

/* A @value of NAN is a gap. */
static void give(struct sample_walk *walk, size_t line, uint64_t ordinal, int64_t time,
		 long double value)
{
	const bool is_gap = isnan(value);
	const struct plot_cell sample = { value,
					  is_gap ? INFINITY : (double)value,
					  is_gap ? -INFINITY : (double)value,
					  ordinal,
					  time,
					  time,
					  true };

	if (ordinal >= walk->request->plot->lines.items[line].since)
		walk->request->take(walk->request, line, ordinal, &sample);
}

static void end_frame(struct sample_walk *walk)
{
	for (size_t line = 0; walk->in_frame && line < walk->request->plot->lines.count; line++) {
		give(walk, line, walk->frame_first, walk->frame_start, walk->sums[line]);
		walk->sums[line] = 0;
	}
	walk->in_frame = false;
}

static void follow_finding(struct sample_walk *walk, const struct finding *finding,
			   uint64_t ordinal, struct span key)
{
	const struct plot *plot = walk->request->plot;
	size_t line;

	if (finding->kind == FINDING_FRAME_END) {
		end_frame(walk);
		walk->frame_first = ordinal + 1;
		walk->frame_start = finding->time + (walk->scan.set->clock == CLOCK_KIND_NONE);
		walk->in_frame = walk->frame_first < walk->to;
	} else if (finding->kind == FINDING_GAP) {
		for (line = 0; line < plot->lines.count; line++)
			give(walk, line, ordinal, finding->time, NAN);
	} else if (!plot->per_frame) {
		if (find_line(walk, key, ordinal, &line))
			give(walk, line, ordinal, finding->time, finding->value);
	} else if (walk->in_frame && find_line(walk, key, walk->frame_first, &line)) {
		walk->sums[line] += finding->value;
	}
}

static bool follow_findings(struct scan *scan, struct piece *piece)
{
	struct sample_walk *walk = CONTAINER_OF(scan, struct sample_walk, scan);
	struct finding finding;

	for (size_t at = 0; at < piece->text.length; at += finding.key_length) {
		memcpy(&finding, piece->text.data + at, sizeof(finding));
		at += sizeof(finding);
		follow_finding(walk, &finding, piece->slice->first + finding.at,
			       (struct span){ piece->text.data + at, finding.key_length });
	}
	return walk->in_frame || piece->slice->first + piece->end < walk->to;
}

bool plot_scan_run(struct plot_scan *request, uint64_t from, uint64_t to)
{
	const struct plot *plot = request->plot;
	const struct index_progress progress = index_progress(plot->index);
	struct sample_walk walk = { .scan = { .set = index_set(plot->index),
					      .index = plot->index,
					      .selection = { from, to, plot->filter },
					      .every_slice = plot->per_frame,
					      .keep_events = true,
					      .job = request->job,
					      .wants = wants_node,
					      .prepare = note_findings,
					      .deliver = follow_findings },
				    .request = request,
				    .to = MIN(to, progress.events),
				    .in_frame = plot->per_frame && !from,
				    .frame_start = progress.start };

	/* A frame starts after the end of another, and may last beyond the range. */
	if (plot->per_frame) {
		walk.scan.selection.from -= from > 0;
		walk.scan.selection.to = ORDINAL_NONE;
	}
	if (from < walk.to)
		scan_run(&walk.scan);
	if (job_cancelled(request->job))
		return false;
	end_frame(&walk);
	return true;
}
