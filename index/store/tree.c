#include "index/store/tree.h"

#include <inttypes.h>
#include <xxhash.h>

#include "index/decode/merge.h"

/* Raise it with any change to the records, or to how events are merged, cut or tracked. */
#define INDEX_VERSION 22

struct tree *tree_new(struct index_file *file)
{
	struct tree *tree = xcalloc(1, sizeof(*tree));
	pthread_condattr_t attributes;

	tree->file = file;
	tree->progress.reach = INT64_MIN;
	pthread_mutex_init(&tree->lock, NULL);
	pthread_condattr_init(&attributes);
	pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
	pthread_cond_init(&tree->grown, &attributes);
	pthread_condattr_destroy(&attributes);
	return tree;
}

void tree_free(struct tree *tree)
{
	if (!tree)
		return;
	index_file_close(tree->file);
	free(tree->stream_ids);
	free(tree->streams);
	free(tree->checkpoints.items);
	pthread_mutex_destroy(&tree->lock);
	pthread_cond_destroy(&tree->grown);
	free(tree);
}

static uint64_t take_hash(struct text *text)
{
	const uint64_t hash = XXH3_64bits(text->data, text->length);

	text_free(text);
	return hash;
}

char *tree_file_name(const struct trace_set *set)
{
	struct text key = { 0 };

	for (uint32_t i = 0; i < set->count; i++) {
		const char *path = set->members[i].trace->path;
		char *real = realpath(path, NULL);

		text_printf(&key, "%s%c%" PRId64 "%c", real ? real : path, 0, set->members[i].shift,
			    0);
		free(real);
	}
	if (set->options.frame_end)
		text_string(&key, set->options.frame_end);
	return xasprintf("%016" PRIx64 ".index", take_hash(&key));
}

uint64_t tree_identity(const struct trace_set *set)
{
	struct text key = { 0 };

	text_printf(&key, "%s %d %" PRIu32 " %s", PACKAGE_VERSION, INDEX_VERSION,
		    slice_base_events(), set->options.sysroot ? set->options.sysroot : "");
	if (set->options.frame_end)
		text_printf(&key, "%c%s", 0, set->options.frame_end);
	for (uint32_t i = 0; i < set->count; i++) {
		const struct trace *trace = set->members[i].trace;

		text_printf(&key, " %s %" PRIu32 " %" PRId64, trace->loader->name,
			    trace->loader->version, set->members[i].shift);
	}
	return take_hash(&key);
}

void spine_encode(const struct spine *spine, const struct index_progress *progress,
		  struct text *out)
{
	text_varint(out, spine->slices);
	text_varint(out, progress->events);
	text_varint(out, progress->frames);
	text_signed_varint(out, progress->start);
	text_signed_varint(out, progress->reach);
	for (uint32_t level = 0; level < NODE_LEVELS; level++) {
		for (uint32_t i = 0; i < spine_count(spine, level); i++)
			node_link_encode(&spine->links[level][i], out);
	}
}

/* Queries take it that every ordinal below the total lies in a slice. */
static bool spine_reaches(const struct spine *spine, uint64_t events)
{
	for (uint32_t level = 0; level < NODE_LEVELS; level++) {
		const uint32_t count = spine_count(spine, level);

		if (count)
			return spine->links[level][count - 1].events == events;
	}
	return !events;
}

void spine_decode(struct spine *spine, struct index_progress *progress, struct reader *in)
{
	progress->slices = spine->slices = reader_varint(in);
	progress->events = reader_varint(in);
	progress->frames = reader_varint(in);
	progress->start = reader_signed_varint(in);
	progress->reach = reader_signed_varint(in);
	for (uint32_t level = 0; level < NODE_LEVELS; level++) {
		for (uint32_t i = 0; i < spine_count(spine, level); i++)
			spine->links[level][i] = node_link_decode(in);
	}
	in->failed |= spine->slices >> 48 || !spine_reaches(spine, progress->events);
}

struct stream_row stream_row_decode(struct reader *in)
{
	const uint64_t id = reader_varint(in);

	return (struct stream_row){ id, reader_varint(in) };
}

bool tree_number_streams(struct tree *tree, uint32_t count, struct reader rows,
			 const uint32_t *streams)
{
	uint32_t known = 0;

	tree->stream_ids =
		memset(xcalloc(count + 1, sizeof(uint32_t)), 0xff, count * sizeof(uint32_t));
	tree->streams = xmemdup(tree->stream_ids, (count + 1) * sizeof(uint32_t));
	for (; reader_left(&rows); known++) {
		const uint64_t id = stream_row_decode(&rows).id;

		if (rows.failed || known == count || id >= count || tree->streams[id] != UINT32_MAX)
			return false;
		tree->streams[id] = streams ? streams[known] : known;
		tree->stream_ids[tree->streams[id]] = (uint32_t)id;
	}
	for (uint32_t stream = 0; stream < count; stream++) {
		if (tree->stream_ids[stream] != UINT32_MAX)
			continue;
		if (tree->streams[known] != UINT32_MAX)
			return false;
		tree->streams[known] = stream;
		tree->stream_ids[stream] = known++;
	}
	return true;
}
