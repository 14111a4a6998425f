/* Joining files into streams: rotation chunks, ring files and overlapping snapshots. */
#include <inttypes.h>
#include <xxhash.h>

#include "lib/bisect.h"
#include "lib/i18n.h"
#include "loaders/ctf/trace.h"

/* A packet that stands for its whole file, or for the bytes `start` to `end` of it. */
struct stream_part {
	struct ctf_file file;
	struct ctf_packet packet;
	uint64_t start, end;
};

struct parts {
	ARRAY(struct stream_part) all;
};

static int compare_numbers(uint64_t a, uint64_t b)
{
	return COMPARE(a, b);
}

static int compare_sources(const void *left, const void *right)
{
	const struct ctf_metadata *a = ((const struct ctf_source *)left)->metadata;
	const struct ctf_metadata *b = ((const struct ctf_source *)right)->metadata;

	return compare_numbers(b->has_uuid, a->has_uuid)
		       ?: memcmp(a->uuid, b->uuid, CTF_UUID_BYTES)
		       ?: strcmp(a->uid ?: "", b->uid ?: "") ?: strcmp(a->path, b->path);
}

/* Without both of these, nothing tells how the packets of two files would fit together. */
static bool can_join(const struct ctf_packet *packet)
{
	return ctf_packet_has(packet, CTF_ROLE_STREAM_ID) && ctf_packet_has(packet, CTF_ROLE_TIME);
}

static int compare_streams(const struct ctf_packet *a, const struct ctf_packet *b)
{
	return compare_numbers(a->class->id, b->class->id)
		       ?: compare_numbers(a->stream_id, b->stream_id);
}

static int compare_turns(const struct ctf_packet *a, const struct ctf_packet *b)
{
	return compare_numbers(a->begin, b->begin) ?: compare_numbers(a->sequence, b->sequence);
}

static int compare_places(const struct stream_part *a, const struct stream_part *b)
{
	return strverscmp(a->file.data->path, b->file.data->path)
		       ?: compare_numbers(a->start, b->start);
}

static int compare_files(const void *left, const void *right)
{
	const struct stream_part *a = left, *b = right;

	return compare_streams(&a->packet, &b->packet)
		       ?: compare_numbers(can_join(&a->packet), can_join(&b->packet))
		       ?: (can_join(&a->packet) ? compare_turns(&a->packet, &b->packet) : 0)
		       ?: compare_places(a, b);
}

static int compare_copies(const struct ctf_packet *a, const struct ctf_packet *b)
{
	return compare_turns(a, b) ?: compare_numbers(a->end, b->end)
				   ?: compare_numbers(a->size, b->size);
}

/* Of two copies of a packet, a whole one comes first. */
static int compare_packets(const void *left, const void *right)
{
	const struct stream_part *a = left, *b = right;

	return compare_copies(&a->packet, &b->packet)
		       ?: compare_numbers(a->packet.is_cut, b->packet.is_cut) ?: compare_places(a, b);
}

static struct ctf_scan scan_of(const struct stream_part *file, uint64_t offset)
{
	return (struct ctf_scan){ .metadata = file->packet.class->metadata,
				  .input = file->file.data,
				  .offset = offset,
				  .end = file->end };
}

static bool overlaps(const struct stream_part *file, const struct stream_part *next)
{
	const uint64_t indexed = ctf_index_find(file->packet.class, &file->file, INT64_MAX);
	struct ctf_scan scan = scan_of(file, indexed == CTF_NO_OFFSET ? 0 : indexed);

	while (ctf_scan_next(&scan)) {
		if (compare_turns(&scan.packet, &next->packet) >= 0)
			return true;
	}
	return false;
}

static void add_extent(struct ctf_trace *trace, struct ctf_stream *stream,
		       const struct stream_part *part)
{
	struct ctf_extent *last =
		stream->extents.count ? &stream->extents.items[stream->extents.count - 1] : NULL;
	const uint64_t before = last ? last->bytes_before + last->end - last->start : 0;

	trace->base.stream_bytes += part->end - part->start;
	if (last && last->file.data == part->file.data && last->end == part->start)
		last->end = part->end;
	else
		*ARRAY_ADD(&stream->extents) = (struct ctf_extent){ .file = part->file,
								    .start = part->start,
								    .end = part->end,
								    .begin = part->packet.begin,
								    .bytes_before = before };
}

