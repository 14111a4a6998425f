/* What stays the same of a recording's streams while it grows. */
#include <xxhash.h>

#include "loaders/uftrace/parse.h"
#include "loaders/uftrace/recording.h"

static uint64_t hash_string(const char *string, uint64_t seed)
{
	return XXH3_64bits_withSeed(string, strlen(string), seed);
}

static uint64_t size_of_map(const struct folder *folder, const struct uftrace_session *session)
{
	char *name = xasprintf("sid-%s.map", session->id);
	const struct input *input = uftrace_folder_find(folder, name);

	free(name);
	return input ? input->size + 1 : 0;
}

/* Of the programs and libraries that the thread @tid has run up to the time @until. */
static uint64_t hash_scopes(const struct recording *recording, int32_t tid, int64_t until)
{
	uint64_t hash = (uint64_t)uftrace_process_of(&recording->sessions, tid);

	for (int64_t time = 0;;) {
		const struct scope scope = uftrace_scope_at(&recording->sessions, tid, time);
		const uint64_t words[] = { (uint64_t)time, scope.library_count,
					   size_of_map(&recording->folder, scope.session),
					   hash_string(scope.session->id, scope.session->comm) };

		hash = XXH3_64bits_withSeed(words, sizeof(words), hash);
		if (scope.until > until || scope.until <= time)
			return hash;
		time = scope.until;
	}
}

uint64_t uftrace_hash_metadata(const struct recording *recording)
{
	uint64_t hash = recording->folder.is_unfinished;

	for (size_t i = 0; i < recording->folder.files.count; i++) {
		const struct folder_file *file = &recording->folder.files.items[i];
		const char *extension = strrchr(file->name, '.');

		if ((!extension || strcmp(extension, ".dat") != 0) &&
		    !after_prefix(file->name, "sid-") && strcmp(file->name, "task.txt") != 0)
			hash = hash_string(file->name, hash + file->input->size);
	}
	return hash;
}

struct stream_identity uftrace_identify_stream(struct trace *trace, uint32_t number, int64_t until)
{
	const struct recording *recording = recording_of(trace);
	const struct uftrace_stream *stream = &recording->streams.items[number];
	uint64_t basis = recording->info.big_endian;

	if (stream->kind == &uftrace_call_streams)
		basis += hash_scopes(recording, stream->number, until);
	else if (stream->kind != &uftrace_perf_streams || !recording->folder.is_unfinished)
		basis += recording->tasks.count * HASH_SPREAD; /* other threads' are left out */
	return (struct stream_identity){ hash_string(uftrace_base_name(stream->input->path), 0),
					 basis ^ recording->metadata_hash };
}
