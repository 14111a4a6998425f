/* Finding packets in a stream file, and reading their headers. */
#pragma once

#include "loaders/ctf/plan.h"

#define CTF_MAGIC 0xc1fc1fc1
#define CTF_NO_OFFSET UINT64_MAX

/* Enough for the header and context of any usual packet. */
#define CTF_HEAD_READ_SIZE 256

struct ctf_file {
	struct input *data;
	struct input *index; /* LTTng's table of its packets, or NULL */
};

/* The part of a file that is in memory. */
struct ctf_window {
	size_t read_size;
	struct input *input;
	struct block *block;
	uint64_t offset;
	int failure; /* the errno of the last read */
};

struct ctf_packet {
	const struct ctf_stream_class *class;
	uint64_t offset, size; /* in bytes */
	uint64_t head_bits, content_bits;
	uint64_t stream_id, begin, end, discarded, sequence;
	uint32_t roles; /* which of these it has */
	uint8_t begin_bits, discarded_bits, sequence_bits;
	uint16_t cpu;
	bool is_cut;	 /* the file ends inside it */
	bool is_foreign; /* it bears another trace's UUID */
};

/* The running counts of a stream, from which its losses follow. */
struct ctf_tally {
	bool is_known;
	uint64_t discarded, sequence;
};

struct ctf_losses {
	uint64_t events, packets;
};

static inline bool ctf_packet_has(const struct ctf_packet *packet, enum ctf_role role)
{
	return packet->roles & CTF_ROLE_BIT(role);
}

static inline int64_t ctf_packet_time(const struct ctf_packet *packet)
{
	return ctf_time(packet->class->plan->clock, packet->begin);
}

/* How many bytes of @input from @offset on are in the window. */
size_t ctf_window_has(const struct ctf_window *window, const struct input *input, uint64_t offset);

/* Reads from @offset on, more than the window has there. False if the file has no more. */
bool ctf_window_extend(struct ctf_window *window, struct input *input, uint64_t offset);

/* Where the byte at @offset, which is in the window, lies. */
static inline const uint8_t *ctf_window_at(const struct ctf_window *window, uint64_t offset)
{
	return window->block->data + (offset - window->offset);
}

/* Drops its bytes. It can be used again. */
void ctf_window_close(struct ctf_window *window);

/*
 * Reads the header and context at @offset, and leaves them in the window. Returns what is wrong
 * with them, or NULL.
 */
const char *ctf_read_packet(struct ctf_window *window, const struct ctf_metadata *metadata,
			    struct input *input, uint64_t offset, struct ctf_packet *packet);

/* Reads the header and context at @offset. Returns false if they are not sound. */
bool ctf_peek_packet(const struct ctf_metadata *metadata, struct input *input, uint64_t offset,
		     struct ctf_packet *packet);

/* The first sound packet after the byte @offset and before @end, found by its magic; else @end. */
uint64_t ctf_search_packet(const struct ctf_metadata *metadata, struct input *input,
			   uint64_t offset, uint64_t end);

/* Where the packet after @packet starts, or @end. */
uint64_t ctf_after_packet(const struct ctf_metadata *metadata, struct input *input,
			  const struct ctf_packet *packet, uint64_t end);

/* Goes through the packet headers of a file's bytes `offset` to `end`, passing over damage. */
struct ctf_scan {
	const struct ctf_metadata *metadata;
	struct input *input;
	uint64_t offset, end;
	struct ctf_packet packet;
	bool skipped; /* there was damage just before `packet` */
};

/* Moves to the next sound packet; false if there is none. */
bool ctf_scan_next(struct ctf_scan *scan);

/*
 * The offset of the last packet that @file's index says begins before @time, if that packet's own
 * header agrees; else CTF_NO_OFFSET.
 */
uint64_t ctf_index_find(const struct ctf_stream_class *class, const struct ctf_file *file,
			int64_t time);

/* Returns what was lost between the packet before and @packet, and moves @tally on. */
struct ctf_losses ctf_count_losses(struct ctf_tally *tally, const struct ctf_packet *packet,
				   bool is_first);
