#include "index/request/options.h"

#include <getopt.h>

#include "lib/i18n.h"
#include "lib/number.h"
#include "lib/paths.h"
#include "lib/quantity.h"
#include "lib/sanitize.h"
#include "lib/width.h"
#include "loaders/foreign_options.h"

#define FIRST_LONG_CODE 256
#define MOST_ABBREVIATIONS 64

/* What abbreviates one of these goes on doing so, whichever options begin alike. */
#define SENIOR_OPTIONS                                                                             \
	(TAKES(AT) | TAKES(FROM) | TAKES(TO) | TAKES(GREP) | TAKES(IGNORE_CASE) | TAKES(INVERT) |  \
	 TAKES(WHERE) | TAKES(LIMIT) | TAKES(COUNT) | TAKES(FORMAT) | TAKES(OUTPUT) |              \
	 TAKES(REBUILD) | TAKES(SHIFT) | TAKES(SYSROOT) | TAKES(ASCII) | TAKES(HELP) |             \
	 TAKES(VERSION))

struct getopt_tables {
	struct option long_options[OPTION_ID_COUNT + MOST_ABBREVIATIONS + 1];
	char abbreviations[MOST_ABBREVIATIONS][sizeof("ignore-case")];
	char letters[OPTION_ID_COUNT * 2 + 3];
};

/* The TAKES() bits of the options whose names begin with @length bytes of @name. */
static uint64_t options_beginning(const char *name, size_t length)
{
	uint64_t found = 0;

	for (enum option_id id = 0; id < OPTION_ID_COUNT; id++)
		found |= (uint64_t)!strncmp(option_rows[id].name, name, length) << id;
	return found;
}

/* Lists, after the options, the abbreviations that getopt_long() would find ambiguous. */
static void add_abbreviations(struct getopt_tables *tables)
{
	size_t count = 0;

	for (enum option_id id = 0; id < OPTION_ID_COUNT; id++) {
		const char *name = option_rows[id].name;
		const uint64_t own = UINT64_C(1) << id;

		for (size_t length = 1;
		     SENIOR_OPTIONS & own && name[length] && count < MOST_ABBREVIATIONS; length++) {
			const uint64_t alike = options_beginning(name, length);
			struct option *added = &tables->long_options[OPTION_ID_COUNT + count];

			if (alike == own || (alike & SENIOR_OPTIONS) != own)
				continue;
			*added = tables->long_options[id];
			added->name = memcpy(tables->abbreviations[count++], name, length);
		}
	}
}

/* The leading "-" keeps operands in place, whatever POSIXLY_CORRECT says. */
static void fill_tables(struct getopt_tables *tables)
{
	char *letter = stpcpy(tables->letters, "-:");

	for (int id = 0; id < OPTION_ID_COUNT; id++) {
		tables->long_options[id] =
			(struct option){ option_rows[id].name,
					 option_rows[id].argument ? required_argument : no_argument,
					 NULL, FIRST_LONG_CODE + id };
		if (option_rows[id].letter)
			*letter++ = option_rows[id].letter;
		if (option_rows[id].letter && option_rows[id].argument)
			*letter++ = ':';
	}
	add_abbreviations(tables);
}

static enum option_id id_of(int code)
{
	enum option_id id = 0;

	while (id < OPTION_ID_COUNT && code != option_rows[id].letter &&
	       code != FIRST_LONG_CODE + (int)id)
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
	struct text others = { 0 };
	size_t last = 0;

	options->format = wanted || !formats ? wanted : formats[0];
	if (!wanted || !formats)
		return NULL;
	for (size_t i = 0; formats[i]; last = i++) {
		if (!strcmp(wanted, formats[i]))
			return NULL;
	}
	if (!last)
		return error_new(_("--format: '%s' is not %s"), wanted, formats[0]);
	for (size_t i = 0; i < last; i++)
		text_printf(&others, "%s%s", i ? ", " : "", formats[i]);

	struct error *error = error_new(_("--format: '%s' is neither %s nor %s"), wanted,
					text_terminate(&others), formats[last]);

	text_free(&others);
	return error;
}

static struct error *not_taken(const struct command *command, enum option_id id)
{
	if (*command->name)
		return error_new(_("'%s' does not take --%s"), command->name, option_rows[id].name);
	return error_new(_("the browser does not take --%s; name a command such as 'dump'"),
			 option_rows[id].name);
}

/* An option may have been refused because its letter means something else to another tool. */
static struct error *explain(const struct options *options, enum option_id id, struct error *error)
{
	const char letter[] = { '-', option_rows[id].letter, '\0' };

	return error && !strncmp(option_next(options, id, NULL)->word, letter, strlen(letter))
		       ? foreign_option_explain(error, letter)
		       : error;
}

static struct error *check_values(struct options *options)
{
	const char *limit = options->values[OPTION_LIMIT];
	struct decimal number = { .whole = UINT64_MAX };

	for (size_t i = 0; i < options->given.count; i++) {
		const struct option_value *value = &options->given.items[i];

		if (!((options->command->options | EVERY_COMMAND_TAKES) >> value->id & 1))
			return options_error_at(options, value->word,
						not_taken(options->command, value->id));
	}
	if (limit && (limit = skip_spaces(limit),
		      !read_decimal(&limit, &number) || number.has_fraction || *skip_spaces(limit)))
		return options_error_at(options, options->values[OPTION_LIMIT],
					error_new(_("--limit: '%s' is not a whole number"),
						  options->values[OPTION_LIMIT]));
	options->limit = number.whole;
	if (options->values[OPTION_FOLLOW] && options->values[OPTION_SPANS])
		return options_error_at(options, option_next(options, OPTION_FOLLOW, NULL)->word,
					error_new(_("--follow cannot be combined with --%s"),
						  option_rows[OPTION_SPANS].name));
	if (options->values[OPTION_INVERT] && !options->values[OPTION_GREP])
		return options_error_at(options, option_next(options, OPTION_INVERT, NULL)->word,
					explain(options, OPTION_INVERT,
						error_new("%s", _("--invert needs --grep"))));
	return options_error_at(options, options->values[OPTION_FORMAT],
				explain(options, OPTION_FORMAT, choose_format(options)));
}

