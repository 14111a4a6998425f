/* The command line. */
#pragma once

#include "loaders/trace_set.h"

enum exit_status {
	EXIT_DONE,
	EXIT_FAILED,
	EXIT_USAGE,
	EXIT_DAMAGED, /* some bytes could not be decoded, and the rest was shown */
};

enum option_id {
	OPTION_AT,
	OPTION_FROM,
	OPTION_TO,
	OPTION_GREP,
	OPTION_IGNORE_CASE,
	OPTION_INVERT,
	OPTION_WHERE,
	OPTION_LIMIT,
	OPTION_COUNT,
	OPTION_FORMAT,
	OPTION_OUTPUT,
	OPTION_REBUILD,
	OPTION_SHIFT,
	OPTION_SYSROOT,
	OPTION_ASCII,
	OPTION_HELP,
	OPTION_VERSION,
	OPTION_ID_COUNT,
};

#define TAKES(name) (UINT32_C(1) << OPTION_##name)
#define TAKES_SELECTION                                                                            \
	(TAKES(FROM) | TAKES(TO) | TAKES(GREP) | TAKES(IGNORE_CASE) | TAKES(INVERT) | TAKES(WHERE))

struct options;

struct command {
	const char *name; /* "" for the browser */
	const char *arguments, *purpose;
	uint32_t options;	/* besides those that every command takes */
	const char *formats[3]; /* what --format takes; the first is the default */
	enum exit_status (*run)(const struct options *options);
};

struct options {
	const struct command *command;
	const char *values[OPTION_ID_COUNT]; /* NULL if not given; "" for a switch that was */
	const char *format;
	uint64_t limit;
	ARRAY(struct trace_request) traces;
};

/* Returns an error for wrong usage. Free @options either way. @commands ends with a NULL name. */
struct error *options_parse(struct options *options, const struct command *commands, int argc,
			    char **argv);
void options_free(struct options *options);

/* Turns an error in an option's value into one that names the option and points at the column. */
struct error *option_error(const struct options *options, enum option_id id, struct error *error);

void options_print_help(const struct command *commands);
