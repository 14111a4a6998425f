#include "loaders/linux/architectures.h"

#include "loaders/linux/syscall_names.h"

const struct linux_architecture linux_architectures[] = {
	{ "x86_64 i386 i486 i586 i686",
	  "irq_vectors",
	  "x86_init_noop",
	  { syscalls_i386, syscalls_x86_64 } },
	{ "aarch64 arm", "", "vector_swi el0_svc el0_sync", { syscalls_arm, syscalls_generic } },
	{ "s390", "s390", "__s390x_sys_read", { "", syscalls_s390x } },
	{ "ppc powerpc", "powerpc", "system_call_common", { syscalls_powerpc, syscalls_powerpc } },
	{ "riscv", "", "__riscv_sys_read", { syscalls_riscv32, syscalls_riscv64 } },
	{ "loongarch", "", "", { syscalls_generic32, syscalls_generic } },
	{ 0 },
};

bool linux_architecture_has(const struct linux_architecture *architecture, struct span machine)
{
	for (struct span rest = span_from(architecture->machines); rest.length;) {
		const struct span start = span_take_until(&rest, ' ');

		if (machine.length >= start.length &&
		    !memcmp(machine.data, start.data, start.length))
			return true;
	}
	return false;
}
