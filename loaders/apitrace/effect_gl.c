/* The calls of OpenGL that do more than set items from their arguments. */
#include "loaders/apitrace/effect.h"

#define GL_FRONT 0x0404
#define GL_BACK 0x0405
#define GL_DEPTH_STENCIL_ATTACHMENT 0x821a
#define GL_ELEMENT_ARRAY_BUFFER 0x8893
#define GL_TRANSFORM_FEEDBACK_BUFFER 0x8c8e
#define GL_READ_FRAMEBUFFER 0x8ca8
#define GL_DRAW_FRAMEBUFFER 0x8ca9
#define GL_RENDERBUFFER 0x8d41

static void bind_default(struct effect *effect, const char *binding, enum handle_kind kind,
			 uint8_t flags)
{
	if (!effect_naming(effect, kind, 0))
		effect_name(effect, kind, 0, api_object_new(effect->state, kind, 0));
	api_item_link(effect->state, api_item_get(effect->state, effect->context, binding),
		      effect_naming(effect, kind, 0)->link, flags);
}

void gl_set_up_context(struct effect *effect, struct api_object *context,
		       const struct api_object *partner)
{
	struct api_state *state = effect->state;
	struct api_object *current = effect->context;
	struct api_object *shared = api_item_follow(state, partner, NOTE_SHARED);

	api_item_link(state, api_item_get(state, context, NOTE_SHARED),
		      shared ? shared : api_object_new(state, HANDLE_NONE, 0), 0);
	api_item_link(state, api_item_get(state, context, NOTE_OWN),
		      api_object_new(state, HANDLE_NONE, 0), 0);
	effect->context = context;
	bind_default(effect, "GL_VERTEX_ARRAY_BINDING", HANDLE_VERTEX_ARRAY,
		     ITEM_DRAWN | ITEM_INLINES);
	bind_default(effect, "GL_TRANSFORM_FEEDBACK_BINDING", HANDLE_FEEDBACK,
		     ITEM_DRAWN | ITEM_INLINES);
	bind_default(effect, "GL_DRAW_FRAMEBUFFER_BINDING", HANDLE_FRAMEBUFFER,
		     ITEM_DRAWN | ITEM_NESTS);
	bind_default(effect, "GL_READ_FRAMEBUFFER_BINDING", HANDLE_FRAMEBUFFER, ITEM_NESTS);
	effect->context = current;
}

static struct api_object *context_in(const struct effect *effect, int32_t field)
{
	const struct api_item *naming =
		effect_naming(effect, HANDLE_CONTEXT, effect_integer(effect, field));

	return naming && effect_kind(effect, field) == HANDLE_CONTEXT ? naming->link : NULL;
}

void gl_create_context(struct effect *effect)
{
	const int32_t subject = effect->rule->subject;
	const struct api_object *partner = NULL;

	for (int32_t i = 0; i < (int32_t)effect->call.function->count && !partner; i++)
		partner = context_in(effect, i);

	struct api_object *context =
		effect_failed(effect)
			? NULL
			: effect_create(effect, subject, effect_integer(effect, subject));

	if (context)
		gl_set_up_context(effect, context, partner);
}

void gl_make_current(struct effect *effect)
{
	if (effect_failed(effect))
		return;

	struct api_object *context = effect_subject(effect);

	if (context && !api_item_find(effect->state, context, NOTE_SHARED))
		gl_set_up_context(effect, context, NULL);
	api_state_touch(effect->state, context, VERB_BIND,
			effect_field_name(effect, effect->rule->subject));
	api_item_get(effect->state, effect->root, NOTE_HAS_CONTEXTS);
	effect_make_current(effect, context);
}

void gl_share_lists(struct effect *effect)
{
	struct api_object *shared =
		api_item_follow(effect->state, context_in(effect, 0), NOTE_SHARED);
	struct api_item *joiner = api_item_find(effect->state, context_in(effect, 1), NOTE_SHARED);

	if (shared && joiner && !effect_failed(effect))
		api_item_link(effect->state, joiner, shared, 0);
}

