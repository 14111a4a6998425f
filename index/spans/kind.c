#include "index/spans/kind.h"

#include "index/query/range.h"
#include "index/spans/pair.h"
#include "lib/i18n.h"
#include "lib/quantity.h"
#include "lib/user_file.h"
#include "loaders/conventions.h"

#define NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
#define CONFIG_COMMAND "span"

/* The kinds that follow from the roles of events. The states come first, in their order. */
static const struct role_kind {
	const char *name;
	enum span_source source;
	enum span_state state;
	enum event_role roles[2]; /* a trace has the kind if it has one of these */
} role_kinds[] = {
	{ "running", SPANS_OF_STATES, SPAN_RUNNING, { ROLE_SWITCH, ROLE_SWITCH_IN } },
	{ "runnable", SPANS_OF_STATES, SPAN_RUNNABLE, { ROLE_SWITCH, ROLE_SWITCH_IN } },
	{ "asleep", SPANS_OF_STATES, SPAN_ASLEEP, { ROLE_SWITCH, ROLE_SWITCH_IN } },
	{ "states", SPANS_OF_STATES, .roles = { ROLE_SWITCH, ROLE_SWITCH_IN } },
	{ "async", SPANS_OF_MARKERS, .roles = { ROLE_ASYNC_BEGIN, ROLE_ASYNC_BEGIN } },
	{ "frame", SPANS_OF_FRAMES, .roles = { ROLE_FRAME_END, ROLE_FRAME_END } },
};

const char *span_state_name(enum span_state state)
{
	return role_kinds[state - SPAN_RUNNING].name;
}

void span_kind_free(struct span_kind *kind)
{
	if (!kind)
		return;
	for (size_t i = 0; i < kind->pairs.count; i++)
		free(kind->pairs.items[i]);
	free(kind->pairs.items);
	free(kind->name);
	free(kind);
}

/* Where @name is in @list, or else its count. */
static size_t find_kind(const struct span_kinds *list, struct span name)
{
	size_t at = 0;

	while (at < list->kinds.count && !span_is(name, list->kinds.items[at]->name))
		at++;
	return at;
}

/* Adds the kind if it is new. */
static struct span_kind *kind_named(struct span_kinds *list, struct span name)
{
	const size_t at = find_kind(list, name);

	if (at == list->kinds.count) {
		struct span_kind *kind = xcalloc(1, sizeof(*kind));

		kind->name = xstrndup(name.data, name.length);
		kind->is_named = true;
		*ARRAY_ADD(&list->kinds) = kind;
	}
	return list->kinds.items[at];
}

static void list_built_in(struct span_kinds *list)
{
	for (size_t i = 0; i < COUNT_OF(role_kinds); i++) {
		struct span_kind *kind = kind_named(list, span_from(role_kinds[i].name));

		kind->source = role_kinds[i].source;
		kind->state = role_kinds[i].state;
		kind->is_local = true;
	}
	for (const struct named_pair *row = named_pairs; row->name; row++) {
		struct span_kind *kind = kind_named(list, span_from(row->name));

		*ARRAY_ADD(&kind->pairs) = xstrdup(row->pair);
		kind->is_local = true;
	}
}

/* What follows the command of a `span` line, or NULL for any other line. */
static const char *after_command(const char *line)
{
	const char *start = skip_spaces(line);

	if (strncasecmp(start, CONFIG_COMMAND, strlen(CONFIG_COMMAND)) != 0)
		return NULL;
	start += strlen(CONFIG_COMMAND);
	return !*start || skip_spaces(start) != start ? skip_spaces(start) : NULL;
}

/* @text is NAME PAIR, and perhaps a comment. Only built-in kinds are local. */
static struct error *add_configured(struct span_kinds *list, const char *text)
{
	const struct span name = span_of(text, strspn(text, NAME_BYTES));
	const char *start = skip_spaces(text + name.length), *end = start;
	const size_t at = find_kind(list, name);

	while (*end && !(*end == '#' && (end == start || end[-1] == ' ' || end[-1] == '\t')))
		end++;
	if (!name.length || start == text + name.length || start == end)
		return error_new("%s", _("expected 'span NAME BEGIN..END:KEY,...'"));
	if (at < list->kinds.count && list->kinds.items[at]->is_local)
		return error_new("%s", _("a built-in kind of span has that name"));

