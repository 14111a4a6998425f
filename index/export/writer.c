#include "index/export/writer.h"

void export_flush(struct export_writer *writer)
{
	if (!writer->walker.stop)
		writer->walker.stop = job_cancelled(writer->job) ||
				      !writer->sink->write(writer->sink, &writer->out);
	writer->out.length = 0;
}

struct span_export {
	struct span_scan scan;
	struct export_writer *writer;
};

static bool write_span(struct span_scan *scan, const struct trace_span *span)
{
	struct export_writer *writer = CONTAINER_OF(scan, struct span_export, scan)->writer;

	writer->span(writer, span);
	return !writer->walker.stop;
}

/* After an error not even a header is written. */
static bool walk_spans(struct export_writer *writer)
{
	struct span_export spans = { { writer->index, writer->form->spans, writer->selection,
				       writer->job, .visit = write_span },
				     writer };

	writer->error = spans_visit(&spans.scan);
	writer->form->counts = spans.scan.counts;
	writer->walker.stop |= writer->error || job_cancelled(writer->job);
	return !writer->walker.stop;
}

bool export_walk(struct export_writer *writer)
{
	if (writer->form->spans)
		return walk_spans(writer);
	return scan_calls(writer->index, writer->selection, &writer->walker, writer->job) &&
	       !writer->walker.stop;
}

struct error *export_finish(struct export_writer *writer)
{
	export_flush(writer);
	text_free(&writer->out);
	call_walker_free(&writer->walker);
	return writer->error;
}
