/*
 * Reads the file in pieces, on all cores. A piece's job guesses where an event starts in it, and
 * reads events from there until anything else comes. The pieces are then taken in order: the
 * outline reads the bytes before the guess, and the job's work is used only if it finds itself
 * between events there. So the result is that of reading the file from start to end.
 */
#include "lib/i18n.h"
#include "loaders/chrome/gather.h"

#define PIECE_BYTES (512 << 10)
#define MOST_PIECES 12
#define MOST_GUESSES 256

struct text_piece {
	struct job job;
	struct digester digester;
	struct input *input; /* if the job is to read the text itself */
	uint64_t offset;
	size_t size;
	size_t first, end; /* the part of the text that `events` came from */
	ARRAY(struct gathered_event) events;
	char text[PIECE_BYTES + 1 + TEXT_SLACK];
};

/* Anything that needs a message is left to the outline. */
static ALWAYS_INLINE bool take_plain_event(const char **at, struct chrome_object *object)
{
	return **at == '{' && chrome_object_take(at, object) && chrome_object_is_event(object) &&
	       !object->has_bare_quotes;
}

/* The first event that follows a closing brace and a comma, or else the end of the text. */
static const char *guess_start(const struct text_piece *piece)
{
	const char *at = piece->text, *const end = at + piece->size;
	struct chrome_object object;

	for (uint32_t guesses = 0; guesses < MOST_GUESSES; guesses++) {
		if (!(at = memchr(at, '}', (size_t)(end - at))))
			break;
		at = skip_separators(at + 1);
		if (take_plain_event(&(const char *){ at }, &object))
			return at;
	}
	return end;
}

static void parse_piece(struct job *job)
{
	struct text_piece *piece = CONTAINER_OF(job, struct text_piece, job);
	struct chrome_object object;

	if (piece->input)
		piece->size = input_read(piece->input, piece->offset, piece->text, PIECE_BYTES);
	memset(piece->text + piece->size, 0, 1 + TEXT_SLACK);

	const char *at = guess_start(piece);

	piece->events.count = 0;
	piece->first = piece->end = (size_t)(at - piece->text);
	while (take_plain_event(&at, &object)) {
		digester_run(&piece->digester, &object, piece->offset + piece->end,
			     ARRAY_ADD(&piece->events));
		at = skip_separators(at);
		piece->end = (size_t)(at - piece->text);
	}
}

static void take_piece(struct gatherer *gatherer, struct text_piece *piece)
{
	struct json_outline *outline = &gatherer->outline;
	size_t done = piece->first;

	outline_feed(outline, piece->text, done, false);
	if (outline_is_between_events(outline)) {
		for (size_t i = 0; i < piece->events.count; i++)
			gatherer_add(gatherer, &piece->events.items[i]);
		outline->offset += piece->end - done;
		done = piece->end;
	}
	outline_feed(outline, piece->text + done, piece->size - done, piece->size < PIECE_BYTES);
}

static void offer_piece(struct text_piece *piece, struct unwrapper *source, uint64_t number)
{
	piece->offset = number * PIECE_BYTES;
	if (!piece->input)
		piece->size = unwrapper_read(source, piece->text, PIECE_BYTES);
	job_offer(&piece->job);
}

static void take_pieces(struct preparation *preparation, struct gatherer *gatherer,
			struct unwrapper *source, struct text_piece *pieces, size_t count)
{
	const struct chrome_trace *chrome = preparation->chrome;

	for (size_t i = 0; i < count; i++)
		offer_piece(&pieces[i], source, i);
	for (uint64_t number = 0; count && !preparation->job->cancelled; number++) {
		struct text_piece *piece = &pieces[number % count];
		const uint64_t done = piece->input ? piece->offset : unwrapper_offset(source);

		job_finish(&piece->job);
		take_piece(gatherer, piece);
		if (piece->size < PIECE_BYTES)
			break;
		preparation->job->percent =
			(uint32_t)(done * PERCENT_FOR_PARSING / MAX(chrome->input->size, 1));
		offer_piece(piece, source, number + count);
	}
}

void chrome_parse(struct preparation *preparation)
{
	const struct chrome_trace *chrome = preparation->chrome;
	const bool is_packed = chrome->header.wrapping != WRAPPING_NONE;
	const size_t wanted = is_packed ? MOST_PIECES : chrome->input->size / PIECE_BYTES + 1;
	const size_t count = MIN(MIN(wanted, MOST_PIECES), 3 * (size_t)pool_width());
	struct unwrapper *source = unwrapper_open(chrome->input, chrome->header.wrapping);
	struct text_piece *pieces = xcalloc(count, sizeof(*pieces));
	struct gatherer gatherer;

	for (size_t i = 0; i < count; i++) {
		pieces[i].job.run = parse_piece;
		pieces[i].digester.preparation = preparation;
		pieces[i].input = is_packed ? NULL : chrome->input;
	}
	gatherer_init(&gatherer, preparation);
	take_pieces(preparation, &gatherer, source, pieces, count);
	gatherer_finish(&gatherer);
	for (size_t i = 0; i < count; i++) {
		job_cancel(&pieces[i].job);
		digester_free(&pieces[i].digester);
		free(pieces[i].events.items);
	}
	free(pieces);
	if (unwrapper_is_broken(source))
		catalog_damage(
			chrome->trace.catalog, chrome->trace.path, unwrapper_offset(source), "%s",
			_("the compressed data is cut short or damaged; nothing after it can "
			  "be read"));
	unwrapper_close(source);
}
