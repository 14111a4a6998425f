#include "ui/reload.h"

#include "lib/i18n.h"
#include "ui/model/selection.h"
#include "ui/model/cursor.h"

/* The same event by its number if the trace has only grown, which is known once it is indexed. */
static void carry_cursor_over(struct browser *old, struct browser *new)
{
	const struct event *event = browser_event(old);

	if (event && old->previewing)
		jump_to_position(new,
				 (struct position){ .kind = POSITION_TIME, .value = event->time });
	else if (event)
		jump_to_same_event(new, event_number(old->set, event, old->at), event->time);
}

static void carry_over(struct browser *old, struct browser *new)
{
	const struct filters *filters = &old->filters;

	new->time_mode = old->time_mode == TIME_WALL_CLOCK && !new->set->to_unix.known
				 ? TIME_ABSOLUTE
				 : old->time_mode;
	new->time_mode_is_chosen = true;
	new->maximised = old->maximised;
	new->last_listing = old->last_listing;
	new->tab = old->tab;
	browser_say(new, "%s", _("reloaded"));
	browser_complain(new, filters_set_grep(new, filters->grep ? filters->grep : ""));
	browser_complain(new, filters_set_where(new, filters->where ? filters->where : ""));
	browser_complain(new, filters_set_search(new, filters->search ? filters->search : ""));
	filters_hide_routine(new, filters->filter.hide_routine);
	if (filters->filter.task != TASK_NONE)
		filters_set_task(
			new,
			catalog_add_task(new->set->catalog,
					 catalog_task(old->set->catalog, filters->filter.task)->key,
					 0));
	carry_cursor_over(old, new);
}

struct browser *browser_reload(struct browser *old)
{
	struct trace_request requests[LIMIT_TRACES];
	struct trace_set *set;

	for (uint32_t i = 0; i < old->set->count; i++)
		requests[i] = (struct trace_request){ old->set->members[i].trace->path,
						      old->set->members[i].user_shift };

	struct error *error = trace_set_open(requests, old->set->count, &old->set->options, &set);

	if (error) {
		browser_complain(old, error);
		return NULL;
	}

	struct browser *new = browser_new(set, old->fold_loops);

	carry_over(old, new);
	return new;
}
