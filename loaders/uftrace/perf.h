/* perf-cpuN.dat: the kernel's notes of task switches, births, exits and names. */
#pragma once

#include "loaders/uftrace/recording.h"

/* The fields of TYPE_TASK_NEW and TYPE_TASK_EXIT. */
void uftrace_perf_task_fields(const struct recording *recording, const struct event *event,
			      struct field_sink *sink);
