#include "lib/needle.h"

#include "lib/ascii.h"

#define CASE_BIT 0x20

typedef int8_t lanes __attribute__((vector_size(16)));

static bool is_printable(char byte)
{
	return byte >= ' ' && byte <= '~';
}

/* Whether @byte after a backslash is all of the escape, and leaves what follows as it is. */
static bool is_simple_escape(char byte)
{
	return is_printable(byte) && (!is_alphanumeric(byte) || strchr("AbBdDhHnrsStwWzZ", byte));
}

/* Returns the end of the class whose bracket is at @at. */
static const char *skip_class(const char *at)
{
	at += 1 + (at[1] == '^');
	for (at += *at == ']'; *at != ']'; at++) {
		if (!*at || *at == '[' || (*at == '\\' && !is_simple_escape(*++at)))
			return NULL;
	}
	return at + 1;
}

/*
 * Returns the end of the item at @at, or NULL if it may change what the rest means. Stores the
 * character that it stands for, or 0.
 */
static const char *read_item(const char *at, char *literal)
{
	*literal = 0;
	switch (*at) {
	case '\\':
		if (!is_alphanumeric(at[1]))
			*literal = at[1];
		return is_simple_escape(at[1]) ? at + 2 : NULL;
	case '[':
		return skip_class(at);
	case '(':
		return at[1] == '*' || (at[1] == '?' && at[2] != ':') ? NULL : at + 1;
	case '{':
		return at + 1 + strspn(at + 1, "0123456789, \t");
	default:
		if (is_printable(*at) && !strchr(")|.^$?*+}", *at))
			*literal = *at;
		return at + 1;
	}
}

struct needle needle_of_pattern(const char *pattern, bool ignore_case)
{
	struct needle run = { .fold = ignore_case ? CASE_BIT : 0 }, best = { 0 };
	size_t depth = 0;

	for (const char *at = pattern, *next; *at; at = next) {
		char literal;

		next = read_item(at, &literal);
		if (!next || (*at == '|' && !depth))
			return (struct needle){ 0 };
		depth += (size_t)((*at == '(') - (*at == ')'));
		if (!literal || depth || (*next && strchr("?*+{", *next)))
			run.length = 0;
		else if (run.length < NEEDLE_BYTES)
			run.text[run.length++] = (char)(literal | run.fold);
		if (run.length > best.length)
			best = run;
	}
	return best;
}

static bool may_start_at(const struct needle *needle, const char *at)
{
	size_t same = 0;

	while (same < needle->length && (at[same] | needle->fold) == needle->text[same])
		same++;
	return same == needle->length || (!is_printable(*at) && *at != '\n');
}

static inline lanes load_lanes(const char *at)
{
	lanes loaded;

	memcpy(&loaded, at, sizeof(loaded));
	return loaded;
}

_Static_assert(NEEDLE_SLACK >= NEEDLE_BYTES + sizeof(lanes), "a search stays within the slack");

size_t needle_search(const struct needle *needle, const char *text, size_t length)
{
	const size_t last = needle->length - 1U;
	const int8_t fold = (int8_t)needle->fold, start = (int8_t)needle->text[0];
	const int8_t middle = (int8_t)needle->text[last / 2], end = (int8_t)needle->text[last];

	for (size_t at = 0; at < length; at += sizeof(lanes)) {
		const char *here = text + at;
		const lanes bytes = load_lanes(here);
		const lanes likely = (((bytes | fold) == start) &
				      ((load_lanes(here + last / 2) | fold) == middle) &
				      ((load_lanes(here + last) | fold) == end)) |
				     ((bytes < ' ') & (bytes != '\n')) | (bytes == 0x7f);
		uint64_t halves[2];

		memcpy(halves, &likely, sizeof(halves));
		if (LIKELY(!(halves[0] | halves[1])))
			continue;
		for (size_t i = 0; i < sizeof(lanes); i++) {
			if (likely[i] && may_start_at(needle, here + i))
				return MIN(at + i, length);
		}
	}
	return length;
}

size_t needle_find(const struct needle *needle, struct text *text, size_t from)
{
	memset(text_reserve(text, NEEDLE_SLACK), 0, NEEDLE_SLACK);
	return from < text->length
		       ? from + needle_search(needle, text->data + from, text->length - from)
		       : text->length;
}

uint32_t needle_places(const struct needle *needle, const char *text, size_t length)
{
	uint32_t places = 0;

	for (size_t at = 0; at < length; at++) {
		if (!is_printable(text[at]) && text[at] != '\n' && text[at] != '\t')
			return UINT32_MAX;
		for (uint32_t place = 0; place < needle->length; place++)
			places |= (uint32_t)((text[at] | needle->fold) == needle->text[place])
				  << place;
	}
	return places;
}

static void set_ends(struct needle_trail *trail, uint32_t ends)
{
	trail->ends = ends;
	trail->found |= (ends & (UINT64_C(1) << trail->needle->length) >> 1) != 0;
}

void needle_trail_pass(struct needle_trail *trail, const char *text, size_t length)
{
	for (size_t at = 0; at < length; at++) {
		const uint32_t places = needle_places(trail->needle, text + at, 1);

		set_ends(trail, places == UINT32_MAX ? places : (trail->ends << 1 | 1) & places);
	}
}

static void pass_up_to(struct needle_trail *trail, uint32_t places, size_t most)
{
	for (size_t i = 0; i < MIN(most, trail->needle->length); i++)
		set_ends(trail, trail->ends | ((trail->ends << 1 | 1) & places));
}

void needle_trail_pass_any(struct needle_trail *trail, uint32_t places)
{
	pass_up_to(trail, places, SIZE_MAX);
}

void needle_trail_pass_few(struct needle_trail *trail, size_t most)
{
	/* A byte may become \xNN. A needle with no backslash can start only in one such escape. */
	const bool takes_escapes = needle_places(trail->needle, "\\", 1);

	pass_up_to(trail, UINT32_MAX, takes_escapes ? SIZE_MAX : most + strlen("NN"));
}
