/* extern.dat: lines of "SECONDS.FRACTION message" that the user wrote, and comments. */
#include "lib/i18n.h"
#include "loaders/uftrace/parse.h"
#include "loaders/uftrace/recording.h"

static const char *skip_blanks(const char *at, const char *end)
{
	while (at < end && (*at == ' ' || *at == '\t'))
		at++;
	return at;
}

static void decode_line(struct uftrace_cursor *cursor, struct batch *batch, const char *line,
			const char *end)
{
	int64_t time;

	line = skip_blanks(line, end);
	if (line == end || *line == '#')
		return;

	const uint32_t task = uftrace_stream_standin(cursor);
	const char *message = scan_seconds(line, end, &time);

	if (!message) {
		uftrace_stream_damage(cursor, batch, task, _("a line does not start with a time"));
		return;
	}
	message = skip_blanks(message, end);

	struct event *event =
		batch_add(batch, recording_of(cursor->base.trace), TYPE_EXTERNAL, task, time);

	event->role = ROLE_MARKER;
	event->payload = (const uint8_t *)message;
	event->size = (uint32_t)(end - message);
	block_list_add(batch->blocks, cursor->window.block);
	cursor->time = time;
}

static void read_external(struct uftrace_cursor *cursor, struct batch *batch)
{
	cursor->window.awaits_line_end = cursor->base.trace->catalog->is_live;
	while (batch_wants_more(batch)) {
		uint64_t next = cursor->offset;
		size_t length;
		const char *line = window_line(&cursor->window, &next, &length);

		if (!line)
			return;
		decode_line(cursor, batch, line, line + length);
		cursor->offset = next;
	}
}

const struct stream_kind uftrace_external_streams = { NULL, read_external };