/* A texture keeps the target that it was first given, and is bound to that by unit alone. */
static void note_target(struct effect *effect, struct api_object *texture, const char *pattern)
{
	struct item_name name;

	if (!texture || api_item_find(effect->state, texture, NOTE_TARGET))
		return;
	effect_expand(effect, pattern, &name);
	api_item_set_title(effect->state, api_item_get(effect->state, texture, NOTE_TARGET),
			   name.text, name.length);
}

void gl_generate(struct effect *effect)
{
	const int32_t subject = effect->rule->subject;
	const bool has_target =
		effect_kind(effect, subject) == HANDLE_TEXTURE && effect_text(effect, 0).length;
	struct element_walk walk = effect_elements(effect, subject);

	for (uint64_t handle; effect_next_handle(effect, &walk, &handle);) {
		struct api_object *object = handle ? effect_create(effect, subject, handle) : NULL;

		if (has_target)
			note_target(effect, object, "{t0}");
	}
}

/* Whether deleting an object unbinds it from @owner: the context, or what is bound in it. */
static bool is_within_reach(const struct effect *effect, const struct api_object *owner)
{
	static const char *const containers[] = { "GL_VERTEX_ARRAY_BINDING",
						  "GL_TRANSFORM_FEEDBACK_BINDING",
						  "GL_DRAW_FRAMEBUFFER_BINDING",
						  "GL_READ_FRAMEBUFFER_BINDING" };

	for (size_t i = 0; i < COUNT_OF(containers); i++) {
		if (api_item_follow(effect->state, effect->context, containers[i]) == owner)
			return true;
	}
	return owner == effect->context;
}

static void unbind(struct effect *effect, struct api_object *object, enum handle_kind kind)
{
	const struct api_item *fallback = effect_naming(effect, kind, 0);

	for (struct api_item *item = LIST_FIRST(&object->referrers), *next; item; item = next) {
		next = LIST_NEXT(item, of_link);
		if (item->flags & ITEM_SHOWN && is_within_reach(effect, item->owner))
			effect_bind(effect, item, fallback ? fallback->link : NULL, item->flags);
	}
}

void gl_delete(struct effect *effect)
{
	const enum handle_kind kind = effect_kind(effect, effect->rule->subject);
	struct element_walk walk = effect_elements(effect, effect->rule->subject);

	if (effect->state->observed)
		effect_touch(effect, effect->rule->subject, VERB_DELETE);
	for (uint64_t handle; effect_next_handle(effect, &walk, &handle);) {
		struct api_item *naming = handle ? effect_naming(effect, kind, handle) : NULL;

		if (!naming || !naming->link)
			continue;
		naming->link->deleted = true;
		/* These stay in use, and keep their numbers, until nothing holds them. */
		if (kind == HANDLE_PROGRAM || kind == HANDLE_SHADER || kind == HANDLE_CONTEXT) {
			api_item_link(effect->state, naming, naming->link, ITEM_WEAK);
			continue;
		}
		unbind(effect, naming->link, kind);
		api_item_remove(effect->state, naming);
	}
}

enum handle_kind gl_kind_told(const struct effect *effect)
{
	/* The first column is for a label's identifier, and the second for what glGet is asked. */
	static const struct {
		const char *identifier, *binding;
		enum handle_kind kind;
	} kinds[] = {
		{ "GL_TEXTURE", "GL_TEXTURE_BINDING_*", HANDLE_TEXTURE },
		{ "GL_PROGRAM_PIPELINE*", "GL_PROGRAM_PIPELINE_BINDING", HANDLE_PIPELINE },
		{ "GL_PROGRAM*", "GL_CURRENT_PROGRAM", HANDLE_PROGRAM },
		{ "GL_SHADER*", "", HANDLE_SHADER },
		{ "GL_VERTEX_ARRAY*", "GL_VERTEX_ARRAY_BINDING*", HANDLE_VERTEX_ARRAY },
		{ "GL_FRAMEBUFFER", "GL_*FRAMEBUFFER_BINDING*", HANDLE_FRAMEBUFFER },
		{ "GL_RENDERBUFFER", "GL_RENDERBUFFER_BINDING*", HANDLE_RENDERBUFFER },
		{ "GL_BUFFER*", "GL_*_BUFFER_BINDING*", HANDLE_BUFFER },
		{ "GL_SAMPLER", "GL_SAMPLER_BINDING", HANDLE_SAMPLER },
		{ "GL_QUERY*", "", HANDLE_QUERY },
		{ "GL_TRANSFORM_FEEDBACK", "GL_TRANSFORM_FEEDBACK_BINDING", HANDLE_FEEDBACK },
		{ "GL_DISPLAY_LIST", "GL_LIST_INDEX", HANDLE_LIST },
	};
	const bool is_label = effect->call.function->rules.rule;
	struct item_name name;

