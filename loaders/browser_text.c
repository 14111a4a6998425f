#include "loaders/browser_text.h"

#include "loaders/linux/row_text.h"

void event_browser_text(const struct trace_set *set, const struct event *event, struct text *out)
{
	const size_t start = out->length;

	event_row_text(set, event, out);
	linux_rearrange_row(set->catalog, event, out, start);
}
