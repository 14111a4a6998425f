/*
 * Visits the spans of a kind. All cores decode the slices and pick out the events that matter, and
 * one at a time pairs those in order. A span is never guessed: one whose begin or end is not in the
 * trace, or across which events were lost, is left out and counted.
 */
#pragma once

#include "index/spans/gaps.h"
#include "index/spans/kind.h"

/* All that it points to is valid only during the visit. */
struct trace_span {
	struct field_span row; /* its events, duration, name, task, CPU and fields of its own */
	uint64_t ordinal, end_ordinal;
	enum span_state state;
	/* A SPAN_RUNNABLE began with a wake-up, not a pre-emption; a SPAN_ASLEEP ended with one. */
	bool woken;
	struct field_source *source; /* set to this span, for formulas and expressions */
};

struct span_counts {
	uint64_t paired;   /* whole spans in the range, whether or not the filter selects them */
	uint64_t selected; /* those of them that were visited, the present one included */
	uint64_t unpaired; /* left out, since the begin or the end is not seen */
	uint64_t lost;	   /* left out, since events were lost meanwhile */
	uint64_t crowded;  /* left out at LIMIT_OPEN_SPANS or LIMIT_OPEN_SPAN_BYTES */
};

/* Embed it in what the spans are gathered into. Zero is right for what is not needed. */
struct span_scan {
	struct index *index;
	const struct span_kind *kind;
	/*
	 * Selects the spans that overlap its range, and they count whole. The expression tests a
	 * span whole. A pattern matches its task, its name or the text of either end. The tasks and
	 * the least duration are the span's own, and the other cuts keep a span if they keep its
	 * first event or, for a state, the task's last switch out.
	 */
	const struct selection *selection;
	struct job *job;
	/*
	 * If not 0, only so many events before and after the range are read, and a span that
	 * reaches further counts as unpaired. Else the scan starts with the trace, and goes on
	 * while a span of the range is open.
	 */
	uint64_t margin;
	/* Optional, for a caller that scans often: where the trace's gaps are kept between scans.
	 */
	struct gaps *gaps;
	/* For states: neither the filter nor visit() asks for a span's text or fields. */
	bool ignores_fields;
	/*
	 * Takes one span at a time, in the order of their ends, on any thread. Returns false to end
	 * the scan.
	 */
	bool (*visit)(struct span_scan *scan, const struct trace_span *span);

	struct span_counts counts; /* set by the scan */
};

/*
 * Waits for the whole index, and visits the spans. The error is that a typed pair names an event or
 * a field that the trace lacks, and has a column in the kind's `name`. Being cancelled is none.
 */
struct error *spans_visit(struct span_scan *scan);

/*
 * A note for the user, translated, to be freed: how many spans were left out and why, or that the
 * trace of the complete @index has none of this @kind. NULL if there is nothing to say.
 */
char *spans_note(const struct span_counts *counts, const struct span_kind *kind,
		 struct index *index);

static inline uint64_t spans_left_out(const struct span_counts *counts)
{
	return counts->unpaired + counts->lost + counts->crowded;
}
