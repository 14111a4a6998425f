/*
 * The checkpoints are a file of their own beside the index, with the same header and records. Each
 * record is what api_state_save() wrote before the first event of some slice, as one zstd frame.
 * The root lists them in order, as that event's ordinal and the record's key.
 */
#include "index/analysis/state_fold.h"

#include <inttypes.h>
#include <zstd.h>

#include "index/decode/merge.h"
#include "index/query/event_reader.h"
#include "index/store/tree.h"
#include "lib/bisect.h"
#include "lib/decompress.h"
#include "lib/i18n.h"

#define CHECKPOINT_VERSION 2
#define COMPRESSION_LEVEL 1
/* Checkpoints lie this far apart, or further where they would take more than so much disk. */
#define LEAST_SLICES_APART 8
#define LEAST_EVENTS_PER_BYTE 2

struct checkpoint {
	uint64_t ordinal;
	struct store_key key;
};

struct state_fold {
	struct event_reader reader;
	const struct trace_set *set;
	struct api_state *state; /* NULL until the first move */
	uint64_t next;		 /* the event that is not applied yet */

	char *name;
	uint64_t identity, least_events_apart;
	struct index_file *file; /* or NULL */
	bool is_draft;		 /* the file is not published, and so can grow */
	ARRAY(struct checkpoint) checkpoints;
};

struct error *state_check_traces(const struct trace_set *set)
{
	for (uint32_t i = 0; i < set->count; i++) {
		if (set->members[i].trace->loader->model)
			return NULL;
	}
	return error_new(_("%s: has no graphics calls, and so no graphics state"),
			 set->members[0].trace->path);
}

static void drop_checkpoints(struct state_fold *fold)
{
	index_file_close(fold->file);
	fold->file = NULL;
	fold->is_draft = false;
	fold->checkpoints.count = 0;
}

static void open_checkpoints(struct state_fold *fold)
{
	struct store_key key;

	if (!(fold->file = index_file_open(fold->name, fold->identity, &key)))
		return;

	struct block *block = fold->file->store.get(&fold->file->store, key);
	struct reader root = reader_of(block ? block->data : NULL, block ? block->size : 0, false);

	for (uint64_t last = 0; reader_left(&root);) {
		struct checkpoint *checkpoint = ARRAY_ADD(&fold->checkpoints);

		checkpoint->ordinal = reader_varint(&root);
		checkpoint->key = store_key_decode(&root);
		root.failed |= checkpoint->ordinal <= last;
		last = checkpoint->ordinal;
	}
	if (root.failed)
		drop_checkpoints(fold);
	block_unref(block);
}

struct state_fold *state_fold_open(struct index *index)
{
	struct state_fold *fold = xcalloc(1, sizeof(*fold));
	const struct trace_set *set = fold->set = index_set(index);
	char *index_name = tree_file_name(set);

	fold->reader.index = index;
	event_reader_bypass_cache(&fold->reader);
	fold->name = xasprintf("state-%s", index_name);
	fold->identity = tree_identity(set) + CHECKPOINT_VERSION;
	for (uint32_t i = 0; i < set->count; i++) {
		const struct api_model *model = set->members[i].trace->loader->model;

		fold->identity = fold->identity * HASH_SPREAD + (model ? model->version : 0);
	}
	fold->least_events_apart = (uint64_t)LEAST_SLICES_APART * slice_base_events();
	free(index_name);
	return fold;
}

void state_fold_save(struct state_fold *fold)
{
	struct text root = { 0 };

	if (!fold->is_draft || fold->set->has_pipe)
		return;
	for (size_t i = 0; i < fold->checkpoints.count; i++) {
		text_varint(&root, fold->checkpoints.items[i].ordinal);
		store_key_encode(fold->checkpoints.items[i].key, &root);
	}
	fold->is_draft = !index_file_publish(
		fold->file, fold->identity,
		fold->file->store.put(&fold->file->store, root.data, root.length));
	text_free(&root);
}

void state_fold_close(struct state_fold *fold)
{
	if (!fold)
		return;
	state_fold_save(fold);
	drop_checkpoints(fold);
	event_reader_free(&fold->reader);
	api_state_free(fold->state);
	free(fold->checkpoints.items);
	free(fold->name);
	free(fold);
}

struct index *state_fold_index(const struct state_fold *fold)
{
	return fold->reader.index;
}

struct api_state *state_fold_state(struct state_fold *fold)
{
	return fold->state;
}

const struct event *state_fold_event(struct state_fold *fold)
{
	return event_at(&fold->reader, fold->next);
}

/* A published file never changes, so one that must grow is copied first. */
static void start_draft(struct state_fold *fold)
{
	struct index_file *draft = index_file_create(fold->name);
	size_t kept = 0;

	for (size_t i = 0; i < fold->checkpoints.count; i++) {
		const struct checkpoint old = fold->checkpoints.items[i];
		struct block *block = fold->file->store.get(&fold->file->store, old.key);

		if (block)
			fold->checkpoints.items[kept++] =
				(struct checkpoint){ old.ordinal,
						     draft->store.put(&draft->store, block->data,
								      block->size) };
		block_unref(block);
	}
	index_file_close(fold->file);
	fold->file = draft;
	fold->is_draft = true;
	fold->checkpoints.count = kept;
}

