/* The loader's `struct api_model`: finds each call's context, and runs its rule. */
#include "loaders/apitrace/apitrace.h"
#include "loaders/apitrace/effect.h"

static const struct signature *function_of(struct trace *trace, const struct event *event,
					   uint64_t *thread)
{
	const uint8_t *at = event->payload;

	return payload_start(&apitrace_of(trace)->signatures, &at, thread);
}

/* @effect is not zeroed, since its room for arguments is large. */
static void start_effect(struct effect *effect, struct trace *trace, const struct event *event,
			 struct api_state *state)
{
	effect->state = state;
	effect->signatures = &apitrace_of(trace)->signatures;
	effect->rule = function_of(trace, event, &effect->thread)->rules.rule;
	effect->root = api_state_root(state, trace->source);
	effect->recording = NULL;
	effect->slot = 0;
	payload_split(effect->signatures, event, &effect->call);

	const struct api_item *current =
		effect->call.function->rules.is_device
			? effect_naming(effect, HANDLE_INTERFACE, effect_integer(effect, 0))
			: effect_current(effect);

	effect->context = current ? current->link : NULL;
}

/* A trace that never says which context is current has one for each thread. */
static void provide_context(struct effect *effect)
{
	if (effect->call.function->rules.is_device) {
		effect_make_current(effect, effect_object(effect, 0, effect_integer(effect, 0)));
	} else if (!effect->context && !(effect->rule->flags & RULE_NO_CONTEXT) &&
		   !api_item_find(effect->state, effect->root, NOTE_HAS_CONTEXTS)) {
		effect_make_current(effect, api_object_new(effect->state, HANDLE_CONTEXT, 0));
		gl_set_up_context(effect, effect->context, NULL);
	}
}

static void run_rule(struct effect *effect)
{
	if (effect->rule->action)
		effect->rule->action(effect);
	else
		effect_apply_settings(effect);
}

static void tell_observer(struct effect *effect)
{
	const struct signature *function = effect->call.function;
	const struct api_item *note = api_item_find(effect->state, effect->context, NOTE_RECORDING);

	for (int32_t i = 0; i < (int32_t)function->count; i++)
		effect_touch(effect, i, VERB_USE);
	if (note && !(effect->rule && effect->rule->flags & RULE_IMMEDIATE))
		api_state_touch(effect->state, note->link, VERB_FILL, NULL);
	if (function->rules.reads_bindings && (!note || note->number))
		effect->state->drawn = effect->context;
}

static void apply(struct trace *trace, const struct event *event, struct api_state *state)
{
	struct effect effect;

	if (event->kind == EVENT_LOST ||
	    (!function_of(trace, event, &effect.thread)->rules.rule && !state->observed))
		return;
	start_effect(&effect, trace, event, state);
	if (effect.rule)
		provide_context(&effect);
	if (effect.rule && (effect.context || effect.rule->flags & RULE_NO_CONTEXT) &&
	    !(effect.call.function->rules.is_direct3d && effect_failed(&effect))) {
		const struct api_item *note =
			effect.rule->flags & RULE_IMMEDIATE
				? NULL
				: api_item_find(state, effect.context, NOTE_RECORDING);
		const bool executes = !note || !note->link || note->number;

		effect.recording = note ? note->link : NULL;
		if (effect.recording)
			run_rule(&effect);
		effect.recording = NULL;
		if (executes)
			run_rule(&effect);
	}
	if (state->observed)
		tell_observer(&effect);
}

static struct api_object *context_of(struct trace *trace, const struct event *event,
				     struct api_state *state)
{
	struct effect effect;

	if (event->kind == EVENT_LOST)
		return NULL;
	start_effect(&effect, trace, event, state);
	return effect.context;
}

/* The strings of the call's first argument that has any, joined. */
static void source_text(struct trace *trace, const struct event *event, struct text *out)
{
	struct effect effect;
	bool found = false;

	if (event->kind == EVENT_LOST)
		return;
	effect.signatures = &apitrace_of(trace)->signatures;
	payload_split(effect.signatures, event, &effect.call);
	for (int32_t i = 0; i < (int32_t)effect.call.function->count && !found; i++) {
		for (struct element_walk walk = effect_elements(&effect, i); walk.left;
		     walk.left--) {
			const uint8_t *at = walk.at;

			walk.at = payload_skip(effect.signatures, at);
			at += *at == TYPE_PAIR; /* to its form for humans */
			if (*at++ != TYPE_STRING)
				continue;

			const uint64_t size = take_number(&at);

			text_append(out, at, size);
			found = true;
		}
	}
}

