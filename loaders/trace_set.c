#include "loaders/trace_set.h"

#include <errno.h>
#include <unistd.h>
#include <xxhash.h>

#include "lib/i18n.h"
#include "lib/number.h"
#include "lib/sanitize.h"
#include "loaders/identify.h"
#include "loaders/origin.h"

/* Two traces whose ideas of when their machine was booted differ by more are of two boots. */
#define BOOT_TOLERANCE (60 * NANOSECONDS_PER_SECOND)

/* A folder may be listable while none of its files, those from @first on, can be read. */
static bool all_denied(const struct inputs *inputs, size_t first)
{
	for (size_t i = first; i < inputs->files.count; i++) {
		if (!access(inputs->files.items[i]->path, R_OK) || errno != EACCES)
			return false;
	}
	return first < inputs->files.count;
}

/* Has the loader open @member, whose trace is zero but for its `loader` and `origin`. */
static struct error *open_member(struct trace_set *set, struct trace_member *member)
{
	struct trace *trace = member->trace;

	trace->catalog = set->catalog;
	trace->options = &set->options;
	trace->source = (uint8_t)(member - set->members);
	trace->path = xstrdup(trace->origin ? trace->origin->path : member->request);
	member->shift = member->user_shift;
	member->first_stream = set->stream_count;

	const size_t first_input = set->catalog->inputs.files.count;
	struct error *error = trace->loader->open(trace);

	if (trace->origin) {
		packing_report(&trace->origin->packing, set->catalog);
		error = packing_explain(&trace->origin->packing, error);
	}
	if (!error && all_denied(&set->catalog->inputs, first_input))
		error = refuse_without_permission(trace->path);
	if (error)
		return error;
	if (trace->stream_count > LIMIT_STREAMS - set->stream_count)
		return error_new(_("%s: more than the limit of %d streams"), trace->path,
				 LIMIT_STREAMS);
	set->stream_count += trace->stream_count;
	set->stream_bytes += trace->stream_bytes;
	set->needs_preparing |= trace->needs_preparing;
	set->has_pipe |= trace->origin && trace->origin->pipe;
	set->opens_on_calls |= trace->opens_on_calls;
	return NULL;
}

/* A trace has a `path` from just before its loader opens it until that has closed it. */
static void close_member(const struct trace_member *member)
{
	struct trace *trace = member->trace;
	const struct trace blank = { .loader = trace->loader, .origin = trace->origin };

	if (!trace->path)
		return;
	trace->loader->close(trace);
	free(trace->path);
	free(trace->stream_machines);
	memset(trace, 0, blank.loader->trace_size);
	*trace = blank;
}

static struct error *add_trace(struct trace_set *set, const struct trace_request *request)
{
	const struct loader *loader;
	struct origin *origin;
	struct error *error = origin_open(request->path, &set->options, &origin, &loader);

	if (error)
		return error;

	struct trace_member *member = &set->members[set->count++];

	*member = (struct trace_member){ .trace = xcalloc(1, loader->trace_size),
					 .request = xstrdup(request->path),
					 .user_shift = request->shift };
	*member->trace = (struct trace){ .loader = loader, .origin = origin };
	return open_member(set, member);
}

/* Only recorders of one format are sure to date a boot alike. */
static bool are_of_two_boots(const struct trace *a, const struct trace *b)
{
	const int64_t apart = (a->to_unix.offset - a->to_monotonic.offset) -
			      (b->to_unix.offset - b->to_monotonic.offset);

	return a->machine != b->machine ||
	       (a->loader == b->loader && (apart > BOOT_TOLERANCE || apart < -BOOT_TOLERANCE));
}

/*
 * The monotonic clock is preferred because it is exact: some recorders know the offset from the
 * epoch only to the second.
 */
static void align_member(struct trace_set *set, struct trace_member *member)
{
	const struct trace *first = set->members[0].trace, *trace = member->trace;
	const bool have_dates = first->to_unix.known && trace->to_unix.known;

	if (set->catalog->hosts[trace->machine].is_guest) {
		member->alignment = N_("a guest's times, corrected to its host's as recorded");
	} else if (first->to_monotonic.known && trace->to_monotonic.known &&
		   !(have_dates && are_of_two_boots(first, trace))) {
		member->shift += trace->to_monotonic.offset - first->to_monotonic.offset;
		member->alignment = N_("by the monotonic clock, assuming one machine and one boot");
	} else if (have_dates) {
		member->shift += trace->to_unix.offset - first->to_unix.offset;
		member->alignment = N_("by the wall-clock time that both traces record");
	} else {
		member->alignment = N_("no common clock is recorded; times are taken as they are");
	}
}

