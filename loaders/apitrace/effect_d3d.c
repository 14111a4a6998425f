/* The methods of Direct3D that do more than set items from their arguments. */
#include "loaders/apitrace/effect.h"

#define NOTE_DEVICE "@device" /* of a state block */
#define DEBUG_NAME_GUID "429b8c22-9188-4b0c-8742-acb0bf85c200"
#define KEEP_TARGETS UINT32_MAX /* as a count of render targets, or of unordered access views */
#define OUTPUT_SLOTS 64		/* which those two share */

bool d3d_is_output(const struct signature *function, const char *name)
{
	return name_matches("pp*", name) || !strcmp(name, "retval") ||
	       (name_matches("*::Get*", function->name.text) && strcmp(name, "this") != 0);
}

/* Returns the last object that the call gives out. A getter may give out one that is known. */
static struct api_object *take_outputs(struct effect *effect)
{
	const struct signature *function = effect->call.function;
	const bool is_new = strstr(function->name.text, "Create");
	struct api_object *last = NULL;

	for (int32_t i = 0; i <= (int32_t)function->count; i++) {
		const int32_t field = i < (int32_t)function->count ? i : FROM_RESULT;
		const uint8_t *at = effect_value(effect, field);
		struct element_walk walk = effect_elements(effect, field);

		if (!at || (*at != TYPE_ARRAY && field != FROM_RESULT) ||
		    !d3d_is_output(function, effect_field_name(effect, field)))
			continue;
		for (uint64_t handle; walk.left && *walk.at != TYPE_UNSIGNED &&
				      effect_next_handle(effect, &walk, &handle);)
			last = (is_new ? effect_create : effect_object)(effect, field, handle);
	}
	return last;
}

/* A view shows its resource, a state object its description, and a shader its disassembly. */
void d3d_take_outputs(struct effect *effect)
{
	const char *function = effect->call.function->name.text;
	struct api_object *made = take_outputs(effect);
	const uint8_t *first = effect_value(effect, 1);

	if (!made || !first)
		return;
	if (name_matches("*::Create*View*", function)) {
		effect_set(effect, made, &(struct setting){ "Resource", 1, 0, ITEM_DRAWN });
	} else if (name_matches("ID3D1*::Create*State*", function)) {
		effect_set(effect, made, &(struct setting){ .name = "Desc", .from = 1 });
	} else if (name_matches("*::Create*Shader*", function) && *first == TYPE_PAIR) {
		struct api_item *source = api_item_get(effect->state, made, "Source");

		api_item_set(effect->state, source, NULL, 0);
		api_item_link(effect->state, source, NULL, ITEM_SHOWN | ITEM_TEXT);
	}
}

/* Another interface is another address for the same object. */
void d3d_query_interface(struct effect *effect)
{
	struct api_object *object = effect_subject(effect);
	const uint64_t handle = effect_integer(effect, FROM_LAST);
	const struct api_item *naming = effect_naming(effect, HANDLE_INTERFACE, handle);

	if (object && handle && !(naming && naming->link == object))
		effect_name(effect, HANDLE_INTERFACE, handle, object);
}

/* A device keeps what is bound to it, so the object lasts until that is replaced. */
void d3d_release(struct effect *effect)
{
	const struct api_item *naming =
		effect_naming(effect, HANDLE_INTERFACE, effect_integer(effect, 0));
	struct api_object *object = naming ? naming->link : NULL;

	if (!object || !effect->call.result || effect_integer(effect, FROM_RESULT))
		return;
	object->deleted = true;
	api_state_touch(effect->state, object, VERB_DELETE, effect_field_name(effect, 0));
	for (struct api_item *item = LIST_FIRST(&object->referrers), *next; item; item = next) {
		next = LIST_NEXT(item, of_link);
		if (item->owner == effect->root)
			api_item_remove(effect->state, item);
	}
}

/* The first pointer in the value at @at, or 0. */
static uint64_t first_pointer(struct signatures *signatures, const uint8_t *at)
{
	const uint8_t type = *at++;
	uint64_t count = 0, found = 0;

	if (type == TYPE_POINTER)
		return take_number(&at);
	if (type == TYPE_ARRAY)
		count = take_number(&at);
	if (type == TYPE_STRUCT)
		count = payload_signature(signatures, SIGNATURE_STRUCT, &at)->count;
	for (; count && !(found = first_pointer(signatures, at)); count--)
		at = payload_skip(signatures, at);
	return found;
}

void d3d_map(struct effect *effect)
{
	uint64_t address = 0;

	for (int32_t i = effect->rule->subject + 1;
	     i < (int32_t)effect->call.function->count && !address; i++) {
		if (effect_value(effect, i))
			address = first_pointer(effect->signatures, effect_value(effect, i));
	}
	effect_map(effect, effect_subject(effect), address);
}

