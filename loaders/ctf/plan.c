#include "loaders/ctf/plan.h"

#include "lib/i18n.h"
#include "lib/number.h"
#include "loaders/ctf/meaning.h"
#include "loaders/ctf/print.h"
#include "loaders/ctf/trace.h"

/* Keeps every offset within 32 bits. */
#define MOST_RUN_BITS (UINT32_C(1) << 30)

/* Cuts the fields of an event into runs. */
struct plan_cutter {
	struct ctf_run runs[CTF_ANCHORS];
	uint32_t last;
	const struct ctf_field *in_slot[LIMIT_CTF_REFERENCES];
	const struct ctf_field *id, *time;
};

static struct ctf_place place_of(const struct ctf_field *field)
{
	if (!field)
		return (struct ctf_place){ 0 };
	return (struct ctf_place){
		.number = field->number,
		.offset = field->offset,
		.length = field->kind == CTF_STRING
				  ? LIMIT_EVENT_BYTES
				  : (uint32_t)MIN(field->length, LIMIT_EVENT_BYTES),
		.anchor = (uint8_t)field->anchor,
		.is_present = true,
		.is_varint = field->kind == CTF_VARINT,
	};
}

static bool start_run(struct plan_cutter *cutter)
{
	if (cutter->last + 1 == CTF_ANCHORS)
		return false;
	cutter->runs[++cutter->last] = (struct ctf_run){ .alignment = 1 };
	return true;
}

/* Offsets in a run are fixed only for fields aligned no more strictly than its start. */
static bool add_to_run(struct plan_cutter *cutter, struct ctf_field *field, uint64_t bits)
{
	struct ctf_run *run = &cutter->runs[cutter->last];

	if (field->alignment > run->alignment) {
		if (run->bits && !start_run(cutter))
			return false;
		run = &cutter->runs[cutter->last];
		run->alignment = field->alignment;
	}

	const uint64_t offset = align_bits(run->bits, field->alignment);

	field->anchor = (uint16_t)cutter->last;
	field->offset = (uint32_t)offset;
	run->bits = (uint32_t)(offset + bits);
	return offset + bits < MOST_RUN_BITS;
}

static bool add_tail(struct plan_cutter *cutter, struct ctf_field *field)
{
	const struct ctf_field *count = cutter->in_slot[field->source];

	if ((field->source && !count) || !add_to_run(cutter, field, 0))
		return false;

	struct ctf_run *run = &cutter->runs[cutter->last];

	run->tail = field->source ? CTF_TAIL_COUNTED : CTF_TAIL_STRING;
	run->stride = field->stride;
	run->count = place_of(count);
	return start_run(cutter);
}

/* Returns false if @field, which may be NULL, is of a shape that needs a walk. */
static bool cut(struct plan_cutter *cutter, struct ctf_field *field)
{
	if (!field)
		return true;
	if (field->kind < CTF_VARINT) {
		cutter->in_slot[field->slot] = field;
		if (field->roles & CTF_ROLE_BIT(CTF_ROLE_EVENT_CLASS))
			cutter->id = field;
		if (field->roles & CTF_ROLE_BIT(CTF_ROLE_TIME)) {
			if (cutter->time)
				return false;
			cutter->time = field;
		}
		return add_to_run(cutter, field, field->number.bits);
	}
	if (field->stride && !field->source)
		return field->length < MOST_RUN_BITS &&
		       add_to_run(cutter, field, field->length * field->stride);
	if (field->stride || (field->kind == CTF_STRING && field->unit == 1))
		return add_tail(cutter, field);
	if (field->kind != CTF_STRUCT || !add_to_run(cutter, field, 0))
		return false;
	for (uint32_t i = 0; i < field->child_count; i++) {
		if (!cut(cutter, &field->children[i]))
			return false;
	}
	return true;
}

static struct ctf_header_shape shape_header(const struct ctf_field *header)
{
	struct plan_cutter cutter = { .runs = { { .alignment = 1 }, { .alignment = 1 } } };
	struct ctf_header_shape shape = { .usual = { 0, UINT64_MAX } };
	struct ctf_field fixed = header ? *header : (struct ctf_field){ .kind = CTF_STRUCT };
	const struct ctf_field *variant = NULL;

	if (fixed.child_count && fixed.children[fixed.child_count - 1].kind == CTF_VARIANT)
		variant = &fixed.children[--fixed.child_count];
	if (header && !cut(&cutter, &fixed))
		return shape;
	if (variant) {
		const struct ctf_field *const id = cutter.id;

		if (!id || id->slot != variant->source || !variant->child_count ||
		    !variant->children->ranges.count || !cut(&cutter, variant->children) ||
		    cutter.id != id)
			return shape;
		shape.usual = variant->children->ranges.items[0];
	}
	shape.is_known = cutter.last < 2 && cutter.runs[0].tail == CTF_TAIL_NONE;
	for (size_t part = 0; part < 2; part++) {
		shape.alignments[part] = cutter.runs[part].alignment;
		shape.bits[part] = cutter.runs[part].bits;
		shape.is_known &= shape.alignments[part] < MOST_RUN_BITS;
		shape.most_bits += shape.alignments[part] - 1 + shape.bits[part];
	}
	shape.id = place_of(cutter.id);
	shape.time = place_of(cutter.time);
	return shape;
}

