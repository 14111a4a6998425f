#include "src/spans.h"

#include "index/export/span_print.h"
#include "index/request/question.h"
#include "lib/number.h"
#include "src/output.h"

#define FLUSH_BYTES (64 << 10)

enum exit_status spans_open(struct session *session, const struct options *options,
			    struct span_kind **kind)
{
	struct error *error = question_span_kind(options, kind);

	if (error) {
		output_error(error);
		return EXIT_USAGE;
	}

	/* What --where means is known only from the spans. */
	const enum exit_status status = session_open_traces(session, options);

	if (status) {
		span_kind_free(*kind);
		return status;
	}
	session_finish_index(session);
	session_find_range(session);
	return EXIT_DONE;
}

enum exit_status spans_close(struct session *session, const struct span_kind *kind,
			     const struct span_counts *counts, struct error *error)
{
	const struct options *options = session->options;
	struct error *mistake = NULL;

	if (error && error->column >= 0) {
		mistake = option_error(options, OPTION_SPANS, error);
		error = NULL;
	} else if (!error) {
		mistake = option_error(options, OPTION_WHERE,
				       question_check_where(options->values[OPTION_WHERE],
							    session->selection.filter.where,
							    session->index, counts));
	}
	if (!error && !mistake)
		output_note(spans_note(counts, kind, session->index));

	const enum exit_status status = session_close(session, error);

	if (!mistake)
		return status;
	output_error(mistake);
	return EXIT_USAGE;
}

struct span_dump {
	struct span_scan scan;
	const struct options *options;
	bool as_json;
	struct text scratch, out;
};

static bool print_span(struct span_scan *scan, const struct trace_span *span)
{
	struct span_dump *dump = CONTAINER_OF(scan, struct span_dump, scan);

	if (!dump->options->values[OPTION_COUNT])
		(dump->as_json ? span_print_json : span_print_text)(index_set(scan->index), span,
								    &dump->scratch, &dump->out);
	if (dump->out.length >= FLUSH_BYTES)
		output_write(&dump->out);
	return scan->counts.selected < dump->options->limit;
}

enum exit_status spans_dump(const struct options *options)
{
	struct session session;
	struct span_kind *kind;
	enum exit_status status = spans_open(&session, options, &kind);

	if (status)
		return status;

	struct span_dump dump = { { session.index, kind, &session.selection, .visit = print_span },
				  options,
				  .as_json = !strcmp(options->format, "json") };
	struct error *error = options->limit ? spans_visit(&dump.scan) : NULL;

	if (options->values[OPTION_COUNT] && !error) {
		text_unsigned(&dump.out, dump.scan.counts.selected);
		text_char(&dump.out, '\n');
	}
	output_write(&dump.out);
	text_free(&dump.out);
	text_free(&dump.scratch);
	status = spans_close(&session, kind, &dump.scan.counts, error);
	span_kind_free(kind);
	return status;
}