	effect_expand(effect, "{0}", &name);
	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		if (name_matches(is_label ? kinds[i].identifier : kinds[i].binding, name.text))
			return kinds[i].kind;
	}
	return HANDLE_NONE;
}

void gl_label(struct effect *effect)
{
	const struct span label = effect_text(effect, FROM_LAST);
	const struct api_item *naming =
		effect_naming(effect, gl_kind_told(effect), effect_integer(effect, 1));

	if (!naming || !naming->link)
		return;
	api_state_touch(effect->state, naming->link, VERB_SET, effect_field_name(effect, 1));
	api_item_set_title(effect->state, api_item_get(effect->state, naming->link, ITEM_LABEL),
			   label.data, label.length);
}

/* The second setting is for what each texture unit has of its own. */
void gl_enable(struct effect *effect)
{
	struct span cap = effect_text(effect, 0);
	const bool per_unit = span_take(&cap, "GL_TEXTURE_") && !span_is(cap, "CUBE_MAP_SEAMLESS");

	effect_set(effect, effect->context, &effect->rule->settings[per_unit]);
}

/* Texture coordinates, which each unit has of its own, are not followed. */
void gl_client_state(struct effect *effect)
{
	struct api_object *array =
		api_item_follow(effect->state, effect->context, "GL_VERTEX_ARRAY_BINDING");

	if (!effect->rule->settings)
		effect_forget(effect, array, "GL_*_ARRAY*", 0);
	else if (!span_is(effect_text(effect, 0), "GL_TEXTURE_COORD_ARRAY"))
		effect_set_all(effect, array);
}

void gl_stencil_faces(struct effect *effect)
{
	const uint64_t face = effect_integer(effect, 0);

	for (const struct setting *setting = effect->rule->settings; setting->name; setting++) {
		if (face != (strstr(setting->name, "BACK") ? GL_FRONT : GL_BACK))
			effect_set(effect, effect->context, setting);
	}
}

void gl_bind_texture(struct effect *effect)
{
	const struct setting *setting = effect->rule->settings;
	const struct api_item *item = effect_set(effect, effect->context, setting);

	if (item)
		note_target(effect, item->link, strchr(setting->name, '.') + 1);
}

static void bind_to_unit(struct effect *effect, uint64_t unit, uint64_t handle)
{
	struct api_object *texture = effect_object(effect, FROM_LAST, handle);
	const struct api_item *target = api_item_find(effect->state, texture, NOTE_TARGET);
	struct item_name start;
	char *name = xasprintf("%s.%s", item_name_numbered(&start, "GL_TEXTURE", unit),
			       target && target->title ? target->title : "GL_TEXTURE_BINDING_*");
	struct api_item *item;

	api_state_touch(effect->state, texture, VERB_BIND, effect_field_name(effect, FROM_LAST));
	if (effect->recording) {
		if (target)
			api_item_get(effect->state, effect->recording, name);
	} else if (target) {
		effect_bind(effect, api_item_get(effect->state, effect->context, name), texture,
			    ITEM_DRAWN | ITEM_NESTS);
	} else if (texture) {
		effect_forget(effect, effect->context, name, 0);
	} else {
		TAILQ_FOREACH (item, &effect->context->items, of_owner) {
			if (name_matches(name, item->name))
				effect_bind(effect, item, NULL, 0);
		}
	}
	free(name);
}