/* Damaged bytes stay with the packet before them, so that reading the stream meets them. */
static void list_packets(const struct stream_part *file, struct parts *packets)
{
	struct ctf_scan scan = scan_of(file, 0);

	for (bool is_first = true; ctf_scan_next(&scan); is_first = false) {
		if (!is_first)
			packets->all.items[packets->all.count - 1].end = scan.packet.offset;
		*ARRAY_ADD(&packets->all) =
			(struct stream_part){ file->file, scan.packet,
					      is_first ? 0 : scan.packet.offset, file->end };
	}
}

static void interleave(struct ctf_trace *trace, struct ctf_stream *stream,
		       const struct stream_part *files, size_t count)
{
	struct parts packets = { 0 };
	const struct stream_part *kept = NULL;

	for (size_t i = 0; i < count; i++)
		list_packets(&files[i], &packets);
	sort_items(packets.all.items, packets.all.count, sizeof(struct stream_part),
		   compare_packets);
	for (size_t i = 0; i < packets.all.count; i++) {
		const struct stream_part *part = &packets.all.items[i];

		if (kept && kept->file.data != part->file.data &&
		    !compare_copies(&kept->packet, &part->packet))
			continue;
		add_extent(trace, stream, part);
		kept = part;
	}
	free(packets.all.items);
}

/* Whether @file's packet number @index, if all are of one size, was written before its first. */
static bool is_older(const struct stream_part *file, uint64_t index, struct ctf_packet *packet)
{
	const struct ctf_packet *const first = &file->packet;

	return ctf_peek_packet(first->class->metadata, file->file.data, index * first->size,
			       packet) &&
	       packet->size == first->size && packet->begin < first->begin &&
	       packet->end <= first->begin && packet->sequence <= first->sequence;
}

/* A ring buffer that was dumped from memory has its newest packets first, and then its oldest. */
static void add_file(struct ctf_trace *trace, struct ctf_stream *stream,
		     const struct stream_part *file)
{
	const uint64_t size = file->packet.size, count = file->end / size;
	struct stream_part newer = *file, older = *file;

	/* A narrow clock may have wrapped, and a packet that was never closed has no end. */
	if (count > 1 && !file->packet.offset && !file->file.index &&
	    file->packet.begin_bits == 64 && is_older(file, count - 1, &older.packet) &&
	    (older.packet.begin || older.packet.end)) {
		const uint64_t oldest = BISECT(at, count - 1, !is_older(file, at, &older.packet));

		if (is_older(file, oldest, &older.packet)) {
			older.start = newer.end = oldest * size;
			add_extent(trace, stream, &older);
		}
	}
	add_extent(trace, stream, &newer);
}

/* A rotation moves the files, and so does not let their paths name a stream. */
static uint64_t name_stream(const struct stream_part *first)
{
	const struct ctf_packet *const packet = &first->packet;
	const struct ctf_metadata *const metadata = packet->class->metadata;
	const char *const path = first->file.data->path;
	const uint64_t ids[] = { packet->class->id, packet->stream_id,
				 ctf_metadata_identity(metadata) };

	return ids[2] && can_join(packet) ? XXH3_64bits(ids, sizeof(ids))
					  : XXH3_64bits(path, strlen(path));
}

static void add_stream(struct ctf_trace *trace, const struct stream_part *files, size_t count)
{
	struct ctf_stream stream = { .class = files->packet.class,
				     .name = name_stream(files),
				     .cpu = files->packet.cpu,
				     .has_begin_times = files->packet.begin_bits == 64 };

	/* Only files that overlap need to be taken apart. */
	for (size_t first = 0, last = 0; first < count; first = ++last) {
		for (size_t i = first; i <= last; i++) {
			while (last + 1 < count && overlaps(&files[i], &files[last + 1]))
				last++;
		}
		if (last > first)
			interleave(trace, &stream, &files[first], last - first + 1);
		else
			add_file(trace, &stream, &files[first]);
	}
	if (stream.extents.count)
		*ARRAY_ADD(&trace->streams) = stream;
}

