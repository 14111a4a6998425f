/* What the text of an event can hold, told from its class alone. It follows print.c. */
#include "loaders/ctf/print.h"
#include "loaders/ctf/trace.h"

#define INTEGER_BYTES "0123456789ABCDEFxb-"
#define REAL_BYTES "0123456789.e+- inf nan"
#define BOOLEAN_BYTES "true false"
#define BLOB_BYTES "{ 0123456789abcdef }"
#define LABEL_BYTES "( <unknown> { \"\\n\\t\", ... : container = } )"
#define ARRAY_BYTES "[ 0123456789, ... ]"
#define CHOICE_BYTES "<none>"

/* The functions below return what needle_places() would for all that they can print. */

static uint32_t places_of(const struct needle *needle, const char *bytes)
{
	return needle_places(needle, bytes, strlen(bytes));
}

/* Between its quotes a string can have anything, but a quote only after a backslash. */
static uint32_t places_in_string(const struct needle *needle)
{
	return ~places_of(needle, "\"") | places_of(needle, "\\") << 1 | 1;
}

static uint32_t places_of_number(const struct needle *needle, const struct ctf_field *field)
{
	const struct ctf_type *const type = field->type;

	if (field->kind == CTF_REAL)
		return places_of(needle, REAL_BYTES);
	if (field->kind == CTF_BOOLEAN)
		return places_of(needle, BOOLEAN_BYTES);

	uint32_t places = places_of(needle, INTEGER_BYTES);

	if (type->has_labels)
		places |= places_of(needle, LABEL_BYTES);
	for (uint32_t i = 0; i < type->label_count; i++)
		places |= places_of(needle, type->labels[i].name);
	return places;
}

static uint32_t places_of_field(const struct needle *needle, const struct ctf_step *step)
{
	if (step->kind == CTF_STEP_END || step->kind == CTF_STEP_HIDDEN)
		return 0;

	const struct ctf_field *const field = step->field;

	if (field->kind <= CTF_VARINT)
		return places_of_number(needle, field);
	if (field->kind <= CTF_BLOB)
		return field->kind == CTF_BLOB ? places_of(needle, BLOB_BYTES) : UINT32_MAX;

	uint32_t places = places_of(needle, field->kind == CTF_ARRAY ? ARRAY_BYTES : CHOICE_BYTES);

	for (uint32_t i = 0; i < field->child_count; i++) {
		const struct ctf_step *inner = step->children[i];

		do
			places |=
				needle_places(needle, inner->literal.text, inner->literal.length) |
				places_of_field(needle, inner);
		while (inner++->kind != CTF_STEP_END);
	}
	return places;
}

static bool prints_string(const struct ctf_step *step)
{
	return step->kind == CTF_STEP_TEXT ||
	       (step->kind == CTF_STEP_BYTES && step->field->kind != CTF_BLOB);
}

/* @step may be NULL. */
static void pass_steps(struct needle_trail *trail, const struct ctf_step *step)
{
	for (; step && !trail->found; step = step->kind == CTF_STEP_END ? NULL : step + 1) {
		needle_trail_pass(trail, step->literal.text, step->literal.length);
		if (prints_string(step)) {
			needle_trail_pass(trail, "\"", 1);
			needle_trail_pass_any(trail, places_in_string(trail->needle));
			needle_trail_pass(trail, "\"", 1);
		} else {
			needle_trail_pass_any(trail, places_of_field(trail->needle, step));
		}
	}
}

bool ctf_may_hold(struct trace *base, const struct event *event, const struct needle *needle)
{
	const struct ctf_trace *const trace = ctf_trace_of(base);
	struct needle_trail trail = { .needle = needle };

	if (event->kind == EVENT_LOST)
		return true;

	const struct ctf_plan *const plan = ctf_plan_of(trace, event);

	needle_trail_pass(&trail, plan->heading.text + plan->name_at,
			  plan->heading.length - plan->name_at);
	pass_steps(&trail, trace->classes.items[event->type]->stream->plan->steps);
	pass_steps(&trail, plan->context.steps);
	pass_steps(&trail, plan->steps);
	return trail.found;
}
