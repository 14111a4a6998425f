#include "index/export/event_json.h"
#include "index/store/decoder.h"
#include "lib/number.h"
#include "src/commands.h"
#include "src/dump_cut.h"
#include "src/dump_follow.h"
#include "src/output.h"
#include "src/spans.h"

struct dump {
	struct scan scan;
	struct session session;
	struct pass pass;
	struct cut_seam seam;
	struct following following;
	bool json, counting, prints_cut_text;
	bool takes_thin; /* or else a thin piece only shows that a slice has no match */
	uint64_t limit, count, printed_count;
	struct text header; /* written before the first event */
};

/* The first place of @byte from @from up to @to, or else @to. */
static size_t find_byte(const uint8_t *bytes, uint8_t byte, size_t from, size_t to)
{
	const uint8_t *found = memchr(bytes + from, byte, to - from);

	return found ? (size_t)(found - bytes) : to;
}

/* These two go on from `next`, until the end of the piece or until its text is PRINT_BYTES long. */
static void format_json(const struct trace_set *set, struct piece *piece)
{
	const struct slice *slice = piece->slice;
	struct text scratch = { 0 };
	uint64_t frame = slice->first_frame;
	size_t at = 0;

	for (; at < piece->end && piece->text.length < PRINT_BYTES; at++) {
		const struct event *event = &slice->events.items[at];

		if (at >= piece->next && (!piece->selected || piece->selected[at]))
			json_event(set, event, slice->first + at, frame, &scratch, &piece->text);
		frame += event->role == ROLE_FRAME_END;
	}
	piece->next = at;
	text_free(&scratch);
}

static void format_text(const struct trace_set *set, struct piece *piece)
{
	const uint8_t *selected = piece->selected;

	while (piece->next < piece->end && piece->text.length < PRINT_BYTES) {
		size_t at = piece->next, end = piece->end;

		if (selected) {
			at = find_byte(selected, 1, at, end);
			end = find_byte(selected, 0, at, end);
		}
		piece->next = at + events_print(set, piece->slice->events.items + at, end - at,
						&piece->text);
	}
}

static void format_piece(const struct dump *dump, struct piece *piece)
{
	if (piece->matches && dump->prints_cut_text)
		cut_piece_format(dump->scan.set, piece);
	else if (piece->matches && !dump->counting)
		(dump->json ? format_json : format_text)(dump->scan.set, piece);
	else
		piece->next = piece->end;
}

static void shorten_piece(struct piece *piece, size_t matches)
{
	piece->matches = matches;
	for (piece->end = piece->next = piece->begin; matches; piece->end++)
		matches -= !piece->selected || piece->selected[piece->end];
	piece->text.length = 0;
}

/* Leaves nothing of the piece, so that it does no harm to deliver it again. */
static bool deliver_piece(struct scan *scan, struct piece *piece)
{
	struct dump *dump = CONTAINER_OF(scan, struct dump, scan);

	if (piece->matches > dump->limit - dump->count)
		shorten_piece(piece, dump->limit - dump->count);
	dump->count += piece->matches;
	if (piece->matches && dump->prints_cut_text)
		cut_seam_join(&dump->seam, piece, &dump->header);
	if (piece->matches)
		output_write(&dump->header);
	for (output_write(&piece->text); piece->next < piece->end; output_write(&piece->text))
		format_piece(dump, piece);
	piece->matches = 0;
	return dump->count < dump->limit;
}

static void prepare_piece(struct scan *scan, struct piece *piece)
{
	const struct dump *dump = CONTAINER_OF(scan, struct dump, scan);

	if (piece->is_thin && piece->matches && !dump->takes_thin) {
		piece->is_thin = false;
		return;
	}
	if (piece->matches > dump->limit)
		return;
	format_piece(dump, piece);
	if (piece->next < piece->end && scan_await_turn(piece))
		deliver_piece(scan, piece);
}

/*
 * With no index, the plain text of a range of time needs none either: the streams are bisected.
 * Numbers, depths and tasks' names depend on all that came before, so anything else waits for it.
 */
static bool start_unindexed_range(struct dump *dump)
{
	const struct session *session = &dump->session;
	const char *const *values = session->options->values;
	struct landmarks landmarks = { .origin = TIME_NONE };
	int64_t from = INT64_MIN;

	if (dump->json || values[OPTION_GREP] ||
	    !find_span_unindexed(session->set, &landmarks.start, &landmarks.end))
		return false;
	if (values[OPTION_FROM] && !position_time(session->set, &session->from, &landmarks, &from))
		return false;
	if (values[OPTION_FROM] && !session->to.backward)
		landmarks.origin = from;
	if (values[OPTION_TO] &&
	    !position_time(session->set, &session->to, &landmarks, &dump->scan.last_time))
		return false;
	return pass_start_at(&dump->pass, session->set, from);
}

static void choose_source(struct dump *dump)
{
	struct session *session = &dump->session;
	const bool has_range =
		session->options->values[OPTION_FROM] || session->options->values[OPTION_TO];

	if (!session->index)
		session->index =
			index_open(session->set, &(struct index_options){ .only_cached = true });
	if (!session->index && !session->set->needs_preparing && !session->selection.filter.where &&
	    !session->selection.filter.cuts && session->set->count == 1) {
		if (!has_range)
			pass_start(&dump->pass, session->set, 0);
		if (!has_range || start_unindexed_range(dump))
			dump->scan.pass = &dump->pass;
		dump->pass.skips_tracking = !dump->json &&
					    session->set->members[0].trace->prints_untracked &&
					    filter_selects_all(&session->selection.filter);
	}
	if (!dump->scan.pass)
		session_find_range(session);
}