	const struct span trimmed = span_trim(span_of(start, (size_t)(end - start)));
	char *pair = xstrndup(trimmed.data, trimmed.length);
	struct error *error = pair_check_form(pair);

	if (error) {
		free(pair);
		return error;
	}

	struct span_kind *kind = kind_named(list, name);

	*ARRAY_ADD(&kind->pairs) = pair;
	return NULL;
}

bool span_config_line(const char *line, struct error **error)
{
	const char *text = after_command(line);
	struct span_kinds list = { 0 };

	if (!text)
		return false;
	list_built_in(&list);
	*error = add_configured(&list, text);
	span_kinds_free(&list);
	return true;
}

/* The other lines are the browser's. */
static struct error *list_configured(struct span_kinds *list)
{
	char *path = config_path();
	struct lines file = { 0 };
	struct error *error = lines_read(&file, path);

	for (size_t i = 0; i < file.lines.count && !error; i++) {
		const char *text = after_command(file.lines.items[i]);
		struct error *mistake = text ? add_configured(list, text) : NULL;

		if (mistake)
			error = error_new("%s:%zu: '%.80s': %s", path, i + 1, file.lines.items[i],
					  mistake->message);
		error_free(mistake);
	}
	lines_free(&file);
	free(path);
	return error;
}

struct error *span_kinds_list(struct span_kinds *list)
{
	list_built_in(list);
	return list_configured(list);
}

static struct error *unknown_kind(const struct span_kinds *list)
{
	struct text names = { 0 };

	span_kinds_text(list, &names);

	struct error *error = error_at(0, _("expected BEGIN..END:KEY,... or a kind of span (%s)"),
				       text_terminate(&names));

	text_free(&names);
	return error;
}

static struct error *take_named(struct span name, struct span_kind **kind)
{
	struct span_kinds list = { 0 };
	struct error *error = NULL;

	list_built_in(&list);
	if (find_kind(&list, name) == list.kinds.count && (error = list_configured(&list)))
		error->column = 0;

	const size_t at = find_kind(&list, name);

	if (!error && at == list.kinds.count) {
		error = unknown_kind(&list);
	} else if (!error) {
		*kind = list.kinds.items[at];
		list.kinds.items[at] = NULL;
	}
	span_kinds_free(&list);
	return error;
}

struct error *span_kind_parse(const char *text, struct span_kind **kind)
{
	*kind = NULL;
	if (!strstr(text, ".."))
		return take_named(span_trim(span_from(text)), kind);

	struct error *error = pair_check_form(text);

	if (error)
		return error;
	*kind = xcalloc(1, sizeof(**kind));
	(*kind)->name = xstrdup(text);
	*ARRAY_ADD(&(*kind)->pairs) = xstrdup(text);
	return NULL;
}

static bool trace_has(struct index *index, const struct summary *whole,
		      const struct span_kind *kind)
{
	for (size_t i = 0; i < COUNT_OF(role_kinds); i++) {
		const struct role_kind *row = &role_kinds[i];

		if (row->source == kind->source)
			return summary_has_role(whole, row->roles[0]) ||
			       summary_has_role(whole, row->roles[1]);
	}
	for (size_t i = 0; i < kind->pairs.count; i++) {
		struct pair pair;
		struct error *error = pair_bind(&pair, kind->pairs.items[i], index, whole);
		const bool found = !error;

		error_free(error);
		pair_free(&pair);
		if (found)
			return true;
	}
	return false;
}

void span_kinds_narrow(struct span_kinds *list, struct index *index)
{
	struct summary whole = { 0 };
	size_t kept = 0;

	range_summarize_totals(&whole, index);
	for (size_t i = 0; i < list->kinds.count; i++) {
		if (trace_has(index, &whole, list->kinds.items[i]))
			list->kinds.items[kept++] = list->kinds.items[i];
		else
			span_kind_free(list->kinds.items[i]);
	}
	list->kinds.count = kept;
	summary_free(&whole);
}

void span_kinds_text(const struct span_kinds *list, struct text *out)
{
	for (size_t i = 0; i < list->kinds.count; i++)
		text_printf(out, "%s%s", i ? ", " : "", list->kinds.items[i]->name);
}

void span_kinds_free(struct span_kinds *list)
{
	for (size_t i = 0; i < list->kinds.count; i++)
		span_kind_free(list->kinds.items[i]);
	free(list->kinds.items);
	*list = (struct span_kinds){ 0 };
}
