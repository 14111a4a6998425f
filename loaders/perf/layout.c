#include "loaders/perf/layout.h"

#include "loaders/ftrace/conversion.h"
#include "loaders/ftrace/render.h"

#define COMM_COLUMNS 16
#define PERIOD_COLUMNS 10
#define ADDRESS_COLUMNS 16
#define LOOK_AHEAD 4

static void append_name(struct text *out, const struct trace *trace, uint32_t id)
{
	const struct name *name = catalog_name(trace->catalog, id);

	text_append(out, name->text, name->length);
}

static void append_raw(struct perf_file *file, const struct perf_row_view *view, struct text *out)
{
	if (view->format)
		render_event_text(&file->kernel, view->format, view->raw, view->row->raw_size, out);
	else
		append_hex_bytes(out, span_of(view->raw, view->row->raw_size), ' ');
}

/* "SYMBOL+0xOFFSET (PATH)". */
static void append_place(const struct trace *trace, const struct perf_frame *frame,
			 struct text *out)
{
	if (frame->offset == NO_SYMBOL) {
		text_string(out, "[unknown]");
	} else {
		append_name(out, trace, frame->function);
		text_char(out, '+');
		append_address(out, frame->offset);
	}
	text_string(out, " (");
	append_name(out, trace, frame->path);
	text_string(out, frame->path ? ")" : "[unknown])");
}

static const struct perf_row_peer *peer_of(const struct perf_row_view *view)
{
	return view->row->raw_size == sizeof(struct perf_row_peer)
		       ? (const struct perf_row_peer *)view->raw
		       : NULL;
}

static void append_other_text(const struct trace *trace, const struct event *event,
			      const struct perf_row_view *view, struct text *out)
{
	if (event->type == ROW_DAMAGE) {
		text_string(out, "[DAMAGED DATA]");
	} else if (event->type == ROW_LOST) {
		text_printf(out, "[%u EVENTS DROPPED]", view->row->other);
	} else {
		append_name(out, trace, event->name);
		if (peer_of(view))
			text_printf(out, ": %s_tid=%d",
				    event->type == ROW_SWITCH_OUT ? "next" : "prev",
				    peer_of(view)->tid);
		if (view->row->state == STATE_RUNNABLE)
			text_string(out, " (preempted)");
	}
}

void perf_text(struct trace *trace, const struct event *event, struct text *out)
{
	struct perf_file *file = perf_file_of(trace);
	const struct perf_row_view view = perf_row_view(file, event);

	if (!view.attribute) {
		append_other_text(trace, event, &view, out);
		return;
	}
	append_name(out, trace, view.attribute->name);
	text_string(out, ": ");
	if (!view.numbers) {
		append_raw(file, &view, out);
		return;
	}
	for (size_t i = 0; i < view.frame_count; i++) {
		text_string(out, i ? " < " : "");
		append_name(out, trace, view.frames[i].function);
		if (!i) {
			text_char(out, '+');
			append_address(out, view.frames->offset == NO_SYMBOL ? view.frames->address
									     : view.frames->offset);
		}
	}
}

bool perf_may_hold(struct trace *trace, const struct event *event, const struct needle *needle)
{
	struct perf_file *file = perf_file_of(trace);
	const struct perf_row_view view = perf_row_view(file, event);
	struct needle_trail trail = { .needle = needle };

	if (!view.format)
		return true;

	const struct name *name = catalog_name(trace->catalog, view.attribute->name);

	needle_trail_pass(&trail, name->text, name->length);
	needle_trail_pass(&trail, ": ", 2);
	return render_may_reach(&file->kernel, view.format, &trail);
}

static char *put_aligned(char *at, const char *text, size_t length, size_t width)
{
	memset(at, ' ', COMM_COLUMNS);
	return mempcpy(at + width - MIN(width, length), text, length);
}

/* As "%5d" would. */
static ALWAYS_INLINE char *put_five_columns(char *at, int64_t value)
{
	if (value < 0 || value >= 100000) {
		char digits[NUMBER_ROOM];

		return put_aligned(at, digits, (size_t)(put_signed(digits, value) - digits), 5);
	}

	const uint32_t number = (uint32_t)value;
	const uint32_t zeros = (number < 10) + (number < 100) + (number < 1000) + (number < 10000);
	const uint64_t digits =
		('0' + number / 10000) |
		(uint64_t)load_u32(four_digits + (size_t)(number % 10000) * 4, false) << 8;
	/* One bit tells a zero from a space. */
	const uint64_t columns = htole64(digits ^ UINT64_C(0x10101010) >> (32 - 8 * zeros));

	memcpy(at, &columns, sizeof(columns));
	return at + 5;
}

