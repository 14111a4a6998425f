#include "loaders/ctf/ctf.h"

#include "lib/i18n.h"
#include "loaders/ctf/cursor.h"
#include "loaders/ctf/print.h"
#include "loaders/ctf/symbols.h"

static struct error *number_classes(struct ctf_trace *trace)
{
	*ARRAY_ADD(&trace->classes) = NULL;
	for (size_t i = 0; i < trace->sources.count; i++) {
		const struct ctf_metadata *const metadata = trace->sources.items[i].metadata;

		for (size_t j = 0; j < metadata->events.count; j++) {
			metadata->events.items[j].number = (uint32_t)trace->classes.count;
			*ARRAY_ADD(&trace->classes) = &metadata->events.items[j];
		}
		if (trace->classes.count > LIMIT_CTF_CLASSES)
			return error_new(_("%s: declares more classes than the limit"),
					 trace->base.path);
	}
	return NULL;
}

static void link_clocks(struct ctf_trace *trace)
{
	struct trace *const base = &trace->base;
	bool all_have_clocks = true, all_from_epoch = true;

	for (size_t i = 0; i < trace->streams.count; i++) {
		const struct ctf_clock *const clock = trace->streams.items[i].class->plan->clock;

		all_have_clocks &= clock != NULL;
		if (!clock)
			continue;
		base->clock = CLOCK_KIND_NANOSECONDS;
		all_from_epoch &= clock->from_epoch;
		if (!base->to_monotonic.known &&
		    (!strcmp(clock->name, "monotonic") || !strcmp(clock->name, "perf_clock")))
			base->to_monotonic = (struct clock_link){ true, -clock->offset };
	}
	if (base->clock == CLOCK_KIND_NONE)
		return;
	base->to_unix.known = all_from_epoch;
	if (!all_have_clocks)
		catalog_warn(base->catalog,
			     _("%s: some streams have no clock, so their events come first"),
			     base->path);
}

static struct error *ctf_open(struct trace *base)
{
	struct ctf_trace *const trace = ctf_trace_of(base);

	pthread_mutex_init(&trace->lock, NULL);

	struct error *error = ctf_find_sources(trace) ?: ctf_find_streams(trace) ?: number_classes(trace);

	if (error)
		return error;
	base->has_untracked_text = base->prints_untracked = true;
	link_clocks(trace);
	ctf_find_owners(trace);
	trace->lost_name = catalog_add_string(base->catalog, "lost");
	trace->symbols = ctf_symbols_new(base->catalog, base->options->sysroot);
	return NULL;
}

static void ctf_close(struct trace *base)
{
	struct ctf_trace *const trace = ctf_trace_of(base);

	for (size_t i = 0; i < trace->streams.count; i++) {
		const struct ctf_stream *const stream = &trace->streams.items[i];

		for (size_t j = 0; j < stream->extents.count; j++)
			free(stream->extents.items[j].marks.items);
		free(stream->extents.items);
	}
	for (size_t i = 0; i < trace->sources.count; i++) {
		ctf_metadata_free(trace->sources.items[i].metadata);
		free(trace->sources.items[i].files.items);
	}
	free(trace->streams.items);
	free(trace->sources.items);
	free(trace->classes.items);
	ctf_symbols_free(trace->symbols);
	ctf_workshop_free(&trace->workshop);
	pthread_mutex_destroy(&trace->lock);
}

static void learn(struct ctf_symbols *symbols, struct ctf_space space, int64_t time,
		  const struct ctf_plan *plan, const struct ctf_walker *walker)
{
	const struct ctf_place *const places = plan->places;
	const uint64_t address = ctf_place_number(walker, &places[CTF_ADDRESS]);

	if (plan->lesson == CTF_LEARN_UNLOADED_FILE) {
		ctf_symbols_unmap(symbols, space, address, time);
	} else if (plan->lesson == CTF_LEARN_BUILD_ID) {
		/* The id is the event's last field. */
		const uint64_t start = ctf_place_position(walker, &places[CTF_BUILD_ID]);

		ctf_symbols_identify(symbols, space, address, time,
				     ctf_byte_at(walker->base, start),
				     (size_t)((walker->position - start) / 8));
	} else {
		const char *const name = (const char *)ctf_byte_at(
			walker->base, ctf_place_position(walker, &places[CTF_NAME]));
		const struct ctf_mapping mapping = {
			.base = address,
			.size = space.of_callbacks ? 1
						   : ctf_place_number(walker, &places[CTF_SIZE]),
			.time = time,
			.name = name,
			.name_length =
				strnlen(name, MIN(places[CTF_NAME].length, LIMIT_NAME_BYTES)),
			.is_dumped = plan->lesson == CTF_LEARN_DUMPED_FILE,
		};

		ctf_symbols_map(symbols, space, &mapping);
	}
}

