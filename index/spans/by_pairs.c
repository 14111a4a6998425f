/* Spans from one event to another that has equal keys: named events, and asynchronous markers. */
#include <xxhash.h>

#include "index/select/group_key.h"
#include "index/spans/pair.h"
#include "index/spans/walk.h"
#include "lib/number.h"

#define BUCKETS 65536

/* In a piece's text, followed by the key. */
struct pair_mark {
	uint64_t hash, frame;
	uint32_t at, name;
	uint32_t key_length; /* 0 if the event lacks a key */
	uint32_t side;
};

struct pairing {
	ARRAY(struct pair) pairs;
	struct formula *track; /* of markers: where they have one, it stands in for the last key */
	uint32_t kind_name;    /* or 0 if spans are named after their first event */
	bool lacked_key;
	struct open_list buckets[BUCKETS];
};

/* One thread's means to mark a piece. The source is set up only once it is needed. */
struct marking {
	const struct span_walk *walk;
	struct piece *piece;
	struct field_source source;
	struct text number;
	uint64_t frame;
};

static struct error *bind_markers(struct pairing *pairing, const struct trace_set *set)
{
	struct pair *pair = ARRAY_ADD(&pairing->pairs);
	struct error *error = formula_parse(".name", set, &pair->name);

	for (size_t side = 0; side < PAIR_SIDES && !error; side++)
		error = formula_parse_list(".pid, .cookie, .name", set, &pair->keys[side]);
	return error ? error : formula_parse(".track", set, &pairing->track);
}

/* A named kind covers several tracers, and the rows that do not fit this trace do not count. */
static struct error *begin(struct span_walk *walk)
{
	const struct span_kind *kind = walk->request->kind;
	struct pairing *pairing = walk->own = xcalloc(1, sizeof(*pairing));

	if (kind->is_named)
		pairing->kind_name = catalog_add_string(walk->set->catalog, kind->name);
	if (kind->source == SPANS_OF_MARKERS)
		return bind_markers(pairing, walk->set);
	for (size_t i = 0; i < kind->pairs.count; i++) {
		struct pair pair;
		struct error *error =
			pair_bind(&pair, kind->pairs.items[i], walk->request->index, &walk->whole);

		if (!error) {
			*ARRAY_ADD(&pairing->pairs) = pair;
			continue;
		}
		pair_free(&pair);
		if (!kind->is_named)
			return error;
		error_free(error);
	}
	return NULL;
}

static bool wants(const struct span_walk *walk, const struct summary *summary)
{
	const struct pairing *pairing = walk->own;

	if (pairing->track)
		return summary_has_role(summary, ROLE_ASYNC_BEGIN) ||
		       summary_has_role(summary, ROLE_ASYNC_END);
	for (size_t i = 0; i < pairing->pairs.count; i++) {
		const uint32_t *names = pairing->pairs.items[i].names;

		if (name_filter_has(&summary->names, names[PAIR_BEGIN]) ||
		    name_filter_has(&summary->names, names[PAIR_END]))
			return true;
	}
	return false;
}

/* Returns false if the event lacks a part. */
static bool append_key(struct marking *marking, size_t number, enum pair_side side,
		       const struct event *event, struct text *key)
{
	const struct span_walk *walk = marking->walk;
	const struct pairing *pairing = walk->own;
	const struct formula_list *keys = &pairing->pairs.items[number].keys[side];
	struct value value;

	text_varint(key, number);
	if (!keys->count)
		text_varint(key, event->task);
	else if (walk->request->kind->is_local)
		text_varint(key, catalog_task(walk->set->catalog, event->task)->key.machine);
	for (size_t i = 0; i < keys->count; i++) {
		const bool has_track = pairing->track && i + 1 == keys->count &&
				       formula_evaluate(pairing->track, &marking->source, &value);

		if (!has_track && !formula_evaluate(keys->items[i], &marking->source, &value))
			return false;
		text_repeat(key, 't', has_track);
		group_key_add(key, &value, false);
	}
	return true;
}

static uint32_t name_span(struct marking *marking, const struct pair *pair)
{
	const struct pairing *pairing = marking->walk->own;
	struct catalog *catalog = marking->walk->set->catalog;
	struct text *number = &marking->number;
	struct value value = { VALUE_NULL, .label = NULL };

	if (pair->name && !formula_evaluate(pair->name, &marking->source, &value))
		value = (struct value){ VALUE_NULL, .label = NULL };
	if (value.label)
		return catalog_add_name(catalog, value.label, value.label_length);
	if (value.kind == VALUE_STRING)
		return catalog_add_name(catalog, value.bytes, value.size);
	if (value.kind != VALUE_SIGNED && value.kind != VALUE_UNSIGNED)
		return pairing->kind_name ? pairing->kind_name : pair->names[PAIR_BEGIN];
	number->length = 0;
	if (value.flags & VALUE_HEX) {
		text_string(number, "0x");
		text_hex(number, value.integer);
	} else if (value.kind == VALUE_SIGNED) {
		text_signed(number, (int64_t)value.integer);
	} else {
		text_unsigned(number, value.integer);
	}
	return catalog_add_name(catalog, number->data, number->length);
}