static bool changes_state(struct trace *trace, const struct event *event)
{
	uint64_t thread;
	const struct call_rule *rule = event->kind == EVENT_LOST || event->role == ROLE_DRAW
					       ? NULL
					       : function_of(trace, event, &thread)->rules.rule;

	return rule && (rule->flags & RULE_CHANGES || (rule->settings && rule->verb != VERB_FILL));
}

static bool rule_creates(const struct call_rule *rule)
{
	static void (*const creators[])(struct effect * effect) = {
		gl_create_context, gl_generate,		gl_generate_lists, gl_create_shader,
		d3d_take_outputs,  d3d_query_interface, d3d_create_block,  d3d_end_block,
	};

	for (size_t i = 0; rule && i < COUNT_OF(creators); i++) {
		if (rule->action == creators[i])
			return true;
	}
	return false;
}

static bool creates_objects(struct trace *trace, const struct event *event)
{
	uint64_t thread;

	return event->kind != EVENT_LOST &&
	       rule_creates(function_of(trace, event, &thread)->rules.rule);
}

static bool gives_out(const struct signature *function, uint32_t index, const char *name)
{
	const struct call_rule *rule = function->rules.rule;

	if (!rule_creates(rule))
		return false;
	if (function->rules.is_direct3d)
		return d3d_is_output(function, name);
	return index == function->count - (rule->subject == FROM_LAST);
}

static enum argument_role role_by_name(const char *name)
{
	/* The window system's own handles, and where the program called from. */
	static const char *const incidental[] = { "backtrace", "drawable", "draw", "read",
						  "win",       "window",   "hdc" };
	static const char *const offsets[] = { "pointer", "indices", "indirect", "offset" };

	for (size_t i = 0; i < COUNT_OF(incidental); i++) {
		if (!strcmp(name, incidental[i]))
			return ARGUMENT_IGNORED;
	}
	for (size_t i = 0; i < COUNT_OF(offsets); i++) {
		if (!strcmp(name, offsets[i]))
			return ARGUMENT_OFFSET;
	}
	return ARGUMENT_PLAIN;
}

/* In a label, and in what glGet returns, the first argument tells what a number names. */
static bool is_told_by_first_argument(const struct signature *function, uint32_t index)
{
	if (function->rules.rule && function->rules.rule->action == gl_label)
		return index == 1;
	return index + 1 == function->count && name_matches("glGetInteger*", function->name.text);
}

static struct argument_meaning meaning_of_argument(struct trace *trace, const struct event *event,
						   const char *name)
{
	struct argument_meaning meaning = { 0 };
	struct effect effect;
	const struct signature *function = function_of(trace, event, &effect.thread);
	uint32_t index = 0;

	while (index < function->count && strcmp(function->members[index].name.text, name) != 0)
		index++;
	if (index < function->count || !strcmp(name, "retval"))
		meaning.kind = function->rules.handles[index];
	if ((meaning.varies = is_told_by_first_argument(function, index))) {
		effect.signatures = &apitrace_of(trace)->signatures;
		payload_split(effect.signatures, event, &effect.call);
		meaning.kind = gl_kind_told(&effect);
	}
	if (meaning.kind == HANDLE_SHADER)
		meaning.kind = HANDLE_PROGRAM;
	meaning.role = !meaning.kind			  ? role_by_name(name)
		       : gives_out(function, index, name) ? ARGUMENT_NEW_HANDLE
							  : ARGUMENT_HANDLE;
	return meaning;
}

const struct api_model apitrace_model = {
	.version = 3,
	.apply = apply,
	.context = context_of,
	.text = source_text,
	.kind_name = handle_kind_name,
	.changes_state = changes_state,
	.creates_objects = creates_objects,
	.argument = meaning_of_argument,
};
