/* Enumerations, from a .dbg file or the recorder's own table, and the names of their values. */
#pragma once

#include "lib/map.h"
#include "lib/memory.h"
#include "lib/text.h"

struct enumeration;

/* Zero is an empty one. */
struct enum_table {
	ARRAY(struct enumeration *) all;
	struct map by_name; /* the hash of a name to its place plus one */
	struct arena arena;
};

/* Adds every "enum NAME {A, B = 4}" in @source. Of two with one name, the first stays. */
void uftrace_enums_parse(struct enum_table *table, const char *source);
void uftrace_enums_free(struct enum_table *table);

/* NULL if there is none of that name. */
const struct enumeration *uftrace_enum_find(const struct enum_table *table, const char *name);

/* The value that the register's @bits stand for. @enumeration may be NULL. */
int64_t uftrace_enum_value(const struct enumeration *enumeration, uint64_t bits);

/* Appends the enumerator of @value, or those that add up to it. Returns false if none fits. */
bool uftrace_enum_label(const struct enumeration *enumeration, int64_t value, struct text *out);