static struct error *align_clocks(struct trace_set *set)
{
	const struct trace *first = set->members[0].trace;

	set->clock = first->clock;
	set->times_calls = first->times_calls;
	set->numbered = first->numbered;
	set->has_frames = first->has_frames;
	if (!set->has_frames)
		set->options.frame_end = NULL; /* so that it does not key the index */
	for (uint32_t i = 0; i < set->count; i++) {
		struct trace_member *member = &set->members[i];
		const struct trace *trace = member->trace;

		if (trace->clock == CLOCK_KIND_NONE && (set->count > 1 || member->shift))
			return error_new(
				_("%s: has no clock, so it cannot be shifted or put on one "
				  "time axis with other traces; open it alone"),
				trace->path);
		if (trace->clock != first->clock)
			return error_new(_("%s: its clock and that of %s count in different units, "
					   "so they cannot share a time axis"),
					 trace->path, first->path);
		if (i)
			align_member(set, member);
		if (trace->to_unix.known && !set->to_unix.known)
			set->to_unix = (struct clock_link){
				true, trace->to_unix.offset - (member->shift - member->user_shift)
			};
	}
	return NULL;
}

static void share_out_cpus(struct trace_set *set)
{
	struct catalog *const catalog = set->catalog;
	bool has_several = false;

	for (uint32_t i = 0; i < set->count; i++)
		has_several |= set->members[i].trace->stream_machines ||
			       set->members[i].trace->machine != set->members[0].trace->machine;
	if (has_several)
		catalog->cpu_band = (uint16_t)MIN(CPU_NONE / catalog->host_count, LIMIT_HOST_CPUS);
}

const char *trace_default_path(void)
{
	for (const struct loader *const *loader = loaders; *loader; loader++) {
		if ((*loader)->default_path && !access((*loader)->default_path, F_OK))
			return (*loader)->default_path;
	}
	return NULL;
}

static struct error *add_default_trace(struct trace_set *set)
{
	const char *found = trace_default_path();
	struct text tried = { 0 };

	if (found)
		return add_trace(set, &(struct trace_request){ .path = found });
	for (const struct loader *const *loader = loaders; *loader; loader++) {
		const char *path = (*loader)->default_path;

		if (path)
			text_printf(&tried, "%s%s", tried.length ? ", " : "", path);
	}

	struct error *error = error_new(_("no trace was named, and this folder has none of %s; "
					  "see 'tracenav --help'"),
					text_terminate(&tried));

	text_free(&tried);
	return error;
}

static struct error *join_members(struct trace_set *set)
{
	struct error *error = align_clocks(set);

	if (error)
		return error;
	share_out_cpus(set);
	inputs_make_room(&set->catalog->inputs);
	return NULL;
}

struct error *trace_set_open(const struct trace_request *requests, size_t count,
			     const struct open_options *options, struct trace_set **result)
{
	*result = NULL;
	if (count > LIMIT_TRACES)
		return error_new(_("at most %d traces can be opened together"), LIMIT_TRACES);

	struct trace_set *set = xcalloc(1, sizeof(*set));

	set->catalog = catalog_new();
	set->catalog->is_live = options->follow;
	set->options = *options;

	struct error *error = count ? add_trace(set, requests) : add_default_trace(set);

	for (size_t i = 1; i < count && !error; i++)
		error = add_trace(set, &requests[i]);
	if (!error)
		error = join_members(set);
	if (error) {
		trace_set_close(set);
		return error;
	}
	*result = set;
	return NULL;
}

struct error *trace_set_open_again(const struct trace_set *earlier,
				   const struct open_options *options, struct trace_set **set)
{
	struct trace_request requests[LIMIT_TRACES];

	for (uint32_t i = 0; i < earlier->count; i++)
		requests[i] = (struct trace_request){ earlier->members[i].request,
						      earlier->members[i].user_shift };
	return trace_set_open(requests, earlier->count, options, set);
}

struct error *trace_set_reopen(struct trace_set *set, struct reader *ids)
{
	const struct trace_set before = *set;
	struct error *error = NULL;

