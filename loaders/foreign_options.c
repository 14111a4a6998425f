#include "loaders/foreign_options.h"

#include <stdbool.h>
#include <string.h>

#include "lib/i18n.h"
#include "lib/memory.h"

/* uftrace's options. Each row's spellings have a space after them. */
static const struct foreign_option {
	const char *spellings, *equivalent;
} uftrace_options[] = {
	{ "-r --time-range ", N_("use --from and --to, as in --from @1.5 --to +20ms") },
	{ "-f --output-fields ", N_("the columns are fixed, and --format json has every field") },
	{ "-s --sort --sort-column ", N_("use report --sort COLUMN") },
	{ "--avg-total ", N_("report shows the least, mean and greatest time already") },
	{ "--avg-self ", N_("use report --of self") },
	{ "--task ", N_("use info, or report --by task") },
	{ "--diff --diff-policy ", N_("use diff OLD NEW") },
	{ "--chrome ", N_("use export --format chrome") },
	{ "--flame-graph --sample-time ", N_("use export --format folded") },
	{ "--graphviz --mermaid ", N_("use graph --format json, which lists every path") },
	{ "--flat --no-merge ", N_("dump --format json has an object for every entry and exit") },
	{ "--column-view --column-offset --task-newline ",
	  N_("use --tid, or the browser, whose tree keeps the tasks apart") },
	{ "--no-pager ", N_("leave it out, since no pager is ever started") },
	{ "--color ", N_("leave it out: only the browser has colours, and it obeys NO_COLOR") },
	{ "--no-args --no-comment ", N_("use dump --format json, and pick the keys") },
	{ "--no-sched ", N_("use -N linux:schedule") },
	{ "--no-sched-preempt ", N_("use -N pre-empted") },
	{ "--no-event ", N_("use --where 'name !~ \"linux:*\"'") },
	{ "--no-libcall ", N_("use --where 'module == \"PROGRAM\"', or -H for single functions") },
	{ "--libname ", N_("use report --by module,function") },
	{ "--srcline ", N_("use report --by function,file,line") },
	{ "-L --loc-filter ", N_("use --where 'file ~ \"*NAME.c\"'") },
	{ "--match ", N_("a plain word is a whole name, and anything else is a regex") },
	{ "--demangle ", N_("leave it out, since names are always demangled") },
	{ "--with-syms ", N_("use --sysroot DIR") },
	{ "--symbols ", N_("report lists the functions that were called") },
	{ "-k --kernel --kernel-full --kernel-skip-out --kernel-only -K --kernel-depth "
	  "--event-full ",
	  N_("what was recorded is always shown; narrow it with -N, -D or --where") },
	{ "-T --trigger --disable --trace ",
	  N_("use the cuts -F, -N, -H, -C, -D and -t, or --from and --to") },
	{ "-S --script ", N_("pipe dump --format json into the script") },
	{ "--opt-file ", N_("put the options on the command line") },
	{ "--max-stack ", N_("use -D") },
	{ "--usage ", N_("use --help") },
	{ "-v --debug --verbose --debug-domain --logfile ",
	  N_("leave it out; info describes the trace, and problems go to standard error") },
	{ "-a --auto-args -A --argument -R --retval ",
	  N_("leave it out, since recorded arguments are always shown") },
	{ "-b --buffer --clock -e --estimate-return -E --event --Event --force -g --agent --host "
	  "--keep-pid --kernel-buffer --libmcount-single --libmcount-path --list-event -l "
	  "--nest-libcall --no-pltbind --no-randomize-addr --nop --num-thread -p --pid --port -P "
	  "--patch --record --report --rt-prio --run-cmd --signal --time -U --unpatch -W --watch "
	  "-Z --size-filter ",
	  N_("it is for recording, so give it to 'uftrace record'") },
};

static bool is_listed(const char *spellings, const char *word, size_t length)
{
	for (const char *at = spellings; *at; at = strchr(at, ' ') + 1) {
		if (strcspn(at, " ") == length && !strncmp(at, word, length))
			return true;
	}
	return false;
}

struct error *foreign_option_explain(struct error *error, const char *word)
{
	const size_t length = strcspn(word, "=");

	for (size_t i = 0; i < COUNT_OF(uftrace_options); i++) {
		if (!is_listed(uftrace_options[i].spellings, word, length))
			continue;

		char *message = xasprintf(_("%s; if you mean uftrace's %.*s: %s"), error->message,
					  (int)length, word, _(uftrace_options[i].equivalent));

		free(error->message);
		error->message = message;
		break;
	}
	return error;
}
