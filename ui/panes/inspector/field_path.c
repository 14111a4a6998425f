#include "ui/panes/inspector/field_path.h"

#include <inttypes.h>

#include "index/select/field.h"

struct path_finder {
	struct field_sink sink;
	uint64_t left; /* values to go */
	struct text path;
	size_t depth;
	struct field_path_level {
		size_t length; /* of the path to it */
		uint64_t members;
		bool is_array;
	} levels[LIMIT_NESTING + 2];
};

static void take_value(struct field_sink *sink, const struct value *value)
{
	struct path_finder *finder = CONTAINER_OF(sink, struct path_finder, sink);
	struct field_path_level *level = &finder->levels[finder->depth];
	struct text *path = &finder->path;

	if (!finder->left)
		return;
	finder->left--;
	path->length = level->length;
	if (level->is_array)
		text_printf(path, "[%" PRIu64 "]", level->members++);
	else if (value->name && *value->name) /* a dot also tells a field from a built-in word */
		text_printf(path, "%s%s",
			    path->length || field_kind_of(value->name) < FIELD_TID ? "." : "",
			    value->name);
	if ((value->kind == VALUE_STRUCT || value->kind == VALUE_ARRAY) &&
	    finder->depth + 1 < COUNT_OF(finder->levels))
		finder->levels[++finder->depth] =
			(struct field_path_level){ path->length, 0, value->kind == VALUE_ARRAY };
}

static void close_value(struct field_sink *sink)
{
	struct path_finder *finder = CONTAINER_OF(sink, struct path_finder, sink);

	finder->depth -= finder->depth > 0;
}

void field_path_append(const struct trace_set *set, const struct event *event, uint64_t number,
		       struct text *out)
{
	struct path_finder finder = { { take_value, close_value }, .left = number };

	event_fields(set, event, &finder.sink);
	text_append(out, finder.path.data, finder.path.length);
	text_free(&finder.path);
}