static void add_checkpoint_if_due(struct state_fold *fold)
{
	const size_t count = fold->checkpoints.count;
	const struct checkpoint last =
		count ? fold->checkpoints.items[count - 1] : (struct checkpoint){ 0 };
	struct text bytes = { 0 };

	if (fold->next <
	    last.ordinal + MAX(fold->least_events_apart, last.key.size * LEAST_EVENTS_PER_BYTE))
		return;
	if (!fold->is_draft)
		start_draft(fold);
	api_state_save(fold->state, &bytes);

	const size_t room = ZSTD_compressBound(bytes.length);
	void *packed = xmalloc(room);
	const size_t size =
		ZSTD_compress(packed, room, bytes.data, bytes.length, COMPRESSION_LEVEL);

	if (!ZSTD_isError(size))
		*ARRAY_ADD(&fold->checkpoints) =
			(struct checkpoint){ fold->next, fold->file->store.put(&fold->file->store,
									       packed, size) };
	free(packed);
	text_free(&bytes);
}

/* Returns NULL if the record is damaged. */
static struct api_state *load_checkpoint(struct state_fold *fold, struct store_key key)
{
	struct block *block = fold->file->store.get(&fold->file->store, key);
	const uint64_t size =
		block ? ZSTD_getFrameContentSize(block->data, block->size) : UINT64_MAX;
	struct api_state *state = NULL;

	if (size <= 2 * (uint64_t)LIMIT_STATE_BYTES) {
		void *bytes = xmalloc(size + 1);
		struct reader saved = reader_of(bytes, size, false);

		if (decompress(COMPRESSION_ZSTD, block->data, block->size, bytes, size))
			state = api_state_load(&saved);
		free(bytes);
	}
	block_unref(block);
	return state;
}

/* Goes to the nearest known state that is not after @ordinal. */
static void rewind_to(struct state_fold *fold, uint64_t ordinal)
{
	if (!fold->file)
		open_checkpoints(fold);

	const struct checkpoint *checkpoints = fold->checkpoints.items;
	const size_t before =
		BISECT(at, fold->checkpoints.count, checkpoints[at].ordinal <= ordinal);
	const uint64_t start = before ? checkpoints[before - 1].ordinal : 0;

	if (fold->state && fold->next >= start && fold->next <= ordinal)
		return;
	api_state_free(fold->state);
	fold->state = NULL;
	fold->next = start;
	if (before)
		fold->state = load_checkpoint(fold, checkpoints[before - 1].key);
	if (before && !fold->state) {
		index_file_discard(fold->file);
		drop_checkpoints(fold);
		fold->next = 0;
	}
	if (!fold->state)
		fold->state = api_state_new();
}

/* Applies the event at `next`, and sets *@stop if the observer says so. */
static struct error *apply_event(struct state_fold *fold, const struct event *event,
				 struct state_observer *observer, bool *stop)
{
	struct api_state *state = fold->state;
	struct trace *trace = event_trace(fold->set, event);
	const uint64_t number = event_number(fold->set, event, fold->next);

	if (!trace)
		return error_new(
			_("%s: the state is unknown, since some calls can no longer be read"),
			fold->set->members[0].trace->path);
	if (state->bytes > LIMIT_STATE_BYTES)
		return error_new(_("%s: from #%" PRIu64
				   " on the state is unknown, since the objects "
				   "that are alive take more than %d MiB"),
				 trace->path, number, LIMIT_STATE_BYTES >> 20);
	state->now = (struct api_moment){ fold->next++, number };
	if (trace->loader->model)
		trace->loader->model->apply(trace, event, state);
	*stop = observer && !observer->observe(observer, state);
	api_state_settle(state);
	return NULL;
}

struct error *state_fold_observe(struct state_fold *fold, uint64_t end,
				 struct state_observer *observer, struct job *job)
{
	const uint64_t start = fold->next;
	struct error *error = NULL;
	bool stop = false;

	end = MIN(end, index_progress(fold->reader.index).events);
	fold->state->observed = observer;
	while (fold->next < end && !error && !stop && !job_cancelled(job)) {
		const struct event *event = event_at(&fold->reader, fold->next);
		const struct slice *slice = fold->reader.slice;

		if (!event)
			break;
		if (fold->next == slice->first)
			add_checkpoint_if_due(fold);
		for (const uint64_t last = MIN(end, slice->first + slice->events.count);
		     fold->next < last && !error && !stop; event++)
			error = apply_event(fold, event, observer, &stop);
		if (job)
			job->percent = (uint32_t)((fold->next - start) * 100 / (end - start));
	}
	return error;
}

struct error *state_fold_seek(struct state_fold *fold, uint64_t ordinal, struct job *job)
{
	rewind_to(fold, ordinal);
	return state_fold_observe(fold, ordinal, NULL, job);
}
