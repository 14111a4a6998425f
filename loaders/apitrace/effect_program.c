/* OpenGL's shaders, programs and uniforms. */
#include <inttypes.h>

#include "loaders/apitrace/effect.h"

#define NOTE_SOURCE "@source"	  /* of a shader: its `set_by` is the call that has the text */
#define NOTE_COMPILED "@compiled" /* the same, as of the last time that it was compiled */
#define NOTE_ATTACHED "@attached" /* of a program, before each shader's number */
#define NOTE_ELEMENTS "@elements" /* of a program: an array's later element has been located */
#define UNIFORM_AT "uniform.#"	  /* before a location. The title has the uniform's name */

/* Shows, in @program, the source that the call at @source gave a shader of this @stage. */
static void add_source(struct effect *effect, struct api_object *program, const char *stage,
		       struct api_moment source)
{
	const int length = (int)length_without_vendor(stage);
	char *name = xasprintf("shader.%.*s", length, stage);

	for (uint32_t count = 1; api_item_find(effect->state, program, name); count++) {
		free(name);
		name = xasprintf("shader.%.*s[%" PRIu32 "]", length, stage, count);
	}

	struct api_item *item = api_item_get(effect->state, program, name);

	item->set_by = source;
	api_item_link(effect->state, item, NULL, ITEM_SHOWN | ITEM_TEXT);
	free(name);
}

void gl_create_shader(struct effect *effect)
{
	struct api_object *object =
		effect_create(effect, FROM_RESULT, effect_integer(effect, FROM_RESULT));
	struct item_name stage;

	effect_expand(effect, "{0}", &stage);
	if (object && object->kind == HANDLE_PROGRAM)
		add_source(effect, object, stage.text, effect->state->now);
	else if (object)
		api_item_set_title(effect->state, api_item_get(effect->state, object, NOTE_TARGET),
				   stage.text, stage.length);
}

void gl_shader_source(struct effect *effect)
{
	struct api_object *shader = effect_owner(effect);

	if (shader)
		api_item_set(effect->state, api_item_get(effect->state, shader, NOTE_SOURCE), NULL,
			     0);
}

/* It is the source as it was compiled that is linked. */
void gl_compile_shader(struct effect *effect)
{
	struct api_object *shader = effect_owner(effect);
	const struct api_item *source = api_item_find(effect->state, shader, NOTE_SOURCE);

	if (source)
		api_item_get(effect->state, shader, NOTE_COMPILED)->set_by = source->set_by;
}

void gl_attach_shader(struct effect *effect)
{
	const uint64_t handle = effect_integer(effect, 1);
	struct api_object *program = effect_owner(effect),
			  *shader = effect_object(effect, 1, handle);
	struct item_name name;

	if (!program || !shader)
		return;
	api_state_touch(effect->state, shader, VERB_BIND, effect_field_name(effect, 1));
	api_item_link(effect->state,
		      api_item_get(effect->state, program,
				   item_name_numbered(&name, NOTE_ATTACHED, handle)),
		      shader, 0);
}

void gl_detach_shader(struct effect *effect)
{
	struct item_name name;

	item_name_numbered(&name, NOTE_ATTACHED, effect_integer(effect, 1));
	api_item_remove(effect->state,
			api_item_find(effect->state, effect_owner(effect), name.text));
}

/* Linking resets the uniforms and their locations. A program that is given as a binary has no
 * source. */
void gl_link(struct effect *effect)
{
	struct api_object *program = effect_owner(effect);
	const struct api_item *item;

	effect_remove(effect, program, "[!@]*");
	if (!program || effect->call.function->count > 1)
		return;
	TAILQ_FOREACH (item, &program->items, of_owner) {
		const struct api_item *stage =
			api_item_find(effect->state, item->link, NOTE_TARGET);
		const struct api_item *source =
			api_item_find(effect->state, item->link, NOTE_COMPILED);

		api_state_touch(effect->state, item->link, VERB_USE, NULL);
		if (!source)
			source = api_item_find(effect->state, item->link, NOTE_SOURCE);
		if (stage && stage->title && source)
			add_source(effect, program, stage->title, source->set_by);
	}
}

/* Splits "uniform.bones[3]" into the length of "uniform.bones" and 3. */
static size_t split_element(const char *title, uint64_t *index)
{
	const char *bracket = strrchr(title, '[');
	const size_t length = strlen(title);

	*index = 0;
	if (!bracket || title[length - 1] != ']')
		return length;
	*index = strtoull(bracket + 1, NULL, 10);
	return (size_t)(bracket - title);
}

