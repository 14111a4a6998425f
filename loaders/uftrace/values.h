/* The arguments of an entry, or the result of an exit, that has a payload. */
#pragma once

#include "loaders/uftrace/recording.h"

/* Appends them as `uftrace replay` writes them, separated by commas. */
void uftrace_values_text(struct recording *recording, const struct event *event, struct text *out);

/* Gives @sink each under the name in its spec: arg1, fparg2, retval. */
void uftrace_values_fields(struct recording *recording, const struct event *event,
			   struct field_sink *sink);
