/*
 * OpenGL's display lists and attribute stacks. Neither is modelled: the items that calling a list
 * or popping a stack may change become unknown.
 */
#include "loaders/apitrace/effect.h"

#define GL_COMPILE_AND_EXECUTE 0x1301

#define NOTE_CALLS "@calls"	  /* of a list, before the number of one that it calls */
#define NOTE_PUSHES "@pushes"	  /* of a list: how many of its pushes are not popped yet */
#define NOTE_ANYTHING "@anything" /* of a list: it may change any item */
#define NOTE_MASK "@mask"	  /* of an entry of a stack. Its `set_by` is the push */
#define NOTE_BELOW "@below"	  /* likewise */
#define MOST_PUSHES 256		  /* more than any driver's stack holds */

/* The bits of glPushAttrib(), and above them those of glPushClientAttrib(). */
#define BIT_CURRENT UINT64_C(0x1)
#define BIT_DEPTH UINT64_C(0x100)
#define BIT_STENCIL UINT64_C(0x400)
#define BIT_VIEWPORT UINT64_C(0x800)
#define BIT_PIXEL_MODE UINT64_C(0x20)
#define BIT_TRANSFORM UINT64_C(0x1000)
#define BIT_COLOR UINT64_C(0x4000)
#define BIT_TEXTURE UINT64_C(0x40000)
#define BIT_SCISSOR UINT64_C(0x80000)
#define BITS_ANY (UINT32_MAX & ~BIT_CURRENT)
#define BIT_PIXEL_STORE (UINT64_C(1) << 32)
#define BIT_VERTEX_ARRAY (UINT64_C(2) << 32)

/* The bits that may restore each item. The first row that matches counts. */
static const struct {
	const char *pattern;
	uint64_t bits;
} groups[] = {
	{ "GL_ARRAY_BUFFER_BINDING", BIT_VERTEX_ARRAY },
	{ "GL_VERTEX_ARRAY_BINDING", BIT_VERTEX_ARRAY },
	{ "GL_CLIENT_ACTIVE_TEXTURE", BIT_VERTEX_ARRAY },
	{ "GL_PRIMITIVE_RESTART*", BIT_VERTEX_ARRAY | BITS_ANY },
	{ "GL_*PACK_*", BIT_PIXEL_STORE },
	{ "GL_TEXTURE*.*BINDING*", BIT_TEXTURE },
	{ "GL_ACTIVE_TEXTURE", BIT_TEXTURE },
	{ "GL_CURRENT_PROGRAM", 0 },
	{ "*_BINDING*", 0 },
	{ "*_BUFFER_S[TI]*", 0 },
	{ "GL_VIEWPORT*", BIT_VIEWPORT },
	{ "GL_DEPTH_RANGE*", BIT_VIEWPORT },
	{ "GL_SCISSOR_BOX*", BIT_SCISSOR },
	{ "GL_MATRIX_MODE", BIT_TRANSFORM },
	{ "GL_BLEND_*", BIT_COLOR },
	{ "GL_COLOR_WRITEMASK*", BIT_COLOR },
	{ "GL_COLOR_CLEAR_VALUE", BIT_COLOR },
	{ "GL_DEPTH_[FW]*", BIT_DEPTH },
	{ "GL_STENCIL_TEST*", BITS_ANY },
	{ "GL_STENCIL_*", BIT_STENCIL },
	{ "*", BITS_ANY },
};

void gl_generate_lists(struct effect *effect)
{
	const uint64_t first = effect_integer(effect, FROM_RESULT),
		       count = effect_integer(effect, 0);

	for (uint64_t i = 0; first && i < MIN(count, LIMIT_STATE_HANDLES); i++)
		effect_create(effect, FROM_RESULT, first + i);
}

void gl_delete_lists(struct effect *effect)
{
	const uint64_t first = effect_integer(effect, 0), count = effect_integer(effect, 1);

	for (uint64_t i = 0; i < MIN(count, LIMIT_STATE_HANDLES); i++) {
		struct api_item *naming = effect_naming(effect, HANDLE_LIST, first + i);

		if (naming)
			api_state_touch(effect->state, naming->link, VERB_DELETE,
					effect_field_name(effect, 0));
		api_item_remove(effect->state, naming);
	}
}

/* The note's `number` says whether the calls also take effect. */
void gl_new_list(struct effect *effect)
{
	struct api_object *list = effect_owner(effect);
	struct api_item *note = api_item_get(effect->state, effect->context, NOTE_RECORDING);

	effect_remove(effect, list, "*");
	api_item_link(effect->state, note, list, 0);
	note->number = effect_integer(effect, 1) == GL_COMPILE_AND_EXECUTE;
}

/* The lists that a call runs, each once. */
struct list_set {
	ARRAY(struct api_object *) lists;
	struct map seen;
};

static void add_list(struct effect *effect, struct list_set *set, uint64_t handle)
{
	const struct api_item *naming = effect_naming(effect, HANDLE_LIST, handle);
	struct item_name name;

	if (effect->recording) {
		api_item_get(effect->state, effect->recording,
			     item_name_numbered(&name, NOTE_CALLS, handle))
			->number = handle;
	} else if (naming && naming->link && !map_get(&set->seen, handle)) {
		map_set(&set->seen, handle, 1);
		*ARRAY_ADD(&set->lists) = naming->link;
		api_state_touch(effect->state, naming->link, VERB_USE, NULL);
	}
}

