#include "index/request/help.h"

#include <stdio.h>

#include "index/request/options.h"
#include "lib/i18n.h"

#define HELP_COLUMN 26

static void print_options(void)
{
	for (const struct option_row *row = option_rows; row < option_rows + OPTION_ID_COUNT;
	     row++) {
		int width = row->letter ? printf("  -%c, ", row->letter) : printf("      ");

		width += printf("--%s%s%s", row->name, row->argument ? " " : "",
				row->argument ? row->argument : "");
		printf("%*s %s\n", MAX(HELP_COLUMN - width, 0), "", _(row->help));
	}
}

void help_print(void)
{
	printf("%s\n\n%s\n", _("Browse execution traces in the terminal."), _("Usage:"));
	for (const struct command *command = commands; command < commands + COMMAND_ID_COUNT;
	     command++)
		printf("  tracenav %s%s%s\n      %s\n", command->name, *command->name ? " " : "",
		       command->arguments, _(command->purpose));
	printf("\nSELECTION: [--grep REGEX] [-i] [--invert] [--where EXPR] [--from POS] [--to "
	       "POS]\n           [-F FUNC] [-N FUNC] [-H FUNC] [-C FUNC] [-D N] [-t TIME]\n"
	       "           [--tid TID,...]\n\n%s\n",
	       _("Options:"));
	print_options();
	printf("\n%s\n ", _("Formats, told by their content:"));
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
	       "  tracenav graph -F parse -N malloc -t 1ms TRACE\n"
	       "  tracenav export --format chrome --from @4.1 --to +50ms -o slow.json "
	       "TRACE\n\n%s\n",
	       _("Examples:"),
	       _("Exit status: 0 done, 1 failure, 2 wrong usage, 3 part of a trace is damaged.\n"
		 "In the browser, ? lists the keys. The manual is 'man tracenav'."));
}
