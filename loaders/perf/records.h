/* Reads the records of one part of a recording in the order of the file, compressed or not. */
#pragma once

#include <zstd.h>

#include "loaders/perf/perf.h"

#define RECORD_HEADER_BYTES 8

enum perf_record_type {
	RECORD_DAMAGE, /* in no file: it stands for bytes that could not be read, and has no body */
	RECORD_MMAP = 1,
	RECORD_LOST = 2,
	RECORD_COMM = 3,
	RECORD_EXIT = 4,
	RECORD_THROTTLE = 5,
	RECORD_FORK = 7,
	RECORD_SAMPLE = 9,
	RECORD_MMAP2 = 10,
	RECORD_LOST_SAMPLES = 13,
	RECORD_SWITCH = 14,
	RECORD_CPU_SWITCH = 15,
	RECORD_LAST_OF_KERNEL = 22,
	RECORD_ATTRIBUTE = 64,
	RECORD_TRACING_DATA = 66,
	RECORD_BUILD_ID = 67,
	RECORD_ROUND_END = 68,
	RECORD_HARDWARE_TRACE = 71,
	RECORD_EVENT_UPDATE = 78,
	RECORD_FEATURE = 80,
	RECORD_COMPRESSED = 81,
	RECORD_START_UP_END = 82,
	RECORD_COMPRESSED2 = 83,
};

struct perf_record {
	uint32_t type;
	uint16_t misc;
	/* The header, and then the body. They last until the next record is read. */
	const uint8_t *bytes;
	uint32_t size;
	uint64_t offset; /* in the file; of a compressed record, that of the one that held it */
};

struct record_window {
	struct text bytes;
	size_t at;
};

/* Set the first three; zero is right for the rest. */
struct record_reader {
	const struct perf_file *file;
	struct perf_part part; /* `start` moves on as bytes are read */
	bool is_quiet;	       /* damage is not reported */
	/* Private. */
	struct record_window packed, unpacked;
	ZSTD_DStream *zstd;
	ZSTD_inBuffer zstd_input;
	uint64_t zstd_offset;
	bool zstd_has_more, zstd_failed;
};

/* The slow half of perf_record_next(). */
bool perf_record_find_next(struct record_reader *reader, struct perf_record *record);
void perf_record_reader_free(struct record_reader *reader);

/* The record whose header is at @bytes. */
static inline struct perf_record perf_record_at(const uint8_t *bytes, bool big_endian)
{
	return (struct perf_record){ load_u32(bytes, big_endian), load_u16(bytes + 4, big_endian),
				     bytes, load_u16(bytes + 6, big_endian), OFFSET_NONE };
}

/* Returns false after the last record. Damage is reported, and given as a RECORD_DAMAGE. */
static ALWAYS_INLINE bool perf_record_next(struct record_reader *reader, struct perf_record *record)
{
	struct record_window *window = &reader->packed;
	const size_t left = window->bytes.length - window->at;

	if (LIKELY(left >= RECORD_HEADER_BYTES && !reader->zstd)) {
		*record = perf_record_at((const uint8_t *)window->bytes.data + window->at,
					 reader->file->big_endian);
		if (LIKELY(record->type == RECORD_SAMPLE && record->size >= RECORD_HEADER_BYTES &&
			   record->size <= left)) {
			record->offset = reader->part.start - left;
			window->at += record->size;
			return true;
		}
	}

	struct perf_record found; /* so that the caller's can stay in registers */
	const bool has_more = perf_record_find_next(reader, &found);

	if (has_more)
		*record = found;
	return has_more;
}

static inline struct reader perf_record_body(const struct perf_file *file,
					     const struct perf_record *record)
{
	return reader_of(record->bytes + RECORD_HEADER_BYTES, record->size - RECORD_HEADER_BYTES,
			 file->big_endian);
}
