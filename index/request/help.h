/* The text of --help. */
#pragma once

/* Prints the commands, the options, the formats and some examples on standard output. */
void help_print(void);