static void aim_scan(struct dump *dump)
{
	const struct session *session = &dump->session;

	dump->scan.set = session->set;
	dump->scan.index = session->index;
	dump->scan.selection = session->selection;
	dump->scan.thinning = dump->scan.narrow ? THINNING_NONE : THINNING_TO_MATCHES;
	dump->takes_thin =
		dump->counting ||
		(!dump->json && thin_matches_print(&session->selection.filter, session->set));
	dump->seam.reader.index = session->index;
	dump->prints_cut_text = session->selection.filter.cuts && !dump->json && !dump->counting;
	dump->scan.keep_events |= dump->prints_cut_text;
}

/* Whether the text has the header and footer of the trace's own tool. */
static bool is_framed(const struct dump *dump)
{
	return !dump->json && !dump->counting && dump->session.set->count == 1;
}

static void prepare_header(struct dump *dump)
{
	struct trace *trace = dump->session.set->members[0].trace;

	dump->header.length = 0;
	if (is_framed(dump) && trace->loader->print_start)
		trace->loader->print_start(trace, &dump->header);
}

static void print_footer(struct dump *dump, struct text *out)
{
	struct trace *trace = dump->scan.set->members[0].trace;
	struct decoder decoder;

	if (!trace->loader->print_end)
		return;
	if (dump->scan.pass) {
		print_open_calls(trace, &dump->pass.tracker.state, out);
		return;
	}
	decoder_init(&decoder, dump->scan.index);
	print_open_calls(trace, decoder_state_at(&decoder, ORDINAL_NONE), out);
	decoder_free(&decoder);
}

/* A count that the index knows needs no decoding. */
static bool count_from_index(struct dump *dump)
{
	const struct selection *selection = &dump->scan.selection;

	if (!dump->counting || !dump->scan.index || !filter_selects_all(&selection->filter))
		return false;

	const struct index_progress progress = index_progress(dump->scan.index);
	const uint64_t to = MIN(selection->to, progress.events);

	if (!progress.complete && selection->to > progress.events)
		return false;
	dump->count = MIN(to - MIN(selection->from, to), dump->limit);
	return true;
}

static void print_once(struct dump *dump)
{
	choose_source(dump);
	aim_scan(dump);
	prepare_header(dump);
	if (dump->limit && !count_from_index(dump))
		scan_run(&dump->scan);
}

static void narrow_piece(struct scan *scan, const struct piece *piece, uint8_t *selected)
{
	following_narrow(&CONTAINER_OF(scan, struct dump, scan)->following, piece, selected);
}

/* Appends the count, unless that is what was printed last. */
static void append_count(struct dump *dump, struct text *out)
{
	if (!dump->counting || dump->printed_count == dump->count)
		return;
	dump->printed_count = dump->count;
	text_unsigned(out, dump->count);
	text_char(out, '\n');
}

static void print_as_it_grows(struct dump *dump)
{
	struct text held = { 0 };

	dump->following.session = &dump->session;
	dump->scan.narrow = narrow_piece;
	while (dump->count < dump->limit && following_next(&dump->following)) {
		aim_scan(dump);
		if (!dump->count)
			prepare_header(dump);
		if (dump->scan.selection.from < dump->scan.selection.to)
			scan_run(&dump->scan);
		cut_seam_finish(&dump->seam, &held);
		/* Until events are no longer held, a count of 0 would only mislead. */
		if (dump->count || !dump->following.is_holding)
			append_count(dump, &held);
		output_write(&held);
	}
	aim_scan(dump);
	arrivals_free(&dump->following.arrivals);
	text_free(&held);
}

static enum exit_status dump_events(const struct options *options)
{
	struct dump dump = {
		.scan = { .last_time = INT64_MAX,
			  .keep_events = options->limit != UINT64_MAX,
			  .prepare = prepare_piece,
			  .deliver = deliver_piece },
		.json = !strcmp(options->format, "json"),
		.counting = options->values[OPTION_COUNT],
		.limit = options->limit,
		.printed_count = UINT64_MAX,
	};
	const enum exit_status status = session_open(&dump.session, options);

	if (status)
		return status;

	const bool whole = !options->values[OPTION_FROM] && !options->values[OPTION_TO] &&
			   filter_selects_all(&dump.session.selection.filter);

	(dump.session.follower ? print_as_it_grows : print_once)(&dump);
	if (!whole || !dump.limit)
		dump.header.length = 0;
	cut_seam_finish(&dump.seam, &dump.header);
	if (is_framed(&dump) && whole && dump.count < dump.limit && !dump.following.error)
		print_footer(&dump, &dump.header);
	append_count(&dump, &dump.header);
	output_write(&dump.header);
	text_free(&dump.header);
	if (dump.scan.pass)
		pass_free(&dump.pass);
	return session_close(&dump.session, dump.following.error);
}

enum exit_status dump_run(const struct options *options)
{
	return options->values[OPTION_SPANS] ? spans_dump(options) : dump_events(options);
}
