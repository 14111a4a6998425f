#include "ui/examples.h"

#include <ctype.h>
#include <inttypes.h>

#include "index/analysis/state_fold.h"
#include "index/decode/name_totals.h"
#include "index/request/words.h"
#include "index/select/function_set.h"
#include "index/spans/kind.h"
#include "lib/i18n.h"
#include "ui/model/context.h"
#include "ui/model/format.h"

/* Reading the totals of more names than this would hold up the prompt. */
#define MOST_NAMES 50000
/* A function with fewer calls has no typical duration to show. */
#define LEAST_CALLS 5
#define MOST_NAME_BYTES 200

struct proposer {
	struct ui_context *ui;
	struct prompt *prompt;
	struct report totals; /* empty if they are not at hand */
};

static void propose(const struct proposer *proposer, const char *purpose, const char *line)
{
	prompt_add_example(proposer->prompt, line, _(purpose));
}

/* @text as one word of a command line. */
static const char *format_word(const char *text)
{
	struct text *word = format_buffer();

	word_append(text, word);
	return text_terminate(word);
}

static bool is_plain_word(const char *text)
{
	size_t length = 0;

	while (isalnum((unsigned char)text[length]) || text[length] == '_')
		length++;
	return length && !text[length] && !isdigit((unsigned char)*text);
}

/* The word for --where that selects the rows whose built-in @field is @name. */
static const char *format_test(const char *field, const struct name *name)
{
	struct text *test = format_buffer();

	text_printf(test, "%s == ", field);
	if (is_plain_word(name->text))
		text_string(test, name->text);
	else
		expression_quote(name->text, name->length, test);
	return format_word(text_terminate(test));
}

/* A power of ten, such as "10ms": at most a hundredth of the trace and a tenth of its longest call.
 */
static const char *format_round_length(const struct proposer *proposer)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	int64_t number = 1, longest = 0;
	size_t unit = 0;

	for (size_t i = 0; i < proposer->totals.rows.count; i++)
		longest = MAX(longest, proposer->totals.rows.items[i].max);
	for (int64_t rest = MIN(document_span(proposer->ui->doc) / 100, longest / 10); rest >= 10;
	     rest /= 10) {
		number *= 10;
		if (number == 1000 && unit + 1 < COUNT_OF(units)) {
			number = 1;
			unit++;
		}
	}
	return format_string("%" PRId64 "%s", number, units[unit]);
}

/* Whether @a makes the better example: it calls others, or else it takes more time. */
static bool is_more_telling(const struct name_totals *a, const struct name_totals *b)
{
	const bool a_calls = a->self < a->total, b_calls = b->self < b->total;

	return a_calls != b_calls ? a_calls : a->total > b->total;
}

/* The selected function if it is called often, or else a heavy one that is; or NULL. */
static const struct name *choose_function(const struct proposer *proposer)
{
	struct pane *pane = workspace_pane(proposer->ui->workspace);
	const struct catalog *catalog = proposer->ui->doc->set->catalog;
	const uint32_t selected = pane->operations->name ? pane->operations->name(pane)
							 : cursor_name(proposer->ui->cursor);
	const struct name_totals *best = NULL;

	for (size_t i = 0; i < proposer->totals.rows.count; i++) {
		const struct name_totals *row = &proposer->totals.rows.items[i];

		if (row->calls < LEAST_CALLS || !row->name ||
		    catalog_name(catalog, row->name)->length > MOST_NAME_BYTES)
			continue;
		if (row->name == selected)
			return catalog_name(catalog, selected);
		best = !best || is_more_telling(row, best) ? row : best;
	}
	return best ? catalog_name(catalog, best->name) : NULL;
}

static bool has_nested_calls(const struct report *totals)
{
	for (size_t i = 0; i < totals->rows.count; i++) {
		if (totals->rows.items[i].self < totals->rows.items[i].total)
			return true;
	}
	return false;
}

/* A trace of the scheduler with no calls has no graph; any other without them may have samples. */
static bool may_have_paths(const struct proposer *proposer)
{
	for (size_t i = 0; i < proposer->totals.rows.count; i++) {
		if (proposer->totals.rows.items[i].calls)
			return true;
	}
	return !proposer->ui->doc->whole.has_schedule;
}

static void propose_for_calls(const struct proposer *proposer)
{
	const struct name *function = choose_function(proposer);
	struct text pattern = { 0 };

	if (!function || proposer->ui->doc->set->clock == CLOCK_KIND_NONE)
		return;
	function_pattern_quote(function, &pattern);
	text_terminate(&pattern);
	propose(proposer, N_("keep only the long calls"),
		format_string("-t %s", format_round_length(proposer)));
	propose(proposer, N_("focus on one function"),
		format_string("-F %s", format_word(pattern.data)));
	propose(proposer, N_("a function's durations"),
		format_string("report -w %s --histogram", format_test("function", function)));
	if (has_nested_calls(&proposer->totals))
		propose(proposer, N_("a function's callers"),
			format_string("graph --root %s --callers", format_word(pattern.data)));
	propose(proposer, N_("self time, by task"), "report --by task,function --of self");
	text_free(&pattern);
}

