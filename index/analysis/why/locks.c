#include "index/analysis/why/locks.h"

enum lock_effect {
	LOCK_WAITS = 1 << 0,	/* until the lock is free */
	LOCK_TAKES = 1 << 1,	/* it holds the lock when it returns */
	LOCK_MAY_FAIL = 1 << 2, /* but only if it is seen to return 0 */
	LOCK_RELEASES = 1 << 3, /* as it begins */
	LOCK_SHARED = 1 << 4,
};

#define LOCK_BLOCKS (LOCK_WAITS | LOCK_TAKES)
#define LOCK_TRIES (LOCK_TAKES | LOCK_MAY_FAIL)

static const struct lock_function {
	const char *name; /* after "pthread_" */
	uint32_t effects;
	const char *argument; /* that holds the lock's address */
} lock_functions[] = {
	{ "mutex_lock", LOCK_BLOCKS, "arg1" },
	{ "mutex_timedlock", LOCK_BLOCKS | LOCK_MAY_FAIL, "arg1" },
	{ "mutex_clocklock", LOCK_BLOCKS | LOCK_MAY_FAIL, "arg1" },
	{ "mutex_trylock", LOCK_TRIES, "arg1" },
	{ "mutex_unlock", LOCK_RELEASES, "arg1" },
	{ "cond_wait", LOCK_RELEASES | LOCK_TAKES, "arg2" },
	{ "cond_timedwait", LOCK_RELEASES | LOCK_TAKES, "arg2" },
	{ "cond_clockwait", LOCK_RELEASES | LOCK_TAKES, "arg2" },
	{ "rwlock_rdlock", LOCK_BLOCKS | LOCK_SHARED, "arg1" },
	{ "rwlock_timedrdlock", LOCK_BLOCKS | LOCK_MAY_FAIL | LOCK_SHARED, "arg1" },
	{ "rwlock_tryrdlock", LOCK_TRIES | LOCK_SHARED, "arg1" },
	{ "rwlock_wrlock", LOCK_BLOCKS, "arg1" },
	{ "rwlock_timedwrlock", LOCK_BLOCKS | LOCK_MAY_FAIL, "arg1" },
	{ "rwlock_trywrlock", LOCK_TRIES, "arg1" },
	{ "rwlock_unlock", LOCK_RELEASES, "arg1" },
	{ "spin_lock", LOCK_BLOCKS, "arg1" },
	{ "spin_trylock", LOCK_TRIES, "arg1" },
	{ "spin_unlock", LOCK_RELEASES, "arg1" },
};

struct lock_search {
	struct event_search search;
	struct locks *locks;
	const struct trace_set *set;
	const struct job *job;
	struct event_reader reader, other; /* the second is for the far end of a call */
};

struct number_sink {
	struct field_sink sink;
	const char *name;
	uint64_t number;
	bool found;
};

void locks_init(struct locks *locks, const struct catalog *catalog)
{
	static const char prefix[] = "pthread_";

	for (uint32_t id = 1; id < catalog->name_count; id++) {
		const char *name = catalog_name(catalog, id)->text;

		if (strncmp(name, prefix, strlen(prefix)) != 0)
			continue;
		for (size_t i = 0; i < COUNT_OF(lock_functions); i++) {
			if (strcmp(name + strlen(prefix), lock_functions[i].name) != 0)
				continue;
			map_set(&locks->functions, id, i + 1);
			name_filter_add(&locks->names, id);
		}
	}
}

void locks_free(struct locks *locks)
{
	for (size_t i = 0; i < locks->waits.count; i++)
		free(locks->waits.items[i].stack.items);
	free(locks->waits.items);
	map_free(&locks->functions);
}

/* One with no effects if @name is no lock function. */
static const struct lock_function *function_of(const struct locks *locks, uint32_t name)
{
	static const struct lock_function none = { "", 0, "" };
	const uint64_t row = map_get(&locks->functions, name);

	return row ? &lock_functions[row - 1] : &none;
}

static int compare_waits(const void *a, const void *b)
{
	const struct lock_wait *left = a, *right = b;

	return left->call.duration != right->call.duration
		       ? COMPARE(right->call.duration, left->call.duration)
		       : COMPARE(left->call.entry, right->call.entry);
}

static void keep_longest(struct locks *locks)
{
	sort_items(locks->waits.items, locks->waits.count, sizeof(struct lock_wait), compare_waits);
	while (locks->waits.count > LIMIT_WHY_LOCKS)
		locks->dropped += locks->waits.items[--locks->waits.count].has_slept;
}

void locks_consider(struct locks *locks, const struct timed_call *call, bool has_slept)
{
	if (!(function_of(locks, call->function)->effects & LOCK_WAITS))
		return;
	*ARRAY_ADD(&locks->waits) =
		(struct lock_wait){ .call = *call, .has_slept = has_slept, .holder = TASK_NONE };
	if (locks->waits.count >= (size_t)4 * LIMIT_WHY_LOCKS)
		keep_longest(locks);
}

static void take_number(struct field_sink *sink, const struct value *value)
{
	struct number_sink *wanted = CONTAINER_OF(sink, struct number_sink, sink);

	if (!wanted->found && value->name && !strcmp(value->name, wanted->name) &&
	    (value->kind == VALUE_SIGNED || value->kind == VALUE_UNSIGNED)) {
		wanted->number = value->integer;
		wanted->found = true;
	}
}

static void take_nothing(struct field_sink *sink)
{
	(void)sink;
}

/* @event may be NULL. */
static bool read_number(const struct trace_set *set, const struct event *event, const char *name,
			uint64_t *number)
{
	struct number_sink wanted = { { take_number, take_nothing }, .name = name };

	if (event)
		event_fields(set, event, &wanted.sink);
	*number = wanted.number;
	return wanted.found;
}

