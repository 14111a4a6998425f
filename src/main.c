#include <fcntl.h>
#include <locale.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "index/request/help.h"
#include "lib/i18n.h"
#include "lib/restart.h"
#include "src/commands.h"
#include "src/output.h"

#define WANTED_OPEN_FILES 32768

// clang-format off
static enum exit_status (*const runners[COMMAND_ID_COUNT])(const struct options *options) = {
	[COMMAND_BROWSE] = browse_run,
	[COMMAND_DUMP] = dump_run,
	[COMMAND_REPORT] = report_run,
	[COMMAND_GRAPH] = graph_run,
	[COMMAND_WHY] = why_run,
	[COMMAND_STACKS] = stacks_run,
	[COMMAND_STATE] = state_run,
	[COMMAND_BLOB] = blob_run,
	[COMMAND_INFO] = info_run,
	[COMMAND_INDEX] = index_run,
	[COMMAND_EXPORT] = export_run,
	[COMMAND_DIFF] = diff_run,
};
// clang-format on

/* Otherwise the index could be opened as a closed stdout, and be written to. Writes still fail. */
static void fill_closed_descriptors(void)
{
	for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++) {
		if (fcntl(descriptor, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
			return;
	}
}

/* A trace may have a file for each of thousands of threads, and reopening them is slow. */
static void allow_more_open_files(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) || limit.rlim_cur >= WANTED_OPEN_FILES)
		return;
	limit.rlim_cur = MIN(limit.rlim_max, WANTED_OPEN_FILES);
	setrlimit(RLIMIT_NOFILE, &limit);
}

/* LC_NUMERIC stays "C": data never depends on the locale. */
static void set_up_process(void)
{
	const char *catalogs = getenv("TEXTDOMAINDIR");

	fill_closed_descriptors();
	allow_more_open_files();
	setlocale(LC_CTYPE, "");
	setlocale(LC_MESSAGES, "");
	bindtextdomain(PACKAGE, catalogs && *catalogs ? catalogs : LOCALEDIR);
	textdomain(PACKAGE);
	/* These show up as failed writes, which are handled where they happen. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
#ifdef M_MMAP_THRESHOLD
	/* Blocks of a megabyte or two come and go all the time; do not fault each one in anew. */
	mallopt(M_MMAP_THRESHOLD, 3 << 20);
	mallopt(M_TRIM_THRESHOLD, 8 << 20);
	/* With one arena, what a finished thread has freed serves the next. */
	mallopt(M_ARENA_MAX, 1);
#endif
}

static void print_help(const struct command *command)
{
	struct text help = { 0 };

	help_append(command, &help);
	fputs(text_terminate(&help), stdout);
	text_free(&help);
}

/* @command is the one that was read before the mistake. */
static void point_to_help(const struct command *command)
{
	fprintf(stderr, _("Try 'tracenav %s%s--help'."), command->name, *command->name ? " " : "");
	fputc('\n', stderr);
}

int main(int argc, char **argv)
{
	struct options options;
	enum exit_status status = EXIT_DONE;

	restart_init(argv);
	set_up_process();

	struct error *error = options_parse(&options, argc, argv);

	if (error) {
		output_error(error);
		point_to_help(options.command);
		status = EXIT_USAGE;
	} else if (options.values[OPTION_HELP]) {
		print_help(options.command);
	} else if (options.values[OPTION_VERSION]) {
		puts(PACKAGE_STRING);
	} else {
		status = runners[command_id(options.command)](&options);
	}
	options_free(&options);
	output_flush();
	return (int)status;
}
