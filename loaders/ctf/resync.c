#include "loaders/ctf/resync.h"

/* This many events in a row, within this many bytes, do not come about by chance. */
#define RUN_EVENTS 8
#define RUN_BYTES 4096
/* Fewer will do if the last of them ends exactly where the file does. */
#define LEAST_CLOSING_EVENTS 3
/* A first event this much further from the next than any other is stray bytes that happen to fit.
 */
#define STRAY_GAP_RATIO 64
#define TEXT_BYTES 8

bool ctf_can_resync(const struct ctf_cursor *cursor)
{
	const struct ctf_packet *const packet = &cursor->packet;

	return !ctf_packet_has(packet, CTF_ROLE_PACKET_SIZE) &&
	       !ctf_packet_has(packet, CTF_ROLE_CONTENT_SIZE) &&
	       ctf_roles_within(packet->class->plan->layout.scopes[CTF_EVENT_HEADER]) &
		       CTF_ROLE_BIT(CTF_ROLE_TIME);
}

/* Points @walker at the RUN_BYTES from the packet's @byte on. False if they cannot be read. */
static bool look_at(const struct ctf_cursor *cursor, struct ctf_window *window, uint64_t byte,
		    struct ctf_walker *walker)
{
	struct input *const input = cursor->stream->extents.items[cursor->spot.extent].file.data;
	const uint64_t offset = cursor->spot.offset + byte;
	const uint64_t size = MIN(cursor->packet.content_bits / 8 - byte, RUN_BYTES);

	while (ctf_window_has(window, input, offset) < size) {
		if (!ctf_window_extend(window, input, offset))
			return false;
	}
	walker->base = (uintptr_t)ctf_window_at(window, offset) - (uintptr_t)byte;
	walker->position = byte * 8;
	walker->limit = (byte + size) * 8;
	return true;
}

static bool is_at_run(const struct ctf_cursor *cursor, struct ctf_walker *walker)
{
	struct ctf_piece piece = *(const struct ctf_piece *)cursor->piece->data;
	uint64_t clock = cursor->spot.clock, first_gap = 0, widest_gap = 0;
	uint32_t count = 0;

	piece.base = walker->base;
	for (; count < RUN_EVENTS && walker->position < cursor->packet.content_bits; count++) {
		const uint64_t before = clock;

		if (!ctf_skip_event(cursor->trace, cursor->packet.class, &piece, walker, &clock))
			return false;
		if (count && clock < before)
			return false;
		if (count == 1)
			first_gap = clock - before;
		else if (count)
			widest_gap = MAX(widest_gap, clock - before);
	}
	return count >= LEAST_CLOSING_EVENTS && widest_gap &&
	       first_gap / STRAY_GAP_RATIO <= widest_gap;
}

static bool is_text(const uint8_t *bytes)
{
	for (size_t i = 0; i < TEXT_BYTES; i++) {
		if (bytes[i] > '~' || !bytes[i] ||
		    (bytes[i] < ' ' && !strchr("\t\r\n\033", bytes[i])))
			return false;
	}
	return true;
}

bool ctf_is_at_text(const struct ctf_cursor *cursor)
{
	struct ctf_window window = { .read_size = RUN_BYTES };
	struct ctf_walker walker;
	const uint64_t byte = cursor->spot.position / 8;
	const bool found = byte + TEXT_BYTES <= cursor->packet.content_bits / 8 &&
			   look_at(cursor, &window, byte, &walker) &&
			   is_text(ctf_byte_at(walker.base, walker.position)) &&
			   !is_at_run(cursor, &walker);

	ctf_window_close(&window);
	return found;
}

uint64_t ctf_resync(const struct ctf_cursor *cursor)
{
	struct ctf_window window = { .read_size = (size_t)2 * RUN_BYTES };
	struct ctf_walker walker;
	const uint64_t from = cursor->spot.position / 8 + 1;
	const uint64_t end = MIN(cursor->packet.content_bits / 8, from + LIMIT_CTF_RESYNC_BYTES);
	uint64_t found = cursor->packet.content_bits;

	for (uint64_t byte = from; byte < end && look_at(cursor, &window, byte, &walker); byte++) {
		if (is_at_run(cursor, &walker)) {
			found = byte * 8;
			break;
		}
	}
	ctf_window_close(&window);
	return found;
}
