#include "index/store/follower.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/clock.h"
#include "lib/i18n.h"
#include "lib/watch.h"
#include "loaders/origin.h"

#define MILLISECOND (NANOSECONDS_PER_SECOND / 1000)
/* A recorder often writes several files in a row. */
#define SETTLING_TIME (50 * MILLISECOND)
#define LEAST_PAUSE (200 * MILLISECOND)
#define PAUSES_PER_LOOK 2
/* Whoever takes longer over an edition is probably not working on it. */
#define LONGEST_USE (2 * NANOSECONDS_PER_SECOND)
#define PATIENCE NANOSECONDS_PER_SECOND /* with traces that look broken or cut */
#define STOP_CHECK_MILLISECONDS 50
/* A format shows within this much, so a longer file that has none is not waited for. */
#define YOUNG_FILE_BYTES 65536

struct follower {
	ARRAY(struct trace_request) requests;
	struct open_options options;
	struct watch watch;
	int stops, output;
	atomic_bool has_ended;
	bool is_due; /* something has changed since the last look */
	int64_t looked_from, looked_until;
	int64_t shrank_at;     /* when the traces were first seen to be smaller than before; or 0 */
	struct error *trouble; /* from the last look, if it has not been told yet */
};

/* The threads that copy pipes outlive the follower, so this is never closed. */
static int nudges = -1;

void edition_close(struct edition *edition)
{
	index_close(edition->index);
	trace_set_close(edition->set);
	*edition = (struct edition){ 0 };
}

static int open_counter(void)
{
	const int descriptor = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);

	if (descriptor < 0)
		fatal(error_from_errno("eventfd")->message);
	return descriptor;
}

static void add_request(struct follower *follower, const char *path, int64_t shift)
{
	*ARRAY_ADD(&follower->requests) = (struct trace_request){ xstrdup(path), shift };
}

struct follower *follower_new(const struct trace_request *requests, size_t count,
			      const struct open_options *options)
{
	struct follower *follower = xmalloc(sizeof(*follower));

	*follower = (struct follower){ .options = *options,
				       .watch.descriptor = -1,
				       .stops = open_counter(),
				       .output = -1,
				       .is_due = true };
	if (nudges < 0)
		nudges = open_counter();
	for (size_t i = 0; i < count; i++)
		add_request(follower, requests[i].path, requests[i].shift);
	if (!count && trace_default_path())
		add_request(follower, trace_default_path(), 0);
	return follower;
}

void follower_free(struct follower *follower)
{
	if (!follower)
		return;
	for (size_t i = 0; i < follower->requests.count; i++)
		free((void *)follower->requests.items[i].path);
	free(follower->requests.items);
	watch_free(&follower->watch);
	close(follower->stops);
	error_free(follower->trouble);
	free(follower);
}

void follower_note_use(struct follower *follower)
{
	follower->looked_until = MIN(monotonic_now(), follower->looked_until + LONGEST_USE);
}

bool follower_has_ended(const struct follower *follower)
{
	return follower->has_ended;
}

void follower_stop(struct follower *follower)
{
	follower->has_ended = true;
	eventfd_write(follower->stops, 1);
}

void follower_stop_with(struct follower *follower, int descriptor)
{
	follower->output = descriptor;
}

void follower_nudge(void *unused)
{
	(void)unused;
	eventfd_write(nudges, 1);
}

static void take_changes(struct follower *follower)
{
	follower->is_due |= !eventfd_read(nudges, &(eventfd_t){ 0 });
	follower->is_due |= watch_take(&follower->watch);
}

/* Returns at the monotonic time @until, once it has ended, or if @for_change once a look is due. */
static void sleep_until(struct follower *follower, int64_t until, bool for_change)
{
	struct pollfd sources[] = { { follower->stops, POLLIN, 0 },
				    { follower->output, 0, 0 },
				    { nudges, POLLIN, 0 },
				    { follower->watch.descriptor, POLLIN, 0 } };

	for (int64_t left; !follower->has_ended && !(for_change && follower->is_due) &&
			   (left = until - monotonic_now()) > 0;) {
		poll(sources, for_change ? COUNT_OF(sources) : 2,
		     until == FOLLOW_FOREVER ? -1 : (int)MIN(left / MILLISECOND + 1, INT32_MAX));
		if (sources[1].revents)
			follower->has_ended = true;
		take_changes(follower);
	}
}

/* Sets the watches before each look, so that no change falls between the two. */
static struct error *watch_traces(struct follower *follower, bool *has_writers)
{
	struct error *error = NULL;

