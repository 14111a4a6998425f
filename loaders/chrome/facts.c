/* What describe() says, gathered while the file is prepared. */
#include "lib/number.h"
#include "loaders/chrome/prepare.h"

#define MOST_FACT_BYTES 512
#define MOST_BYTES_OF_FACTS (16 << 10)

static void append_fact(struct chrome_trace *chrome, const char *key, struct span value)
{
	text_append(&chrome->facts, key, strlen(key) + 1);
	value = span_string(value);
	text_append(&chrome->facts, value.data, MIN(value.length, MOST_FACT_BYTES));
	text_string(&chrome->facts, value.length > MOST_FACT_BYTES ? "..." : "");
	text_char(&chrome->facts, 0);
}

void chrome_add_fact(struct chrome_trace *chrome, const char *key, struct span value)
{
	if (chrome->facts.length < MOST_BYTES_OF_FACTS)
		append_fact(chrome, key, value);
}

void chrome_add_count(struct chrome_trace *chrome, const char *key, uint64_t count)
{
	char digits[NUMBER_ROOM];

	if (count)
		append_fact(chrome, key,
			    span_of(digits, (size_t)(put_unsigned(digits, count) - digits)));
}