/* Only the first operand can be a command. */
static void take_operand(struct options *options, const char *operand, bool first)
{
	const struct command *command = first ? command_find(operand) : NULL;

	if (command)
		options->command = command;
	else
		*ARRAY_ADD(&options->traces) = (struct trace_request){ .path = operand };
}

static struct error *unknown_option(const char *word)
{
	const char letter[] = { '-', (char)optopt, '\0' };

	if (optopt)
		return foreign_option_explain(error_new(_("unknown option '%s'"), letter), letter);
	return foreign_option_explain(error_new(_("unknown or ambiguous option '%s'"), word), word);
}

static struct error *take_option(struct options *options, int code, const char *word)
{
	const enum option_id id = id_of(code == ':' || code == '?' ? optopt : code);

	if (id == OPTION_ID_COUNT)
		return unknown_option(word);
	if (code == ':')
		return error_new(_("--%s needs a value"), option_rows[id].name);
	if (code == '?')
		return error_new(_("--%s takes no value"), option_rows[id].name);
	if (options->values[id] && option_rows[id].repeat == REPEAT_REFUSED)
		return error_new(_("--%s is given twice; combine the two into one"),
				 option_rows[id].name);
	options->values[id] = optarg ? optarg : "";
	*ARRAY_ADD(&options->given) = (struct option_value){ id, options->values[id], word };
	if (id == OPTION_DATA && !options->typed)
		take_operand(options, optarg, false);
	return NULL;
}

const struct option_value *option_next(const struct options *options, enum option_id id,
				       const struct option_value *after)
{
	for (size_t i = after ? (size_t)(after - options->given.items) + 1 : 0;
	     i < options->given.count; i++) {
		if (options->given.items[i].id == id)
			return &options->given.items[i];
	}
	return NULL;
}

static struct error *parse(struct options *options, int argc, char **argv)
{
	struct getopt_tables tables = { 0 };
	struct error *error = NULL;
	size_t operands = 0;

	options->command = &commands[COMMAND_BROWSE];
	fill_tables(&tables);
	opterr = 0;
	optind = 0; /* starts getopt afresh */
	for (int code, word = 1; !error && (code = getopt_long(argc, argv, tables.letters,
							       tables.long_options, NULL)) != -1;
	     word = optind) {
		if (code == 1)
			take_operand(options, optarg, !operands++);
		else
			error = options_error_at(options, argv[word],
						 take_option(options, code, argv[word]));
	}
	for (; !error && optind < argc; optind++)
		take_operand(options, argv[optind], false);
	FOR_EACH_VALUE (shift, options, OPTION_SHIFT) {
		if (!error && !options->typed)
			error = apply_shift(options, shift->text);
	}
	return error ? error : check_values(options);
}

struct error *options_parse(struct options *options, int argc, char **argv)
{
	*options = (struct options){ 0 };
	return parse(options, argc, argv);
}

struct error *options_parse_typed(struct options *options, const struct typed_words *words)
{
	char **argv = xcalloc(words->list.count + 2, sizeof(*argv));
	int argc = 1;

	argv[0] = PACKAGE;
	for (size_t i = 0; i < words->list.count; i++) {
		if (i || strcmp(words->list.items[i].text, PACKAGE) != 0)
			argv[argc++] = words->list.items[i].text;
	}
	*options = (struct options){ .typed = words };

	struct error *error = parse(options, argc, argv);

	free(argv);
	return error;
}

struct error *options_error_at(const struct options *options, const char *at, struct error *error)
{
	if (error && options->typed)
		error->column = words_column(options->typed, at);
	return error;
}

void options_free(struct options *options)
{
	free(options->given.items);
	free(options->traces.items);
}

struct error *option_error(const struct options *options, enum option_id id, struct error *error)
{
	return option_value_error(options, &(struct option_value){ id, options->values[id], NULL },
				  error);
}

struct error *option_value_error(const struct options *options, const struct option_value *given,
				 struct error *error)
{
	if (!error || options->bare_errors)
		return error;

	const char *value = given->text;
	const size_t column = MIN((size_t)MAX(error->column, 0), strlen(value));
	struct text message = { 0 }, shown = { 0 };

	if (options->typed) {
		text_printf(&message, "--%s", option_rows[given->id].name);
		error = error_prefix(error, text_terminate(&message));
		text_free(&message);
		return options_error_at(options, value + column, error);
	}
	sanitize_append(&shown, value, column, SANITIZE_LINE);

	const size_t width = text_width(shown.data, shown.length);

	sanitize_append(&shown, value + column, strlen(value + column), SANITIZE_LINE);
	text_printf(&message, _("--%s: %s, at column %zu"), option_rows[given->id].name,
		    error->message, width + 1);
	text_printf(&message, "\n  %s\n  ", text_terminate(&shown));
	text_free(&shown);
	text_repeat(&message, ' ', width);
	text_char(&message, '^');
	free(error->message);
	error->message = text_take(&message);
	return error;
}
