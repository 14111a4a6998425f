#include "index/request/examples.h"

#include <stddef.h>

#include "lib/i18n.h"
#include "loaders/example_names.h"

#define EXAMPLES(...) ((const struct command_example[]){ __VA_ARGS__, { NULL, NULL } })

// clang-format off
const struct command_example *const command_examples[COMMAND_ID_COUNT] = {
	[COMMAND_BROWSE] = EXAMPLES(
		{ "--at 90% " A_KERNEL_TRACE, N_("browse, starting near the end") },
		{ "-F handle_request -t 1ms " A_CALL_TRACE,
		  N_("browse only the slow calls inside one function") },
		{ "why " A_CALL_TRACE, N_("list the places worth a look") },
		{ "report --spans runnable --by task --of duration " A_KERNEL_TRACE,
		  N_("how long each task waited for a CPU") }),
	[COMMAND_DUMP] = EXAMPLES(
		{ "dump --grep 'next_comm=kworker' --limit 20 " A_KERNEL_TRACE,
		  N_("the first events that match a regex") },
		{ "dump --where 'duration > 5ms' --format json " A_CALL_TRACE,
		  N_("the slow calls, with their arguments, for a script") },
		{ "dump --from 50% --to +2ms " A_KERNEL_TRACE,
		  N_("two milliseconds from the middle") },
		{ "dump --spans runnable --where 'duration > 5ms' " A_KERNEL_TRACE,
		  N_("the long waits for a CPU") },
		{ "dump --follow --from 100% " A_CALL_TRACE, N_("new events, as they are recorded") }),
	[COMMAND_REPORT] = EXAMPLES(
		{ "report --sort self --limit 10 " A_CALL_TRACE,
		  N_("the functions that take the most time themselves") },
		{ "report -w 'function == handle_request' --by arg2 --of duration " A_CALL_TRACE,
		  N_("a function's durations, by one of its arguments") },
		{ "report --spans runnable --by task --of duration " A_KERNEL_TRACE,
		  N_("how long each task waited for a CPU") },
		{ "report -w 'function == read' --histogram " A_KERNEL_TRACE,
		  N_("how the durations are spread") },
		{ "report --by frame --sort draws " A_GRAPHICS_TRACE,
		  N_("the frames with the most draws") }),
	[COMMAND_GRAPH] = EXAMPLES(
		{ "graph -t 1ms " A_CALL_TRACE,
		  N_("where the time goes, without the short calls") },
		{ "graph --root pthread_mutex_lock --callers " A_CALL_TRACE,
		  N_("every path that leads to a function") },
		{ "graph --limit 20 " A_PROFILE, N_("the samples' stacks, heaviest first") }),
	[COMMAND_WHY] = EXAMPLES(
		{ "why " A_CALL_TRACE, N_("list the places worth a look") },
		{ "why --at n1998 " A_CALL_TRACE, N_("why the call at that event was slow") },
		{ "why --tid 204 --from 50% --to +20ms " A_KERNEL_TRACE,
		  N_("what one thread waited for during that time") }),
	[COMMAND_STACKS] = EXAMPLES(
		{ "stacks --at n2000 " A_CALL_TRACE,
		  N_("what the other threads were doing at that event") },
		{ "stacks --at @0.25 " A_KERNEL_TRACE,
		  N_("who ran and who slept, 0.25 s from the start") }),
	[COMMAND_STATE] = EXAMPLES(
		{ "state --at n835 " A_GRAPHICS_TRACE,
		  N_("what is bound at that draw, and which call set it") }),
	[COMMAND_BLOB] = EXAMPLES(
		{ "blob --at n829 -o texture.rgba " A_GRAPHICS_TRACE,
		  N_("save the pixels of an upload") },
		{ "blob --at n26 --format float " A_GRAPHICS_TRACE,
		  N_("print a vertex buffer as numbers") }),
	[COMMAND_INFO] = EXAMPLES(
		{ "info " A_KERNEL_TRACE,
		  N_("the recorder, span, tasks, losses and kinds of span") }),
	[COMMAND_INDEX] = EXAMPLES(
		{ "index " A_KERNEL_TRACE,
		  N_("after recording, so that every later question is quick") },
{ "index --clean", N_("free the room that indexes and unpacked archives take") }),
	[COMMAND_EXPORT] = EXAMPLES(
		{ "export --from @0.1 --to +50ms -o part.json " A_CALL_TRACE,
		  N_("a part of a large trace, for Perfetto") },
		{ "export --format folded -o out.folded " A_PROFILE,
		  N_("stacks for flamegraph.pl") }),
	[COMMAND_DIFF] = EXAMPLES(
		{ "diff " A_CALL_TRACE ".old " A_CALL_TRACE, N_("which functions became slower") },
		{ "diff --calls --frames 30,31 " A_GRAPHICS_TRACE,
		  N_("the calls in which two frames differ") }),
};
// clang-format on