void d3d_label(struct effect *effect)
{
	const uint8_t *at = effect_value(effect, 1);
	const struct span label = effect_text(effect, FROM_LAST);
	struct api_object *object = effect_subject(effect);
	char guid[GUID_LENGTH + 1];

	if (object && at && *at++ == TYPE_STRUCT &&
	    payload_signature(effect->signatures, SIGNATURE_STRUCT, &at)->is_guid &&
	    payload_guid(effect->signatures, at, guid) && !strcmp(guid, DEBUG_NAME_GUID))
		api_item_set_title(effect->state, api_item_get(effect->state, object, ITEM_LABEL),
				   label.data, label.length);
}

/* Setting targets unbinds the slots that the call leaves out. */
void d3d_set_targets(struct effect *effect)
{
	const struct setting *slots = effect->rule->settings;

	if (effect_integer(effect, effect->rule->slot_count) == KEEP_TARGETS)
		return;

	char *pattern = xasprintf("%.*s[[]*", (int)strcspn(slots->name, "["), slots->name);

	effect_remove(effect, effect->context, pattern);
	effect_set_all(effect, effect->context);
	free(pattern);
}

/* Unbinds the slots from @first up to @end of the rule's run, or makes them unknown. */
static void vacate_slots(struct effect *effect, uint64_t first, uint64_t end, bool is_certain)
{
	struct item_name name;

	for (effect->slot = first; effect->slot < MIN(end, OUTPUT_SLOTS); effect->slot++) {
		effect_expand(effect, effect->rule->settings->name, &name);

		struct api_item *item = api_item_find(effect->state, effect->context, name.text);

		if (item)
			(is_certain ? api_item_remove : api_item_forget)(effect->state, item);
	}
}

/*
 * Render targets and unordered access views share the output merger's slots. A call replaces both,
 * and OMSetRenderTargets leaves no such view. If it keeps one kind, that still loses the slots that
 * the other takes; with no views to take them, whether the targets do is left unknown.
 */
void d3d_set_outputs(struct effect *effect)
{
	const struct call_rule *targets = effect->rule, *views = &d3d_output_views_rule;
	const uint64_t target_count = effect_integer(effect, targets->slot_count);
	const uint64_t view_count = effect_integer(effect, views->slot_count);

	d3d_set_targets(effect);
	if (target_count == KEEP_TARGETS && view_count != KEEP_TARGETS)
		vacate_slots(effect, effect_integer(effect, views->first_slot), OUTPUT_SLOTS,
			     view_count);
	effect->rule = views;
	d3d_set_targets(effect);
	if (view_count == KEEP_TARGETS && target_count != KEEP_TARGETS)
		vacate_slots(effect, 0, target_count, true);
	effect->rule = targets;
}

/* The first target also resets the viewport and the scissor to its own size. */
void d3d_set_render_target(struct effect *effect)
{
	effect_set_all(effect, effect->context);
	if (!effect_integer(effect, 1)) {
		effect_forget(effect, effect->context, "Viewport", 0);
		effect_forget(effect, effect->context, "ScissorRect", 0);
	}
}

void d3d_clear_state(struct effect *effect)
{
	if (!effect_integer(effect, effect_find_argument(effect, "RestoreContextState")) &&
	    !effect_integer(effect, effect_find_argument(effect, "RestoreDeferredContextState")))
		effect_remove(effect, effect->context, "[!@]*");
}

void d3d_forget_state(struct effect *effect)
{
	effect_forget(effect, effect->context, "*", 0);
}

void d3d_begin_block(struct effect *effect)
{
	api_item_link(effect->state, api_item_get(effect->state, effect->context, NOTE_RECORDING),
		      api_object_new(effect->state, HANDLE_NONE, 0), 0);
}

static void note_device(struct effect *effect, struct api_object *block)
{
	api_item_link(effect->state, api_item_get(effect->state, block, NOTE_DEVICE),
		      effect->context, ITEM_WEAK);
}

void d3d_end_block(struct effect *effect)
{
	struct api_object *block = take_outputs(effect);

	if (block) {
		note_device(effect, block);
		api_item_link(effect->state, api_item_get(effect->state, block, NOTE_RECORDING),
			      api_item_follow(effect->state, effect->context, NOTE_RECORDING), 0);
	}
	end_recording(effect);
}

void d3d_create_block(struct effect *effect)
{
	struct api_object *block = take_outputs(effect);

	if (block)
		note_device(effect, block);
}

/* A block that was not recorded holds the state as it was at its creation, or later. */
void d3d_apply_block(struct effect *effect)
{
	const struct api_object *block = effect_subject(effect);
	struct api_object *device = api_item_follow(effect->state, block, NOTE_DEVICE);
	struct api_object *recording = api_item_follow(effect->state, block, NOTE_RECORDING);

	effect->context = device ? device : effect->context;
	if (recording && effect->context)
		effect_replay(effect, recording);
	else
		effect_forget(effect, effect->context, "*", device ? block->created_at : 0);
}
