/* TSDL's top level: the trace, env, clock, stream and event blocks. */
#include "loaders/ctf/tsdl.h"

#include "lib/i18n.h"
#include "lib/number.h"

static const struct ctf_type *scope_type(struct tsdl *parser,
					 const struct tsdl_attribute *attribute)
{
	if (!attribute->type || attribute->type->kind != CTF_STRUCT)
		tsdl_fail(parser, attribute->where, _("'%s' must be a structure"), attribute->key);
	return attribute->type;
}

static void read_uuid(struct tsdl *parser, const struct tsdl_attribute *attribute)
{
	const char *at = tsdl_text(parser, attribute);
	size_t count = 0;

	for (; count < CTF_UUID_BYTES; count++, at += 2) {
		at += *at == '-';
		if (strspn(at, "0123456789abcdefABCDEF") < 2)
			break;
		parser->metadata->uuid[count] =
			(uint8_t)strtoul((char[]){ at[0], at[1], '\0' }, NULL, 16);
	}
	if (count < CTF_UUID_BYTES || *at)
		tsdl_bad_value(parser, attribute);
	parser->metadata->has_uuid = true;
}

static void trace_block(struct tsdl *parser)
{
	struct tsdl_attribute attribute;
	enum ctf_order order = CTF_ORDER_OF_TRACE;

	while (tsdl_next_attribute(parser, &attribute)) {
		if (tsdl_is(&attribute, "byte_order"))
			order = tsdl_order(parser, &attribute);
		else if (tsdl_is(&attribute, "uuid"))
			read_uuid(parser, &attribute);
		else if (tsdl_is(&attribute, "packet.header"))
			parser->metadata->packet_header = scope_type(parser, &attribute);
		else if (tsdl_is(&attribute, "major") || tsdl_is(&attribute, "minor"))
			tsdl_unsigned(parser, &attribute);
		else
			tsdl_unknown(parser, &attribute);
	}
	/* Without an order the metadata is refused, as it must be when this block is faulty. */
	parser->metadata->order = parser->error ? CTF_ORDER_OF_TRACE : order;
}

static void env_block(struct tsdl *parser)
{
	struct ctf_metadata *const metadata = parser->metadata;
	struct tsdl_attribute attribute;

	while (tsdl_next_attribute(parser, &attribute)) {
		*ARRAY_ADD(&metadata->environment) = (struct ctf_setting){
			.key = arena_strndup(&metadata->arena, attribute.key,
					     strlen(attribute.key)),
			.text = attribute.text ? tsdl_text(parser, &attribute) : NULL,
			.number = attribute.text ? 0 : tsdl_signed(parser, &attribute),
		};
	}
}

static void clock_block(struct tsdl *parser)
{
	struct ctf_clock clock = { .name = "", .frequency = NANOSECONDS_PER_SECOND };
	struct tsdl_attribute attribute;

	while (tsdl_next_attribute(parser, &attribute)) {
		if (tsdl_is(&attribute, "name"))
			clock.name = tsdl_text(parser, &attribute);
		else if (tsdl_is(&attribute, "freq"))
			clock.frequency = tsdl_unsigned(parser, &attribute);
		else if (tsdl_is(&attribute, "offset_s"))
			clock.seconds = tsdl_signed(parser, &attribute);
		else if (tsdl_is(&attribute, "offset"))
			clock.cycles = tsdl_signed(parser, &attribute);
		else if (tsdl_is(&attribute, "absolute"))
			clock.from_epoch = tsdl_boolean(parser, &attribute);
		else if (!tsdl_is(&attribute, "uuid") && !tsdl_is(&attribute, "description") &&
			 !tsdl_is(&attribute, "precision"))
			tsdl_unknown(parser, &attribute);
		if (!clock.frequency)
			tsdl_bad_value(parser, &attribute);
	}
	/* CTF 1.8 counts every offset from the epoch, but a clock without one tells no date. */
	clock.from_epoch |= clock.seconds || clock.cycles;
	if (!parser->error)
		*ARRAY_ADD(&parser->metadata->clocks) = clock;
}

