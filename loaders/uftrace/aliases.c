#include "loaders/uftrace/aliases.h"

#include "lib/span.h"

/* "ADDRESS TYPE NAME" */
struct symbol_line {
	struct span address, type, name;
};

static struct symbol_line split_line(struct span rest)
{
	struct span line = span_take_line(&rest);
	const struct span address = span_take_until(&line, ' ');
	const struct span type = span_take_until(&line, ' ');

	return (struct symbol_line){ address, type, line };
}

static bool same_text(struct span a, struct span b)
{
	return a.length == b.length && !memcmp(a.data, b.data, a.length);
}

static bool is_renamed(struct span from, const char *old_prefix, struct span to,
		       const char *new_prefix)
{
	return span_take(&from, old_prefix) && span_take(&to, new_prefix) && same_text(from, to);
}

/* A function of another type wins. Of one type the first does, unless it wraps a system call. */
static bool displaces(const struct symbol_line *later, const struct symbol_line *earlier)
{
	if (!same_text(later->type, earlier->type))
		return span_is(later->type, "T") || span_is(later->type, "t") ||
		       span_is(later->type, "w");
	return is_renamed(earlier->name, "__ia32_", later->name, "__x64_") ||
	       is_renamed(earlier->name, "SyS_", later->name, "sys_");
}

void uftrace_drop_aliases(struct block *kallsyms)
{
	struct span rest = span_of(kallsyms->data, kallsyms->size);
	struct symbol_line kept = split_line(span_of("", 0));
	size_t kept_at = 0, size = 0;

	while (rest.length) {
		const struct span start = rest;
		const struct symbol_line line = split_line(span_take_line(&rest));
		const size_t length = start.length - rest.length;

		if (!same_text(line.address, kept.address))
			kept_at = size;
		else if (!displaces(&line, &kept))
			continue;
		memmove(kallsyms->data + kept_at, start.data, length);
		kept = split_line(span_of(kallsyms->data + kept_at, length));
		size = kept_at + length;
	}
	kallsyms->size = size;
	kallsyms->data[size] = '\0';
}