static struct error *choose_clock(const struct ctf_stream_class *stream,
				  struct ctf_stream_plan *plan)
{
	static const struct ctf_clock implied = { .name = "", .frequency = NANOSECONDS_PER_SECOND };
	const struct ctf_metadata *const metadata = stream->metadata;
	const char *const name = stream->clock_name ?: plan->layout.clock_name;
	const uint32_t roles = ctf_roles_within(plan->layout.scopes[CTF_PACKET_CONTEXT]) |
			       ctf_roles_within(plan->layout.scopes[CTF_EVENT_HEADER]);

	if (!name) {
		if (roles & CTF_ROLE_BIT(CTF_ROLE_TIME))
			plan->clock = metadata->clocks.count ? metadata->clocks.items : &implied;
		return NULL;
	}
	for (size_t i = 0; i < metadata->clocks.count; i++) {
		if (!strcmp(metadata->clocks.items[i].name, name)) {
			plan->clock = &metadata->clocks.items[i];
			return NULL;
		}
	}
	/* Early LTTng mapped its times to a clock that it did not declare. */
	if (!metadata->clocks.count && metadata->version == 1) {
		plan->clock = &implied;
		return NULL;
	}
	return ctf_error(metadata, stream->where, _("the clock '%s' is not declared"), name);
}

static struct error *plan_stream(struct ctf_workshop *workshop, struct ctf_stream_class *stream)
{
	static _Atomic uint64_t last_serial;
	const struct ctf_metadata *const metadata = stream->metadata;
	const struct ctf_type *const types[CTF_SCOPE_COUNT] = {
		metadata->packet_header,
		stream->packet_context,
		stream->event_header,
	};
	struct ctf_stream_plan *plan = arena_alloc(&workshop->arena, sizeof(*plan));
	struct error *error = ctf_lay_out(workshop, metadata, types, stream->where, &plan->layout);

	if (error)
		return error;
	plan->header = shape_header(plan->layout.scopes[CTF_EVENT_HEADER]);
	plan->steps = ctf_plan_context_text(&workshop->arena, &plan->layout);
	plan->serial = ++last_serial;
	plan->discards_last = ctf_is_lttng(metadata, 0);
	plan->ends_are_true = ctf_is_lttng(metadata, 11);
	stream->plan = plan;
	return choose_clock(stream, plan);
}

struct error *ctf_plan_streams(struct ctf_workshop *workshop, struct ctf_metadata *metadata)
{
	if (workshop->trace_count++)
		ctf_pool_take(&workshop->pool, metadata);

	const struct ctf_type *const types[CTF_SCOPE_COUNT] = { metadata->packet_header };
	struct ctf_layout *layout = arena_alloc(&workshop->arena, sizeof(*layout));
	struct error *error =
		ctf_lay_out(workshop, metadata, types, (struct ctf_where){ 0 }, layout);

	metadata->header_layout = layout;
	for (size_t i = 0; i < metadata->streams.count && !error; i++)
		error = plan_stream(workshop, &metadata->streams.items[i]);
	return error;
}

static void forget_anchors(struct ctf_field *field)
{
	if (!field)
		return;
	field->anchor = 0;
	field->offset = 0;
	for (uint32_t i = 0; i < field->child_count; i++)
		forget_anchors(&field->children[i]);
}

static void plan_measuring(struct arena *arena, struct ctf_plan *plan,
			   struct ctf_field *const captured[CTF_CAPTURE_COUNT])
{
	struct plan_cutter cutter = { .runs = { { .alignment = 1 } } };
	bool is_simple = !plan->layout.body_looks_back;

	for (uint32_t scope = CTF_COMMON_CONTEXT; scope < CTF_SCOPE_COUNT && is_simple; scope++)
		is_simple = cut(&cutter, plan->layout.scopes[scope]);
	if (is_simple) {
		cutter.runs[cutter.last].tail = CTF_TAIL_END;
		plan->runs = ctf_keep(arena, cutter.runs, cutter.last + 1, sizeof(*cutter.runs));
	} else {
		for (uint32_t scope = 0; scope < CTF_SCOPE_COUNT; scope++)
			forget_anchors(plan->layout.scopes[scope]);
		for (uint32_t i = 0; i < CTF_CAPTURE_COUNT; i++) {
			if (captured[i])
				captured[i]->anchor = (uint16_t)(i + 1);
		}
	}
	for (uint32_t i = 0; i < CTF_CAPTURE_COUNT; i++)
		plan->places[i] = place_of(captured[i]);
}

static void plan_identity(struct ctf_plan *plan,
			  struct ctf_field *const captured[CTF_CAPTURE_COUNT])
{
	const struct ctf_field *const context = plan->layout.scopes[CTF_COMMON_CONTEXT];
	uint8_t *const mask = (uint8_t *)plan->identity_masks;
	uint64_t first = UINT64_MAX;