static NOINLINE void add_mark(struct marking *marking, size_t number, enum pair_side side,
			      size_t at)
{
	const struct pairing *pairing = marking->walk->own;
	struct text *text = &marking->piece->text;
	const size_t start = text->length, key_start = start + sizeof(struct pair_mark);
	struct pair_mark mark = { .frame = marking->frame, .at = (uint32_t)at, .side = side };

	if (!marking->source.slice) {
		field_source_init(&marking->source, marking->walk->request->index);
		field_source_enter(&marking->source, marking->piece->slice);
	}
	marking->source.at = at;
	text_repeat(text, 0, sizeof(mark));
	if (!append_key(marking, number, side, &marking->piece->slice->events.items[at], text))
		text->length = key_start;
	mark.key_length = (uint32_t)(text->length - key_start);
	mark.hash = XXH3_64bits(text->data + key_start, mark.key_length);
	if (side == PAIR_BEGIN)
		mark.name = name_span(marking, &pairing->pairs.items[number]);
	memcpy(text->data + start, &mark, sizeof(mark));
}

/* An event that is both ends a span before it begins the next. */
static void mark(const struct span_walk *walk, struct piece *piece)
{
	const struct pairing *pairing = walk->own;
	struct marking marking = { walk, piece, .frame = piece->slice->first_frame };

	for (size_t at = 0; at < piece->end; at++) {
		const struct event *event = &piece->slice->events.items[at];

		for (size_t i = 0; at >= piece->begin && i < pairing->pairs.count; i++) {
			const uint32_t *names = pairing->pairs.items[i].names;

			if (pairing->track ? event->role == ROLE_ASYNC_END
					   : event_is_named(event, names[PAIR_END]))
				add_mark(&marking, i, PAIR_END, at);
			if (pairing->track ? event->role == ROLE_ASYNC_BEGIN
					   : event_is_named(event, names[PAIR_BEGIN]))
				add_mark(&marking, i, PAIR_BEGIN, at);
		}
		marking.frame += event->role == ROLE_FRAME_END;
	}
	if (marking.source.slice)
		field_source_free(&marking.source);
	text_free(&marking.number);
}

static void follow_mark(struct span_walk *walk, const struct piece *piece,
			const struct pair_mark *mark, struct span key)
{
	struct pairing *pairing = walk->own;
	struct open_list *bucket = &pairing->buckets[mark->hash % BUCKETS];
	struct open_span *open = LIST_FIRST(bucket);
	const uint64_t ordinal = piece->slice->first + mark->at;
	struct trace_span span;

	while (open && !span_equal(key, span_of(open->key, open->key_length)))
		open = LIST_NEXT(open, peers);
	pairing->lacked_key |= !key.length;
	if (!key.length || (mark->side == PAIR_END && !open)) {
		walk_count_unpaired(walk, piece->slice->events.items[mark->at].task, ordinal,
				    ordinal);
	} else if (mark->side == PAIR_END) {
		walk_describe(walk, open, piece, mark->at, &span);
		walk_close(walk, open, &span, walk_crosses_gap(walk, &span));
	} else {
		if (open)
			walk_abandon(walk, open, ordinal);
		open = walk_open(walk, bucket, piece, mark->at, key);
		open->name = mark->name;
		open->frame = mark->frame;
	}
}

static void follow(struct span_walk *walk, const struct piece *piece)
{
	struct pair_mark mark;

	for (size_t at = 0; at < piece->text.length && !walk->stopped; at += mark.key_length) {
		memcpy(&mark, piece->text.data + at, sizeof(mark));
		at += sizeof(mark);
		follow_mark(walk, piece, &mark, span_of(piece->text.data + at, mark.key_length));
	}
}

static struct error *end(struct span_walk *walk)
{
	struct pairing *pairing = walk->own;
	const struct span_scan *request = walk->request;
	const bool may_be_misspelt = pairing->lacked_key && !request->counts.paired &&
				     !request->kind->is_local && !job_cancelled(request->job);
	struct error *error = NULL;

	for (size_t i = 0; i < pairing->pairs.count; i++) {
		if (may_be_misspelt && !error)
			error = pair_check_keys(&pairing->pairs.items[i], request->index);
		pair_free(&pairing->pairs.items[i]);
	}
	if (error && request->kind->is_named)
		error->column = 0;
	formula_free(pairing->track);
	free(pairing->pairs.items);
	free(pairing);
	return error;
}

const struct span_method pair_method = { begin, wants, mark, follow, end };