/* Takes (unit, texture) or (first, count, textures), where NULL unbinds. */
void gl_bind_texture_units(struct effect *effect)
{
	const uint64_t first = effect_integer(effect, 0);
	const uint64_t count = effect->call.function->count > 2 ? effect_integer(effect, 1) : 1;
	struct element_walk walk = effect_elements(effect, FROM_LAST);

	for (uint64_t i = 0, handle; i < MIN(count, LIMIT_APITRACE_MEMBERS); i++)
		bind_to_unit(effect, first + i,
			     effect_next_handle(effect, &walk, &handle) ? handle : 0);
}

/* The second setting is for the targets that a draw reads. */
void gl_bind_buffer(struct effect *effect)
{
	const bool is_elements = effect_integer(effect, 0) == GL_ELEMENT_ARRAY_BUFFER;
	const struct span target = effect_text(effect, 0);
	const bool is_read = is_elements || span_is(target, "GL_DRAW_INDIRECT_BUFFER") ||
			     span_is(target, "GL_DISPATCH_INDIRECT_BUFFER");

	effect_set(effect,
		   is_elements ? api_item_follow(effect->state, effect->context,
						 "GL_VERTEX_ARRAY_BINDING")
			       : effect->context,
		   &effect->rule->settings[is_read]);
}

void gl_bind_buffer_index(struct effect *effect)
{
	const bool is_feedback = effect_integer(effect, 0) == GL_TRANSFORM_FEEDBACK_BUFFER;

	effect_set_all(effect, is_feedback ? api_item_follow(effect->state, effect->context,
							     "GL_TRANSFORM_FEEDBACK_BINDING")
					   : effect->context);
	/* Binding several at once leaves the general binding alone. */
	if (!effect->rule->slot_width)
		effect_set(effect, effect->context, &(struct setting){ .name = "{b0}", .from = 2 });
}

void gl_bind_framebuffer(struct effect *effect)
{
	const uint64_t target = effect_integer(effect, 0);

	if (target != GL_READ_FRAMEBUFFER)
		effect_set(effect, effect->context, &effect->rule->settings[0]);
	if (target != GL_DRAW_FRAMEBUFFER)
		effect_set(effect, effect->context, &effect->rule->settings[1]);
}

void gl_attach(struct effect *effect)
{
	struct api_object *framebuffer = effect_owner(effect);
	const int32_t texture = effect_find_argument(effect, "texture");
	struct setting setting = { .name = "{1}",
				   .from = texture >= 0 ? texture : FROM_LAST,
				   .flags = ITEM_DRAWN };

	if (effect_integer(effect, 1) == GL_DEPTH_STENCIL_ATTACHMENT) {
		setting.name = "GL_DEPTH_ATTACHMENT";
		effect_set(effect, framebuffer, &setting);
		setting.name = "GL_STENCIL_ATTACHMENT";
	}
	effect_set(effect, framebuffer, &setting);
}

/* The target after each number tells what it names. */
static void touch_image(struct effect *effect, const char *argument, enum object_verb verb)
{
	const int32_t field = effect_find_argument(effect, argument);
	const bool is_texture = effect_integer(effect, field + 1) != GL_RENDERBUFFER;
	const struct api_item *naming =
		effect_naming(effect, is_texture ? HANDLE_TEXTURE : HANDLE_RENDERBUFFER,
			      effect_integer(effect, field));

	if (naming)
		api_state_touch(effect->state, naming->link, verb, argument);
}

void gl_copy_image(struct effect *effect)
{
	touch_image(effect, "srcName", VERB_USE);
	touch_image(effect, "dstName", VERB_FILL);
}

void gl_map(struct effect *effect)
{
	const bool maps = effect->call.result && *effect->call.result == TYPE_POINTER;

	effect_map(effect, effect_owner(effect), maps ? effect_integer(effect, FROM_RESULT) : 0);
}
