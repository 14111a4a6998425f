/* Folds the graphics state over a trace's first calls, as `state` and an object's life do. */
#include "index/decode/pass.h"
#include "loaders/api_state.h"
#include "tests/fuzz/harness.h"

#define MOST_CALLS 256
#define CALLS_PER_CHECKPOINT 32

static void ask_about_call(struct trace *trace, const struct event *event, struct api_state *state)
{
	const struct api_model *model = trace->loader->model;
	const struct api_object *context = model->context(trace, event, state);
	struct text source = { 0 };

	REQUIRE(!context || model->kind_name(context->kind));
	model->text(trace, event, &source);
	text_free(&source);
	if (event->kind == EVENT_LOST)
		return;
	model->changes_state(trace, event);
	REQUIRE(model->argument(trace, event, "retval").role != ARGUMENT_NEW_HANDLE ||
		model->creates_objects(trace, event));
}

static void apply_call(struct trace *trace, const struct event *event, uint64_t ordinal,
		       struct api_state *state)
{
	state->now = (struct api_moment){ ordinal, ordinal };
	trace->loader->model->apply(trace, event, state);
	for (size_t i = 0; state->observed && i < state->touches.count; i++)
		REQUIRE(state->touches.items[i].verb < VERB_COUNT &&
			trace->loader->model->kind_name(state->touches.items[i].object->kind));
	api_state_settle(state);
}

/* Requires that both are the same, and replaces @observed with what its checkpoint loads as. */
static void compare_and_reload(const struct api_state *plain, struct api_state **observed)
{
	struct text wanted = { 0 }, saved = { 0 };

	api_state_save(plain, &wanted);
	api_state_save(*observed, &saved);
	REQUIRE(saved.length == wanted.length && !memcmp(saved.data, wanted.data, saved.length));
	api_state_free(*observed);

	struct reader reader = reader_of(saved.data, saved.length, false);

	*observed = api_state_load(&reader);
	REQUIRE(*observed);
	text_free(&wanted);
	text_free(&saved);
}

void check_api_state(const struct trace_set *set)
{
	struct trace *trace = set->members[0].trace;
	struct api_state *plain = api_state_new(), *observed = api_state_new();
	struct slice slice = { 0 };
	struct node_draft node = { 0 };
	struct pass pass;
	uint64_t ordinal = 0;

	/* A question makes the empty root if no call has yet, and that is no difference. */
	api_state_root(plain, 0);
	api_state_root(observed, 0);
	pass_start(&pass, set, 0);
	while (ordinal < MOST_CALLS && plain->bytes <= LIMIT_STATE_BYTES &&
	       pass_merge(&pass, pass.base_events, &slice, &node.extents)) {
		pass_track(&pass, &slice, &node.extents, &node.summary);
		for (size_t i = 0; i < slice.events.count && plain->bytes <= LIMIT_STATE_BYTES;
		     i++) {
			const struct event *event = &slice.events.items[i];

			observed->observed = true;
			ask_about_call(trace, event, plain);
			apply_call(trace, event, ordinal, plain);
			apply_call(trace, event, ordinal, observed);
			if (++ordinal % CALLS_PER_CHECKPOINT == 0)
				compare_and_reload(plain, &observed);
		}
	}
	compare_and_reload(plain, &observed);
	api_state_free(plain);
	api_state_free(observed);
	pass_free(&pass);
	slice_free(&slice);
	node_draft_free(&node);
}
