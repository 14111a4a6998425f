#include "src/options.h"

#include <getopt.h>
#include <stdio.h>

#include "lib/i18n.h"
#include "lib/number.h"
#include "lib/paths.h"
#include "lib/quantity.h"
#include "lib/sanitize.h"
#include "lib/width.h"

#define EVERY_COMMAND_TAKES (TAKES(SHIFT) | TAKES(SYSROOT) | TAKES(HELP) | TAKES(VERSION))
#define FIRST_LONG_CODE 256
#define HELP_COLUMN 26

static const struct option_row {
	const char *name;
	char letter;
	const char *argument, *help;
} rows[OPTION_ID_COUNT] = {
	[OPTION_AT] = { "at", 0, "POS", N_("start the browser, or take the stacks, at POS") },
	[OPTION_FROM] = { "from", 0, "POS", N_("select events from POS on") },
	[OPTION_TO] = { "to", 0, "POS", N_("select events up to and including POS") },
	[OPTION_GREP] = { "grep", 'e', "REGEX",
			  N_("select events whose text or task matches (PCRE2)") },
	[OPTION_IGNORE_CASE] = { "ignore-case", 'i', NULL, N_("let --grep ignore case") },
	[OPTION_INVERT] = { "invert", 'v', NULL, N_("select what --grep does not match") },
	[OPTION_WHERE] = { "where", 'w', "EXPR", N_("select events for which EXPR holds") },
	[OPTION_LIMIT] = { "limit", 'n', "N", N_("stop after N events; for diff, N rows a table") },
	[OPTION_COUNT] = { "count", 'c', NULL, N_("print only the number of events") },
	[OPTION_FORMAT] = { "format", 'f', "FORMAT",
			    N_("text or json; for export, chrome or folded") },
	[OPTION_OUTPUT] = { "output", 'o', "FILE",
			    N_("export to FILE instead of standard output") },
	[OPTION_REBUILD] = { "rebuild", 0, NULL, N_("build the index even if there is one") },
	[OPTION_SHIFT] = { "shift", 0, "TRACE=DELTA",
			   N_("add DELTA, such as -1.5ms, to one trace's times") },
	[OPTION_SYSROOT] = { "sysroot", 0, "DIR", N_("look for the traced programs under DIR") },
	[OPTION_ASCII] = { "ascii", 0, NULL, N_("draw the browser with ASCII only") },
	[OPTION_HELP] = { "help", 'h', NULL, N_("show this help") },
	[OPTION_VERSION] = { "version", 'V', NULL, N_("show the version") },
};

struct getopt_tables {
	struct option long_options[OPTION_ID_COUNT + 1];
	char letters[OPTION_ID_COUNT * 2 + 3];
};

/* The leading "-" keeps operands in place, whatever POSIXLY_CORRECT says. */
static void fill_tables(struct getopt_tables *tables)
{
	char *letter = stpcpy(tables->letters, "-:");

	for (int id = 0; id < OPTION_ID_COUNT; id++) {
		tables->long_options[id] =
			(struct option){ rows[id].name,
					 rows[id].argument ? required_argument : no_argument, NULL,
					 FIRST_LONG_CODE + id };
		if (rows[id].letter)
			*letter++ = rows[id].letter;
		if (rows[id].letter && rows[id].argument)
			*letter++ = ':';
	}
}

static enum option_id id_of(int code)
{
	enum option_id id = 0;

	while (id < OPTION_ID_COUNT && code != rows[id].letter && code != FIRST_LONG_CODE + (int)id)
		id++;
	return code ? id : OPTION_ID_COUNT;
}

static struct error *apply_shift(struct options *options, const char *setting)
{
	const char *equals = strrchr(setting, '=');
	bool found = false;
	int64_t delta;

	if (!equals || !parse_duration(equals + 1, NANOSECONDS_PER_SECOND, &delta))
		return error_new(_("--shift: '%s' is not TRACE=DELTA, such as guest=-1.5ms"),
				 setting);

	char *name = xstrndup(setting, (size_t)(equals - setting));

	for (size_t i = 0; i < options->traces.count; i++) {
		struct trace_request *trace = &options->traces.items[i];

		if (!strcmp(name, trace->path) || !strcmp(name, basename(trace->path)) ||
		    same_file(name, trace->path)) {
			trace->shift += delta;
			found = true;
		}
	}

	struct error *error =
		found ? NULL : error_new(_("--shift: '%s' is not one of the traces named"), name);

	free(name);
	return error;
}

static struct error *choose_format(struct options *options)
{
	const char *const *formats = options->command->formats;
	const char *wanted = options->values[OPTION_FORMAT];

	options->format = wanted ? wanted : formats[0];
	for (size_t i = 0; wanted && formats[i]; i++) {
		if (!strcmp(wanted, formats[i]))
			return NULL;
	}
	return wanted ? error_new(_("--format: '%s' is neither %s nor %s"), wanted, formats[0],
				  formats[1])
		      : NULL;
}

static struct error *check_values(struct options *options)
{
	const char *limit = options->values[OPTION_LIMIT];
	const char *name = options->command->name;
	struct decimal number = { .whole = UINT64_MAX };

	for (uint32_t id = 0; id < OPTION_ID_COUNT; id++) {
		if (options->values[id] &&
		    !((options->command->options | EVERY_COMMAND_TAKES) >> id & 1))
			return *name ? error_new(_("'%s' does not take --%s"), name, rows[id].name)
				     : error_new(_("the browser does not take --%s; name a command "
						   "such as 'dump'"),
						 rows[id].name);
	}
	if (limit && (limit = skip_spaces(limit),
		      !read_decimal(&limit, &number) || number.has_fraction || *skip_spaces(limit)))
		return error_new(_("--limit: '%s' is not a whole number"),
				 options->values[OPTION_LIMIT]);
	options->limit = number.whole;
	if (options->values[OPTION_INVERT] && !options->values[OPTION_GREP])
		return error_new("%s", _("--invert needs --grep"));
	return choose_format(options);
}

