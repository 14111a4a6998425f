/* Command lines that --help shows. tests/test_examples.py runs each of them on a sample. */
#pragma once

#include "index/request/commands.h"

struct command_example {
	const char *line;    /* what follows "tracenav " */
	const char *purpose; /* untranslated */
};

/* For each command, a list that ends with a row of NULLs. */
extern const struct command_example *const command_examples[COMMAND_ID_COUNT];
