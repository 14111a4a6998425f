/* An event's typed fields: those of all its scopes, side by side. */
#include "loaders/ctf/trace.h"

struct lister {
	struct ctf_walker walker;
	struct field_sink *sink;
	struct text scratch;
};

static void label_number(struct lister *lister, const struct ctf_field *field, struct value *value)
{
	lister->scratch.length = 0;
	for (uint32_t i = 0; i < field->type->label_count; i++) {
		const struct ctf_label *label = &field->type->labels[i];

		if (!ctf_label_applies(label, field->kind, value->integer))
			continue;
		text_string(&lister->scratch, lister->scratch.length ? "|" : "");
		text_string(&lister->scratch, label->name);
	}
	if (lister->scratch.length) {
		value->label = text_terminate(&lister->scratch);
		value->label_length = lister->scratch.length;
	}
}

static struct value take_number(struct lister *lister, const struct ctf_field *field)
{
	const uint64_t raw = ctf_take_number(&lister->walker, field);

	if (field->kind == CTF_REAL)
		return (struct value){ .kind = VALUE_REAL,
				       .flags = field->number.bits == 32 ? VALUE_SINGLE : 0,
				       .real = ctf_real(raw, field->number.bits) };
	if (field->kind == CTF_BOOLEAN)
		return (struct value){ .kind = VALUE_BOOLEAN, .integer = raw != 0 };

	struct value value = { .kind = field->number.is_signed ? VALUE_SIGNED : VALUE_UNSIGNED,
			       .flags = field->type->base == 16 ? VALUE_HEX : 0,
			       .integer = raw };

	label_number(lister, field, &value);
	return value;
}

static struct value take_bytes(struct lister *lister, const struct ctf_field *field)
{
	struct reader bytes = ctf_take_bytes(&lister->walker, field);

	if (field->kind != CTF_BLOB && field->unit > 1) {
		lister->scratch.length = 0;
		ctf_transcode(field, bytes, &lister->scratch);
		bytes = reader_of(lister->scratch.data, lister->scratch.length, false);
	}
	return (struct value){ .kind = field->kind == CTF_BLOB ? VALUE_BLOB : VALUE_STRING,
			       .bytes = bytes.data,
			       .size = bytes.size };
}

static void list_field(struct lister *lister, const struct ctf_field *field, const char *name);

static void list_children(struct lister *lister, const struct ctf_field *field, const char *name)
{
	const bool is_array = field->kind == CTF_ARRAY;
	const uint64_t count = is_array ? ctf_length(&lister->walker, field) : field->child_count;

	lister->sink->value(lister->sink,
			    &(struct value){ .kind = is_array ? VALUE_ARRAY : VALUE_STRUCT,
					     .name = name,
					     .size = is_array ? count : 0 });
	lister->walker.position = align_bits(lister->walker.position, field->alignment);
	for (uint64_t i = 0; i < count; i++) {
		if (is_array)
			list_field(lister, field->children, NULL);
		else
			list_field(lister, &field->children[i], field->children[i].name);
	}
	lister->sink->close(lister->sink);
}

/* A variant or an optional stands for its content. */
static void list_field(struct lister *lister, const struct ctf_field *field, const char *name)
{
	struct value value = { .kind = VALUE_NULL };

	while (field && (field->kind == CTF_VARIANT || field->kind == CTF_OPTIONAL))
		field = ctf_option(&lister->walker, field);
	if (field && field->kind >= CTF_STRUCT) {
		list_children(lister, field, name);
		return;
	}
	if (field)
		value = field->kind <= CTF_VARINT ? take_number(lister, field)
						  : take_bytes(lister, field);
	value.name = name;
	lister->sink->value(lister->sink, &value);
}

/* The kernel's letters follow any labels of the trace's own, so that either can be asked for. */
static void label_state(struct lister *lister, const struct ctf_plan *plan, struct value *value)
{
	text_string(&lister->scratch, lister->scratch.length ? "|" : "");
	ctf_state_label(&plan->state_code, value->integer, &lister->scratch);
	value->label = text_terminate(&lister->scratch);
	value->label_length = lister->scratch.length;
}

/* Lists the fields that the event model has more to say about. Returns false for the others. */
static bool list_special(struct lister *lister, const struct ctf_trace *trace,
			 const struct event *event, const struct ctf_field *field)
{
	const struct ctf_plan *const plan = ctf_plan_of(trace, event);

	if (field != plan->address && field != plan->result && field != plan->state)
		return false;

	struct value value = take_number(lister, field);

	value.name = field->name;
	if (field == plan->state) {
		label_state(lister, plan, &value);
	} else if (field == plan->address) {
		const struct name *function = catalog_name(trace->base.catalog, event->function);

		if (function->length && strncmp(function->text, "0x", 2) != 0) {
			value.label = function->text;
			value.label_length = function->length;
		}
	}
	lister->sink->value(lister->sink, &value);
	value.name = "retval";
	if (field == plan->result)
		lister->sink->value(lister->sink, &value);
	return true;
}

static void list_scope(struct lister *lister, const struct ctf_trace *trace,
		       const struct event *event, const struct ctf_field *scope)
{
	if (!scope)
		return;
	lister->walker.position = align_bits(lister->walker.position, scope->alignment);
	for (uint32_t i = 0; i < scope->child_count; i++) {
		const struct ctf_field *field = &scope->children[i];

		if (field->roles & CTF_HIDDEN_ROLES)
			ctf_walk(&lister->walker, field);
		else if (!list_special(lister, trace, event, field))
			list_field(lister, field, field->key ?: field->name);
	}
}

void ctf_fields(struct trace *base, const struct event *event, struct field_sink *sink)
{
	const struct ctf_trace *const trace = ctf_trace_of(base);
	struct lister lister;

	if (event->kind == EVENT_LOST) {
		if (event->extra)
			sink_unsigned(sink, event->amount ? "events" : "packets", event->extra);
		return;
	}

	const struct ctf_plan *const plan = ctf_plan_of(trace, event);
	const struct ctf_piece *const piece = ctf_revisit(&lister.walker, event);
	struct ctf_field *const *const scopes = plan->layout.scopes;

	lister.sink = sink;
	lister.scratch = (struct text){ 0 };
	if (piece->context.length) {
		ctf_enter_context(&lister.walker, &plan->layout, piece);
		list_scope(&lister, trace, event, scopes[CTF_PACKET_CONTEXT]);
		ctf_revisit(&lister.walker, event);
	}
	ctf_enter_body(&lister.walker, plan, piece);
	for (uint32_t scope = CTF_COMMON_CONTEXT; scope < CTF_SCOPE_COUNT; scope++)
		list_scope(&lister, trace, event, scopes[scope]);
	text_free(&lister.scratch);
}
