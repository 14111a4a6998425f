#include "index/export/span_print.h"

#include <inttypes.h>

#include "index/analysis/overview.h"
#include "index/export/event_json.h"
#include "index/spans/span_text.h"
#include "lib/json.h"
#include "lib/sanitize.h"

/* A kind with no fields of its own is told by its first event. */
static void add_words(const struct trace_set *set, const struct trace_span *span, struct text *out)
{
	const size_t start = out->length;

	if (span->row.extra_count || span->state)
		span_words(span, out);
	else
		event_text(set, span->row.first, out);
	while (out->length > start && out->data[out->length - 1] == '\n')
		out->length--;
	sanitize_tail(out, start, SANITIZE_LINE);
}

void span_print_text(const struct trace_set *set, const struct trace_span *span,
		     struct text *scratch, struct text *out)
{
	const struct field_span *row = &span->row;

	if (set->clock != CLOCK_KIND_NONE) {
		trace_set_time(set, row->first->time, out);
		scratch->length = 0;
		duration_text(set, row->duration, scratch);
		text_printf(out, "  %10s  ", text_terminate(scratch));
	}
	scratch->length = 0;
	text_printf(scratch, "#%" PRIu64 "..%" PRIu64, event_number(set, row->first, span->ordinal),
		    event_number(set, row->last, span->end_ordinal));
	text_printf(out, "%-15s  ", text_terminate(scratch));
	scratch->length = 0;
	catalog_task_label(set->catalog, row->task, row->comm, scratch);
	text_printf(out, "%20s  ", text_terminate(scratch));
	if (row->cpu != CPU_NONE)
		text_printf(out, "[%03u]  ", trace_set_cpu_number(set, row->cpu));
	text_string(out, catalog_name(set->catalog, row->name)->text);
	scratch->length = 0;
	add_words(set, span, scratch);
	text_repeat(out, ' ', scratch->length ? 2 : 0);
	text_append(out, scratch->data, scratch->length);
	text_char(out, '\n');
}

void span_print_json(const struct trace_set *set, const struct trace_span *span,
		     struct text *scratch, struct text *out)
{
	const struct field_span *row = &span->row;

	text_char(out, '{');
	json_unsigned_member(out, "number", event_number(set, row->first, span->ordinal));
	json_unsigned_member(out, "end_number", event_number(set, row->last, span->end_ordinal));
	json_time(set, "time", row->first->time, out);
	if (set->clock != CLOCK_KIND_NONE)
		json_signed_member(out, "duration_ns", row->duration);
	if (set->has_frames)
		json_unsigned_member(out, "frame", row->frame);
	if (set->count > 1 && event_trace(set, row->first))
		json_string_member(out, "trace", trace_name(event_trace(set, row->first)));
	json_task(set, row->task, row->comm, scratch, out);
	if (row->cpu != CPU_NONE)
		json_unsigned_member(out, "cpu", trace_set_cpu_number(set, row->cpu));
	json_string_member(out, "kind", "span");
	json_string_member(out, "name", catalog_name(set->catalog, row->name)->text);
	scratch->length = 0;
	add_words(set, span, scratch);
	json_key(out, "text");
	json_string(out, scratch->data, scratch->length);
	scratch->length = 0;
	text_string(out, ",\"fields\":{");
	json_span_fields(set, span, scratch, out);
	if (scratch->length) {
		text_string(out, "},\"labels\":{");
		text_append(out, scratch->data, scratch->length);
	}
	text_string(out, "}}\n");
}