	*set = (struct trace_set){ before.catalog, before.options, .count = before.count };
	for (uint32_t i = 0; i < set->count; i++) {
		set->members[i] = before.members[i];
		close_member(&set->members[i]);
	}
	catalog_reset(set->catalog);
	set->catalog->is_live = set->options.follow;
	if (ids && !catalog_load(set->catalog, ids))
		ids->failed = true;
	for (uint32_t i = 0; i < set->count && !error; i++)
		error = open_member(set, &set->members[i]);
	return error ? error : join_members(set);
}

bool trace_set_can_grow(const struct trace_set *set)
{
	for (uint32_t i = 0; i < set->count; i++) {
		if (!set->members[i].trace->loader->identify_stream)
			return false;
	}
	return true;
}

struct stream_identity trace_set_identify_stream(const struct trace_set *set, uint32_t stream,
						 int64_t until)
{
	const struct trace_member *member = trace_set_member_of(set, stream);
	struct trace *trace = member->trace;
	const uint32_t own = stream - member->first_stream;
	int64_t own_time;

	if (__builtin_sub_overflow(until, member->shift, &own_time))
		own_time = until;

	const struct stream_identity identity =
		trace->loader->identify_stream(trace, own, own_time);
	const uint64_t setting[] = {
		trace->stream_machines ? trace->stream_machines[own] : trace->machine,
		set->catalog->cpu_band,
		set->clock,
		set->times_calls,
		trace->reuses_tids,
		trace->cpus_start_together,
		(uint64_t)trace->shortest_wait,
	};

	return (struct stream_identity){
		identity.name + trace->source * HASH_SPREAD,
		XXH3_64bits_withSeed(setting, sizeof(setting), identity.basis),
	};
}

void trace_set_close(struct trace_set *set)
{
	if (!set)
		return;
	for (uint32_t i = 0; i < set->count; i++) {
		close_member(&set->members[i]);
		origin_close(set->members[i].trace->origin);
		free(set->members[i].trace);
		free(set->members[i].request);
	}
	catalog_free(set->catalog);
	free(set);
}

bool trace_set_prepare(const struct trace_set *set, struct job *job)
{
	bool whole = true;

	for (uint32_t i = 0; i < set->count && !job->cancelled; i++) {
		struct trace *trace = set->members[i].trace;

		job->percent = 0;

		struct error *error =
			trace->needs_preparing ? trace->loader->prepare(trace, job) : NULL;

		whole &= !error;
		if (error)
			catalog_damage_error(set->catalog, error);
	}
	return whole && !job->cancelled;
}

const struct trace_member *trace_set_member_of(const struct trace_set *set, uint32_t stream)
{
	uint32_t at = set->count - 1;

	while (at && set->members[at].first_stream > stream)
		at--;
	return &set->members[at];
}

const char *trace_set_host_name(const struct trace_set *set, uint8_t machine)
{
	const struct catalog *const catalog = set->catalog;

	if (!catalog->cpu_band || machine >= catalog->host_count || !catalog->hosts[machine].name)
		return NULL;
	return catalog_name(catalog, catalog->hosts[machine].name)->text;
}

static bool ask_first_task(const struct trace_set *set, struct trace *trace, uint16_t cpu,
			   uint32_t *task, uint32_t *comm)
{
	if (!trace->loader->first_task)
		return false;
	if (trace->stream_machines)
		return trace->loader->first_task(trace, cpu, task, comm);
	return trace->machine == trace_set_cpu_machine(set, cpu) &&
	       trace->loader->first_task(trace, trace_set_cpu_number(set, cpu), task, comm);
}

bool trace_set_first_task(const struct trace_set *set, const struct event *event, uint32_t *task,
			  uint32_t *comm)
{
	if (event->source >= set->count || event->cpu == CPU_NONE)
		return false;
	/* Its own trace is asked first. */
	for (uint32_t i = 0; i < set->count; i++) {
		if (ask_first_task(set, set->members[(event->source + i) % set->count].trace,
				   event->cpu, task, comm))
			return true;
	}
	return false;
}

const char *trace_name(const struct trace *trace)
{
	return trace->origin ? trace->origin->name : trace->path;
}

char *trace_whole_name(const struct trace *trace)
{
	char *real = trace->origin ? origin_whole_name(trace->origin) : realpath(trace->path, NULL);

	return real ? real : xstrdup(trace->path);
}

const char *trace_archive_member(const struct trace *trace)
{
	return trace->origin ? trace->origin->packing.member : NULL;
}