static NOINLINE void resolve_from_payload(const struct ctf_trace *trace, struct event *event)
{
	const struct ctf_plan *const plan = ctf_plan_of(trace, event);
	struct ctf_walker walker;

	if (!ctf_measure(&walker, plan, ctf_revisit(&walker, event)))
		return;

	if (event->role == ROLE_FORK) {
		/* Only now is it known which of the threads with that tid is meant. */
		catalog_task(trace->base.catalog, event->other)->pid =
			(int64_t)ctf_place_number(&walker, &plan->places[CTF_OTHER_PID]);
		return;
	}

	const struct ctf_space space = ctf_space_of(&walker, plan);

	if (event_bounds_call(event))
		event->function = ctf_symbols_search(
			trace->symbols, space,
			ctf_place_number(&walker, &plan->places[CTF_ADDRESS]), event->time);
	else
		learn(trace->symbols, space, event->time, plan, &walker);
}

static void ctf_resolve(struct trace *base, struct event *event)
{
	const struct ctf_trace *const trace = ctf_trace_of(base);

	if (LIKELY(event->amount && !event->role))
		event->function = ctf_symbols_name(trace->symbols, event->amount, event->time);
	else
		resolve_from_payload(trace, event);
}

/* Finds the address that an entry or exit records, and its space. Returns false if it has none. */
static bool find_address(const struct ctf_trace *trace, const struct event *event,
			 struct ctf_space *space, uint64_t *address)
{
	const struct ctf_plan *const plan =
		event_bounds_call(event) ? ctf_plan_of(trace, event) : NULL;
	struct ctf_walker walker;

	if (!plan || !plan->address || !ctf_measure(&walker, plan, ctf_revisit(&walker, event)))
		return false;
	*space = ctf_space_of(&walker, plan);
	*address = ctf_place_number(&walker, &plan->places[CTF_ADDRESS]);
	return true;
}

static bool ctf_locate(struct trace *base, const struct event *event, struct text *path,
		       uint32_t *line)
{
	const struct ctf_trace *const trace = ctf_trace_of(base);
	struct ctf_space space;
	uint64_t address;

	return find_address(trace, event, &space, &address) &&
	       ctf_symbols_locate(trace->symbols, space, address, event->time, path, line);
}

static bool ctf_module(struct trace *base, const struct event *event, struct text *name)
{
	const struct ctf_trace *const trace = ctf_trace_of(base);
	struct ctf_space space;
	uint64_t address;
	const char *const path =
		find_address(trace, event, &space, &address)
			? ctf_symbols_file(trace->symbols, space, address, event->time)
			: NULL;

	if (path)
		text_string(name, strrchr(path, '/') ? strrchr(path, '/') + 1 : path);
	return path;
}

static void ctf_save_state(struct trace *trace, struct text *out)
{
	ctf_symbols_save(ctf_trace_of(trace)->symbols, out);
}

static bool ctf_load_state(struct trace *trace, struct reader *saved)
{
	return ctf_symbols_load(ctf_trace_of(trace)->symbols, saved);
}

const struct loader ctf_loader = {
	.name = "ctf",
	.version = 5,
	.trace_size = sizeof(struct ctf_trace),
	.probe = ctf_probe,
	.open = ctf_open,
	.close = ctf_close,
	.cursor_open = ctf_cursor_open,
	.cursor_close = ctf_cursor_close,
	.read = ctf_read,
	.save = ctf_save,
	.restore = ctf_restore,
	.seek = ctf_seek,
	.first_task = ctf_first_task,
	.resolve = ctf_resolve,
	.save_state = ctf_save_state,
	.load_state = ctf_load_state,
	.identify_stream = ctf_identify_stream,
	.text = ctf_text,
	.row_text = ctf_row_text,
	.may_hold = ctf_may_hold,
	.fields = ctf_fields,
	.preemption = ctf_preemption,
	.detach = ctf_detach,
	.locate = ctf_locate,
	.module = ctf_module,
	.describe = ctf_describe,
	.print = ctf_print,
};
