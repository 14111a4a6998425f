/*
 * Finding events again in a stream that has no packets, such as a capture from a serial port.
 * Nothing marks where an event starts, so the sign is a run of them with known ids and rising
 * times.
 */
#pragma once

#include "loaders/ctf/cursor.h"

/* Whether the cursor's packet, which is loaded, is its whole file, and its events have times. */
bool ctf_can_resync(const struct ctf_cursor *cursor);

/* Whether text, and no run of events, is at the cursor's spot. */
bool ctf_is_at_text(const struct ctf_cursor *cursor);

/*
 * The position in the packet of the first run of events after the cursor's spot; or the end of the
 * packet's content, if none starts within LIMIT_CTF_RESYNC_BYTES.
 */
uint64_t ctf_resync(const struct ctf_cursor *cursor);
