#include "index/request/help.h"

#include "index/request/examples.h"
#include "index/request/options.h"
#include "lib/i18n.h"
#include "lib/width.h"

#define LINE_COLUMNS 80
#define OPTION_COLUMNS 27
#define COMMAND_COLUMNS 10

/* Appends @text, wrapped, from column @indent of the line that starts at byte @line of @out. */
static void append_column(struct text *out, size_t line, size_t indent, const char *text)
{
	size_t used = out->length - line;

	if (used >= indent) {
		text_char(out, '\n');
		used = 0;
	}
	for (size_t size; *text; text += size, used = 0) {
		size = text_wrap(text, strlen(text), LINE_COLUMNS - indent);
		text_repeat(out, ' ', indent - used);
		text_append(out, text, size - (text[size - 1] == ' '));
		text_char(out, '\n');
	}
}

/* The length of the first of @arguments: a word, or all that its brackets hold. */
static size_t argument_length(const char *arguments)
{
	size_t length = 0;

	for (int32_t depth = 0; arguments[length] && (depth || !strchr(" \n", arguments[length]));
	     length++)
		depth += (arguments[length] == '[') - (arguments[length] == ']');
	return length;
}

static void append_usage(const struct command *command, struct text *out)
{
	size_t line = out->length;

	text_printf(out, "  " PACKAGE "%s%s", *command->name ? " " : "", command->name);

	const size_t indent = out->length - line;

	for (const char *at = command->arguments; *at; at += strspn(at, " \n")) {
		const size_t length = argument_length(at);

		if (out->length - line + 1 + length > LINE_COLUMNS) {
			text_char(out, '\n');
			line = out->length;
			text_repeat(out, ' ', indent);
		}
		text_printf(out, " %.*s", (int)length, at);
		at += length;
	}
	text_char(out, '\n');
}

static void append_option(const struct command *command, enum option_id id, struct text *out)
{
	const struct option_row *row = &option_rows[id];
	const size_t line = out->length;

	if (row->letter)
		text_printf(out, "  -%c, --%s", row->letter, row->name);
	else
		text_printf(out, "      --%s", row->name);
	if (id == OPTION_FORMAT) {
		for (const char *const *format = command->formats; *format; format++)
			text_printf(out, "%c%s", format == command->formats ? ' ' : '|', *format);
	} else if (row->argument) {
		text_printf(out, " %s", row->argument);
	}
	append_column(out, line, OPTION_COLUMNS, _(row->help));
}

/* @options are TAKES() bits. With none, there is no heading either. */
static void append_options(const struct command *command, const char *heading, uint64_t options,
			   struct text *out)
{
	if (options)
		text_printf(out, "\n%s\n", heading);
	for (enum option_id id = 0; id < OPTION_ID_COUNT; id++) {
		if (options >> id & 1)
			append_option(command, id, out);
	}
}

static void append_commands(struct text *out)
{
	text_printf(out, "  " PACKAGE " COMMAND [OPTION...] TRACE...\n\n%s\n", _("Commands:"));
	for (enum command_id id = COMMAND_BROWSE + 1; id < COMMAND_ID_COUNT; id++) {
		const size_t line = out->length;

		text_printf(out, "  %s", commands[id].name);
		append_column(out, line, COMMAND_COLUMNS, _(commands[id].purpose));
	}
	text_printf(out, "%s\n\n",
		    _("'tracenav COMMAND --help' has the options and examples of each."));
	text_printf(out, "%s\n ", _("Formats, told by their content:"));
	for (const struct loader *const *loader = loaders; *loader; loader++)
		text_printf(out, "%s %s", loader == loaders ? "" : ",", (*loader)->name);
	text_printf(out, "\n%s\n",
		    _("A trace may be compressed or in an archive; '-' is standard input."));
}

static void append_examples(const struct command *command, struct text *out)
{
	text_printf(out, "\n%s\n", _("Examples:"));
	for (const struct command_example *example = command_examples[command_id(command)];
	     example->line; example++) {
		text_printf(out, "  " PACKAGE " %s\n", example->line);
		append_column(out, out->length, 6, _(example->purpose));
	}
}

static void append_positions(struct text *out)
{
	text_printf(out, "\n%s\n%s\n", _("Positions:"),
		    /* xgettext:no-c-format */
		    _("  1538.548373617  a timestamp       @4.131   seconds from the start\n"
		      "  +1.5ms  -2s     an offset         90%      a share of the span\n"
		      "  12:30:01.5      wall-clock time   #9120    an event;  f560  a frame"));
}

void help_append(const struct command *command, struct text *out)
{
	const bool is_program = command_id(command) == COMMAND_BROWSE;
	const uint64_t selection =
		(command->options & TAKES_SELECTION) == TAKES_SELECTION ? TAKES_SELECTION : 0;

	if (is_program)
		text_printf(out, "%s\n", _("Browse execution traces in the terminal."));
	else
		text_printf(out, "%s: %s\n", command->name, _(command->purpose));
	text_printf(out, "\n%s\n", _("Usage:"));
	append_usage(command, out);
	if (is_program)
		append_commands(out);
	append_options(command, _("Options:"), command->options & ~selection, out);
	append_options(command, "SELECTION:", selection, out);
	append_options(command, _("Options of every command:"), EVERY_COMMAND_TAKES, out);
	if (command->options & (TAKES(AT) | TAKES(FROM)))
		append_positions(out);
	append_examples(command, out);
	if (is_program)
		text_printf(out, "\n%s\n",
			    _("Exit status: 0 done, 1 failure, 2 wrong usage, 3 part of a trace is "
			      "damaged.\n"
			      "In the browser, ? lists the keys. The manual is 'man tracenav'."));
}
