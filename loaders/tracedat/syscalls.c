#include "loaders/tracedat/syscalls.h"

static const struct architecture {
	const char *machines; /* how uname's name for it starts */
	const char *system;   /* of events that only it has */
	const char *symbols;  /* that only it has */
	const char *names[2]; /* for 32 and for 64 bits */
} architectures[] = {
	{ "x86_64 i386 i486 i586 i686",
	  "irq_vectors",
	  "x86_init_noop",
	  { syscalls_i386, syscalls_x86_64 } },
	{ "aarch64 arm", "", "vector_swi el0_svc el0_sync", { syscalls_arm, syscalls_generic } },
	{ "s390", "s390", "__s390x_sys_read", { "", syscalls_s390x } },
	{ "ppc powerpc", "powerpc", "system_call_common", { syscalls_powerpc, syscalls_powerpc } },
	{ "riscv", "", "__riscv_sys_read", { syscalls_riscv32, syscalls_riscv64 } },
	{ "loongarch", "", "", { syscalls_generic32, syscalls_generic } },
};

static bool is_named_by_uname(struct tracedat *file, const struct architecture *architecture)
{
	struct span machine = span_of("", 0);

	for (struct span uname = option_text(file, OPTION_UNAME); uname.length;)
		machine = span_take_until(&uname, ' ');
	for (struct span rest = span_from(architecture->machines); rest.length;) {
		const struct span start = span_take_until(&rest, ' ');

		if (machine.length >= start.length &&
		    !memcmp(machine.data, start.data, start.length))
			return true;
	}
	return false;
}

static bool has_its_events(struct tracedat *file, const struct architecture *architecture)
{
	return *architecture->system && kernel_has_system(&file->kernel, architecture->system);
}

static bool has_its_symbols(struct tracedat *file, const struct architecture *architecture)
{
	for (struct span rest = span_from(architecture->symbols); rest.length;) {
		if (symbol_table_find_name(kernel_symbols(&file->kernel),
					   span_take_until(&rest, ' ')))
			return true;
	}
	return false;
}

const char *syscalls_of(struct tracedat *file)
{
	static bool (*const tests[])(struct tracedat *, const struct architecture *) = {
		is_named_by_uname,
		has_its_events,
		has_its_symbols,
	};

	for (size_t test = 0; test < COUNT_OF(tests); test++) {
		for (size_t i = 0; i < COUNT_OF(architectures); i++) {
			if (tests[test](file, &architectures[i]))
				return architectures[i].names[file->kernel.long_size == 8];
		}
	}
	return "";
}
