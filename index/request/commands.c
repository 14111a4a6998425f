#include "index/request/commands.h"

#include "index/request/options.h"
#include "lib/i18n.h"

const struct command commands[COMMAND_ID_COUNT] = {
	[COMMAND_BROWSE] = {
		"",
		"[SELECTION] [--at POS] [--open LINE] [--follow] [--ascii] [TRACE...]",
		N_("open the browser"),
		TAKES_SELECTION | TAKES(AT) | TAKES(OPEN) | TAKES(SHADE_RANGE) | TAKES(FOLLOW) | TAKES(ASCII),
		.formats = WORD_LIST("text"),
		.aliases = WORD_LIST("tui"),
	},
	[COMMAND_DUMP] = {
		"dump",
		"[SELECTION] [--spans KIND] [--follow] [--limit N] [--count]\n"
		"                [--format text|json] TRACE...",
		N_("print the events, as the format's own tool does"),
		TAKES_SELECTION | TAKES(SPANS) | TAKES(FOLLOW) | TAKES(LIMIT) | TAKES(COUNT) | TAKES(FORMAT),
		.formats = WORD_LIST("text", "json"),
		.aliases = WORD_LIST("replay"),
	},
	[COMMAND_REPORT] = {
		"report",
		"[SELECTION] [--spans KIND] [--by KEY,...] [--of VALUE]\n"
		"                  [--histogram] [--sort COLUMN] [--limit N]\n"
		"                  [--format text|json|csv] TRACE...",
		N_("print calls and times per name, or any value by any keys"),
		TAKES_SELECTION | TAKES(SPANS) | TAKES(BY) | TAKES(OF) | TAKES(HISTOGRAM) | TAKES(SORT) | TAKES(LIMIT) | TAKES(FORMAT),
		.formats = WORD_LIST("text", "json", "csv"),
	},
	[COMMAND_GRAPH] = {
		"graph",
		"[SELECTION] [--root FUNC [--callers]] [--limit N] [--format text|json|csv] TRACE...",
		N_("print calls and times per call path"),
		TAKES_SELECTION | TAKES(ROOT) | TAKES(CALLERS) | TAKES(LIMIT) | TAKES(FORMAT),
		.formats = WORD_LIST("text", "json", "csv"),
	},
	[COMMAND_WHY] = {
		"why",
		"[--at POS | --tid TID [--from POS] [--to POS]] [--format text|json] TRACE...",
		N_("say why a call was slow; alone, list the places worth a look"),
		TAKES(AT) | TAKES(TID) | TAKES(FROM) | TAKES(TO) | TAKES(FORMAT),
		.formats = WORD_LIST("text", "json"),
	},
	[COMMAND_STACKS] = {
		"stacks",
		"--at POS [--format text|json|csv] TRACE...",
		N_("print what every task is doing at one instant"),
		TAKES(AT) | TAKES(FORMAT),
		.formats = WORD_LIST("text", "json", "csv"),
	},
	[COMMAND_STATE] = {
		"state",
		"--at POS [--format text|json|csv] TRACE",
		N_("print the graphics state under which a call runs"),
		TAKES(AT) | TAKES(FORMAT),
		.formats = WORD_LIST("text", "json", "csv"),
	},
	[COMMAND_BLOB] = {
		"blob",
		"--at POS [--field NAME] [--format raw|hex|float|u8|i16|...] [-o FILE] TRACE...",
		N_("save or print a call's blob or string"),
		TAKES(AT) | TAKES(FIELD) | TAKES(FORMAT) | TAKES(OUTPUT),
		.formats = WORD_LIST("raw", "hex", "u8", "u16", "u32", "float", "i8", "i16", "i32"),
	},
	[COMMAND_INFO] = {
		"info",
		"[--format text|json] TRACE...",
		N_("describe the traces"),
		TAKES(FORMAT),
		.formats = WORD_LIST("text", "json"),
	},
	[COMMAND_INDEX] = {
		"index",
		"[--rebuild] TRACE... | --clean",
		N_("build the index now, or empty the cache"),
		TAKES(REBUILD) | TAKES(CLEAN),
		.formats = NULL,
	},
	[COMMAND_EXPORT] = {
		"export",
		"[SELECTION] [--spans KIND] [--format chrome|folded] [-o FILE] TRACE...",
		N_("write the calls for Perfetto, speedscope or flamegraph.pl"),
		TAKES_SELECTION | TAKES(SPANS) | TAKES(FORMAT) | TAKES(OUTPUT),
		.formats = WORD_LIST("chrome", "folded"),
	},
	[COMMAND_DIFF] = {
		"diff",
		"[SELECTION] [--calls [--frames OLD,NEW]] [--limit N]\n"
		"                [--format text|json|csv] OLD [NEW]",
		N_("compare two runs per name and per call path, or call by call"),
		TAKES_SELECTION | TAKES(CALLS) | TAKES(FRAMES) | TAKES(LIMIT) | TAKES(FORMAT),
		.formats = WORD_LIST("text", "json", "csv"),
	},
};

const struct command *command_find(const char *word)
{
	for (const struct command *command = commands; command < commands + COMMAND_ID_COUNT;
	     command++) {
		if (*word && !strcmp(command->name, word))
			return command;
		for (const char *const *alias = command->aliases; alias && *alias; alias++) {
			if (!strcmp(*alias, word))
				return command;
		}
	}
	return NULL;
}
