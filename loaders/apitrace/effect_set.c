/* Sets items from a call's values, or makes them unknown. */
#include "loaders/apitrace/apitrace.h"
#include "loaders/apitrace/effect.h"
#include "loaders/value_pack.h"

/* Packs values, with GL_TRUE and GL_FALSE as booleans. */
struct item_packer {
	struct field_sink sink;
	struct value_packer packer;
	uint64_t number; /* the last integer */
};

static void pack_value(struct field_sink *sink, const struct value *value)
{
	struct item_packer *item = CONTAINER_OF(sink, struct item_packer, sink);
	const struct span label = span_of(value->label, value->label_length);
	const struct value boolean = { .kind = VALUE_BOOLEAN,
				       .name = value->name,
				       .integer = value->integer };

	item->number = value->integer;
	item->packer.sink.value(&item->packer.sink, value->label && (span_is(label, "GL_TRUE") ||
								     span_is(label, "GL_FALSE"))
							    ? &boolean
							    : value);
}

static void pack_close(struct field_sink *sink)
{
	struct item_packer *item = CONTAINER_OF(sink, struct item_packer, sink);

	item->packer.sink.close(&item->packer.sink);
}

static struct item_packer start_packing(struct effect *effect)
{
	effect->state->scratch.length = 0;
	return (struct item_packer){ .sink = { pack_value, pack_close },
				     .packer = value_packer_of(&effect->state->scratch) };
}

static void store_packed(struct effect *effect, struct api_item *item,
			 const struct item_packer *packer)
{
	api_item_set(effect->state, item, effect->state->scratch.data,
		     effect->state->scratch.length);
	item->number = packer->number;
}

void effect_bind(struct effect *effect, struct api_item *item, struct api_object *object,
		 uint8_t flags)
{
	struct item_packer packer = start_packing(effect);

	sink_unsigned(&packer.sink, NULL, object ? object->handle : 0);
	store_packed(effect, item, &packer);
	api_item_link(effect->state, item, object, flags | ITEM_SHOWN);
}

static void pack_argument(struct effect *effect, int32_t field, struct field_sink *sink)
{
	const uint8_t *at = effect_value(effect, field);

	if (at)
		apitrace_value(effect->signatures, at, sink);
	else
		sink->value(sink, &(struct value){ .kind = VALUE_NULL });
}

static void pack_list(struct effect *effect, const struct setting *setting, struct field_sink *sink)
{
	const int32_t end = (int32_t)effect->call.function->count;

	sink->value(sink, &(struct value){ .kind = VALUE_ARRAY });
	for (int32_t field = setting->from; field < (setting->to < 0 ? end : setting->to + 1);
	     field++)
		pack_argument(effect, field, sink);
	sink->close(sink);
}

/* Takes the slot's share of the array. Returns false if that has run out. */
static bool pack_slot(struct effect *effect, struct field_sink *sink)
{
	const uint32_t width = effect->rule->slot_width;
	struct element_walk *walk = &effect->elements;

	if (walk->left < width)
		return false;
	if (width > 1)
		sink->value(sink, &(struct value){ .kind = VALUE_ARRAY });
	for (uint32_t i = 0; i < width; i++, walk->left--)
		walk->at = apitrace_value(effect->signatures, walk->at, sink);
	if (width > 1)
		sink->close(sink);
	return true;
}

static void pack_constant(const struct effect *effect, int32_t source, struct field_sink *sink)
{
	const bool is_boolean = source == FROM_TRUE || source == FROM_FALSE;
	const bool is_null = source == FROM_NULL && effect->call.function->rules.is_direct3d;

	sink->value(sink, &(struct value){ .kind = is_boolean ? VALUE_BOOLEAN
						   : is_null  ? VALUE_NULL
							      : VALUE_UNSIGNED,
					   .integer = source == FROM_TRUE });
}

