/* The loader for apitrace's recordings of OpenGL, EGL and Direct3D calls. */
#include "loaders/apitrace/apitrace.h"

#include <stdio.h>

#include "lib/i18n.h"

/* Only snappy's magic is apitrace's own. Any other file must be decompressed to tell. */
static enum probe_answer probe(const struct candidate *candidate)
{
	if (candidate->is_folder || !candidate->head_size)
		return PROBE_NO;
	if (snappy_codec_fits(candidate->head, candidate->head_size))
		return PROBE_YES;

	struct inputs inputs;
	struct input *input;
	bool plausible = false;

	inputs_init(&inputs);

	struct error *error = inputs_add(&inputs, candidate->path, &input);

	if (!error) {
		struct store *const no_store = NULL;
		struct container container;
		struct plain_reader plain = { .container = &container };

		container_init(&container, input, &no_store);
		plausible = file_header_is_plausible(&plain);
		plain_close(&plain);
		container_free(&container);
	}
	error_free(error);
	inputs_free(&inputs);
	return plausible ? PROBE_MAYBE : PROBE_NO;
}

static struct error *open_trace(struct trace *trace)
{
	struct apitrace *apitrace = apitrace_of(trace);
	struct plain_reader plain = { .container = &apitrace->container };
	struct input *input;
	struct error *error = inputs_add(&trace->catalog->inputs, trace->path, &input);

	if (error)
		return error;
	container_init(&apitrace->container, input, &trace->store);
	signatures_init(&apitrace->signatures, trace->catalog);
	apitrace->signatures.frame_end = trace->options->frame_end;
	labels_init(&apitrace->labels, trace->catalog);
	pthread_mutex_init(&apitrace->blob_lock, NULL);
	apitrace->blob_reader = plain;
	apitrace->has_members = true;

	error = file_header_read(&apitrace->header, &plain);
	plain_close(&plain);
	apitrace->signatures.version = apitrace->header.version;
	trace->stream_count = 1;
	trace->stream_bytes = input->size;
	trace->clock = CLOCK_KIND_NONE;
	trace->numbered = trace->has_frames = trace->opens_on_calls = true;
	trace->has_untracked_text = trace->prints_untracked = true;
	return error;
}

static void close_trace(struct trace *trace)
{
	struct apitrace *apitrace = apitrace_of(trace);

	if (!apitrace->has_members)
		return;
	plain_close(&apitrace->blob_reader);
	pthread_mutex_destroy(&apitrace->blob_lock);
	labels_free(&apitrace->labels);
	signatures_free(&apitrace->signatures);
	file_header_free(&apitrace->header);
	container_free(&apitrace->container);
}

/* Called when the state has been saved or loaded. */
static void note_whole_state(struct trace *trace)
{
	const char *wanted = trace->options->frame_end;

	if (trace->state_is_partial)
		return;
	signatures_complete(&apitrace_of(trace)->signatures);
	if (wanted && !trace->catalog->is_live &&
	    !signatures_have_meaning(&apitrace_of(trace)->signatures, MEANS_FRAME_END))
		catalog_warn(trace->catalog, _("%s: no call is named '%s', so no frame ends"),
			     trace->path, wanted);
}

static void save_state(struct trace *trace, struct text *out)
{
	struct apitrace *apitrace = apitrace_of(trace);

	signatures_save(&apitrace->signatures, out);
	labels_save(&apitrace->labels, out);
	container_save(&apitrace->container, out);
	note_whole_state(trace);
}

static bool load_state(struct trace *trace, struct reader *saved)
{
	struct apitrace *apitrace = apitrace_of(trace);

	if (!signatures_load(&apitrace->signatures, saved) ||
	    !labels_load(&apitrace->labels, saved) ||
	    !container_load(&apitrace->container, saved, trace->state_is_partial))
		return false;
	note_whole_state(trace);
	return true;
}

/* All that the one stream depends on comes before its events in the same file. */
static struct stream_identity identify_stream(struct trace *trace, uint32_t stream, int64_t until)
{
	(void)stream;
	(void)until;
	return (struct stream_identity){ .basis = apitrace_of(trace)->header.size };
}

static size_t read_blob(struct trace *trace, uint64_t locator, uint64_t offset, void *into,
			size_t size)
{
	struct apitrace *apitrace = apitrace_of(trace);
	struct plain_reader *plain = &apitrace->blob_reader;

	pthread_mutex_lock(&apitrace->blob_lock);
	plain_seek(plain, locator + offset);

	const size_t done = plain_read(plain, into, size);

	if (done < size && plain->ending.cause != ENDING_CLEAN)
		catalog_damage_error(trace->catalog,
				     container_explain(&apitrace->container, plain->ending));
	pthread_mutex_unlock(&apitrace->blob_lock);
	return done;
}

static void describe(struct trace *trace, struct fact_sink *sink)
{
	const struct apitrace *apitrace = apitrace_of(trace);
	const struct file_header *header = &apitrace->header;
	char version[16];

	snprintf(version, sizeof(version), "%u", header->version);
	sink_fact(sink, "version", version);
	sink_fact(sink, "compression", apitrace->container.codec->name);
	for (size_t i = 0; i < header->properties.count; i++) {
		const struct property *property = &header->properties.items[i];

		if (!strcmp(property->name, "process.name")) {
			sink_fact(sink, "program", property->value);
		} else if (!strcmp(property->name, "process.commandLine")) {
			sink_fact(sink, "command", property->value);
		} else {
			char *both = xasprintf("%s = %s", property->name, property->value);

			sink_fact(sink, "property", both);
			free(both);
		}
	}
}

const struct loader apitrace_loader = {
	.name = "apitrace",
	.version = 3,
	.trace_size = sizeof(struct apitrace),
	.model = &apitrace_model,
	.probe = probe,
	.open = open_trace,
	.close = close_trace,
	.cursor_open = apitrace_cursor_open,
	.cursor_close = apitrace_cursor_close,
	.read = apitrace_read,
	.save = apitrace_save,
	.restore = apitrace_restore,
	.save_state = save_state,
	.load_state = load_state,
	.identify_stream = identify_stream,
	.text = apitrace_text,
	.may_hold = apitrace_may_hold,
	.fields = apitrace_fields,
	.read_blob = read_blob,
	.locate = apitrace_locate,
	.describe = describe,
	.print = apitrace_print,
	.print_start = apitrace_print_start,
};