static void take_operand(struct options *options, const struct command *commands,
			 const char *operand)
{
	if (options->command == commands && !options->traces.count) {
		for (const struct command *command = commands + 1; command->name; command++) {
			if (!strcmp(command->name, operand)) {
				options->command = command;
				return;
			}
		}
	}
	*ARRAY_ADD(&options->traces) = (struct trace_request){ .path = operand };
}

static struct error *take_option(struct options *options, int code, const char *word)
{
	const enum option_id id = id_of(code == ':' || code == '?' ? optopt : code);

	if (id == OPTION_ID_COUNT)
		return optopt ? error_new(_("unknown option '-%c'"), optopt)
			      : error_new(_("unknown or ambiguous option '%s'"), word);
	if (code == ':')
		return error_new(_("--%s needs a value"), rows[id].name);
	if (code == '?')
		return error_new(_("--%s takes no value"), rows[id].name);
	if (options->values[id] && (id == OPTION_GREP || id == OPTION_WHERE))
		return error_new(_("--%s is given twice; combine the two into one"), rows[id].name);
	options->values[id] = optarg ? optarg : "";
	return NULL;
}

struct error *options_parse(struct options *options, const struct command *commands, int argc,
			    char **argv)
{
	struct getopt_tables tables = { 0 };
	ARRAY(const char *) shifts = { 0 };
	struct error *error = NULL;

	*options = (struct options){ .command = commands };
	fill_tables(&tables);
	opterr = 0;
	for (int code; !error && (code = getopt_long(argc, argv, tables.letters,
						     tables.long_options, NULL)) != -1;) {
		if (code == 1)
			take_operand(options, commands, optarg);
		else if (code == FIRST_LONG_CODE + OPTION_SHIFT)
			*ARRAY_ADD(&shifts) = optarg;
		else
			error = take_option(options, code, argv[optind - 1]);
	}
	for (; !error && optind < argc; optind++)
		*ARRAY_ADD(&options->traces) = (struct trace_request){ .path = argv[optind] };
	for (size_t i = 0; !error && i < shifts.count; i++)
		error = apply_shift(options, shifts.items[i]);
	free(shifts.items);
	return error ? error : check_values(options);
}

void options_free(struct options *options)
{
	free(options->traces.items);
}

struct error *option_error(const struct options *options, enum option_id id, struct error *error)
{
	if (!error)
		return NULL;

	const char *value = options->values[id];
	const size_t column = MIN((size_t)MAX(error->column, 0), strlen(value));
	struct text message = { 0 }, shown = { 0 };

	sanitize_append(&shown, value, column, SANITIZE_LINE);

	const size_t width = text_width(shown.data, shown.length);

	sanitize_append(&shown, value + column, strlen(value + column), SANITIZE_LINE);
	text_printf(&message, _("--%s: %s, at column %zu"), rows[id].name, error->message,
		    width + 1);
	text_printf(&message, "\n  %s\n  ", text_terminate(&shown));
	text_free(&shown);
	text_repeat(&message, ' ', width);
	text_char(&message, '^');
	free(error->message);
	error->message = text_take(&message);
	return error;
}

static void print_options(void)
{
	for (const struct option_row *row = rows; row < rows + OPTION_ID_COUNT; row++) {
		int width = row->letter ? printf("  -%c, ", row->letter) : printf("      ");

		width += printf("--%s%s%s", row->name, row->argument ? " " : "",
				row->argument ? row->argument : "");
		printf("%*s %s\n", MAX(HELP_COLUMN - width, 0), "", _(row->help));
	}
}

void options_print_help(const struct command *commands)
{
	printf("%s\n\n%s\n", _("Browse execution traces in the terminal."), _("Usage:"));
	for (const struct command *command = commands; command->name; command++)
		printf("  tracenav %s%s%s\n      %s\n", command->name, *command->name ? " " : "",
		       command->arguments, _(command->purpose));
	printf("\nSELECTION: [--grep REGEX] [-i] [--invert] [--where EXPR] [--from POS] [--to "
	       "POS]\n\n%s\n",
	       _("Options:"));
	print_options();
	printf("\n%s", _("Formats, told by their content:"));
	for (const struct loader *const *loader = loaders; *loader; loader++)
		printf("%s %s", loader == loaders ? "" : ",", (*loader)->name);
	printf("\n\n%s\n%s\n", _("Positions:"),
	       /* xgettext:no-c-format */
	       _("  1538.548373617  a timestamp       @4.131   seconds from the start\n"
		 "  +1.5ms  -2s     an offset         90%      a share of the span\n"
		 "  12:30:01.5      wall-clock time   #9120    an event;  f560  a frame"));
	printf("\n%s\n"
	       "  tracenav --at 90%% TRACE\n"
	       "  tracenav dump --grep 'next_comm=kworker' --limit 20 TRACE\n"
	       "  tracenav dump --where 'duration > 5ms && arg1 == 3' --format json TRACE\n"
	       "  tracenav export --format chrome --from @4.1 --to +50ms -o slow.json "
	       "TRACE\n\n%s\n",
	       _("Examples:"),
	       _("Exit status: 0 done, 1 failure, 2 wrong usage, 3 part of a trace is damaged.\n"
		 "In the browser, ? lists the keys. The manual is 'man tracenav'."));
}
