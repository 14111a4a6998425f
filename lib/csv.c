#include "lib/csv.h"

#include "lib/sanitize.h"
#include "lib/span.h"

static bool looks_like_formula(struct span text)
{
	/* The last four are the full-width forms, which East Asian spreadsheets accept. */
	static const char *const starts[] = { "=",	"+",	  "-",	    "@",
					      "\uff1d", "\uff0b", "\uff0d", "\uff20" };

	while (span_take(&text, " "))
		continue;
	for (size_t i = 0; i < COUNT_OF(starts); i++) {
		if (span_take(&text, starts[i]))
			return true;
	}
	return false;
}

void csv_text(struct text *out, const void *bytes, size_t length)
{
	struct span rest = span_of(bytes, length);
	/* Some spreadsheets split at semicolons. */
	const bool quoted = memchr(rest.data, ',', length) || memchr(rest.data, '"', length) ||
			    memchr(rest.data, ';', length);

	text_repeat(out, '"', quoted);
	text_repeat(out, '\'', looks_like_formula(rest));
	for (const char *quote; (quote = memchr(rest.data, '"', rest.length));) {
		const size_t part = (size_t)(quote - rest.data) + 1;

		sanitize_append(out, rest.data, part, SANITIZE_LINE);
		text_char(out, '"');
		rest = span_after(rest, part);
	}
	sanitize_append(out, rest.data, rest.length, SANITIZE_LINE);
	text_repeat(out, '"', quoted);
}