	*has_writers = false;
	for (size_t i = 0; i < follower->requests.count && !error; i++) {
		const char *name = follower->requests.items[i].path;
		struct pipe_copy *pipe;

		if ((error = origin_start_pipe(name, true, &pipe)))
			break;
		if (pipe)
			pipe_copy_set_notify(pipe, follower_nudge);
		else
			error = watch_add(&follower->watch, origin_file(name));
		*has_writers |= !pipe || !pipe_copy_wait(pipe, 0, 0).has_ended;
	}
	return error;
}

/* Whether traces that have never been opened yet may only have been started. */
static bool may_be_young(const struct follower *follower)
{
	bool found = false;

	for (size_t i = 0; i < follower->requests.count; i++) {
		const char *name = follower->requests.items[i].path;
		struct stat status;

		if (pipe_copy_find(name))
			found = true;
		else if (stat(origin_file(name), &status))
			return false;
		else
			found |= S_ISDIR(status.st_mode) ||
				 (S_ISREG(status.st_mode) && status.st_size < YOUNG_FILE_BYTES);
	}
	return found;
}

static bool are_alike(const struct trace_set *a, const struct trace_set *b)
{
	return a->catalog->is_live == b->catalog->is_live &&
	       inputs_fingerprint(&a->catalog->inputs) == inputs_fingerprint(&b->catalog->inputs);
}

/* A rotation hides its files for a moment, so traces that have shrunk get time to come back. */
static bool awaits_return(struct follower *follower, const struct trace_set *set,
			  const struct trace_set *earlier)
{
	if (set->stream_bytes >= earlier->stream_bytes || !set->catalog->is_live)
		follower->shrank_at = 0;
	else if (!follower->shrank_at)
		follower->shrank_at = monotonic_now();
	follower->is_due = follower->shrank_at && monotonic_now() < follower->shrank_at + PATIENCE;
	return follower->is_due;
}

static struct error *index_edition(struct follower *follower, struct index_options options,
				   struct edition *next)
{
	struct error *error = NULL;

	options.failure = &error;
	if (!awaits_return(follower, next->set, index_set(options.earlier)) &&
	    !are_alike(next->set, index_set(options.earlier)))
		next->index = index_open(next->set, &options);
	while (next->index && !follower->has_ended &&
	       !index_wait(next->index, UINT64_MAX, STOP_CHECK_MILLISECONDS).complete)
		continue;
	/* If a file was moved or rewritten meanwhile, as by a rotation, another look is due. */
	if (!next->index || follower->has_ended || inputs_changed(&next->set->catalog->inputs))
		edition_close(next);
	return error;
}

static struct error *look(struct follower *follower, const struct index_options *options,
			  struct edition *next)
{
	bool has_writers;

	take_changes(follower);
	follower->is_due = false;

	struct error *error = watch_traces(follower, &has_writers);
	const bool is_blind = error;

	follower->options.follow = has_writers;
	if (!error)
		error = trace_set_open(follower->requests.items, follower->requests.count,
				       &follower->options, &next->set);
	if (!error && options)
		error = index_edition(follower, *options, next);
	if (is_blind || !has_writers || (error && !options && !may_be_young(follower)))
		follower->has_ended = true;
	if (next->set)
		follower->options.watcher = NULL; /* later editions are opened out of sight */
	return error;
}

struct error *follower_next(struct follower *follower, const struct index_options *options,
			    int64_t deadline, struct edition *next)
{
	*next = (struct edition){ 0 };
	take_changes(follower);
	while (!next->set) {
		const int64_t complaint = follower->looked_until + PATIENCE;
		const int64_t pause =
			MAX((follower->looked_until - follower->looked_from) * PAUSES_PER_LOOK,
			    LEAST_PAUSE);

		sleep_until(follower, follower->trouble ? MIN(deadline, complaint) : deadline,
			    true);
		if (follower->is_due && follower->looked_until)
			sleep_until(follower,
				    MAX(follower->looked_until + pause,
					monotonic_now() + SETTLING_TIME),
				    false);
		if (follower->has_ended || !follower->is_due) {
			struct error *error = follower->has_ended || monotonic_now() >= complaint
						      ? follower->trouble
						      : NULL;

			follower->trouble = error ? NULL : follower->trouble;
			return error;
		}
		error_free(follower->trouble);
		follower->looked_from = monotonic_now();
		follower->trouble = look(follower, options, next);
		follower->looked_until = monotonic_now();
		if (!follower->has_ended && follower->looked_until >= deadline)
			break;
	}
	return NULL;
}