static void copy_array_buffer(struct effect *effect, struct api_item *item, uint8_t flags)
{
	const struct api_item *bound =
		api_item_find(effect->state, effect->context, "GL_ARRAY_BUFFER_BINDING");

	if (bound && bound->flags & ITEM_UNKNOWN)
		api_item_forget(effect->state, item);
	else
		effect_bind(effect, item, bound ? bound->link : NULL, flags);
	api_state_touch(effect->state, item->link, VERB_BIND, NULL);
}

/* The object that the value at @at of the setting names, if it is a handle. */
static struct api_object *bind_handle(struct effect *effect, const struct setting *setting,
				      const uint8_t *at)
{
	uint64_t handle;

	if (setting->to || !effect_kind(effect, setting->from) || !at || !handle_at(at, &handle))
		return NULL;

	struct api_object *object = effect_object(effect, setting->from, handle);

	api_state_touch(effect->state, object, VERB_BIND, effect_field_name(effect, setting->from));
	return object;
}

static void set_value(struct effect *effect, struct api_item *item, const struct setting *setting)
{
	struct item_packer packer = start_packing(effect);
	const uint8_t *at = effect_value(effect, setting->from);
	const bool in_slots = effect->rule->slot_width && !(setting->flags & SETS_NO_SLOT) && at;
	bool known = true;

	if (setting->from < FROM_RESULT) {
		pack_constant(effect, setting->from, &packer.sink);
	} else if (in_slots && *at == TYPE_NULL) {
		pack_constant(effect, FROM_NULL, &packer.sink);
	} else if (in_slots) {
		at = effect->elements.at;
		known = pack_slot(effect, &packer.sink);
	} else if (setting->to) {
		pack_list(effect, setting, &packer.sink);
	} else {
		known = at;
		pack_argument(effect, setting->from, &packer.sink);
	}
	if (!known) {
		api_item_forget(effect->state, item);
		return;
	}
	store_packed(effect, item, &packer);
	api_item_link(effect->state, item, bind_handle(effect, setting, at),
		      (uint8_t)setting->flags | ITEM_SHOWN);
}

static void record(struct effect *effect, bool of_context, const struct setting *setting,
		   const struct item_name *name)
{
	char *pattern = of_context ? NULL : xasprintf("%c%s", RECORDED_OF_OBJECTS, name->text);
	struct api_object *bound =
		bind_handle(effect, setting, effect_value(effect, setting->from));
	struct item_name note;

	api_item_get(effect->state, effect->recording, pattern ? pattern : name->text);
	if (bound)
		api_item_link(effect->state,
			      api_item_get(effect->state, effect->recording,
					   item_name_numbered(&note, "@", bound->id)),
			      bound, ITEM_WEAK);
	free(pattern);
}

static void keep_indexes_in_step(struct effect *effect, const struct setting *setting,
				 const struct item_name *name)
{
	if (setting->flags & SETS_NEW_INDEX && name->text[name->length - 1] == ']')
		api_item_get(effect->state, effect->context, NOTE_INDEXED);
	if (setting->flags & SETS_ALL_INDEXES &&
	    api_item_find(effect->state, effect->context, NOTE_INDEXED)) {
		char *pattern = xasprintf("%s[[]*", name->text);

		effect_remove(effect, effect->context, pattern);
		free(pattern);
	}
}

struct api_item *effect_set(struct effect *effect, struct api_object *owner,
			    const struct setting *setting)
{
	struct api_state *state = effect->state;
	struct item_name name;
	const bool exact = effect_expand(effect, setting->name, &name);

	if (effect->recording) {
		record(effect, owner == effect->context, setting, &name);
	} else if (!exact) {
		effect_forget(effect, owner, name.text, 0);
	} else if (setting->from == FROM_DEFAULT) {
		api_item_remove(state, api_item_find(state, owner, name.text));
	} else if (setting->from == FROM_ELSEWHERE) {
		if (api_item_find(state, owner, name.text))
			api_item_forget(state, api_item_find(state, owner, name.text));
	} else if (owner) {
		keep_indexes_in_step(effect, setting, &name);

		struct api_item *item = api_item_get(state, owner, name.text);

		if (setting->from == FROM_ARRAY_BUFFER)
			copy_array_buffer(effect, item, (uint8_t)setting->flags);
		else
			set_value(effect, item, setting);
		return item;
	}
	return NULL;
}