static bool read_address(const struct lock_search *search, const struct event *entry,
			 uint64_t *address)
{
	return entry && read_number(search->set, entry,
				    function_of(search->locks, entry->function)->argument, address);
}

static bool may_change_hands(const struct event_search *search, const struct visit *visit)
{
	const struct lock_search *locking = CONTAINER_OF(search, const struct lock_search, search);

	return !job_cancelled(locking->job) &&
	       (visit->summary->gaps ||
		name_filters_meet(&locking->locks->names, &visit->summary->names));
}

static bool changes_hands(const struct event_search *search, const struct event *event)
{
	const struct locks *locks = CONTAINER_OF(search, const struct lock_search, search)->locks;

	return event->kind == EVENT_LOST ||
	       (event_bounds_call(event) &&
		function_of(locks, event->function)->effects &
			(event->kind == EVENT_ENTER ? LOCK_RELEASES : LOCK_TAKES));
}

/* An address means the same lock only within a process. */
static bool share_memory(const struct catalog *catalog, uint32_t one, uint32_t other)
{
	const struct task *first = catalog_task(catalog, one),
			  *second = catalog_task(catalog, other);

	return first->key.machine == second->key.machine && first->pid == second->pid;
}

/* Settles the later waits for the lock that the event at @ordinal takes or releases. */
static void settle_waits(struct lock_search *search, uint64_t ordinal)
{
	const struct event *event = event_at(&search->reader, ordinal);
	const bool is_gap = event->kind == EVENT_LOST, takes = event->kind == EVENT_EXIT;
	const uint32_t effects = is_gap ? 0 : function_of(search->locks, event->function)->effects;
	const uint64_t entry = takes ? find_partner(&search->other, ordinal) : ordinal;
	uint64_t address = 0, result;

	if (!is_gap && !read_address(search, event_at(&search->other, entry), &address))
		return;

	const bool has_result = takes && read_number(search->set, event, "retval", &result);

	if (has_result && (uint32_t)result && !(effects & LOCK_RELEASES))
		return;
	for (size_t i = 0; i < search->locks->waits.count; i++) {
		struct lock_wait *wait = &search->locks->waits.items[i];

		if (wait->is_settled || wait->call.entry <= ordinal ||
		    (!is_gap &&
		     (wait->address != address ||
		      !share_memory(search->set->catalog, event->task, wait->call.task))))
			continue;
		wait->is_settled = true;
		if (!takes || event->task == wait->call.task ||
		    (effects & LOCK_MAY_FAIL && !has_result) ||
		    effects & function_of(search->locks, wait->call.function)->effects &
			    LOCK_SHARED)
			continue;
		wait->holder = event->task;
		wait->holder_comm = event->comm;
		wait->taken_at = entry;
		wait->taken_depth = event->depth;
	}
}

/* One pass backward serves all the waits. It skips to the latest that is not settled. */
static void find_holders(struct lock_search *search)
{
	for (uint64_t before = ORDINAL_NONE;;) {
		uint64_t latest = 0;

		for (size_t i = 0; i < search->locks->waits.count; i++) {
			if (!search->locks->waits.items[i].is_settled)
				latest = MAX(latest, search->locks->waits.items[i].call.entry);
		}
		before = find_event(&search->reader, &search->search, 0, MIN(before, latest), true);
		if (before == ORDINAL_NONE)
			return;
		settle_waits(search, before);
	}
}

/* A recording may leave calls out, so that a release went unseen. One during the wait is proof. */
static bool confirm_holder(struct lock_search *search, struct lock_wait *wait)
{
	struct event_search own = search->search;
	uint64_t at = wait->call.entry, address;
	bool is_confirmed = wait->call.end == ORDINAL_NONE;

	search->search.task = wait->holder;
	search->search.task_only = true;
	wait->released = timed_call_end(&wait->call);
	while ((at = find_event(&search->reader, &search->search, at + 1, wait->call.end, false)) !=
	       ORDINAL_NONE) {
		const struct event *event = event_at(&search->reader, at);

		if (event->kind == EVENT_ENTER &&
		    (!read_address(search, event, &address) || address == wait->address)) {
			wait->released = event->time;
			is_confirmed = true;
			break;
		}
	}
	search->search = own;
	return is_confirmed;
}

bool locks_resolve(struct locks *locks, struct index *index, struct job *job)
{
	struct lock_search search = {
		.search = { .possible = may_change_hands, .matches = changes_hands },
		.locks = locks,
		.set = index_set(index),
		.job = job,
		.reader.index = index,
		.other.index = index,
	};
	size_t kept = 0;

	keep_longest(locks);
	for (size_t i = 0; i < locks->waits.count; i++) {
		struct lock_wait *wait = &locks->waits.items[i];

		wait->has_address = read_address(
			&search, event_at(&search.reader, wait->call.entry), &wait->address);
		wait->is_settled = !wait->has_address;
	}
	find_holders(&search);
	for (size_t i = 0; i < locks->waits.count; i++) {
		struct lock_wait wait = locks->waits.items[i];

		if (wait.holder != TASK_NONE && !confirm_holder(&search, &wait))
			wait.holder = TASK_NONE;
		if (wait.holder != TASK_NONE) {
			find_stack(&search.reader, wait.holder, wait.call.entry, &wait.stack);
			stack_keep_real_calls(&wait.stack);
		}
		if (wait.holder != TASK_NONE || wait.has_slept)
			locks->waits.items[kept++] = wait;
	}
	locks->waits.count = kept;
	event_reader_release(&search.reader);
	event_reader_release(&search.other);
	return !job_cancelled(job);
}