static void stream_block(struct tsdl *parser)
{
	struct ctf_stream_class stream = { .where = parser->token.where };
	struct tsdl_attribute attribute;

	while (tsdl_next_attribute(parser, &attribute)) {
		if (tsdl_is(&attribute, "id"))
			stream.id = tsdl_unsigned(parser, &attribute);
		else if (tsdl_is(&attribute, "packet.context"))
			stream.packet_context = scope_type(parser, &attribute);
		else if (tsdl_is(&attribute, "event.header"))
			stream.event_header = scope_type(parser, &attribute);
		else if (tsdl_is(&attribute, "event.context"))
			stream.common_context = scope_type(parser, &attribute);
		else
			tsdl_unknown(parser, &attribute);
	}
	if (!parser->error)
		*ARRAY_ADD(&parser->metadata->streams) = stream;
}

static void event_block(struct tsdl *parser)
{
	struct ctf_event_class event = { .where = parser->token.where };
	struct tsdl_attribute attribute;

	while (tsdl_next_attribute(parser, &attribute)) {
		if (tsdl_is(&attribute, "name")) {
			event.name = tsdl_text(parser, &attribute);
		} else if (tsdl_is(&attribute, "id")) {
			event.id = tsdl_unsigned(parser, &attribute);
		} else if (tsdl_is(&attribute, "stream_id")) {
			event.stream_id = tsdl_unsigned(parser, &attribute);
			event.names_stream = true;
		} else if (tsdl_is(&attribute, "context")) {
			event.context = scope_type(parser, &attribute);
		} else if (tsdl_is(&attribute, "fields")) {
			event.payload = scope_type(parser, &attribute);
		} else if (!tsdl_is(&attribute, "loglevel") &&
			   !tsdl_is(&attribute, "model.emf.uri")) {
			tsdl_unknown(parser, &attribute);
		}
	}
	if (!parser->error)
		*ARRAY_ADD(&parser->metadata->events) = event;
}

static void callsite_block(struct tsdl *parser)
{
	struct tsdl_attribute attribute;

	while (tsdl_next_attribute(parser, &attribute))
		continue;
}

static void read_statement(struct tsdl *parser)
{
	static const struct {
		const char *word;
		void (*read)(struct tsdl *parser);
	} blocks[] = {
		{ "event", event_block }, { "stream", stream_block },
		{ "trace", trace_block }, { "env", env_block },
		{ "clock", clock_block }, { "callsite", callsite_block },
	};

	if (tsdl_alias(parser) || tsdl_accept(parser, ';'))
		return;
	for (size_t i = 0; i < COUNT_OF(blocks); i++) {
		if (tsdl_accept_word(parser, blocks[i].word)) {
			tsdl_open_block(parser);
			blocks[i].read(parser);
			tsdl_expect(parser, ';');
			return;
		}
	}
	do
		tsdl_type(parser, false);
	while (parser->token.kind == TSDL_WORD);
	tsdl_expect(parser, ';');
}

static bool is_draft_syntax(const struct tsdl_token *token, const struct tsdl_token *next)
{
	if (next->kind == '=')
		return tsdl_is_word(token, "word_size") || tsdl_is_word(token, "header_type");
	if (next->kind == '{' && (tsdl_is_word(token, "array") || tsdl_is_word(token, "sequence")))
		return true;
	return tsdl_is_word(token, "gcc_bitfield") ||
	       (next->kind == '<' && tsdl_is_word(token, "enum"));
}

/* The error for text that failed to parse because it predates CTF 1.8, or NULL. */
static struct error *explain_draft(struct ctf_metadata *metadata, const char *text, size_t length)
{
	struct tsdl parser = { .metadata = metadata };

	for (tsdl_start(&parser, text, length); parser.token.kind != TSDL_END;
	     tsdl_advance(&parser)) {
		if (is_draft_syntax(&parser.token, &parser.next))
			return ctf_error(metadata, parser.token.where,
					 _("the metadata is of a draft before CTF 1.8, which is "
					   "not supported"));
	}
	return NULL;
}

struct error *tsdl_parse(struct ctf_metadata *metadata, const char *text, size_t length,
			 struct catalog *catalog)
{
	struct tsdl parser = { .metadata = metadata, .catalog = catalog };

	for (tsdl_start(&parser, text, length); parser.token.kind != TSDL_END;)
		read_statement(&parser);
	map_free(&parser.type_names);
	text_free(&parser.scratch);
	if (!parser.error)
		return NULL;
	/* The stream block that was lost cannot be assumed empty. */
	if (!metadata->streams.count)
		metadata->events.count = 0;

	struct error *draft = explain_draft(metadata, text, length);

	if (!draft)
		return parser.error;
	metadata->events.count = 0;
	error_free(parser.error);
	return draft;
}
