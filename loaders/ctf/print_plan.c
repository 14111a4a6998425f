/* Turns layouts into the steps that print them. */
#include "lib/number.h"
#include "lib/sanitize.h"
#include "loaders/ctf/print.h"

struct writer {
	struct arena *arena;
	ARRAY(struct ctf_step) steps;
	struct text literal; /* these two wait for the next step */
	uint32_t alignment;
};

/* Empties @text. */
static struct ctf_literal keep_literal(struct arena *arena, struct text *text)
{
	const size_t length = text->length;

	text_repeat(text, '\0', CTF_LITERAL_SLACK);
	text->length = 0;
	return (struct ctf_literal){ ctf_keep(arena, text->data, length + CTF_LITERAL_SLACK, 1),
				     (uint32_t)length };
}

static void append_name(struct text *out, const char *name)
{
	sanitize_append(out, name, strnlen(name, LIMIT_NAME_BYTES), SANITIZE_LINE);
}

static struct ctf_step *add_step(struct writer *writer, enum ctf_step_kind kind)
{
	struct ctf_step *step = ARRAY_ADD(&writer->steps);

	*step = (struct ctf_step){ .literal = keep_literal(writer->arena, &writer->literal),
				   .alignment = MAX(writer->alignment, 1),
				   .kind = kind };
	writer->alignment = 1;
	return step;
}

static const struct ctf_step *finish(struct writer *writer)
{
	add_step(writer, CTF_STEP_END);

	const struct ctf_step *steps =
		ctf_keep(writer->arena, writer->steps.items, writer->steps.count, sizeof(*steps));

	free(writer->steps.items);
	text_free(&writer->literal);
	return steps;
}

static enum ctf_step_kind step_kind(const struct ctf_field *field)
{
	const struct ctf_type *const type = field->type;

	if (field->roles & CTF_HIDDEN_ROLES)
		return CTF_STEP_HIDDEN;
	if (field->kind == CTF_INTEGER && !type->has_labels && type->base == 10)
		return type->is_signed ? CTF_STEP_SIGNED : CTF_STEP_UNSIGNED;
	if (field->kind == CTF_INTEGER && !type->has_labels && type->base == 16 && !type->is_signed)
		return CTF_STEP_HEX;
	if (field->kind <= CTF_VARINT)
		return CTF_STEP_NUMBER;
	if (field->kind == CTF_TEXT && field->unit == 1)
		return CTF_STEP_TEXT;
	if (field->kind <= CTF_BLOB)
		return CTF_STEP_BYTES;
	return field->kind == CTF_ARRAY ? CTF_STEP_ARRAY : CTF_STEP_CHOICE;
}

static void write_field(struct writer *writer, const struct ctf_field *field);

static const struct ctf_step *const *write_children(struct arena *arena,
						    const struct ctf_field *field)
{
	const struct ctf_step **children =
		arena_alloc(arena, field->child_count * sizeof(*children));

	for (uint32_t i = 0; i < field->child_count; i++) {
		struct writer writer = { .arena = arena };

		text_string(&writer.literal, field->kind == CTF_ARRAY ? "] = " : "{ ");
		write_field(&writer, &field->children[i]);
		text_string(&writer.literal, field->kind == CTF_ARRAY ? "" : " }");
		children[i] = finish(&writer);
	}
	return children;
}

static void write_struct(struct writer *writer, const struct ctf_field *field)
{
	const char *separator = " ";

	text_char(&writer->literal, '{');
	for (uint32_t i = 0; i < field->child_count; i++) {
		const struct ctf_field *member = &field->children[i];

		if (!(member->roles & CTF_HIDDEN_ROLES)) {
			text_string(&writer->literal, separator);
			append_name(&writer->literal, member->name);
			text_string(&writer->literal, " = ");
			separator = ", ";
		}
		write_field(writer, member);
	}
	text_string(&writer->literal, " }");
}

