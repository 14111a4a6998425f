/*
 * What the text of a call can hold, told from names alone. Outside strings, print.c puts
 * punctuation between any two names or numbers, so each word of a needle must lie within one of
 * them.
 */
#include "loaders/apitrace/apitrace.h"
#include "loaders/apitrace/payload.h"

#define FIXED_WORDS "NULL true false blob inf nan fake incomplete"
#define NUMBER_BYTES "0123456789abcdefx"
#define WORD_BYTES "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* Whether each byte of @word is one of @bytes. */
static bool consists_of(const struct needle *word, const char *bytes)
{
	return __builtin_popcount(needle_places(word, bytes, strlen(bytes))) == word->length;
}

bool apitrace_may_hold(struct trace *trace, const struct event *event, const struct needle *needle)
{
	if (event->kind == EVENT_LOST || event->type & CALL_HAS_STRING)
		return true;

	struct signatures *signatures = &apitrace_of(trace)->signatures;
	const uint8_t *at = event->payload;
	uint64_t thread, letters = needle_places(needle, WORD_BYTES, strlen(WORD_BYTES));
	struct text names = { 0 };
	bool possible = true;

	text_string(&names, FIXED_WORDS);
	signature_append_names(payload_start(signatures, &at, &thread), &names);
	for (size_t start = 0; possible && letters >> start; start++) {
		struct needle word = { .length = (uint8_t)__builtin_ctzll(~(letters >> start)),
				       .fold = needle->fold };

		memcpy(word.text, needle->text + start, word.length);
		possible = consists_of(&word, NUMBER_BYTES) ||
			   needle_find(&word, &names, 0) < names.length ||
			   signatures_may_name_value(signatures, &word);
		start += word.length;
	}
	text_free(&names);
	return possible;
}
