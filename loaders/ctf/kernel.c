#include "loaders/ctf/kernel.h"

#include "loaders/linux/architectures.h"

/* As uname gives it, or "". */
static const char *release_of(const struct ctf_metadata *metadata)
{
	const char *const release = ctf_setting_text(metadata, "kernel_release");

	return *release ? release : ctf_setting_text(metadata, "release");
}

/* A kernel of unknown release is taken for a recent one. */
static bool is_before(const struct ctf_metadata *metadata, const char *release)
{
	return *release_of(metadata) && strverscmp(release_of(metadata), release) < 0;
}

/* Before 2.9.15, 2.10.12 and 2.11, LTTng took a task's own state and not the reported one. */
static bool is_unreported(const struct ctf_metadata *metadata)
{
	const int64_t patch = ctf_setting_number(metadata, "tracer_patchlevel");

	if (!ctf_is_lttng(metadata, 0) || ctf_is_lttng(metadata, 11))
		return false;
	return ctf_is_lttng(metadata, 10) ? patch < 12 : !ctf_is_lttng(metadata, 9) || patch < 15;
}

static const char *letters_of(const struct ctf_metadata *metadata)
{
	static const struct {
		const char *until, *letters;
	} old[] = { { "3.9", "SDTtZXxKW" },
		    { "3.15", "SDTtZXxKWP" },
		    { "4.2", "SDTtXZxKWP" },
		    { "4.8", "SDTtXZxKWPN" },
		    { "4.14", "SDTtXZxKWPNn" } };

	for (size_t i = 0; i < COUNT_OF(old); i++) {
		if (is_before(metadata, old[i].until))
			return old[i].letters;
	}
	return is_unreported(metadata) ? "SDTtXZPxKWNn" : "SDTtXZPI";
}

struct ctf_state_code ctf_state_code_of(const struct ctf_metadata *metadata)
{
	return (struct ctf_state_code){
		linux_states_of_release(release_of(metadata), is_unreported(metadata)),
		letters_of(metadata),
	};
}

void ctf_state_label(const struct ctf_state_code *code, uint64_t state, struct text *out)
{
	const size_t start = out->length, count = strlen(code->letters);

	for (size_t bit = 0; bit < count; bit++) {
		if (!(state >> bit & 1))
			continue;
		if (out->length > start)
			text_char(out, '|');
		text_char(out, code->letters[bit]);
	}
	if (out->length == start)
		text_char(out, 'R');
	if (state >> count)
		text_char(out, '+');
}

const char *ctf_softirq_name(const struct ctf_metadata *metadata, uint64_t vector)
{
	static const char *const names[] = { "HI",	 "TIMER",   "NET_TX", "NET_RX",	 "BLOCK",
					     "IRQ_POLL", "TASKLET", "SCHED",  "HRTIMER", "RCU" };

	if (vector >= COUNT_OF(names))
		return NULL;
	return !strcmp(names[vector], "IRQ_POLL") && is_before(metadata, "4.5") ? "BLOCK_IOPOLL"
										: names[vector];
}

const char *ctf_syscall_names(const struct ctf_metadata *metadata)
{
	const char *const machine = ctf_setting_text(metadata, "machine");
	const bool has_64_bits = strstr(machine, "64") || !strcmp(machine, "s390x");

	for (const struct linux_architecture *known = linux_architectures; known->machines;
	     known++) {
		if (linux_architecture_has(known, span_from(machine)))
			return known->names[has_64_bits];
	}
	return "";
}
