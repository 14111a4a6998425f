#include "index/select/function_set.h"

#include "lib/i18n.h"

/* The bytes of UTF-8 count as letters, since identifiers may hold any. */
static bool is_plain_word(const char *text, size_t length)
{
	for (size_t at = 0; at < length; at++) {
		const uint8_t byte = (uint8_t)text[at], lower = byte | 0x20;

		if (byte < 0x80 && byte != '_' && (byte < '0' || byte > '9') &&
		    (lower < 'a' || lower > 'z'))
			return false;
	}
	return length;
}

struct error *function_set_add(struct function_set *set, const char *text)
{
	for (size_t at = 0, length;; at += length + 1) {
		length = strcspn(text + at, ";");
		if (!length)
			return error_at(at, "%s", _("expected a function's name or a regex"));

		struct name_pattern pattern = { .text = xstrndup(text + at, length) };
		struct error *error = is_plain_word(pattern.text, length)
					      ? NULL
					      : regex_compile(pattern.text, false, &pattern.regex);

		if (error) {
			free(pattern.text);
			error->column = MAX(error->column, 0) + (int32_t)at;
			return error;
		}
		*ARRAY_ADD(&set->patterns) = pattern;
		if (!text[at + length])
			return NULL;
	}
}

void function_set_free(struct function_set *set)
{
	for (size_t i = 0; i < set->patterns.count; i++) {
		free(set->patterns.items[i].text);
		regex_free(set->patterns.items[i].regex);
	}
	free(set->patterns.items);
	*set = (struct function_set){ 0 };
}

static bool pattern_matches(const struct name_pattern *pattern, const struct name *name,
			    struct regex_scratch *scratch)
{
	return name->length &&
	       (pattern->regex ? regex_matches(pattern->regex, scratch, name->text, name->length)
			       : !strcmp(pattern->text, name->text));
}

bool function_set_has(const struct function_set *set, const struct name *name,
		      struct regex_scratch *scratch)
{
	for (size_t i = 0; i < set->patterns.count; i++) {
		if (pattern_matches(&set->patterns.items[i], name, scratch))
			return true;
	}
	return false;
}

const char *function_set_unmatched(const struct function_set *set, const struct catalog *catalog)
{
	struct regex_scratch *scratch = regex_scratch_new();
	const uint32_t count = catalog->name_count;
	const char *unmatched = NULL;

	for (size_t i = 0; i < set->patterns.count && !unmatched; i++) {
		const struct name_pattern *pattern = &set->patterns.items[i];
		uint32_t id = 0;

		while (id < count && !pattern_matches(pattern, catalog_name(catalog, id), scratch))
			id++;
		unmatched = id < count ? NULL : pattern->text;
	}
	regex_scratch_free(scratch);
	return unmatched;
}

bool function_set_gave_up(const struct function_set *set)
{
	for (size_t i = 0; i < set->patterns.count; i++) {
		if (regex_gave_up(set->patterns.items[i].regex))
			return true;
	}
	return false;
}

void function_pattern_quote(const struct name *name, struct text *out)
{
	if (is_plain_word(name->text, name->length)) {
		text_append(out, name->text, name->length);
		return;
	}
	text_char(out, '^');
	for (const char *at = name->text; at < name->text + name->length; at++) {
		if (strchr(".?*+^$|()[]{}\\", *at))
			text_char(out, '\\');
		if (*at == ';')
			text_string(out, "\\x3b");
		else
			text_char(out, *at);
	}
	text_char(out, '$');
}
