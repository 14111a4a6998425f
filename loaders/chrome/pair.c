/* Gives each B event its E, in time order. */
#include "lib/i18n.h"
#include "loaders/chrome/prepare.h"

/* How many open slices an E looks past for one of its name. */
#define SEARCH_DEPTH 256

struct open_begin {
	struct chrome_record record;
	char *copy; /* what its excerpt points at, if that is a copy */
};

struct begin_stack {
	ARRAY(struct open_begin) open;
	int64_t latest;	  /* the time of the thread's last B or E */
	uint64_t refused; /* B events past the limit, whose E events are still to come */
};

struct pairer {
	struct preparation *preparation;
	struct begin_stack *stacks; /* by thread */
	size_t bytes;		    /* that the open slices hold */
	uint64_t lone_ends;
};

static size_t bytes_held(const struct chrome_record *record)
{
	return sizeof(struct open_begin) + (record->excerpt.bytes ? record->excerpt.size : 0);
}

static void open_slice(struct pairer *pairer, struct begin_stack *stack,
		       struct chrome_record *begin)
{
	const struct trace *trace = &pairer->preparation->chrome->trace;

	if (stack->refused || pairer->bytes + bytes_held(begin) > LIMIT_CHROME_OPEN_BYTES) {
		if (!stack->refused++)
			catalog_warn(trace->catalog,
				     _("%s: the B events that are open at once take more than the "
				       "limit of %d MiB; further ones are shown as instants"),
				     trace->path, LIMIT_CHROME_OPEN_BYTES >> 20);
		begin->phase = 'i';
		preparation_add_whole(pairer->preparation, begin);
		return;
	}
	begin->level = (uint32_t)stack->open.count;
	pairer->bytes += bytes_held(begin);

	struct open_begin *open = ARRAY_ADD(&stack->open);

	*open = (struct open_begin){ .record = *begin };
	if (begin->excerpt.bytes)
		open->record.excerpt.bytes = open->copy =
			xmemdup(begin->excerpt.bytes, begin->excerpt.size);
}

/* Sends on the slice at @place of @stack. */
static void close_slice(struct pairer *pairer, struct begin_stack *stack, size_t place, int64_t end)
{
	struct open_begin *open = &stack->open.items[place];

	open->record.end = end;
	preparation_add_whole(pairer->preparation, &open->record);
	pairer->bytes -= bytes_held(&open->record);
	free(open->copy);
	memmove(open, open + 1, (--stack->open.count - place) * sizeof(*open));
}

/*
 * The place of the slice that @end closes, or SIZE_MAX: the innermost of its name, or else the
 * innermost of all, unless its own B may have been lost.
 */
static size_t find_begin(const struct begin_stack *stack, const struct chrome_record *end)
{
	const size_t count = stack->open.count;

	for (size_t at = count; end->name && at && count - at < SEARCH_DEPTH; at--) {
		if (stack->open.items[at - 1].record.name == end->name)
			return at - 1;
	}
	return count && stack->open.items[count - 1].record.gaps == end->gaps ? count - 1
									      : SIZE_MAX;
}

/* Without names, no E can be trusted to be that of a B before a damaged place. */
static void cut_at_damage(struct pairer *pairer, struct begin_stack *stack,
			  const struct chrome_record *next)
{
	if (!stack->open.count || stack->open.items[0].record.gaps == next->gaps ||
	    !pairer->preparation->threads.all.items[next->thread].has_nameless_ends)
		return;
	while (stack->open.count) {
		stack->open.items[stack->open.count - 1].record.is_cut = true;
		close_slice(pairer, stack, stack->open.count - 1, stack->latest);
	}
}

static void take_half(struct pairer *pairer, struct chrome_record *record)
{
	struct begin_stack *stack = &pairer->stacks[record->thread];
	size_t place;

	cut_at_damage(pairer, stack, record);
	stack->latest = record->time;
	if (record->phase == 'B') {
		open_slice(pairer, stack, record);
	} else if (stack->refused) {
		stack->refused--;
	} else if ((place = find_begin(stack, record)) == SIZE_MAX) {
		pairer->lone_ends++;
	} else {
		stack->open.items[place].record.exit = record->excerpt;
		close_slice(pairer, stack, place, record->time);
	}
}

void chrome_pair(struct preparation *preparation)
{
	const size_t threads = preparation->threads.all.count;
	struct pairer pairer = { preparation, xcalloc(threads + 1, sizeof(*pairer.stacks)), 0, 0 };
	struct sorter_record sorted;
	struct chrome_record record;

	while (preparation_next(preparation, preparation->halves, &sorted)) {
		chrome_record_decode(sorted.payload, sorted_time(&sorted), &record);
		take_half(&pairer, &record);
	}
	for (struct begin_stack *stack = pairer.stacks; stack < pairer.stacks + threads; stack++) {
		while (stack->open.count)
			close_slice(&pairer, stack, stack->open.count - 1, NEVER_ENDS);
		free(stack->open.items);
	}
	free(pairer.stacks);
	chrome_add_count(preparation->chrome, "lone_ends", pairer.lone_ends);
}
