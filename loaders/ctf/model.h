/* What a trace's metadata declares. TSDL and CTF 2 both become this. */
#pragma once

#include <stdarg.h>

#include "loaders/catalog.h"

enum ctf_kind {
	/* These hold one number. */
	CTF_INTEGER,
	CTF_BOOLEAN,
	CTF_BITS, /* a bit array, or with labels a bit map */
	CTF_REAL,
	CTF_VARINT,
	/* These hold bytes. */
	CTF_STRING, /* ends at a NUL */
	CTF_TEXT,   /* takes `length` bytes, of which those before a NUL count */
	CTF_BLOB,
	/* These hold other fields. */
	CTF_STRUCT,
	CTF_ARRAY,
	CTF_VARIANT,
	CTF_OPTIONAL,
};

/* In the order in which they are decoded. */
enum ctf_scope {
	CTF_PACKET_HEADER,
	CTF_PACKET_CONTEXT,
	CTF_EVENT_HEADER,
	CTF_COMMON_CONTEXT,
	CTF_SPECIFIC_CONTEXT,
	CTF_PAYLOAD,
	CTF_SCOPE_COUNT,
};

/* What a field of a header means to the decoder. */
enum ctf_role {
	CTF_ROLE_MAGIC,
	CTF_ROLE_UUID,
	CTF_ROLE_STREAM_CLASS,
	CTF_ROLE_STREAM_ID,
	CTF_ROLE_PACKET_SIZE,
	CTF_ROLE_CONTENT_SIZE,
	CTF_ROLE_TIME,
	CTF_ROLE_END_TIME,
	CTF_ROLE_DISCARDED,
	CTF_ROLE_SEQUENCE,
	CTF_ROLE_EVENT_CLASS,
	/* Fields with the roles from here on are shown like any other. */
	CTF_ROLE_CPU,
	CTF_ROLE_COMPRESSION,
	CTF_ROLE_ENCRYPTION,
	CTF_ROLE_CHECKSUM,
	CTF_ROLE_COUNT,
};

#define CTF_ROLE_BIT(role) (1U << (role))
#define CTF_HIDDEN_ROLES (CTF_ROLE_BIT(CTF_ROLE_CPU) - 1)
#define CTF_UUID_BYTES 16
#define CTF2_SEPARATOR '\x1e' /* comes before each fragment of CTF 2 metadata */

enum ctf_order {
	CTF_ORDER_OF_TRACE,
	CTF_ORDER_LITTLE,
	CTF_ORDER_BIG,
};

/* Inclusive. Signed bounds are kept as two's complement. */
struct ctf_range {
	uint64_t low, high;
};

struct ctf_ranges {
	const struct ctf_range *items;
	uint32_t count;
};

static inline bool ctf_ranges_hold(const struct ctf_ranges *ranges, uint64_t value)
{
	for (uint32_t i = 0; i < ranges->count; i++) {
		if (value - ranges->items[i].low <= ranges->items[i].high - ranges->items[i].low)
			return true;
	}
	return false;
}

struct ctf_label {
	const char *name;
	struct ctf_ranges ranges; /* of values; in a bit map, of bit numbers */
};

/* A place in the metadata's text, counted from 1. */
struct ctf_where {
	uint32_t line, column;
};

/* Names the earlier field that gives a length or selects an option. */
struct ctf_path {
	enum {
		CTF_PATH_RELATIVE,
		CTF_PATH_IN_SCOPE,
		CTF_PATH_IN_ENVIRONMENT
	} origin;
	enum ctf_scope scope;
	const char *const *names; /* NULL goes up one structure */
	uint32_t count;
	struct ctf_where where;
};

struct ctf_member {
	const char *name; /* as written */
	const struct ctf_type *type;
	struct ctf_ranges ranges; /* what selects this option; TSDL goes by its name instead */
};

/* Types are shared and never change. */
struct ctf_type {
	enum ctf_kind kind;
	enum ctf_order order;
	uint32_t alignment; /* in bits; of a compound, the least */
	uint32_t roles;
	uint8_t bits, base;
	uint8_t unit; /* the bytes in a code unit of text; 0 for an integer that is no character */
	bool is_signed, is_reversed, has_labels;
	const char *clock;
	const struct ctf_label *labels;
	uint32_t label_count, member_count;
	const struct ctf_member *members; /* an array and an optional have one */
	uint64_t length;		  /* unless there is a path */
	const struct ctf_path *path;
};

/* What stands in for a type after a fault. */
extern const struct ctf_type ctf_no_type;

struct ctf_clock {
	const char *name;
	uint64_t frequency;
	int64_t seconds, cycles; /* from its origin to its zero, as declared */
	bool from_epoch;
	int64_t offset;	      /* the same in nanoseconds */
	bool is_out_of_range; /* that does not fit, and is taken as 0 */
};

struct ctf_setting {
	const char *key;
	const char *text; /* NULL for a number */
	int64_t number;
};