/* "COMM TID [CPU] TIME: ". */
static void print_head(const struct trace *trace, const struct event *event,
		       const struct perf_row *row, bool is_padded, struct text *out)
{
	const struct name *known = catalog_name(trace->catalog, row->comm);
	struct span comm = row->tid ? span_of(known->text, known->length) : span_from("swapper");
	char *at = text_reserve(out, comm.length + 5 * NUMBER_ROOM), digits[NUMBER_ROOM];

	if (UNLIKELY(!comm.length)) {
		digits[0] = ':';
		comm = span_of(digits, (size_t)(put_signed(digits + 1, row->tid) - digits));
	}
	at = put_aligned(at, comm.data, comm.length, is_padded ? COMM_COLUMNS : 0);
	*at++ = ' ';
	at = put_five_columns(at, row->tid);
	if (row->cpu != CPU_NONE) {
		at = mempcpy(at, " [", 2);
		at = row->cpu < 1000 ? mempcpy(at, four_digits + (size_t)row->cpu * 4 + 1, 3)
				     : put_unsigned(at, row->cpu);
		*at++ = ']';
	}
	if (trace->clock != CLOCK_KIND_NONE) {
		*at++ = ' ';
		if (LIKELY(event->time >= 0)) {
			at = put_five_columns(at, event->time / NANOSECONDS_PER_SECOND);
			*at++ = '.';
			at = put_nine_digits(at, (uint32_t)(event->time % NANOSECONDS_PER_SECOND));
		} else {
			at = put_seconds(at, event->time);
		}
		*at++ = ':';
	}
	*at++ = ' ';
	text_commit(out, at);
}

static void print_frame(const struct trace *trace, const struct perf_frame *frame, char lead,
			uint64_t address, struct text *out)
{
	char digits[NUMBER_ROOM], *at = text_reserve(out, NUMBER_ROOM);

	*at++ = lead;
	at = put_aligned(at, digits, (size_t)(put_hex(digits, address) - digits), ADDRESS_COLUMNS);
	*at++ = ' ';
	text_commit(out, at);
	append_place(trace, frame, out);
}

static void print_other(const struct event *event, const struct perf_row_view *view,
			struct text *out)
{
	const struct perf_row_peer *peer = peer_of(view);
	const bool is_out = event->type == ROW_SWITCH_OUT;

	if (event->type == ROW_DAMAGE) {
		text_string(out, "[DAMAGED DATA]");
	} else if (event->type == ROW_LOST) {
		text_printf(out, "PERF_RECORD_LOST lost %u", view->row->other);
	} else {
		text_printf(out, "PERF_RECORD_SWITCH%s %-11s", peer ? "_CPU_WIDE" : "",
			    !is_out				 ? "IN"
			    : view->row->state == STATE_RUNNABLE ? "OUT preempt"
								 : "OUT");
		if (peer)
			text_printf(out, "  %s pid/tid: %5d/%-5d", is_out ? "next" : "prev",
				    peer->pid, peer->tid);
	}
}

static void print_event(struct perf_file *file, const struct event *event, struct text *out)
{
	const struct perf_row_view view = perf_row_view(file, event);
	const bool has_chain = view.attribute && view.attribute->sample_type & SAMPLE_CHAIN;

	print_head(&file->trace, event, view.row, !has_chain, out);
	if (!view.attribute) {
		print_other(event, &view, out);
		return;
	}
	if (view.numbers) {
		text_commit(out, put_padded(text_reserve(out, NUMBER_ROOM + PERIOD_COLUMNS),
					    view.numbers->period, PERIOD_COLUMNS, ' '));
		text_char(out, ' ');
	}
	append_span(out, view.attribute->column);
	if (!view.numbers)
		append_raw(file, &view, out);
	else if (!has_chain && view.frame_count)
		print_frame(&file->trace, view.frames, ' ', view.numbers->ip, out);
	if (!has_chain)
		return;
	text_char(out, '\n');
	for (size_t i = 0; i < view.frame_count; i++) {
		print_frame(&file->trace, &view.frames[i], '\t', view.frames[i].address, out);
		text_char(out, '\n');
	}
}

size_t perf_print(struct trace *trace, const struct event *events, size_t count, struct text *out)
{
	for (size_t at = 0; at < count; at++) {
		/* Another thread read the rows, so they are in no near cache. */
		if (count - at > LOOK_AHEAD)
			__builtin_prefetch(events[at + LOOK_AHEAD].payload);
		print_event(perf_file_of(trace), &events[at], out);
		text_char(out, '\n');
		if (UNLIKELY(out->length >= PRINT_BYTES))
			return at + 1;
	}
	return count;
}
