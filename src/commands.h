/* The subcommands, one file each. */
#pragma once

#include "index/request/options.h"

enum exit_status {
	EXIT_DONE,
	EXIT_FAILED,
	EXIT_USAGE,
	EXIT_DAMAGED, /* some bytes could not be decoded, and the rest was shown */
};

struct session;

/* Runs the browser on an open session, or on two to compare. The sessions need no closing. */
enum exit_status browse_sessions(struct session *session, struct session *compared);

/* Prints what `diff --calls` finds. For two frames of one trace, both are the same session. */
struct error *diff_calls_print(struct session *old, struct session *new);

/* Each prints its own errors. */
enum exit_status browse_run(const struct options *options);
enum exit_status dump_run(const struct options *options);
enum exit_status report_run(const struct options *options);
enum exit_status graph_run(const struct options *options);
enum exit_status why_run(const struct options *options);
enum exit_status stacks_run(const struct options *options);
enum exit_status state_run(const struct options *options);
enum exit_status blob_run(const struct options *options);
enum exit_status info_run(const struct options *options);
enum exit_status index_run(const struct options *options);
enum exit_status export_run(const struct options *options);
enum exit_status diff_run(const struct options *options);
