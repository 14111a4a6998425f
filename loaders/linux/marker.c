#include "loaders/linux/marker.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "loaders/linux/events.h"

#define LONGEST_NUMBER 40

/* Leaves the name to the caller. Returns false unless all of @text is a decimal number. */
static bool parse_number(struct span text, struct value *value)
{
	char digits[LONGEST_NUMBER + 1] = "", *end;

	if (!text.length || text.length > LONGEST_NUMBER)
		return false;
	memcpy(digits, text.data, text.length);
	if (strspn(digits, "0123456789+-.eE") < text.length)
		return false;
	errno = 0;
	*value = (struct value){ .kind = VALUE_SIGNED,
				 .integer = (uint64_t)strtoll(digits, &end, 10) };
	if (!*end && !errno)
		return true;
	errno = 0;
	*value = (struct value){ .kind = VALUE_UNSIGNED, .integer = strtoull(digits, &end, 10) };
	if (!*end && !errno && *digits != '-')
		return true;
	*value = (struct value){ .kind = VALUE_REAL, .real = strtod(digits, &end) };
	return !*end && isfinite(value->real);
}

/* Splits "NAME|NUMBER". A name can hold '|', and Chrome puts more parts after the number. */
static bool split_number(struct span rest, struct atrace_marker *marker)
{
	struct value value;

	for (size_t end = rest.length, at = end; at--;) {
		if (rest.data[at] != '|')
			continue;
		marker->name = span_of(rest.data, at);
		marker->number = span_of(rest.data + at + 1, end - at - 1);
		if (parse_number(marker->number, &value))
			return true;
		end = at;
	}
	return false;
}

static bool parse_rest(struct span rest, struct atrace_marker *marker)
{
	struct value value;

	if (marker->phase == 'G' || marker->phase == 'H' || marker->phase == 'N')
		marker->track = span_take_until(&rest, '|');
	switch (marker->phase) {
	case 'B':
		marker->name = rest.length ? rest : span_from("(unnamed)");
		return true;
	case 'I':
	case 'N':
		marker->name = rest;
		return rest.length;
	case 'H':
		marker->number = rest;
		return parse_number(rest, &value) || split_number(rest, marker);
	case 'C':
	case 'S':
	case 'F':
	case 'G':
		return split_number(rest, marker);
	default:
		return false;
	}
}

bool atrace_parse(struct span text, struct atrace_marker *marker)
{
	uint64_t pid;

	while (text.length &&
	       (text.data[text.length - 1] == '\n' || text.data[text.length - 1] == '\r'))
		text.length--;
	if (!text.length || (text.length > 1 && text.data[1] != '|'))
		return false;
	*marker = (struct atrace_marker){ .phase = text.data[0], .pid = -1 };
	text = span_after(text, 2);
	if (span_take_number(&text, 10, &pid) && pid <= INT32_MAX &&
	    (span_take(&text, "|") || (!text.length && marker->phase == 'E')))
		marker->pid = (int64_t)pid;
	return marker->phase == 'E' || (marker->pid >= 0 && parse_rest(text, marker));
}

void atrace_interpret(const struct atrace_marker *marker, struct event *event)
{
	const char phase = marker->phase;

	event->role = phase == 'S' || phase == 'G'   ? ROLE_ASYNC_BEGIN
		      : phase == 'F' || phase == 'H' ? ROLE_ASYNC_END
		      : phase == 'C'		     ? ROLE_COUNTER
						     : ROLE_MARKER;
	/* What a driver writes in an interrupt is no call of the thread that it stopped. */
	if ((phase != 'B' && phase != 'E') || event_in_interrupt(event))
		return;
	event->kind = phase == 'B' ? EVENT_ENTER : EVENT_EXIT;
	event->domain = LINUX_DOMAIN_MARKER;
	event->level = LEVEL_NONE;
}

void atrace_fields(const struct atrace_marker *marker, struct field_sink *sink)
{
	struct value value;

	if (marker->pid >= 0)
		sink_signed(sink, "pid", marker->pid);
	if (marker->track.data)
		sink_string(sink, "track", marker->track.data, marker->track.length);
	if (marker->name.data)
		sink_string(sink, "name", marker->name.data, marker->name.length);
	if (parse_number(marker->number, &value)) {
		value.name = marker->phase == 'C' ? "value" : "cookie";
		sink->value(sink, &value);
	}
}
