#include <fcntl.h>
#include <locale.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "lib/i18n.h"
#include "lib/restart.h"
#include "src/commands.h"
#include "src/output.h"

#define WANTED_OPEN_FILES 32768

/* The browser comes first: it is the command when none is named. */
static const struct command commands[] = {
	{ "",
	  "[--at POS] [--grep REGEX] [--where EXPR] [--ascii] [TRACE...]",
	  N_("open the browser"),
	  TAKES(AT) | TAKES(GREP) | TAKES(IGNORE_CASE) | TAKES(INVERT) | TAKES(WHERE) |
		  TAKES(ASCII),
	  { "text" },
	  browse_run },
	{ "dump",
	  "[SELECTION] [--limit N] [--count] [--format text|json] TRACE...",
	  N_("print the events, as the format's own tool does"),
	  TAKES_SELECTION | TAKES(LIMIT) | TAKES(COUNT) | TAKES(FORMAT),
	  { "text", "json" },
	  dump_run },
	{ "report",
	  "[SELECTION] [--format text|json] TRACE...",
	  N_("print calls and times per name"),
	  TAKES_SELECTION | TAKES(FORMAT),
	  { "text", "json" },
	  report_run },
	{ "stacks",
	  "--at POS [--format text|json] TRACE...",
	  N_("print what every task is doing at one instant"),
	  TAKES(AT) | TAKES(FORMAT),
	  { "text", "json" },
	  stacks_run },
	{ "info",
	  "[--format text|json] TRACE...",
	  N_("describe the traces"),
	  TAKES(FORMAT),
	  { "text", "json" },
	  info_run },
	{ "index",
	  "[--rebuild] TRACE...",
	  N_("build the index now"),
	  TAKES(REBUILD),
	  { NULL },
	  index_run },
	{ "export",
	  "[SELECTION] --format chrome|folded [-o FILE] TRACE...",
	  N_("write the calls for Perfetto, speedscope or flamegraph.pl"),
	  TAKES_SELECTION | TAKES(FORMAT) | TAKES(OUTPUT),
	  { "chrome", "folded" },
	  export_run },
	{ "diff",
	  "[--limit N] [--format text|json] OLD NEW",
	  N_("compare two runs, per name and per call path"),
	  TAKES(LIMIT) | TAKES(FORMAT),
	  { "text", "json" },
	  diff_run },
	{ 0 },
};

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

int main(int argc, char **argv)
{
	struct options options;
	enum exit_status status = EXIT_DONE;

	restart_init(argv);
	set_up_process();

	struct error *error = options_parse(&options, commands, argc, argv);

	if (error) {
		output_error(error);
		fprintf(stderr, "%s\n", _("Try 'tracenav --help'."));
		status = EXIT_USAGE;
	} else if (options.values[OPTION_HELP]) {
		options_print_help(commands);
	} else if (options.values[OPTION_VERSION]) {
		puts(PACKAGE_STRING);
	} else {
		status = options.command->run(&options);
	}
	options_free(&options);
	output_flush();
	return (int)status;
}
