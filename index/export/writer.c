#include "index/export/writer.h"

void export_flush(struct export_writer *writer)
{
	if (!writer->walker.stop)
		writer->walker.stop = job_cancelled(writer->job) ||
				      !writer->sink->write(writer->sink, &writer->out);
	writer->out.length = 0;
}

bool export_walk(struct export_writer *writer)
{
	return scan_calls(writer->index, writer->selection, &writer->walker, writer->job) &&
	       !writer->walker.stop;
}

void export_finish(struct export_writer *writer)
{
	export_flush(writer);
	text_free(&writer->out);
	call_walker_free(&writer->walker);
}
