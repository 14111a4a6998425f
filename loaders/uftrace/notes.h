/* The EVENT records of TID.dat: counters, watch points and the program's own probes. */
#pragma once

#include "loaders/uftrace/recording.h"

#define NOTE_FIRST_ID 100001
#define NOTE_VARIABLE 100012
#define NOTE_CALLSITE 100013 /* no event: it tells where the next entry was called from */

/* Learns the events' names: the recorder's own, and those in events.txt. */
void uftrace_notes_read(struct recording *recording);

/* Completes @event, whose payload is set, as the event @id. */
void uftrace_note_fill(struct recording *recording, const struct scope *scope, uint32_t id,
		       struct event *event);

/* For TYPE_NOTE and TYPE_VARIABLE: what follows the name, and the fields. */
void uftrace_note_text(const struct recording *recording, const struct event *event,
		       struct text *out);
void uftrace_note_fields(const struct recording *recording, const struct event *event,
			 struct field_sink *sink);
