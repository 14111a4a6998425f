#include "loaders/ftrace_text/columns.h"

#include "lib/limits.h"
#include "lib/number.h"

#define COMM_COLUMNS 16
#define GRAPH_TASK_COLUMNS 32
#define LEAST_FLAGS 4
#define MOST_FLAGS 8
#define LEAST_REALTIME_FLAGS 6 /* PREEMPT_RT has one more before the context */

static bool is_delay_mark(char byte)
{
	return byte && strchr("+!#*@$", byte);
}

/* The first flag is never a digit, which tells flags from a time. */
static ALWAYS_INLINE bool take_flags(struct span *rest, struct ftrace_columns *columns)
{
	const char *const flags = rest->data;
	const size_t most = MIN(rest->length, MOST_FLAGS + 1);

	columns->context = CONTEXT_UNKNOWN;
	if (!most || (*flags != '.' && !is_letter(*flags)))
		return false;

	const size_t count = span_until_any(span_of(flags, most), ' ', '|', '|');

	if (count < LEAST_FLAGS || count == most)
		return false;

	const size_t at = count < LEAST_REALTIME_FLAGS ? 2 : 3;
	const char context = (char)(flags[at] | 0x20), depth = flags[at + 1];

	if (context != '.' && context != 's' && context != 'h' && context != 'z')
		return false;
	columns->context = context == '.'   ? CONTEXT_TASK
			   : context == 's' ? CONTEXT_SOFTIRQ
			   : context == 'h' ? CONTEXT_HARDIRQ
					    : CONTEXT_NMI;
	columns->preemption = (struct preemption){
		.irqs_off = (*flags | 0x20) == 'd',
		.count = (uint8_t)((is_digit(depth)    ? depth
				    : is_letter(depth) ? depth + 9
						       : 0) &
				   0xf),
	};
	*rest = span_after(*rest, count);
	return true;
}

/* Takes a number of units of 10^@places nanoseconds. Stores how many decimals it has. */
static ALWAYS_INLINE bool take_decimal(struct span *rest, uint32_t places, uint64_t *whole,
				       uint64_t *fraction, size_t *decimals)
{
	*fraction = *decimals = 0;
	if (!scan_digits(rest, whole))
		return false;
	if (!scan_byte(rest, '.'))
		return true;
	*decimals = scan_digits(rest, fraction);
	if (!*decimals || *decimals > places)
		return false;
	*fraction *= powers_of_ten[places - *decimals];
	return true;
}

static ALWAYS_INLINE bool take_time(struct span *rest, struct ftrace_columns *columns)
{
	/* Leaves room to shift a time, and to subtract one from another. */
	const uint64_t latest = INT64_MAX / 2;
	uint64_t whole, fraction;
	size_t decimals;

	if (!take_decimal(rest, 9, &whole, &fraction, &decimals))
		return false;
	if (LIKELY(decimals)) {
		columns->unit = TIME_UNIT_SECONDS;
		columns->time = (int64_t)(whole * NANOSECONDS_PER_SECOND + fraction);
		return whole < latest / NANOSECONDS_PER_SECOND;
	}
	if (span_take(rest, "us") || span_take(rest, " us")) {
		columns->unit = TIME_UNIT_ELAPSED;
		columns->time = (int64_t)(whole * 1000);
		if (rest->length && (*rest->data == ' ' || is_delay_mark(*rest->data)))
			*rest = span_after(*rest, 1);
		return whole < latest / 1000;
	}
	columns->unit = TIME_UNIT_TICKS;
	columns->time = (int64_t)whole;
	return whole < latest;
}

bool ftrace_columns_parse_tail(struct span rest, struct ftrace_columns *columns)
{
	if (columns->layout == LAYOUT_USUAL)
		scan_spaces(&rest);
	if (!take_flags(&rest, columns) && columns->layout == LAYOUT_LATENCY)
		return false;
	scan_spaces(&rest);
	if (!take_time(&rest, columns) || !scan_byte(&rest, ':') ||
	    (!scan_spaces(&rest) && rest.length))
		return false;
	columns->duration = DURATION_UNKNOWN;
	columns->level = 0;
	columns->body = rest;
	return true;
}

