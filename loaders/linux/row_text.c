#include "loaders/linux/row_text.h"

#include "lib/memory.h"

/* Where @first begins, if it comes right after the event's name; else NULL. */
static const char *after_name(const char *row, const char *first)
{
	const char *const rest = strstr(row, ": ");

	return rest && !strncmp(rest + 2, first, strlen(first)) ? rest + 2 : NULL;
}

static char *with_call_name(const char *row, const char *name)
{
	const char *const number = after_name(row, "NR ");

	if (!number)
		return NULL;

	const char *rest = number + strlen("NR ");

	rest += strspn(rest, "-0123456789");
	rest += !strncmp(rest, " (", 2);
	return xasprintf("%.*s%s%s", (int)(number - row), row, name, rest);
}

/* The task that stops is the event's own, which the row has named already. */
static char *with_next_task_first(const char *row)
{
	const char *const previous = after_name(row, "prev_comm=");
	const char *const state = previous ? strstr(previous, " prev_state=") : NULL;

	return state ? xasprintf("%.*s%s  %.*s", (int)(previous - row), row, state + 1,
				 (int)(state - previous), previous)
		     : NULL;
}

void linux_rearrange_row(const struct catalog *catalog, const struct event *event,
			 struct text *text, size_t start)
{
	const char *const row = text_terminate(text) + start;
	char *changed = NULL;

	if (event_bounds_call(event) && event->function && event->function != event->name)
		changed = with_call_name(row, catalog_name(catalog, event->function)->text);
	else if (event->role == ROLE_SWITCH)
		changed = with_next_task_first(row);
	if (changed) {
		text->length = start;
		text_string(text, changed);
	}
	free(changed);
}
