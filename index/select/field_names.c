#include "index/select/field_names.h"

#include <ctype.h>
#include <xxhash.h>

#include "lib/i18n.h"
#include "lib/sanitize.h"

#define MOST_WORDS 20000
#define MOST_WORD_BYTES 128

struct name_collector {
	struct field_sink sink;
	struct field_names *field_names;
	struct index *index;
	struct name_filter wanted;
	struct map kinds_seen;
	uint32_t slices_left, depth;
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

static enum walk_step learn_from_node(void *context, const struct visit *visit)
{
	struct name_collector *collector = context;

	if (!name_filters_meet(&collector->wanted, &visit->summary->names))
		return WALK_OVER;
	if (!visit->is_slice)
		return WALK_INTO;

	const struct slice *slice = index_slice(collector->index, visit->slice);

	for (size_t at = 0; at < slice->events.count; at++) {
		const struct event *event = &slice->events.items[at];
		const uint64_t kind =
			(uint64_t)event->name << 34 | (uint64_t)event->kind << 32 | event->type;

		if (map_get(&collector->kinds_seen, kind))
			continue;
		map_set(&collector->kinds_seen, kind, 1);
		collector->depth = 0;
		event_fields(index_set(collector->index), event, &collector->sink);
	}
	index_release_slice(collector->index, slice);
	for (size_t i = 0; i < COUNT_OF(collector->wanted.words); i++)
		collector->wanted.words[i] &= ~visit->summary->names.words[i];
	return --collector->slices_left ? WALK_OVER : WALK_STOP;
}

void field_names_gather(struct field_names *field_names, struct index *index, uint32_t most_slices)
{
	struct name_collector collector = { .sink = { learn_value, leave_value },
					    .field_names = field_names,
					    .index = index,
					    .slices_left = most_slices };

	memset(&collector.wanted, 0xff, sizeof(collector.wanted));
	index_walk(index, 0, index_progress(index).slices, false, learn_from_node, &collector);
	map_free(&collector.kinds_seen);
	text_free(&collector.path);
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

static const char *nearest_word(const struct field_names *field_names, const char *typed)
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

struct error *field_names_check(const struct field_names *field_names,
				const struct expression *expression)
{
	struct error *error = NULL;
	size_t column;
	char *field;

	for (size_t i = 0; !error && (field = expression_unseen_field(expression, i, &column));
	     i++) {
		if (!map_get(&field_names->known, XXH3_64bits_withSeed(field, strlen(field), 0)))
			error = error_at(column, _("no event has a field '%s'; did you mean '%s'?"),
					 field, nearest_word(field_names, field));
		free(field);
	}
	return error;
}
