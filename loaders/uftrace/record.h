/*
 * A record of TID.dat: a 64-bit time, then a 64-bit word that holds, from its lowest bit, the type
 * (2 bits), whether a payload follows (1), a magic number (3), the depth (10) and the address (48).
 */
#pragma once

#include "lib/reader.h"

#define RECORD_BYTES 16
#define RECORD_ALIGNMENT 8
#define RECORD_MAGIC 5
#define DEPTH_MODULUS 1024

enum record_type {
	RECORD_ENTRY,
	RECORD_EXIT,
	RECORD_LOST,  /* the address is the number of records dropped, and the time is 0 */
	RECORD_EVENT, /* the address is the event's id */
};

struct uftrace_record {
	int64_t time;
	uint64_t word;
};

static inline struct uftrace_record record_at(const uint8_t *at, bool big_endian)
{
	return (struct uftrace_record){ (int64_t)load_u64(at, big_endian),
					load_u64(at + 8, big_endian) };
}

static inline enum record_type record_type(struct uftrace_record record)
{
	return (enum record_type)(record.word & 3);
}

static inline bool record_is_call(struct uftrace_record record)
{
	return record_type(record) <= RECORD_EXIT;
}

static inline bool record_has_payload(struct uftrace_record record)
{
	return record.word & 4;
}

static inline bool record_has_magic(struct uftrace_record record)
{
	return (record.word >> 3 & 7) == RECORD_MAGIC;
}

static inline uint32_t record_depth(struct uftrace_record record)
{
	return record.word >> 6 & (DEPTH_MODULUS - 1);
}

/* Whether it is an entry or exit with its magic and that @depth, in one comparison. */
static inline bool record_is_call_at(struct uftrace_record record, uint64_t depth)
{
	return (record.word & 0xfffa) == (depth << 6 | RECORD_MAGIC << 3);
}

static inline uint64_t record_address(struct uftrace_record record)
{
	return record.word >> 16;
}

static inline bool record_is_sound(struct uftrace_record record)
{
	return record_has_magic(record) && (record.time > 0 || record_type(record) == RECORD_LOST);
}
