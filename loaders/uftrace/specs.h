/*
 * Argument specs. A payload carries neither length nor types, so each function's list of values is
 * rebuilt the way the recorder built it, into a plan. Not thread-safe; a plan never changes.
 */
#pragma once

#include "loaders/uftrace/info.h"
#include "loaders/uftrace/modules.h"
#include "loaders/uftrace/pattern.h"
#include "loaders/uftrace/record.h"

enum argument_format {
	FORMAT_AUTO,
	FORMAT_SIGNED,
	FORMAT_UNSIGNED,
	FORMAT_HEX,
	FORMAT_OCTAL, /* the last that is always shown as an integer */
	FORMAT_CHARACTER,
	FORMAT_REAL,
	FORMAT_STRING,
	FORMAT_STD_STRING,
	FORMAT_POINTER,
	FORMAT_ENUM,
	FORMAT_STRUCT,
	FORMAT_PARTIAL, /* a real of which the recorder kept too little to tell its value */
};

struct argument {
	const char *type; /* of an enum or struct, sanitised; or NULL */
	const struct enumeration *enumeration;
	uint16_t size; /* unless it is a string */
	uint8_t format;
	char name[13];
};

struct argument_plan {
	uint32_t count;
	uint32_t fixed_size; /* of the payload before its last padding, if it has no strings */
	bool has_strings;
	bool has_words; /* some value may be shown as more than an integer */
	struct argument arguments[];
};

/* One "PATTERN@item,item" of -A or -R. */
struct spec_entry {
	struct function_pattern pattern;
	const char *items, *module; /* either may be "" */
	bool has_values;
};

struct spec_direction {
	ARRAY(struct spec_entry) entries;
	ARRAY(struct spec_entry) automatic; /* the recorder's table of library functions, by name */
};

struct specs {
	const struct uftrace_info *info;
	struct modules *modules;
	bool parsed, automatic_for_all;
	enum name_form name_form;
	struct spec_direction directions[2]; /* indexed by record type */
	struct enum_table enums;
	struct arena arena;
};

/* The plan of the function at @place, on entry or exit. Its count is 0 if no spec applies. */
const struct argument_plan *uftrace_specs_plan(struct specs *specs,
					       const struct uftrace_session *session,
					       const struct place *place, enum record_type type);
void uftrace_specs_free(struct specs *specs);

static inline bool argument_is_string(const struct argument *argument)
{
	return argument->format == FORMAT_STRING || argument->format == FORMAT_STD_STRING;
}

/* The bytes that the value at @at takes up, padding included. Reads the two at @at for a string. */
static inline size_t argument_span(const struct argument *argument, const uint8_t *at,
				   bool big_endian)
{
	const size_t size = argument_is_string(argument) ? 2 + (size_t)load_u16(at, big_endian)
							 : argument->size;

	return (size + 3) & ~(size_t)3;
}
