#include "index/select/field_names.h"

#include <ctype.h>
#include <xxhash.h>

#include "index/select/event_sample.h"
#include "index/select/field_marker.h"
#include "lib/sanitize.h"

#define MOST_WORDS 20000
#define MOST_WORD_BYTES 128
#define MOST_TYPOS 3

struct name_collector {
	struct field_sink sink;
	struct field_names *field_names;
	struct event_sample sample;
	uint32_t depth;
	struct text path;
	size_t path_lengths[LIMIT_NESTING + 2];
};

/* Returns a copy of a word that is new and could be typed, else NULL. */
static char *learn(struct field_names *field_names, const char *word, size_t length, uint64_t seed)
{
	const uint64_t hash = XXH3_64bits_withSeed(word, length, seed);

	if (!length || length > MOST_WORD_BYTES || printable_length(word, length) < length ||
	    memchr(word, ' ', length) || field_names->known.count >= MOST_WORDS ||
	    map_get(&field_names->known, hash))
		return NULL;
	map_set(&field_names->known, hash, 1);
	return xstrndup(word, length);
}

static void learn_value(struct field_sink *sink, const struct value *value)
{
	struct name_collector *collector = CONTAINER_OF(sink, struct name_collector, sink);
	struct field_names *field_names = collector->field_names;
	struct text *path = &collector->path;
	char *word;

	path->length = collector->path_lengths[MIN(collector->depth, LIMIT_NESTING + 1)];
	if (value->name && *value->name) {
		text_printf(path, "%s%s", path->length ? "." : "", value->name);
		if ((word = learn(field_names, path->data, path->length, 0)))
			*ARRAY_ADD(&field_names->fields) = word;
	}
	if (value->label && (word = learn(field_names, value->label, value->label_length, 1)))
		*ARRAY_ADD(&field_names->labels) = word;
	if ((value->kind == VALUE_STRUCT || value->kind == VALUE_ARRAY) &&
	    ++collector->depth <= LIMIT_NESTING + 1)
		collector->path_lengths[collector->depth] = path->length;
}

static void leave_value(struct field_sink *sink)
{
	CONTAINER_OF(sink, struct name_collector, sink)->depth--;
}

static bool learn_from_event(struct event_sample *sample, struct field_source *source)
{
	struct name_collector *collector = CONTAINER_OF(sample, struct name_collector, sample);
	const struct event *event = field_source_event(source);

	collector->depth = 0;
	event_fields(index_set(sample->index), event, &collector->sink);
	if (event->role == ROLE_MARKER)
		marker_words(index_set(sample->index), event, &collector->sink);
	return true;
}

void field_names_gather(struct field_names *field_names, struct index *index, uint32_t most_slices)
{
	struct name_collector collector = { .sink = { learn_value, leave_value },
					    .field_names = field_names,
					    .sample = { index, .most_slices = most_slices,
							.visit = learn_from_event } };

	event_sample_run(&collector.sample);
	text_free(&collector.path);
}

bool field_names_has(const struct field_names *field_names, const char *path)
{
	return map_get(&field_names->known, XXH3_64bits_withSeed(path, strlen(path), 0));
}

void field_names_free(struct field_names *field_names)
{
	for (size_t i = 0; i < field_names->fields.count; i++)
		free(field_names->fields.items[i]);
	for (size_t i = 0; i < field_names->labels.count; i++)
		free(field_names->labels.items[i]);
	free(field_names->fields.items);
	free(field_names->labels.items);
	map_free(&field_names->known);
	*field_names = (struct field_names){ 0 };
}

/* The edit distance, ignoring case. @known is at most MOST_WORD_BYTES long. */
static size_t distance(const char *typed, const char *known)
{
	const size_t length = strlen(known);
	size_t row[MOST_WORD_BYTES + 1];

	for (size_t j = 0; j <= length; j++)
		row[j] = j;
	for (size_t i = 0; typed[i]; i++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= length; j++) {
			const size_t replace = diagonal + (tolower((unsigned char)typed[i]) !=
							   tolower((unsigned char)known[j - 1]));

			diagonal = row[j];
			row[j] = MIN(replace, MIN(row[j], row[j - 1]) + 1);
		}
	}
	return row[length];
}

const char *field_names_nearest(const struct field_names *field_names, const char *typed)
{
	const char *best = "name";

	for (const char *const *word = field_builtins; *word; word++)
		best = distance(typed, *word) < distance(typed, best) ? *word : best;

	size_t least = distance(typed, best) + 1;

	for (size_t i = 0; i < field_names->fields.count; i++) {
		const size_t gap = distance(typed, field_names->fields.items[i]);

		if (gap < least) {
			least = gap;
			best = field_names->fields.items[i];
		}
	}
	return best;
}

/* Whether one is the other after a prefix, as "sched:sched_switch" and "sched_switch" are. */
static bool differs_by_prefix(const char *a, const char *b)
{
	const char *tail_a = strchr(a, ':'), *tail_b = strchr(b, ':');

	return (tail_a && !strcmp(tail_a + 1, b)) || (tail_b && !strcmp(tail_b + 1, a));
}

void spelling_consider(struct spelling *spelling, const char *known)
{
	const size_t typed_length = strlen(spelling->typed), length = strlen(known);
	const size_t allowed = MIN(typed_length / 3, MOST_TYPOS);
	size_t gap = allowed + 1;

	if (!length || length > MOST_WORD_BYTES || !strcmp(known, spelling->typed))
		return;
	if (differs_by_prefix(spelling->typed, known))
		gap = 0;
	else if (length <= typed_length + allowed && typed_length <= length + allowed)
		gap = distance(spelling->typed, known);
	/* Ties go by the alphabet, since the order in which words were met is not fixed. */
	if (gap <= allowed && (!spelling->best || gap < spelling->gap ||
			       (gap == spelling->gap && strcmp(known, spelling->best) < 0))) {
		spelling->best = known;
		spelling->gap = gap;
	}
}
