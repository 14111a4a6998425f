/* The commands: their names, and what each takes. src/ runs them, and ui/ opens their panes. */
#pragma once

#include <stdint.h>

enum command_id {
	COMMAND_BROWSE, /* the command when none is named */
	COMMAND_DUMP,
	COMMAND_REPORT,
	COMMAND_GRAPH,
	COMMAND_WHY,
	COMMAND_STACKS,
	COMMAND_STATE,
	COMMAND_BLOB,
	COMMAND_INFO,
	COMMAND_INDEX,
	COMMAND_EXPORT,
	COMMAND_DIFF,
	COMMAND_ID_COUNT,
};

struct command {
	const char *name; /* "" for the browser */
	const char *arguments, *purpose;
	uint64_t options;	    /* TAKES() bits, besides those that every command takes */
	const char *const *formats; /* what --format takes, the default first; or NULL */
	const char *const *aliases; /* other names for it; or NULL */
};

/* A list that ends with NULL, for `formats` and `aliases`. */
#define WORD_LIST(...) ((const char *const[]){ __VA_ARGS__, NULL })

extern const struct command commands[COMMAND_ID_COUNT];

/* The command that has @word as its name or as an alias, or NULL. */
const struct command *command_find(const char *word);

static inline enum command_id command_id(const struct command *command)
{
	return (enum command_id)(command - commands);
}
