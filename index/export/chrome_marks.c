#include "index/export/chrome_marks.h"

#include <inttypes.h>

#include "index/analysis/amount.h"
#include "index/query/range.h"
#include "index/spans/pair.h"
#include "lib/json.h"
#include "loaders/conventions.h"

/* The fields of a marker: see ROLE_ASYNC_BEGIN. */
enum marker_field {
	MARKER_PID,
	MARKER_NAME,
	MARKER_TRACK,
	MARKER_COOKIE,
	MARKER_VALUE,
};

struct bound_counter {
	const char *name;
	uint32_t event;
	struct formula *value, *key;
};

struct chrome_marks {
	int64_t spare_pid;
	struct field_source source;
	struct formula_list marker;
	ARRAY(struct bound_counter) counters;
	struct text name;
};

struct chrome_marks *chrome_marks_new(struct index *index, int64_t spare_pid)
{
	const struct trace_set *set = index_set(index);
	struct chrome_marks *marks = xcalloc(1, sizeof(*marks));
	struct summary whole = { 0 };

	marks->spare_pid = spare_pid;
	field_source_init(&marks->source, index);
	error_free(formula_parse_list(".pid, .name, .track, .cookie, .value", set, &marks->marker));
	range_summarize_totals(&whole, index);
	for (const struct named_counter *row = named_counters; row->name; row++) {
		struct bound_counter counter = {
			row->name, .event = find_event_name(index, &whole, span_from(row->event))
		};

		if (!counter.event)
			continue;
		error_free(formula_parse(row->value, set, &counter.value));
		error_free(formula_parse(row->key, set, &counter.key));
		*ARRAY_ADD(&marks->counters) = counter;
	}
	summary_free(&whole);
	return marks;
}

void chrome_marks_free(struct chrome_marks *marks)
{
	for (size_t i = 0; i < marks->counters.count; i++) {
		formula_free(marks->counters.items[i].value);
		formula_free(marks->counters.items[i].key);
	}
	free(marks->counters.items);
	formula_list_free(&marks->marker);
	field_source_free(&marks->source);
	text_free(&marks->name);
	free(marks);
}

/* Appends a number, or the bytes of a string if @may_be_text. False if there is neither. */
static bool append_value(struct chrome_marks *marks, struct formula *formula, bool may_be_text,
			 struct text *out)
{
	struct value value;
	struct amount amount;

	if (!formula_evaluate(formula, &marks->source, &value))
		return false;
	if (amount_of_value(&value, &amount))
		amount_text(&amount, out);
	else if (may_be_text && value.kind == VALUE_STRING)
		text_append(out, value.bytes, value.size);
	else
		return false;
	return true;
}

/* The members "pid", "tid" and "name", which is the one in @marks. */
static void append_identity(struct chrome_marks *marks, int64_t pid, struct text *members)
{
	text_printf(members, ",\"pid\":%" PRId64 ",\"tid\":%" PRId64 ",\"name\":", pid, pid);
	json_string(members, text_terminate(&marks->name), marks->name.length);
}

static char describe_counter(struct chrome_marks *marks, int64_t pid, struct formula *value,
			     struct text *members)
{
	append_identity(marks, pid, members);
	text_string(members, ",\"args\":{\"value\":");
	if (!append_value(marks, value, false, members))
		return 0;
	text_char(members, '}');
	return 'C';
}

static char describe_marker(struct chrome_marks *marks, const struct event *event,
			    struct text *members)
{
	struct formula *const *fields = marks->marker.items;
	struct value pid;

	if (!formula_evaluate(fields[MARKER_PID], &marks->source, &pid) ||
	    !(append_value(marks, fields[MARKER_TRACK], true, &marks->name) ||
	      append_value(marks, fields[MARKER_NAME], true, &marks->name)))
		return 0;
	if (event->role == ROLE_COUNTER)
		return describe_counter(marks, (int64_t)pid.integer, fields[MARKER_VALUE], members);
	append_identity(marks, (int64_t)pid.integer, members);
	marks->name.length = 0;
	if (!append_value(marks, fields[MARKER_COOKIE], true, &marks->name))
		return 0;
	text_string(members, ",\"cat\":\"async\",\"id2\":{\"local\":");
	json_string(members, text_terminate(&marks->name), marks->name.length);
	text_char(members, '}');
	return event->role == ROLE_ASYNC_BEGIN ? 'b' : 'e';
}

char chrome_marks_describe(struct chrome_marks *marks, const struct event *event,
			   struct text *members)
{
	const struct bound_counter *counter = NULL;
	char phase = 0;

	for (size_t i = 0; i < marks->counters.count; i++)
		counter = marks->counters.items[i].event == event->name ? &marks->counters.items[i]
									: counter;
	if (!counter && (event->role < ROLE_ASYNC_BEGIN || event->role > ROLE_COUNTER))
		return 0;

	const struct field_span row = { event, .name = event->name, .task = event->task,
					.comm = event->comm, .cpu = event->cpu };

	marks->source.span = &row;
	marks->name.length = 0;
	if (counter)
		text_printf(&marks->name, "%s ", counter->name);
	if (!counter)
		phase = describe_marker(marks, event, members);
	else if (append_value(marks, counter->key, true, &marks->name))
		phase = describe_counter(marks, marks->spare_pid, counter->value, members);
	marks->source.span = NULL;
	return phase;
}