/* No tid has a leading zero, but the line that systrace made up to end a page does. */
static bool take_tid(struct span *rest, int32_t *tid)
{
	const bool has_zero = rest->length && *rest->data == '0';
	uint64_t number;
	const size_t digits = scan_digits(rest, &number);

	*tid = (int32_t)(number & INT32_MAX);
	return digits && number <= INT32_MAX && (!has_zero || digits == 1);
}

static bool take_cpu(struct span *rest, uint16_t *cpu)
{
	uint64_t number;

	if (!scan_digits(rest, &number) || number >= LIMIT_CPUS)
		return false;
	*cpu = (uint16_t)number;
	return true;
}

/* "<...>" and systrace's "<7952>" stand for no name. */
static struct span known_comm(struct span comm)
{
	struct span inside;
	uint64_t tid;

	scan_spaces(&comm);
	inside = comm;
	if (scan_byte(&inside, '<') && (span_take(&inside, "...") || scan_digits(&inside, &tid)) &&
	    span_is(inside, ">"))
		comm.length = 0;
	return comm;
}

/* trace-cmd puts "instance: " before the columns that it gives to the name. */
static void split_name(struct span name, bool may_have_instance, struct ftrace_columns *columns)
{
	const char *const colon =
		may_have_instance && name.length > COMM_COLUMNS
			? span_find(span_of(name.data, name.length - COMM_COLUMNS + 1), ": ")
			: NULL;

	columns->instance = span_trim(span_between(name.data, colon ? colon : name.data));
	columns->comm = known_comm(colon ? span_between(colon + 1, span_end(name)) : name);
}

static bool parse_at_dash(struct span line, const char *dash, struct ftrace_columns *columns)
{
	struct span rest = span_between(dash + 1, span_end(line));

	if (!take_tid(&rest, &columns->tid) || !scan_spaces(&rest))
		return false;
	columns->tgid = TID_UNKNOWN;

	const bool has_tgid = scan_byte(&rest, '(');

	if (has_tgid) {
		scan_spaces(&rest);
		if (!take_tid(&rest, &columns->tgid))
			columns->tgid = TID_UNKNOWN;
		while (scan_byte(&rest, '-'))
			continue;
		if (!scan_byte(&rest, ')'))
			return false;
		scan_spaces(&rest);
	}
	columns->layout = scan_byte(&rest, '[') ? LAYOUT_USUAL : LAYOUT_LATENCY;
	if (!take_cpu(&rest, &columns->cpu) ||
	    (columns->layout == LAYOUT_USUAL && !scan_byte(&rest, ']')) ||
	    !ftrace_columns_parse_tail(rest, columns))
		return false;
	columns->head_length = (uint32_t)(rest.data - line.data);
	split_name(span_between(line.data, dash), !has_tgid, columns);
	return true;
}

/* A name can hold anything, so the tid is the first after which all the columns fit. */
bool ftrace_columns_parse(struct span line, struct ftrace_columns *columns)
{
	const char *const end = line.data + MIN(line.length, LIMIT_FTRACE_TASK_BYTES);

	for (const char *dash = line.data; (dash = memchr(dash, '-', (size_t)(end - dash)));
	     dash++) {
		if (parse_at_dash(line, dash, columns))
			return true;
	}
	return false;
}

static bool take_bar(struct span *rest)
{
	scan_spaces(rest);
	return scan_byte(rest, '|');
}

static bool take_duration(struct span *line, int64_t *duration)
{
	struct span rest = *line;
	uint64_t whole = 0, fraction = 0;
	size_t decimals;

	scan_spaces(&rest);
	if (rest.length && is_delay_mark(*rest.data)) {
		rest = span_after(rest, 1);
		scan_spaces(&rest);
	}

	const bool has_number = rest.length && is_digit(*rest.data);

	if (has_number && (!take_decimal(&rest, 3, &whole, &fraction, &decimals) ||
			   whole > INT64_MAX / 4000 || !span_take(&rest, " us")))
		return false;
	if (!take_bar(&rest))
		return false;
	*duration = has_number ? (int64_t)(whole * 1000 + fraction) : DURATION_UNKNOWN;
	*line = rest;
	return true;
}

static void take_indentation(struct span rest, struct ftrace_columns *columns)
{
	const size_t spaces = scan_spaces(&rest);

	columns->level = (uint16_t)MIN((MAX(spaces, 1) - 1) / 2, LIMIT_CALL_DEPTH);
	columns->body = rest;
}

