#include "index/spans/pair.h"

#include "lib/i18n.h"

#define NAMING " as "

/* The parts of the text. The colon that ends END is known only in a trace. */
struct pair_text {
	struct span begin, end_and_keys, name;
};

static struct pair_text split_pair(const char *text)
{
	const char *dots = strstr(text, ".."), *rest = dots + strlen("..");
	const char *naming = strstr(rest, NAMING);

	return (struct pair_text){
		span_trim(span_of(text, (size_t)(dots - text))),
		span_trim(span_of(rest, naming ? (size_t)(naming - rest) : strlen(rest))),
		naming ? span_from(naming + strlen(NAMING)) : (struct span){ 0 },
	};
}

/* @part lies within @text. */
static struct error *parse_part(const char *text, struct span part, const struct trace_set *set,
				struct formula **formula)
{
	char *copy = xstrndup(part.data, part.length);
	struct error *error = formula_parse(copy, set, formula);

	if (error)
		error->column = MAX(error->column, 0) + (int32_t)(part.data - text);
	free(copy);
	return error;
}

struct error *pair_check_form(const char *text)
{
	if (!strstr(text, ".."))
		return error_at(0, "%s", _("expected BEGIN..END:KEY,..."));

	const struct pair_text parts = split_pair(text);
	struct formula *name = NULL;

	if (!parts.begin.length)
		return error_at(0, "%s", _("expected the name of an event before '..'"));
	if (!parts.end_and_keys.length || *parts.end_and_keys.data == ':')
		return error_at((size_t)(parts.end_and_keys.data - text), "%s",
				_("expected the name of an event after '..'"));

	struct error *error = parts.name.data ? parse_part(text, parts.name, NULL, &name) : NULL;

	formula_free(name);
	return error;
}

struct name_search {
	struct event_search search;
	uint32_t name;
};

static bool may_have_name(const struct event_search *search, const struct visit *visit)
{
	return name_filter_has(&visit->summary->names,
			       CONTAINER_OF(search, struct name_search, search)->name);
}

static bool has_name(const struct event_search *search, const struct event *event)
{
	return event_is_named(event, CONTAINER_OF(search, struct name_search, search)->name);
}

/* The summaries are exact until names have to share their bits. */
static bool occurs(struct index *index, const struct summary *whole, uint32_t name)
{
	if (!name_filter_has(&whole->names, name))
		return false;
	if (index_set(index)->catalog->name_count <= NAME_FILTER_BITS)
		return true;

	const struct name_search search = { { .possible = may_have_name, .matches = has_name },
					    name };
	struct event_reader reader = { .index = index };
	const bool found =
		find_event(&reader, &search.search, 0, whole->events, false) != ORDINAL_NONE;

	event_reader_free(&reader);
	return found;
}

uint32_t find_event_name(struct index *index, const struct summary *whole, struct span name)
{
	const struct catalog *catalog = index_set(index)->catalog;
	uint32_t in_system = 0;

	for (uint32_t id = 1; id < catalog->name_count; id++) {
		const struct name *known = catalog_name(catalog, id);

		if (known->length < name.length)
			continue;

		const size_t head = known->length - name.length;

		if ((head &&
		     (known->text[head - 1] != ':' || memchr(known->text, ':', head - 1))) ||
		    memcmp(known->text + head, name.data, name.length) != 0 ||
		    !occurs(index, whole, id))
			continue;
		if (!head)
			return id;
		/* Ids depend on what was decoded first, so they do not choose. */
		if (!in_system || strcmp(known->text, catalog_name(catalog, in_system)->text) < 0)
			in_system = id;
	}
	return in_system;
}

static struct error *no_such_event(const char *text, struct span name)
{
	return error_at((size_t)(name.data - text), _("the trace has no event or function '%.*s'"),
			(int)name.length, name.data);
}

static struct error *parse_keys(struct pair *pair, const char *text, struct span keys,
				const struct trace_set *set)
{
	struct error *error = NULL;

	for (size_t count = 0; keys.length && !error; count++) {
		struct span rest = span_take_until(&keys, ',');
		const bool is_renamed = memchr(rest.data, '=', rest.length);
		const struct span first = span_take_until(&rest, '=');
		const struct span sides[PAIR_SIDES] = { first, is_renamed ? rest : first };

		if (count == LIMIT_TABLE_KEYS)
			return error_at((size_t)(first.data - text),
					_("more than the limit of %d keys"), LIMIT_TABLE_KEYS);
		for (size_t side = 0; side < PAIR_SIDES && !error; side++) {
			pair->key_columns[side][count] = (size_t)(sides[side].data - text);
			error = parse_part(text, sides[side], set, ARRAY_ADD(&pair->keys[side]));
		}
	}
	return error;
}

struct error *pair_bind(struct pair *pair, const char *text, struct index *index,
			const struct summary *whole)
{
	const struct pair_text parts = split_pair(text);
	struct span end = parts.end_and_keys;

	*pair = (struct pair){ .names = { find_event_name(index, whole, parts.begin) } };
	if (!pair->names[PAIR_BEGIN])
		return no_such_event(text, parts.begin);
	while (!(pair->names[PAIR_END] = find_event_name(index, whole, span_trim(end)))) {
		const char *colon = memrchr(end.data, ':', end.length);

		if (!colon || colon == end.data)
			return no_such_event(text, parts.end_and_keys);
		end.length = (size_t)(colon - end.data);
	}

	struct error *error = parse_keys(pair, text, span_after(parts.end_and_keys, end.length + 1),
					 index_set(index));

	return error || !parts.name.data
		       ? error
		       : parse_part(text, parts.name, index_set(index), &pair->name);
}

struct error *pair_check_keys(struct pair *pair, struct index *index)
{
	for (size_t side = 0; side < PAIR_SIDES; side++) {
		for (size_t i = 0; i < pair->keys[side].count; i++) {
			struct error *error = formula_check(pair->keys[side].items[i], index, NULL);

			if (error) {
				error->column += (int32_t)pair->key_columns[side][i];
				return error;
			}
		}
	}
	return NULL;
}

void pair_free(struct pair *pair)
{
	for (size_t side = 0; side < PAIR_SIDES; side++)
		formula_list_free(&pair->keys[side]);
	formula_free(pair->name);
	*pair = (struct pair){ 0 };
}
