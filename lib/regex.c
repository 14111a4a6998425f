#include "lib/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdatomic.h>

#include "lib/i18n.h"
#include "lib/limits.h"
#include "lib/memory.h"

#define JIT_STACK_BYTES (8 << 20)
#define HEAP_LIMIT_KIB 16384

struct regex {
	pcre2_code *code;
	struct needle needle;
	bool compiled_to_machine_code;
	atomic_bool gave_up;
};

struct regex_scratch {
	pcre2_match_data *data;
	pcre2_match_context *context;
	pcre2_jit_stack *stack;
};

struct error *regex_compile(const char *pattern, bool ignore_case, struct regex **regex)
{
	const uint32_t options =
		PCRE2_UTF | PCRE2_NEVER_BACKSLASH_C | (ignore_case ? PCRE2_CASELESS : 0);
	PCRE2_SIZE column;
	int cause;
	pcre2_code *code = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, options,
					 &cause, &column, NULL);

	*regex = NULL;
	if (!code) {
		PCRE2_UCHAR message[256];

		pcre2_get_error_message(cause, message, sizeof(message));
		return error_at(column, "%s", (const char *)message);
	}
	*regex = xcalloc(1, sizeof(**regex));
	(*regex)->code = code;
	(*regex)->needle = needle_of_pattern(pattern, ignore_case);

	size_t size = 0;

	pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
	pcre2_pattern_info(code, PCRE2_INFO_JITSIZE, &size);
	(*regex)->compiled_to_machine_code = size;
	return NULL;
}

void regex_free(struct regex *regex)
{
	if (regex)
		pcre2_code_free(regex->code);
	free(regex);
}

bool regex_has_capitals(const char *pattern)
{
	for (; *pattern; pattern++) {
		if (*pattern == '\\' && pattern[1])
			pattern++;
		else if (*pattern >= 'A' && *pattern <= 'Z')
			return true;
	}
	return false;
}

const struct needle *regex_needle(const struct regex *regex)
{
	return regex->needle.length ? &regex->needle : NULL;
}

bool regex_gave_up(const struct regex *regex)
{
	return regex && regex->gave_up;
}

struct regex_scratch *regex_scratch_new(void)
{
	struct regex_scratch *scratch = xmalloc(sizeof(*scratch));

	*scratch = (struct regex_scratch){ pcre2_match_data_create(1, NULL),
					   pcre2_match_context_create(NULL),
					   pcre2_jit_stack_create(32768, JIT_STACK_BYTES, NULL) };
	if (!scratch->data || !scratch->context)
		fatal(_("out of memory"));
	pcre2_set_match_limit(scratch->context, LIMIT_REGEX_STEPS);
	pcre2_set_heap_limit(scratch->context, HEAP_LIMIT_KIB);
	pcre2_jit_stack_assign(scratch->context, NULL, scratch->stack);
	return scratch;
}

void regex_scratch_free(struct regex_scratch *scratch)
{
	if (!scratch)
		return;
	pcre2_match_data_free(scratch->data);
	pcre2_match_context_free(scratch->context);
	pcre2_jit_stack_free(scratch->stack);
	free(scratch);
}

static bool match_from(struct regex *regex, struct regex_scratch *scratch, const char *text,
		       size_t length, size_t from)
{
	if (atomic_load_explicit(&regex->gave_up, memory_order_relaxed))
		return false;

	const int result = (regex->compiled_to_machine_code ? pcre2_jit_match : pcre2_match)(
		regex->code, (PCRE2_SPTR)(length ? text : ""), length, from, PCRE2_NO_UTF_CHECK,
		scratch->data, scratch->context);

	if (result < 0 && result != PCRE2_ERROR_NOMATCH)
		regex->gave_up = true;
	return result >= 0;
}

bool regex_matches(struct regex *regex, struct regex_scratch *scratch, const char *text,
		   size_t length)
{
	return match_from(regex, scratch, text, length, 0);
}

bool regex_find(struct regex *regex, struct regex_scratch *scratch, const char *text, size_t length,
		size_t from, size_t bounds[2])
{
	if (from > length || !match_from(regex, scratch, text, length, from))
		return false;
	bounds[0] = pcre2_get_ovector_pointer(scratch->data)[0];
	bounds[1] = pcre2_get_ovector_pointer(scratch->data)[1];
	return true;
}