bool ftrace_columns_take_duration(struct ftrace_columns *columns)
{
	struct span rest = columns->body;

	if (!take_duration(&rest, &columns->duration))
		return false;
	take_indentation(rest, columns);
	return true;
}

/* Takes "name-tid" and then @end, or the end of the line if that is empty. */
static bool take_graph_task(struct span *line, const char *end, struct ftrace_columns *columns)
{
	for (size_t at = 0; at < MIN(line->length, GRAPH_TASK_COLUMNS); at++) {
		struct span rest = span_after(*line, at + 1);
		int32_t tid;

		if (line->data[at] != '-' || !take_tid(&rest, &tid))
			continue;
		scan_spaces(&rest);
		if (*end ? span_take(&rest, end) : !rest.length) {
			columns->tid = tid;
			columns->comm = known_comm(span_of(line->data, at));
			*line = rest;
			return true;
		}
	}
	return false;
}

static bool take_graph_cpu(struct span *line, uint16_t *cpu)
{
	struct span rest = *line;
	uint16_t number;

	scan_spaces(&rest);
	if (!take_cpu(&rest, &number) || !scan_byte(&rest, ')'))
		return false;
	*cpu = number;
	*line = rest;
	return true;
}

static void start_graph_columns(struct ftrace_columns *columns)
{
	*columns = (struct ftrace_columns){ .layout = LAYOUT_GRAPH,
					    .instance = span_from(""),
					    .comm = span_from(""),
					    .tid = TID_UNKNOWN,
					    .tgid = TID_UNKNOWN,
					    .cpu = CPU_NONE,
					    .duration = DURATION_UNKNOWN };
}

static bool is_graph_body(struct span body)
{
	if (span_starts(body, "}") || span_starts(body, "/*"))
		return true;
	return body.length && is_word_byte(*body.data) &&
	       (span_find(body, ") {") || span_find(body, ");"));
}

bool ftrace_columns_parse_graph(struct span line, bool is_expected, struct ftrace_columns *columns)
{
	struct span rest = line;
	uint16_t cpu;

	start_graph_columns(columns);
	scan_spaces(&rest);
	/* A number of microseconds is a duration, unless a CPU follows it. */
	if (take_time(&rest, columns) && take_bar(&rest) &&
	    (columns->unit != TIME_UNIT_ELAPSED ||
	     take_graph_cpu(&(struct span){ rest.data, rest.length }, &cpu))) {
		line = rest;
	} else {
		columns->unit = TIME_UNIT_NONE;
		columns->time = 0;
	}

	const bool has_cpu = take_graph_cpu(&line, &columns->cpu);
	bool has_duration = take_duration(&line, &columns->duration);

	if (!has_duration) {
		take_graph_task(&line, "|", columns);
		rest = line;
		scan_spaces(&rest);
		if (take_flags(&rest, columns) && take_bar(&rest))
			line = rest;
		else
			columns->context = CONTEXT_UNKNOWN;
		has_duration = take_duration(&line, &columns->duration);
	}
	take_indentation(line, columns);
	return (is_expected ? has_cpu || has_duration : has_cpu && has_duration) &&
	       is_graph_body(columns->body);
}

bool ftrace_banner_parse(struct span line, struct ftrace_columns *before,
			 struct ftrace_columns *after)
{
	start_graph_columns(before);
	if (!take_graph_cpu(&line, &before->cpu))
		return false;
	*after = *before;
	return take_graph_task(&line, "=>", before) && take_graph_task(&line, "", after);
}

bool ftrace_loss_parse(struct span line, uint16_t *cpu, uint32_t *count)
{
	const char *const start = span_drop(&line, "EVENTS]") || span_drop(&line, "EVENTS DROPPED]")
					  ? span_find(line, "CPU:")
					  : NULL;
	uint64_t number;

	if (!start)
		return false;
	line = span_between(start + strlen("CPU:"), span_end(line));
	if (!take_cpu(&line, cpu) || !span_take(&line, " ["))
		return false;
	span_take(&line, "LOST ");
	scan_digits(&line, &number);
	scan_spaces(&line);
	*count = (uint32_t)MIN(number, UINT32_MAX);
	return !line.length;
}
