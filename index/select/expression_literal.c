/* Reads a typed value as a number, a time or a list of CPUs. */
#include <errno.h>
#include <signal.h>

#include "index/query/position.h"
#include "index/select/expression_tree.h"
#include "lib/i18n.h"
#include "lib/span.h"

/* Fewer digits that also read as a number are taken for one. */
#define LEAST_ADDRESS_DIGITS 8

static void set_integer(struct literal *literal, int64_t value)
{
	literal->is_number = true;
	literal->negative = value < 0;
	literal->magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
}

static void read_digits(struct literal *literal)
{
	const char *digits = literal->text;
	const int32_t sign = read_sign(&digits);
	int64_t nanoseconds;
	char *end;

	if (!is_digit(digits[*digits == '.']))
		return;
	errno = 0;
	literal->magnitude = strtoull(digits, &end, 0);
	literal->negative = sign < 0 && literal->magnitude;
	literal->hex = (digits[1] | 0x20) == 'x';
	literal->is_number = !*end && !errno;
	if (literal->is_number)
		return;

	char *with_point = xstrdup(digits), *comma = strchr(with_point, ',');

	if (comma)
		*comma = '.';
	literal->real = strtod(with_point, &end) * (sign < 0 ? -1 : 1);
	literal->is_number = literal->is_real = !*end;
	free(with_point);
	if (!literal->is_number && parse_duration(literal->text, 1, &nanoseconds)) {
		set_integer(literal, nanoseconds);
		literal->is_duration = true;
	}
}

/* The number of the error or signal called @name, or 0. */
static int32_t constant_named(const char *name)
{
	/* Second names, and the kernel's own errors, which a traced system call can return. */
	static const struct {
		const char *name;
		int32_t number;
	} others[] = {
		{ "EWOULDBLOCK", EWOULDBLOCK },
		{ "ENOTSUP", ENOTSUP },
		{ "SIGIO", SIGIO },
		{ "ERESTARTSYS", 512 },
		{ "ERESTARTNOINTR", 513 },
		{ "ERESTARTNOHAND", 514 },
		{ "ENOIOCTLCMD", 515 },
		{ "ERESTART_RESTARTBLOCK", 516 },
		{ "EPROBE_DEFER", 517 },
		{ "ENOTSUPP", 524 },
		{ "EIOCBQUEUED", 529 },
	};
	const bool is_signal = !strncmp(name, "SIG", 3);

	for (size_t i = 0; i < COUNT_OF(others); i++) {
		if (!strcmp(name, others[i].name))
			return others[i].number;
	}
	for (int32_t number = 1; number <= EHWPOISON; number++) {
		const char *known = is_signal ? sigabbrev_np(number) : strerrorname_np(number);

		if (known && !strcmp(known, is_signal ? name + 3 : name))
			return number;
	}
	return 0;
}

void literal_read_number(struct literal *literal)
{
	struct span digits = span_of(literal->text, literal->length);

	read_digits(literal);
	literal->constant = *literal->text == '-' ? -constant_named(literal->text + 1)
						  : constant_named(literal->text);
	literal->is_address =
		literal->length <= 16 && span_take_number(&digits, 16, &literal->address) &&
		!digits.length &&
		(!literal->is_number || (literal->length >= LEAST_ADDRESS_DIGITS &&
					 (literal->is_real || *literal->text == '0')));
}

struct error *literal_read_time(struct literal *literal, const struct trace_set *set)
{
	struct position position;
	struct error *error = position_parse(literal->text, set, &position);

	if (error)
		return error;
	if (position.kind != POSITION_TIME &&
	    !(position.kind == POSITION_OFFSET && position.backward))
		return error_new(_(
			"compare time with a timestamp as the trace shows it, or a date and time"));
	*literal = (struct literal){ .text = literal->text, .length = literal->length };
	set_integer(literal, position.value);
	return NULL;
}

bool literal_read_cpus(struct literal *literal)
{
	struct span list = span_of(literal->text, literal->length);

	span_take(&list, "CPUS{");
	do {
		uint64_t first, last;

		list = span_trim(list);
		if (!span_take_number(&list, 10, &first))
			return false;
		last = first;
		if ((span_take(&list, "-") && !span_take_number(&list, 10, &last)) ||
		    last < first || last >= LIMIT_CPUS)
			return false;
		for (; first <= last; first++)
			literal->cpus[first / 64] |= UINT64_C(1) << first % 64;
		list = span_trim(list);
	} while (span_take(&list, ","));
	return span_is(list, "}");
}