	if (!plan->runs || !context || context->alignment < 8 || !captured[CTF_TID] ||
	    captured[CTF_CPU] || event_has_other(&plan->model))
		return;
	for (uint32_t i = CTF_TID; i <= CTF_COMM; i++)
		first = captured[i] ? MIN(first, captured[i]->offset / 8) : first;
	for (uint32_t i = CTF_TID; i <= CTF_COMM; i++) {
		const struct ctf_field *const field = captured[i];

		if (!field)
			continue;

		const uint64_t bits = field->stride ? field->length * 8 : field->number.bits;
		const uint64_t end = (field->offset + bits + 7) / 8 - first;

		if (field != ctf_member_named(context, field->name) || field->anchor ||
		    field->kind == CTF_STRING || end > sizeof(plan->identity_masks))
			return;
		memset(mask + field->offset / 8 - first, 0xff, end - (field->offset / 8 - first));
	}
	plan->identity_at = (uint32_t)first;
	plan->has_identity = true;
}

/* The typed fields of all scopes stand side by side, and the payload's keep their names. */
static void plan_keys(struct arena *arena, const struct ctf_layout *layout)
{
	static const char *const prefixes[CTF_PAYLOAD] = {
		[CTF_PACKET_CONTEXT] = "packet",
		[CTF_COMMON_CONTEXT] = "context",
		[CTF_SPECIFIC_CONTEXT] = "event_context",
	};

	for (uint32_t scope = 0; scope < CTF_PAYLOAD; scope++) {
		const struct ctf_field *const context = layout->scopes[scope];

		for (uint32_t i = 0; prefixes[scope] && context && i < context->child_count; i++) {
			struct ctf_field *field = &context->children[i];
			uint32_t later = MAX(scope + 1, CTF_COMMON_CONTEXT);

			while (later < CTF_SCOPE_COUNT &&
			       !ctf_member_named(layout->scopes[later], field->name))
				later++;
			if (later == CTF_SCOPE_COUNT)
				continue;

			char *key = xasprintf("%s_%s", prefixes[scope], field->name);

			field->key = arena_strndup(arena, key, strlen(key));
			free(key);
		}
	}
}

static const struct ctf_plan *plan_event(struct ctf_trace *trace,
					 const struct ctf_event_class *class)
{
	static const struct ctf_plan broken = { .is_broken = true };
	struct arena *const arena = &trace->workshop.arena;

	if (class->shares_id)
		return &broken;

	struct ctf_plan *plan = arena_alloc(arena, sizeof(*plan));
	struct ctf_field *captured[CTF_CAPTURE_COUNT] = { 0 };
	struct error *error = ctf_lay_out_event(&trace->workshop, class, &plan->layout);

	if (error) {
		catalog_damage_error(trace->base.catalog, error);
		return &broken;
	}
	plan->clock = class->stream->plan->clock;
	ctf_plan_meaning(trace, class, plan, captured);
	plan_measuring(arena, plan, captured);
	plan_identity(plan, captured);
	plan_keys(arena, &plan->layout);
	ctf_plan_event_text(arena, class, plan);
	return plan;
}

const struct ctf_plan *ctf_make_plan(struct ctf_trace *trace, struct ctf_event_class *class)
{
	pthread_mutex_lock(&trace->lock);
	if (!class->plan)
		class->plan = plan_event(trace, class);
	pthread_mutex_unlock(&trace->lock);
	return class->plan;
}

void ctf_enter_context(struct ctf_walker *walker, const struct ctf_layout *layout,
		       const struct ctf_piece *piece)
{
	walker->base = (uintptr_t)piece->head;
	walker->position = walker->clock = 0;
	walker->limit = piece->head_bits;
	ctf_walk_begin(walker, layout);
	ctf_walk(walker, layout->scopes[CTF_PACKET_HEADER]);
}

void ctf_recall_packet(struct ctf_walker *walker, const struct ctf_layout *layout,
		       const struct ctf_piece *piece)
{
	const uint64_t position = walker->position, limit = walker->limit, clock = walker->clock;

	ctf_enter_context(walker, layout, piece);
	ctf_walk(walker, layout->scopes[CTF_PACKET_CONTEXT]);
	walker->base = piece->base;
	walker->position = position;
	walker->limit = limit;
	walker->clock = clock;
	walker->roles_seen = 0;
}

bool ctf_walk_body(struct ctf_walker *walker, const struct ctf_plan *plan,
		   const struct ctf_piece *piece)
{
	return ctf_enter_body(walker, plan, piece) &&
	       ctf_walk(walker, plan->layout.scopes[CTF_COMMON_CONTEXT]) &&
	       ctf_walk(walker, plan->layout.scopes[CTF_SPECIFIC_CONTEXT]) &&
	       ctf_walk(walker, plan->layout.scopes[CTF_PAYLOAD]);
}
