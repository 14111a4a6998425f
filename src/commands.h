/* The subcommands, one file each. */
#pragma once

#include "src/options.h"

enum exit_status browse_run(const struct options *options);
enum exit_status dump_run(const struct options *options);
enum exit_status report_run(const struct options *options);
enum exit_status stacks_run(const struct options *options);
enum exit_status info_run(const struct options *options);
enum exit_status index_run(const struct options *options);
enum exit_status export_run(const struct options *options);
enum exit_status diff_run(const struct options *options);
