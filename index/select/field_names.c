#include "index/select/field_names.h"

#include <ctype.h>
#include <xxhash.h>

#include "lib/i18n.h"
#include "lib/sanitize.h"

#define MOST_WORDS 20000
#define MOST_WORD_BYTES 128

struct gathering {
	struct field_sink sink;
	struct vocabulary *vocabulary;
	struct index *index;
	struct name_filter wanted;
	struct map kinds_seen;
	uint32_t slices_left, depth;
	struct text path;
	size_t path_lengths[LIMIT_NESTING + 2];
};

/* Returns a copy of a word that is new and could be typed, else NULL. */
static char *learn(struct vocabulary *vocabulary, const char *word, size_t length, uint64_t seed)
{
	const uint64_t hash = XXH3_64bits_withSeed(word, length, seed);

	if (!length || length > MOST_WORD_BYTES || printable_length(word, length) < length ||
	    memchr(word, ' ', length) || vocabulary->known.count >= MOST_WORDS ||
	    map_get(&vocabulary->known, hash))
		return NULL;
	map_set(&vocabulary->known, hash, 1);
	return xstrndup(word, length);
}

static void learn_value(struct field_sink *sink, const struct value *value)
{
	struct gathering *gathering = CONTAINER_OF(sink, struct gathering, sink);
	struct vocabulary *vocabulary = gathering->vocabulary;
	struct text *path = &gathering->path;
	char *word;

	path->length = gathering->path_lengths[MIN(gathering->depth, LIMIT_NESTING + 1)];
	if (value->name && *value->name) {
		text_printf(path, "%s%s", path->length ? "." : "", value->name);
		if ((word = learn(vocabulary, path->data, path->length, 0)))
			*ARRAY_ADD(&vocabulary->fields) = word;
	}
	if (value->label && (word = learn(vocabulary, value->label, value->label_length, 1)))
		*ARRAY_ADD(&vocabulary->labels) = word;
	if ((value->kind == VALUE_STRUCT || value->kind == VALUE_ARRAY) &&
	    ++gathering->depth <= LIMIT_NESTING + 1)
		gathering->path_lengths[gathering->depth] = path->length;
}

static void leave_value(struct field_sink *sink)
{
	CONTAINER_OF(sink, struct gathering, sink)->depth--;
}

static enum walk_step learn_from_node(void *context, const struct visit *visit)
{
	struct gathering *gathering = context;

	if (!name_filters_meet(&gathering->wanted, &visit->summary->names))
		return WALK_OVER;
	if (!visit->is_slice)
		return WALK_INTO;

	const struct slice *slice = index_slice(gathering->index, visit->slice);

	for (size_t at = 0; at < slice->events.count; at++) {
		const struct event *event = &slice->events.items[at];
		const uint64_t kind =
			(uint64_t)event->name << 34 | (uint64_t)event->kind << 32 | event->type;

		if (map_get(&gathering->kinds_seen, kind))
			continue;
		map_set(&gathering->kinds_seen, kind, 1);
		gathering->depth = 0;
		event_fields(index_set(gathering->index), event, &gathering->sink);
	}
	index_release_slice(gathering->index, slice);
	for (size_t i = 0; i < COUNT_OF(gathering->wanted.words); i++)
		gathering->wanted.words[i] &= ~visit->summary->names.words[i];
	return --gathering->slices_left ? WALK_OVER : WALK_STOP;
}

void vocabulary_gather(struct vocabulary *vocabulary, struct index *index, uint32_t most_slices)
{
	struct gathering gathering = { .sink = { learn_value, leave_value },
				       .vocabulary = vocabulary,
				       .index = index,
				       .slices_left = most_slices };

	memset(&gathering.wanted, 0xff, sizeof(gathering.wanted));
	index_walk(index, 0, index_progress(index).slices, false, learn_from_node, &gathering);
	map_free(&gathering.kinds_seen);
	text_free(&gathering.path);
}

void vocabulary_free(struct vocabulary *vocabulary)
{
	for (size_t i = 0; i < vocabulary->fields.count; i++)
		free(vocabulary->fields.items[i]);
	for (size_t i = 0; i < vocabulary->labels.count; i++)
		free(vocabulary->labels.items[i]);
	free(vocabulary->fields.items);
	free(vocabulary->labels.items);
	map_free(&vocabulary->known);
	*vocabulary = (struct vocabulary){ 0 };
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

static const char *nearest_word(const struct vocabulary *vocabulary, const char *typed)
{
	const char *best = "name";

	for (const char *const *word = expression_builtins; *word; word++)
		best = distance(typed, *word) < distance(typed, best) ? *word : best;

	size_t least = distance(typed, best) + 1;

	for (size_t i = 0; i < vocabulary->fields.count; i++) {
		const size_t gap = distance(typed, vocabulary->fields.items[i]);

		if (gap < least) {
			least = gap;
			best = vocabulary->fields.items[i];
		}
	}
	return best;
}

struct error *vocabulary_check(const struct vocabulary *vocabulary,
			       const struct expression *expression)
{
	struct error *error = NULL;
	size_t column;
	char *field;

	for (size_t i = 0; !error && (field = expression_unseen_field(expression, i, &column));
	     i++) {
		if (!map_get(&vocabulary->known, XXH3_64bits_withSeed(field, strlen(field), 0)))
			error = error_at(column, _("no event has a field '%s'; did you mean '%s'?"),
					 field, nearest_word(vocabulary, field));
		free(field);
	}
	return error;
}