struct ctf_event_class {
	_Atomic(const struct ctf_plan *) plan; /* made on first use */
	const char *name;
	uint64_t id, stream_id;
	bool names_stream;
	bool shares_id; /* another class has its id, so no event of either can be decoded */
	const struct ctf_type *context, *payload;
	struct ctf_where where;
	const struct ctf_stream_class *stream;
	uint32_t number; /* among all that are open: an event's `type` */
};

struct ctf_stream_class {
	uint64_t id;
	const struct ctf_type *packet_context, *event_header, *common_context;
	const char *clock_name;
	struct ctf_where where;
	const struct ctf_metadata *metadata;
	ARRAY(struct ctf_event_class *) by_small_id;
	struct map by_id; /* to one more than the index in the metadata's events */
	uint64_t first_id;
	const struct ctf_stream_plan *plan;
};

struct ctf_metadata {
	const char *path;
	uint8_t version; /* 1 or 2 */
	enum ctf_order order;
	bool has_uuid;
	uint8_t uuid[CTF_UUID_BYTES];
	const char *uid; /* CTF 2's other way to tell traces apart, or NULL */
	const struct ctf_type *packet_header;
	ARRAY(struct ctf_setting) environment;
	ARRAY(struct ctf_clock) clocks;
	ARRAY(struct ctf_stream_class) streams;
	ARRAY(struct ctf_event_class) events;
	struct map streams_by_id, event_names;
	const struct ctf_layout *header_layout;
	uint32_t source; /* its place among the sources, once they are sorted */
	struct arena arena;
};

/* Reads a metadata file's @bytes. Declarations before a fault are kept, and it counts as damage. */
struct error *ctf_metadata_parse(const char *path, const struct block *bytes,
				 struct catalog *catalog, struct ctf_metadata **metadata);

/* Whether a file that starts with these bytes is metadata. */
bool ctf_looks_like_metadata(const uint8_t *bytes, size_t size);

/* The two front ends. They add to @metadata up to the first fault. */
struct error *tsdl_parse(struct ctf_metadata *metadata, const char *text, size_t length,
			 struct catalog *catalog);
struct error *ctf2_parse(struct ctf_metadata *metadata, const char *text, size_t length);

/* Ties the declarations together, once all are there. */
struct error *ctf_metadata_link(struct ctf_metadata *metadata);

/* @metadata may be NULL. */
void ctf_metadata_free(struct ctf_metadata *metadata);

/* "FILE:LINE:COLUMN: " and the message. */
struct error *ctf_error(const struct ctf_metadata *metadata, struct ctf_where where,
			const char *format, ...) PRINTF_LIKE(3, 4) __attribute__((returns_nonnull));

/* The same, for functions that pass their own arguments on. */
struct error *ctf_verror(const struct ctf_metadata *metadata, struct ctf_where where,
			 const char *format, va_list arguments) PRINTF_LIKE(3, 0)
	__attribute__((returns_nonnull));

/* A copy of @count elements of @size bytes that lives as long as @arena. */
void *ctf_keep(struct arena *arena, const void *items, size_t count, size_t size) RETURNS_MEMORY;

/* Whether @bits can be an alignment. */
bool ctf_is_alignment(uint64_t bits);

/* The entry of the environment, or NULL. */
const struct ctf_setting *ctf_setting(const struct ctf_metadata *metadata, const char *key);

/* These return "" and 0 for an entry that is absent or of the other sort. */
const char *ctf_setting_text(const struct ctf_metadata *metadata, const char *key);
int64_t ctf_setting_number(const struct ctf_metadata *metadata, const char *key);

/* Whether LTTng 2.@minor or later recorded the trace. */
bool ctf_is_lttng(const struct ctf_metadata *metadata, int64_t minor);

bool ctf_declares_event(const struct ctf_metadata *metadata, const char *name);

/* These return NULL for an id that is not declared. */
const struct ctf_stream_class *ctf_stream_class(const struct ctf_metadata *metadata, uint64_t id);

static inline struct ctf_event_class *ctf_event_class(const struct ctf_stream_class *stream,
						      uint64_t id)
{
	if (LIKELY(id < stream->by_small_id.count))
		return stream->by_small_id.items[id];

	const uint64_t found = map_get(&stream->by_id, id);

	return found ? &stream->metadata->events.items[found - 1] : NULL;
}

/* A count of @clock's cycles in nanoseconds. Rounds as babeltrace2 does, to show the same times. */
static inline int64_t ctf_cycles_to_nanoseconds(const struct ctf_clock *clock, uint64_t cycles)
{
	if (LIKELY(clock->frequency == 1000000000))
		return (int64_t)cycles;

	const double nanoseconds = 1e9 * (double)cycles / (double)clock->frequency;

	return nanoseconds < 0x1p63 ? (int64_t)nanoseconds : INT64_MAX;
}

/* The time of an event at which @clock, which may be NULL, read @cycles. */
static inline int64_t ctf_time(const struct ctf_clock *clock, uint64_t cycles)
{
	return clock ? clock->offset + ctf_cycles_to_nanoseconds(clock, cycles) : 0;
}