void gl_locate_uniform(struct effect *effect)
{
	struct api_object *program = effect_owner(effect);
	const uint64_t location = effect_integer(effect, FROM_RESULT);
	const struct span name = effect_text(effect, FROM_LAST);
	struct item_name key;
	uint64_t index;

	if (!program || !effect->call.result || (int64_t)location < 0 ||
	    (effect->call.function->count > 2 && !span_is(effect_text(effect, 1), "GL_UNIFORM")))
		return;

	struct api_item *item = api_item_get(effect->state, program,
					     item_name_numbered(&key, UNIFORM_AT, location));
	struct text *title = &effect->state->scratch;

	title->length = 0;
	text_string(title, "uniform.");
	text_append(title, name.data, name.length);
	api_item_set_title(effect->state, item, title->data, title->length);
	split_element(item->title, &index);
	if (index)
		api_item_get(effect->state, program, NOTE_ELEMENTS);
}

/* An array can be set whole and by element. An item's `number` is how many elements it covers. */
static void forget_overlapping(struct effect *effect, const struct api_item *set)
{
	uint64_t first, index;
	const size_t length = split_element(set->title, &first);
	struct api_item *item;

	TAILQ_FOREACH (item, &set->owner->items, of_owner) {
		if (item != set && item->flags & ITEM_SHOWN && item->title &&
		    split_element(item->title, &index) == length &&
		    !strncmp(item->title, set->title, length) && index < first + set->number &&
		    first < index + item->number)
			api_item_forget(effect->state, item);
	}
}

/* The program in use or, with none, the active one of the pipeline. */
static struct api_object *program_for_uniforms(struct effect *effect)
{
	struct api_state *state = effect->state;
	const struct api_item *current =
		api_item_find(state, effect->context, "GL_CURRENT_PROGRAM");
	struct api_object *program = current ? current->link : NULL;

	if (current && current->flags & ITEM_UNKNOWN)
		effect_forget_in_linked(effect,
					api_item_follow(state, effect->context, NOTE_SHARED),
					UNIFORM_AT "*", 0);
	else if (!program)
		program = api_item_follow(
			state,
			api_item_follow(state, effect->context, "GL_PROGRAM_PIPELINE_BINDING"),
			"GL_ACTIVE_PROGRAM");
	api_state_touch(state, program, VERB_SET, NULL);
	return program;
}

void gl_uniform(struct effect *effect)
{
	const int32_t location = effect->rule->owner == OF_SUBJECT;
	const uint8_t *last = effect_value(effect, FROM_LAST);
	const bool is_array = last && *last == TYPE_ARRAY;
	const bool is_list = !is_array && effect->call.function->count > (uint32_t)location + 2;

	if ((int64_t)effect_integer(effect, location) < 0 || !last || *last == TYPE_NULL)
		return;

	struct api_object *program = location		 ? effect_owner(effect)
				     : effect->recording ? NULL
							 : program_for_uniforms(effect);
	struct api_item *item = effect_set(
		effect, program,
		&(struct setting){ .name = location ? UNIFORM_AT "{1}" : UNIFORM_AT "{0}",
				   .from = is_list ? location + 1 : FROM_LAST,
				   .to = is_list ? FROM_LAST : 0 });

	if (!item)
		return;
	item->number = is_array ? effect_integer(effect, location + 1) : 1;
	if (item->title && api_item_find(effect->state, program, NOTE_ELEMENTS))
		forget_overlapping(effect, item);
}

void gl_use_stages(struct effect *effect)
{
	static const char *const stages[] = { "GL_VERTEX_SHADER",	   "GL_FRAGMENT_SHADER",
					      "GL_GEOMETRY_SHADER",	   "GL_TESS_CONTROL_SHADER",
					      "GL_TESS_EVALUATION_SHADER", "GL_COMPUTE_SHADER" };
	struct api_object *pipeline = effect_owner(effect);

	for (size_t i = 0; i < COUNT_OF(stages); i++) {
		if (effect_integer(effect, 1) >> i & 1)
			effect_set(effect, pipeline,
				   &(struct setting){ stages[i], 2, 0, ITEM_DRAWN | ITEM_NESTS });
	}
}
