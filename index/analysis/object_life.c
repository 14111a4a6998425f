#include "index/analysis/object_life.h"

/* A buffer, its vertex array, the context; or a resource, its view, the context. One to spare. */
#define MOST_LINKS 3
#define FIRST_ROWS_KEPT 1024

struct object_search {
	struct state_observer observer;
	const char *argument;
	uint64_t handle;
	const struct api_model *model;
	struct object_identity *found;
};

/* The lower the better; VERB_COUNT or more if it is not what is looked for. */
static uint32_t rank_of(const struct object_search *search, const struct api_touch *touch)
{
	if (!search->argument)
		return touch->verb;
	if (!touch->argument || strcmp(touch->argument, search->argument) != 0)
		return VERB_COUNT;
	/* An object can have other handles than the one that it was made with. */
	return touch->object->handle != search->handle;
}

static bool pick_object(struct state_observer *observer, struct api_state *state)
{
	struct object_search *search = CONTAINER_OF(observer, struct object_search, observer);
	uint32_t best = VERB_COUNT;

	for (size_t i = 0; i < state->touches.count; i++) {
		const struct api_touch *touch = &state->touches.items[i];
		const uint32_t rank = rank_of(search, touch);

		if (rank < best && (search->handle || !search->argument || !rank)) {
			best = rank;
			*search->found = object_identify(search->model, touch->object);
		}
	}
	return false;
}

struct error *object_find(struct state_fold *fold, uint64_t ordinal, const char *argument,
			  uint64_t handle, struct object_identity *object, struct job *job)
{
	struct error *error = state_fold_seek(fold, ordinal, job);
	const struct event *event = error || job_cancelled(job) ? NULL : state_fold_event(fold);
	const struct trace *trace =
		event ? event_trace(index_set(state_fold_index(fold)), event) : NULL;
	struct object_search search = {
		{ pick_object }, argument, handle, trace ? trace->loader->model : NULL, object
	};

	*object = (struct object_identity){ 0 };
	return search.model ? state_fold_observe(fold, ordinal + 1, &search.observer, job) : error;
}

struct life_observer {
	struct state_observer observer;
	struct object_life *life;
	uint64_t around;
};

/* Whether a draw in @context depends on @object. */
static bool is_drawn(const struct api_object *object, const struct api_object *context,
		     uint32_t links)
{
	const struct api_item *item;

	LIST_FOREACH (item, &object->referrers, of_link) {
		if (item->flags & ITEM_DRAWN &&
		    (item->owner == context ||
		     (links > 1 && is_drawn(item->owner, context, links - 1))))
			return true;
	}
	return false;
}

static void add_row(struct life_observer *observer, uint64_t ordinal, enum object_verb verb)
{
	struct object_life *life = observer->life;
	const size_t dropped = LIMIT_LIFE_CALLS / 2;

	life->counts[verb]++;
	if (life->rows.count == LIMIT_LIFE_CALLS) {
		struct life_row *rest = life->rows.items + FIRST_ROWS_KEPT;

		if (rest[dropped + dropped / 2].ordinal > observer->around) {
			if (verb == VERB_DELETE)
				life->rows.items[LIMIT_LIFE_CALLS - 1] =
					(struct life_row){ ordinal, verb };
			return;
		}
		life->rows.count -= dropped;
		memmove(rest, rest + dropped, (life->rows.count - FIRST_ROWS_KEPT) * sizeof(*rest));
	}
	*ARRAY_ADD(&life->rows) = (struct life_row){ ordinal, verb };
}

static bool follow_object(struct state_observer *base, struct api_state *state)
{
	struct life_observer *observer = CONTAINER_OF(base, struct life_observer, observer);
	struct object_life *life = observer->life;
	enum object_verb verb = VERB_COUNT;

	for (size_t i = 0; i < state->touches.count; i++) {
		if (state->touches.items[i].object->id == life->object.id) {
			state->watched = state->touches.items[i].object;
			verb = MIN(verb, state->touches.items[i].verb);
		}
	}
	if (verb > VERB_DRAW && state->watched && state->drawn &&
	    (state->watched == state->drawn || is_drawn(state->watched, state->drawn, MOST_LINKS)))
		verb = VERB_DRAW;
	if (verb != VERB_COUNT)
		add_row(observer, state->now.ordinal, verb);
	if (verb == VERB_SET && object_label(state, state->watched)) {
		free(life->label);
		life->label = xstrdup(object_label(state, state->watched));
	}
	return state->watched || !life->rows.count;
}

struct error *object_life_gather(struct object_life *life, struct state_fold *fold, uint64_t around,
				 struct job *job)
{
	struct life_observer observer = { { follow_object }, life, around };
	struct error *error = state_fold_seek(fold, life->object.created_at, job);

	state_fold_state(fold)->watched = NULL;
	return error ? error : state_fold_observe(fold, UINT64_MAX, &observer.observer, job);
}

void object_life_free(struct object_life *life)
{
	free(life->label);
	free(life->rows.items);
	*life = (struct object_life){ 0 };
}