/* Reads the first sound packet of @part's file. */
static struct error *identify(const struct ctf_metadata *metadata, struct stream_part *part)
{
	struct input *const input = part->file.data;
	struct ctf_window window = { .read_size = CTF_HEAD_READ_SIZE };
	const char *const problem = ctf_read_packet(&window, metadata, input, 0, &part->packet);
	struct ctf_scan scan = { .metadata = metadata, .input = input, .end = input->size };

	ctf_window_close(&window);
	if (!problem)
		return NULL;
	if (!ctf_scan_next(&scan))
		return error_new(_("%s: %s, at byte %" PRIu64), input->path, problem, UINT64_C(0));
	part->packet = scan.packet;
	return NULL;
}

/* Keeps the first unreadable file's error in @first, and reports those of the others. */
static void add_source(struct ctf_trace *trace, const struct ctf_source *source,
		       struct error **first)
{
	struct parts files = { 0 };

	for (size_t i = 0; i < source->files.count; i++) {
		struct stream_part part = { .file = source->files.items[i],
					    .end = source->files.items[i].data->size };
		struct error *error = identify(source->metadata, &part);

		if (error && part.packet.is_cut && trace->base.catalog->is_live) {
			error_free(error);
			continue;
		}
		if (error && *first)
			catalog_damage_error(trace->base.catalog, error);
		else if (error)
			*first = error;
		else
			*ARRAY_ADD(&files.all) = part;
		if (!error && part.packet.is_foreign)
			catalog_warn(
				trace->base.catalog,
				_("%s: has another UUID than the metadata, and may be misread"),
				part.file.data->path);
	}
	sort_items(files.all.items, files.all.count, sizeof(struct stream_part), compare_files);
	for (size_t at = 0, count; at < files.all.count; at += count) {
		const struct stream_part *const file = &files.all.items[at];

		for (count = 1; at + count < files.all.count && can_join(&file->packet) &&
				!compare_streams(&file->packet, &file[count].packet);)
			count++;
		add_stream(trace, file, count);
	}
	free(files.all.items);
}

struct error *ctf_find_streams(struct ctf_trace *trace)
{
	struct error *error = NULL;

	sort_items(trace->sources.items, trace->sources.count, sizeof(struct ctf_source),
		   compare_sources);
	for (size_t i = 0; i < trace->sources.count; i++)
		add_source(trace, &trace->sources.items[i], &error);
	if (error && !trace->streams.count)
		return error;
	if (error)
		catalog_damage_error(trace->base.catalog, error);
	if (trace->streams.count > LIMIT_STREAMS)
		return error_new(_("%s: more streams than the limit of %d"), trace->base.path,
				 LIMIT_STREAMS);
	trace->base.stream_count = (uint32_t)trace->streams.count;
	return NULL;
}

struct stream_identity ctf_identify_stream(struct trace *base, uint32_t number, int64_t until)
{
	const struct ctf_stream *const stream = &ctf_trace_of(base)->streams.items[number];
	const struct ctf_metadata *const metadata = stream->class->metadata;
	const struct ctf_clock *const clock = stream->class->plan->clock;
	const uint64_t words[] = {
		metadata->events.count,
		metadata->streams.count,
		(uint64_t)ctf_time(clock, 0),
		/* Stand-in tasks, and symbols of unknown processes, go by these numbers. */
		stream->cpu == CPU_NONE || stream->thread_name ? number : 0,
		ctf_setting_number(metadata, "vpid") ? 0 : metadata->source,
	};
	uint64_t basis = XXH3_64bits(words, sizeof(words));

	/* A resume point holds the number of its extent. */
	for (size_t i = 0; i < stream->extents.count; i++) {
		const struct ctf_extent *const extent = &stream->extents.items[i];
		const uint64_t place[] = { extent->file.data->inode, extent->start, extent->begin };

		if (i && stream->has_begin_times && ctf_time(clock, extent->begin) > until)
			break;
		basis = XXH3_64bits_withSeed(place, sizeof(place), basis);
	}
	return (struct stream_identity){ stream->name, basis };
}
