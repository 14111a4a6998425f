#include "loaders/conventions.h"

#include <stddef.h>

#define HRTIMER "hrtimer_expire_entry..hrtimer_expire_exit:hrtimer"
/* A CPU that stops idling reports -1, in 32 unsigned bits. */
#define IDLE_STATE "state - state / 0xffffffff * 0x100000000"

const struct named_pair named_pairs[] = {
	{ "block", "block_rq_issue..block_rq_complete:dev,sector" },
	{ "timer", "timer_expire_entry..timer_expire_exit:timer" },
	{ "timer", HRTIMER },
	{ "hrtimer", HRTIMER },
	{ "hrtimer", "timer_hrtimer_expire_entry..timer_hrtimer_expire_exit:hrtimer" },
	{ "work", "workqueue_execute_start..workqueue_execute_end as .function" },
	{ "callback", "ros2:callback_start..ros2:callback_end as function" },
	{ "flow", "flow_start..flow_end:cookie as .name" },
	{ 0 },
};

const struct named_counter named_counters[] = {
	{ "cpufreq", "cpu_frequency", "state", "cpu_id" },
	{ "cpufreq", "power_cpu_frequency", "state", "cpu_id" },
	{ "cpuidle", "cpu_idle", IDLE_STATE, "cpu_id" },
	{ "cpuidle", "power_cpu_idle", IDLE_STATE, "cpu_id" },
	{ 0 },
};

const char switch_state_formula[] = "prev_state";
