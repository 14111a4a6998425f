/* The table of open spans, and the selection of those that are closed. */
#include "index/spans/walk.h"

static size_t bytes_of(const struct open_span *open)
{
	return sizeof(*open) + open->key_length + open->first.size + BLOCK_SLACK;
}

void walk_drop(struct span_walk *walk, struct open_span *open)
{
	LIST_REMOVE(open, peers);
	TAILQ_REMOVE(&walk->open, open, by_age);
	walk->open_count--;
	walk->open_bytes -= bytes_of(open);
	block_unref(open->payload);
	free(open);
}

static bool is_in_range(const struct span_walk *walk, uint64_t first, uint64_t last)
{
	return first < walk->request->selection->to && last >= walk->request->selection->from;
}

static bool keeps_task(const struct span_walk *walk, uint32_t task)
{
	return task == TASK_NONE ||
	       filter_keeps_task(&walk->request->selection->filter, walk->set->catalog, task);
}

void walk_count_unpaired(struct span_walk *walk, uint32_t task, uint64_t first, uint64_t last)
{
	walk->request->counts.unpaired += is_in_range(walk, first, last) && keeps_task(walk, task);
}

void walk_abandon(struct span_walk *walk, struct open_span *open, uint64_t ordinal)
{
	walk_count_unpaired(walk, open->task, open->ordinal, ordinal);
	walk_drop(walk, open);
}

struct open_span *walk_open(struct span_walk *walk, struct open_list *list,
			    const struct piece *piece, size_t at, struct span key)
{
	const struct event *event = &piece->slice->events.items[at];
	struct open_span *open = xmalloc(sizeof(*open) + key.length);

	*open = (struct open_span){ .first = *event,
				    .ordinal = piece->slice->first + at,
				    .task = event->task,
				    .comm = event->comm,
				    .is_cut = piece->selected && !piece->selected[at],
				    .key_length = (uint32_t)key.length };
	memcpy(open->key, key.data, key.length);
	if (walk->request->ignores_fields) {
		open->first.payload = NULL;
		open->first.size = 0;
	}
	walk->open_bytes += bytes_of(open);
	while (walk->open_count &&
	       (walk->open_count == LIMIT_OPEN_SPANS || walk->open_bytes > LIMIT_OPEN_SPAN_BYTES)) {
		struct open_span *oldest = TAILQ_FIRST(&walk->open);

		walk->request->counts.crowded += oldest->ordinal < walk->request->selection->to;
		walk_drop(walk, oldest);
	}
	walk->open_count++;
	LIST_INSERT_HEAD(list, open, peers);
	TAILQ_INSERT_TAIL(&walk->open, open, by_age);
	return open;
}

void walk_describe(struct span_walk *walk, const struct open_span *open, const struct piece *piece,
		   size_t at, struct trace_span *span)
{
	const struct event *last = &piece->slice->events.items[at];

	*span = (struct trace_span){ .row = { .first = &open->first,
					      .last = last,
					      .duration = last->time - open->first.time,
					      .frame = open->frame,
					      .name = open->name,
					      .task = open->task,
					      .comm = open->comm,
					      .cpu = open->first.cpu },
				     .ordinal = open->ordinal,
				     .end_ordinal = piece->slice->first + at,
				     .source = &walk->source };
	walk->source.span = &span->row;
}

bool walk_crosses_gap(const struct span_walk *walk, const struct trace_span *span)
{
	return walk->whole.gaps && (gaps_lie_between(walk->gaps, span->row.first->source,
						     span->ordinal, span->end_ordinal) ||
				    gaps_lie_between(walk->gaps, span->row.last->source,
						     span->ordinal, span->end_ordinal));
}

static bool pattern_matches(struct span_walk *walk, struct regex *regex,
			    const struct field_span *row)
{
	enum {
		OF_TASK,
		OF_NAME,
		OF_FIRST,
		OF_LAST,
		TEXTS
	};
	struct text *text = &walk->text;

	for (uint32_t which = 0; which < TEXTS; which++) {
		text->length = 0;
		if (which == OF_TASK)
			catalog_task_label(walk->set->catalog, row->task, row->comm, text);
		else if (which == OF_NAME)
			text_string(text, catalog_name(walk->set->catalog, row->name)->text);
		else
			event_text(walk->set, which == OF_FIRST ? row->first : row->last, text);
		if (regex_matches(regex, walk->scratch, text_terminate(text), text->length))
			return true;
	}
	return false;
}

static bool passes_filter(struct span_walk *walk, const struct trace_span *span)
{
	const struct filter *filter = &walk->request->selection->filter;

	if ((filter->cuts && span->row.duration < filter->cuts->shortest) ||
	    (filter->name && filter->name != span->row.name) ||
	    (filter->where && !expression_matches(filter->where, span->source)))
		return false;
	for (size_t i = 0; i < FILTER_PATTERNS; i++) {
		if (filter->patterns[i].regex &&
		    pattern_matches(walk, filter->patterns[i].regex, &span->row) ==
			    filter->patterns[i].invert)
			return false;
	}
	return true;
}

void walk_close(struct span_walk *walk, struct open_span *open, const struct trace_span *span,
		bool crosses_gap)
{
	struct span_scan *request = walk->request;

	if (!walk->stopped && is_in_range(walk, span->ordinal, span->end_ordinal)) {
		const bool is_kept = keeps_task(walk, span->row.task) && !open->is_cut;

		/* An end that is earlier than its begin belongs to some other span. */
		if (crosses_gap || span->row.duration < 0) {
			*(crosses_gap ? &request->counts.lost : &request->counts.unpaired) +=
				is_kept;
		} else {
			request->counts.paired++;
			if (is_kept && passes_filter(walk, span)) {
				request->counts.selected++;
				walk->stopped = !request->visit(request, span);
			}
		}
	}
	walk->source.span = NULL;
	walk_drop(walk, open);
}
