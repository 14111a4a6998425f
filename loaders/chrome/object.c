#include "loaders/chrome/object.h"

#include "lib/limits.h"

/* A key of up to seven bytes as a number. */
#define KEY(a, b, c, d, e)                                                                         \
	((uint64_t)(a) | (uint64_t)(b) << 8 | (uint64_t)(c) << 16 | (uint64_t)(d) << 24 |          \
	 (uint64_t)(e) << 32)
#define KEY_NAME KEY('n', 'a', 'm', 'e', 0)

static ALWAYS_INLINE uint64_t key_number(struct span key)
{
	return key.length < 8 ? load_u64(key.data, false) & ((UINT64_C(1) << 8 * key.length) - 1)
			      : 0;
}

static ALWAYS_INLINE bool ends_member(const char *at)
{
	return *at == ',' || *at == '}';
}

/*
 * PyTorch does not escape the quotes in a name. From @at, after what seemed to be its end, steps to
 * after the quote that does end it. Fails if a key comes first, since then a quote was lost.
 */
static NOINLINE bool skip_rest_of_name(const char **at)
{
	for (const char *next = *at; next - *at < LIMIT_NAME_BYTES && *next != '\n'; next++) {
		if (!*next) {
			*at = next;
			return false;
		}
		if (next[-1] == '"' && *next == ':')
			return false;
		if (*next == '"' && ends_member(skip_blanks(next + 1))) {
			*at = next + 1;
			return true;
		}
	}
	return false;
}

/* Steps over a member's value. Sets @was_mended if that is a name with bare quotes. */
static ALWAYS_INLINE bool take_value(const char **at, uint64_t key, struct span *value,
				     bool *was_mended)
{
	const char *const start = *at;

	if (!skip_value(at, 1))
		return false;
	if (key == KEY_NAME && *start == '"' && UNLIKELY(!ends_member(skip_blanks(*at)))) {
		const char *end = *at;
		const bool found = skip_rest_of_name(&end);

		*at = end;
		if (!found)
			return false;
		*was_mended = true;
	}
	*value = (struct span){ start, (size_t)(*at - start) };
	return true;
}

static ALWAYS_INLINE void note_member(struct chrome_object *object, uint64_t key, struct span value,
				      struct span *duration)
{
	switch (key) {
	case KEY('p', 'h', 0, 0, 0):
		if (value.length > 2 && value.data[0] == '"')
			object->phase = value.length == 3 ? value.data[1] : '?';
		return;
	case KEY('t', 's', 0, 0, 0):
		object->has_time = true;
		object->has_bad_time = !parse_microseconds(without_quotes(value), &object->time);
		return;
	case KEY('d', 'u', 'r', 0, 0):
		*duration = value;
		return;
	case KEY_NAME:
		object->name = value;
		return;
	case KEY('p', 'i', 'd', 0, 0):
		object->pid = value;
		return;
	case KEY('t', 'i', 'd', 0, 0):
		object->tid = value;
		return;
	case KEY('a', 'r', 'g', 's', 0):
		object->args = value;
		return;
	case KEY('c', 'a', 't', 0, 0):
		object->category = value;
		break;
	case KEY('i', 'd', 0, 0, 0):
		object->id = value;
		break;
	case KEY('i', 'd', '2', 0, 0):
		object->id2 = value;
		break;
	case KEY('s', 'c', 'o', 'p', 'e'):
		object->scope = value;
		break;
	default:
		break;
	}
	object->has_other_keys = true;
}

bool chrome_object_take(const char **at, struct chrome_object *object)
{
	const struct span none = span_from("");
	const char *next = skip_blanks(*at + 1);
	struct span key, value, duration = none;

	*object = (struct chrome_object){ none, none, none, none, none,
					  none, none, none, none, .duration = -1 };
	while (*next != '}') {
		if (!take_key(&next, &key) ||
		    !take_value(&next, key_number(key), &value, &object->has_bare_quotes) ||
		    !ends_member(next = skip_blanks(next))) {
			*at = next;
			return false;
		}
		note_member(object, key_number(key), value, &duration);
		if (*next == ',')
			next = skip_blanks(next + 1);
	}
	if (object->phase == 'X' && duration.length && !object->has_bad_time &&
	    !span_is(duration, "null"))
		object->has_bad_time =
			!parse_microseconds(without_quotes(duration), &object->duration) ||
			object->time + object->duration > LIMIT_CHROME_NANOSECONDS;
	object->text = (struct span){ *at, (size_t)(next + 1 - *at) };
	*at = next + 1;
	return true;
}

bool chrome_object_next_member(struct members *members)
{
	members->at = skip_separators(members->at);
	return take_key(&members->at, &members->key) &&
	       take_value(&members->at, key_number(members->key), &members->value, &(bool){ 0 });
}
