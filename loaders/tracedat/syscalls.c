#include "loaders/tracedat/syscalls.h"

#include "loaders/linux/architectures.h"

static bool is_named_by_uname(struct tracedat *file, const struct linux_architecture *architecture)
{
	struct span machine = span_of("", 0);

	for (struct span uname = option_text(file, OPTION_UNAME); uname.length;)
		machine = span_take_until(&uname, ' ');
	return linux_architecture_has(architecture, machine);
}

static bool has_its_events(struct tracedat *file, const struct linux_architecture *architecture)
{
	return *architecture->system && kernel_has_system(&file->kernel, architecture->system);
}

static bool has_its_symbols(struct tracedat *file, const struct linux_architecture *architecture)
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
	static bool (*const tests[])(struct tracedat *, const struct linux_architecture *) = {
		is_named_by_uname,
		has_its_events,
		has_its_symbols,
	};

	for (size_t test = 0; test < COUNT_OF(tests); test++) {
		for (size_t i = 0; linux_architectures[i].machines; i++) {
			if (tests[test](file, &linux_architectures[i]))
				return linux_architectures[i].names[file->kernel.long_size == 8];
		}
	}
	return "";
}
