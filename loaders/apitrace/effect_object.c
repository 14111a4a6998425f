/* Which object a handle or a binding stands for. */
#include "loaders/apitrace/effect.h"

#define GL_READ_FRAMEBUFFER 0x8ca8
#define GL_ELEMENT_ARRAY_BUFFER 0x8893

enum handle_scope {
	SCOPE_PROCESS,
	SCOPE_SHARED, /* among the contexts of a share group */
	SCOPE_CONTEXT,
};

static const struct {
	const char *name;
	const char *prefix; /* of the items that name them. Shaders and programs share numbers */
	enum handle_scope scope;
	bool has_default; /* 0 names an object too */
} kinds[HANDLE_KINDS] = {
	[HANDLE_NONE] = { "object", "", SCOPE_PROCESS, false },
	[HANDLE_CONTEXT] = { "context", "@c", SCOPE_PROCESS, false },
	[HANDLE_TEXTURE] = { "texture", "@t", SCOPE_SHARED, false },
	[HANDLE_BUFFER] = { "buffer", "@b", SCOPE_SHARED, false },
	[HANDLE_PROGRAM] = { "program", "@p", SCOPE_SHARED, false },
	[HANDLE_SHADER] = { "shader", "@p", SCOPE_SHARED, false },
	[HANDLE_ASSEMBLY] = { "assembly program", "@a", SCOPE_SHARED, false },
	[HANDLE_PIPELINE] = { "pipeline", "@n", SCOPE_CONTEXT, false },
	[HANDLE_VERTEX_ARRAY] = { "vertex array", "@v", SCOPE_CONTEXT, true },
	[HANDLE_FRAMEBUFFER] = { "framebuffer", "@f", SCOPE_CONTEXT, true },
	[HANDLE_RENDERBUFFER] = { "renderbuffer", "@r", SCOPE_SHARED, false },
	[HANDLE_SAMPLER] = { "sampler", "@s", SCOPE_SHARED, false },
	[HANDLE_QUERY] = { "query", "@q", SCOPE_CONTEXT, false },
	[HANDLE_FEEDBACK] = { "transform feedback", "@x", SCOPE_CONTEXT, true },
	[HANDLE_LIST] = { "display list", "@l", SCOPE_SHARED, false },
	[HANDLE_SYNC] = { "sync", "@y", SCOPE_SHARED, false },
	[HANDLE_INTERFACE] = { "object", "@i", SCOPE_PROCESS, false },
};

const char *handle_kind_name(uint8_t kind)
{
	return kinds[kind < HANDLE_KINDS ? kind : HANDLE_NONE].name;
}

static struct api_object *name_space(const struct effect *effect, enum handle_kind kind)
{
	if (kind == HANDLE_NONE)
		return NULL;
	if (kinds[kind].scope == SCOPE_PROCESS)
		return effect->root;
	/* A context's own names are kept apart from its state, which is searched often. */
	return api_item_follow(effect->state, effect->context,
			       kinds[kind].scope == SCOPE_SHARED ? NOTE_SHARED : NOTE_OWN);
}

struct api_item *effect_naming(const struct effect *effect, enum handle_kind kind, uint64_t handle)
{
	struct item_name name;

	return api_item_find(effect->state, name_space(effect, kind),
			     item_name_numbered(&name, kinds[kind].prefix, handle));
}

void effect_name(struct effect *effect, enum handle_kind kind, uint64_t handle,
		 struct api_object *object)
{
	struct api_object *space = name_space(effect, kind);
	struct item_name name;

	if (space)
		api_item_link(effect->state,
			      api_item_get(effect->state, space,
					   item_name_numbered(&name, kinds[kind].prefix, handle)),
			      object, 0);
}

struct api_object *effect_create(struct effect *effect, int32_t field, uint64_t handle)
{
	const enum handle_kind kind = effect_kind(effect, field);

	if (!name_space(effect, kind) || (!handle && !kinds[kind].has_default))
		return NULL;

	struct api_object *object = api_object_new(effect->state, kind, handle);

	effect_name(effect, kind, handle, object);
	api_state_touch(effect->state, object, VERB_CREATE, effect_field_name(effect, field));
	return object;
}

struct api_object *effect_object(struct effect *effect, int32_t field, uint64_t handle)
{
	const struct api_item *naming = effect_naming(effect, effect_kind(effect, field), handle);

	return naming ? naming->link : effect_create(effect, field, handle);
}

struct api_object *effect_subject(struct effect *effect)
{
	return effect_object(effect, effect->rule->subject,
			     effect_integer(effect, effect->rule->subject));
}

