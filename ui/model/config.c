/*
 * One command a line; a word that starts with '#' starts a comment, unless it is a colour.
 *
 *   bind KEY ACTION
 *   color STYLE [FOREGROUND [BACKGROUND]] [bold] [dim] [underline] [reverse]
 *   columns events|tree COLUMN,...
 *   span NAME BEGIN..END:KEY,...
 *   set ascii|hints|loops|mouse|wrap on|off
 *   set frame-end CALL
 */
#include "ui/model/config.h"

#include "index/request/frame_end.h"
#include "index/spans/kind.h"
#include "lib/i18n.h"
#include "lib/quantity.h"
#include "lib/user_file.h"
#include "ui/model/row_settings.h"
#include "ui/term/keys.h"
#include "ui/term/style.h"

#define MOST_WORDS 10

static bool is_colour_command(const char *word)
{
	return !strcasecmp(word, "color") || !strcasecmp(word, "colour");
}

static bool starts_comment(const char *at, char *const *words, uint32_t count)
{
	const bool is_rgb = *at == '#' && strspn(at + 1, "0123456789abcdefABCDEF") == 6 &&
			    (!at[7] || skip_spaces(at + 7) != at + 7);

	/* The colours follow the command and the style. */
	return *at == '#' && !(is_rgb && (count == 2 || count == 3) && is_colour_command(words[0]));
}

static uint32_t split_words(char *line, char *words[MOST_WORDS])
{
	uint32_t count = 0;

	for (char *at = line + (skip_spaces(line) - line);
	     *at && !starts_comment(at, words, count) && count < MOST_WORDS;) {
		words[count++] = at;
		while (*at && skip_spaces(at) == at)
			at++;

		char *next = at + (skip_spaces(at) - at);

		*at = '\0';
		at = next;
	}
	return count;
}

static const char *apply_setting(struct config *config, const char *name, const char *value)
{
	const bool on =
		!strcasecmp(value, "on") || !strcasecmp(value, "yes") || !strcasecmp(value, "true");
	const bool off = !strcasecmp(value, "off") || !strcasecmp(value, "no") ||
			 !strcasecmp(value, "false");
	bool *setting = !strcasecmp(name, "ascii")   ? &config->ascii
			: !strcasecmp(name, "mouse") ? &config->mouse
			: !strcasecmp(name, "hints") ? &config->hints
			: !strcasecmp(name, "loops") ? &config->loops
			: !strcasecmp(name, "wrap")  ? &config->wrap
						     : NULL;

	if (!setting || on == off)
		return _("expected 'set', one of ascii, hints, loops, mouse and wrap, then on or "
			 "off");
	*setting = on;
	return NULL;
}

/* Returns what is wrong with the line, or NULL. */
static const char *apply_line(struct config *config, char *line)
{
	char *words[MOST_WORDS];
	const uint32_t count = split_words(line, words);

	if (!count)
		return NULL;
	if (!strcasecmp(words[0], "bind"))
		return count == 3 ? keys_bind(words[1], words[2]) : _("expected 'bind KEY ACTION'");
	if (is_colour_command(words[0]))
		return count >= 3 ? style_configure(words[1], words + 2, count - 2)
				  : _("expected 'color STYLE FOREGROUND [BACKGROUND]'");
	if (!strcasecmp(words[0], "set"))
		return apply_setting(config, count == 3 ? words[1] : "",
				     count == 3 ? words[2] : "");
	return _("expected a line that starts with bind, color, columns, set or span");
}

/* Returns false unless it is a line that starts with `columns`, which is cut at its comment. */
static bool apply_columns(char *line, struct error **error)
{
	char *copy = xstrdup(line), *words[MOST_WORDS];
	const uint32_t count = split_words(copy, words);
	const bool applies = count && !strcasecmp(words[0], "columns");
	const bool is_tree = applies && count > 2 && !strcasecmp(words[1], "tree");
	char *comment = strstr(line, " #");

	if (is_tree || (applies && count > 2 && !strcasecmp(words[1], "events"))) {
		if (comment)
			*comment = '\0';
		*error = row_settings_set_columns(is_tree ? TAB_TREE : TAB_EVENTS,
						  line + (words[2] - copy), false);
	} else if (applies) {
		*error = error_new("%s",
				   _("expected 'columns events' or 'columns tree', then a list"));
	}
	free(copy);
	return applies;
}

struct error *config_load(struct config *config)
{
	char *path = config_path();
	struct lines file = { 0 };
	struct error *error = lines_read(&file, path);

	*config = (struct config){ .mouse = true, .loops = true, .hints = true };
	keys_reset();
	for (size_t i = 0; i < file.lines.count && !error; i++) {
		char *words = xstrdup(file.lines.items[i]);
		struct error *in_formula = NULL;
		const bool has_formulas = apply_columns(words, &in_formula) ||
					  span_config_line(words, &in_formula) ||
					  frame_end_config_line(words, &in_formula);
		const char *mistake = !has_formulas ? apply_line(config, words)
				      : in_formula  ? in_formula->message
						    : NULL;

		if (mistake)
			error = error_new("%s:%zu: '%.80s': %s", path, i + 1, file.lines.items[i],
					  mistake);
		error_free(in_formula);
		free(words);
	}
	row_settings_set_wrap(config->wrap);
	lines_free(&file);
	free(path);
	return error;
}