static void write_field(struct writer *writer, const struct ctf_field *field)
{
	writer->alignment = MAX(writer->alignment, field->alignment);
	if (field->kind == CTF_STRUCT) {
		write_struct(writer, field);
		return;
	}

	struct ctf_step *step = add_step(writer, step_kind(field));

	step->field = field;
	step->number = field->number;
	step->slot = field->slot;
	if (step->kind == CTF_STEP_ARRAY || step->kind == CTF_STEP_CHOICE)
		step->children = write_children(writer->arena, field);
}

static bool shows_anything(const struct ctf_field *field)
{
	if (field->kind != CTF_STRUCT)
		return !(field->roles & CTF_HIDDEN_ROLES);
	for (uint32_t i = 0; i < field->child_count; i++) {
		if (shows_anything(&field->children[i]))
			return true;
	}
	return false;
}

const struct ctf_step *ctf_plan_context_text(struct arena *arena, const struct ctf_layout *layout)
{
	const struct ctf_field *const context = layout->scopes[CTF_PACKET_CONTEXT];
	struct writer writer = { .arena = arena };

	if (!context || !shows_anything(context))
		return NULL;
	write_field(&writer, context);
	return finish(&writer);
}

/* "HOSTNAME:PROCNAME:(VPID) ", of the parts that there are. */
static void append_origin(struct text *out, const struct ctf_metadata *metadata)
{
	static const char *const keys[] = { "hostname", "procname", "vpid" };
	bool is_first = true;

	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		const struct ctf_setting *setting = ctf_setting(metadata, keys[i]);

		if (!setting)
			continue;
		text_string(out, is_first ? "" : ":");
		is_first = false;
		if (setting->text) {
			append_name(out, setting->text);
		} else {
			text_char(out, '(');
			text_signed(out, setting->number);
			text_char(out, ')');
		}
	}
	text_string(out, is_first ? "" : " ");
}

/* The size of a structure of numbers and text that nothing refers to; else 0. */
static uint64_t independent_bits(const struct ctf_field *scope)
{
	uint64_t bits = 0;

	for (uint32_t i = 0; scope && i < scope->child_count; i++) {
		const struct ctf_field *member = &scope->children[i];
		const bool is_text =
			member->kind == CTF_TEXT && !member->source && member->length < UINT32_MAX;

		if (member->slot || (member->kind >= CTF_VARINT && !is_text))
			return 0;
		bits = align_bits(bits, member->alignment) +
		       (is_text ? member->length * 8 : member->number.bits);
	}
	return bits;
}

static void plan_fixed_context(struct arena *arena, const struct ctf_stream_plan *stream,
			       struct ctf_plan *plan)
{
	const struct ctf_field *const scope = plan->layout.scopes[CTF_COMMON_CONTEXT];
	const uint64_t bits = independent_bits(scope);
	struct writer writer = { .arena = arena };

	if (!bits || bits % 8 || bits / 8 > sizeof(plan->context.masks) || scope->alignment < 8)
		return;
	text_string(&writer.literal, stream->steps ? ", " : "");
	write_field(&writer, scope);
	plan->context = (struct ctf_fixed_context){
		finish(&writer), stream->serial, scope->alignment, (uint32_t)bits, { 0 }
	};
	memset(plan->context.masks, 0xff, bits / 8);
}

void ctf_plan_event_text(struct arena *arena, const struct ctf_event_class *class,
			 struct ctf_plan *plan)
{
	struct writer writer = { .arena = arena };

	append_origin(&writer.literal, class->stream->metadata);
	plan->name_at = (uint32_t)writer.literal.length;
	append_name(&writer.literal, class->name ?: "<unknown>");
	text_string(&writer.literal, ": ");
	plan->heading = keep_literal(arena, &writer.literal);
	plan_fixed_context(arena, class->stream->plan, plan);

	bool is_first = !class->stream->plan->steps && !plan->context.steps;

	for (uint32_t scope = plan->context.steps ? CTF_SPECIFIC_CONTEXT : CTF_COMMON_CONTEXT;
	     scope < CTF_SCOPE_COUNT; scope++) {
		if (!plan->layout.scopes[scope])
			continue;
		text_string(&writer.literal, is_first ? "" : ", ");
		is_first = false;
		write_field(&writer, plan->layout.scopes[scope]);
	}
	plan->steps = finish(&writer);
}