/* glCallLists() has its numbers in a blob, so any list may be among them. */
static void add_every_list(struct effect *effect, struct list_set *set)
{
	const struct api_object *shared =
		api_item_follow(effect->state, effect->context, NOTE_SHARED);
	const struct api_item *item;

	if (effect->recording) {
		api_item_get(effect->state, effect->recording, NOTE_ANYTHING);
		return;
	}
	if (!shared)
		return;
	TAILQ_FOREACH (item, &shared->items, of_owner) {
		if (item->link && item->link->kind == HANDLE_LIST) {
			map_set(&set->seen, item->link->handle, 1);
			*ARRAY_ADD(&set->lists) = item->link;
		}
	}
}

void gl_call_lists(struct effect *effect)
{
	struct api_state *state = effect->state;
	struct list_set set = { 0 };
	const struct api_item *item;

	if (effect->call.function->count == 1)
		add_list(effect, &set, effect_integer(effect, 0));
	else
		add_every_list(effect, &set);
	for (size_t i = 0; i < set.lists.count; i++) {
		const struct api_object *list = set.lists.items[i];

		TAILQ_FOREACH (item, &list->items, of_owner) {
			if (name_matches(NOTE_CALLS "*", item->name))
				add_list(effect, &set, item->number);
		}
		if (api_item_find(state, list, NOTE_ANYTHING))
			effect_forget(effect, effect->context, "*", 0);
		/* First, since it decides which unit the other items belong to. */
		if (api_item_find(state, list, "GL_ACTIVE_TEXTURE"))
			api_item_forget(state,
					api_item_get(state, effect->context, "GL_ACTIVE_TEXTURE"));
	}
	for (size_t i = 0; i < set.lists.count; i++)
		effect_replay(effect, set.lists.items[i]);
	free(set.lists.items);
	map_free(&set.seen);
}

static bool is_client_stack(const struct effect *effect)
{
	return effect->rule->flags & RULE_IMMEDIATE;
}

/* It links to the top entry, and its `number` is the depth. */
static struct api_item *stack_of(struct effect *effect)
{
	return api_item_get(effect->state, effect->context,
			    is_client_stack(effect) ? "@client stack" : "@stack");
}

/* Gives @to the item of @from, as set by the present call; or removes it if there is none. */
static void copy_active_texture(struct effect *effect, const struct api_object *from,
				struct api_object *to)
{
	const struct api_item *source = api_item_find(effect->state, from, "GL_ACTIVE_TEXTURE");
	struct api_item *copy = api_item_get(effect->state, to, "GL_ACTIVE_TEXTURE");

	if (!source) {
		api_item_remove(effect->state, copy);
		return;
	}
	api_item_set(effect->state, copy, source->value, source->value_size);
	api_item_link(effect->state, copy, NULL, source->flags);
	copy->number = source->number;
}

void gl_push_attributes(struct effect *effect)
{
	struct api_state *state = effect->state;

	if (effect->recording) {
		api_item_get(state, effect->recording, NOTE_PUSHES)->number++;
		return;
	}

	struct api_item *stack = stack_of(effect);

	if (stack->number == MOST_PUSHES)
		return;

	struct api_object *entry = api_object_new(state, HANDLE_NONE, 0);
	struct api_item *mask = api_item_get(state, entry, NOTE_MASK);

	mask->set_by = state->now;
	mask->number = (effect_integer(effect, 0) & UINT32_MAX)
		       << (is_client_stack(effect) ? 32 : 0);
	copy_active_texture(effect, effect->context, entry);
	api_item_link(state, api_item_get(state, entry, NOTE_BELOW), stack->link, 0);
	api_item_link(state, stack, entry, 0);
	stack->number++;
}

/* What no call has set since the push is the same after the pop, whatever the bits. */
static void forget_restored(struct effect *effect, uint64_t bits, uint64_t since)
{
	struct api_item *item;

	if (bits & BIT_TEXTURE)
		effect_forget_in_linked(effect, effect->context, "GL_TEXTURE_*", since);
	if (bits & BIT_COLOR)
		effect_forget_in_linked(effect, effect->context, "GL_DRAW_BUFFER", since);
	if (bits & BIT_PIXEL_MODE)
		effect_forget_in_linked(effect, effect->context, "GL_READ_BUFFER", since);
	if (bits & BIT_VERTEX_ARRAY)
		effect_forget(
			effect,
			api_item_follow(effect->state, effect->context, "GL_VERTEX_ARRAY_BINDING"),
			"*", since);
	TAILQ_FOREACH (item, &effect->context->items, of_owner) {
		size_t row = 0;

		if (!(item->flags & ITEM_SHOWN) || item->set_by.ordinal < since)
			continue;
		while (!name_matches(groups[row].pattern, item->name))
			row++;
		if (groups[row].bits & bits)
			api_item_forget(effect->state, item);
	}
}

void gl_pop_attributes(struct effect *effect)
{
	struct api_state *state = effect->state;

	if (effect->recording) {
		struct api_item *pushes = api_item_get(state, effect->recording, NOTE_PUSHES);

		if (pushes->number)
			pushes->number--;
		else
			api_item_get(state, effect->recording, NOTE_ANYTHING);
		return;
	}

	struct api_item *stack = stack_of(effect);
	const struct api_item *mask = api_item_find(state, stack->link, NOTE_MASK);
	const struct api_item *unit = api_item_find(state, effect->context, "GL_ACTIVE_TEXTURE");

	/* The push may have been in a display list. */
	if (!mask) {
		forget_restored(effect, (uint64_t)UINT32_MAX << (is_client_stack(effect) ? 32 : 0),
				0);
		return;
	}
	forget_restored(effect, mask->number, mask->set_by.ordinal);
	/* Without the unit, every later binding would be unknown too. */
	if (unit && unit->set_by.ordinal == state->now.ordinal)
		copy_active_texture(effect, stack->link, effect->context);
	api_item_link(state, stack, api_item_follow(state, stack->link, NOTE_BELOW), 0);
	stack->number--;
}
