/* Folded stacks: a line "outer;inner WEIGHT" for each call path. */
#include "index/analysis/profile.h"
#include "index/export/writer.h"
#include "lib/number.h"

#define ROOT 0
/* With more paths than this, those so far are written and forgotten. Readers sum repeated lines. */
#define MOST_PATHS 500000

struct path {
	uint32_t parent, function;
	uint64_t weight;
};

struct folding {
	struct export_writer writer;
	struct profile_visitor visitor;
	ARRAY(struct path) paths;
	struct map children; /* by parent and function */
	size_t most_paths;
	ARRAY(uint32_t) chain;	   /* of the line being written, innermost first */
	ARRAY(struct name) frames; /* by name: as it is written, once it has been */
	struct arena arena;
};

static struct folding *folding_of(struct call_walker *walker)
{
	return CONTAINER_OF(walker, struct folding, writer.walker);
}

/* A ";" would split the frame, and flamegraph.pl takes a number after a last space for a weight. */
static struct name make_frame(struct arena *arena, const struct name *name)
{
	static const char nameless[] = "<unknown>";

	if (!name->length)
		return (struct name){ nameless, sizeof(nameless) - 1 };

	char *text = arena_strndup(arena, name->text, name->length);
	char *space = strrchr(text, ' ');

	for (char *at = text; (at = strchr(at, ';'));)
		*at = ':';
	if (space && !space[1 + strspn(space + 1, "0123456789.")])
		*space = '_';
	return (struct name){ text, name->length };
}

static const struct name *frame_of(struct folding *folding, uint32_t function)
{
	ARRAY_RESERVE(&folding->frames, (size_t)function + 1);

	struct name *frame = &folding->frames.items[function];

	if (!frame->text)
		*frame = make_frame(&folding->arena,
				    catalog_name(folding->writer.walker.set->catalog, function));
	return frame;
}

static void write_line(struct folding *folding, uint32_t path)
{
	struct text *out = &folding->writer.out;

	for (uint32_t at = path; at != ROOT; at = folding->paths.items[at].parent)
		*ARRAY_ADD(&folding->chain) = folding->paths.items[at].function;
	while (folding->chain.count) {
		const struct name *frame =
			frame_of(folding, folding->chain.items[--folding->chain.count]);

		text_append(out, frame->text, frame->length);
		text_char(out, folding->chain.count ? ';' : ' ');
		export_flush_if_full(&folding->writer);
	}
	text_unsigned(out, folding->paths.items[path].weight);
	text_char(out, '\n');
}

static void write_lines(struct folding *folding)
{
	for (uint32_t i = ROOT + 1; i < folding->paths.count && !folding->writer.walker.stop; i++) {
		if (folding->paths.items[i].weight)
			write_line(folding, i);
	}
}

static uint32_t path_under(struct folding *folding, uint32_t parent, uint32_t function)
{
	const uint64_t key = (uint64_t)parent << 32 | function;
	uint32_t path = (uint32_t)map_get(&folding->children, key);

	if (UNLIKELY(!path)) {
		path = (uint32_t)folding->paths.count;
		*ARRAY_ADD(&folding->paths) = (struct path){ parent, function, 0 };
		map_set(&folding->children, key, path);
	}
	return path;
}

/* Writes every path, and keeps only those of the open calls. */
static NOINLINE void start_afresh(struct folding *folding)
{
	const struct call_walker *walker = &folding->writer.walker;

	write_lines(folding);
	folding->paths.count = ROOT + 1;
	map_clear(&folding->children);
	for (size_t task = 0; task < walker->tasks.count; task++) {
		const struct call_stack *stack = &walker->tasks.items[task];
		uint32_t path = ROOT;

		for (size_t i = 0; i < stack->calls.count; i++) {
			struct call *call = &stack->calls.items[i];

			if (!call->unseen)
				path = call->tag = path_under(folding, path, call->function);
		}
	}
	folding->most_paths = MAX(MOST_PATHS, folding->paths.count * 2);
}

static uint32_t path_of(struct folding *folding, const struct call *caller, uint32_t function)
{
	if (UNLIKELY(folding->paths.count >= folding->most_paths))
		start_afresh(folding);
	return path_under(folding, caller ? caller->tag : ROOT, function);
}

static void open_call(struct call_walker *walker, uint32_t task, struct call *call,
		      const struct call *parent, const struct event *event)
{
	(void)task;
	(void)event;
	call->tag = path_of(folding_of(walker), parent, call->function);
}

static void close_call(struct call_walker *walker, uint32_t task, const struct call *call,
		       const struct event *event)
{
	(void)task;
	(void)event;
	if (call->selected)
		folding_of(walker)->paths.items[call->tag].weight +=
			!trace_set_has_durations(walker->set) ? 1 : (uint64_t)call_self(call);
}

static void add_whole_call(struct call_walker *walker, const struct event *event, uint64_t ordinal,
			   const struct call *parent)
{
	struct folding *folding = folding_of(walker);

	(void)ordinal;
	if (event->flags & EVENT_WHOLE_CALL && !event_bounds_call(event)) {
		const uint32_t path = path_of(folding, parent, event->name);

		folding->paths.items[path].weight++;
	}
}

/* A span's path is its task's name, and then its own. */
static void add_span(struct export_writer *writer, const struct trace_span *span)
{
	struct folding *folding = folding_of(&writer->walker);
	const struct trace_set *set = writer->walker.set;
	const uint32_t comm =
		span->row.comm ? span->row.comm : catalog_task(set->catalog, span->row.task)->comm;
	const uint32_t path = path_under(folding, path_of(folding, NULL, comm), span->row.name);

	folding->paths.items[path].weight +=
		set->clock == CLOCK_KIND_NONE ? 1 : (uint64_t)span->row.duration;
}

/* A sample's path is its task's name, and then its stack. */
static bool add_sample(struct profile_visitor *visitor, const struct event *event, uint64_t ordinal,
		       const struct stack_sample *sample)
{
	struct folding *folding = CONTAINER_OF(visitor, struct folding, visitor);
	uint32_t path = path_of(folding, NULL, event_comm(folding->writer.walker.set, event));

	(void)ordinal;
	for (size_t at = 0; at < sample->functions.count; at++)
		path = path_under(folding, path, sample->functions.items[at]);
	folding->paths.items[path].weight += (uint64_t)sample->weight;
	return !folding->writer.walker.stop;
}

/* Returns false if the export ended early. */
static bool fold(struct folding *folding)
{
	struct export_writer *writer = &folding->writer;
	struct profile profile;

	if (writer->form->spans ||
	    !profile_choose(&profile, writer->index, writer->selection, writer->job))
		return export_walk(writer);

	const bool finished = profile_walk(&profile, writer->index, writer->selection,
					   &folding->visitor, writer->job);

	profile_warn(&profile, writer->walker.set);
	return finished;
}

struct error *export_folded(struct export_writer writer)
{
	static const struct call_handlers handlers = { open_call, close_call, add_whole_call,
						       .ignores_payloads = true,
						       .conserves_time = true };
	struct folding folding = { .writer = writer,
				   .visitor = { add_sample },
				   .most_paths = MOST_PATHS };

	folding.writer.walker.handlers = &handlers;
	folding.writer.span = add_span;
	*ARRAY_ADD(&folding.paths) = (struct path){ 0 };
	if (fold(&folding))
		write_lines(&folding);
	free(folding.paths.items);
	free(folding.chain.items);
	free(folding.frames.items);
	map_free(&folding.children);
	arena_free(&folding.arena);
	return export_finish(&folding.writer);
}