/* A texture that is set up through a binding that is unknown could be any of them. */
static void forget_in_every_texture(struct effect *effect)
{
	struct item_name name;
	const bool exact = effect_expand(effect, "{u}.{t0}", &name);
	const struct api_item *binding = api_item_find(effect->state, effect->context, name.text);

	if (exact && !(binding && binding->flags & ITEM_UNKNOWN))
		return;
	for (const struct setting *setting = effect->rule->settings; setting->name; setting++) {
		effect_expand(effect, setting->name, &name);
		effect_forget_in_linked(
			effect, api_item_follow(effect->state, effect->context, NOTE_SHARED),
			name.text, 0);
	}
}

void effect_apply_settings(struct effect *effect)
{
	const struct call_rule *rule = effect->rule;
	struct api_object *owner = effect_owner(effect);

	if (!rule->settings || (rule->flags & RULE_LEVEL_ZERO &&
				effect_integer(effect, effect_find_argument(effect, "level"))))
		return;
	if (!owner && !effect->recording && rule->owner == OF_TEXTURE_TARGET)
		forget_in_every_texture(effect);
	effect_set_all(effect, owner);
}

void effect_set_all(struct effect *effect, struct api_object *owner)
{
	const struct call_rule *rule = effect->rule;

	for (const struct setting *setting = rule->settings; setting->name; setting++) {
		uint64_t count = 1;

		if (rule->slot_width && !(setting->flags & SETS_NO_SLOT)) {
			count = effect_integer(effect, rule->slot_count);
			effect->slot = effect_integer(effect, rule->first_slot);
			effect->elements = effect_elements(effect, setting->from);
		}
		for (uint64_t i = 0; i < MIN(count, LIMIT_STATE_HANDLES); i++, effect->slot++)
			effect_set(effect, owner, setting);
	}
}

void effect_forget(struct effect *effect, struct api_object *owner, const char *pattern,
		   uint64_t since)
{
	struct api_item *item;

	if (!owner)
		return;
	TAILQ_FOREACH (item, &owner->items, of_owner) {
		if (item->flags & ITEM_SHOWN && item->set_by.ordinal >= since &&
		    name_matches(pattern, item->name))
			api_item_forget(effect->state, item);
	}
}

void effect_forget_in_linked(struct effect *effect, struct api_object *owner, const char *pattern,
			     uint64_t since)
{
	const struct api_item *item;

	if (!owner)
		return;
	TAILQ_FOREACH (item, &owner->items, of_owner) {
		if (item->link && item->link->kind != HANDLE_NONE)
			effect_forget(effect, item->link, pattern, since);
	}
}

void effect_remove(struct effect *effect, struct api_object *owner, const char *pattern)
{
	for (struct api_item *item = owner ? TAILQ_FIRST(&owner->items) : NULL, *next; item;
	     item = next) {
		next = TAILQ_NEXT(item, of_owner);
		if (name_matches(pattern, item->name))
			api_item_remove(effect->state, item);
	}
}

void effect_replay(struct effect *effect, struct api_object *recording)
{
	const struct api_item *item;
	struct item_name name;

	TAILQ_FOREACH (item, &recording->items, of_owner) {
		if (*item->name == RECORDED_OF_OBJECTS) {
			effect_forget_in_linked(effect, effect->context, item->name + 1, 0);
			effect_forget_in_linked(effect, recording, item->name + 1, 0);
		}
	}
	TAILQ_FOREACH (item, &recording->items, of_owner) {
		if (*item->name == '@' || *item->name == RECORDED_OF_OBJECTS)
			continue;
		if (effect_expand(effect, item->name, &name))
			api_item_forget(effect->state,
					api_item_get(effect->state, effect->context, name.text));
		else
			effect_forget(effect, effect->context, name.text, 0);
	}
}

void end_recording(struct effect *effect)
{
	api_item_remove(effect->state,
			api_item_find(effect->state, effect->context, NOTE_RECORDING));
}
