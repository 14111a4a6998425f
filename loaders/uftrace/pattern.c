/*
 * The recorder used POSIX regexes. They run on PCRE2 here because it can bound the work, and
 * because whether a pattern matches at all is the same in both.
 */
#include "loaders/uftrace/pattern.h"

#include <ctype.h>
#include <fnmatch.h>
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "lib/demangle.h"
#include "lib/error.h"
#include "lib/i18n.h"
#include "lib/limits.h"
#include "lib/memory.h"
#include "lib/text.h"
#include "loaders/uftrace/parse.h"

struct pattern_regex {
	pcre2_code *code;
	pcre2_match_data *match;
	pcre2_match_context *limits;
};

/* Copies the bracket expression at @at, in which POSIX has no escapes, and returns its end. */
static const char *translate_brackets(const char *at, struct text *out)
{
	size_t opening = 1 + (at[1] == '^');

	opening += at[opening] == ']';
	text_append(out, at, opening);
	for (at += opening; *at && *at != ']';) {
		const char *class_end = after_prefix(at, "[:") ? strstr(at, ":]") : NULL;
		const size_t length = class_end ? (size_t)(class_end + 2 - at) : 1;

		if (*at == '\\')
			text_char(out, '\\');
		text_append(out, at, length);
		at += length;
	}
	return at;
}

static void translate_escape(char escaped, struct text *out)
{
	if (escaped == '<' || escaped == '>') {
		text_string(out, escaped == '<' ? "\\b(?=\\w)" : "\\b(?<=\\w)");
		return;
	}
	if (!isalpha((unsigned char)escaped) || strchr("wWsSbB", escaped))
		text_char(out, '\\');
	text_char(out, escaped);
}

static void translate(const char *at, struct text *out)
{
	while (*at) {
		if (*at == '[') {
			at = translate_brackets(at, out);
		} else if (*at == '\\' && at[1]) {
			translate_escape(at[1], out);
			at += 2;
		} else if (after_prefix(at, "{,")) {
			text_string(out, "{0");
			at++;
		} else {
			text_char(out, *at++);
		}
	}
}

static struct pattern_regex *compile(const char *posix)
{
	struct text source = { 0 };
	PCRE2_SIZE error_offset;
	int error;

	translate(posix, &source);

	pcre2_code *code = pcre2_compile((PCRE2_SPTR)text_terminate(&source), PCRE2_ZERO_TERMINATED,
					 PCRE2_NEVER_UTF, &error, &error_offset, NULL);

	text_free(&source);
	if (!code)
		return NULL;

	struct pattern_regex *regex = xmalloc(sizeof(*regex));

	*regex = (struct pattern_regex){ code, pcre2_match_data_create(1, NULL),
					 pcre2_match_context_create(NULL) };
	if (!regex->match || !regex->limits)
		fatal(_("out of memory"));
	pcre2_set_match_limit(regex->limits, LIMIT_UFTRACE_PATTERN_STEPS);
	pcre2_set_heap_limit(regex->limits, LIMIT_UFTRACE_PATTERN_KIB);
	return regex;
}

char *uftrace_name_in_form(const char *name, enum name_form form)
{
	char *demangled = form == NAME_SHORT  ? demangle_short(name)
			  : form == NAME_FULL ? demangle_full(name)
					      : NULL;

	return demangled ? demangled : xstrdup(name);
}

void uftrace_pattern_init(struct function_pattern *pattern, const char *text, bool glob,
			  enum name_form form)
{
	*pattern = (struct function_pattern){ .text = uftrace_name_in_form(text, form) };
	if (!strpbrk(pattern->text, ".?*+-^$|()[]{}"))
		return;
	if (glob) {
		pattern->kind = PATTERN_GLOB;
	} else if (!after_prefix(pattern->text, "operator ")) {
		/* What is no valid regex, such as "operator[]", is a name. */
		pattern->regex = compile(pattern->text);
		pattern->kind = pattern->regex ? PATTERN_REGEX : PATTERN_EXACT;
	}
}

void uftrace_pattern_free(struct function_pattern *pattern)
{
	if (pattern->regex) {
		pcre2_code_free(pattern->regex->code);
		pcre2_match_data_free(pattern->regex->match);
		pcre2_match_context_free(pattern->regex->limits);
	}
	free(pattern->regex);
	free(pattern->text);
}

bool uftrace_pattern_matches(struct function_pattern *pattern, const char *name)
{
	const struct pattern_regex *regex = pattern->regex;

	if (pattern->kind == PATTERN_EXACT)
		return !strcmp(pattern->text, name);
	if (pattern->kind == PATTERN_GLOB)
		return !fnmatch(pattern->text, name, 0);
	return pcre2_match(regex->code, (PCRE2_SPTR)name, PCRE2_ZERO_TERMINATED, 0, 0, regex->match,
			   regex->limits) >= 0;
}
