#include "loaders/uftrace/enums.h"

#include <xxhash.h>

#include "lib/bisect.h"
#include "lib/limits.h"
#include "lib/number.h"
#include "lib/sanitize.h"

#define SPACE " \t"

struct uftrace_enumerator {
	int64_t value;
	const char *name; /* sanitised */
	uint32_t length, order;
};

struct enumeration {
	const char *name;
	ARRAY(struct uftrace_enumerator)
	members;   /* largest first; of equals, the one defined last */
	bool wide; /* it does not fit an int */
};

static int compare_enumerators(const void *left, const void *right)
{
	const struct uftrace_enumerator *a = left, *b = right;

	if (a->value != b->value)
		return a->value < b->value ? 1 : -1;
	return (a->order < b->order) - (a->order > b->order);
}

static void parse_members(struct enumeration *enumeration, struct arena *arena, const char *at,
			  const char *end)
{
	struct text name = { 0 };

	for (int64_t value = 0; at < end; at += strcspn(at, ",}") + 1) {
		at += strspn(at, SPACE);

		const size_t length = strcspn(at, SPACE "=,}");

		if (!length)
			continue;
		name.length = 0;
		sanitize_append(&name, at, length, SANITIZE_LINE);
		at += length;
		at += strspn(at, SPACE);
		if (*at == '=')
			value = (int64_t)strtoull(at + 1, NULL, 0);
		enumeration->wide |= value != (int32_t)value;

		const struct uftrace_enumerator member = {
			value++, arena_strndup(arena, name.data, name.length),
			(uint32_t)name.length, (uint32_t)enumeration->members.count
		};

		*ARRAY_ADD(&enumeration->members) = member;
	}
	text_free(&name);
	sort_items(enumeration->members.items, enumeration->members.count,
		   sizeof(struct uftrace_enumerator), compare_enumerators);
}

void uftrace_enums_parse(struct enum_table *table, const char *source)
{
	while ((source = strstr(source, "enum "))) {
		const char *name = source + strlen("enum ");
		const char *open = strchr(name, '{'), *close = open ? strchr(open, '}') : NULL;

		if (!close)
			return;
		source = close;
		name += strspn(name, SPACE);

		const size_t length = strcspn(name, SPACE "{");
		const uint64_t hash = XXH3_64bits(name, length);

		if (map_get(&table->by_name, hash))
			continue;

		struct enumeration *enumeration = arena_alloc(&table->arena, sizeof(*enumeration));

		enumeration->name = arena_strndup(&table->arena, name, length);
		parse_members(enumeration, &table->arena, open + 1, close);
		*ARRAY_ADD(&table->all) = enumeration;
		map_set(&table->by_name, hash, table->all.count);
	}
}

void uftrace_enums_free(struct enum_table *table)
{
	for (size_t i = 0; i < table->all.count; i++)
		free(table->all.items[i]->members.items);
	free(table->all.items);
	map_free(&table->by_name);
	arena_free(&table->arena);
}

const struct enumeration *uftrace_enum_find(const struct enum_table *table, const char *name)
{
	const uint64_t place = map_get(&table->by_name, XXH3_64bits(name, strlen(name)));

	if (!place || strcmp(table->all.items[place - 1]->name, name) != 0)
		return NULL;
	return table->all.items[place - 1];
}

/* The upper half of a register that holds an int is junk. */
int64_t uftrace_enum_value(const struct enumeration *enumeration, uint64_t bits)
{
	return enumeration && enumeration->wide ? (int64_t)bits : (int32_t)bits;
}

bool uftrace_enum_label(const struct enumeration *enumeration, int64_t value, struct text *out)
{
	const size_t start = out->length;

	if (!enumeration)
		return false;

	const struct uftrace_enumerator *members = enumeration->members.items;
	const size_t count = enumeration->members.count;

	for (size_t i = BISECT(at, count, members[at].value > value); i < count; i++) {
		const struct uftrace_enumerator *member = &members[i];

		if (member->value > value)
			continue;
		if (out->length > start)
			text_char(out, '|');
		text_append(out, member->name, member->length);
		value -= member->value;
		if (!value || out->length - start > LIMIT_NAME_BYTES)
			break;
	}
	if (out->length == start)
		return false;
	if (value) {
		text_string(out, "+0x");
		text_hex(out, (uint64_t)value);
	}
	return true;
}