static struct api_object *bound_to(const struct effect *effect, const struct api_object *owner,
				   const char *pattern)
{
	struct item_name name;

	effect_expand(effect, pattern, &name);
	return api_item_follow(effect->state, owner, name.text);
}

static struct api_object *bound_owner(const struct effect *effect, enum rule_owner owner)
{
	static const char *const bindings[] = {
		[OF_VERTEX_ARRAY] = "GL_VERTEX_ARRAY_BINDING",
		[OF_FEEDBACK] = "GL_TRANSFORM_FEEDBACK_BINDING",
		[OF_RENDERBUFFER] = "GL_RENDERBUFFER_BINDING",
		[OF_DRAW_FRAMEBUFFER] = "GL_DRAW_FRAMEBUFFER_BINDING",
		[OF_READ_FRAMEBUFFER] = "GL_READ_FRAMEBUFFER_BINDING",
		[OF_FRAMEBUFFER_TARGET] = "GL_DRAW_FRAMEBUFFER_BINDING",
		[OF_TEXTURE_TARGET] = "{u}.{t0}",
		[OF_BUFFER_TARGET] = "{b0}",
		[OF_COPY_TARGET] = "{b1}",
		[OF_UNIT_TARGET] = "{0}.{t1}",
	};
	const struct api_object *holder = effect->context;

	if (owner == OF_FRAMEBUFFER_TARGET && effect_integer(effect, 0) == GL_READ_FRAMEBUFFER)
		owner = OF_READ_FRAMEBUFFER;
	if (owner == OF_BUFFER_TARGET && effect_integer(effect, 0) == GL_ELEMENT_ARRAY_BUFFER)
		holder = bound_to(effect, holder, bindings[OF_VERTEX_ARRAY]);
	return bound_to(effect, holder, bindings[owner]);
}

struct api_object *effect_owner(struct effect *effect)
{
	const struct call_rule *rule = effect->rule;

	if (rule->owner == OF_CONTEXT)
		return effect->context;

	const bool is_named = rule->owner == OF_SUBJECT;
	struct api_object *owner = is_named	       ? effect_subject(effect)
				   : effect->recording ? NULL
						       : bound_owner(effect, rule->owner);

	api_state_touch(effect->state, owner, rule->verb ? rule->verb : VERB_SET,
			is_named ? effect_field_name(effect, rule->subject) : NULL);
	return owner;
}

void effect_touch(struct effect *effect, int32_t field, enum object_verb verb)
{
	const enum handle_kind kind = effect_kind(effect, field);
	struct element_walk walk = effect_elements(effect, field);

	for (uint64_t handle; kind && effect_next_handle(effect, &walk, &handle);) {
		const struct api_item *naming = effect_naming(effect, kind, handle);

		if (naming)
			api_state_touch(effect->state, naming->link, verb,
					effect_field_name(effect, field));
	}
}

struct api_item *effect_current(const struct effect *effect)
{
	struct item_name name;

	return api_item_find(effect->state, effect->root,
			     item_name_numbered(&name, "@thread", effect->thread));
}

void effect_make_current(struct effect *effect, struct api_object *context)
{
	struct item_name name;

	api_item_link(effect->state,
		      api_item_get(effect->state, effect->root,
				   item_name_numbered(&name, "@thread", effect->thread)),
		      context, 0);
	effect->context = context;
}

void effect_map(struct effect *effect, struct api_object *object, uint64_t address)
{
	struct api_state *state = effect->state;
	struct api_item *mappings = api_item_get(state, effect->root, NOTE_MAPPINGS);
	struct item_name name;

	if (!object)
		return;
	if (!mappings->link)
		api_item_link(state, mappings, api_object_new(state, HANDLE_NONE, 0), 0);

	struct api_item *mapping =
		api_item_get(state, mappings->link, item_name_numbered(&name, "@", object->id));

	mapping->number = address;
	if (address)
		api_item_link(state, mapping, object, ITEM_WEAK);
	else
		api_item_remove(state, mapping);
}

/* The recorder makes up a memcpy() for what the program wrote into a mapped object. */
void copy_to_mapping(struct effect *effect)
{
	const struct api_object *mappings =
		api_item_follow(effect->state, effect->root, NOTE_MAPPINGS);
	const uint64_t address = effect_integer(effect, 0);
	const struct api_item *mapping, *nearest = NULL;

	if (!mappings || !effect->state->observed)
		return;
	TAILQ_FOREACH (mapping, &mappings->items, of_owner) {
		if (mapping->number <= address && (!nearest || mapping->number >= nearest->number))
			nearest = mapping;
	}
	if (nearest)
		api_state_touch(effect->state, nearest->link, VERB_FILL, NULL);
}