static void propose_for_frames(const struct proposer *proposer)
{
	struct ui_context *ui = proposer->ui;
	struct error *has_no_state = state_check_traces(ui->doc->set);

	if (!has_no_state)
		propose(proposer, N_("what is bound here"), "state");
	error_free(has_no_state);
	if (!ui->doc->set->has_frames)
		return;
	propose(proposer, N_("the heavy frames"), "report --by frame");
	if (ui->doc->progress.frames > 1 && cursor_indexed_event(ui->cursor)) {
		const uint64_t frame = CLAMP(frame_at(&ui->doc->reader, cursor_ordinal(ui->cursor)),
					     1, ui->doc->progress.frames - 1);

		propose(proposer, N_("what a frame changes"),
			format_string("diff --calls --frames %" PRIu64 ",%" PRIu64, frame - 1,
				      frame));
	}
	if (ui->doc->whole.summary.bytes)
		propose(proposer, N_("which calls upload most"), "report --by name --of uploaded");
	if (ui->doc->whole.summary.routine)
		propose(proposer, N_("hide routine queries"), "--no-queries");
}

/* The scheduler's states, and the first kind of span that lies between two events. */
static void propose_for_spans(const struct proposer *proposer)
{
	const bool has_wakeups = summary_has_role(&proposer->ui->doc->whole.summary, ROLE_WAKE);
	struct span_kinds list = { 0 };
	bool has_pair = false;

	error_free(span_kinds_list(&list));
	span_kinds_narrow(&list, proposer->ui->doc->index);
	for (size_t i = 0; i < list.kinds.count; i++) {
		const struct span_kind *kind = list.kinds.items[i];
		const char *report = format_string("report --spans %s", format_word(kind->name));

		if (kind->state == SPAN_RUNNABLE) {
			propose(proposer, N_("who waits for a CPU"),
				format_string("%s --by task --of duration", report));
		} else if (kind->state == SPAN_ASLEEP && has_wakeups) {
			propose(proposer, N_("who ends the sleeps"),
				format_string("%s --by waker --of duration", report));
		} else if (!has_pair &&
			   (kind->source == SPANS_OF_PAIRS || kind->source == SPANS_OF_MARKERS)) {
			has_pair = true;
			propose(proposer, N_("how long spans take"), report);
			propose(proposer, N_("spans on the timeline"),
				format_string("lane %s", kind->name));
		}
	}
	span_kinds_free(&list);
}

/* Finds, among an event's outermost fields, one to group by and one to plot. */
struct field_chooser {
	struct field_sink sink;
	uint32_t depth;
	char *key, *number;
};

static void consider_field(struct field_sink *sink, const struct value *value)
{
	struct field_chooser *chooser = CONTAINER_OF(sink, struct field_chooser, sink);
	const bool is_integer = value->kind == VALUE_SIGNED || value->kind == VALUE_UNSIGNED;

	if (value->kind == VALUE_STRUCT || value->kind == VALUE_ARRAY)
		chooser->depth++;
	if (chooser->depth || !value->name || !is_plain_word(value->name) ||
	    field_kind_of(value->name) < FIELD_TID)
		return;
	if (!chooser->key && (value->kind == VALUE_STRING || (is_integer && value->label)))
		chooser->key = xstrdup(value->name);
	if (is_integer && !value->label && !(value->flags & VALUE_HEX)) {
		free(chooser->number); /* identifiers tend to come first */
		chooser->number = xstrdup(value->name);
	}
}

static void leave_field(struct field_sink *sink)
{
	CONTAINER_OF(sink, struct field_chooser, sink)->depth--;
}

static void propose_for_event(const struct proposer *proposer)
{
	const struct trace_set *set = proposer->ui->doc->set;
	const struct event *event = cursor_indexed_event(proposer->ui->cursor);
	struct field_chooser chooser = { .sink = { consider_field, leave_field } };

	if (!event || event->kind == EVENT_LOST)
		return;
	event_fields(set, event, &chooser.sink);

	const bool is_call = event_bounds_call(event);
	const struct name *name =
		catalog_name(set->catalog, is_call ? event->function : event->name);
	const char *key = chooser.key ? chooser.key : chooser.number;

	if (key && name->length && name->length <= MOST_NAME_BYTES)
		propose(proposer, N_("group by a field"),
			format_string("report -w %s --by %s%s",
				      format_test(is_call ? "function" : "name", name), key,
				      is_call && set->clock != CLOCK_KIND_NONE ? " --of duration"
									       : ""));
	if (chooser.number)
		propose(proposer, N_("plot a field"), format_string("plot %s", chooser.number));
	free(chooser.key);
	free(chooser.number);
}

void propose_command_lines(void *context, struct prompt *prompt)
{
	struct proposer proposer = { .ui = context, .prompt = prompt };
	const struct document *doc = proposer.ui->doc;

	if (doc->progress.complete && doc->set->catalog->name_count <= MOST_NAMES)
		index_report(doc->index, &proposer.totals);
	propose(&proposer, N_("where to look first"), "why");
	if (doc->set->clock != CLOCK_KIND_NONE && may_have_paths(&proposer))
		propose(&proposer, N_("where the time goes"), "graph");
	propose_for_frames(&proposer);
	if (doc->progress.complete)
		propose_for_spans(&proposer);
	propose_for_calls(&proposer);
	propose_for_event(&proposer);
	propose(&proposer, N_("what each task does most"), "report --by task,name");
	propose(&proposer, N_("keep only the last tenth"), "--from 90%");
	report_free(&proposer.totals);
}