const char *trace_short_name(const struct trace *trace)
{
	const char *name = trace_name(trace);

	for (const char *at = name; *at; at++) {
		if (at[0] == '/' && at[1] && at[1] != '/')
			name = at + 1;
	}
	return name;
}

void event_text(const struct trace_set *set, const struct event *event, struct text *out)
{
	struct trace *trace = event_trace(set, event);
	const size_t start = out->length;

	if (!trace) {
		text_string(out, "<unreadable>");
		return;
	}
	trace->loader->text(trace, event, out);
	sanitize_tail(out, start, SANITIZE_UTF8);
}

/* Puts the event's symbol after the name that its text, from byte @start on, begins with. */
static void insert_symbol(const struct trace_set *set, const struct event *event, size_t start,
			  struct text *out)
{
	const struct name *const symbol = event_symbol(set, event);

	if (!symbol)
		return;

	const size_t heading = catalog_name(set->catalog, event->name)->length + strlen(": ");
	const size_t at = MIN(start + heading, out->length), rest = out->length - at;

	text_repeat(out, ' ', symbol->length + 1);
	memmove(out->data + at + symbol->length + 1, out->data + at, rest);
	*(char *)mempcpy(out->data + at, symbol->text, symbol->length) = ' ';
}

void event_row_text(const struct trace_set *set, const struct event *event, struct text *out)
{
	struct trace *trace = event_trace(set, event);
	const size_t start = out->length;

	if (!trace || !trace->loader->row_text) {
		event_text(set, event, out);
		return;
	}
	trace->loader->row_text(trace, event, out);
	insert_symbol(set, event, start, out);
	sanitize_tail(out, start, SANITIZE_UTF8);
}

void event_fields(const struct trace_set *set, const struct event *event, struct field_sink *sink)
{
	struct trace *trace = event_trace(set, event);

	if (trace)
		trace->loader->fields(trace, event, sink);
}

struct block *event_detach(const struct trace_set *set, struct event *event)
{
	struct trace *trace = event_trace(set, event);

	if (!trace || !event->payload)
		return NULL;
	if (trace->loader->detach)
		return trace->loader->detach(trace, event);

	struct block *block = block_new(event->size);

	event->payload = memcpy(block->data, event->payload, event->size);
	return block;
}

size_t value_read(struct trace *trace, const struct value *value, uint64_t offset, void *into,
		  size_t size)
{
	size = offset < value->size ? MIN(size, value->size - offset) : 0;
	if (size && !value->bytes)
		return trace->loader->read_blob
			       ? trace->loader->read_blob(trace, value->integer, offset, into, size)
			       : 0;
	if (size)
		memcpy(into, (const char *)value->bytes + offset, size);
	return size;
}

/* Puts the trace's name, padded to the longest, before each line from byte @start on. */
static void name_lines(const struct trace_set *set, const struct trace *trace, size_t start,
		       struct text *out)
{
	const char *name = trace_short_name(trace);
	const size_t length = out->length - start;
	size_t width = 0;

	if (!length)
		return;
	for (uint32_t i = 0; i < set->count; i++)
		width = MAX(width, strlen(trace_short_name(set->members[i].trace)));

	char *lines = xmemdup(out->data + start, length);

	out->length = start;
	for (size_t at = 0, end; at < length; at = end) {
		const char *newline = memchr(lines + at, '\n', length - at);

		end = newline ? (size_t)(newline - lines) + 1 : length;
		sanitize_append(out, name, strlen(name), SANITIZE_LINE);
		text_char(out, ':');
		text_repeat(out, ' ', width - strlen(name) + 1);
		text_append(out, lines + at, end - at);
	}
	free(lines);
}

size_t events_print(const struct trace_set *set, const struct event *events, size_t count,
		    struct text *out)
{
	size_t at = 0;

	while (at < count && out->length < PRINT_BYTES) {
		struct trace *trace = event_trace(set, &events[at]);
		const size_t start = out->length;
		size_t end = at + 1;

		while (end < count && events[end].source == events[at].source)
			end++;
		at += trace ? trace->loader->print(trace, events + at, end - at, out) : end - at;
		if (trace && set->count > 1)
			name_lines(set, trace, start, out);
	}
	return at;
}

void trace_set_time(const struct trace_set *set, int64_t time, struct text *out)
{
	if (set->clock == CLOCK_KIND_NANOSECONDS)
		text_seconds(out, time);
	else
		text_signed(out, time);
}
